# The library itself cannot be built with sanitizers; its parser and its arithmetic can.
gpushare_test(limiter_test
  SOURCES isolation_test.cpp limits_test.cpp sizes_test.cpp
          ${PROJECT_SOURCE_DIR}/agent/limiter/limits.cpp ${PROJECT_SOURCE_DIR}/agent/limiter/sizes.cpp
  LIBRARIES agent_isolation)
