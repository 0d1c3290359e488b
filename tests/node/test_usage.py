"""Real containers' processes on stand-in cards: who uses what, who is warned, and who is evicted."""

import json
import os

import pytest

from card_use import GIB, pids, use
from devcluster import manifests
from devcluster.gpu_node import WORKLOADS, reporter
from devcluster.plugin import search_path
from devcluster.process import run
from devcluster.waiting import wait_for

MARK = "gpushare.dev/evict"
USED = "gpushare_container_memory_used_bytes"
REQUESTED = "gpushare_container_memory_requested_bytes"


@pytest.fixture(scope="module")
def eviction_allowed(gpu_node):
    with manifests.configured(gpu_node.plane, {"eviction": {"enabled": True}}):
        yield


@pytest.fixture
def evictor(rig, eviction_allowed):
    rig.restart_scheduler("--evict-marked")
    yield
    rig.restart_scheduler()


def in_gib(agent, name):
    return {f"{each.labels['pod']}/{each.labels['container']}": each.value / GIB
            for each in agent.metrics().samples(name)}


def top(rig):
    shown = run(["env", f"PATH={search_path()}:{os.environ['PATH']}", "kubectl", "gpushare", "top", "-o=json",
                 f"--kubeconfig={rig.plane.admin_kubeconfig}"])
    return {each["name"]: (each["usedMiB"], each["peakMiB"], each["verdict"])
            for each in json.loads(shown)["pods"]}


def mark_of(rig, pod):
    mark = rig.api.read(pod)["metadata"]["annotations"].get(MARK)
    return mark and json.loads(mark)


def wait_until_only(rig, *names):
    wait_for(lambda: [each["metadata"]["name"] for each in rig.api.items(WORKLOADS)] == list(names),
             f"all pods but {names} to go", 120)


def test_each_container_reads_its_own_use_and_the_pod_over_its_share_is_warned_once(rig):
    cards = rig.cards(16)
    agent = rig.start_agent(cards)
    modest = rig.run("modest", 0, containers=[reporter("main", 2), reporter("helper", 1)])
    greedy = rig.run("greedy", 2)
    [first, _], [shell, child] = pids(rig, modest), pids(rig, greedy)

    use(cards, {first: 1, shell: 2, child: 3, os.getpid(): 4})
    each_its_own = {"modest/main": 1, "modest/helper": 0, "greedy/main": 5}
    wait_for(lambda: in_gib(agent, USED) == each_its_own, "1 and 5")
    assert in_gib(agent, REQUESTED) == {"modest/main": 2, "modest/helper": 1, "greedy/main": 2}
    metrics = agent.metrics()
    assert metrics.total("gpushare_pod_memory_over_share_bytes", pod="greedy") == 3 * GIB
    card = {"memory_used_bytes": 10 * GIB, "memory_stray_bytes": 4 * GIB, "memory_booked_bytes": 5 * GIB,
            "utilization_ratio": 0.75, "temperature_celsius": 40, "power_watts": 70.5, "measured": 1}
    assert {name: metrics.total(f"gpushare_agent_card_{name}", uuid=cards.uuids[0]) for name in card} == card
    assert "uses 5120 MiB of card 0" in rig.note(greedy, "OverShare")
    shown = {"modest": (1024, 1024, "Within"), "greedy": (5120, 5120, "Over")}
    wait_for(lambda: top(rig) == shown, "top to show the same", 120)

    rig.stop_agents()
    use(cards, {first: 4, shell: 3})
    rig.start_agent(cards)
    assert "1024 MiB more than its share of 3072 MiB" in rig.note(modest, "OverShare")
    wait_for(lambda: top(rig)["greedy"] == (3072, 5120, "Over"), "the peak to outlive the agent", 120)
    assert len(rig.notes(greedy, "OverShare")) == 1
    assert mark_of(rig, greedy) is None


def test_a_mark_is_withdrawn_on_a_doubtful_reading(rig, eviction_allowed):
    cards = rig.cards(16)
    agent = rig.start_agent(cards, "--evict-over-share=1")
    greedy = rig.run("greedy", 2)
    shell, child = pids(rig, greedy)
    use(cards, {shell: 11})
    assert wait_for(lambda: mark_of(rig, greedy), "the mark")["reason"] == "OverShare"

    use(cards, {shell: 11, child: -1})
    wait_for(lambda: not mark_of(rig, greedy), "the mark to go")
    assert in_gib(agent, USED) == {}


def test_the_pod_over_its_share_is_evicted_and_so_is_one_on_a_dead_card(rig, evictor):
    cards = rig.cards(16, 16)
    rig.start_agent(cards, "--evict-over-share=1", "--evict-from-lost-cards", "--recovery-period=1")
    pods = [rig.place(name, 2, cards.uuids[card])
            for name, card in [("greedy", 0), ("modest", 0), ("stranded", 1)]]
    greedy, modest, stranded = pods
    rig.cards_in_use(pods)
    running = rig.container_ids([modest])

    use(cards, {pids(rig, modest)[0]: 1, pids(rig, greedy)[0]: 11})
    cards.set_fault("lost-1")
    wait_until_only(rig, "modest")
    assert "uses 11264 MiB of card 0" in rig.note(greedy, "Evicting")
    assert f"card 1 ({cards.uuids[1]}) has been lost" in rig.note(stranded, "Evicting")
    rig.assert_still_running([modest], running)
    assert mark_of(rig, modest) is None


def test_the_only_card_is_lost_when_it_falls_silent_with_xid_79(rig, eviction_allowed):
    unknown_error = 999
    cards = rig.cards(16)
    rig.start_agent(cards, "--evict-from-lost-cards", "--recovery-period=3")
    stranded = rig.run("stranded", 2)
    cards.set_fault("lost-0", unknown_error)
    cards.raise_xid(0, 79)
    assert wait_for(lambda: mark_of(rig, stranded), "the mark")["reason"] == "CardLost"
