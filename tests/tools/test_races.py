"""The sieve for ThreadSanitizer's reports keeps a race of ours, even on a thread of gRPC's."""

import pytest

from checks.races import own_faults

STRING = "std::string::size() /usr/include/c++/12/bits/basic_string.h:234 (gpushare-agent+0x1)"
HANDLER = "gpushare::agent::Admissions::allocate() /src/agent/app/admissions.cpp:90 (gpushare-agent+0x2)"
MESSAGE = "v1::PodList::Clear() /src/build/agent/kubelet/generated/pod_resources.pb.h:7 (gpushare-agent+0x3)"
LIBRARY = "grpc_slice_buffer_swap <null> (libgrpc.so.29+0x4)"


def report(*stacks):
    accesses = ["  Write of size 8:\n" + "".join(f"    #{i} {frame}\n" for i, frame in enumerate(stack))
                for stack in stacks]
    return ("WARNING: ThreadSanitizer: data race (pid=1)\n" + "\n".join(accesses)
            + f"\n  Thread T1 created by main thread at:\n    #0 {HANDLER}\n\nSUMMARY: data race")


@pytest.mark.parametrize("first, second, is_ours", [
    ([STRING, HANDLER, LIBRARY], [STRING, HANDLER], True),
    ([LIBRARY], [HANDLER], True),
    ([LIBRARY, HANDLER], [LIBRARY], False),
    ([STRING, MESSAGE, HANDLER], [], False)])
def test_a_race_is_ours_if_either_access_is(first, second, is_ours):
    found = report(first, second)
    assert own_faults(f"a log line\n{found}\n{report([LIBRARY], [LIBRARY])}\n") == [found] * is_ours
