#include "scheduler/app/writer.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>

#include "kubeclient/transport/api_requests.h"
#include "scheduler/app/chore_requests.h"
#include "scheduler/core/foreign_binds.h"
#include "scheduler/core/pod_events.h"

namespace gpushare::scheduler {
namespace {

// A few megabytes of events, and a few seconds of the API server's time.
constexpr std::size_t kMostEventsWaiting = 4096;
// Bounds the pods that are kept for their event alone, having gone since.
constexpr std::size_t kMostPodsUnannounced = 50'000;

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// A patch that names a UID is invalid for a successor of the same name.
bool object_is_gone(const kube::Response& response) {
  return response.code == 404 ||
         (response.code == 422 && response.message.find("metadata.uid") != std::string::npos);
}

WriteOutcome outcome_of(const kube::Response& response) {
  if (response.ok()) return WriteOutcome::kApplied;
  if (object_is_gone(response) || response.code == 409) return WriteOutcome::kOutdated;
  const bool unsent =
      response.outcome == kube::Outcome::NotSent || response.outcome == kube::Outcome::Withdrawn;
  return unsent || response.refused() ? WriteOutcome::kRefused : WriteOutcome::kUnknown;
}

std::string_view id_of(WriteOutcome outcome) {
  constexpr std::array<std::string_view, 4> kIds = {"applied", "outdated", "refused", "unknown"};
  return kIds.at(static_cast<std::size_t>(outcome));
}

// A lost answer names no cause, and is often just a refusal whose stream was reset before libcurl read it.
// A 429 is a disruption budget at work, or a busy server. The cause of a withdrawal has its own line.
spdlog::level::level_enum level_of(const kube::Response& failure) {
  const bool passing = failure.outcome == kube::Outcome::Unknown ||
                       failure.outcome == kube::Outcome::Withdrawn || failure.code == 429;
  return passing ? spdlog::level::warn : spdlog::level::err;
}

void log_event(const kube::Event& event) {
  const bool for_the_operator = event.reason == kForeignBindReason || event.regarding.kind != "Pod";
  spdlog::log(for_the_operator ? spdlog::level::warn : spdlog::level::info, "{} {}{}{}: {}", event.reason,
              event.regarding.ns, event.regarding.ns.empty() ? "" : "/", event.regarding.name, event.note);
}

}  // namespace

Writer::Writer(kube::Client& client, Metrics& metrics, const Pulse& pulse, Deliver deliver)
    : client_(client),
      metrics_(metrics),
      pulse_(pulse),
      deliver_(std::move(deliver)),
      host_name_(host_name()) {}

void Writer::write(const Bind& bind) {
  send("bind a pod",
       decided_in(era_, {.method = kube::Method::Post,
                         .path = kube::object_path(bind.pod) + "/binding",
                         .body = kube::binding_body(bind.pod->meta, bind.node, bind.annotations)}),
       [this, uid = bind.pod->meta.uid, start = instant_now()](const kube::Response& response) {
         metrics_.time_bind(instant_now() - start);
         if (!response.ok()) metrics_.count_bind_error();
         deliver_(BindAnswered{uid, outcome_of(response), response.message});
       });
}

void Writer::write(const SetCondition& update) {
  const auto& [condition, nominated_node] = update.status;
  send("update a pod's status",
       kube::strategic_patch(kube::object_path(update.pod) + "/status",
                             kube::not_scheduled_patch(*update.pod, condition, nominated_node, wall_now()),
                             kube::Priority::Background),
       [this, uid = update.pod->meta.uid](const kube::Response& response) {
         deliver_(ConditionAnswered{uid, outcome_of(response)});
       });
}

void Writer::write(const Evict& eviction) {
  const std::string& scheduler = eviction.preemptor->spec->scheduler_name;
  send(
      "mark a pod as preempted",
      decided_in(era_, kube::strategic_patch(kube::object_path(eviction.victim) + "/status",
                                             kube::preempted_patch(*eviction.victim, scheduler, wall_now()))),
      [this, eviction, era = era_](const kube::Response& response) {
        if (response.ok()) return delete_victim(eviction, era);
        // Here a conflict does not show that the victim is gone.
        const WriteOutcome outcome =
            object_is_gone(response) ? WriteOutcome::kOutdated : WriteOutcome::kRefused;
        deliver_(EvictAnswered{eviction, outcome, response.message});
      });
}

void Writer::delete_victim(const Evict& eviction, Era era) {
  send("delete a preempted pod",
       decided_in(era, {.method = kube::Method::Delete,
                        .path = kube::object_path(eviction.victim),
                        .body = kube::delete_options(eviction.victim->meta)}),
       [this, eviction](const kube::Response& response) {
         if (response.ok()) metrics_.count_victim();
         deliver_(EvictAnswered{eviction, outcome_of(response), response.message});
       });
}

void Writer::write(const ChooseVolume& choice) {
  const auto* claim = std::get_if<kube::Ref<kube::Claim>>(&choice.changed);
  std::string patch = claim != nullptr
                          ? kube::selected_node_patch(**claim)
                          : kube::claim_ref_patch(*std::get<kube::Ref<kube::Volume>>(choice.changed));
  send("choose a claim's volume",
       decided_in(era_, kube::strategic_patch(kube::object_path(choice.changed), std::move(patch))),
       [this, choice](const kube::Response& response) {
         deliver_(VolumeAnswered{choice, outcome_of(response)});
       });
}

void Writer::write(const RecordEvent& record) {
  const kube::Event& event = record.event;
  if (event.reason == kForeignBindReason) metrics_.count_foreign_bind();
  log_event(event);
  if (client_.waiting(kube::Priority::Background) >= kMostEventsWaiting)
    return metrics_.count_dropped_event();
  send_event(event, wall_now(), [](const kube::Response&) {});
}

void Writer::write(const Scheduled& scheduled) {
  metrics_.count_scheduled();
  log_event(scheduled_event(*scheduled.pod).event);
  if (unannounced_.size() >= kMostPodsUnannounced) return metrics_.count_dropped_event();
  unannounced_.emplace_back(scheduled.pod, wall_now());
  announce_some();
}

void Writer::announce_some() {
  for (; announcing_ < client_.options().max_in_flight && !unannounced_.empty(); unannounced_.pop_front()) {
    const auto& [pod, when] = unannounced_.front();
    ++announcing_;
    send_event(scheduled_event(*pod).event, when, [this](const kube::Response&) {
      --announcing_;
      announce_some();
    });
  }
}

void Writer::send_event(const kube::Event& event, WallTime when, kube::Client::Callback on_response) {
  send("record an event",
       kube::event_request(event, fmt::format("{}-{}", event.controller, host_name_), when),
       std::move(on_response));
}

void Writer::write(const Chore& chore, std::function<void(const ChoreAnswered&)> on_answer) {
  const ActionWords& words = words_for(chore.action);
  send(words.purpose, decided_in(era_, request_for(chore.action)),
       [this, id = words.id, key = chore.key,
        on_answer = std::move(on_answer)](const kube::Response& response) {
         // A refusal would be held against the object, in a warning event.
         const WriteOutcome outcome =
             response.outcome == kube::Outcome::Withdrawn ? WriteOutcome::kOutdated : outcome_of(response);
         metrics_.count_chore(id, id_of(outcome));
         on_answer({key, outcome, response.message});
       });
}

kube::Request Writer::decided_in(Era era, kube::Request request) const {
  request.still_wanted = [this, era] { return era == era_ && !pulse_.missed(); };
  return request;
}

void Writer::send(std::string_view purpose, kube::Request request, kube::Client::Callback on_response) {
  client_.send(std::move(request),
               [this, purpose, on_response = std::move(on_response)](kube::Response response) {
                 if (response.outcome == kube::Outcome::Withdrawn)
                   response.message = "the view of the cluster went stale before the write was sent";
                 if (response.ok()) {
                   std::erase_if(logged_, [&](const auto& failure) { return failure.first == purpose; });
                 } else {
                   const bool news = outcome_of(response) != WriteOutcome::kOutdated &&
                                     logged_.emplace(purpose, response.code).second;
                   spdlog::log(news ? level_of(response) : spdlog::level::debug, "cannot {}: {}", purpose,
                               response.message);
                 }
                 on_response(std::move(response));
               });
}

}  // namespace gpushare::scheduler
