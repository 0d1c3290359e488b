"""A bad network or a restarting API server delays pods, and never overfills a card."""

import signal

import pytest

from cluster import logged_errors, wait_for_metric, wait_not_ready
from devcluster.objects import node, pod
from devcluster.pods import node_of
from devcluster.waiting import wait_for
from write_link import create_and_wait_until_sent, find_write_link

ATTEMPTS = "gpushare_schedule_attempts_total"
ALLOCATED = "gpushare_card_allocated_units"
ERRORS = "gpushare_api_errors_total"


def test_binds_that_are_not_yet_confirmed_hold_their_cards(proxy, cluster):
    cluster.create(node("gpu-1", [16, 16]))
    scheduler = cluster.start_scheduler("--request-timeout", "60", port=proxy.port)
    writes = find_write_link(cluster, proxy)
    refused = scheduler.metrics().total(ATTEMPTS, result="unschedulable")
    writes.requests.hold()
    cluster.api.create_all(pod(f"pod-{i}", 6) for i in range(20))
    wait_for_metric(scheduler, ATTEMPTS, at_least=refused + 16, result="unschedulable")
    assert cluster.used() == [0, 0]

    writes.requests.release()
    wait_for_metric(scheduler, ATTEMPTS, at_least=4, result="scheduled")
    cluster.settle()
    assert cluster.used() == [12, 12]


def test_a_burst_of_binds_shares_one_connection(proxy, cluster):
    cluster.create(node("gpu-1", [80]))
    cluster.api.create_all(pod(f"pod-{i}", 1) for i in range(80))
    cluster.start_scheduler(port=proxy.port)
    wait_for(lambda: cluster.used() == [80], "all pods to be bound")
    assert len([link for link in proxy.links if link.requests.bytes_received > 10_000]) == 1


def test_a_pod_deleted_while_the_watch_expired_frees_its_share(proxy, cluster):
    _, holder = cluster.create(node("gpu-1", [16]), pod("holder", 16))
    scheduler = cluster.start_scheduler(port=proxy.port)
    cluster.bound(holder)
    waiting = cluster.create(pod("waiting", 16))
    cluster.still_waits(waiting)

    old_links = list(proxy.links)
    for link in old_links:
        link.silence()
    cluster.api.delete(holder)
    # A new API server has no history, so it answers the old resourceVersion with a real 410.
    cluster.plane.api_server.kill()
    cluster.plane.start_api_server()
    for link in old_links:
        link.cut()

    assert cluster.card_for(waiting) == ("gpu-1", 0)
    wait_for_metric(scheduler, "gpushare_watch_restarts_total", resource="pods", reason="gone")
    assert scheduler.metrics().total(ALLOCATED) == sum(cluster.used()) == 16


def list_calls(cluster):
    return cluster.plane.metrics().total(
        "apiserver_request_total", resource="pods", verb="LIST", scope="cluster")


def test_a_silent_watch_is_given_up_and_resumed_without_a_list(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler("--watch-timeout", "3", port=proxy.port)
    cluster.settle()
    lists = list_calls(cluster)
    writes = find_write_link(cluster, proxy)
    for link in proxy.links:
        if link is not writes:
            link.silence()
    assert cluster.card_for(cluster.create(pod("unseen", 4))) == ("gpu-1", 0)
    assert list_calls(cluster) == lists


def test_a_bind_on_a_dead_connection_is_repeated_on_a_new_one(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    scheduler = cluster.start_scheduler("--request-timeout", "2", port=proxy.port)
    find_write_link(cluster, proxy).silence()
    placed = cluster.bound(cluster.create(pod("ten", 10)))

    cluster.waits(cluster.create(pod("eight", 8)), "the largest free share is 6,")
    cluster.event(placed, "Scheduled")
    metrics = scheduler.metrics()
    assert metrics.total(ERRORS) >= 1
    assert (metrics.total(ATTEMPTS, result="scheduled"), metrics.total(ALLOCATED)) == (1, 10)
    assert len(cluster.events(placed, "Scheduled")) == 1


def test_a_bind_that_landed_unheard_keeps_its_card(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    scheduler = cluster.start_scheduler("--request-timeout", "2", port=proxy.port)
    writes = find_write_link(cluster, proxy)
    writes.requests.hold()
    first = create_and_wait_until_sent(cluster, writes, pod("first", 10))
    refused = scheduler.metrics().total(ATTEMPTS, result="unschedulable")
    second = cluster.create(pod("second", 10, priorityClassName="system-cluster-critical"))
    wait_for_metric(scheduler, ATTEMPTS, at_least=refused + 1, result="unschedulable")

    # The bind lands, but neither its reply nor the watch says so. Its repeat is refused.
    deaf_links = list(proxy.links)
    for link in deaf_links:
        link.replies.hold()
    writes.requests.release()
    cluster.bound(first)
    wait_for_metric(scheduler, ERRORS, verb="POST", code="409")
    for link in deaf_links:
        link.replies.release()
    cluster.still_waits(second)
    assert cluster.used() == [10]


def test_a_late_bind_misses_a_new_pod_of_the_same_name(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    scheduler = cluster.start_scheduler("--request-timeout", "60", port=proxy.port)
    writes = find_write_link(cluster, proxy)
    writes.requests.hold()
    cluster.api.delete(create_and_wait_until_sent(cluster, writes, pod("web-0", 16)))
    too_large = cluster.create(pod("web-0", 17))
    writes.requests.release()
    wait_for_metric(scheduler, ERRORS, verb="POST", code="409")
    cluster.waits(too_large)
    cluster.bound(cluster.create(pod("next", 16)))


def test_sigterm_finishes_the_binds_in_flight(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    scheduler = cluster.start_scheduler(port=proxy.port)
    writes = find_write_link(cluster, proxy)
    writes.requests.hold()
    in_flight = create_and_wait_until_sent(cluster, writes, pod("in-flight", 4))

    scheduler.send_signal(signal.SIGTERM)
    wait_not_ready(scheduler, "")
    too_late = cluster.create(pod("too-late", 4))
    assert scheduler.running
    writes.requests.release()
    assert scheduler.wait() == 0
    assert [node_of(cluster.api.read(each)) for each in (in_flight, too_late)] == ["gpu-1", None]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_a_signal_ends_the_wait_for_an_unreachable_server(proxy, cluster, number):
    proxy.go_down()
    scheduler = cluster.launch_scheduler("--kubeconfig", cluster.kubeconfig(port=proxy.port))
    wait_not_ready(scheduler, "connect")
    scheduler.send_signal(number)
    assert scheduler.wait() == 0


def test_an_unreachable_server_is_reported_once_and_waited_for(proxy, cluster):
    proxy.go_down()
    scheduler = cluster.launch_scheduler("--kubeconfig", cluster.kubeconfig(port=proxy.port))
    wait_not_ready(scheduler, "connect")
    wait_for_metric(scheduler, ERRORS, at_least=4)
    assert scheduler.get("/healthz").status == 200
    [line] = logged_errors(scheduler)
    assert str(proxy.port) in line

    proxy.come_up()
    scheduler.wait_ready()
    cluster.assert_scheduler_works()


def test_readiness_is_lost_with_the_server_and_returns_with_it(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    scheduler = cluster.start_scheduler(port=proxy.port)
    proxy.go_down()
    wait_not_ready(scheduler, "connect")
    meanwhile = cluster.create(pod("meanwhile", 4))
    proxy.come_up()
    scheduler.wait_ready()
    cluster.bound(meanwhile)
