#include "scheduler/app/options.h"

#include <algorithm>

#include "common/program/flags.h"
#include "common/text.h"
#include "scheduler/controllers/stand_ins/stand_in_pods.h"

namespace gpushare::scheduler {
namespace {

// The name is also the reporting controller of our events, which the API server holds to this form.
Result<> validate_scheduler_name(std::string_view name) {
  const auto alphanumeric = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  const auto allowed = [&](char c) { return alphanumeric(c) || c == '-' || c == '.' || c == '_'; };
  if (name.empty() || name.size() > 63 || !std::ranges::all_of(name, allowed) ||
      !alphanumeric(name.front()) || !alphanumeric(name.back())) {
    return fail("--scheduler-name takes one name of up to 63 letters, digits, '-', '_' and '.', not \"{}\"",
                name);
  }
  if (name == "default-scheduler") {
    return fail("--scheduler-name cannot be default-scheduler: those pods are the cluster's own scheduler's");
  }
  if (name == kStandInScheduler)
    return fail("--scheduler-name cannot be {}: stand-ins must not be placed", name);
  return {};
}

constexpr std::string_view kNamespaceLetters = "abcdefghijklmnopqrstuvwxyz0123456789-";
constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyz0123456789-.";

bool is_spelled_with(std::string_view letters, std::string_view name) {
  return !name.empty() && name.find_first_not_of(letters) == std::string_view::npos;
}

Result<> validate_names(const Settings& settings) {
  for (const std::string& name : settings.names) {
    if (const Result<> valid = validate_scheduler_name(name); !valid) return valid.error();
  }
  for (const std::string& ns : settings.protected_namespaces) {
    // A list such as "a,b" would protect nothing, silently.
    if (!is_spelled_with(kNamespaceLetters, ns)) {
      return fail("--protect-namespace takes the name of one namespace, not \"{}\"", ns);
    }
  }
  return {};
}

// Nothing for an empty text.
Result<std::optional<TemplateName>> parse_template_name(std::string_view flag, std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::vector<std::string_view> parts = split(text, "/");
  if (parts.size() != 2 || !is_spelled_with(kNamespaceLetters, parts[0]) ||
      !is_spelled_with(kNameLetters, parts[1])) {
    return fail("{} takes the NAMESPACE/NAME of a PodTemplate, not \"{}\"", flag, text);
  }
  return TemplateName{std::string(parts[0]), std::string(parts[1])};
}

}  // namespace

Result<std::optional<Options>> parse_options(int argc, const char* const* argv) {
  Options options;
  std::string kubeconfig;
  std::string listen = "127.0.0.1:9410";
  std::string page = "loopback";
  std::string policy(kDefaultPolicy);
  std::string preemption = "on";
  std::string hold_template;
  std::string stand_in_template;
  int volume_timeout = 600;
  int request_timeout = 10;
  int watch_timeout = 45;

  Flags flags(std::string(kProgram), "Places the pods that name it on nodes, and their GPU shares on cards.");
  flags.text("kubeconfig", "FILE", kubeconfig, "else KUBECONFIG, the pod's service account, ~/.kube/config");
  flags.text("context", "NAME", options.cluster.context, "of the kubeconfig; else its current one");
  flags.repeatable("scheduler-name", "NAME", options.settings.names,
                   "a schedulerName to serve; can be repeated");
  flags.choice("policy", policy_names(), policy, "how to choose among nodes and cards with room");
  flags.choice("preemption", {"on", "off"}, preemption, "evict pods of lower priority to make room");
  flags.repeatable("protect-namespace", "NAME", options.settings.protected_namespaces,
                   "never preempt its pods; can be repeated");
  flags.number("volume-timeout", "SECONDS", volume_timeout, {1, 86400},
               "how long a pod holds its place for its volumes");
  flags.text("hold-template", "NAMESPACE/NAME", hold_template,
             "keep a pod of this PodTemplate on each shared card, for other schedulers to see");
  flags.text("stand-in-template", "NAMESPACE/NAME", stand_in_template,
             "keep pending pods of this PodTemplate, so that the autoscaler adds GPU nodes");
  flags.number("most-stand-ins", "N", options.controllers.most_stand_ins, {1, 1000}, "the cap on those pods");
  flags.toggle("evict-marked", options.controllers.evict_marked, "evict the pods that an agent has marked");
  flags.text("listen", "HOST:PORT", listen,
             "for the page, probes and /metrics; \":PORT\" is every interface");
  flags.choice("page", web::audience_names(), page, "who may see the page at /, which names pods");
  flags.number("max-writes", "N", options.settings.most_writes_in_flight, {1, 1000},
               "the most writes in flight");
  flags.number("kube-api-qps", "N", options.rate_limit.per_second, {0, 100'000},
               "the most writes a second; 0 is no limit");
  flags.number("kube-api-burst", "N", options.rate_limit.burst, {1, 100'000},
               "how many may go at once under that limit");
  flags.number("request-timeout", "SECONDS", request_timeout, {1, 600}, "the deadline of a call");
  flags.number("watch-timeout", "SECONDS", watch_timeout, {1, 3600}, "how soon a silent watch is replaced");
  flags.toggle("idle", options.idle, "do nothing until SIGTERM, as holds and stand-ins do");
  options.log.add_flags(flags);

  const Result<Flags::Outcome> outcome = flags.parse(argc, argv);
  if (!outcome) return outcome.error();
  if (*outcome == Flags::Outcome::kAnswered) return std::nullopt;

  if (const Result<> valid = validate_names(options.settings); !valid) return valid.error();
  const Result<ListenAddress> address = parse_listen_address(listen);
  if (!address) return address.error().within("--listen");
  const auto holds = parse_template_name("--hold-template", hold_template);
  if (!holds) return holds.error();
  const auto stand_ins = parse_template_name("--stand-in-template", stand_in_template);
  if (!stand_ins) return stand_ins.error();

  options.controllers.hold_template = *holds;
  options.controllers.stand_in_template = *stand_ins;
  options.settings.holds = holds->has_value();
  options.cluster.kubeconfig = kubeconfig;
  options.listen = *address;
  options.page = web::audience_named(page);
  options.settings.policy = *make_policy(policy);
  options.settings.preemption = preemption == "on";
  options.settings.volume_timeout = std::chrono::seconds(volume_timeout);
  options.request_timeout = std::chrono::seconds(request_timeout);
  options.watch_timeout = std::chrono::seconds(watch_timeout);
  return options;
}

}  // namespace gpushare::scheduler
