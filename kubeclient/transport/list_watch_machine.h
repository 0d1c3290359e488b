#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "common/clock.h"
#include "kubeclient/transport/request.h"

namespace gpushare::kube {

// Decides what a ListWatch asks for next, when, and whether its sink is up to date.
// It has no socket, clock or random numbers of its own.
class ListWatchMachine {
 public:
  struct Listing {
    std::string continue_token;  // Empty for the first page.
    bool paged = true;
    bool operator==(const Listing&) const = default;
  };
  struct Watching {
    std::string resource_version;
    bool operator==(const Watching&) const = default;
  };
  using Position = std::variant<Listing, Watching>;

  // A call has ended: make the one for position() after this delay.
  struct Next {
    Duration delay{};
    std::string_view restart_reason;  // Empty when a list simply goes on.
  };

  // `resource` is for messages, such as "pods". `jitter` returns a number from 0 to 1.
  ListWatchMachine(std::string resource, std::function<double()> jitter, bool reconnects_eagerly = false);

  const Position& position() const { return position_; }
  bool current() const { return current_; }
  // Why it is not current. Empty while the first list has met no trouble.
  const std::string& cause() const { return cause_; }

  // Either may be empty, if the reply lacked it.
  Next page_ended(std::string_view continue_token, std::string_view resource_version);

  void event_seen(std::string_view resource_version);
  // The watch has stayed open for a moment. A 200 alone proves nothing: a 410 usually follows one.
  void watch_accepted();
  Next watch_ended();
  Next error_event(const Response& status);

  Next call_failed(const Response& response);
  // An optional kind is not to be had, which is as good as an empty list.
  Next kind_absent();

 private:
  std::string describe(const Response& response) const;
  Next retry(std::string_view reason, std::string cause, Duration at_least = {});
  Next relist(std::string_view reason, std::string cause);

  std::string resource_;
  std::function<double()> jitter_;
  bool reconnects_eagerly_;
  Position position_;
  bool current_ = false;
  std::string cause_;
  bool accepted_ = false;
  // Both count since the last progress. A list is no progress for `relists_`, so that a server that
  // refuses every watch is not asked for lists without a pause.
  int failures_ = 0;
  int relists_ = 0;
};

}  // namespace gpushare::kube
