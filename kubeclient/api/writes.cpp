#include "kubeclient/api/writes.h"

#include "common/json_text.h"
#include "common/text.h"

namespace gpushare::kube {
namespace {

// The API server's limits, in bytes.
constexpr std::size_t kLongestEventNote = 1024;
constexpr std::size_t kLongestEventInstance = 128;

// The server adds a suffix of its own, which keeps the names of two events apart.
std::string event_name_prefix(const Event& event) {
  std::string_view name = std::string_view(event.regarding.name).substr(0, 50);
  while (name.ends_with('.') || name.ends_with('-')) name.remove_suffix(1);
  return fmt::format("{}-", name);
}

}  // namespace

std::string binding_body(const ObjectMeta& pod, std::string_view node, const StringMap& annotations) {
  const json::Text metadata =
      json::object({{"namespace", pod.ns},
                    {"name", pod.name},
                    {"uid", pod.uid},
                    {"annotations", json::object({annotations.begin(), annotations.end()})}});
  return json::object({{"apiVersion", "v1"},
                       {"kind", "Binding"},
                       {"metadata", metadata},
                       {"target", json::object({{"kind", "Node"}, {"name", node}})}})
      .str();
}

std::string not_scheduled_patch(const Pod& pod, const NotScheduled& condition, WallTime now) {
  json::Fields fields = {{"type", "PodScheduled"},
                         {"status", "False"},
                         {"reason", condition.reason},
                         {"message", condition.message}};
  if (!pod.status.not_scheduled) fields.emplace_back("lastTransitionTime", format_rfc3339(now));
  return json::object({{"metadata", json::object({{"resourceVersion", pod.meta.resource_version}})},
                       {"status", json::object({{"conditions", json::array({json::object(fields)})}})}})
      .str();
}

ObjectReference reference_to(const Pod& pod) { return {"Pod", pod.meta.ns, pod.meta.name, pod.meta.uid}; }

std::string event_body(const Event& event, std::string_view instance, WallTime now) {
  const auto& [kind, ns, name, uid] = event.regarding;
  const json::Text regarding =
      json::object({{"apiVersion", "v1"}, {"kind", kind}, {"namespace", ns}, {"name", name}, {"uid", uid}});
  return json::object({{"apiVersion", "events.k8s.io/v1"},
                       {"kind", "Event"},
                       {"metadata", json::object({{"namespace", event.ns()},
                                                  {"generateName", event_name_prefix(event)}})},
                       {"eventTime", format_rfc3339_micro(now)},
                       {"reportingController", event.controller},
                       {"reportingInstance", abbreviate(instance, kLongestEventInstance)},
                       {"type", event.type == Event::Type::kWarning ? "Warning" : "Normal"},
                       {"reason", event.reason},
                       {"action", event.action},
                       {"regarding", regarding},
                       {"note", abbreviate(event.note, kLongestEventNote)}})
      .str();
}

}  // namespace gpushare::kube
