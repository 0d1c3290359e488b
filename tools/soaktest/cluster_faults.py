"""Faults of processes and objects. They block, run one at a time, and strike or raise."""

import signal
import time
from http import HTTPStatus
from random import Random

from devcluster import manifests
from devcluster.objects import resource
from devcluster.waiting import wait_for
from soaktest.stage import Stage
from soaktest.waiting import PATIENCE


def kill_scheduler(stage: Stage, _: Random) -> None:
    """The next one starts once this one's writes have landed. None can know of a write after its list."""
    with stage.handling_scheduler:
        stage.scheduler.kill()
        wait_for(lambda: stage.proxy.idle, "the killed scheduler's calls to end", PATIENCE)
        stage.start_scheduler()


def freeze_scheduler(stage: Stage, dice: Random) -> None:
    """Often for longer than its time-outs."""
    with stage.handling_scheduler:
        scheduler = stage.scheduler
        scheduler.send_signal(signal.SIGSTOP)
        time.sleep(dice.uniform(0.2, 8))
        scheduler.send_signal(signal.SIGCONT)
        scheduler.wait_until(lambda: scheduler.get("/metrics").status == HTTPStatus.OK, "its loop to run")


def restart_api_server(stage: Stage, _: Random) -> None:
    stage.plane.api_server.kill()
    stage.plane.start_api_server()


def restart_etcd(stage: Stage, dice: Random) -> None:
    stage.plane.etcd.kill()
    time.sleep(dice.uniform(0, 3))
    stage.plane.start_etcd()
    stage.plane.etcd.wait_until(lambda: stage.plane.api.answers("/readyz"), "the API server to find it")


def rotate_token(stage: Stage, _: Random) -> None:
    """The new token comes only once the old one has been refused."""
    stage.plane.api.delete(stage.token_secret)
    _wait_for_refusal(stage, HTTPStatus.UNAUTHORIZED)
    stage.issue_token()


def withdraw_permission(stage: Stage, dice: Random) -> None:
    api, lost = stage.plane.api, dice.choice(["pods", "nodes", "pods/binding", "pods/status"])
    role = api.read(resource("rbac.authorization.k8s.io/v1", "ClusterRole", manifests.SCHEDULER))
    api.patch(role, {"rules": [rule | {"resources": kept} for rule in role["rules"]
                               if (kept := [name for name in rule["resources"] if name != lost])]})
    _wait_for_refusal(stage, HTTPStatus.FORBIDDEN)
    time.sleep(dice.uniform(0, 1))
    api.patch(role, {"rules": role["rules"]})


def recreate_node(stage: Stage, dice: Random) -> None:
    """Its pods stay, as when a kubelet registers again before they are collected."""
    node = dice.choice(stage.nodes)
    stage.plane.api.delete(node)
    time.sleep(dice.uniform(0, 1))
    stage.plane.api.create(node)


def _wait_for_refusal(stage: Stage, status: HTTPStatus) -> None:
    before = stage.proxy.statuses[status]
    stage.scheduler.wait_until(lambda: stage.proxy.statuses[status] > before, f"a {status.value}", PATIENCE)
