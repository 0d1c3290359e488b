#pragma once

#include <string>
#include <variant>
#include <vector>

#include "common/clock.h"
#include "kubeclient/api/kinds.h"
#include "scheduler/core/effects.h"

// What the shell tells the core.
namespace gpushare::scheduler {

struct Now {
  Instant instant;
  WallTime wall;
};

struct ObjectChanged {
  kube::Object object;
};

struct ObjectDeleted {
  kube::Object object;
};

// All objects of a kind, no older than anything heard of that kind before. What is not here is gone.
struct Listed {
  kube::Kind kind;
  std::vector<kube::Object> objects;
};

// Whether changes of a kind are arriving. Until every kind is current, nothing is decided or bound.
struct FeedChanged {
  kube::Kind kind;
  bool current = false;
};

enum class WriteOutcome {
  kApplied,
  kOutdated,  // Not applied: the object has changed or gone, as the watch will show.
  kRefused,   // Not applied, for another cause.
  kUnknown,   // It may have been applied, or may be yet.
};

struct BindAnswered {
  std::string uid;
  WriteOutcome outcome = WriteOutcome::kApplied;
  std::string error;
};

struct ConditionAnswered {
  std::string uid;
  WriteOutcome outcome = WriteOutcome::kApplied;
};

struct EvictAnswered {
  Evict request;
  WriteOutcome outcome = WriteOutcome::kApplied;
  std::string error;
};

struct VolumeAnswered {
  ChooseVolume request;
  WriteOutcome outcome = WriteOutcome::kApplied;
};

// Time has passed. Only a tick decides, and for one pod at most, so the shell sets the pace.
struct Tick {};

using Input = std::variant<ObjectChanged, ObjectDeleted, Listed, FeedChanged, BindAnswered, ConditionAnswered,
                           EvictAnswered, VolumeAnswered, Tick>;

}  // namespace gpushare::scheduler
