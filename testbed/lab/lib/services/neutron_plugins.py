"""Neutron's optional service plug-ins. They have no daemon: Neutron's server loads them."""
from pathlib import Path

import core
from core import Client

from .base import Service
from .neutron import Neutron


class NeutronPlugin(Service):
    """Its package is only unpacked. Installed, it would be migrated into every lab, and VPNaaS would bring strongSwan."""

    stage = 4
    subproject = ""  # its name for neutron-db-manage
    provider = ""    # its line in [service_providers]
    extension = ""   # the alias that Neutron lists once it is loaded

    def configure(self) -> None:
        self.data.mkdir(exist_ok=True)
        Neutron.plugins.append(self)

    def migration(self, neutron_conf: Path) -> core.Command:
        """The command that adds its tables to Neutron's database."""
        return [*core.python_command("neutron-manage", Neutron.manager), "--config-file", neutron_conf,
                "--subproject", self.subproject, "upgrade", "heads"]

    def start(self) -> None:
        pass

    def operational(self) -> object:
        return Client()("GET", "neutron", f"/v2.0/extensions/{self.extension}")


class VPNaaS(NeutronPlugin):
    packages = ["python3-jinja2", "python3-six"]
    unpacked = ["python3-neutron-vpnaas"]
    subproject = "neutron-vpnaas"
    provider = "VPN:lab:lab_vpnaas.LabVpnDriver:default"
    extension = "vpnaas"


class TaaS(NeutronPlugin):
    packages = ["python3-babel"]
    unpacked = ["python3-neutron-taas"]
    provider = "TAAS:lab:lab_taas.LabTaasDriver:default"
    extension = "taas"

    def migration(self, neutron_conf: Path) -> core.Command:
        return [*core.python_command("taas-tables", "lab_taas_tables:main"), core.database_url("neutron")]


class L2GW(NeutronPlugin):
    packages = ["python3-ovsdbapp"]
    unpacked = ["python3-networking-l2gw"]
    subproject = "networking-l2gw"
    provider = "L2GW:lab:networking_l2gw.services.l2gateway.service_drivers.L2gwDriver:default"
    extension = "l2-gateway"
