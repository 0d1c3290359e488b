#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "agent/core/gpu.h"
#include "common/clock.h"

namespace gpushare::agent {

// An error that the driver has raised.
struct Xid {
  std::string uuid;  // Empty if the driver did not say on which card.
  std::uint64_t number = 0;
};

// Remembers every card that the driver has shown, and judges it. A card is unhealthy from a fault until
// it has answered, with no further fault, for a quiet period.
class Health {
 public:
  explicit Health(Duration quiet_period) : quiet_period_(quiet_period) {}

  // A known card that is not among those `answering` is lost.
  void surveyed(const std::vector<Gpu>& answering, Instant now);
  void raised(const Xid& xid, Instant now);
  // The card need not be known yet.
  void blame(const std::string& uuid, std::string cause, Instant now);

  // By index.
  std::vector<Gpu> gpus() const;
  // The UUIDs of those that an XID of the hardware has named within the quiet period.
  std::vector<std::string> with_hardware_faults() const;

 private:
  struct Fault {
    std::string cause;
    Instant last_seen;
  };

  Duration quiet_period_;
  std::map<std::string, Gpu> known_;
  std::map<std::string, Fault> faults_;
  std::map<std::string, Instant> last_hardware_xids_;
};

}  // namespace gpushare::agent
