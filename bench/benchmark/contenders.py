"""The schedulers that are compared. Each has its shipped role and its defaults, events included."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from devcluster import manifests
from devcluster.components import start_kube_scheduler
from devcluster.control_plane import ControlPlane
from devcluster.process import Command, Process
from devcluster.scheduler import Scheduler


@dataclass(frozen=True)
class Contender:
    title: str
    scheduler_name: str
    knows_cards: bool
    start: Callable[..., AbstractContextManager[Process]]  # Takes the control plane, and ours any flags.

    def attended_by(self, command: Command) -> Self:
        """The command, such as a profiler, gets the pid as a last argument and must end with that process."""
        @contextmanager
        def start(plane: ControlPlane, *flags: str) -> Iterator[Process]:
            with ExitStack() as afterwards, self.start(plane, *flags) as scheduler:
                afterwards.enter_context(subprocess.Popen([*command, str(scheduler.pid)]))
                yield scheduler

        return replace(self, start=start)


def _start_ours(plane: ControlPlane, *flags: str) -> Process:
    return Scheduler(plane.folder, "--kubeconfig", manifests.scheduler_kubeconfig(plane), *flags)


OURS = Contender("gpushare-scheduler", "gpushare-scheduler", knows_cards=True, start=_start_ours)
TUNED = Contender("kube-scheduler, rate limit lifted", "default-scheduler", knows_cards=False,
                  start=partial(start_kube_scheduler, rate_limited=False))
SHIPPED = replace(TUNED, title="kube-scheduler as shipped", start=start_kube_scheduler)
