"""Keystone, with the lab's users and its catalog."""
import base64
import os

import core
from core import LAB, PASSWORD, REGION, Client, url

from .base import Service

TENANTS = ("demo", "other", "tight")
INTERFACES = ("public", "internal", "admin")


class Keystone(Service):
    stage = 1
    wsgi = "keystone.server.wsgi:initialize_public_application"
    processes, threads = 4, 1  # with threads, concurrent first requests have hung a worker
    catalog = {"identity": ("keystone", "keystone", "/v3")}
    manager = "keystone.cmd.manage:main"
    migrations = ["db_sync"]

    def initialise(self) -> None:
        super().initialise()
        for repository in ("fernet-keys", "credential-keys"):
            (self.data / repository).mkdir(mode=0o700, exist_ok=True)
            for index in "01":
                (self.data / repository / index).write_bytes(base64.urlsafe_b64encode(os.urandom(32)))
        self.manage("bootstrap", "--bootstrap-password", PASSWORD, "--bootstrap-region-id", REGION,
                    *(f"--bootstrap-{interface}-url={self.address}/v3" for interface in INTERFACES))

    def publish(self, services: list[Service]) -> None:
        """Adds what the catalog lacks (`reset` restores a catalog of the default set)."""
        admin = Client()
        known = {entry["type"] for entry in admin("GET", "keystone", "/v3/services")["services"]}
        for service in services:
            for kind, (name, port, path) in service.catalog.items():
                if kind not in known:
                    service_id = admin.ensure("keystone", "/v3", "service", name=name, type=kind)
                    for interface in INTERFACES:
                        admin("POST", "keystone", "/v3/endpoints", {"endpoint": dict(
                            service_id=service_id, interface=interface, region_id=REGION, url=url(port) + path)})

    def seed(self) -> None:
        admin = Client()

        def ensure(kind: str, name: str, **fields: object) -> str:
            return admin.ensure("keystone", "/v3", kind, name=name, **fields)

        def grant(target: str, user: str, *roles: str) -> None:
            for role in roles:
                admin("PUT", "keystone", f"/v3/{target}/users/{user}/roles/{ensure('role', role)}")

        for name, roles in {"service": ["admin", "service"], **{name: ["member"] for name in TENANTS}}.items():
            project = ensure("project", name, domain_id="default")
            grant(f"projects/{project}", ensure("user", name, domain_id="default", password=PASSWORD), *roles)
        ensure("role", "heat_stack_user")
        domain = ensure("domain", "heat")
        grant(f"domains/{domain}", ensure("user", "heat_domain_admin", domain_id=domain, password=PASSWORD), "admin")

        demo = Client("demo")
        credential = demo("POST", "keystone", f"/v3/users/{demo.user_id}/application_credentials", {
            "application_credential": {"name": "lab", "secret": PASSWORD, "unrestricted": True}})
        (LAB / "clouds.yaml").write_text(
            core.render("clouds.yaml", credential_id=credential["application_credential"]["id"]))
