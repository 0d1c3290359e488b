find_package(OpenSSL REQUIRED)

gpushare_test(kubeclient_transport_test
  SOURCES support/key_pair.cpp support/scripted_server.cpp
          authenticator_test.cpp client_test.cpp cluster_config_test.cpp event_loop_test.cpp
          exec_plugin_test.cpp framing_test.cpp kubeconfig_test.cpp list_watch_machine_test.cpp
          list_watch_test.cpp process_test.cpp proxy_test.cpp throttle_test.cpp url_test.cpp yaml_field_test.cpp
  LIBRARIES kubeclient_transport OpenSSL::SSL)
