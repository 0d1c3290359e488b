find_package(fmt REQUIRED GLOBAL)
find_package(RapidJSON REQUIRED)

gpushare_library(common
  SOURCES backoff.cpp check.cpp clock.cpp file.cpp json.cpp json_text.cpp text.cpp
  PUBLIC fmt::fmt)
target_include_directories(common SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIRS})
