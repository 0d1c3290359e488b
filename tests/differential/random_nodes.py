"""Random nodes, and the selectors and tolerations that refer to them."""

from devcluster.constraints import HOST, ZONE, expression, node_term
from devcluster.objects import node

NODE_NAMES = [f"node-{index}" for index in range(32)]
RACK = "example.test/rack"
REGION = "topology.kubernetes.io/region"
BETA_ZONE = "failure-domain.beta.kubernetes.io/zone"
BETA_REGION = "failure-domain.beta.kubernetes.io/region"
NIC = "example.test/nic"

ZONES = ["a", "b", "c"]
REGIONS = ["north", "south"]
LABEL_VALUES = {
    ZONE: ZONES,
    REGION: REGIONS,
    RACK: [f"r{index}" for index in range(8)],
    "model": ["t4", "a100", ""],
    "cores": ["8", "016", "40", "108", "many"],
}
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]


def random_node(dice, name):
    labels = dice.maybe(0.85, {key: dice.choice(values) for key, values in LABEL_VALUES.items()})
    if dice.chance(0.1):
        labels = {key: value for key, value in labels.items() if key not in (ZONE, REGION)}
    labels |= dice.maybe(0.15, {BETA_ZONE: dice.choice(ZONES), BETA_REGION: dice.choice(REGIONS)})
    made = node(name, labels=labels, allocatable=_allocatable(dice), unschedulable=dice.chance(0.12),
                taints=[_taint(dice, key) for key in ("sku", "spot") if dice.chance(0.15)])
    if dice.chance(0.05):
        del made["metadata"]["labels"][HOST]
    return made


def _allocatable(dice):
    return {"cpu": dice.pick(4, "7500m", 8, 12), "memory": dice.pick("8Gi", "12G", "16Gi"),
            "pods": dice.pick(4, 5, *[110] * 10),
            **dice.maybe(0.8, {"ephemeral-storage": "8Gi", "hugepages-2Mi": "8Mi", NIC: dice.randint(0, 4)})}


def _taint(dice, key):
    return {"key": key, "value": dice.pick("", "gpu"), "effect": dice.choice(EFFECTS)}


def toleration(dice):
    effect = dice.pick("", "", *EFFECTS)
    if dice.chance(0.1):
        return {"operator": "Exists", "effect": effect}
    match = dice.pick({"operator": "Exists"}, {"operator": "Exists"}, {"operator": "Equal", "value": "gpu"},
                      {"value": "gpu"}, {})
    limit = dice.maybe(0.5, {"tolerationSeconds": 0}) if effect == "NoExecute" else {}
    key = dice.pick("sku", "spot", "node.kubernetes.io/unschedulable")
    return {"key": key, "effect": effect, **match, **limit}


def node_labels(dice):
    return {key: dice.choice(LABEL_VALUES[key]) for key in dice.some([ZONE, REGION, "model"])}


def node_selector_term(dice):
    term = node_term(*dice.several(_expression, 1, 1, 1, 2))
    name = expression("metadata.name", dice.pick("In", "NotIn"), dice.choice(NODE_NAMES))
    return dice.pick(term, term, term, term, term | {"matchFields": [name]}, {"matchFields": [name]})


def _expression(dice):
    key = dice.choice(list(LABEL_VALUES))
    match operator := dice.pick("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"):
        case "In" | "NotIn":
            return expression(key, operator, *dice.some(LABEL_VALUES[key]))
        case "Gt" | "Lt":
            return expression("cores", operator, dice.pick("8", "16", "40", "108", "many"))
    return expression(key, operator)
