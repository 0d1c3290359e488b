#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <utility>

#include "kubeclient/transport/client.h"
#include "scheduler/app/metrics.h"
#include "scheduler/app/pulse.h"
#include "scheduler/controllers/chore.h"
#include "scheduler/core/effects.h"
#include "scheduler/core/inputs.h"

namespace gpushare::scheduler {

// Turns effects and chores into writes, and hands back their answers. Binds go ahead of all else.
class Writer {
 public:
  using Deliver = std::function<void(const Input&)>;

  Writer(kube::Client& client, Metrics& metrics, const Pulse& pulse, Deliver deliver);

  // What has yet to be sent, but for events and statuses, is answered as not applied instead.
  void withdraw_decisions() { ++era_; }

  void write(const Bind& bind);
  void write(const SetCondition& update);
  void write(const Evict& eviction);
  void write(const ChooseVolume& choice);
  void write(const RecordEvent& record);
  void write(const Scheduled& scheduled);
  void write(const Chore& chore, std::function<void(const ChoreAnswered&)> on_answer);

 private:
  // Counts the times that the view has gone stale.
  using Era = std::uint64_t;

  void announce_some();
  void send_event(const kube::Event& event, WallTime when, kube::Client::Callback on_response);
  void delete_victim(const Evict& eviction, Era era);
  kube::Request decided_in(Era era, kube::Request request) const;
  void send(std::string_view purpose, kube::Request request, kube::Client::Callback on_response);

  kube::Client& client_;
  Metrics& metrics_;
  const Pulse& pulse_;
  Deliver deliver_;
  Era era_ = 0;
  std::string host_name_;
  // Pods that wait for their Scheduled event. A backlog leaves thousands, and each costs far less than its
  // request.
  std::deque<std::pair<kube::Ref<kube::Pod>, WallTime>> unannounced_;
  std::size_t announcing_ = 0;
  // The purposes and codes of failures that have been logged, and not followed by a success.
  std::set<std::pair<std::string_view, int>> logged_;
};

}  // namespace gpushare::scheduler
