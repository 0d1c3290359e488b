#include <algorithm>
#include <map>
#include <set>

#include "allocator/agent_report.h"
#include "allocator/names.h"
#include "cli/doctor/checks.h"
#include "cli/output/words.h"
#include "common/text.h"
#include "scheduler/core/holds.h"

namespace gpushare::cli {
namespace {

using scheduler::NodeState;
using scheduler::PodInfo;

constexpr const char* kServeWholeCards = "Set the chart's wholeCards.enabled to true";

std::int64_t offered(const NodeState& node, std::string_view resource) {
  return node.object().allocatable.get(resource);
}

bool is_aks_gpu_node(const NodeState& node) {
  return !node.labels().get("kubernetes.azure.com/accelerator").empty();
}

bool is_labelled_for_sharing(const NodeState& node) {
  const std::string_view mode = node.labels().get("ack.node.gpu.schedule");
  return node.labels().get("gpushare") == "true" || mode == "share" || mode == "cgpu";
}

bool is_agent_pod(const PodInfo* pod) {
  return pod->meta().labels.get("app.kubernetes.io/name") == "gpushare-agent";
}

// An agent outside a pod shows by its work.
bool has_agent(const NodeState& node) {
  const auto runs_agent = [](const PodInfo* pod) {
    return is_agent_pod(pod) && !pod->object->status->running.empty();
  };
  return std::ranges::any_of(node.pods(), runs_agent) ||
         (node.object().meta.annotations.contains(names::kInventory) && offered(node, names::kGpuMemory) > 0);
}

bool is_other_plugin(const PodInfo* pod) {
  const auto says = [&](std::string_view word) { return pod->meta().name.find(word) != std::string::npos; };
  return !is_agent_pod(pod) && says("device-plugin") && (says("nvidia") || says("gpu"));
}

// One finding for each text, which `describe` gives for a node, or not, with the nodes that share it.
template <typename Describe>
Findings by_node(const Evidence& evidence, const Describe& describe) {
  std::map<Finding, std::vector<std::string>> nodes;
  for (const NodeState* node : evidence.view.nodes()) {
    if (const std::optional<Finding> finding = describe(*node)) nodes[*finding].push_back(node->name());
  }
  Findings findings;
  for (const auto& [finding, names] : nodes) {
    findings.push_back({fmt::format("{} {}: {}", names.size() == 1 ? "Node" : "Nodes",
                                    some_of(names, kNamesInFinding), finding.problem),
                        finding.remedy, finding.further});
  }
  return findings;
}

}  // namespace

Findings check_scheduler(const Evidence& evidence) {
  const std::string& ns = evidence.installation.ns();
  const std::string if_outside = "If it runs outside the cluster, pass --skip scheduler.";
  if (ns.empty()) {
    return {{"No scheduler is running: none was found in the cluster.",
             "Install it: kubectl apply -k manifests", if_outside}};
  }
  if (!evidence.installation.has_ready_pod()) {
    return {
        {"No scheduler is running: it is installed, but has no ready pod.",
         fmt::format(
             "See why: kubectl describe deployments,pods -n {} -l app.kubernetes.io/name=gpushare-scheduler",
             ns),
         if_outside}};
  }
  std::vector<std::string> ignored;
  for (const kube::Ref<kube::Pod>& pod : evidence.pods) {
    const bool overdue = evidence.now - pod->meta.created > std::chrono::minutes(1);
    if (evidence.settings.would_try(*pod) && !pod->status->not_scheduled && overdue)
      ignored.push_back(pod->meta.full_name());
  }
  if (ignored.empty()) return {};
  return {{fmt::format("The scheduler runs, but has said nothing for over a minute about {}.",
                       some_of(ignored, kNamesInFinding)),
           fmt::format("Read its log: kubectl logs -n {} -l app.kubernetes.io/name=gpushare-scheduler", ns)}};
}

Findings check_agents(const Evidence& evidence) {
  return by_node(evidence, [](const NodeState& node) -> std::optional<Finding> {
    if (!node.inventory_error().empty()) {
      return Finding{"the cards cannot be read: " + node.inventory_error() + ".",
                     "Restart the node's GPU plugin, which publishes them anew."};
    }
    if (has_agent(node)) return std::nullopt;
    if (is_labelled_for_sharing(node) || std::ranges::any_of(node.pods(), is_agent_pod)) {
      return Finding{"meant to share GPUs, but no agent is running there.",
                     "See why, and whether it tolerates the node's taints: kubectl describe pods -A -l "
                     "app.kubernetes.io/name=gpushare-agent"};
    }
    const std::string bring_agent =
        "Run the agent there: label the node gpushare=true, or name its pool in the chart's agent.nodePools.";
    if (!node.cards().cards().empty() && offered(node, names::kGpuMemory) > 0) {
      return Finding{
          "no agent; another plugin shares the GPUs, and Aliyun's can swap the cards of equal pods.",
          bring_agent};
    }
    const bool has_gpu = is_aks_gpu_node(node) || node.labels().get("nvidia.com/gpu.present") == "true" ||
                         !node.cards().cards().empty();
    if (!has_gpu || offered(node, names::kWholeGpu) > 0) return std::nullopt;
    return Finding{"no agent, so the GPUs are not on offer.", bring_agent};
  });
}

Findings check_second_plugins(const Evidence& evidence) {
  return by_node(evidence, [](const NodeState& node) -> std::optional<Finding> {
    const std::string keep_off =
        "Keep the other plugin's DaemonSet off the nodes that share, or uninstall it.";
    if (const auto report = read_agent_report(node.object()); report && !report->standing_by.empty()) {
      return Finding{"the agent stands by: " + report->standing_by + ".", keep_off};
    }
    if (offered(node, names::kWholeGpu) > 0 && offered(node, names::kGpuMemory) > 0 &&
        !node.cards().inventory().whole_cards) {
      return Finding{
          "a second GPU plugin offers the shared cards as nvidia.com/gpu too, so a card can be given twice.",
          keep_off};
    }
    const auto other = std::ranges::find_if(node.pods(), is_other_plugin);
    if (other == node.pods().end() || !has_agent(node)) return std::nullopt;
    const kube::Pod& pod = *(*other)->object;
    return Finding{fmt::format("a second GPU plugin runs beside the agent: {} in {}.",
                               pod.workload.empty() ? pod.meta.name : pod.workload, pod.meta.ns),
                   keep_off};
  });
}

Findings check_drivers(const Evidence& evidence) {
  std::map<std::string, std::vector<std::string>> nodes_by_version;
  Findings findings = by_node(evidence, [&](const NodeState& node) -> std::optional<Finding> {
    const AgentReport report = read_agent_report(node.object()).value_or(AgentReport{});
    if (!report.driver_version.empty()) nodes_by_version[report.driver_version].push_back(node.name());
    if (report.driver_trouble.empty()) return std::nullopt;
    return Finding{"the agent reports: " + report.driver_trouble + ".",
                   "Run nvidia-smi on the node. A reboot or a new node image mends most driver faults; the "
                   "agent retries by itself."};
  });
  if (nodes_by_version.size() > 1) {
    std::vector<std::string> versions;
    versions.reserve(nodes_by_version.size());
    for (const auto& [version, nodes] : nodes_by_version)
      versions.push_back(fmt::format("{} ({})", version, some_of(nodes, 2)));
    findings.push_back({"Driver versions differ, so an image may run on one node and fail on another: " +
                            join(versions, "; ") + ".",
                        "Upgrade the older nodes' image, or keep pods that need the newer driver off them."});
  }
  return findings;
}

Findings check_autoscaler(const Evidence& evidence) {
  return by_node(evidence, [](const NodeState& node) -> std::optional<Finding> {
    if (!is_aks_gpu_node(node) || offered(node, names::kWholeGpu) > 0) return std::nullopt;
    return Finding{
        "no allocatable nvidia.com/gpu, so AKS's cluster autoscaler counts the node as unready. With too "
        "many such nodes it stops scaling every pool.",
        node.cards().inventory().whole_cards
            ? "The agent is meant to offer it: see its log, and whether a card is healthy."
            : fmt::format("{}, so that the agent offers it.", kServeWholeCards),
        "Or else: az aks update --cluster-autoscaler-profile ok-total-unready-count=N, "
        "with N above the number of GPU nodes."};
  });
}

Findings check_holds(const Evidence& evidence) {
  const std::string remedy =
      evidence.settings.holds
          ? "See why: kubectl describe podtemplates,pods -A -l app.kubernetes.io/name=gpushare-hold"
          : fmt::format("{}, so that the scheduler has --hold-template and keeps holds.", kServeWholeCards);
  return by_node(evidence, [&](const NodeState& node) -> std::optional<Finding> {
    // A drain takes the holds away, and no pod can come meanwhile.
    if (node.object().unschedulable) return std::nullopt;
    std::set<std::string_view> unheld = scheduler::cards_to_hold(node);
    for (const CardId& card : node.cards().ids_of(scheduler::holds_on(node).in_force))
      unheld.erase(card.uuid);
    if (unheld.empty()) return std::nullopt;
    return Finding{
        "a shared card has no hold pod that the kubelet has admitted. Other schedulers take it for free, and "
        "the whole-card pods that they send fail.",
        remedy};
  });
}

}  // namespace gpushare::cli
