gpushare_test(common_test
  SOURCES backoff_test.cpp clock_test.cpp file_test.cpp json_test.cpp result_test.cpp text_test.cpp units_test.cpp
          work_clock_test.cpp program/flags_test.cpp program/http_server_test.cpp program/logging_test.cpp
  LIBRARIES common_program)
