"""Ironic, with two nodes of fake hardware."""
from core import Client, LabError, http

from .base import Service


class Ironic(Service):
    stage = 4
    packages = ["python3-ironic"]
    programs = {"ironic-server": "ironic.cmd.singleprocess:main"}
    catalog = {"baremetal": ("ironic", "ironic", "")}
    manager = "ironic.cmd.dbsync:main"
    migrations = ["create_schema"]

    def seed(self) -> None:
        admin = Client()

        def create(collection: str, **fields: object) -> None:
            headers = {"X-Auth-Token": admin.token, "X-OpenStack-Ironic-API-Version": "1.82"}
            status, _, text = http("POST", f"{self.address}/v1/{collection}", fields, headers)
            if status != 201:
                raise LabError(f"POST ironic /v1/{collection}: {status} {text}")

        for index in range(2):
            node = f"00000000-0000-4000-8000-00000000000{index}"
            create("nodes", uuid=node, name=f"node-{index}", driver="fake-hardware", owner=admin.project_id)
            create("portgroups", node_uuid=node, name=f"bond-{index}")
