#pragma once

#include <string>
#include <variant>

#include "agent/core/adoption.h"
#include "agent/core/scene.h"

namespace gpushare::agent {

struct Admit {
  kube::Pod pod;
  Card card;
};

// Admit the pod once its card is recorded on it.
struct Adopt {
  kube::Pod pod;
  Adoption adoption;
};

struct Refuse {
  std::string why;
};

// Look again: the kubelet has yet to report on a pod that came before.
struct Unsure {
  std::string why;
};

using Verdict = std::variant<Admit, Adopt, Refuse, Unsure>;

// What to do with the kubelet's request for `units` for one container.
Verdict judge(const Scene& scene, std::int64_t units, const Policy& policy, WallTime now);

}  // namespace gpushare::agent
