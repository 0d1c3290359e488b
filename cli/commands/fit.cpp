#include <algorithm>
#include <map>

#include "cli/cluster/installation.h"
#include "cli/cluster/snapshot.h"
#include "cli/commands/commands.h"
#include "cli/fit/rehearsal.h"
#include "cli/output/document.h"
#include "cli/output/table.h"
#include "cli/output/words.h"
#include "common/text.h"

namespace gpushare::cli {
namespace {

constexpr std::size_t kPlacesShown = 20;

std::string places_as_text(const Fit& fit, const Session& session) {
  struct Place {
    int replicas = 0;
    std::vector<std::string> victims;
  };
  std::map<std::pair<std::string, std::string>, Place> places;
  for (const Fit::Replica& replica : fit.placed) {
    Place& place = places[{replica.node, place_text(replica.node, replica.cards)}];
    ++place.replicas;
    place.victims.insert(place.victims.end(), replica.victims.begin(), replica.victims.end());
  }
  std::vector<Row> rows;
  for (const auto& [where, place] : places) {
    // An eviction is never cut from the list.
    if (rows.size() >= kPlacesShown && place.victims.empty() && session.options.format != Format::kWide)
      continue;
    const std::string evicting = place.victims.empty() ? "" : ", by preempting " + join(place.victims, ", ");
    rows.push_back(
        {"  " + where.second,
         {counted(place.replicas, "replica") + evicting, evicting.empty() ? Tone::kPlain : Tone::kCaution}});
  }
  if (rows.size() < places.size())
    rows.push_back({fmt::format("  and {} more; -o wide shows all", places.size() - rows.size())});
  return align(rows, session.terminal);
}

std::string fit_as_text(const Fit& fit, const Session& session) {
  const Terminal& terminal = session.terminal;
  const std::string replacing =
      fit.replaced > 0 ? fmt::format(", in place of its {}", counted(fit.replaced, "present pod")) : "";
  std::string text =
      terminal.paint(fit.workload->title() + ": ", Tone::kStrong) +
      terminal.line(fmt::format("{} of {} fit{}", fit.placed.size(), fit.workload->replicas, replacing),
                    fit.complete() ? Tone::kGood : Tone::kBad) +
      places_as_text(fit, session);
  if (!fit.complete()) text += terminal.line("  For the next: " + fit.obstacle);
  for (const std::string& note : fit.notes) text += terminal.line("  " + note, Tone::kCaution);
  return text;
}

json::Text fit_as_json(const Fit& fit) {
  std::vector<json::Text> placed;
  placed.reserve(fit.placed.size());
  for (const auto& [node, cards, victims] : fit.placed) {
    placed.push_back(
        json::object({{"node", node}, {"cards", card_index_list(cards)}, {"victims", string_list(victims)}}));
  }
  const kube::ObjectMeta& meta = fit.workload->pod.object.meta;
  return json::object({{"kind", fit.workload->kind},
                       {"namespace", meta.ns},
                       {"name", meta.name},
                       {"replicas", fit.workload->replicas},
                       {"fitting", static_cast<int>(fit.placed.size())},
                       {"replacing", fit.replaced},
                       {"placements", json::array(placed)},
                       {"obstacle", fit.obstacle},
                       {"notes", string_list(fit.notes)}});
}

Result<Manifest> read_manifests(const Session& session, Admission& admission) {
  const std::vector<std::string>& files = session.options.files;
  if (files.empty()) return fail("name a manifest: kubectl gpushare fit -f FILE");
  Manifest manifest;
  for (const std::string& file : files) {
    if (const Result<> read = read_manifest(file, session.ns, manifest, admission); !read)
      return read.error();
  }
  if (manifest.workloads.empty())
    return fail("there is no Pod, Deployment, ReplicaSet, StatefulSet, Job or CronJob in {}",
                join(files, ", "));
  return manifest;
}

bool needs_storage(const Manifest& manifest) {
  return std::ranges::any_of(manifest.workloads, [](const Workload& workload) {
    return workload.pod.object.spec->has_storage() || !workload.claim_templates.empty();
  });
}

}  // namespace

Result<Answer> fit_command(Session& session) {
  Admission admission;
  const Result<Manifest> manifest = read_manifests(session, admission);
  if (!manifest) return manifest.error();

  Snapshot snapshot;
  Installation installation;
  const bool storage = needs_storage(*manifest);
  const std::vector<Source> cluster = {snapshot.all_pods(), snapshot.source(kube::Kind::kNode, {})};
  const Result<> read = session.reader.read(
      together({cluster, snapshot.catalog(storage), admission.sources(storage), installation.sources()}));
  if (!read) return read.error();
  const Result<scheduler::Settings> settings = installation.settings(session.options);
  if (!settings) return settings.error();

  scheduler::ClusterView view;
  snapshot.fill(view);
  const Result<std::vector<Fit>> fits =
      rehearse(*manifest, admission, snapshot.all<kube::Pod>(), *settings, view);
  if (!fits) return fits.error();

  const bool all_fit = std::ranges::all_of(*fits, &Fit::complete);
  if (session.options.for_machines()) {
    std::vector<json::Text> items;
    for (const Fit& fit : *fits) items.push_back(fit_as_json(fit));
    print(document("Fit", {{"allFit", all_fit}, {"workloads", json::array(items)}}, session.options.format));
  } else {
    for (const Fit& fit : *fits) print(fit_as_text(fit, session));
  }
  return all_fit ? Answer::kYes : Answer::kNo;
}

}  // namespace gpushare::cli
