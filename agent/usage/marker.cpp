#include "agent/usage/marker.h"

#include <algorithm>

namespace gpushare::agent {
namespace {

EvictionMark dated(EvictionMark mark, WallTime time) {
  mark.time = time;
  return mark;
}

}  // namespace

std::vector<MarkChange> Marker::changes(const std::vector<Eviction>& due, const std::vector<kube::Pod>& pods,
                                        Instant now, WallTime wall_time) {
  std::erase_if(written_, [&](const auto& write) { return now - write.second >= kRetryPause; });
  std::vector<MarkChange> changes;
  for (const kube::Pod& pod : pods) {
    const std::optional<EvictionMark> mark = read_eviction_mark(pod);
    if (!mark) continue;
    const auto cause = std::ranges::find_if(due, [&](const Eviction& eviction) {
      return eviction.pod_uid == pod.meta.uid && eviction.mark.reason == mark->reason;
    });
    if (cause == due.end()) {
      if (begin_write(pod, now)) changes.push_back({pod, std::nullopt});
    } else if (!mark->younger_than(EvictionMark::kRenewal, wall_time) && begin_write(pod, now)) {
      changes.push_back({pod, dated(cause->mark, wall_time)});
    }
  }

  for (const Eviction& eviction : due) {
    if (now < next_mark_) break;
    const auto pod =
        std::ranges::find_if(pods, [&](const kube::Pod& each) { return each.meta.uid == eviction.pod_uid; });
    // Evicting a static pod's mirror would not stop it.
    if (pod == pods.end() || pod->spec->mirror || read_eviction_mark(*pod) || !begin_write(*pod, now))
      continue;
    changes.push_back({*pod, dated(eviction.mark, wall_time)});
    next_mark_ = now + kPause;
  }
  return changes;
}

bool Marker::begin_write(const kube::Pod& pod, Instant now) {
  return !pod.meta.terminating && written_.try_emplace({pod.meta.uid, pod.meta.resource_version}, now).second;
}

}  // namespace gpushare::agent
