gpushare_test(kubeclient_api_test
  SOURCES decode_test.cpp quantity_test.cpp resources_test.cpp selector_test.cpp taint_test.cpp writes_test.cpp
  LIBRARIES test_support)
