#pragma once

#include <string>
#include <vector>

#include "agent/core/duty.h"
#include "agent/core/gpu.h"
#include "allocator/inventory.h"

namespace gpushare::agent {

// How the node stands at one moment.
struct Standing {
  Role role;
  std::vector<Gpu> gpus;
  std::string driver_trouble;
  std::string driver_version;
  std::vector<Card> cards;
  std::vector<std::string> unknown_cordons;
};

// Something that an operator should hear of once, in the log and as an event of the node.
struct Notice {
  std::string reason;
  std::string note;
  bool warning = true;

  bool operator==(const Notice&) const = default;
};

std::vector<Notice> news(const Standing& before, const Standing& after);

// Why the node has nothing to share. Empty if it has, healthy or not.
std::string why_no_cards(const Standing& standing);

}  // namespace gpushare::agent
