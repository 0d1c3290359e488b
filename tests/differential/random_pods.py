"""Random uses of the rules that need no storage. Each function adds one rule to a draft."""

from dataclasses import dataclass, field

from devcluster.constraints import HOST, ZONE, away_from, expression, near, on_nodes
from devcluster.objects import container
from random_nodes import NIC, RACK, node_labels, node_selector_term, toleration

NAMESPACES = {"default": {}, "red": {"team": "vision"}, "blue": {"team": "speech"}}
POD_LABELS = {"app": ["web", "db", "cache", "train"], "version": ["1", "2"]}
OVERHEAD = {"cpu": "500m", "memory": "1Gi"}
SANDBOX = "sandbox"


@dataclass
class Draft:
    """A pod in the making. The `sequels` are called with it once it has been created."""

    name: str
    namespace: str
    labels: dict
    spec: dict = field(default_factory=lambda: {"containers": [container()], "initContainers": [],
                                                "affinity": {}, "volumes": []})
    sequels: list = field(default_factory=list)

    def add_container(self, role, **fields):
        apps, inits = self.spec["containers"], self.spec["initContainers"]
        restart = {"restartPolicy": "Always"} if role == "sidecar" else {}
        made = container(f"{role}-{len(apps) + len(inits)}", **restart, **fields)
        (apps if role == "app" else inits).append(made)


def random_draft(dice, name):
    labels = dice.maybe(0.9, {key: dice.choice(values) for key, values in POD_LABELS.items()})
    return Draft(name, dice.pick("default", *NAMESPACES), labels)


def tolerations(dice, draft):
    draft.spec["tolerations"] = dice.several(toleration, 1, 2, 3)


def node_affinity(dice, draft):
    if dice.chance(0.3):
        draft.spec["nodeSelector"] = node_labels(dice)
    if dice.chance(0.85):
        empty = [{}] if dice.chance(0.15) else []
        draft.spec["affinity"] |= on_nodes(*empty, *dice.several(node_selector_term, 1, 1, 2))


def host_ports(dice, draft):
    port = {"containerPort": 80, "hostPort": dice.pick(80, 80, 80, 443, 0),
            **dice.maybe(0.5, {"protocol": dice.pick("TCP", "UDP", "SCTP"),
                               "hostIP": dice.pick("0.0.0.0", "192.0.2.1", "192.0.2.2", "::")})}
    if dice.chance(0.15):
        draft.spec["hostNetwork"] = True
        del port["hostPort"]
    draft.add_container(dice.pick("app", "app", "app", "sidecar", "init"), ports=[port])


def resources(dice, draft, scale=3):
    for _ in range(dice.randint(1, 4)):
        role = dice.pick("app", "sidecar", "init")
        requests = _requests(dice, scale * 2 if role == "init" else scale)
        whole = dice.maybe(0.1, {NIC: str(dice.randint(0, 2)), "hugepages-2Mi": dice.pick("2Mi", "4Mi")})
        draft.add_container(role, resources={"requests": {"cpu": "0", **requests}, "limits": whole})
    if dice.chance(0.3):
        draft.spec["runtimeClassName"] = SANDBOX
    if dice.chance(0.25):
        # The API server wants at least what the containers ask for together.
        draft.spec["resources"] = {"requests": dice.pick({"cpu": f"{2 * scale + 2}"},
                                                         {"memory": f"{4 * scale + 1}Gi"})}


def _requests(dice, scale):
    """In coarse steps, so that many a pod fits exactly."""
    return {**dice.maybe(0.7, {"cpu": f"{500 * dice.randint(0, scale)}m",
                               "memory": f"{dice.randint(0, scale)}{dice.pick('Gi', 'Gi', 'G')}"}),
            **dice.maybe(0.2, {"ephemeral-storage": f"{dice.randint(1, scale + 1)}Gi"})}


def resize_status(dice, placed):
    """What a kubelet reports while a pod's resources differ from its spec."""
    def status_of(each):
        return {"name": each["name"], **dice.maybe(0.8, {"resources": {"requests": _requests(dice, 3)},
                                                         "allocatedResources": _requests(dice, 3)})}

    pending = {"type": "PodResizePending", "status": "True", "reason": dice.pick("Infeasible", "Deferred")}
    return {"containerStatuses": [*map(status_of, placed["spec"]["containers"])],
            "initContainerStatuses": [*map(status_of, placed["spec"].get("initContainers", []))],
            "conditions": [pending] if dice.chance(0.8) else []}


def pod_affinity(dice, draft):
    if dice.chance(0.2):
        # The first of its kind: no placed pod matches, but it may itself.
        draft.labels["app"] = dice.pick("new", "new", "web")
        term = {"topologyKey": _topology(dice), "labelSelector": {"matchLabels": {"app": "new"}}}
        draft.spec["affinity"] |= near(term)
    else:
        draft.spec["affinity"] |= near(*dice.several(_pod_term, 1, 1, 2))


def pod_anti_affinity(dice, draft):
    draft.spec["affinity"] |= away_from(*dice.several(_pod_term, 1, 1, 2))


def narrow_anti_affinity(dice, draft):
    """For placed pods: a few terms that span zones would bar everything."""
    draft.spec["affinity"] |= away_from(_pod_term(dice) | {"topologyKey": dice.pick(HOST, HOST, RACK)})


def topology_spread(dice, draft):
    draft.spec["topologySpreadConstraints"] = [
        _constraint(dice, key) for key in dice.some([HOST, RACK, ZONE])]
    if dice.chance(0.4):
        node_affinity(dice, draft)


def _constraint(dice, key):
    policies = dice.maybe(0.6, {"nodeAffinityPolicy": dice.pick("Honor", "Ignore", "Ignore"),
                                "nodeTaintsPolicy": dice.pick("Honor", "Honor", "Ignore")})
    strictness = {"whenUnsatisfiable": "ScheduleAnyway"} if dice.chance(0.1) else {
        "whenUnsatisfiable": "DoNotSchedule", **dice.maybe(0.3, {"minDomains": dice.pick(2, 3, 4, 8, 9)})}
    return {"topologyKey": key, "maxSkew": dice.pick(1, 1, 2, 4), **strictness, **policies,
            **_pod_selection(dice, "matchLabelKeys")}


def _topology(dice):
    return dice.pick(HOST, HOST, RACK, RACK, ZONE)


def _pod_term(dice):
    namespaces = dice.maybe(0.3, {
        "namespaces": dice.some([*NAMESPACES, "absent"]),
        "namespaceSelector": dice.pick({}, {"matchLabels": {"team": "vision"}},
                                       {"matchExpressions": [expression("team", "Exists")]},
                                       {"matchExpressions": [expression("team", "NotIn", "speech")]})})
    return {"topologyKey": _topology(dice), **namespaces,
            **_pod_selection(dice, dice.pick("matchLabelKeys", "mismatchLabelKeys"))}


def _pod_selection(dice, label_keys):
    if dice.chance(0.05):
        return {}
    apps = dice.some(POD_LABELS["app"])
    selector = dice.pick(
        {}, *[{"matchLabels": {"app": apps[0]}}] * 5,
        *[{"matchExpressions": [each]} for each in (
            expression("app", "In", *apps), expression("app", "NotIn", *apps),
            expression("app", "Exists"), expression("app", "DoesNotExist"))])
    return {"labelSelector": selector, **dice.maybe(0.25, {label_keys: ["version", "absent"]})}
