"""Child programs that never outlive their parent."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from devcluster.errors import ClusterError
from devcluster.waiting import wait_for

Command = Sequence[str | Path]


class Process:
    """A running program, with its output in a new file in `folder`.

    The kernel kills it when the thread that started it ends, so start it from the main thread.
    """

    def __init__(self, name: str, command: Command, folder: Path,
                 env: Mapping[str, str] | None = None) -> None:
        self.name = name
        with tempfile.NamedTemporaryFile(
                dir=folder, prefix=f"{name}-", suffix=".log", delete=False) as log:
            self.log_file = Path(log.name)
            # In a session of its own it misses Ctrl-C, and is stopped in order by its owner.
            self._child = subprocess.Popen(
                _tied_to_parent(command), env=env, start_new_session=True,
                stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def send_signal(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def wait(self, timeout: float = 60) -> int:
        return self._child.wait(timeout)

    def terminate(self) -> int:
        self._child.terminate()
        return self.wait()

    def kill(self) -> None:
        self._child.kill()
        self.wait()

    def wait_until(self, condition: Callable[[], object], what: str, timeout: float = 120) -> None:
        """Waits for `condition`, but not for a dead program. A failure shows the log's end."""
        def reached() -> object:
            if not self.running:
                raise ClusterError(f"exited with status {self._child.returncode}")
            return condition()

        try:
            wait_for(reached, what, timeout)
        except ClusterError as error:
            tail = "\n".join(self.log().splitlines()[-10:])
            raise ClusterError(f"{self.name}: {error}\n{tail}") from None


def run(command: Command) -> str:
    """Runs a short command to its end and returns its output."""
    result = subprocess.run(
        _tied_to_parent(command), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode != 0:
        raise ClusterError(f"{os.path.basename(command[0])} failed: {result.stderr.strip()}")
    return result.stdout


def flags(**values: object) -> list[str]:
    """Turns `cert_dir="x"` into `--cert-dir=x`."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


def require_isolation(what: str) -> None:
    if not os.environ.get("GPUSHARE_ISOLATED"):
        raise ClusterError(f"{what} needs root and namespaces of its own: run this under tools/isolated")


def _tied_to_parent(command: Command) -> Command:
    return ["setpriv", "--pdeathsig", "KILL", "--", *command]
