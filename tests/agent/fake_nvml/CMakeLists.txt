# It stands alone, as the real library does, and is never installed.
add_library(fake-nvml MODULE fake_nvml.cpp)
target_include_directories(fake-nvml PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(fake-nvml PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
