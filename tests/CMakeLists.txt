find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_subdirectory(support)
add_subdirectory(common)
add_subdirectory(kubeclient/api)
add_subdirectory(kubeclient/transport)
add_subdirectory(allocator)
