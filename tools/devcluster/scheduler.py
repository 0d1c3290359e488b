"""Runs the gpushare-scheduler binary."""

from collections.abc import Mapping
from pathlib import Path

from devcluster.process import Command
from devcluster.service import Service

PROGRAM = "gpushare-scheduler"


class Scheduler(Service):
    def __init__(self, folder: Path, *arguments: str | Path,
                 env: Mapping[str, str] | None = None, launcher: Command = ()) -> None:
        super().__init__(PROGRAM, folder, *arguments, env=env, launcher=launcher)
