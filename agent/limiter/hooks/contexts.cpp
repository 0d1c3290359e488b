// A context costs memory itself, and takes its allocations with it when it ends.

#include "agent/limiter/process.h"
#include "agent/limiter/sizes.h"

namespace gpushare::cuda {

using namespace limiter;

namespace {

Charge cost_of_context(Card card, Device device) {
  int multiprocessors = 0;
  int threads_each = 0;
  DRIVER(cuDeviceGetAttribute)(&multiprocessors, kMultiprocessors, device);
  DRIVER(cuDeviceGetAttribute)(&threads_each, kThreadsPerMultiprocessor, device);
  return {card, context_size(multiprocessors, threads_each)};
}

Code create_context(Context* const* context, Device device, auto call) {
  const std::optional<Card> card = process().account.card_of(device);
  if (!card) return call();
  const Charge cost = cost_of_context(*card, device);
  const Code code = process().pay_for(cost, call);
  if (code == kSuccess) process().allocations.add(key_of(*context), {.charge = cost, .context = *context});
  return code;
}

// The driver keeps the count of retains, so it is asked whether this call was the end.
Code after_letting_go(Device device, Code code) {
  const std::optional<Card> card = process().account.card_of(device);
  unsigned flags = 0;
  int active = 1;
  if (card && DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active) == kSuccess && active == 0) {
    process().refund(process().allocations.take_all_of(process().primary_contexts[*card].exchange(nullptr)));
  }
  return code;
}

}  // namespace

Code cuCtxCreate_v2(Context** context, unsigned flags, Device device) {
  return create_context(context, device, [&] { return DRIVER(cuCtxCreate_v2)(context, flags, device); });
}

Code cuCtxCreate_v3(Context** context, void* affinities, int count, unsigned flags, Device device) {
  return create_context(context, device,
                        [&] { return DRIVER(cuCtxCreate_v3)(context, affinities, count, flags, device); });
}

Code cuCtxCreate_v4(Context** context, void* parameters, unsigned flags, Device device) {
  return create_context(context, device,
                        [&] { return DRIVER(cuCtxCreate_v4)(context, parameters, flags, device); });
}

Code cuCtxDestroy_v2(Context* context) {
  return process().release(process().allocations.take_all_of(context),
                           [&] { return DRIVER(cuCtxDestroy_v2)(context); });
}

Code cuDevicePrimaryCtxRetain(Context** context, Device device) {
  const auto call = [&] { return DRIVER(cuDevicePrimaryCtxRetain)(context, device); };
  const std::optional<Card> card = process().account.card_of(device);
  const auto is_paid_for = [&] { return process().primary_contexts[*card] != nullptr; };
  if (!card || is_paid_for()) return call();
  // Threads that start together would each ask for room for the one context.
  const std::lock_guard lock(process().first_retain);
  if (is_paid_for()) return call();
  const Code code = create_context(context, device, call);
  if (code == kSuccess) process().primary_contexts[*card] = *context;
  return code;
}

Code cuDevicePrimaryCtxRelease(Device device) {
  return after_letting_go(device, DRIVER(cuDevicePrimaryCtxRelease)(device));
}

Code cuDevicePrimaryCtxRelease_v2(Device device) {
  return after_letting_go(device, DRIVER(cuDevicePrimaryCtxRelease_v2)(device));
}

Code cuDevicePrimaryCtxReset(Device device) {
  return after_letting_go(device, DRIVER(cuDevicePrimaryCtxReset)(device));
}

Code cuDevicePrimaryCtxReset_v2(Device device) {
  return after_letting_go(device, DRIVER(cuDevicePrimaryCtxReset_v2)(device));
}

}  // namespace gpushare::cuda
