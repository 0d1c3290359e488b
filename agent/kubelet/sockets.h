#pragma once

#include <string>
#include <string_view>

namespace gpushare::agent {

// The kubelet fixes the folder for plugins, whatever its own root is.
inline constexpr std::string_view kPluginFolder = "/var/lib/kubelet/device-plugins";
inline constexpr std::string_view kKubeletSocket = "kubelet.sock";

inline constexpr std::string_view kPodResourcesSocket = "/var/lib/kubelet/pod-resources/kubelet.sock";

// A resource, and the socket on which the agent serves it. The kubelet's calls do not name their resource,
// so each needs its own.
struct Endpoint {
  std::string_view resource;
  std::string_view socket;
};

std::string plugin_path(std::string_view socket);

// Whether a program accepts connections on this Unix socket. One that was killed leaves its file behind.
bool listens(const std::string& path);

}  // namespace gpushare::agent
