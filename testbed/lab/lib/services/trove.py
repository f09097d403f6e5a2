"""Trove, with a guest agent that runs inside its daemons."""
from pathlib import Path

import core
from core import LAB, STOCK, Client

from .base import Service

PYTHONPATH = f"{LAB}/plugins:{STOCK}/usr/lib/python3/dist-packages"


class Trove(Service):
    stage = 4
    programs = {"trove-api": "lab_trove_api:main",
                **{f"trove-{name}": f"trove.cmd.{name}:main" for name in ("taskmanager", "conductor")}}
    catalog = {"database": ("trove", "trove", "/v1.0/%(project_id)s")}
    manager = "lab_trove_manage:main"
    migrations = ["db_sync"]
    packages = [f"python3-{name}" for name in
                "docker httplib2 migrate passlib pexpect psycopg2 semantic-version troveclient xmltodict".split()]
    # Installed, python3-trove would bring an image builder and LVM with it.
    unpacked = ["python3-trove", "trove-common"]

    def environment(self) -> dict[str, str]:
        return {**super().environment(), "PYTHONPATH": PYTHONPATH}

    def manage(self, *args: str | Path) -> None:
        core.run("trove-manage", ["env", f"PYTHONPATH={PYTHONPATH}", *core.python_command("trove-manage", self.manager),
                                  "--config-file", self.conf, *args])

    def seed(self) -> None:
        admin = Client()
        image = admin("GET", "glance", "/v2/images?name=cirros")["images"][0]["id"]
        for datastore, version in (("mysql", "5.7.29"), ("mariadb", "10.4.12")):
            admin("POST", "trove", f"/v1.0/{admin.project_id}/mgmt/datastore-versions", {"version": dict(
                datastore_name=datastore, datastore_manager=datastore, name=version, image=image,
                packages=[], active=True, default=True)})
