#include "scheduler/app/feed.h"

#include <spdlog/spdlog.h>

#include "allocator/interest.h"
#include "kubeclient/transport/api_requests.h"

namespace gpushare::scheduler {
namespace {

// Failed pods hold nothing either, but they tell which nodes reject pods. A hold that has
// succeeded, as at a node's shutdown, must be seen to be replaced.
std::string field_selector(kube::Kind kind, const Options& options) {
  return kind == kube::Kind::kPod && !options.settings.holds ? "status.phase!=Succeeded" : "";
}

// All but the index of Aliyun's annotations matter only to the Binding that must overwrite them.
kube::Interest scheduler_interest() {
  kube::Interest interest = gpu_interest();
  interest.dropped_once_bound = {names::kAliyunPodTotal, names::kAliyunCardSize, names::kAliyunAssigned,
                                 names::kAliyunAssumeTime};
  return interest;
}

}  // namespace

Feed::Feed(kube::Kind kind, kube::Client& client, const Options& options, Metrics& metrics, Deliver deliver)
    : kind_(kind),
      info_(kube::kind_info(kind)),
      interest_(scheduler_interest()),
      metrics_(metrics),
      deliver_(std::move(deliver)),
      list_watch_(client,
                  {.path = kube::collection_path(kind),
                   .field_selector = field_selector(kind, options),
                   .watch_timeout = options.watch_timeout,
                   .optional = info_.optional},
                  *this) {}

void Feed::list_started() { listed_.clear(); }

void Feed::listed(json::View object) { listed_.push_back(info_.decode(object, interest_)); }

void Feed::list_finished() { deliver_(Listed{kind_, std::exchange(listed_, {})}); }

void Feed::changed(json::View object) { deliver_(ObjectChanged{info_.decode(object, interest_)}); }

void Feed::deleted(json::View object) { deliver_(ObjectDeleted{info_.decode(object, interest_)}); }

void Feed::current() {
  trouble_.clear();
  deliver_(FeedChanged{kind_, true});
}

void Feed::interrupted(std::string_view cause) {
  trouble_ = cause;
  deliver_(FeedChanged{kind_, false});
}

void Feed::absent(std::string_view cause) {
  spdlog::info("going on without {} until they can be read: {}", info_.plural, cause);
}

void Feed::restarted(std::string_view reason) { metrics_.count_watch_restart(info_.plural, reason); }

}  // namespace gpushare::scheduler
