gpushare_library(kubeclient_api
  SOURCES status.cpp
  PUBLIC common)
