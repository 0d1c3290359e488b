gpushare_library(scheduler_core
  SOURCES cluster_view.cpp conditions.cpp core.cpp deadlines.cpp decide.cpp explain.cpp filter.cpp
          node_alarms.cpp node_backoff.cpp node_state.cpp pod_events.cpp queue.cpp reservations.cpp
          rules/card_memory.cpp rules/cordon.cpp rules/gpu_request.cpp rules/host_ports.cpp
          rules/node_affinity.cpp rules/resources.cpp rules/taints.cpp rules/unsupported.cpp
  PUBLIC allocator)
