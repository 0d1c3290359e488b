"""A short run of tools/soak, in which every kind of fault strikes once. It has a control plane of its own."""

import re

from devcluster.process import run
from devcluster.project import ROOT
from soaktest.plan import FAULTS


def test_the_scheduler_lives_through_every_kind_of_fault():
    report = run([ROOT / "tools/soak", "--pods=600", f"--faults={len(FAULTS)}", "--nodes=8"])
    print(report)
    struck = re.findall(r"^ +1  (?!\w+ over h)(\S.*)$", report, re.MULTILINE)
    assert struck == [fault.name for fault in FAULTS]
    assert re.findall(r"(writes|watches) over (\S+)", report) == [("watches", "http/1.1"), ("writes", "h2")]
    assert "filled all 512 units" in report
