#include "cli/cluster/snapshot.h"

#include "allocator/interest.h"
#include "cli/output/terminal.h"
#include "kubeclient/transport/api_requests.h"

namespace gpushare::cli {
namespace {

std::function<Result<>(const Error&)> go_on_without(std::string consequence) {
  return [consequence = std::move(consequence)](const Error& refusal) {
    if (!consequence.empty()) warn(refusal.within(consequence).message);
    return Result<>();
  };
}

}  // namespace

kube::Interest cli_interest() {
  kube::Interest interest = gpu_interest();
  interest.workloads = true;
  interest.running_containers = true;
  return interest;
}

Source optional_source(kube::ListWatchOptions collection, std::string consequence,
                       std::function<void(json::View)> put) {
  Source source{.collection = std::move(collection), .clear = [] {}, .put = std::move(put)};
  source.on_refusal = go_on_without(std::move(consequence));
  return source;
}

Source Snapshot::source(kube::Kind kind, const Scope& scope) {
  const kube::KindInfo& info = kube::kind_info(kind);
  auto& objects = objects_[static_cast<std::size_t>(kind)];
  return {.collection = {.path = kube::collection_path(kind, scope.ns),
                         .field_selector = scope.fields,
                         .label_selector = scope.labels,
                         .optional = info.optional},
          .clear = [&objects] { objects.clear(); },
          .put =
              [&, this](json::View json) {
                const kube::Object object = info.decode(json, interest_);
                objects[kube::meta_of(object).full_name()] = object;
              },
          .erase =
              [&, this](json::View json) {
                objects.erase(kube::meta_of(info.decode(json, interest_)).full_name());
              },
          .on_refusal = [](const Error& refusal) { return refusal; }};
}

Source Snapshot::all_pods(const std::string& fields) {
  Source pods = source(kube::Kind::kPod, {.fields = fields});
  pods.on_refusal = [](const Error& refusal) {
    return refusal.within("the view would be incomplete, as you may not list the pods of all namespaces");
  };
  return pods;
}

Source Snapshot::resource_policies() {
  Source policies = source(kube::Kind::kResourcePolicy, {});
  policies.on_refusal = go_on_without("any ResourcePolicy is left out");
  return policies;
}

std::vector<Source> Snapshot::catalog(bool needs_storage) {
  std::vector<Source> sources = {source(kube::Kind::kNamespace, {}),
                                 source(kube::Kind::kDisruptionBudget, {}), resource_policies()};
  sources[0].on_refusal = go_on_without("namespace selectors may be misjudged");
  sources[1].on_refusal = go_on_without("disruption budgets are left out");
  if (!needs_storage) return sources;
  for (const kube::Kind kind :
       {kube::Kind::kClaim, kube::Kind::kVolume, kube::Kind::kStorageClass, kube::Kind::kCsiNode,
        kube::Kind::kCsiDriver, kube::Kind::kStorageCapacity, kube::Kind::kVolumeAttachment}) {
    sources.push_back(source(kind, {}));
    sources.back().on_refusal = [](const Error& refusal) {
      return refusal.within("the pod's volumes cannot be judged");
    };
  }
  return sources;
}

void Snapshot::fill(scheduler::ClusterView& view) const {
  view.set_time(wall_now());
  for (const auto& objects : objects_) {
    for (const auto& [name, object] : objects) view.put(object);
  }
}

}  // namespace gpushare::cli
