#pragma once

#include <string>
#include <variant>
#include <vector>

#include "kubeclient/api/kinds.h"
#include "kubeclient/api/writes.h"

// What the core asks of the shell.
namespace gpushare::scheduler {

// Each is owed exactly one BindAnswered.
struct Bind {
  kube::Ref<kube::Pod> pod;
  std::string node;
  kube::StringMap annotations;
};

// What a pod that is not bound says of itself.
struct WaitingStatus {
  kube::NotScheduled condition;
  std::string nominated_node;

  bool operator==(const WaitingStatus&) const = default;
};

// Each is owed exactly one ConditionAnswered.
struct SetCondition {
  kube::Ref<kube::Pod> pod;
  WaitingStatus status;
};

// Mark the victim as preempted, then delete it. Each is owed exactly one EvictAnswered.
struct Evict {
  kube::Ref<kube::Pod> victim;
  kube::Ref<kube::Pod> preemptor;
  std::string node;
};

// A claim with its selected node, or a volume with its claim. Each is owed exactly one VolumeAnswered.
struct ChooseVolume {
  kube::Object changed;
};

// May be dropped under load.
struct RecordEvent {
  kube::Event event;
};

// For the metrics: a pod was tried on all nodes.
struct Decided {
  bool fits = false;
};

// A pod was seen bound where we put it. It is owed an event, which can wait.
struct Scheduled {
  kube::Ref<kube::Pod> pod;
};

using Effect = std::variant<Bind, SetCondition, Evict, ChooseVolume, RecordEvent, Decided, Scheduled>;
using Effects = std::vector<Effect>;

}  // namespace gpushare::scheduler
