"""The scheduler needs each right that the manifests grant. A missing one is named, and waited for."""

from contextlib import contextmanager

import pytest

from cluster import logged_errors, wait_for_metric, wait_not_ready
from devcluster.manifests import NAMESPACE, SCHEDULER
from devcluster.objects import node, pod, resource
from devcluster.waiting import wait_for

ERRORS = "gpushare_api_errors_total"


def is_allowed(api, verb, name, group):
    kind, _, subresource = name.partition("/")
    review = api.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": {
        "user": f"system:serviceaccount:{NAMESPACE}:{SCHEDULER}",
        "resourceAttributes": {"verb": verb, "group": group, "resource": kind, "subresource": subresource}}})
    return review["status"]["allowed"]


@contextmanager
def without_right(api, verb, name, group=""):
    role = api.read(resource("rbac.authorization.k8s.io/v1", "ClusterRole", SCHEDULER))
    others = [rule | {"resources": [each_name], "verbs": [each_verb]}
              for rule in role["rules"] for each_name in rule["resources"] for each_verb in rule["verbs"]
              if (each_verb, each_name) != (verb, name)]
    api.patch(role, {"rules": others})
    try:
        wait_for(lambda: not is_allowed(api, verb, name, group), "the right to be gone")
        yield
    finally:
        api.patch(role, {"rules": role["rules"]})
        wait_for(lambda: is_allowed(api, verb, name, group), "the right to be back")


def denial(verb, name):
    return f'cannot {verb} resource "{name}"'


def assert_one_error(scheduler, naming):
    [error] = logged_errors(scheduler)
    assert naming in error


@pytest.mark.parametrize("verb, name", [("list", "pods"), ("watch", "nodes")])
def test_without_the_right_to_read_it_is_not_ready(cluster, verb, name):
    with without_right(cluster.api, verb, name):
        scheduler = cluster.launch_scheduler("--kubeconfig", cluster.kubeconfig())
        wait_not_ready(scheduler, denial(verb, name))
        wait_for_metric(scheduler, ERRORS, at_least=2, code="403")
        assert_one_error(scheduler, denial(verb, name))
    scheduler.wait_ready()
    cluster.assert_scheduler_works()


def test_without_the_right_to_bind_the_pods_say_so(cluster):
    _, *pods = cluster.create(node("gpu-1", [16]), pod("first", 8), pod("second", 8))
    with without_right(cluster.api, "create", "pods/binding"):
        scheduler = cluster.start_scheduler()
        for each in pods:
            cluster.waits(each, denial("create", "pods/binding"), reason="SchedulerError")
        wait_for_metric(scheduler, ERRORS, at_least=4, code="403")
        assert_one_error(scheduler, denial("create", "pods/binding"))
    for each in pods:
        cluster.bound(each)


@pytest.mark.parametrize("verb, name, group", [("patch", "pods/status", ""),
                                               ("create", "events", "events.k8s.io")])
def test_without_the_right_to_explain_it_still_binds(cluster, verb, name, group):
    cluster.create(pod("huge", 17), pod("huger", 18))
    with without_right(cluster.api, verb, name, group):
        scheduler = cluster.start_scheduler()
        wait_for_metric(scheduler, ERRORS, at_least=2, code="403")
        cluster.assert_scheduler_works()
        assert_one_error(scheduler, denial(verb, name))
