"""Magnum, with a driver whose clusters have no servers."""
from core import Client

from .base import Service


class Magnum(Service):
    stage = 4
    wsgi = "magnum.api.app:build_wsgi_app"
    programs = {"magnum-conductor": "magnum.cmd.conductor:main"}
    catalog = {"container-infra": ("magnum", "magnum", "/v1")}
    manager = "magnum.cmd.db_manage:main"
    migrations = ["upgrade"]
    packages = ["python3-magnum"]
    unpacked = ["magnum-common"]

    def wait(self) -> None:
        """Also adds the image that selects the lab's driver, which `reset` removes from Glance."""
        super().wait()
        admin = Client()
        if not admin("GET", "glance", "/v2/images?name=cluster-node")["images"]:
            image = admin("POST", "glance", "/v2/images", dict(
                name="cluster-node", os_distro="lab", visibility="public", disk_format="raw", container_format="bare"))
            admin("PUT", "glance", f"/v2/images/{image['id']}/file", bytes(1024))
