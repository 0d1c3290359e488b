"""What the benchmarks' command lines have in common."""

import argparse
import math
import sys
from collections.abc import Callable

from devcluster.errors import ClusterError

_PROGRAMS = "It builds nothing: it runs the programs in build/bin, or in the folder that GPUSHARE_BIN names."


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(f"bench/{name}", description=description, epilog=_PROGRAMS)


def add_count(parser: argparse.ArgumentParser, flag: str, default: int, meaning: str) -> None:
    parser.add_argument(flag, type=count, default=default, metavar="N", help=f"{meaning} (default {default})")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def factor(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return float(text)


def execute(parser: argparse.ArgumentParser, main: Callable[[argparse.Namespace], None]) -> None:
    """A failure of the cluster or of a file ends the command with a message, not a traceback."""
    try:
        main(parser.parse_args())
    except (ClusterError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
