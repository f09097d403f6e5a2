"""The other services that every lab has."""
import core
from core import Client

from .base import Service


class Placement(Service):
    stage = 2
    wsgi = "placement.wsgi:init_application"
    catalog = {"placement": ("placement", "placement", "")}
    manager = "placement.cmd.manage:main"
    migrations = ["db sync"]


class Nova(Service):
    programs = {"nova-api": "nova.cmd.api_os_compute:main", "nova-conductor": "nova.cmd.conductor:main",
                "nova-scheduler": "nova.cmd.scheduler:main", "nova-compute": "lab_nova:main"}
    catalog = {"compute": ("nova", "nova", "/v2.1")}
    manager = "nova.cmd.manage:main"
    databases = ["nova", "nova_api", "nova_cell0"]
    migrations = ["api_db sync", "cell_v2 map_cell0", "cell_v2 create_cell --name cell1", "db sync"]
    flavors = [("1", "m1.tiny", 1, 512, 1), ("2", "m1.small", 1, 2048, 20), ("3", "m1.medium", 2, 4096, 40),
               ("4", "m1.large", 4, 8192, 80), ("5", "s1-1", 1, 1024, 10), ("6", "impossible", 1, 512, 1)]

    def operational(self) -> object:
        admin = Client()
        providers = admin("GET", "placement", "/resource_providers")["resource_providers"]
        return providers and admin(
            "GET", "placement", f"/resource_providers/{providers[0]['uuid']}/inventories")["inventories"]

    def seed(self) -> None:
        admin = Client()
        self.manage("cell_v2", "discover_hosts")
        for flavor in self.flavors:
            admin("POST", "nova", "/v2.1/flavors", {"flavor": dict(zip(("id", "name", "vcpus", "ram", "disk"), flavor))})
        admin("POST", "nova", "/v2.1/flavors/6/os-extra_specs",  # a trait the fake host lacks
              {"extra_specs": {"trait:HW_CPU_X86_SGX": "required"}})
        admin("PUT", "nova", f"/v2.1/os-quota-sets/{Client('tight').project_id}", {"quota_set": {"instances": 2}})


class Cinder(Service):
    programs = {"cinder-api": "cinder.cmd.api:main", "cinder-scheduler": "cinder.cmd.scheduler:main",
                "cinder-volume": "cinder.cmd.volume:main", "cinder-backup": "lab_cinder_backup:main"}
    catalog = {"volumev3": ("cinderv3", "cinder", "/v3/%(project_id)s")}
    manager = "cinder.cmd.manage:main"
    migrations = ["db sync"]

    def operational(self) -> object:
        admin = Client()
        return admin("GET", "cinder", f"/v3/{admin.project_id}/scheduler-stats/get_pools")["pools"]

    def seed(self) -> None:
        admin = Client()
        admin("PUT", "cinder", f"/v3/{admin.project_id}/os-quota-sets/{Client('tight').project_id}",
              {"quota_set": {"volumes": 2}})


class Glance(Service):
    programs = {"glance-api": "glance.cmd.api:main"}
    catalog = {"image": ("glance", "glance", "")}
    manager = "glance.cmd.manage:main"
    migrations = ["db sync"]

    def seed(self) -> None:
        admin = Client()
        for name in ("cirros", "Ubuntu 24.04"):
            image = admin("POST", "glance", "/v2/images", {
                "name": name, "visibility": "public", "disk_format": "raw", "container_format": "bare"})
            admin("PUT", "glance", f"/v2/images/{image['id']}/file", bytes(1 << 20))


class Heat(Service):
    programs = {"heat-api": "heat.cmd.api:main", "heat-api-cfn": "lab_heat_cfn:main",
                "heat-engine": "lab_heat_engine:main"}
    catalog = {"orchestration": ("heat", "heat", "/v1/%(project_id)s"),
               "cloudformation": ("heat-cfn", "heat_cfn", "/v1")}
    manager = "heat.cmd.manage:main"
    migrations = ["db_sync"]

    def configure(self) -> None:
        super().configure()
        folder = self.conf.parent / "environment.d"
        folder.mkdir(exist_ok=True)
        stock = (core.STOCK / "etc/heat/environment.d/default.yaml").read_text()
        (folder / "default.yaml").write_text(stock.replace("file://", f"file://{core.STOCK}"))

    def operational(self) -> object:
        admin = Client()
        return admin("GET", "heat", f"/v1/{admin.project_id}/build_info")  # answered by the engine
