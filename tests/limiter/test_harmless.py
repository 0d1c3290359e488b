"""What the limiter must leave as it is."""

import re
import subprocess

import pytest

from probe import GIB, built_library

PRELUDE = "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <stdio.h>\n"


@pytest.fixture
def build(tmp_path):
    def compile_c(name, source, *options):
        subprocess.run(["cc", "-o", tmp_path / name, "-x", "c", "-", "-x", "none", "-Wl,--no-as-needed",
                        *options], input=PRELUDE + source, text=True, check=True)
        return tmp_path / name

    return compile_c


def test_a_program_without_cuda_sees_nothing_of_it(container):
    result = container.run("/bin/sh", "-c", "cat /proc/self/maps; ls -l /proc/self/fd",
                           GPUSHARE_LIMITS=container.environment["GPUSHARE_LIMITS"] + ",nonsense")
    assert "libgpushare-limit.so" in result.stdout
    assert "libcuda" not in result.stdout
    assert (result.returncode, result.stderr, container.ledger.exists()) == (0, "", False)


def test_a_program_starts_where_there_is_only_libc_and_the_loader(container, tmp_path):
    """Empty files hide the system's other libraries, which takes no privilege."""
    cache = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True).stdout
    for name in set(re.findall(r"^\t(lib\S+)", cache, re.MULTILINE)) - {"libc.so.6"}:
        (tmp_path / name).touch()
    assert (tmp_path / "libdl.so.2").exists()
    result = container.run("/bin/sh", "-c", "cat /proc/self/maps", LD_LIBRARY_PATH=str(tmp_path))
    assert (result.returncode, result.stderr) == (0, "")
    assert "libgpushare-limit.so" in result.stdout


def test_a_later_librarys_own_dlsym_still_gets_its_calls(container, build):
    wrapper = build("wrapper.so", "void* dlsym(void* library, const char* name) { return (void*)name; }",
                    "-shared", "-fPIC")
    program = build("program", 'int main(void) { puts(dlsym(RTLD_DEFAULT, "wrapped")); }', wrapper)
    assert container.run(program).stdout == "wrapped\n"


def test_rtld_next_and_rtld_default_are_answered_from_the_callers_place(container, build):
    last = build("last.so", "int which(void) { return 2; }", "-shared", "-fPIC")
    wrapper = build("wrapper.so", """
        int which(void) { void* next = dlsym(RTLD_NEXT, "which"); return next == which ? 0 : 1; }
        """, "-shared", "-fPIC")
    plugin = build("plugin.so", """
        int private_to_plugin;
        int sees_itself(void) { return dlsym(RTLD_DEFAULT, "private_to_plugin") != NULL; }
        """, "-shared", "-fPIC")
    program = build("program", """
        int which(void);
        int main(int argc, char** argv) {
          int (*sees_itself)(void) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "sees_itself");
          printf("%d %d", which(), sees_itself());
        }""", wrapper, last)
    assert container.run(program, plugin).stdout == "1 1"


def test_dlsym_finds_no_more_and_no_less_than_without_it(container, build, tmp_path):
    old_driver = build("libcuda.so.1", "int cuMemAlloc_v2(void) { return 0; }", "-shared", "-fPIC",
                       "-Wl,-soname,libcuda.so.1")
    namesake = build("namesake.so", "int cuMemAlloc_v2(void) { return 7; }", "-shared", "-fPIC")
    program = build("program", r"""
        void look(void* library, const char* name) {
          Dl_info found = {"none"};
          void* address = dlsym(library, name);
          const char* error = dlerror();
          if (address) dladdr(address, &found);
          printf("%s %d\n", found.dli_fname, error != NULL);
        }
        int main(int argc, char** argv) {
          look(RTLD_DEFAULT, "cuMemAlloc_v2");
          look(dlopen(argv[2], RTLD_NOW), "cuMemAlloc_v2");
          void* driver = dlopen(argv[1], RTLD_NOW);
          look(driver, "cuMemAllocAsync");
          look(dlopen(argv[2], RTLD_NOW), "cuMemAlloc_v2");
          look(driver, "cuMemAlloc_v2");
        }""")
    assert container.run(program, old_driver, namesake).stdout.splitlines() == [
        "none 1", f"{namesake} 0", "none 1", f"{namesake} 0", f"{container.environment['LD_PRELOAD']} 0"]


def test_a_launch_goes_straight_to_the_driver(container, build):
    driver = built_library("stand-ins/libcuda.so.1")
    program = build("program", r"""
        int cuLaunchKernel(void), cuGetProcAddress(const char*, void**, int, unsigned long);
        int main(void) {
          void* ways[] = {cuLaunchKernel, dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel"), NULL};
          cuGetProcAddress("cuLaunchKernel", &ways[2], 12000, 0);
          Dl_info found;
          for (int way = 0; way < 3; ++way) dladdr(ways[way], &found), puts(found.dli_fname);
        }""", driver, "-fPIE", "-pie")
    assert container.run(program).stdout.split() == [str(driver)] * 3


@pytest.mark.parametrize("way", ["cuGetProcAddress", "cuGetProcAddress_v2"])
def test_a_signature_newer_than_the_hooks_is_left_to_the_driver(container, way):
    probe = container.start(way)
    assert probe.is_refused("cuMemAlloc@98000", [0], 4 * GIB)
    assert probe.call("cuMemAlloc@99000", [0], 4 * GIB) == [1, 0]


def test_with_no_limits_it_limits_nothing(container):
    probe = container.start(GPUSHARE_LIMITS="")
    probe.allocate(16 * GIB)
    assert probe.free_and_total() == (0, 16 * GIB)
    assert probe.kill() == ""
