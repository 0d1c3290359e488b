"""Writes the tour: with colour and pauses on a terminal, plainly and at once in a pipe."""

import os
import sys
import textwrap
import time
from enum import Enum

WIDTH = 96


class Ink(Enum):
    BOLD = 1
    FAINT = 2
    YELLOW = 33


def paint(text: str, ink: Ink) -> str:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\033[{ink.value}m{text}\033[0m" if coloured else text


def heading(text: str) -> None:
    _pause(1.5)
    print(f"\n{paint(text, Ink.BOLD)}", flush=True)


def line(text: str = "") -> None:
    print(f"  {text}".rstrip(), flush=True)


def step(text: str) -> None:
    _pause(0.6)
    line(text)


def prompt(command: str) -> None:
    print(paint(f"$ {command}", Ink.FAINT), flush=True)


def quote(text: str) -> None:
    """Shows words from the cluster, as text and nothing more."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    for part in textwrap.wrap(printable, WIDTH - 6, break_on_hyphens=False):
        line(f"    {paint(part, Ink.YELLOW)}")


def _pause(seconds: float) -> None:
    if sys.stdout.isatty():
        time.sleep(seconds)
