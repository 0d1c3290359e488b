"""What a test does to a cluster and sees of it, in a user's terms."""

import os
import re
import signal
from itertools import count

from devcluster import kubeconfig
from devcluster.api import EVENTS, NODES
from devcluster.errors import ClusterError
from devcluster.objects import node, pod
from devcluster.pods import cards_of, node_of, scheduled_condition
from devcluster.recount import recount
from devcluster.scheduler import Scheduler
from devcluster.waiting import wait_for
from leftovers import remove_leftovers


class Cluster:
    """One test's use of the shared control plane.

    Nodes and pods reach a scheduler by separate watches, in no order. So where the choice of a
    node matters, create the nodes before starting the scheduler.
    """

    def __init__(self, plane, token, folder):
        self.plane = plane
        self.api = plane.api
        self.token = token
        self.folder = folder
        self._schedulers = []
        self._serial = count()

    def create(self, *resources, checked=True):
        """Creates them in order, past the admission policies unless `checked`. Returns one, or the list."""
        api = self.api if checked else self.plane.unchecked
        created = [api.create(resource) for resource in resources]
        return created[0] if len(created) == 1 else created

    def finish(self, target, phase="Succeeded"):
        self.api.patch(target, {"status": {"phase": phase}}, "status")

    def kubeconfig(self, *, port=None, server=None, user=None):
        """By default the shipped ServiceAccount, straight to the API server."""
        return kubeconfig.write(
            self.folder / f"kubeconfig-{next(self._serial)}",
            server or self.plane.cluster_entry(port), user or {"token": self.token})

    def environment(self, **variables):
        """Ours, less all that could lead a program to the developer's own cluster or proxy."""
        foreign = re.compile("KUBECONFIG|KUBERNETES_.*|.*_PROXY", re.IGNORECASE)
        kept = {name: value for name, value in os.environ.items() if not foreign.fullmatch(name)}
        return kept | {"HOME": str(self.folder)} | variables

    def launch_scheduler(self, *arguments, env=None, launcher=()):
        """Passes no kubeconfig, and does not wait."""
        scheduler = Scheduler(self.folder, *arguments, env=self.environment(**env or {}), launcher=launcher)
        self._schedulers.append(scheduler)
        return scheduler

    def start_scheduler(self, *arguments, **connection):
        return self.launch_scheduler("--kubeconfig", self.kubeconfig(**connection), *arguments).wait_ready()

    def bound(self, target):
        """Waits until the pod is bound, and returns it."""
        return self._wait_for_pod(target, node_of, "be bound")

    def node_for(self, target):
        return node_of(self.bound(target))

    def card_for(self, target):
        """Waits until the pod is bound, and returns (node, card index)."""
        placed = self.bound(target)
        [card] = cards_of(placed)
        return node_of(placed), card

    def waits(self, target, saying="", reason="Unschedulable"):
        """Waits until the pod says why it is pending, in words that hold `saying`. Returns them."""
        def explained(current):
            assert not node_of(current), f"{target['metadata']['name']} was bound to {node_of(current)}"
            condition = scheduled_condition(current)
            return ((condition.get("status"), condition.get("reason")) == ("False", reason)
                    and saying in condition["message"])

        waiting = self._wait_for_pod(target, explained, f"be {reason}, saying {saying!r}")
        return scheduled_condition(waiting)["message"]

    def settle(self):
        """Returns once the scheduler has dealt with all earlier changes to pods, at one status write."""
        marker = self.create(pod(f"marker-{next(self._serial)}", nodeSelector={"no-such": "label"}))
        self.waits(marker)
        self.event(marker, "FailedScheduling")
        self.api.delete(marker)

    def still_waits(self, target, saying=""):
        self.settle()
        return self.waits(target, saying)

    def assert_scheduler_works(self):
        """On an empty cluster: it can watch both kinds, and write."""
        self.create(node("gpu-1", [16]))
        assert self.card_for(self.create(pod("proof", 4))) == ("gpu-1", 0)

    def events(self, target, reason):
        return self.api.items(
            EVENTS, fieldSelector=f"regarding.uid={target['metadata']['uid']},reason={reason}")

    def event(self, target, reason):
        return wait_for(lambda: self.events(target, reason), f"a {reason} event")[0]

    def used(self):
        """What each card holds, by an independent recount, in the order of nodes and indexes."""
        return [card.used for card in recount(self.api)]

    def close(self):
        """Empties the cluster. Every test also shows that no scheduler crashed or logged its token."""
        statuses = [each.terminate() for each in self._schedulers]
        for collection in ("/api/v1/namespaces/default/pods", NODES):
            self.api.delete_all(collection)
        remove_leftovers(self.api)
        for each in self._schedulers:
            print(each.log())
            assert self.token not in each.log()
        assert set(statuses) <= {0, -signal.SIGKILL}

    def _wait_for_pod(self, target, holds, what):
        def current_if_it_holds():
            current = self.api.read(target)
            return current if holds(current) else None

        try:
            return wait_for(current_if_it_holds, f"{target['metadata']['name']} to {what}")
        except ClusterError as error:
            error.add_note(f"its condition: {scheduled_condition(self.api.read(target))}")
            raise


def wait_for_metric(scheduler, name, at_least=1, **labels):
    scheduler.wait_until(lambda: scheduler.metrics().total(name, **labels) >= at_least,
                         f"{name}{labels} to reach {at_least}", timeout=60)


def wait_not_ready(scheduler, cause):
    """Waits until /readyz fails and its body matches `cause`."""
    def fails_for_that_cause():
        status, text = scheduler.get("/readyz")
        return status == 503 and re.search(cause, text, re.IGNORECASE)

    scheduler.wait_until(fails_for_that_cause, f"/readyz to fail with {cause!r}", timeout=60)


def logged_errors(scheduler):
    return re.findall(r"^\S+ error (.*)$", scheduler.log(), re.MULTILINE)
