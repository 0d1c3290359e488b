#pragma once

#include <string_view>

// The names by which pods and nodes speak of GPUs.
namespace gpushare::names {

// Resources. kGpuCount is also the pod label that asks for shares of several cards.
inline constexpr std::string_view kGpuMemory = "aliyun.com/gpu-mem";
inline constexpr std::string_view kGpuCount = "aliyun.com/gpu-count";
inline constexpr std::string_view kWholeGpu = "nvidia.com/gpu";
inline constexpr std::string_view kFineShares = "gpushare.dev/shares";
inline constexpr std::string_view kFineMemory = "gpushare.dev/memory";

// Our annotations.
inline constexpr std::string_view kOwnPrefix = "gpushare.dev/";
inline constexpr std::string_view kInventory = "gpushare.dev/inventory";
inline constexpr std::string_view kCordonedCards = "gpushare.dev/cordoned-cards";
inline constexpr std::string_view kAgentReport = "gpushare.dev/agent";
inline constexpr std::string_view kAllocation = "gpushare.dev/allocation";
inline constexpr std::string_view kHeldCard = "gpushare.dev/held-card";
inline constexpr std::string_view kUsage = "gpushare.dev/usage";
inline constexpr std::string_view kEvict = "gpushare.dev/evict";

// The annotations by which a pod says what it wants of its cards.
inline constexpr std::string_view kModels = "gpushare.dev/models";
inline constexpr std::string_view kAvoidedModels = "gpushare.dev/avoid-models";
inline constexpr std::string_view kPolicy = "gpushare.dev/policy";
inline constexpr std::string_view kSeparateCards = "gpushare.dev/separate-cards";
inline constexpr std::string_view kRequireNvlink = "gpushare.dev/require-nvlink";

// The label of the pods that we make ourselves.
inline constexpr std::string_view kRole = "gpushare.dev/role";

// Node labels, of ACK and of NVIDIA's feature discovery.
inline constexpr std::string_view kAckPlacement = "ack.node.gpu.placement";
inline constexpr std::string_view kAckModel = "aliyun.accelerator/nvidia_name";
inline constexpr std::string_view kNvidiaModel = "nvidia.com/gpu.product";

// The pod annotations of Aliyun's open-source stack, and of its managed service, ACK.
inline constexpr std::string_view kAliyunPrefix = "ALIYUN_COM_GPU_MEM_";
inline constexpr std::string_view kAliyunIndex = "ALIYUN_COM_GPU_MEM_IDX";
inline constexpr std::string_view kAliyunPodTotal = "ALIYUN_COM_GPU_MEM_POD";
inline constexpr std::string_view kAliyunCardSize = "ALIYUN_COM_GPU_MEM_DEV";
inline constexpr std::string_view kAliyunAssigned = "ALIYUN_COM_GPU_MEM_ASSIGNED";
inline constexpr std::string_view kAliyunAssumeTime = "ALIYUN_COM_GPU_MEM_ASSUME_TIME";
inline constexpr std::string_view kAckAllocation = "scheduler.framework.gpushare.allocation";

// The variable that tells NVIDIA's container runtime which cards a container gets.
inline constexpr std::string_view kVisibleDevices = "NVIDIA_VISIBLE_DEVICES";

}  // namespace gpushare::names
