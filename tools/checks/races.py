"""Picks this project's own faults out of ThreadSanitizer's reports, which it reads from standard input.

Debian's gRPC is not built for ThreadSanitizer, which so misses its locks and reports thousands of races in
it. A suppression would also hide every race of the handlers that gRPC calls.
"""

import re
import sys

REPORT = re.compile(r"^WARNING: ThreadSanitizer: .*?^SUMMARY: .*?$", re.MULTILINE | re.DOTALL)
OURS = re.compile(r"\b(?:agent|allocator|common|kubeclient)/(?!\S*generated/)[\w/]+\.(?:cpp|h):\d+")
GRPC = re.compile(r"lib(?:grpc|gpr|absl|protobuf|upb)|include/(?:grpc|absl|google)|/generated/")


def is_in_our_code(stack: str) -> bool:
    """By its innermost frame that is either ours or gRPC's."""
    ours, grpc = OURS.search(stack), GRPC.search(stack)
    return ours is not None and (grpc is None or ours.start() < grpc.start())


def own_faults(log: str) -> list[str]:
    """A report begins with the stacks of the two accesses."""
    return [report for report in REPORT.findall(log) if any(map(is_in_our_code, report.split("\n\n")[:2]))]


if __name__ == "__main__":
    sys.exit("\n\n".join(own_faults(sys.stdin.read())) or None)
