"""Every way to ask for a GPU gets its cards from the one ledger, whichever scheduler placed the pod."""

import pytest

from devcluster.gpu_node import reporter, reporting_pod
from devcluster.objects import GPU_COUNT, WHOLE_GPU
from rig import fine, whole_pod

pytestmark = pytest.mark.usefixtures("default_scheduler")

BY_DEFAULT = {"scheduler": "default-scheduler"}


def test_every_form_at_once(rig):
    rig.start_agent(rig.cards(*[16] * 5), "--whole-cards")
    own_setting = [{"name": "TF_FORCE_GPU_ALLOW_GROWTH", "value": "false"}]
    parts, several, adopted, whole = rig.api.create_all([
        reporting_pod("parts", initContainers=[reporter("init", limits=fine("700Mi"), stays=False)],
                      containers=[reporter("a", limits=fine("1500Mi")),
                                  reporter("b", limits=fine("1G"), env=own_setting)]),
        reporting_pod("several", 6, labels={GPU_COUNT: "2"}),
        reporting_pod("adopted", limits=fine("3000Mi", cards=2), **BY_DEFAULT),
        reporting_pod("whole", initContainers=[reporter("init", limits={WHOLE_GPU: 1}, stays=False)],
                      containers=[reporter(name, limits={WHOLE_GPU: 1}) for name in "ab"])])

    *shared, taken = (set(uuids.split(",")) for uuids in rig.cards_in_use([parts, several, adopted, whole]))
    assert list(map(len, [*shared, taken])) == [1, 2, 2, 2]
    assert taken.isdisjoint(set().union(*shared))
    assert rig.node.held_ids(whole) == taken

    def values(variable):
        containers = [(parts, "init"), (parts, "a"), (parts, "b"), (several,), (adopted,), (whole, "a")]
        return [rig.variables(*container).get(variable) for container in containers]

    assert values("GPUSHARE_MEMORY_MIB") == ["700", "1500", "954", "3072", "1500", None]
    assert values("TF_FORCE_GPU_ALLOW_GROWTH") == ["true", "true", "false", "true", "true", None]
    assert values("XLA_PYTHON_CLIENT_PREALLOCATE") == ["false"] * 5 + [None]


def test_a_whole_card_is_not_shared_and_several_cards_are_all_or_nothing(rig):
    cards = rig.cards(16, 16)
    rig.start_agent(cards, "--whole-cards")
    whole = rig.api.create(whole_pod("whole", **BY_DEFAULT))
    [taken] = rig.cards_in_use([whole])
    first = rig.run("first", 10)
    assert {taken, *rig.cards_in_use([first])} == set(cards.uuids)
    rig.assert_waits(rig.api.create(reporting_pod("second", 10)))
    assert rig.offered(WHOLE_GPU) == 2
    # With no hold, the default scheduler takes the shared card for free.
    assert "too few are free of shares" in rig.refusal(rig.api.create(whole_pod("loser", **BY_DEFAULT)))
    rig.remove_pods()

    assert rig.cards_in_use([rig.run("five-each", 10, labels={GPU_COUNT: "2"})]) == [",".join(cards.uuids)]
    rig.assert_waits(rig.api.create(reporting_pod("twelve-each", 24, labels={GPU_COUNT: "2"})))
    assert rig.used() == [5, 5]


def test_pods_of_several_cards_stay_within_an_nvlink_island(rig):
    cards = rig.cards(*[16] * 8, islands=(4, 4))
    rig.start_agent(cards, "--whole-cards")
    assert [gpu["numa"] for gpu in rig.inventory()] == [0] * 4 + [1] * 4
    assert list(rig.inventory()[0]["links"].values()) == ["NV2 PXB"] * 3 + ["SYS"] * 4
    # Now the first four free cards, and then the first two, would span both islands.
    rig.cards_in_use([rig.place("in-the-way", 16, cards.uuids[0])])

    def run(pod):
        [uuids] = rig.cards_in_use([created := rig.api.create(pod)])
        return created, [cards.uuids.index(uuid) for uuid in uuids.split(",")]

    for scheduler in ("gpushare-scheduler", "default-scheduler"):
        four, indexes = run(whole_pod(f"four-{scheduler}", 4, scheduler=scheduler))
        assert indexes == [4, 5, 6, 7]
        two, pair = run(whole_pod(f"two-{scheduler}", 2, scheduler=scheduler))
        assert max(pair) < 4
        rig.api.delete(four)
        shares, indexes = run(reporting_pod(f"fine-{scheduler}", limits=fine("2Gi", 2), scheduler=scheduler))
        assert min(indexes) >= 4
        rig.api.delete(two)
        rig.api.delete(shares)
