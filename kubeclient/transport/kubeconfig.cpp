#include "kubeclient/transport/kubeconfig.h"

#include <optional>

#include "common/text.h"
#include "kubeclient/transport/kubeconfig_entries.h"

namespace gpushare::kube {
namespace {

using Files = std::vector<YamlField>;

// `kind` is "context", "cluster" or "user".
std::optional<YamlField> find_entry(const Files& files, const std::string& kind, const std::string& name) {
  for (const YamlField& file : files) {
    for (const YamlField& entry : file[kind + 's'].items()) {
      if (entry["name"].text() == name) return entry[kind];
    }
  }
  return std::nullopt;
}

std::optional<YamlField> follow_reference(const Files& files, const YamlField& context,
                                          const std::string& kind) {
  const YamlField name = context[kind];
  std::optional<YamlField> entry = find_entry(files, kind, name.text());
  if (!entry) name.reject(fmt::format("no {} is named \"{}\"", kind, name.text()));
  return entry;
}

std::string current_context(const Files& files) {
  for (const YamlField& file : files) {
    if (std::string name = file["current-context"].text(); !name.empty()) return name;
  }
  return {};
}

ClusterConfig read_context(const Files& files, const YamlField& context) {
  ClusterConfig config;
  if (std::string name = context["namespace"].text(); !name.empty())
    config.default_namespace = std::move(name);
  const std::optional<YamlField> cluster = follow_reference(files, context, "cluster");
  if (!cluster) return config;
  config.server = read_server(*cluster);
  if (context["user"].text().empty()) return config;
  if (const std::optional<YamlField> user = follow_reference(files, context, "user")) {
    // As with kubectl, credentials never travel in the clear.
    if (config.server.url.secure()) config.user = read_login(*user, *cluster);
    config.user.impersonation_headers = read_impersonation(*user);
  }
  return config;
}

Result<ClusterConfig> read_chosen_context(const Files& files, const std::string& chosen) {
  const std::string name = chosen.empty() ? current_context(files) : chosen;
  if (name.empty()) return fail("no current-context is set; choose one with --context");
  const std::optional<YamlField> context = find_entry(files, "context", name);
  if (!context) return fail("no context is named \"{}\"", printable(name));
  ClusterConfig config = read_context(files, *context);
  config.origin = printable(fmt::format("context {} of {}", name, context->file().native()));
  return config;
}

}  // namespace

Result<ClusterConfig> load_kubeconfig(const std::vector<std::filesystem::path>& paths,
                                      const std::string& context) {
  Files files;
  std::vector<std::string> names;
  for (const std::filesystem::path& path : paths) {
    const Result<YamlField> file = YamlField::load(path);
    if (!file) return file.error();
    files.push_back(*file);
    names.push_back(printable(path.native()));
  }
  Result<ClusterConfig> config = read_chosen_context(files, context);
  for (const YamlField& file : files) {
    if (const std::optional<Error>& problem = file.problem()) return *problem;
  }
  if (!config) return config.error().within(join(names, ", "));
  return config;
}

}  // namespace gpushare::kube
