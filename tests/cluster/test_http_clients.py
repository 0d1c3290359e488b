"""Slow or many HTTP clients hold up neither a bind nor a probe."""

import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

from devcluster.objects import node, pod
from devcluster.ports import LOOPBACK


def connect(scheduler, sending):
    client = socket.create_connection((LOOPBACK, scheduler.port))
    client.sendall(sending)
    return client


def is_unanswered(client):
    poll = select.poll()
    poll.register(client, select.POLLIN)
    return not poll.poll(0)


def test_probes_and_binds_do_not_wait_for_clients_that_stall(cluster):
    scheduler = cluster.start_scheduler()
    with ExitStack() as stack:
        stalled = [stack.enter_context(connect(scheduler, sending))
                   for sending in [b"", b"GET /metrics HTTP/1.1\r\n"] * 200]
        assert [scheduler.get(path).status for path in ("/healthz", "/readyz", "/metrics")] == [200] * 3
        assert is_unanswered(stalled[-1]), "the probes have waited for the time-out of those before them"
        cluster.assert_scheduler_works()


def test_a_crowd_gets_whole_replies_while_pods_are_bound(cluster):
    cluster.api.create_all(node(f"gpu-{i}", [16] * 8) for i in range(20))
    scheduler = cluster.start_scheduler()
    done = Event()

    def poll(path):
        statuses = {scheduler.get(path).status}
        while not done.is_set():
            statuses.add(scheduler.get(path).status)
        return statuses

    with ThreadPoolExecutor(16) as crowd:
        seen = crowd.map(poll, ["/metrics", "/snapshot.json", "/healthz", "/readyz"] * 4)
        try:
            for each in cluster.api.create_all(pod(f"pod-{i}", 1) for i in range(20)):
                cluster.bound(each)
        finally:
            done.set()
    assert list(seen) == [{200}] * 16
    scheduler.wait_until(lambda: scheduler.metrics().total("gpushare_card_allocated_units") == 20,
                         "the metrics to catch up")
