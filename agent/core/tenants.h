#pragma once

#include <functional>
#include <string>
#include <vector>

#include "allocator/ledger.h"
#include "kubeclient/api/pod.h"

// The node's pods, as the kubelet and as the API server know them.
namespace gpushare::agent {

struct ListedContainer {
  std::string name;
  std::vector<std::string> device_ids;  // Of aliyun.com/gpu-mem.
};

// A pod that the kubelet has begun to admit. The kubelet tells neither its UID nor its ordinary init
// containers.
struct ListedPod {
  std::string ns;
  std::string name;
  std::vector<ListedContainer> containers;

  bool is(const kube::Pod& pod) const { return name == pod.meta.name && ns == pod.meta.ns; }
};

using Roster = std::vector<ListedPod>;

const ListedPod* find_listed(const Roster& roster, const kube::Pod& pod);

// Whether our scheduler or agent has recorded a card for this very pod. Any other record may have come
// along in a copied manifest.
bool has_own_record(const kube::Pod& pod);

// What the unfinished pods that `counts` picks hold of `cards`.
Ledger book_pods(std::vector<Card> cards, const std::vector<kube::Pod>& pods,
                 const std::function<bool(const kube::Pod&)>& counts);

}  // namespace gpushare::agent
