#include "agent/app/registry.h"

#include <algorithm>
#include <span>

#include "agent/kubelet/pod_resources.h"
#include "agent/kubelet/sockets.h"
#include "allocator/names.h"

namespace gpushare::agent {
namespace {

constexpr std::chrono::seconds kConsultationInOffice{5};
constexpr std::chrono::milliseconds kConsultationOutOfOffice{500};

std::vector<Office> offices(bool whole_cards) {
  std::vector<Office> all = {{.endpoint = {names::kGpuMemory, "gpushare-agent.sock"},
                              .rival = "Aliyun's device plugin",
                              .rival_sockets = {"aliyungpushare.sock"},
                              .rival_is_aliyun = true},
                             {.endpoint = {names::kFineShares, "gpushare-agent-shares.sock"}}};
  if (whole_cards) {
    all.push_back({.endpoint = {names::kWholeGpu, "gpushare-agent-cards.sock"},
                   .rival = "NVIDIA's device plugin",
                   .rival_sockets = {"nvidia-gpu.sock", "nvidia.sock"}});
  }
  return all;
}

}  // namespace

Registry::Registry(bool whole_cards, Plugin::Handler& handler, Metrics& metrics,
                   const std::function<void()>& on_hang_up) {
  for (Office& office : offices(whole_cards)) {
    registrations_.emplace_back(std::move(office), handler, metrics, on_hang_up);
  }
}

bool Registry::refresh(Instant now) {
  for (Registration& registration : registrations_) registration.notice_hang_up();
  kubelet_listens_ = registrations_.front().connected() || listens(plugin_path(kKubeletSocket));

  // A restarted kubelet fails pods unless their plugin is back in a fraction of a second: no questions then.
  const auto resumes = [](const Registration& each) { return each.in_office() && !each.connected(); };
  if (std::ranges::any_of(registrations_, resumes)) return false;

  const bool settled = std::ranges::all_of(registrations_, &Registration::in_office);
  const Duration period = settled ? Duration(kConsultationInOffice) : kConsultationOutOfOffice;
  const bool overdue = !settled && !consulted_ && kubelet_listens_;
  if (!overdue && now < last_consultation_ + period) return false;
  last_consultation_ = now;
  consulted_ = consult_kubelet();
  return static_cast<bool>(consulted_);
}

Result<> Registry::consult_kubelet() {
  Result<Roster> roster = read_roster();
  if (!roster) return roster.error();
  roster_ = *std::move(roster);

  const Result<std::vector<ListedDevice>> allocatable = read_allocatable();
  if (!allocatable) return allocatable.error();
  for (Registration& registration : registrations_) registration.hear_of(*allocatable);
  return {};
}

void Registry::assign_roles(Situation situation, Standing& standing, Instant now) {
  situation.kubelet_listens = kubelet_listens_;
  if (!consulted_) situation.uninformed = consulted_.error().message;
  standing.role = registrations_.front().decide(situation, now);
  for (Registration& follower : std::span(registrations_).subspan(1)) {
    standing.other_roles[follower.resource()] = follower.decide(following(standing.role, situation), now);
  }
}

Result<> Registry::act(const Standing& standing, Instant now) {
  for (Registration& registration : registrations_) {
    const Role& role = standing.role_for(registration.resource());
    if (Result<> played = play(registration, role, standing.cards, now); !played) return played;
  }
  return {};
}

Result<> Registry::play(Registration& registration, const Role& role, const std::vector<Card>& cards,
                        Instant now) {
  if (role.kind == Role::Kind::kStandingBy) registration.stand_by();
  if (role.kind == Role::Kind::kNoCards) registration.resign();
  if (role.kind != Role::Kind::kServing) return {};
  // The kubelet needs a moment to take in the devices of a new registration.
  if (!registration.connected()) last_consultation_ = now;
  return registration.serve(offered_devices(registration.resource(), cards, roster_));
}

bool Registry::in_office(std::string_view resource) const {
  const auto found = std::ranges::find(registrations_, resource, &Registration::resource);
  return found != registrations_.end() && found->in_office();
}

}  // namespace gpushare::agent
