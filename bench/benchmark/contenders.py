"""The schedulers that are compared. Each has its shipped role and its defaults, events included."""

from collections.abc import Callable
from dataclasses import dataclass

from devcluster import manifests
from devcluster.components import start_kube_scheduler
from devcluster.control_plane import ControlPlane
from devcluster.process import Process
from devcluster.scheduler import Scheduler


@dataclass(frozen=True)
class Contender:
    title: str
    scheduler_name: str
    knows_cards: bool
    start: Callable[[ControlPlane], Process]


def _start_ours(plane: ControlPlane) -> Process:
    return Scheduler(plane.folder, "--kubeconfig", manifests.scheduler_kubeconfig(plane))


OURS = Contender("gpushare-scheduler", "gpushare-scheduler", knows_cards=True, start=_start_ours)
THEIRS = Contender("kube-scheduler, rate limit lifted", "default-scheduler", knows_cards=False,
                   start=lambda plane: start_kube_scheduler(plane, rate_limited=False))
