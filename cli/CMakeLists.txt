add_subdirectory(simulate)

gpushare_program(kubectl-gpushare
  SOURCES main.cpp options.cpp session.cpp
          cluster/installation.cpp cluster/occupancy.cpp cluster/reader.cpp cluster/snapshot.cpp
          commands/complete.cpp commands/doctor.cpp commands/fit.cpp commands/inspect.cpp commands/nodes.cpp
          commands/pods.cpp commands/top.cpp commands/why.cpp
          commands/simulate.cpp commands/simulate_options.cpp
          doctor/installation_checks.cpp doctor/policy_checks.cpp doctor/workload_checks.cpp
          fit/admission.cpp fit/holds.cpp fit/manifest.cpp fit/pod_schema.cpp fit/rehearsal.cpp
          nodes/document.cpp nodes/text.cpp nodes/totals.cpp
          output/document.cpp output/link_matrix.cpp output/table.cpp output/terminal.cpp output/words.cpp
          top/readings.cpp
          why/diagnosis.cpp why/obstacles.cpp why/remedies.cpp why/shortfall.cpp why/stand_ins.cpp
  LIBRARIES cli_simulate scheduler_core kubeclient_transport common_program)

# The program acts by the name that it is called by.
foreach(name kubectl-inspect-gpushare kubectl-inspect-cgpu kubectl_complete-gpushare)
  add_custom_command(TARGET kubectl-gpushare POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink kubectl-gpushare $<TARGET_FILE_DIR:kubectl-gpushare>/${name})
endforeach()
