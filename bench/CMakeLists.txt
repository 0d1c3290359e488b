find_package(CURL REQUIRED)
find_package(Threads REQUIRED)
gpushare_program(plain-client SOURCES plain_client.cpp LIBRARIES common CURL::libcurl Threads::Threads)
gpushare_program(core-benchmark SOURCES core.cpp LIBRARIES scheduler_core)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  gpushare_program(decision-benchmark SOURCES decisions.cpp LIBRARIES cli_simulate benchmark::benchmark)
endif()
