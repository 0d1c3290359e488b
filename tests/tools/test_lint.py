"""tools/lint finds the faults that are planted in a small project of the same shape."""

import os
import shutil
import subprocess

import pytest

from devcluster.project import ROOT

CMAKE = """
cmake_minimum_required(VERSION 3.25)
project(planted CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(common common/first.cpp common/second.cpp)
add_library(allocator allocator/ledger.cpp)
"""
PAGE_SETTINGS = {name: (ROOT / name).read_text()
                 for name in ("scheduler/web/.eslintrc.json", "scheduler/web/tsconfig.json")}
NULL_DEREFERENCE = "int second() {\n  int* nowhere = nullptr;\n  return *nowhere;\n}\n"


@pytest.fixture
def lint(tmp_path):
    """Runs tools/lint on a project that is clean but for the files given."""
    project = tmp_path / "a c++ project"
    shutil.copytree(ROOT / "tools", project / "tools")
    for settings in (".clang-format", ".clang-tidy", "setup.cfg"):
        shutil.copy(ROOT / settings, project)
    clean = {"CMakeLists.txt": CMAKE, ".gitignore": "/build/\n/tools/\n",
             "common/first.cpp": "", "common/second.cpp": "", "allocator/ledger.cpp": ""}

    def run(check, files):
        for name, text in (clean | files).items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)
            (project / name).chmod(0o755 if text.startswith("#!") else 0o644)
        return subprocess.run([project / "tools/lint", check], env=os.environ | {"GPUSHARE_BUILD": ""},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return run


FAULTS = [
    ("format", {"common/first.cpp": "int  x ;\n"}, "clang-format-violations"),
    ("tidy", {"common/second.cpp": "typedef int Size;\n"}, "second.cpp:1:1: error: use 'using'"),
    ("tidy", {"common/second.cpp": NULL_DEREFERENCE}, "clang-analyzer-core.NullDereference"),
    ("tidy", {"common/first.cpp": '#include "First.h"\n', "common/First.h": "typedef int Count;\n"},
     "modernize-use-using"),
    ("tidy", {"common/stray.cpp": ""}, "not checked: common/stray.cpp"),
    ("common", {"common/second.cpp": NULL_DEREFERENCE}, "common: FAILED"),
    ("nonesuch", {}, "no target is called nonesuch"),
    ("includes", {"common/first.cpp": '#include "allocator/a.h"\n', "allocator/a.h": ""},
     "common/ must not include allocator/a.h"),
    ("includes", {"agent/main.cpp": '#include "../scheduler/core/a.h"\n', "scheduler/core/a.h": ""},
     "agent/ must not include scheduler/core/a.h"),
    ("includes", {"common/first.cpp": "#include <curl/curl.h>\n"}, "must not reach <curl/curl.h>"),
    ("includes", {"scheduler/core/a.cpp": "#include <thread>\n"}, "must not reach <thread>"),
    ("includes", {"allocator/a.h": '#include "common/log.h"\n', "common/log.h": "#include <spdlog/a.h>\n"},
     "allocator/a.h: allocator/ must not reach <spdlog/a.h>, which common/log.h includes"),
    ("includes", {"agent/core/a.cpp": '#include "agent/app/a.h"\n', "agent/app/a.h": ""},
     "agent/core/ must not include agent/app/a.h"),
    ("includes", {"misc/a.cpp": ""}, "is in no layer"),
    ("shell", {"bench/run": "#!/bin/sh\nrm $1\n"}, "SC2086"),
    ("python", {"tests/test_a.py": "import os\n"}, "F401"),
    ("python", {"bench/run": "#!/usr/bin/python3\ndef untyped():\n    pass\n"}, "no-untyped-def"),
    ("javascript", PAGE_SETTINGS | {"scheduler/web/static/a.js": "const unused = 1;\n"}, "no-unused-vars"),
    ("javascript", PAGE_SETTINGS | {"scheduler/web/static/a.js": "document.title = 1;\n"}, "TS2322"),
    ("workflows", {".github/workflows/a.yml": "on: push\njobs: {a: {steps: [run: ls]}}\n"}, '"runs-on"'),
]


@pytest.mark.parametrize("check, files, finding", FAULTS, ids=[finding for *_, finding in FAULTS])
def test_a_planted_fault_is_found(lint, check, files, finding):
    result = lint(check, files)
    assert result.returncode != 0
    assert finding in result.stdout


def test_a_named_target_is_checked_alone(lint):
    result = lint("allocator", {"common/second.cpp": NULL_DEREFERENCE})
    assert result.returncode == 0, result.stdout
    assert "allocator: clean" in result.stdout


def test_generated_sources_are_made_first_and_are_not_judged(lint):
    result = lint("tidy", {
        "CMakeLists.txt": CMAKE + """
            add_custom_target(generated_sources COMMAND cp ../../common/made.in made.h)
            target_include_directories(common PRIVATE ${PROJECT_BINARY_DIR})""",
        "common/made.in": "typedef int Count;\n",
        "common/first.cpp": '#include "made.h"\n'})
    assert result.returncode == 0, result.stdout
