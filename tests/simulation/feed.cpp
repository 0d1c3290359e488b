#include "tests/simulation/feed.h"

#include "tests/simulation/api_objects.h"

namespace gpushare::simulation {

Feed::Feed(kube::Kind kind, Stage& stage, Store& store, World& told, Deliver deliver)
    : kind_(kind), stage_(stage), store_(store), told_(told), deliver_(std::move(deliver)) {
  store_.watch(this, [this](const Change& change) {
    if (kind_of(change.object) != kind_) return;
    backlog_.push_back(change);
    if (current_ && backlog_.size() == 1) deliver_soon();
  });
  stage_.after(stage_.up_to(1s), this, [this] { relist(); });
}

Feed::~Feed() {
  store_.unwatch(this);
  stage_.cancel(this);
}

void Feed::interrupt() {
  if (!current_) return;
  stage_.cancel(this);
  current_ = false;
  deliver_(scheduler::FeedChanged{kind_, false});
  stage_.after(stage_.up_to(30s), this, [this] {
    const bool expired = stage_.dice.percent(50);
    stage_.count(expired ? "relist" : "resumed watch");
    expired ? relist() : resume();
  });
}

// What happened meanwhile is never told, only how it ended.
void Feed::relist() {
  for (const Change& change : std::exchange(backlog_, {})) told_.apply(change);
  store_.world().for_each([&]<typename T>(const T& object) {
    if (kind_of(T{}) == kind_) told_.apply({object});
  });
  deliver_(scheduler::Listed{kind_, list(store_.world(), kind_)});
  resume();
}

void Feed::resume() {
  current_ = true;
  deliver_(scheduler::FeedChanged{kind_, true});
  if (!backlog_.empty()) deliver_soon();
}

void Feed::deliver_soon() {
  const bool late = stage_.strikes(fmt::format("late {}", kube::kind_info(kind_).plural));
  stage_.after(stage_.up_to(late ? Duration(30s) : 10ms), this, [this] {
    const Change change = std::move(backlog_.front());
    backlog_.pop_front();
    if (!backlog_.empty()) deliver_soon();
    told_.apply(change);
    const kube::Object object = to_api(change.object);
    change.deleted ? deliver_(scheduler::ObjectDeleted{object}) : deliver_(scheduler::ObjectChanged{object});
  });
}

}  // namespace gpushare::simulation
