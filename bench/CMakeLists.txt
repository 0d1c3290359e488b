find_package(benchmark QUIET)
if(benchmark_FOUND)
  gpushare_program(decision-benchmark SOURCES decisions.cpp LIBRARIES cli_simulate benchmark::benchmark)
endif()
