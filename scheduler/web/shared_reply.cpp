#include "scheduler/web/shared_reply.h"

#include <algorithm>
#include <utility>

namespace gpushare::scheduler::web {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCredit = 2s;

// Waiting has a price because the probes queue behind it. Both parts are capped, or one stall would freeze
// the reply for long.
Duration price_of(Duration worked, Duration waited) {
  return std::min<Duration>(10 * worked, 2min) + std::min<Duration>(2 * waited, 1s);
}

}  // namespace

SharedReply::SharedReply(std::function<Result<Made>()> make, std::function<Instant()> now)
    : make_(std::move(make)), now_(std::move(now)), allowance_(kCredit) {}

HttpReply SharedReply::operator()() {
  const Instant start = now_();
  if (start < allowance_.next_use()) return last_;
  Result<Made> made = make_();
  if (!made) return {503, made.error().message + "\n"};
  allowance_.spend(price_of(made->worked, now_() - start - made->worked), start);
  last_ = (*std::move(made)).reply;
  return last_;
}

}  // namespace gpushare::scheduler::web
