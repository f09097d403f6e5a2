"""Zaqar, with its queues in MariaDB, and their messages and subscriptions in a Redis of its own."""
import core
from core import LAB, Client

from .base import Service


class Zaqar(Service):
    stage = 4
    packages = ["python3-zaqar", "python3-redis", "redis-server"]
    wsgi = "lab_zaqar:application"
    catalog = {"messaging": ("zaqar", "zaqar", "")}
    manager = "zaqar.storage.sqlalchemy.migration.cli:main"
    migrations = ["upgrade head"]

    def daemons(self) -> list[str]:
        return ["zaqar-redis", *super().daemons()]

    def command(self, daemon: str) -> core.Command:
        if daemon != "zaqar-redis":
            return super().command(daemon)
        return ["redis-server", "--port", 0, "--unixsocket", LAB / "run/zaqar.sock", "--dir", self.data]

    def operational(self) -> object:
        headers = {"X-Auth-Token": Client().token, "Client-ID": "00000000-0000-0000-0000-000000000000"}
        return core.http("GET", f"{self.address}/v2/queues/lab/subscriptions", headers=headers)[0] == 200
