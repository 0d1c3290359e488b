#include "cli/options.h"

#include "common/program/flags.h"

namespace gpushare::cli {
namespace {

constexpr std::string_view kHelp =
    R"(Shows who holds which GPU, why a pod waits, and what would fit. It only reads.

Commands:
  nodes [NODE]   each card with what is booked on it; the default
  pods           each GPU pod with its card, and those that wait
  top            what each pod uses of its cards, beside what it asked for
  why POD        what keeps a pod off each node, and what would have to change
  fit -f FILE    how many replicas of a workload would fit now, and where
  doctor         look for common faults, and say how to mend them
  simulate       compare packing policies on a trace, with no cluster; it has its own --help

Examples:
  kubectl gpushare -d gpu-1                   the cards of one node, with their pods
  kubectl gpushare -l pool=a100 --watch       follow one pool
  kubectl gpushare pods -A -o wide
  kubectl gpushare why llm-0 -n serving
  helm template ./chart | kubectl gpushare fit -f -
  kubectl inspect gpushare -d                 Aliyun's tables

The exit status is 1 when something does not fit or the doctor has a finding, and 2 on an error.)";

Format format_named(std::string_view name) {
  if (name == "wide") return Format::kWide;
  if (name == "json") return Format::kJson;
  return name == "yaml" ? Format::kYaml : Format::kText;
}

}  // namespace

Result<std::optional<Options>> parse_options(int argc, const char* const* argv) {
  Options options;
  std::string kubeconfig;
  std::string format = "text";

  Flags flags("kubectl gpushare", std::string(kHelp));
  flags.arguments("[COMMAND]", options.arguments);
  flags.text("kubeconfig", "FILE", kubeconfig, "else KUBECONFIG, or ~/.kube/config");
  flags.text("context", "NAME", options.cluster.context, "of the kubeconfig; else its current one");
  flags.text("namespace,n", "NAME", options.ns, "else that of the context");
  flags.toggle("all-namespaces,A", options.all_namespaces, "pods, top: of every namespace");
  flags.text("selector,l", "LABELS", options.selector, "nodes, pods, top: only those with these labels");
  flags.choice("output,o", {"text", "wide", "json", "yaml"}, format, "the format");
  flags.toggle("details,d", options.details, "nodes: also the pods of each card");
  flags.toggle("watch,w", options.watch, "nodes, pods, top: show it again whenever it changes");
  flags.repeatable("filename,f", "FILE", options.files, "fit: a file, a folder, or - for standard input");
  flags.repeatable("skip", "CHECK", options.skipped_checks, "doctor: leave this check out");
  flags.text("policy", "NAME", options.policy, "else the running scheduler's");
  flags.repeatable("scheduler-name", "NAME", options.scheduler_names, "else the running scheduler's");

  const Result<Flags::Outcome> outcome = flags.parse(argc, argv);
  if (!outcome) return outcome.error();
  if (*outcome == Flags::Outcome::kAnswered) return std::nullopt;
  options.cluster.kubeconfig = kubeconfig;
  options.format = format_named(format);
  return options;
}

}  // namespace gpushare::cli
