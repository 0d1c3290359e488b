"""The API server is verified, under the name and by the route that the kubeconfig gives."""

import pytest

from cluster import wait_not_ready
from devcluster.control_plane import SERVER_NAME
from devcluster.fault_proxy import FaultProxy
from devcluster.pki import Authority
from devcluster.ports import LOOPBACK, reserve_port


def under_an_uncertified_name(cluster):
    return cluster.plane.cluster_entry() | {"server": f"https://localhost:{cluster.plane.port}"}


def with_another_authority(cluster):
    stranger = Authority(cluster.folder / "stranger")
    return cluster.plane.cluster_entry() | {"certificate-authority": str(stranger.certificate)}


def with_the_systems_authorities(cluster):
    return {"server": cluster.plane.cluster_entry()["server"]}


def with_a_wrong_server_name(cluster):
    return cluster.plane.cluster_entry() | {"tls-server-name": "localhost"}


@pytest.mark.parametrize("server", [with_another_authority, with_the_systems_authorities,
                                    under_an_uncertified_name, with_a_wrong_server_name])
def test_a_server_that_cannot_be_verified_is_not_used(cluster, server):
    scheduler = cluster.launch_scheduler("--kubeconfig", cluster.kubeconfig(server=server(cluster)))
    wait_not_ready(scheduler, "certificate")


def test_tls_server_name_is_the_name_that_is_verified(cluster):
    cluster.start_scheduler(server=under_an_uncertified_name(cluster) | {"tls-server-name": SERVER_NAME})
    cluster.assert_scheduler_works()


def test_verification_can_be_turned_off(cluster):
    cluster.start_scheduler(server=with_the_systems_authorities(cluster) | {"insecure-skip-tls-verify": True})
    cluster.assert_scheduler_works()


class HttpProxy(FaultProxy):
    """Notes each CONNECT request, and leads it to the API server whatever it asks for."""

    def __init__(self, target_port):
        super().__init__(target_port)
        self.requests = []

    def greet(self, client):
        with client.makefile(newline="\r\n") as lines:
            self.requests.append("".join(iter(lambda: lines.readline().strip(), "")))
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")


@pytest.mark.parametrize("settings", [{}, {"tls-server-name": SERVER_NAME}], ids=["alone", "with a name"])
def test_proxy_url_is_the_only_way_to_the_server(cluster, settings):
    closed_port = reserve_port()
    with HttpProxy(cluster.plane.port) as proxy:
        cluster.start_scheduler(server=cluster.plane.cluster_entry(closed_port) | settings | {
            "proxy-url": f"http://{LOOPBACK}:{proxy.port}"})
        cluster.assert_scheduler_works()
    assert {request.split(" HTTP/")[0] for request in proxy.requests} == {f"CONNECT {LOOPBACK}:{closed_port}"}
    assert not any(cluster.token in request for request in proxy.requests)
