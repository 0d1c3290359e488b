gpushare_library(scheduler_controllers
  SOURCES chore.cpp controllers.cpp deletion_costs.cpp evictions.cpp hold_pods.cpp own_pods.cpp
          pod_template.cpp reconciler.cpp
          stand_ins/boarding.cpp stand_ins/cohorts.cpp stand_ins/destination.cpp stand_ins/load.cpp
          stand_ins/node_totals.cpp stand_ins/outlook.cpp stand_ins/plan.cpp stand_ins/pools.cpp
          stand_ins/stand_in_pods.cpp stand_ins/stand_ins.cpp
  PUBLIC scheduler_core)
