"""The agent needs each right that the manifests grant it."""

from devcluster import manifests
from devcluster.agent import PROGRAM
from devcluster.audit import AGENT_USER, unused_rights
from devcluster.objects import resource
from devcluster.real_node import NODE


def test_as_the_chart_starts_it_it_uses_every_right(rig):
    rig.start_agent(rig.cards(16), *manifests.installed_arguments(rig.plane, "DaemonSet", PROGRAM))
    rig.run("placed", 2)
    rig.run("adopted", 2, scheduler="default-scheduler", nodeName=NODE)

    role = rig.api.read(resource("rbac.authorization.k8s.io/v1", "ClusterRole", PROGRAM))
    assert unused_rights(rig.plane.folder, AGENT_USER, [role]) == set()
