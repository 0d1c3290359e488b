"""Holds the rights that a program is granted against those that the API server has seen it use."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from devcluster.api import Json
from devcluster.errors import ClusterError
from devcluster.process import flags
from devcluster.waiting import wait_for

# Auditing would slow the benchmarks' binds, so a scheduler is audited only as a member of this group.
AUDITED_GROUP = "audited"
AGENT_USER = "system:serviceaccount:gpushare-system:gpushare-agent"


class Right(NamedTuple):
    verb: str
    group: str
    resource: str  # Such as pods, or pods/status.


def audit_flags(folder: Path) -> list[str]:
    """For the API server whose files are in `folder`."""
    policy = folder / "audit-policy.json"
    policy.write_text(json.dumps({
        "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
        "rules": [{"level": "Metadata", "users": [AGENT_USER]},
                  {"level": "Metadata", "userGroups": [AUDITED_GROUP]}]}))
    return flags(audit_policy_file=policy, audit_log_path=folder / "audit.log")


def granted_rights(roles: Iterable[Json]) -> set[Right]:
    return {Right(verb, group, resource) for role in roles for rule in role["rules"]
            for verb in rule["verbs"] for group in rule["apiGroups"] for resource in rule["resources"]}


def unused_rights(folder: Path, user: str, roles: Iterable[Json]) -> set[Right]:
    """Gives the user a minute to use them all."""
    granted = granted_rights(roles)
    with suppress(ClusterError):
        wait_for(lambda: granted <= _used_rights(folder, user), "every right to be used")
    return granted - _used_rights(folder, user)


def _used_rights(folder: Path, user: str) -> set[Right]:
    """Those of the user's requests that succeeded."""
    # The last line may be half written.
    events = map(json.loads, (folder / "audit.log").read_text().split("\n")[:-1])
    return {_right_of(event) for event in events if event["user"]["username"] == user
            and "objectRef" in event and event["responseStatus"]["code"] < 300}


def _right_of(event: Json) -> Right:
    target = event["objectRef"]
    resource = "/".join(target[part] for part in ("resource", "subresource") if part in target)
    return Right(event["verb"], target.get("apiGroup", ""), resource)
