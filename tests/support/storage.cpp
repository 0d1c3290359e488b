#include "tests/support/storage.h"

namespace gpushare::test {
namespace {

ObjectBuilder of_class_fast(const ObjectBuilder& object) {
  return object.spec("storageClassName", R"("fast")")
      .spec("accessModes", R"(["ReadWriteOnce"])")
      .spec("volumeMode", R"("Filesystem")");
}

}  // namespace

ObjectBuilder storage_class() {
  return object(kube::Kind::kStorageClass, "fast")
      .with_text("/provisioner", kDriver)
      .with_text("/volumeBindingMode", "WaitForFirstConsumer");
}

ObjectBuilder claim(const std::string& name) {
  return of_class_fast(object(kube::Kind::kClaim, name))
      .in("default")
      .spec("resources/requests/storage", R"("1Gi")");
}

ObjectBuilder bound_claim(const std::string& name, std::string_view volume) {
  return claim(name)
      .with_text("/spec/volumeName", volume)
      .annotation("pv.kubernetes.io/bind-completed", "yes");
}

ObjectBuilder volume(const std::string& name) {
  return of_class_fast(object(kube::Kind::kVolume, name))
      .spec("capacity/storage", R"("1Gi")")
      .spec("csi", json::object({{"driver", kDriver}, {"volumeHandle", name}}).str())
      .with_text("/status/phase", "Available");
}

ObjectBuilder local_volume(const std::string& name, std::string_view node) {
  return volume(name).spec(
      "nodeAffinity/required/nodeSelectorTerms/0/matchExpressions/0",
      json::object({{"key", kHostKey}, {"operator", "In"}, {"values", json::array({node})}}).str());
}

}  // namespace gpushare::test
