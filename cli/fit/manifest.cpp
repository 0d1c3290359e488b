#include "cli/fit/manifest.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include "cli/cluster/snapshot.h"
#include "cli/fit/pod_schema.h"
#include "common/file.h"

namespace gpushare::cli {
namespace {

using kube::YamlField;

constexpr std::size_t kLargestManifest = 16 << 20;
// Kubernetes' limit on the pods of a cluster.
constexpr int kMostReplicas = 150'000;

// Calls `decode` on an object made of this metadata and spec. A problem is noted at `object`.
template <typename Decode>
auto decode_with(const json::Fields& metadata, const json::Text& spec, const YamlField& object,
                 const Decode& decode) {
  json::Parser parser;
  const json::Text text = json::object({{"metadata", json::object(metadata)}, {"spec", spec}});
  return decode(object.accept(parser.parse(text.str())));
}

NewClaim read_claim(const YamlField& claim, const std::string& ns) {
  const json::Fields metadata = {{"namespace", ns}, {"name", claim["metadata"]["name"].text()}};
  return {.object = decode_with(metadata, typed_object(claim["spec"]), claim,
                                [](json::View json) { return kube::decode_claim(json, {}); }),
          .names_class = static_cast<bool>(claim["spec"]["storageClassName"])};
}

kube::ResourcePolicy read_resource_policy(const YamlField& policy, const std::string& ns) {
  return decode_with({{"namespace", ns}, {"name", policy["metadata"]["name"].text()}}, policy["spec"].json(),
                     policy, [](json::View json) { return kube::decode_resource_policy(json, {}); });
}

int read_count(const YamlField& field, int otherwise) {
  const int count = field.integer().value_or(otherwise);
  if (count < 0 || count > kMostReplicas) field.reject(fmt::format("must be from 0 to {}", kMostReplicas));
  return count;
}

int read_replicas(const std::string& kind, const YamlField& spec) {
  if (kind == "Pod") return 1;
  if (kind != "Job" && kind != "CronJob") return read_count(spec["replicas"], 1);
  const int parallelism = read_count(spec["parallelism"], 1);
  return std::min(parallelism, std::max(0, spec["completions"].integer().value_or(parallelism)));
}

// The labels that a controller adds, which selectors and matchLabelKeys may name.
kube::StringMap controller_labels(const std::string& kind, const std::string& name) {
  const std::string unique = "new-" + name;
  if (kind == "Deployment") return {{"pod-template-hash", unique}};
  if (kind == "StatefulSet") return {{"controller-revision-hash", unique}};
  if (kind != "Job" && kind != "CronJob") return {};
  return {{"job-name", name},
          {"batch.kubernetes.io/job-name", name},
          {"batch.kubernetes.io/controller-uid", unique}};
}

// Those that are `given` win.
kube::StringMap read_map(const YamlField& map, const kube::StringMap& given = {}) {
  std::map<std::string, std::string> read;
  for (const auto& [key, value] : map.members()) read.emplace(key, value.text());
  std::vector<kube::StringMap::Entry> entries(read.begin(), read.end());
  entries.insert(entries.end(), given.begin(), given.end());
  return kube::StringMap(std::move(entries));
}

NewPod read_template(const YamlField& pod, const kube::StringMap& controllers_labels, const std::string& ns,
                     const std::string& name) {
  const kube::StringMap labels = read_map(pod["metadata"]["labels"], controllers_labels);
  const kube::StringMap annotations = read_map(pod["metadata"]["annotations"]);
  if (pod["spec"]["containers"].items().empty())
    pod["spec"]["containers"].reject("a pod needs at least one container");

  kube::Interest interest = cli_interest();
  interest.defaults = true;
  const json::Fields metadata = {{"namespace", ns},
                                 {"name", name},
                                 {"labels", json::object({labels.begin(), labels.end()})},
                                 {"annotations", json::object({annotations.begin(), annotations.end()})}};
  return {.object = decode_with(metadata, typed_object(pod["spec"]), pod,
                                [&](json::View json) { return kube::decode_pod(json, interest); }),
          .priority_class = pod["spec"]["priorityClassName"].text(),
          .runtime_class = pod["spec"]["runtimeClassName"].text()};
}

Workload read_workload(const YamlField& object, const std::string& kind, const std::string& ns) {
  const YamlField metadata = object["metadata"];
  const std::string name = (metadata["name"] ? metadata["name"] : metadata["generateName"]).text();
  if (name.empty()) metadata["name"].reject("the " + kind + " needs a name");
  const YamlField spec = kind == "CronJob" ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
  const YamlField pod = kind == "Pod" ? object : spec["template"];

  Workload workload{kind, read_replicas(kind, spec),
                    read_template(pod, controller_labels(kind, name), ns, name)};
  if (kind != "Pod") workload.pod.object.workload = kind + "/" + name;
  for (const YamlField& claim : spec["volumeClaimTemplates"].items()) {
    workload.claim_templates.push_back({claim["metadata"]["name"].text(), false, read_claim(claim, ns)});
  }
  for (const YamlField& volume : pod["spec"]["volumes"].items()) {
    if (!volume["ephemeral"]) continue;
    workload.claim_templates.push_back(
        {volume["name"].text(), true, read_claim(volume["ephemeral"]["volumeClaimTemplate"], ns)});
  }
  return workload;
}

// As it is rightly written, in whatever case `kind` is. Empty for other kinds.
std::string_view workload_kind_like(std::string_view kind) {
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  for (const std::string_view known : {"Pod", "Deployment", "ReplicaSet", "StatefulSet", "Job", "CronJob"}) {
    if (std::ranges::equal(kind, known, same_letter)) return known;
  }
  return {};
}

void read_object(const YamlField& object, const std::string& default_ns, Manifest& manifest,
                 Admission& admission) {
  const std::string kind = object["kind"].text();
  const std::string own_ns = object["metadata"]["namespace"].text();
  const std::string& ns = own_ns.empty() ? default_ns : own_ns;

  if (kind.empty()) {
    object.reject("this is no Kubernetes object: it has no kind");
  } else if (!std::ranges::all_of(kind, [](unsigned char c) { return std::isalnum(c) != 0; })) {
    object["kind"].reject("only ASCII letters and digits can name a kind");
  } else if (kind.ends_with("List")) {
    for (const YamlField& item : object["items"].items()) read_object(item, default_ns, manifest, admission);
  } else if (const std::string_view known = workload_kind_like(kind); !known.empty()) {
    if (known != kind) object["kind"].reject(fmt::format("write {}", known));
    manifest.workloads.push_back(read_workload(object, kind, ns));
  } else if (kind == "PersistentVolumeClaim") {
    manifest.claims.push_back(read_claim(object, ns));
  } else if (kind == "ResourcePolicy" && object["apiVersion"].text() == kube::ResourcePolicy::kApiVersion) {
    manifest.policies.push_back(read_resource_policy(object, ns));
  } else if (kind == "PriorityClass") {
    admission.add_priority_class(
        object["metadata"]["name"].text(),
        {object["value"].integer().value_or(0), object["preemptionPolicy"].text() != "Never",
         object["globalDefault"].flag()});
  }
}

Result<> read_one_file(const std::string& file, const std::string& ns, Manifest& manifest,
                       Admission& admission) {
  const Result<std::string> text = read_text_file(file == "-" ? "/dev/stdin" : file, kLargestManifest);
  if (!text) return text.error();
  const Result<std::vector<YamlField>> documents =
      YamlField::parse_documents(*text, file == "-" ? "stdin" : file);
  if (!documents) return documents.error();
  for (const YamlField& document : *documents) {
    read_object(document, ns, manifest, admission);
    if (document.problem()) return *document.problem();
  }
  return {};
}

// As kubectl takes them: of a folder, the manifests directly in it.
std::vector<std::string> files_at(const std::string& path) {
  std::error_code not_a_folder;
  const std::filesystem::directory_iterator entries(path, not_a_folder);
  if (not_a_folder) return {path};
  std::vector<std::string> files;
  for (const std::filesystem::path& entry : entries) {
    if (entry.extension() == ".yaml" || entry.extension() == ".yml" || entry.extension() == ".json")
      files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Result<> read_manifest(const std::string& path, const std::string& ns, Manifest& manifest,
                       Admission& admission) {
  for (const std::string& file : files_at(path)) {
    if (const Result<> read = read_one_file(file, ns, manifest, admission); !read) return read.error();
  }
  return {};
}

}  // namespace gpushare::cli
