"""Two copies of the scheduler overbook a card, and the agent starts no more on it than it holds."""

from devcluster import kubeconfig, manifests
from devcluster.fault_proxy import FaultProxy
from devcluster.gpu_node import reporting_pod
from devcluster.pods import node_of
from devcluster.scheduler import Scheduler
from devcluster.waiting import wait_for


def start_copy(rig, port):
    user = {"token": manifests.service_account_token(rig.plane)}
    config = kubeconfig.write(rig.plane.folder / "copy.kubeconfig", rig.plane.cluster_entry(port), user)
    return Scheduler(rig.plane.folder, "--kubeconfig", config, "--scheduler-name", "twins",
                     "--preemption", "off", "--request-timeout", "120", "--watch-timeout", "600")


def wait_until_bound(rig, pod):
    wait_for(lambda: node_of(rig.api.read(pod)), f"{pod['metadata']['name']} to be bound")


def test_a_race_overbooks_the_card_and_the_agent_refuses_the_pod_too_many(rig):
    cards = rig.cards(16, 8)  # The node as a whole has room, so the kubelet sees no fault.
    rig.start_agent(cards)
    with FaultProxy(rig.plane.port) as proxy, start_copy(rig, proxy.port) as slow:
        slow.wait_ready()
        watches = list(proxy.links)
        rig.assert_waits(rig.api.create(reporting_pod("opens-a-connection", 17, scheduler="twins")))
        [writes] = [link for link in proxy.links if link not in watches]
        writes.requests.hold()
        late = rig.api.create(reporting_pod("late", 10, scheduler="twins"))
        slow.wait_until(lambda: slow.metrics().total("gpushare_pending_pods", reason="binding"), "a decision")

        # The other copy knows nothing of that bind, and gives the card to the more urgent pod.
        urgent = rig.api.create(reporting_pod("urgent", 10, scheduler="twins",
                                              priorityClassName="system-cluster-critical"))
        with start_copy(rig, rig.plane.port) as quick:
            assert rig.cards_in_use([urgent]) == cards.uuids[:1]
            with rig.kubelet_away():
                writes.requests.release()
                wait_until_bound(rig, late)
                assert rig.used() == [20, 0]

            assert f"its 10 GiB would overfill card {cards.uuids[0]}" in rig.refusal(late)
            rig.status_in(urgent, "Running")
            assert rig.used() == [10, 0]
            for copy in (slow, quick):
                copy.wait_until(lambda: copy.metrics().total("gpushare_foreign_binds_total") == 1,
                                "the other copy to be noticed")
