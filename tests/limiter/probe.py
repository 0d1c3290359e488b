"""A container in miniature: processes with the limiter preloaded, on the stand-in driver."""

import select
import subprocess
import uuid
from pathlib import Path

from devcluster.project import built_program

MIB = 1 << 20
GIB = 1 << 30
CONTEXT = 112 * MIB  # The estimate for the stand-in's 40 multiprocessors of 1,024 threads.
OUT_OF_MEMORY = 2
WAYS = ["linked", "dlsym", "cuGetProcAddress", "cuGetProcAddress_v2"]


def built_library(name):
    return built_program("cuda-probe").parents[1] / "lib" / name


def limiter():
    return built_library("libgpushare-limit.so")


def card_uuid(index):
    return f"GPU-00000000-0000-4000-8000-{index:012x}"


def on_device(device, location_type=1):
    """The words of a Placement."""
    return [1, location_type | device << 32]


class Container:
    """With a limit of so many GiB on each of the first cards. There are three, of 16 GiB."""

    def __init__(self, *gib):
        name = uuid.uuid4().hex
        self.ledger = Path(f"/dev/shm/gpushare-{name}")
        limits = [f"{card_uuid(index)}={size * 1024}Mi" for index, size in enumerate(gib)]
        self.environment = {
            "LD_PRELOAD": str(limiter()), "LD_LIBRARY_PATH": str(built_library("stand-ins")),
            "FAKE_NVML_GPUS": "16384,16384,16384",
            "GPUSHARE_LIMITS": ",".join([f"container={name}", *limits])}
        self._probes = []

    def launch(self, way="dlsym", **variables):
        self._probes.append(Probe(way, self.environment | variables))
        self._probes[-1].do("cuInit", 0)
        return self._probes[-1]

    def start(self, way="dlsym", **variables):
        """A process with a context on its device 0."""
        probe = self.launch(way, **variables)
        probe.use(0)
        return probe

    def run(self, *command, **variables):
        return subprocess.run(command, env=self.environment | variables, capture_output=True, text=True,
                              timeout=120)

    def close(self):
        for probe in self._probes:
            probe.kill()
        self.ledger.unlink(missing_ok=True)


class Probe:
    def __init__(self, way, environment):
        self._child = subprocess.Popen([built_program("cuda-probe"), way], env=environment, text=True,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def send(self, *words):
        print(*(str(word).replace(", ", ",") for word in words), file=self._child.stdin, flush=True)

    def receive(self):
        assert select.select([self._child.stdout], [], [], 120)[0], "the probe hangs"
        line = self._child.stdout.readline()
        assert line, f"the probe died: {self.kill()}"
        return [int(word) for word in line.split()]

    def call(self, *words):
        self.send(*words)
        return self.receive()

    def do(self, *words):
        """The call must succeed. Returns the first word that it left."""
        code, *left = self.call(*words)
        assert code == 0, words
        return left[0] if left else None

    def is_refused(self, *words):
        return self.call(*words)[0] == OUT_OF_MEMORY

    def fork(self):
        """The child answers from now on."""
        self.send("fork")
        self.receive()

    def use(self, device):
        self.do("cuCtxSetCurrent", self.do("cuDevicePrimaryCtxRetain", [0], device))

    def allocate(self, size):
        return self.do("cuMemAlloc_v2", [0], size)

    def cannot_allocate(self, size):
        return self.is_refused("cuMemAlloc_v2", [0], size)

    def free_and_total(self):
        code, *figures = self.call("cuMemGetInfo_v2", [0], [0])
        assert code == 0
        return tuple(figures)

    def held(self):
        """By the container on the current card, beside one context."""
        free, total = self.free_and_total()
        return total - free - CONTEXT

    def kill(self):
        """Returns what it wrote to its standard error."""
        if self._child.returncode is not None:
            return ""
        self._child.kill()
        return self._child.communicate()[1]
