"""Makes real containers' processes use the stand-in cards."""

from contextlib import suppress
from pathlib import Path

from devcluster.waiting import wait_for

GIB = 2**30


def pids(rig, pod, container="main"):
    """As the agent sees them. A reporter has two: its shell, and the shell's `sleep`."""
    statuses = rig.status_in(pod, "Running")["containerStatuses"]
    [identity] = [each["containerID"].partition("://")[2] for each in statuses if each["name"] == container]

    def both():
        found = []
        for file in Path("/proc").glob("[0-9]*/cgroup"):
            with suppress(OSError):
                found += [int(file.parent.name)] * (identity in file.read_text())
        return len(found) == 2 and found

    return wait_for(both, f"the processes of {container}")


def use(cards, gib_by_pid, card=0):
    cards.set_fault(f"use-{card}", "".join(f"{pid} {gib * 1024}\n" for pid, gib in gib_by_pid.items()))
