#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "scheduler/controllers/stand_ins/load.h"
#include "scheduler/controllers/stand_ins/node_totals.h"
#include "scheduler/core/tiers/tiers.h"

namespace gpushare::scheduler {

// Chooses the waiting pods that stand-ins are to carry. They last as long as it does.
class Boarding {
 public:
  Boarding(const ClusterView& view, const Pools& pools, WallTime now)
      : view_(view), pools_(pools), now_(now), totals_(view) {}

  // In order of turn. Its work is bounded: the cohorts that it does not reach wait for those before them.
  std::vector<Passenger> passengers_of(const std::vector<Cohort>& cohorts);
  // Time alone will change that choice: a head start is running, or the wait in a unit of a ResourcePolicy.
  bool is_provisional() const { return provisional_; }
  // In nodes and pods looked at.
  std::int64_t work() const { return work_; }

 private:
  void board(const Cohort& cohort);
  // One for each pod of the cohort: null where no new node would help.
  std::vector<const Outlook*> outlooks_of(const Cohort& cohort);
  std::vector<const Outlook*> outlooks_by_unit(const Cohort& cohort, const Destination& anywhere,
                                               const Tiers& tiers);
  const Outlook* outlook_within(Destination destination, const PodInfo& pod);

  const ClusterView& view_;
  const Pools& pools_;
  WallTime now_;
  NodeTotals totals_;
  std::int64_t work_ = 0;
  bool provisional_ = false;
  // By a policy's group and unit: the places that earlier pods will take.
  std::map<std::pair<std::string, std::size_t>, std::int64_t> spoken_for_;
  std::list<Outlook> outlooks_;
  std::vector<Passenger> passengers_;
};

}  // namespace gpushare::scheduler
