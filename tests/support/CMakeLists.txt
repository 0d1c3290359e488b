gpushare_library(test_support SOURCES manifest.cpp objects.cpp PUBLIC allocator)
