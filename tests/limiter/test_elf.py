"""What the library asks of an image, and what it brings into every program there."""

import re
import subprocess

from devcluster.project import ROOT
from probe import limiter


def read(*command):
    return subprocess.run([*command, limiter()], capture_output=True, text=True, check=True).stdout


def symbols(which):
    return set(read("nm", "--dynamic", "--just-symbols", which).split())


def test_it_needs_only_the_libc_of_2012():
    needed = re.findall(r"\(NEEDED\).*\[(?!ld-linux)(.+)\]", read("readelf", "--dynamic"))
    assert set(needed) == {"libc.so.6"}
    versions = re.findall(r"Name: (\S+)", read("readelf", "--version-info"))
    assert versions
    for version in versions:
        assert (minor := re.fullmatch(r"GLIBC_2\.(\d+)(\.\d+)?", version)) and int(minor[1]) <= 17, version
    assert "PATH" not in read("readelf", "--dynamic")


def test_it_is_linked_to_nothing_that_an_old_glibc_keeps_outside_libc():
    names = {symbol.split("@")[0] for symbol in symbols("--undefined-only")}
    assert {name for name in names if name.startswith(("dl", "pthread_"))} == {
        "dl_iterate_phdr", "pthread_mutex_init", "pthread_mutex_lock", "pthread_mutex_unlock"}


def test_it_exports_the_hooks_that_it_gives_out_and_nothing_else():
    table = re.findall(r"HOOK\((\w+), (\w*), \d+\)", (ROOT / "agent/limiter/hooks/lookup.cpp").read_text())
    assert symbols("--defined-only") == {"dlsym", *(name + suffix for name, suffix in table)}


def test_it_cannot_take_a_signal_or_start_a_thread():
    assert not [name for name in symbols("--undefined-only") if re.search("sig|pthread_create|clone@", name)]
