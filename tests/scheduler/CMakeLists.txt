gpushare_test(scheduler_test
  SOURCES judging.cpp rig.cpp
          conditions_test.cpp core_test.cpp decide_test.cpp preemption_test.cpp queue_test.cpp volume_waits_test.cpp
          cards_test.cpp foreign_binds_test.cpp hold_waits_test.cpp parking_test.cpp restored_pods_test.cpp
          tiers_test.cpp
          rules/card_memory_test.cpp rules/node_rules_test.cpp rules/topology_test.cpp rules/volumes_test.cpp
  LIBRARIES scheduler_core test_support)

add_subdirectory(web)
