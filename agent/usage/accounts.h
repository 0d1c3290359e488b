#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/usage/sample.h"
#include "allocator/inventory.h"
#include "allocator/over_share.h"
#include "kubeclient/api/pod.h"

// Sets what each pod uses of each card beside what it has booked.
namespace gpushare::agent {

struct ContainerAccount {
  std::string name;  // Empty for processes in a container that the pod's status does not show yet.
  MiB requested;
  MiB used;

  bool operator==(const ContainerAccount&) const = default;
};

struct PodAccount {
  std::string ns;
  std::string name;
  std::string uid;
  std::optional<MiB> share;  // Nothing for a pod that uses the card without holding it.
  bool whole = false;        // Its share is the card, including what the agent holds back of it.
  std::vector<ContainerAccount> containers;

  MiB used() const;
  bool would_exceed(MiB amount) const { return share && !whole && is_over_share(amount, *share); }
  // By how much it is over its share. Zero if that is tolerated, or it has none.
  MiB excess() const;
};

struct CardAccount {
  Card card;
  std::optional<CardSample> sample;  // If the card answered.
  bool lost = false;                 // The sample shows so. A card can be silent for other reasons.
  bool faulty = false;               // Its hardware has raised an XID within the recovery period.
  // Whether its processes were read beyond doubt. If not, every amount of use below is zero.
  bool measured = false;
  MiB stray;  // Used by processes of no pod that holds this card.
  std::vector<PodAccount> pods;

  MiB booked() const;
};

using Accounts = std::vector<CardAccount>;

// One for each of `cards`, in their order.
Accounts draw_accounts(const std::vector<Card>& cards, const std::vector<kube::Pod>& pods,
                       const Sample& sample);

// For people: "uses 5120 MiB of card 0 (GPU-…), 2048 MiB more than its share of 3072 MiB".
std::string describe_excess(const CardAccount& card, const PodAccount& pod);

}  // namespace gpushare::agent
