"""A real Prometheus that scrapes local programs as the chart's monitors would have it scrape their pods."""

import http.client
import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from devcluster.api import Json
from devcluster.errors import ClusterError
from devcluster.metrics import Sample
from devcluster.ports import LOOPBACK, reserve_port
from devcluster.process import Process


def scrape_config(monitor: Json, address: str, node: str) -> Json:
    """What prometheus-operator makes of a PodMonitor, for one pod on `node`."""
    [endpoint] = monitor["spec"]["podMetricsEndpoints"]
    namespace, name = monitor["metadata"]["namespace"], monitor["metadata"]["name"]
    labels = {"namespace": namespace, "pod": f"{name}-0", "container": "main",
              "__meta_kubernetes_pod_node_name": node}
    return {"job_name": f"{namespace}/{name}", "honor_labels": endpoint.get("honorLabels", False),
            "static_configs": [{"targets": [address], "labels": labels}],
            "relabel_configs": [_in_snake_case(each) for each in endpoint["relabelings"]]}


def _in_snake_case(fields: Mapping[str, object]) -> Json:
    return {name.replace("Label", "_label"): value for name, value in fields.items()}


class Prometheus(Process):
    def __init__(self, folder: Path, scrapes: Sequence[Json], rule_groups: Sequence[Json]) -> None:
        self._port = reserve_port()
        rules, config = folder / "rules.json", folder / "prometheus.json"
        rules.write_text(json.dumps({"groups": rule_groups}))
        config.write_text(json.dumps({"global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
                                      "rule_files": [str(rules)], "scrape_configs": scrapes}))
        super().__init__("prometheus", [
            "prometheus", f"--config.file={config}", f"--storage.tsdb.path={folder / 'series'}",
            f"--web.listen-address={LOOPBACK}:{self._port}"], folder)

    def query(self, expression: str) -> list[Sample]:
        """Nothing while it is starting."""
        return [Sample(each["metric"], float(each["value"][1]))
                for each in self._get(f"query?{urlencode({'query': expression})}").get("result", [])]

    def alerts(self) -> dict[str, str]:
        """The summary of each alert that is raised, by its name."""
        return {each["labels"]["alertname"]: each["annotations"]["summary"]
                for each in self._get("alerts").get("alerts", [])}

    def _get(self, route: str) -> Json:
        with closing(http.client.HTTPConnection(LOOPBACK, self._port, timeout=60)) as connection:
            try:
                connection.request("GET", f"/api/v1/{route}")
                reply = connection.getresponse()
            except ConnectionError:
                return {}
            if reply.status == 503:
                return {}
            if reply.status != 200:
                raise ClusterError(f"Prometheus refuses {route}: {reply.read().decode()}")
            data: Json = json.load(reply)["data"]
            return data
