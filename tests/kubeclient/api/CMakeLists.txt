gpushare_test(kubeclient_api_test
  SOURCES decode_test.cpp pod_sharing_test.cpp quantity_test.cpp resources_test.cpp selector_test.cpp
          string_map_test.cpp taint_test.cpp writes_test.cpp
  LIBRARIES test_support)
