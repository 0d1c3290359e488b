#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "allocator/node_room.h"
#include "scheduler/core/change.h"
#include "scheduler/core/pod_info.h"

namespace gpushare::scheduler {

// A static pod, or one of a DaemonSet.
bool comes_with_its_node(const kube::Pod& pod);

// A node with its pods and their sums. It refers to the pods, so a copy is cheap and can be used for a trial.
class NodeState {
 public:
  // Null while pods name a node that has not been seen, or is gone. Returns what differs.
  Changes set_object(kube::Ref<kube::Node> node);
  void set_shunned(bool shunned) { shunned_ = shunned; }
  void set_number(std::uint32_t number) { number_ = number; }

  void add(const PodInfo& pod);
  void remove(const PodInfo& pod);
  template <typename Predicate>
  void remove_if(const Predicate& leaves) {
    std::erase_if(pods_, [&](const PodInfo* pod) { return leaves(*pod); });
    recount();
  }
  void add_nominee(const PodInfo& pod) { nominees_.push_back(&pod); }
  void remove_nominee(const PodInfo& pod) { std::erase(nominees_, &pod); }

  bool exists() const { return object_ != nullptr; }
  const kube::Node& object() const { return *object_; }
  const std::string& name() const { return object_->meta.name; }
  const kube::StringMap& labels() const { return object_->meta.labels; }

  const NodeRoom& room() const { return room_; }
  const Ledger& cards() const { return room_.cards; }
  const std::vector<const PodInfo*>& pods() const { return pods_; }
  // Pods for which room is being freed here. They are not in the sums.
  const std::vector<const PodInfo*>& nominees() const { return nominees_; }

  // Small, and its own for as long as it exists.
  std::uint32_t number() const { return number_; }
  // It has a pod other than those that come with it, and so an autoscaler cannot just remove it.
  bool in_use() const { return in_use_; }
  bool has_gpus() const { return has_gpus_; }
  // Why the node's cards cannot be read; empty if they can.
  const std::string& inventory_error() const { return inventory_error_; }
  // Its kubelet has been rejecting the pods sent to it.
  bool shunned() const { return shunned_; }

 private:
  bool take_offer(const kube::Node& node);
  void book(const PodInfo& pod);
  void recount();

  std::uint32_t number_ = 0;
  bool in_use_ = false;
  bool has_gpus_ = false;
  bool shunned_ = false;
  NodeRoom room_;
  kube::Ref<kube::Node> object_;
  std::vector<const PodInfo*> nominees_;
  std::vector<const PodInfo*> pods_;
  std::string inventory_error_;
};

}  // namespace gpushare::scheduler
