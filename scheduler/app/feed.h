#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kubeclient/transport/list_watch.h"
#include "scheduler/app/metrics.h"
#include "scheduler/app/options.h"
#include "scheduler/core/inputs.h"

namespace gpushare::scheduler {

// Turns the list and watch of one kind into inputs for the core.
class Feed final : private kube::ListWatch::Sink {
 public:
  using Deliver = std::function<void(const Input&)>;

  Feed(kube::Kind kind, kube::Client& client, const Options& options, Metrics& metrics, Deliver deliver);

  // What has interrupted it, if anything.
  const std::string& trouble() const { return trouble_; }

 private:
  void list_started() override;
  void listed(json::View object) override;
  void list_finished() override;
  void changed(json::View object) override;
  void deleted(json::View object) override;
  void current() override;
  void interrupted(std::string_view cause) override;
  void absent(std::string_view cause) override;
  void restarted(std::string_view reason) override;

  kube::Kind kind_;
  const kube::KindInfo& info_;
  kube::Interest interest_;
  Metrics& metrics_;
  Deliver deliver_;
  std::vector<kube::Object> listed_;
  std::string trouble_;
  kube::ListWatch list_watch_;
};

}  // namespace gpushare::scheduler
