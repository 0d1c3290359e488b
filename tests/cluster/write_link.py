"""The connection through a FaultProxy that carries the scheduler's writes."""

from devcluster.waiting import wait_for


def find_write_link(cluster, proxy):
    """Has the scheduler write, and returns the connection that the bytes took."""
    before = {link: link.requests.bytes_received for link in proxy.links}
    cluster.settle()
    return max(proxy.links, key=lambda link: link.requests.bytes_received - before.get(link, 0))


def create_and_wait_until_sent(cluster, link, wanted):
    sent = link.requests.bytes_received
    created = cluster.create(wanted)
    wait_for(lambda: link.requests.bytes_received > sent, "the bind to be sent")
    return created
