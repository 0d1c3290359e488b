"""The checks on a real card."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gpucheck.bench import Bench, CheckError, run

# In MiB. Two pieces do not fit in the share, but one does beside two contexts.
SHARE, PIECE = 3072, 1536
# How far the card's real use may be from the limiter's books.
TOLERANCE = 128
KINDS = ["plain", "pitched", "managed", "array", "async", "pool", "virtual", "linked", "dlsym"]
CONTAINER = f"check-{os.getpid()}"


class Reading(NamedTuple):
    """By the agent's code."""

    uuid: str
    total: int
    used: int
    celsius: int
    of_processes: int
    model: str


class Workload:
    def __init__(self, child: subprocess.Popen[str]) -> None:
        self._child = child

    def ask(self, request: str) -> str:
        assert self._child.stdin and self._child.stdout
        print(request, file=self._child.stdin, flush=True)
        if not (answer := self._child.stdout.readline().strip()):
            raise CheckError(f"the workload died at \"{request}\", with status {self._child.wait()}")
        return answer

    def booked(self) -> int:
        if not (answer := self.ask("used")).isdigit():
            raise CheckError(f"the workload cannot use the card: {answer}")
        return int(answer)


class Card:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.idle = self.read()
        self.limited = {"LD_PRELOAD": str(bench.limiter), "CUDA_VISIBLE_DEVICES": self.idle.uuid,
                        "GPUSHARE_LIMITS": f"container={CONTAINER},{self.idle.uuid}={SHARE}Mi"}

    def read(self) -> Reading:
        if not (lines := run(self._bench.build / "bin/nvml-reading").splitlines()):
            raise CheckError("the agent's code sees no card")
        uuid, total, used, celsius, of_processes, model = lines[0].split(",", 5)
        return Reading(uuid, int(total), int(used), int(celsius), int(of_processes), model)

    def smi(self, field: str, **variables: str) -> str:
        return run("nvidia-smi", f"--id={self.idle.uuid}", f"--query-gpu={field}",
                   "--format=csv,noheader,nounits", **variables).strip()

    @contextmanager
    def start(self, program: Path) -> Iterator[Workload]:
        """It ends by SIGKILL."""
        with subprocess.Popen([program], env=os.environ | self.limited, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            try:
                yield Workload(child)
            finally:
                child.kill()
        time.sleep(1)  # The driver frees a dead process's memory in its own time.


def check(bench: Bench) -> None:
    card = Card(bench)
    print(f"{card.idle.model}, driver {card.smi('driver_version')}")
    programs = bench.workloads()
    try:
        _check_readings(bench, card, programs[0])
        _check_processes(bench, card, programs[0])
        _check_resets(bench, card, programs[0])
        for program in programs:
            _check_kinds(bench, card, program)
    finally:
        Path(f"/dev/shm/gpushare-{CONTAINER}").unlink(missing_ok=True)


def _check_readings(bench: Bench, card: Card, program: Path) -> None:
    with card.start(program) as workload:
        context, real = workload.booked(), card.read().used - card.idle.used
        bench.expect(abs(context - real) <= TOLERANCE, "a context is charged what it takes",
                     f"{context} MiB for {real}")
        workload.ask(f"plain {PIECE}")
        reading = card.read()
        for field, ours, within in [("memory.total", reading.total, 1), ("memory.used", reading.used, 8),
                                    ("temperature.gpu", reading.celsius, 5)]:
            theirs = card.smi(field)
            bench.expect(theirs.isdigit() and abs(int(theirs) - ours) <= within,
                         f"the agent reads {field} as nvidia-smi does", f"{ours} and {theirs}")
        seen = reading.of_processes - card.idle.of_processes
        bench.expect(abs(seen - real - PIECE) <= TOLERANCE, "the agent sees the process's memory",
                     f"{seen} MiB")
        shown = card.smi("memory.total", **card.limited), workload.ask("total")
        bench.expect(shown == (str(SHARE),) * 2, "nvidia-smi and CUDA show the share as the card", shown)


def _check_processes(bench: Bench, card: Card, program: Path) -> None:
    with card.start(program) as survivor:
        with card.start(program) as victim:
            answers = [victim.ask(f"plain {PIECE}"), survivor.ask(f"plain {PIECE}")]
        answers.append(survivor.ask(f"plain {PIECE}"))
        bench.expect(answers == ["ok", "full", "ok"], "processes share the limit, until one is killed",
                     answers)


def _check_resets(bench: Bench, card: Card, program: Path) -> None:
    """The second round resets a context that came back by itself, with whatever calls the runtime chose."""
    with card.start(program) as workload:
        context = workload.booked()
        workload.ask(f"plain {PIECE}")
        for turn in ("first", "second"):
            answers = [workload.ask(request) for request in ("reset", f"plain {PIECE}", f"plain {PIECE}")]
            booked = workload.booked()
            bench.expect(answers == ["ok", "ok", "full"] and booked == context + PIECE,
                         f"the {turn} cudaDeviceReset gives the memory back, and the new context is charged",
                         f"{answers}, {booked} MiB charged for a context of {context} and {PIECE} more")


def _check_kinds(bench: Bench, card: Card, program: Path) -> None:
    with card.start(program) as workload:
        for kind in KINDS:
            before, booked_before = card.read().used, workload.booked()
            answers = [workload.ask(f"{kind} {PIECE}"), workload.ask(f"{kind} {PIECE}")]
            real, booked = card.read().used - before, workload.booked() - booked_before
            answers.append(workload.ask("free"))
            # Managed memory is charged in full, wherever it lies.
            is_exact = kind == "managed" or abs(booked - real) <= TOLERANCE
            bench.expect(answers == ["ok", "full", "ok"] and is_exact and workload.booked() == booked_before,
                         f"{program.name}: {kind} memory is given, refused and refunded",
                         f"{answers}, {booked} MiB charged for {real}")
        answer = workload.ask("graph 16")
        bench.expect(answer == "ok", f"{program.name}: a captured graph allocates and runs", answer)
