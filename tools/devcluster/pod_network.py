"""The networks that a real node can give its pods, as the settings of a CNI plugin."""

from devcluster.api import Json
from devcluster.control_plane import SERVICE_ADDRESS
from devcluster.process import run

# With this one, only pods with `hostNetwork` start.
NONE: Json = {"type": "loopback"}


def routed() -> Json:
    """Gives pods addresses of their own, and a way to the API server."""
    # There is no kube-proxy, so the node itself takes the address of the API server's Service.
    run(["ip", "address", "replace", f"{SERVICE_ADDRESS}/32", "dev", "lo"])
    return {"type": "ptp",
            "ipam": {"type": "host-local", "subnet": "10.1.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}
