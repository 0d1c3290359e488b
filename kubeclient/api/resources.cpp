#include "kubeclient/api/resources.h"

#include <algorithm>

namespace gpushare::kube {

std::int64_t Resources::get(std::string_view name) const {
  if (name == "cpu") return cpu_.count();
  if (name == "memory") return memory_.count();
  // A few names are quickest to walk, but a pod may have tens of thousands.
  constexpr std::size_t kFew = 16;
  const auto found = others_.size() <= kFew
                         ? std::ranges::find(others_, name, &Named::name)
                         : std::ranges::lower_bound(others_, name, std::less<>(), &Named::name);
  return found != others_.end() && found->name == name ? found->amount : 0;
}

void Resources::set(std::string_view name, std::int64_t amount) {
  if (name == "cpu") {
    cpu_ = MilliCpu(amount);
  } else if (name == "memory") {
    memory_ = Bytes(amount);
  } else {
    auto place = std::partition_point(others_.begin(), others_.end(),
                                      [&](const Named& other) { return other.name < name; });
    if (place == others_.end() || place->name != name) place = others_.insert(place, {std::string(name)});
    place->amount = amount;
    if (amount == 0) others_.erase(place);
  }
}

Resources& Resources::operator+=(const Resources& other) {
  cpu_ += other.cpu_;
  memory_ += other.memory_;
  for (const auto& [name, amount] : other.others_) set(name, saturating_add(get(name), amount));
  return *this;
}

void Resources::raise_to(const Resources& other) {
  cpu_ = std::max(cpu_, other.cpu_);
  memory_ = std::max(memory_, other.memory_);
  for (const auto& [name, amount] : other.others_) set(name, std::max(get(name), amount));
}

}  // namespace gpushare::kube
