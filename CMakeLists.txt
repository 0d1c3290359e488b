cmake_minimum_required(VERSION 3.25)
project(gpushare-scheduler VERSION 0.1.0 LANGUAGES CXX)

option(GPUSHARE_SERVERS "Build the scheduler and the agent; without them, only the kubectl plugin" ON)
option(GPUSHARE_AGENT "Build the agent's program, which needs gRPC" ON)
option(GPUSHARE_TESTS "Build the unit tests and the simulation" ON)
option(GPUSHARE_WERROR "Treat compiler warnings as errors" OFF)
set(GPUSHARE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(GPUSHARE_VERSION "${PROJECT_VERSION}" CACHE STRING "The version that the programs report")

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

add_subdirectory(common)
add_subdirectory(common/program)
add_subdirectory(kubeclient/api)
add_subdirectory(kubeclient/transport)
add_subdirectory(allocator)
add_subdirectory(scheduler/core)
add_subdirectory(cli)
if(NOT GPUSHARE_SERVERS)
  return()
endif()

add_subdirectory(scheduler/web)
add_subdirectory(scheduler/app)
add_subdirectory(agent)
# Demos use it too, so it does not wait for GPUSHARE_TESTS.
add_subdirectory(tests/agent/fake_nvml)
# The cluster tests run it from beside the programs.
add_subdirectory(tests/differential)

if(GPUSHARE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
