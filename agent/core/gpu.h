#pragma once

#include <optional>
#include <string>
#include <vector>

#include "allocator/links.h"
#include "common/units.h"

namespace gpushare::agent {

// A card as the driver describes it.
struct Gpu {
  int index = 0;
  std::string uuid;
  std::string model;
  MiB total;
  MiB kept_by_driver;        // Part of the total.
  std::optional<int> minor;  // Of /dev/nvidia<minor>. It need not equal the index.
  std::optional<int> numa_node;
  std::vector<Link> links;
  bool mig = false;
  std::string fault;  // Empty while the card is healthy.

  bool operator==(const Gpu&) const = default;
};

}  // namespace gpushare::agent
