#pragma once

#include <chrono>
#include <cstddef>

namespace gpushare::kube {

// etcd takes 1.5 MiB an object, and JSON's escapes can make that six times as long.
inline constexpr std::size_t kMaxObjectBytes = std::size_t{16} << 20;

// For a kubeconfig, a token, certificates, a key, and what an exec plugin prints.
inline constexpr std::size_t kMaxConfigBytes = std::size_t{4} << 20;

// The API server asks for 32 s at most. A proxy's "come back tomorrow" must not stop us for a day.
inline constexpr std::chrono::seconds kMaxRetryAfter{60};

}  // namespace gpushare::kube
