find_package(prometheus-cpp REQUIRED CONFIG)

gpushare_program(gpushare-scheduler
  SOURCES chore_requests.cpp feed.cpp gauges.cpp main.cpp metrics.cpp options.cpp pulse.cpp routes.cpp
          shell.cpp template_feed.cpp writer.cpp
  LIBRARIES scheduler_controllers scheduler_web kubeclient_transport common_program prometheus-cpp::core)
