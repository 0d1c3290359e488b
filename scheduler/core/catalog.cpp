#include "scheduler/core/catalog.h"

namespace gpushare::scheduler {

void Catalog::put(kube::Object object) {
  const kube::ObjectMeta& meta = kube::meta_of(object);
  const std::string name = meta.full_name();
  Shelf& hidden = hidden_by_assumptions_[object.index()];
  if (const auto original = hidden.find(name); original != hidden.end()) {
    // A list that was read before our write landed repeats the old version.
    if (kube::meta_of(original->second).resource_version == meta.resource_version) return;
    hidden.erase(original);
  }
  Shelf& objects = shelves_[object.index()];
  objects[name] = std::move(object);
}

void Catalog::erase(kube::Kind kind, const std::string& full_name) {
  shelves_[static_cast<std::size_t>(kind)].erase(full_name);
  hidden_by_assumptions_[static_cast<std::size_t>(kind)].erase(full_name);
}

void Catalog::assume(kube::Object changed) {
  const std::string name = kube::meta_of(changed).full_name();
  kube::Object& shown = shelves_[changed.index()].at(name);
  hidden_by_assumptions_[changed.index()].try_emplace(name, shown);
  shown = std::move(changed);
}

void Catalog::retract(const kube::Object& changed) {
  const std::string name = kube::meta_of(changed).full_name();
  const auto shown = shelves_[changed.index()].find(name);
  if (shown == shelves_[changed.index()].end() || shown->second != changed) return;
  shown->second = std::move(hidden_by_assumptions_[changed.index()].extract(name).mapped());
}

}  // namespace gpushare::scheduler
