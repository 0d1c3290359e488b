gpushare_library(allocator
  SOURCES agent_report.cpp annotations.cpp demand.cpp gpu_request.cpp inventory.cpp ledger.cpp
          policies/binpack.cpp policies/policy.cpp policies/spread.cpp
          eviction_mark.cpp usage_report.cpp
  PUBLIC kubeclient_api)
