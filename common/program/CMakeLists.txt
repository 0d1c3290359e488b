find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(spdlog REQUIRED)

gpushare_library(common_program
  SOURCES flags.cpp logging.cpp signals.cpp version.cpp
  PUBLIC common spdlog::spdlog
  PRIVATE Boost::program_options)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS GPUSHARE_VERSION="${GPUSHARE_VERSION}")

if(GPUSHARE_SERVERS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.74)
  target_sources(common_program PRIVATE http_server.cpp)
  target_link_libraries(common_program PRIVATE PkgConfig::microhttpd)
endif()
