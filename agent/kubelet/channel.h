#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <memory>
#include <string>

// gRPC's headers are slow to compile, so only the sources in this folder include this one.
namespace gpushare::agent {

// Make one for each call. A channel that has failed waits for seconds before it dials again, and the
// kubelet may be back sooner.
inline std::shared_ptr<grpc::Channel> dial(std::string_view socket) {
  // gRPC would otherwise stop and start its threads with each channel.
  [[maybe_unused]] static const bool kept_running = (grpc_init(), true);

  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // The default is the socket's path, which Go's servers can refuse.
  arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
  // A plugin that counts in MiB makes for long lists.
  arguments.SetMaxReceiveMessageSize(32 << 20);
  return grpc::CreateCustomChannel("unix:" + std::string(socket), grpc::InsecureChannelCredentials(),
                                   arguments);
}

}  // namespace gpushare::agent
