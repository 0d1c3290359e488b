#include <algorithm>

#include "cli/cluster/installation.h"
#include "cli/cluster/snapshot.h"
#include "cli/commands/commands.h"
#include "cli/output/document.h"
#include "cli/output/table.h"
#include "cli/output/words.h"
#include "cli/why/diagnosis.h"
#include "common/text.h"

namespace gpushare::cli {
namespace {

constexpr std::size_t kNodesShown = 5;

// "1 node was unschedulable", "3 nodes: Insufficient cpu".
std::string heading_of(const Obstacle& obstacle) {
  constexpr std::string_view kSubject = "node(s) ";
  const std::string nodes = counted(std::ssize(obstacle.nodes), "node");
  if (!obstacle.message.starts_with(kSubject)) return nodes + ": " + obstacle.message;
  std::string predicate = obstacle.message.substr(kSubject.size());
  if (obstacle.nodes.size() == 1 && predicate.starts_with("were ")) predicate.replace(0, 4, "was");
  return nodes + " " + predicate;
}

std::string refusers_as_text(const std::vector<Obstacle::Node>& nodes, const Session& session) {
  const std::size_t most = session.options.format == Format::kWide ? nodes.size() : kNodesShown;
  std::vector<Row> rows;
  for (const auto& [name, shortfall, other_obstacles] : nodes) {
    if (rows.size() == most) break;
    Row& row = rows.emplace_back(Row{"  " + name});
    if (!shortfall.empty()) row.emplace_back(shortfall);
    if (other_obstacles > 0)
      row.emplace_back("(and " + counted(other_obstacles, "other obstacle") + ")", Tone::kFaint);
  }
  if (nodes.size() > most)
    rows.push_back({fmt::format("  and {} more; -o wide shows all", nodes.size() - most)});
  return align(rows, session.terminal);
}

std::string obstacle_as_text(const Obstacle& obstacle, const Session& session) {
  const Terminal& terminal = session.terminal;
  std::string text =
      "\n" + terminal.line(heading_of(obstacle), Tone::kStrong) + refusers_as_text(obstacle.nodes, session);
  if (obstacle.remedy.empty()) return text;
  if (obstacle.nodes.front().other_obstacles > 0)
    return text + terminal.line("  As one step: " + obstacle.remedy + ".");
  return text + terminal.line("  To fit: " + obstacle.remedy + ".", Tone::kGood);
}

std::string diagnosis_as_text(const kube::Pod& pod, const Diagnosis& diagnosis, const Session& session) {
  const Terminal& terminal = session.terminal;
  std::string text =
      terminal.paint(pod.meta.full_name() + ": ", Tone::kStrong) + terminal.line(diagnosis.summary);
  if (!diagnosis.node.empty()) {
    text += terminal.line(fmt::format("It {} node {}.", pod.bound() ? "is on" : "would go to",
                                      place_text(diagnosis.node, diagnosis.cards)));
  }
  if (!diagnosis.victims.empty())
    text += terminal.line("Preemption would evict " + join(diagnosis.victims, ", ") + ".", Tone::kCaution);
  for (const Obstacle& obstacle : diagnosis.obstacles) text += obstacle_as_text(obstacle, session);
  if (!diagnosis.advice.empty()) text += "\n";
  for (const std::string& line : diagnosis.advice) text += terminal.line(line);
  return text;
}

std::string diagnosis_as_document(const kube::Pod& pod, const Diagnosis& diagnosis, Format format) {
  std::vector<json::Text> obstacles;
  for (const Obstacle& obstacle : diagnosis.obstacles) {
    std::vector<json::Text> nodes;
    nodes.reserve(obstacle.nodes.size());
    for (const auto& [name, shortfall, other_obstacles] : obstacle.nodes)
      nodes.push_back(
          json::object({{"name", name}, {"shortfall", shortfall}, {"otherObstacles", other_obstacles}}));
    obstacles.push_back(json::object({{"reason", obstacle.reason},
                                      {"message", obstacle.message},
                                      {"remedy", obstacle.remedy},
                                      {"nodes", json::array(nodes)}}));
  }
  return document("Why",
                  {{"namespace", pod.meta.ns},
                   {"name", pod.meta.name},
                   {"state", diagnosis.state},
                   {"summary", diagnosis.summary},
                   {"message", diagnosis.message},
                   {"node", diagnosis.node},
                   {"cards", card_index_list(diagnosis.cards)},
                   {"victims", string_list(diagnosis.victims)},
                   {"obstacles", json::array(obstacles)},
                   {"standIns", string_list(diagnosis.stand_ins)},
                   {"advice", string_list(diagnosis.advice)}},
                  format);
}

}  // namespace

Result<Answer> why_command(Session& session) {
  std::string name = session.argument();
  if (name.starts_with("pod/") || name.starts_with("pods/")) name.erase(0, name.find('/') + 1);
  if (name.empty()) return fail("name a pod: kubectl gpushare why POD");

  Snapshot snapshot;
  Installation installation;
  const std::vector<Source> cluster = {snapshot.all_pods(""), snapshot.source(kube::Kind::kNode, {})};
  if (const Result<> read = session.reader.read(together({cluster, installation.sources()})); !read)
    return read.error();
  const Result<scheduler::Settings> settings = installation.settings(session.options);
  if (!settings) return settings.error();

  const std::vector<kube::Ref<kube::Pod>> pods = snapshot.all<kube::Pod>();
  const auto found = std::ranges::find_if(
      pods, [&](const auto& pod) { return pod->meta.ns == session.ns && pod->meta.name == name; });
  if (found == pods.end()) return fail("there is no pod \"{}\" in namespace {}", name, session.ns);
  const kube::Pod& pod = **found;

  return session.show(snapshot.catalog(!pod.bound() && pod.spec->has_storage()), [&] {
    scheduler::ClusterView view;
    snapshot.fill(view);
    const Diagnosis diagnosis = diagnose(*found, pods, view, *settings);
    return session.options.for_machines() ? diagnosis_as_document(pod, diagnosis, session.options.format)
                                          : diagnosis_as_text(pod, diagnosis, session);
  });
}

}  // namespace gpushare::cli
