"""Neutron, with the public and the private network."""
import core
from core import Client

from .base import Service


class Neutron(Service):
    programs = {"neutron-server": "lab_neutron_server:main"}
    catalog = {"network": ("neutron", "neutron", "")}
    manager = "neutron.db.migration.cli:main"
    migrations = ["upgrade heads"]
    plugins = []  # the optional ones that this lab has; each adds itself when it is configured

    def configure(self) -> None:
        self.conf.parent.mkdir(exist_ok=True)
        self.data.mkdir(exist_ok=True)
        self.write(self.conf.name, plugins="".join(f",{plugin.name}" for plugin in self.plugins),
                   providers="\n".join(f"service_provider = {plugin.provider}" for plugin in self.plugins))

    def environment(self) -> dict[str, str]:
        unpacked = {"PYTHONPATH": f"{core.ENV['PYTHONPATH']}:{core.STOCK}/usr/lib/python3/dist-packages"}
        return {**super().environment(), **(unpacked if self.plugins else {})}

    def initialise(self) -> None:
        for receipt in self.data.glob("*.migrated"):
            receipt.unlink()
        super().initialise()
        self.migrate_plugins()

    def migrate_plugins(self) -> None:
        """The receipts are in the data folder, so that `reset` takes them back together with the database."""
        for plugin in self.plugins:
            receipt = self.data / f"{plugin.name}.migrated"
            if not receipt.exists():
                path = f"PYTHONPATH={self.environment()['PYTHONPATH']}"
                core.run("neutron-manage", ["env", path, *plugin.migration(self.conf)])
                receipt.touch()

    def start(self) -> None:
        self.configure()  # the plug-ins were configured after Neutron
        if self.seeded:
            if not all(plugin.seeded for plugin in self.plugins):
                core.stop(self.daemons(), grace=10)
            self.migrate_plugins()
        super().start()

    def seed(self) -> None:
        admin, demo = Client(), Client("demo")
        public = admin.ensure("neutron", "/v2.0", "network", name="public", **{
            "router:external": True, "is_default": True,
            "provider:network_type": "flat", "provider:physical_network": "public"})
        admin.ensure("neutron", "/v2.0", "subnet", name="public-subnet", network_id=public,
                     ip_version=4, cidr="198.18.0.0/16", enable_dhcp=False)
        private = demo.ensure("neutron", "/v2.0", "network", name="private")
        subnet = demo.ensure("neutron", "/v2.0", "subnet", name="private-subnet", network_id=private,
                             ip_version=4, cidr="10.0.0.0/20")
        router = demo.ensure("neutron", "/v2.0", "router", name="router",
                             external_gateway_info={"network_id": public})
        demo("PUT", "neutron", f"/v2.0/routers/{router}/add_router_interface", {"subnet_id": subnet})
        admin("PUT", "neutron", f"/v2.0/quotas/{Client('tight').project_id}", {"quota": {"network": 2}})
