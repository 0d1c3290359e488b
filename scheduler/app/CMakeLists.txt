find_package(prometheus-cpp REQUIRED CONFIG)

gpushare_program(gpushare-scheduler
  SOURCES feed.cpp main.cpp metrics.cpp options.cpp routes.cpp shell.cpp writer.cpp
  LIBRARIES scheduler_core scheduler_web kubeclient_transport common_program prometheus-cpp::core)
