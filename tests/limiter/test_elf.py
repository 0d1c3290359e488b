"""What the library asks of an image, and what it brings into every program there."""

import re
import subprocess

from devcluster.project import ROOT
from probe import limiter


def read(*command):
    return subprocess.run([*command, limiter()], capture_output=True, text=True, check=True).stdout


def symbols(which):
    return set(read("nm", "--dynamic", "--just-symbols", which).split())


def test_it_needs_only_the_glibc_of_2012():
    needed = re.findall(r"\(NEEDED\).*\[(?!ld-linux)(.+)\]", read("readelf", "--dynamic"))
    assert set(needed) == {"libc.so.6", "libdl.so.2", "libpthread.so.0"}
    versions = re.findall(r"Name: (\S+)", read("readelf", "--version-info"))
    assert versions
    for version in versions:
        assert (minor := re.fullmatch(r"GLIBC_2\.(\d+)(\.\d+)?", version)) and int(minor[1]) <= 17, version
    assert "PATH" not in read("readelf", "--dynamic")


def test_what_glibc_has_moved_is_not_tied_to_its_new_home():
    moved = re.findall(r"void (\w+)\(\)", (ROOT / "agent/limiter/old_glibc.cpp").read_text())
    assert set(re.findall(r" U (\w+)$", read("nm", "--dynamic"), re.MULTILINE)) == set(moved)


def test_it_exports_the_hooks_that_it_gives_out_and_nothing_else():
    table = re.findall(r"HOOK\((\w+), (\w*), \d+\)", (ROOT / "agent/limiter/hooks/lookup.cpp").read_text())
    assert symbols("--defined-only") == {"dlsym", *(name + suffix for name, suffix in table)}


def test_it_cannot_take_a_signal_or_start_a_thread():
    assert not [name for name in symbols("--undefined-only") if re.search("sig|pthread_create|clone@", name)]
