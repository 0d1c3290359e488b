gpushare_library(scheduler_core
  SOURCES affinity_index.cpp attempt.cpp briefing.cpp card_finder.cpp catalog.cpp cluster_view.cpp
          conditions.cpp core.cpp decide.cpp explain.cpp filter.cpp foreign_binds.cpp hold_waits.cpp holds.cpp
          mix.cpp movers.cpp node_alarms.cpp node_backoff.cpp node_state.cpp parking.cpp placer.cpp
          pod_events.cpp queue.cpp quotes.cpp rechecks.cpp reservations.cpp topology.cpp wait.cpp
          preemption/budgets.cpp preemption/preemption.cpp preemption/rivals.cpp preemption/victims.cpp
          preferences/node_affinity.cpp preferences/pod_affinity.cpp preferences/spread.cpp
          preferences/untainted.cpp
          rules/attach_limits.cpp rules/card_memory.cpp rules/cordon.cpp rules/exclusive_volumes.cpp
          rules/gpu_request.cpp rules/host_ports.cpp rules/node_affinity.cpp rules/others_anti_affinity.cpp
          rules/pod_affinity.cpp rules/pod_anti_affinity.cpp rules/resource_claims.cpp
          rules/resource_policy.cpp rules/resources.cpp rules/taints.cpp rules/topology_spread.cpp
          rules/volume_binding.cpp rules/volume_claims.cpp rules/volume_zone.cpp
          tiers/membership.cpp tiers/notices.cpp tiers/tiers.cpp
          volumes/planner.cpp volumes/waits.cpp
  PUBLIC allocator)
