#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/units.h"

namespace gpushare::kube {

// Amounts by resource name. A name that is absent has the amount 0.
class Resources {
 public:
  struct Named {
    std::string name;
    std::int64_t amount = 0;

    bool operator==(const Named&) const = default;
  };

  MilliCpu cpu() const { return cpu_; }
  Bytes memory() const { return memory_; }
  // All but CPU and memory, by name, without zeros.
  const std::vector<Named>& others() const { return others_; }

  // CPU is in thousandths of a core; all else is in whole units.
  std::int64_t get(std::string_view name) const;
  void set(std::string_view name, std::int64_t amount);

  Resources& operator+=(const Resources& other);
  // Takes the larger amount of each resource.
  void raise_to(const Resources& other);

  bool operator==(const Resources&) const = default;

 private:
  MilliCpu cpu_;
  Bytes memory_;
  std::vector<Named> others_;
};

}  // namespace gpushare::kube
