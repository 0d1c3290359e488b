gpushare_library(agent_isolation SOURCES installation.cpp isolation.cpp PUBLIC agent_core)
