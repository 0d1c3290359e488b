// cuGetProcAddress.

#include <string_view>

#include "tests/limiter/fake_cuda/functions.h"

namespace gpushare::cuda {
namespace {

struct Offer {
  std::string_view name;
  std::string_view suffix;
  int since;
  void* address;
};

#define OFFER(name, suffix, since) {#name, #suffix, since, reinterpret_cast<void*>(&name##suffix)},
const Offer kOffers[] = {FAKE_CUDA_FUNCTIONS(OFFER)};

}  // namespace

// Of those that suit, the last in the list is the newest.
Code cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
  *function = nullptr;
  for (const Offer& offer : kOffers) {
    const bool suits = offer.since <= version && (offer.suffix != "_ptsz" || flags == kPerThreadVariant);
    if (offer.name == name && suits) *function = offer.address;
  }
  return *function != nullptr ? kSuccess : kNotFound;
}

// Since CUDA 12, a missing function is a success with no address.
Code cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                         unsigned* status) {
  const Code code = cuGetProcAddress(name, function, version, flags);
  if (status != nullptr) *status = code == kSuccess ? 0 : 1;
  return kSuccess;
}

}  // namespace gpushare::cuda
