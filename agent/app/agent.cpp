#include "agent/app/agent.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "agent/core/handover.h"
#include "agent/core/unit_check.h"
#include "allocator/names.h"

namespace gpushare::agent {
namespace {

constexpr std::chrono::seconds kRoundPeriod{1};
// A restarted kubelet fails pods with a finished init container unless it has their devices within 0.3 s.
// Its socket's file appears before it listens, so a watch on the folder would have to poll as well.
constexpr std::chrono::milliseconds kKubeletPoll{25};
constexpr std::chrono::seconds kRoundIsStuck{60};

std::string cause_of(const Result<>& result) { return result ? "" : result.error().message; }

}  // namespace

Agent::Agent(const Options& options, kube::ClusterConfig config)
    : options_(options),
      monitor_(options.nvml_library, options.recovery_period, alarm_.ringer()),
      cluster_(std::move(config), options.node_name, alarm_.ringer()),
      publisher_(cluster_),
      usage_(options.eviction, cluster_),
      admissions_(options, cluster_, standing_, metrics_),
      registry_(options.whole_cards, admissions_, metrics_, alarm_.ringer()) {}

void Agent::run(int termination) {
  while (alarm_.sleep(round(instant_now()), termination)) last_round_ = instant_now();
}

std::string Agent::why_not_alive() const {
  return instant_now() - last_round_.load() > kRoundIsStuck ? "the loop is not running" : "";
}

Duration Agent::round(Instant now) {
  const std::optional<kube::Node> node = cluster_.node();
  if (node && !std::exchange(inherited_faults_, true)) inherit_faults(*node);
  const std::optional<CardMonitor::Reading> reading = monitor_.read();
  if (!node || !reading) {
    const std::string cause = node ? "NVIDIA's driver has not answered yet" : cluster_.trouble();
    // There is no trouble if the node has come since it was asked for, and an empty cause would mean ready.
    set_readiness(Error{cause.empty() ? "the node has only just been read" : cause});
    return kRoundPeriod;
  }

  const std::vector<kube::Pod> pods = cluster_.pods().objects();
  const bool roster_is_newer = registry_.refresh(now);
  Standing standing = take_standing(*node, pods, *reading);
  const Result<> unit =
      check_counts_in_gib(*node, standing.gpus, held_ids(registry_.roster(), names::kGpuMemory));
  registry_.assign_roles({.no_cards = why_no_cards(standing), .wrong_unit = cause_of(unit)}, standing, now);
  standing_.set(standing);

  set_readiness(act(*node, pods, standing, now));
  if (roster_is_newer && registry_.in_office(names::kWholeGpu)) record_handovers(pods, standing.cards);
  usage_.round(*node, pods, standing, reading->sample, now);
  const bool awaits_kubelet = standing.role.kind == Role::Kind::kWaiting && !registry_.kubelet_listens();
  return awaits_kubelet ? Duration(kKubeletPoll) : kRoundPeriod;
}

// An XID is raised only once, so a restart must not make its card look healthy.
void Agent::inherit_faults(const kube::Node& node) {
  for (const Card& card : published_cards(node)) {
    if (!card.healthy) monitor_.blame(card.uuid, "it was so before the agent started");
  }
}

Standing Agent::take_standing(const kube::Node& node, const std::vector<kube::Pod>& pods,
                              const CardMonitor::Reading& reading) const {
  Standing standing{
      .gpus = reading.gpus, .driver_trouble = reading.trouble, .driver_version = reading.driver_version};
  standing.cards = take_stock(reading.gpus, options_.reserve, published_cards(node), pods);
  standing.held_both_ways = held_both_ways(pods, registry_.roster(), standing.cards);
  std::vector<Card> cordoned = standing.cards;
  if (!cordoned.empty()) standing.unknown_cordons = apply_cordons(node, cordoned);
  return standing;
}

// Fails unless a pod that arrived now could be served.
Result<> Agent::act(const kube::Node& node, const std::vector<kube::Pod>& pods, const Standing& standing,
                    Instant now) {
  Result<> served = registry_.act(standing, now);
  const Offer offer{.cards = standing.cards,
                    .whole_cards = registry_.in_office(names::kWholeGpu),
                    .memory = offered_memory(node, standing.cards, pods, !standing.driver_trouble.empty())};
  Result<> published = publisher_.publish(node, standing, offer, now);

  if (standing.role.kind != Role::Kind::kServing) return Error{standing.role.reason};
  if (!served) return served;
  if (std::string trouble = cluster_.trouble(); !trouble.empty()) return Error{std::move(trouble)};
  if (std::ranges::none_of(standing.cards, &Card::healthy)) return fail("no card is healthy");
  return published;
}

// A write that fails is made again, since the pod then still lacks its record.
void Agent::record_handovers(const std::vector<kube::Pod>& pods, const std::vector<Card>& cards) {
  for (const auto& [pod, annotations] : missing_records(pods, registry_.roster(), cards, wall_now())) {
    spdlog::info("recording the whole cards that pod {} got from another plugin", pod->meta.full_name());
    cluster_.post_status_patch(*pod, annotating_patch(*pod, annotations));
  }
}

void Agent::set_readiness(const Result<>& readiness) {
  const std::string cause = cause_of(readiness);
  if (cause == not_ready_.copy()) return;
  not_ready_.set(cause);
  spdlog::info(readiness ? "ready" : "not ready: " + cause);
}

}  // namespace gpushare::agent
