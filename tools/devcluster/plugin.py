"""Finds the kubectl plugin."""

import os

from devcluster import programs
from devcluster.project import built_program


def search_path() -> str:
    """A PATH that holds kubectl and the plugin."""
    return f"{built_program('kubectl-gpushare').parent}{os.pathsep}{programs.find('kubectl').parent}"
