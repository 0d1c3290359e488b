#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "scheduler/core/effects.h"
#include "scheduler/core/inputs.h"

namespace gpushare::scheduler {

inline constexpr std::string_view kForeignBindReason = "ForeignBind";

// Notices when somebody else binds a pod that was waiting for us: a second copy of the scheduler, or a killed
// one whose write has landed late.
//
// A copy that sees the same cluster picks the same place, so the place proves little. The answer to our own
// Binding does, as the API server accepts only one; it may come before or after the watch shows the pod.
class ForeignBinds {
 public:
  void note_binds_among(const Effects& effects);
  void answered(const BindAnswered& answer, Effects& effects);
  // Only for a pod that was known to wait. Others may have been created on their node.
  void seen_bound(const kube::Ref<kube::Pod>& pod, Effects& effects);
  void forget(const std::string& uid);

 private:
  // Our Bindings of one pod. Once one may have landed, all later ones are the same.
  struct Tries {
    bool explain(const kube::Pod& pod) const;

    std::string node;
    std::string allocation;
    bool unanswered = false;
    bool applied = false;
    bool in_doubt = false;
    kube::Ref<kube::Pod> bound;  // Set while the verdict waits for the answer.
  };

  std::unordered_map<std::string, Tries> tries_;
};

}  // namespace gpushare::scheduler
