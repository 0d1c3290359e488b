"""Kubeconfig files with one cluster, one user and one context."""

import json
from pathlib import Path

from devcluster.api import Json
from devcluster.pki import KeyPair

NAME = "devcluster"


def document(cluster: Json, user: Json) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": NAME,
        "clusters": [{"name": NAME, "cluster": cluster}],
        "users": [{"name": NAME, "user": user}],
        "contexts": [{"name": NAME, "context": {"cluster": NAME, "user": NAME}}],
    }


def certificate_user(pair: KeyPair) -> Json:
    return {"client-certificate": str(pair.certificate), "client-key": str(pair.key)}


def write(path: Path, cluster: Json, user: Json) -> Path:
    path.touch(mode=0o600)
    path.write_text(json.dumps(document(cluster, user), indent=2))
    return path
