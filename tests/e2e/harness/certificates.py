"""A certificate authority that lives as long as the tests do."""

import base64
import hashlib
import ipaddress
import ssl
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], check=True, capture_output=True).stdout


def alternative_name(name):
    try:
        return f"IP:{ipaddress.ip_address(name)}"
    except ValueError:
        return f"DNS:{name}"


@dataclass
class Identity:
    certificate: Path
    key: Path

    @classmethod
    def create(cls, parent_folder, subject, *options):
        folder = Path(tempfile.mkdtemp(dir=parent_folder))
        identity = cls(folder / "certificate.pem", folder / "key.pem")
        openssl("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                "-days", "2", "-subj", f"/CN={subject}", "-keyout", identity.key,
                "-out", identity.certificate, *options)
        return identity

    @property
    def context(self):
        """A new one for a server."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        return context

    @property
    def pin(self):
        public_key = openssl("pkey", "-in", self.key, "-pubout", "-outform", "DER")
        return "sha256//" + base64.b64encode(hashlib.sha256(public_key).digest()).decode()


class Authority:
    def __init__(self, folder):
        self._folder = folder
        self._root = Identity.create(folder, "midstate test authority")
        self.file = self._root.certificate

    def issue(self, *names, self_signed=False):
        """For these host names and addresses; for loopback's if there are none."""
        names = names or ("localhost", "127.0.0.1", "::1")
        options = ["-addext", "subjectAltName=" + ",".join(map(alternative_name, names))]
        if not self_signed:
            options += ["-addext", "basicConstraints=critical,CA:FALSE",
                        "-CA", self.file, "-CAkey", self._root.key]
        return Identity.create(self._folder, names[0], *options)
