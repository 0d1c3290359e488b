#include "cli/why/remedies.h"

#include <algorithm>
#include <array>

#include "allocator/gpu_request.h"
#include "cli/output/words.h"
#include "scheduler/core/node_state.h"

namespace gpushare::cli {
namespace {

// By the id of a reason. {0} and {1} stand for the refusal's subject and detail.
constexpr std::array<std::pair<std::string_view, std::string_view>, 21> kRemedies = {{
    {"attach_limit", "end a pod that has a disk there, or use a node size that takes more disks"},
    {"bad_inventory", "see `kubectl gpushare doctor`"},
    {"cards_shared", "use a node whose cards are not shared"},
    {"claim_in_use", "end the pod that uses the claim"},
    {"cordoned", "uncordon the node"},
    {"disk_in_use", "end the pod that uses the disk"},
    {"host_port", "use another hostPort, or end the pod that has it"},
    {"no_shared_gpu", "if the node has GPUs, label it gpushare=true so that the agent runs there"},
    {"no_volume", "provide a volume that the node can reach, or widen the storage class's allowedTopologies"},
    {"node_affinity", "change the pod's nodeSelector or node affinity, or the node's labels"},
    {"others_anti_affinity", "move the pod whose podAntiAffinity bars this one, or change this pod's labels"},
    {"pod_affinity", "first run a pod that its podAffinity selects in the same {0}"},
    {"pod_anti_affinity", "add a node or a zone, or make the podAntiAffinity preferred rather than required"},
    {"storage_capacity", "ask for a smaller volume, or free storage"},
    {"taint", "add a toleration for {0} to the pod"},
    {"too_many_pods", "end a pod there, or raise the node's maxPods"},
    {"topology_label", "give the node the label {0}"},
    {"topology_spread",
     "make room in the emptiest {0}, raise maxSkew, or use whenUnsatisfiable: ScheduleAnyway"},
    {"volume_affinity", "run where the volume is, or use another volume"},
    {"volume_missing", "restore the volume, or recreate the claim"},
    {"volume_zone", "run in the volume's zone, or use another volume"},
}};

std::string amount_of(const scheduler::Refusal& refusal, std::int64_t amount) {
  if (refusal.reason->id == "card_memory") return std::to_string(to_whole_units(MiB(amount)));
  if (refusal.subject == "cpu")
    return amount % 1000 == 0 ? std::to_string(amount / 1000) : fmt::format("{}m", amount);
  const bool in_bytes = refusal.subject == "memory" || refusal.subject == "ephemeral-storage" ||
                        refusal.subject.starts_with("hugepages-");
  return in_bytes ? in_binary_units(amount) : std::to_string(amount);
}

// Part of a unit is of no use to a share.
std::int64_t usable(const scheduler::Refusal& refusal) {
  if (refusal.reason->id != "card_memory") return refusal.available;
  return from_units(to_whole_units(MiB(refusal.available))).count();
}

std::string remedy_for_amount(const scheduler::Refusals& refusals) {
  const scheduler::Refusal& closest = refusals.front();
  const bool on_card = closest.reason->id == "card_memory";
  const std::string ask_less =
      usable(closest) > 0 ? fmt::format("ask for at most {}, or ", amount_of(closest, usable(closest))) : "";
  const auto merely_full = std::ranges::find_if(refusals, &scheduler::Refusal::eviction_may_help);
  if (merely_full == refusals.end())
    return ask_less + (on_card ? "add a node with larger cards" : "add a node that has enough");
  return fmt::format("{}free {} more on {}{}, or add a node", ask_less,
                     amount_of(closest, saturating_add(merely_full->wanted, -usable(*merely_full))),
                     on_card ? "one card of " : "", merely_full->node->name());
}

}  // namespace

std::string shortfall(const scheduler::Refusal& refusal) {
  const std::string_view id = refusal.reason->id;
  if (id == "host_port") return fmt::format("port {} is taken", refusal.wanted);
  if (id == "topology_spread")
    return fmt::format("the skew would be {}, and may be {}", refusal.wanted, refusal.available);
  if (refusal.wanted == 0) return "";
  return fmt::format("needs {}, has {} free{}{}", amount_of(refusal, refusal.wanted),
                     amount_of(refusal, std::max<std::int64_t>(refusal.available, 0)),
                     id == "card_memory" ? " on its best card" : "",
                     refusal.eviction_may_help ? "" : ", and too little even when empty");
}

std::string remedy(const scheduler::Refusals& refusals) {
  const scheduler::Refusal& refusal = refusals.front();
  const std::string_view id = refusal.reason->id;
  if (id == "card_memory" || id == "resources") return remedy_for_amount(refusals);
  for (const auto& [known, text] : kRemedies) {
    if (known == id) return fmt::format(fmt::runtime(text), refusal.subject, refusal.detail);
  }
  return "";
}

}  // namespace gpushare::cli
