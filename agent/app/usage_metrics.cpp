#include "agent/app/usage_metrics.h"

#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace gpushare::agent {
namespace {

double in_bytes(MiB amount) { return static_cast<double>(amount.count()) * (1 << 20); }

class UsageGauges {
 public:
  void add(const CardAccount& card) {
    const prometheus::Labels labels = {{"card", std::to_string(card.card.index)}, {"uuid", card.card.uuid}};
    total_.Add(labels, in_bytes(card.card.memory));
    booked_.Add(labels, in_bytes(card.booked()));
    measured_.Add(labels, card.measured ? 1 : 0);
    if (card.measured) stray_.Add(labels, in_bytes(card.stray));
    if (card.sample) add_sample(*card.sample, labels);
    for (const PodAccount& pod : card.pods) add_pod(pod, card.measured, labels);
  }

  std::string text() const { return prometheus::TextSerializer().Serialize(registry_.Collect()); }

 private:
  using Family = prometheus::Family<prometheus::Gauge>;

  void add_sample(const CardSample& sample, const prometheus::Labels& labels) {
    if (sample.used) card_used_.Add(labels, in_bytes(*sample.used));
    if (sample.busy_percent) utilization_.Add(labels, *sample.busy_percent / 100.0);
    if (sample.celsius) temperature_.Add(labels, *sample.celsius);
    if (sample.milliwatts) power_.Add(labels, *sample.milliwatts / 1000.0);
  }

  void add_pod(const PodAccount& pod, bool measured, prometheus::Labels labels) {
    labels.insert({{"namespace", pod.ns}, {"pod", pod.name}});
    if (measured && pod.share) over_share_.Add(labels, in_bytes(pod.excess()));
    for (const ContainerAccount& container : pod.containers) {
      labels["container"] = container.name;
      requested_.Add(labels, in_bytes(container.requested));
      if (measured) used_.Add(labels, in_bytes(container.used));
    }
  }

  Family& define(const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry_);
  }

  prometheus::Registry registry_;
  Family& used_ =
      define("gpushare_container_memory_used_bytes", "What a container's processes use of a card.");
  Family& requested_ =
      define("gpushare_container_memory_requested_bytes", "A container's part of its pod's share of a card.");
  Family& over_share_ =
      define("gpushare_pod_memory_over_share_bytes", "What a pod uses of a card beyond its share.");
  Family& total_ = define("gpushare_agent_card_memory_total_bytes", "What pods can be promised of a card.");
  Family& booked_ = define("gpushare_agent_card_memory_booked_bytes", "The sum of the shares of a card.");
  Family& card_used_ = define("gpushare_agent_card_memory_used_bytes", "What is in use of a card.");
  Family& stray_ =
      define("gpushare_agent_card_memory_stray_bytes", "What is used of a card by no pod that holds it.");
  Family& measured_ =
      define("gpushare_agent_card_measured", "1 while a card's processes are read beyond doubt, else 0.");
  Family& utilization_ = define("gpushare_agent_card_utilization_ratio",
                                "The part of the time in which a kernel runs on a card.");
  Family& temperature_ =
      define("gpushare_agent_card_temperature_celsius", "The temperature of a card's die.");
  Family& power_ = define("gpushare_agent_card_power_watts", "The power that a card draws.");
};

}  // namespace

std::string render_usage_metrics(const Accounts& accounts) {
  UsageGauges gauges;
  for (const CardAccount& card : accounts) gauges.add(card);
  return gauges.text();
}

}  // namespace gpushare::agent
