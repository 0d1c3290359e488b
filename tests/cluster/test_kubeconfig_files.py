"""Where a kubeconfig is found, and the shapes in which people save one."""

import codecs
import json
import shutil

import pytest
import yaml

from devcluster import kubeconfig

HAND_WRITTEN = """\
# Käthe's cluster
apiVersion: v1
kind: Config
preferences: {{}}
extensions: null
current-context: work  # the only one
clusters:
- name: work
  cluster:
    server: {server}
    certificate-authority: "my ca.crt"
    proxy-url: null
    tls-server-name: ~
contexts:
- name: work
  context: {{cluster: work, user: me, namespace: null}}
users:
- name: me
  user:
    exec: null
    client-certificate:
    token: {token}
"""


def crlf(text):
    return text.replace("\n", "\r\n")


def as_json(text):
    return json.dumps(yaml.safe_load(text), indent="\t")


SAVED = {
    "clean": str.encode,
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: crlf(text).encode(),
    "PowerShell's UTF-16": lambda text: codecs.BOM_UTF16_LE + crlf(text).encode("utf-16-le"),
    "big-endian UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "document marker, no last newline": lambda text: f"---\n{text.rstrip()}".encode(),
    "JSON with tabs, BOM and CRLF": lambda text: codecs.BOM_UTF8 + crlf(as_json(text)).encode(),
    "JSON in UTF-16": lambda text: as_json(text).encode("utf-16"),
}


@pytest.mark.parametrize("shape", SAVED)
def test_a_kubeconfig_as_people_save_it(cluster, shape):
    folder = cluster.folder / "My Documents"
    folder.mkdir()
    shutil.copy(cluster.plane.authority.certificate, folder / "my ca.crt")
    text = HAND_WRITTEN.format(server=cluster.plane.cluster_entry()["server"], token=cluster.token)
    (folder / "config").write_bytes(SAVED[shape](text))
    cluster.launch_scheduler("--kubeconfig", folder / "config").wait_ready()
    cluster.assert_scheduler_works()


def test_in_a_kubeconfig_list_the_first_definition_wins(cluster):
    good = kubeconfig.document(cluster.plane.cluster_entry(), {"tokenFile": "token"})
    files = {
        "users/config": {"users": good["users"]},
        "the rest/config": kubeconfig.document(cluster.plane.cluster_entry(), {"token": "shadowed"}),
    }
    for name, content in files.items():
        (cluster.folder / name).parent.mkdir()
        (cluster.folder / name).write_text(yaml.safe_dump(content))
    (cluster.folder / "users/token").write_text(cluster.token)

    paths = [str(cluster.folder / name) for name in ("missing", *files)]
    cluster.launch_scheduler(env={"KUBECONFIG": "::".join(paths)}).wait_ready()
    cluster.assert_scheduler_works()


def test_the_flag_comes_before_the_variable(cluster):
    wrong = {"KUBECONFIG": str(cluster.kubeconfig(user={"token": "wrong"}))}
    cluster.launch_scheduler("--kubeconfig", cluster.kubeconfig(), env=wrong).wait_ready()
    cluster.assert_scheduler_works()


def test_the_home_folder_is_the_last_resort(cluster):
    (cluster.folder / ".kube").mkdir()
    cluster.kubeconfig().rename(cluster.folder / ".kube/config")
    cluster.launch_scheduler().wait_ready()
    cluster.assert_scheduler_works()


def test_a_context_can_be_chosen(cluster):
    path = cluster.kubeconfig()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"current-context": "another"}))
    cluster.launch_scheduler("--kubeconfig", path, "--context", kubeconfig.NAME).wait_ready()
    cluster.assert_scheduler_works()
