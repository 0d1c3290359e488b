# shellcheck shell=bash
# Sourced by the commands in this folder, which then run in the repository's root.

script=$(realpath "$0")
root=$(dirname "$(dirname "$script")")
build=$(realpath --canonicalize-missing "${GPUSHARE_BUILD:-$root/build}")
cd -P "$root" || exit

export GPUSHARE_BIN=$build/bin PYTHONPATH=$root/tools

# Prints the comment at the top of the command.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$script"
}

fail() {
  echo "tools/${script##*/}: $1" >&2
  exit "${2:-1}"
}

refuse() {
  fail "$1 (see --help)" 2
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The system's Python, not the first on PATH: that is the one that sees apt's modules.
python() {
  /usr/bin/python3 "$@"
}

# configure FOLDER [OPTION...]; a folder that someone has set up for Make stays so.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S . -B "$1" "${@:2}" >/dev/null
}

# compile FOLDER [TARGET...]; unlike `cmake --build`, it stops when the calling script is killed.
compile() {
  local builder
  builder=$(sed -n 's/^CMAKE_MAKE_PROGRAM:[A-Z]*=//p' "$1/CMakeCache.txt")
  setpriv --pdeathsig TERM -- "$builder" -C "$1" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}"
}

# timed NAME COMMAND...
timed() {
  local started=$SECONDS
  echo "== $1"
  "${@:2}"
  echo "== $1: passed in $((SECONDS - started)) s"
}
