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

// Each is owed exactly one ConditionAnswered.
struct SetCondition {
  kube::Ref<kube::Pod> pod;
  kube::NotScheduled condition;
};

// May be dropped under load.
struct RecordEvent {
  kube::Event event;
};

// For the metrics: a pod was tried on all nodes, and a pod was seen bound where we put it.
struct Decided {
  bool fits = false;
};
struct Scheduled {};

using Effect = std::variant<Bind, SetCondition, RecordEvent, Decided, Scheduled>;
using Effects = std::vector<Effect>;

}  // namespace gpushare::scheduler
