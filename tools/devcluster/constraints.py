"""Builders for the parts of a pod's spec that say where it may go, or would like to."""

from typing import Any

from devcluster.api import Json

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def expression(key: str, operator: str, *values: str) -> Json:
    return {"key": key, "operator": operator, "values": values}


def node_term(*expressions: Json) -> Json:
    return {"matchExpressions": expressions}


def on_nodes(*terms: Json) -> Json:
    """An `affinity` that requires a node which matches any of the terms."""
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}


def pod_term(app: str, topology: str = HOST, **fields: Any) -> Json:
    """Selects the pods whose label `app` has this value."""
    return {"topologyKey": topology, "labelSelector": {"matchLabels": {"app": app}}, **fields}


def near(*terms: Json) -> Json:
    return {"podAffinity": {REQUIRED: terms}}


def away_from(*terms: Json) -> Json:
    return {"podAntiAffinity": {REQUIRED: terms}}


def spread(app: str, topology: str = ZONE, **fields: Any) -> Json:
    """A topology spread constraint: hard and with a skew of 1, unless `fields` say otherwise."""
    return pod_term(app, topology, maxSkew=1, whenUnsatisfiable="DoNotSchedule") | fields
