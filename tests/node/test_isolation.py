"""The limiter in real containers, whose programs call the stand-in CUDA driver."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from devcluster import objects
from devcluster.project import built_program
from rig import fine

GIB = 1 << 30
WAYS = ["linked", "dlsym", "cuGetProcAddress_v2"]
# Prints the size of the card in bytes, and the codes for 2 GiB and for 2 more.
TRIAL = ["cuInit 0", "cuDevicePrimaryCtxRetain [0] 0", "cuCtxSetCurrent _", "cuDeviceTotalMem_v2 [0] 0",
         *[f"cuMemAlloc_v2 [0] {2 * GIB}"] * 2]
LIMITED, UNLIMITED = (3 * GIB, 0, 2), (16 * GIB, 0, 0)
CONFINED = {"readOnlyRootFilesystem": True, "runAsUser": 65532, "capabilities": {"drop": ["ALL"]}}


class CgpuNode:
    def __init__(self, rig):
        self.rig = rig
        self.folder = Path(tempfile.mkdtemp(prefix="isolation-", dir=rig.plane.folder))
        self.folder.chmod(0o755)
        built = built_program("cuda-probe").parents[1]
        shutil.copytree(built / "lib/stand-ins", self.folder / "lib")
        shutil.copy(built / "bin/cuda-probe", self.folder)
        self.limiter = Path(shutil.copy(built / "lib/libgpushare-limit.so", self.folder))

    def label(self, schedule, disabled=None):
        labels = {"ack.node.gpu.schedule": schedule, "cgpu.disable.isolation": disabled}
        self.rig.api.patch(self.rig.node.read(), {"metadata": {"labels": labels}})

    def start_agent(self):
        self.rig.start_agent(self.rig.cards(16, 16), f"--isolation-folder={self.folder}/host",
                             f"--limiter-library={self.limiter}")

    def create(self, name, *containers):
        """The image is a static busybox; the host lends it a C library."""
        lent = {"/usr": "/usr", "/lib": "/lib", "/lib64": "/lib64", "/trial": str(self.folder)}
        lent = {inside: outside for inside, outside in lent.items() if Path(outside).exists()}
        mounts = [{"name": inside[1:], "mountPath": inside, "readOnly": True} for inside in lent]
        volumes = [{"name": inside[1:], "hostPath": {"path": outside}} for inside, outside in lent.items()]
        containers = [each | {"volumeMounts": mounts} for each in containers]
        return self.rig.api.create(
            objects.pod(name, containers=containers, volumes=volumes, hostNetwork=True))

    def trials(self, pod, runs=1):
        lines = self.rig.report(pod, runs=runs)
        starts = [at for at, line in enumerate(lines) if line == "trial"]
        return [(int(lines[at + 4].split()[1]), *(int(line.split()[0]) for line in lines[at + 5:at + 7]))
                for at in starts]


@pytest.fixture
def cgpu(rig):
    node = CgpuNode(rig)
    node.label("cgpu")
    yield node
    node.label(None)


def trial(way="dlsym", card=0, holds=False):
    """It runs with a cleared environment, as under sudo or ssh."""
    requests = "; ".join(f"echo '{line}'" for line in TRIAL) + ("; sleep 999999" if holds else "")
    return (f"echo trial; ({requests}) | env -i LD_LIBRARY_PATH=/trial/lib FAKE_NVML_GPUS=16384,16384 "
            f"CUDA_VISIBLE_DEVICES={card} /trial/cuda-probe {way} 2>/dev/null")


def running(*commands, name="main", share=3, then="sleep 999999 & wait", **fields):
    script = "\n".join(["trap exit TERM", *commands, "echo reported", then])
    return objects.container(name, share, command=["sh", "-c", script], **fields)


def test_a_container_of_3_gib_gets_2_and_is_refused_2_more(cgpu):
    subprocess.run(["musl-gcc", "-x", "c", "-", "-o", cgpu.folder / "with-musl"], text=True, check=True,
                   input='#include <stdio.h>\nint main(void) { puts("musl runs"); }')
    cgpu.start_agent()
    # While the first container holds its 2 GiB, the second gets its own.
    holder = running(f"({trial(holds=True)}) | /usr/bin/head -n 7 >/dev/shm/held &", name="holder")
    after_holder = "until [ -s /dev/shm/held ]; do sleep 0.1; done; /usr/bin/cat /dev/shm/held"
    main = running(after_holder, *map(trial, WAYS), "/trial/with-musl", securityContext=CONFINED)
    pod = cgpu.create("confined", holder, main)
    assert cgpu.trials(pod) == [LIMITED] * (1 + len(WAYS))
    assert "musl runs" in cgpu.rig.report(pod)

    both_cards = running(trial(card=0), trial(card=1), share=0, limits=fine("5000Mi", cards=2))
    assert cgpu.trials(cgpu.create("on-two-cards", both_cards)) == [(2500 << 20, 0, 2)] * 2


def test_a_container_restarts_limited_after_an_upgrade_and_with_no_agent(cgpu):
    cgpu.start_agent()
    until_told = "[ -e /trial/restart ] && sleep 999999; until [ -e /trial/restart ]; do sleep 0.1; done"
    pod = cgpu.create("old", running(trial(), then=until_told))
    assert cgpu.trials(pod) == [LIMITED]

    cgpu.rig.stop_agents()
    cgpu.limiter.write_bytes(cgpu.limiter.read_bytes() + b"the next version")
    cgpu.label("cgpu", disabled="true")
    cgpu.start_agent()
    assert len(list(cgpu.folder.glob("host/*/libgpushare-limit.so"))) == 2
    assert cgpu.trials(cgpu.create("exempt", running(trial()))) == [UNLIMITED]

    cgpu.rig.stop_agents()
    (cgpu.folder / "restart").touch()
    assert cgpu.trials(pod, runs=2) == [LIMITED] * 2
