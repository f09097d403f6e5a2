"""Single sign-on: Apache with mod_auth_openidc in front of Keystone. The tests run the OpenID provider."""
import os

import core
from core import PORTS, Client, LabError

from .base import Service

PROVIDER = "/v3/OS-FEDERATION/identity_providers/lab"


class Sso(Service):
    packages = ("apache2-bin", "libapache2-mod-auth-openidc")

    def configure(self) -> None:
        self.conf.parent.mkdir(exist_ok=True)
        self.data.mkdir(exist_ok=True)
        # Apache's workers refuse to run as root.
        self.write(self.conf.name, account="" if os.geteuid() else "User nobody\nGroup nogroup")
        certificate = self.conf.parent / "provider.crt"
        if not certificate.exists():
            core.run("sso", ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                             "-days", 3650, "-subj", "/CN=lab", "-addext", "subjectAltName=IP:127.0.0.1",
                             "-keyout", certificate.with_suffix(".key"), "-out", certificate])

    def daemons(self) -> list[str]:
        return ["sso"]

    def command(self, daemon: str) -> core.Command:
        return ["apache2", "-f", self.conf, "-DFOREGROUND"]

    def answers(self) -> bool:
        return core.listening(PORTS["sso"])

    def wait(self) -> None:
        super().wait()
        self.register()

    def register(self) -> None:
        """Runs at each start, since `reset` takes Keystone back to a state without the provider."""
        admin = Client()

        def put(path: str, body: core.Json) -> None:
            try:
                admin("GET", "keystone", path)
            except LabError:
                admin("PUT", "keystone", path, body)

        group = admin.ensure("keystone", "/v3", "group", name="federated", domain_id="default")
        project = admin.ensure("keystone", "/v3", "project", name="demo", domain_id="default")
        role = admin.ensure("keystone", "/v3", "role", name="member")
        admin("PUT", "keystone", f"/v3/projects/{project}/groups/{group}/roles/{role}")
        # A user's token has a subject. A client that acts for itself has only its id.
        rules = [{"remote": [{"type": claim}], "local": [{"user": {"name": "{0}"}, "group": {"id": group}}]}
                 for claim in ("HTTP_OIDC_SUB", "HTTP_OIDC_CLIENT_ID")]
        put("/v3/OS-FEDERATION/mappings/lab", {"mapping": {"rules": rules}})
        put(PROVIDER, {"identity_provider": {"enabled": True, "remote_ids": [f"https://127.0.0.1:{PORTS['openid_provider']}"]}})
        # A protocol is named after one of Keystone's methods, and `mapped` is the one that is on by default.
        put(f"{PROVIDER}/protocols/mapped", {"protocol": {"mapping_id": "lab", "remote_id_attribute": "HTTP_OIDC_ISS"}})
