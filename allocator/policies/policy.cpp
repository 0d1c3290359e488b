#include "allocator/policies/policy.h"

#include "allocator/policies/binpack.h"
#include "allocator/policies/priced.h"
#include "allocator/policies/spread.h"
#include "common/text.h"

namespace gpushare {

std::vector<std::string> policy_names() { return {"priced", "binpack", "spread"}; }

Result<std::shared_ptr<const Policy>> make_policy(std::string_view name) {
  if (name == "priced") return std::make_shared<const Priced>();
  if (name == "binpack") return std::make_shared<const Binpack>();
  if (name == "spread") return std::make_shared<const Spread>();
  return fail("there is no policy \"{}\": choose one of {}", name, join(policy_names(), ", "));
}

}  // namespace gpushare
