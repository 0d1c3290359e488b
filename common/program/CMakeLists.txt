find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(civetweb REQUIRED)
find_package(spdlog REQUIRED)

gpushare_library(common_program
  SOURCES flags.cpp http_server.cpp logging.cpp signals.cpp version.cpp
  PUBLIC common spdlog::spdlog
  PRIVATE Boost::program_options civetweb::civetweb)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS GPUSHARE_VERSION="${GPUSHARE_VERSION}")
