gpushare_library(kubeclient_api
  SOURCES decode_affinity.cpp decode_node.cpp decode_parts.cpp decode_pod.cpp kinds.cpp meta.cpp pod.cpp quantity.cpp
          resources.cpp selector.cpp status.cpp taint.cpp writes.cpp
  PUBLIC common)
