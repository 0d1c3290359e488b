#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace gpushare::kube {

// A value whose copies share one place in memory until one of them is edited.
template <typename T>
class Shared {
 public:
  Shared() = default;
  Shared(T value) : value_(std::make_shared<T>(std::move(value))) {}  // NOLINT(google-explicit-constructor)

  const T& operator*() const { return value_ ? *value_ : blank(); }
  const T* operator->() const { return &**this; }

  // Only on the thread whose pool made it, which might otherwise hand it out meanwhile.
  T& edit() {
    if (value_.use_count() != 1) value_ = std::make_shared<T>(**this);
    return *value_;
  }

  bool operator==(const Shared& other) const { return value_ == other.value_ || **this == *other; }

  // Makes equal values share their place too. It remembers one value for each of a fixed number of hashes,
  // and keeps none alive.
  class Pool {
   public:
    Shared share(T value, std::size_t hash) {
      std::weak_ptr<T>& known = known_[hash % known_.size()];
      Shared shared;
      shared.value_ = known.lock();
      if (!shared.value_ || *shared.value_ != value) {
        shared = std::move(value);
        known = shared.value_;
      }
      return shared;
    }

   private:
    std::vector<std::weak_ptr<T>> known_ = std::vector<std::weak_ptr<T>>(4093);
  };

 private:
  static const T& blank() {
    static const T kBlank{};
    return kBlank;
  }

  std::shared_ptr<T> value_;
};

}  // namespace gpushare::kube
