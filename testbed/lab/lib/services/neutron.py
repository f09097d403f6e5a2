"""Neutron, with the public and the private network."""
from core import Client

from .base import Service


class Neutron(Service):
    programs = {"neutron-server": "neutron.cmd.eventlet.server:main"}
    catalog = {"network": ("neutron", "neutron", "")}
    manager = "neutron.db.migration.cli:main"
    migrations = ["upgrade heads"]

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
