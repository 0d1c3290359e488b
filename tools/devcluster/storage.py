"""Builders for volumes, claims and what CSI drivers publish. No disk stands behind any of them."""

from collections.abc import Mapping
from typing import Any

from devcluster.api import Json
from devcluster.objects import Strings, resource

DRIVER = "disk.csi.example.test"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
BIND_COMPLETED = "pv.kubernetes.io/bind-completed"

_STORAGE = "storage.k8s.io/v1"


def storage_class(name: str, provisioner: str = DRIVER, mode: str = "WaitForFirstConsumer",
                  **fields: Any) -> Json:
    return resource(_STORAGE, "StorageClass", name, provisioner=provisioner, volumeBindingMode=mode, **fields)


def volume(name: str, class_name: str = "", gib: int = 1, *, source: Json | None = None,
           reachable_from: Json | None = None, labels: Strings | None = None, **spec: Any) -> Json:
    """A PersistentVolume, by default a disk of DRIVER. `reachable_from` is a node selector term."""
    if reachable_from:
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [reachable_from]}}
    return resource("v1", "PersistentVolume", name, labels=labels, spec={
        "storageClassName": class_name, "capacity": {"storage": f"{gib}Gi"}, "accessModes": ["ReadWriteOnce"],
        **(source or {"csi": {"driver": DRIVER, "volumeHandle": name}}), **spec})


def claim(name: str, class_name: str = "", gib: int = 1, *, namespace: str = "default",
          annotations: Strings | None = None, **spec: Any) -> Json:
    return resource("v1", "PersistentVolumeClaim", name, namespace, annotations=annotations, spec={
        "storageClassName": class_name, "resources": {"requests": {"storage": f"{gib}Gi"}},
        "accessModes": ["ReadWriteOnce"], **spec})


def claim_reference(created: Json) -> Json:
    """What a volume's `claimRef` holds."""
    return {key: created["metadata"][key] for key in ("namespace", "name", "uid")}


def claimed(name: str) -> Json:
    """An entry of a pod's `volumes`."""
    return {"name": name, "persistentVolumeClaim": {"claimName": name}}


def ephemeral(name: str, class_name: str) -> Json:
    """An entry of a pod's `volumes`. Its claim is to be named `<pod>-<name>`."""
    return {"name": name, "ephemeral": {"volumeClaimTemplate": {"spec": claim(name, class_name)["spec"]}}}


def csi_driver(name: str = DRIVER, *, reports_capacity: bool) -> Json:
    return resource(_STORAGE, "CSIDriver", name, spec={"storageCapacity": reports_capacity})


def csi_node(name: str, attach_limits: Mapping[str, int | None], annotations: Strings | None = None) -> Json:
    return resource(_STORAGE, "CSINode", name, annotations=annotations, spec={"drivers": [
        {"name": driver, "nodeID": name, "allocatable": {"count": limit}}
        for driver, limit in attach_limits.items()]})


def storage_capacity(name: str, class_name: str, namespace: str = "default", **fields: Any) -> Json:
    return resource(_STORAGE, "CSIStorageCapacity", name, namespace, storageClassName=class_name, **fields)


def attachment(volume_name: str, node_name: str, driver: str = DRIVER) -> Json:
    return resource(_STORAGE, "VolumeAttachment", f"{volume_name}-on-{node_name}", spec={
        "attacher": driver, "nodeName": node_name, "source": {"persistentVolumeName": volume_name}})
