"""Runs the kubectl plugin for the audience."""

import os
import subprocess

from devcluster.control_plane import ControlPlane
from devcluster.errors import ClusterError
from devcluster.plugin import search_path
from tour import screen


class Plugin:
    def __init__(self, plane: ControlPlane) -> None:
        self._environment = os.environ | {"PATH": search_path(), "KUBECONFIG": str(plane.admin_kubeconfig)}

    def show(self, *arguments: str) -> None:
        """It writes straight to our output, and so draws bars if that is a terminal."""
        command = ["kubectl", "gpushare", *arguments]
        screen.prompt(" ".join(command))
        if subprocess.run(command, env=self._environment).returncode != 0:
            raise ClusterError(f"{' '.join(command)} failed")
