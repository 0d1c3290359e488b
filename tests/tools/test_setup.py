"""tools/setup, with stand-ins that record what would be done to the machine."""

import os
import subprocess

import pytest

from devcluster.project import ROOT

RECORD = 'echo "${0##*/} $*" >>"$FOLDER/calls"'
STAND_INS = {
    "dpkg-query": 'for last; do :; done; grep -qxF -- "$last" "$FOLDER/missing" || echo installed',
    "apt-get": f'{RECORD}; [ "$1" = update ] || : >"$FOLDER/missing"',
    "sudo": '"$@"',
    **dict.fromkeys(["systemctl", "invoke-rc.d", "update-rc.d"], RECORD),
}


@pytest.fixture
def set_up(tmp_path):
    """Returns what tools/setup printed, and the calls that it made."""
    for name, body in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)

    def run(purpose, missing):
        (tmp_path / "missing").write_text("\n".join(missing))
        (tmp_path / "calls").touch()
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "FOLDER": str(tmp_path)}
        said = subprocess.check_output([ROOT / "tools/setup", purpose], env=env, text=True)
        return said, (tmp_path / "calls").read_text().splitlines()

    return run


def test_a_complete_machine_is_left_alone(set_up):
    assert set_up("test", missing=[]) == ("", [])


def test_only_what_the_purpose_lacks_is_installed(set_up):
    said, (_, install) = set_up("build", missing=["cmake", "libfmt-dev", "prometheus"])
    assert said == "Installing with apt: cmake libfmt-dev\n"
    assert install.startswith("apt-get install") and install.endswith(" cmake libfmt-dev")


def test_prometheus_is_not_left_as_a_service(set_up):
    _, calls = set_up("test", missing=["prometheus"])
    assert calls[2:] in (["systemctl disable --now prometheus"],
                         ["invoke-rc.d prometheus stop", "update-rc.d prometheus disable"])
