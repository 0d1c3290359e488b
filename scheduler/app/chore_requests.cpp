#include "scheduler/app/chore_requests.h"

#include "kubeclient/transport/api_requests.h"

namespace gpushare::scheduler {
namespace {

kube::Request request_to(const CreatePod& create) {
  return {.method = kube::Method::Post,
          .path = kube::collection_path(kube::Kind::kPod, create.from->meta.ns),
          .body = pod_body(*create.from, create.blueprint)};
}

kube::Request request_to(const DeletePod& deletion) {
  return {.method = kube::Method::Delete,
          .path = kube::object_path(deletion.pod),
          .body = kube::delete_options(deletion.pod->meta)};
}

kube::Request request_to(const MarkUnschedulable& mark) {
  return kube::strategic_patch(
      kube::object_path(mark.pod) + "/status",
      kube::not_scheduled_patch(*mark.pod, {"Unschedulable", mark.message}, "", wall_now()));
}

kube::Request request_to(const EvictPod& eviction) {
  const kube::ObjectMeta& pod = eviction.pod->meta;
  const json::Text body =
      json::object({{"apiVersion", "policy/v1"},
                    {"kind", "Eviction"},
                    {"metadata", json::object({{"namespace", pod.ns}, {"name", pod.name}})},
                    {"deleteOptions", json::object({{"preconditions", json::object({{"uid", pod.uid}})}})}});
  return {.method = kube::Method::Post,
          .path = kube::object_path(eviction.pod) + "/eviction",
          .body = body.str(),
          .retry_when_throttled = false};
}

// By way of the status, which takes metadata too: the right to patch a pod would be that to change its image.
kube::Request request_to(const AnnotatePod& change) {
  json::Fields annotations;
  for (const auto& [key, value] : change.annotations)
    annotations.emplace_back(key, value.empty() ? json::Text(nullptr) : json::Text(value));
  const json::Text metadata =
      json::object({{"uid", change.pod->meta.uid}, {"annotations", json::object(annotations)}});
  return kube::strategic_patch(kube::object_path(change.pod) + "/status",
                               json::object({{"metadata", metadata}}).str());
}

}  // namespace

kube::Request request_for(const Action& action) {
  kube::Request request = std::visit([](const auto& each) { return request_to(each); }, action);
  request.priority = kube::Priority::Normal;
  return request;
}

}  // namespace gpushare::scheduler
