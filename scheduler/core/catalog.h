#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "kubeclient/api/kinds.h"

namespace gpushare::scheduler {

// The objects that rules only look up, which are all but pods and nodes, by kind and full name.
class Catalog {
 public:
  using Shelf = std::map<std::string, kube::Object, std::less<>>;

  void put(kube::Object object);
  void erase(kube::Kind kind, const std::string& full_name);

  // Shows an object as a write of ours will leave it. The write must be conditional on the object's
  // version, so that any newer version tells the truth either way and takes over.
  void assume(kube::Object changed);
  // The write has failed.
  void retract(const kube::Object& changed);

  const Shelf& shelf(kube::Kind kind) const { return shelves_[static_cast<std::size_t>(kind)]; }

  template <typename T>
  const T* find(std::string_view full_name) const {
    const Shelf& objects = shelf_of<T>();
    const auto found = objects.find(full_name);
    return found != objects.end() ? std::get<kube::Ref<T>>(found->second).get() : nullptr;
  }

  template <typename T, typename Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [full_name, object] : shelf_of<T>()) visit(*std::get<kube::Ref<T>>(object));
  }

 private:
  template <typename T>
  const Shelf& shelf_of() const {
    return shelf(kube::kind_of(kube::Ref<T>()));
  }

  std::array<Shelf, kube::kKindCount> shelves_;
  std::array<Shelf, kube::kKindCount> hidden_by_assumptions_;
};

}  // namespace gpushare::scheduler
