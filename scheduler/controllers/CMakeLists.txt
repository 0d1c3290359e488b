gpushare_library(scheduler_controllers
  SOURCES chore.cpp controllers.cpp evictions.cpp hold_pods.cpp own_pods.cpp pod_template.cpp reconciler.cpp
  PUBLIC scheduler_core)
