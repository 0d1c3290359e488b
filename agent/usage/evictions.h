#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/usage/accounts.h"
#include "allocator/eviction_mark.h"

namespace gpushare::agent {

struct EvictionRules {
  // How long a pod may be over its share. Without one, for ever.
  std::optional<std::chrono::seconds> grace;
  bool from_lost_cards = false;
  // How long one fault counts against a card.
  std::chrono::seconds recovery_period{};
};

struct Eviction {
  std::string pod_uid;
  EvictionMark mark;
};

// Decides which pods must go. Only an unbroken run of evidence counts against a pod or a card.
class Evictions {
 public:
  explicit Evictions(const EvictionRules& rules) : rules_(rules) {}

  // Those on dead cards, then the others by their excess, the worst first. A pod may be there once for each
  // of its cards. `time` is that of the sample.
  std::vector<Eviction> due(const Accounts& accounts, Instant time);

 private:
  // Tells for how long something has been so at every look.
  class Streaks {
   public:
    void begin_look(Instant time);
    Duration extend(const std::string& key);
    bool held_at_last_look(const std::string& key) const { return before_.contains(key); }

   private:
    Instant time_;
    std::map<std::string, Instant> before_;
    std::map<std::string, Instant> current_;
  };

  std::optional<std::string> cause_of_death(const CardAccount& card);
  std::vector<Eviction> from_dead_cards(const Accounts& accounts);
  std::vector<Eviction> over_share(const Accounts& accounts, std::chrono::seconds grace);

  EvictionRules rules_;
  Streaks streaks_;
};

}  // namespace gpushare::agent
