gpushare_library(test_support SOURCES manifest.cpp objects.cpp storage.cpp PUBLIC allocator)
