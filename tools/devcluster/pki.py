"""A certificate authority made with the openssl command."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from devcluster.process import run


@dataclass(frozen=True)
class KeyPair:
    certificate: Path
    key: Path


class Authority:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._own = self._create("authority", "/CN=devcluster", [
            "-addext", "basicConstraints=critical,CA:TRUE",
            "-addext", "keyUsage=critical,keyCertSign"])

    @property
    def certificate(self) -> Path:
        return self._own.certificate

    def issue_server(self, name: str, alternative_names: Sequence[str]) -> KeyPair:
        """`alternative_names` are in openssl's form: `IP:127.0.0.1`, `DNS:kubernetes`."""
        return self._issue(name, f"/CN={name}", f"subjectAltName={','.join(alternative_names)}")

    def issue_client(self, user: str, groups: Sequence[str] = ()) -> KeyPair:
        subject = f"/CN={user}" + "".join(f"/O={group}" for group in groups)
        return self._issue(user.replace(":", "-"), subject, "extendedKeyUsage=clientAuth")

    def _issue(self, name: str, subject: str, extension: str) -> KeyPair:
        return self._create(name, subject, [
            "-CA", self._own.certificate, "-CAkey", self._own.key,
            "-addext", "basicConstraints=critical,CA:FALSE", "-addext", extension])

    def _create(self, name: str, subject: str, options: Sequence[str | Path]) -> KeyPair:
        pair = KeyPair(self._folder / f"{name}.crt", self._folder / f"{name}.key")
        run(["openssl", "req", "-config", "/dev/null", "-x509", "-days", "30", "-subj", subject,
             "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
             "-out", pair.certificate, "-keyout", pair.key, *options])
        return pair
