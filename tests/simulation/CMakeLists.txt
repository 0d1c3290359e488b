gpushare_test(simulation_test
  SOURCES api_objects.cpp api_server.cpp controllers.cpp feed.cpp hold_keeper.cpp narration.cpp oracle.cpp process.cpp
          promises.cpp simulation_test.cpp stage.cpp workload.cpp
  LIBRARIES scheduler_core)
