#pragma once

#include <mutex>
#include <utility>

namespace gpushare {

// A value that threads share.
template <typename T>
class Guarded {
 public:
  Guarded() = default;
  explicit Guarded(T value) : value_(std::move(value)) {}

  template <typename Use>
  auto with(const Use& use) {
    const std::scoped_lock lock(mutex_);
    return use(value_);
  }

  template <typename Read>
  auto with(const Read& read) const {
    const std::scoped_lock lock(mutex_);
    return read(value_);
  }

  T copy() const {
    return with([](const T& value) { return value; });
  }

  void set(T value) {
    with([&](T& held) { held = std::move(value); });
  }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

}  // namespace gpushare
