"""The optional services whose packages every lab has."""
import getpass

import core
from core import PORTS, Client

from .base import Service


class Octavia(Service):
    stage = 4
    wsgi = "octavia.api.app:setup_app"
    processes, threads = 4, 1  # its eventlet locks deadlock between threads
    programs = {"octavia-worker": "lab_octavia:main"}
    catalog = {"load-balancer": ("octavia", "octavia", "")}
    manager = "octavia.db.migration.cli:main"
    migrations = ["upgrade head"]

    def configure(self) -> None:
        super().configure()
        self.write("octavia-policy.yaml")

    def initialise(self) -> None:
        super().initialise()  # even pretend amphorae are issued certificates
        core.run("octavia-manage", ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "3650",
                                    "-subj", "/CN=lab", "-keyout", self.data / "ca.key", "-out", self.data / "ca.pem"])


class Designate(Service):
    stage = 4
    programs = {"designate-api": "designate.cmd.api:main", "designate-central": "designate.cmd.central:main",
                "designate-worker": "lab_designate:main"}
    catalog = {"dns": ("designate", "designate", "")}
    manager = "designate.cmd.manage:main"
    migrations = ["database sync"]

    def operational(self) -> object:
        return Client()("GET", "designate", "/v2/pools")  # answered by designate-central

    def seed(self) -> None:
        self.write("designate-pools.yaml")
        self.manage("pool", "update", "--file", self.conf.parent / "designate-pools.yaml")


class Barbican(Service):
    stage = 4
    wsgi = "paste.deploy:loadapp"
    wsgi_arguments = repr(f"config:{core.STOCK}/usr/share/barbican-common/barbican-api-paste.ini")
    catalog = {"key-manager": ("barbican", "barbican", "")}
    databases = ["barbican"]  # the API creates the tables


class Swift(Service):
    stage = 4
    catalog = {"object-store": ("swift", "swift", "/v1/AUTH_%(project_id)s")}
    rings = {kind: PORTS[f"swift_{kind}"] for kind in ("account", "container", "object")}

    def configure(self) -> None:
        super().configure()
        self.write("swift-proxy.conf", port=PORTS["swift"], user=getpass.getuser())
        for kind, port in self.rings.items():
            self.write("swift-storage.conf", f"swift-{kind}.conf", kind=kind, port=port, user=getpass.getuser())

    def initialise(self) -> None:
        (self.data / "disk").mkdir(exist_ok=True)
        for kind, port in self.rings.items():
            core.run("swift-ring", [*core.python_command("swift-ring", "lab_swift:build_ring"),
                                    self.conf.parent / f"{kind}.ring.gz", port])

    def daemons(self) -> list[str]:
        return [f"swift-{kind}" for kind in ("proxy", *self.rings)]

    def command(self, daemon: str) -> core.Command:
        return [*core.python_command(daemon, "lab_swift:main"),
                daemon.removeprefix("swift-") + "-server", self.conf.parent / f"{daemon}.conf"]

    def operational(self) -> object:
        return all(map(core.listening, self.rings.values()))


class Aodh(Service):
    stage = 4
    wsgi = "aodh.api.app:build_wsgi_app"
    catalog = {"alarming": ("aodh", "aodh", "")}
    manager = "aodh.cmd.storage:dbsync"
    migrations = [""]


class Manila(Service):
    stage = 4
    programs = {"manila-api": "manila.cmd.api:main", "manila-scheduler": "manila.cmd.scheduler:main",
                "manila-share": "manila.cmd.share:main"}
    catalog = {"sharev2": ("manilav2", "manila", "/v2/%(project_id)s")}
    manager = "manila.cmd.manage:main"
    migrations = ["db sync"]

    def operational(self) -> object:
        admin = Client()
        return admin("GET", "manila", f"/v2/{admin.project_id}/scheduler-stats/pools")["pools"]

    def seed(self) -> None:
        admin = Client()
        admin("POST", "manila", f"/v2/{admin.project_id}/types", {"share_type": {"name": "default", "extra_specs": {
            "driver_handles_share_servers": "False", "snapshot_support": "True",
            "create_share_from_snapshot_support": "True"}}})
