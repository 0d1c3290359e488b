#include "agent/usage/cgroup.h"

#include <algorithm>

#include "common/file.h"
#include "common/text.h"

namespace gpushare::agent {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::string_view kUidCharacters = "0123456789abcdef-_";
constexpr std::string_view kPodPrefix = "pod";
constexpr std::size_t kContainerIdLength = 64;
constexpr std::size_t kUidLength = 36;
constexpr std::size_t kStaticPodUidLength = 32;
constexpr std::size_t kLongestCgroupFile = 1 << 16;

std::string_view leading(std::string_view characters, std::string_view text) {
  return text.substr(0, text.find_first_not_of(characters));
}

// A view into `line`. The first one, since a pod may run a kubelet of its own.
std::string_view find_pod_uid(std::string_view line) {
  for (std::size_t at = line.find(kPodPrefix); at != line.npos; at = line.find(kPodPrefix, at + 1)) {
    const std::string_view uid = leading(kUidCharacters, line.substr(at + kPodPrefix.size()));
    if (uid.size() == kUidLength || uid.size() == kStaticPodUidLength) return uid;
  }
  return line.substr(0, 0);
}

std::string_view find_container_id(std::string_view text) {
  while (!text.empty()) {
    const std::string_view digits = leading(kHexDigits, text);
    if (digits.size() == kContainerIdLength) return digits;
    text.remove_prefix(std::max<std::size_t>(digits.size(), 1));
  }
  return {};
}

// Drivers, runtimes and custom roots each decorate the path, but all keep "pod", the UID and then the ID.
Origin parse_cgroup_line(std::string_view line) {
  const std::string_view uid = find_pod_uid(line);
  Origin origin{.pod_uid = std::string(uid),
                .container_id = std::string(find_container_id({uid.end(), line.end()}))};
  std::ranges::replace(origin.pod_uid, '_', '-');  // To systemd a dash means nesting.
  return origin;
}

}  // namespace

// Under cgroup v1 each controller has a line, and those that the runtime does not use show less.
Origin parse_cgroups(std::string_view text) {
  const auto detail = [](const Origin& origin) {
    return std::pair(!origin.pod_uid.empty(), !origin.container_id.empty());
  };
  Origin best;
  for (const std::string_view line : split(text, "\n")) {
    if (Origin origin = parse_cgroup_line(line); detail(origin) > detail(best)) best = std::move(origin);
  }
  return best;
}

std::optional<Origin> origin_of(unsigned pid) {
  const Result<std::string> text = read_file(fmt::format("/proc/{}/cgroup", pid), kLongestCgroupFile);
  return text ? std::optional(parse_cgroups(*text)) : std::nullopt;
}

}  // namespace gpushare::agent
