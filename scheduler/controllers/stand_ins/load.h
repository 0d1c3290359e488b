#pragma once

#include <vector>

#include "scheduler/controllers/stand_ins/outlook.h"

namespace gpushare::scheduler {

// A waiting pod, as a stand-in is to carry it.
struct Passenger {
  const PodInfo* pod = nullptr;
  const Outlook* outlook = nullptr;
  // The autoscaler counts the pod's CPU and memory itself.
  bool counted = false;
};

// The pods that one stand-in stands for: those that would share the cards which its first pod needs.
class Load {
 public:
  explicit Load(const Passenger& first);

  // Whether there was room.
  bool try_to_add(const Passenger& passenger);

  const Destination& destination() const { return outlook_->destination; }
  // Whole cards, and the CPU and memory that nobody else counts.
  const kube::Resources& request() const { return request_; }

 private:
  bool has_room_for(const PodInfo& pod) const;
  void add(const Passenger& passenger);

  const Outlook* outlook_;
  std::vector<MiB> rooms_;  // On each card, the least first.
  std::vector<const PodInfo*> pods_;
  kube::Resources taken_;
  kube::Resources request_;
};

}  // namespace gpushare::scheduler
