gpushare_library(agent_core
  SOURCES core/adoption.cpp core/devices.cpp core/duty.cpp core/grant.cpp core/guard.cpp core/handover.cpp
          core/health.cpp core/matching.cpp core/notices.cpp core/patches.cpp core/roster.cpp core/standing.cpp
          core/stock.cpp core/tenants.cpp core/unit_check.cpp core/verdict.cpp
  PUBLIC allocator)

gpushare_library(agent_nvml
  SOURCES nvml/library.cpp nvml/sampling.cpp nvml/session.cpp nvml/topology.cpp
  PUBLIC agent_core agent_usage
  PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(isolation)
add_subdirectory(limiter)
add_subdirectory(usage)

if(GPUSHARE_AGENT)
  add_subdirectory(kubelet)

  find_package(prometheus-cpp REQUIRED CONFIG)
  gpushare_program(gpushare-agent
    SOURCES app/admissions.cpp app/agent.cpp app/alarm.cpp app/card_monitor.cpp app/cluster.cpp app/main.cpp
            app/metrics.cpp app/options.cpp app/publisher.cpp app/registration.cpp app/registry.cpp
            app/usage_metrics.cpp app/usage_watch.cpp
    LIBRARIES agent_isolation agent_kubelet agent_nvml kubeclient_transport common_program
              prometheus-cpp::core)
endif()
