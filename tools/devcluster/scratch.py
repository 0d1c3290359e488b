"""A private folder, in memory where there is room, that never outlives its owner."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_MEMORY = "/dev/shm"
# A container's /dev/shm is often 64 MiB, less than etcd allocates at start.
_ROOM_NEEDED = 1 << 30


@contextmanager
def scratch_folder() -> Iterator[Path]:
    in_memory = os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free >= _ROOM_NEEDED
    folder = tempfile.mkdtemp(prefix="devcluster-", dir=_MEMORY if in_memory else None)
    # The janitor acts when its input closes, which also happens if this process is killed.
    janitor = ["sh", "-c", 'read -r _; rm -rf "$0"', folder]
    with subprocess.Popen(janitor, stdin=subprocess.PIPE, start_new_session=True):
        yield Path(folder)
