#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/json_text.h"
#include "kubeclient/api/kinds.h"

namespace gpushare::test {

// An object as the API server sends it. Tests build these rather than structs, so that they speak in
// Kubernetes' terms and pass through the real decoder.
class Manifest {
 public:
  // `place` is a JSON pointer, in which "-" appends to a list. `value` is JSON.
  void put(std::string place, std::string value) { edits_.emplace_back(std::move(place), std::move(value)); }
  // Sets one key, which may hold slashes, of the map at `place`.
  void put_entry(std::string_view place, std::string_view key, std::string_view value);

  std::string json() const;
  kube::Object decode(kube::Kind kind) const;

 private:
  std::vector<std::pair<std::string, std::string>> edits_;
};

// What every kind of object has. Each method returns a changed copy.
template <typename Self>
class Builder {
 public:
  Self with(std::string place, std::string value) const {
    Self copy = static_cast<const Self&>(*this);
    copy.manifest_.put(std::move(place), std::move(value));
    return copy;
  }
  Self with_text(std::string place, std::string_view text) const {
    return with(std::move(place), json::Text(text).str());
  }
  Self with_entry(std::string_view place, std::string_view key, std::string_view value) const {
    Self copy = static_cast<const Self&>(*this);
    copy.manifest_.put_entry(place, key, value);
    return copy;
  }

  Self spec(const std::string& field, std::string value) const {
    return with("/spec/" + field, std::move(value));
  }
  Self in(std::string_view ns) const { return with_text("/metadata/namespace", ns); }
  Self uid(std::string_view uid) const { return with_text("/metadata/uid", uid); }
  Self version(int version) const { return with_text("/metadata/resourceVersion", std::to_string(version)); }
  Self terminating() const { return with_text("/metadata/deletionTimestamp", "2026-01-01T00:00:30Z"); }
  Self label(std::string_view key, std::string_view value) const {
    return with_entry("/metadata/labels", key, value);
  }
  Self annotation(std::string_view key, std::string_view value) const {
    return with_entry("/metadata/annotations", key, value);
  }

  std::string json() const { return manifest_.json(); }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator kube::Object() const { return manifest_.decode(kind_); }

 protected:
  Builder(kube::Kind kind, const std::string& name) : kind_(kind) {
    manifest_.put_entry("/metadata", "name", name);
    manifest_.put_entry("/metadata", "uid", "uid-" + name);
    manifest_.put_entry("/metadata", "resourceVersion", "1");
  }

 private:
  kube::Kind kind_;
  Manifest manifest_;
};

}  // namespace gpushare::test
