find_package(benchmark REQUIRED)

gpushare_program(decision-benchmark SOURCES decisions.cpp LIBRARIES cli_simulate benchmark::benchmark)
