#pragma once

#include <string>
#include <vector>

#include "cli/fit/admission.h"
#include "kubeclient/api/pod.h"
#include "kubeclient/api/resource_policy.h"
#include "kubeclient/api/storage.h"

namespace gpushare::cli {

// A claim that is made for each replica: from a StatefulSet's template, or for an ephemeral volume.
struct ClaimTemplate {
  std::string volume;
  bool ephemeral = false;
  NewClaim claim;
};

struct Workload {
  std::string kind;
  int replicas = 1;
  // The template, under the workload's own name.
  NewPod pod;
  std::vector<ClaimTemplate> claim_templates;

  std::string title() const { return kind + " " + pod.object.meta.full_name(); }
};

// What some files would create, as far as it bears on whether their pods fit.
struct Manifest {
  std::vector<Workload> workloads;
  std::vector<NewClaim> claims;
  std::vector<kube::ResourcePolicy> policies;
};

// Reads YAML or JSON with any number of documents, from a file, a folder or "-", standard input. Objects that
// name no namespace are in `ns`. Priority classes go to `admission`. An error names file and line.
Result<> read_manifest(const std::string& path, const std::string& ns, Manifest& manifest,
                       Admission& admission);

}  // namespace gpushare::cli
