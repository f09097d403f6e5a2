"""Stands in for Trove's guest agent. It keeps each instance's databases and users in a JSON file.

Like the real agent, it does the work of a cast later, and reports its status through trove-conductor.
"""
import json
import time
from pathlib import Path
from typing import Any

import eventlet
from trove.common import cfg, clients, pagination
from trove.common.context import TroveContext
from trove.common.strategies.cluster.experimental.galera_common.guestagent import GaleraCommonGuestAgentAPI
from trove.conductor import api as conductor
from trove.instance.models import DBInstance
from trove.instance.tasks import InstanceTasks

Json = dict[str, Any]
CAST_SECONDS = 1
WITHOUT_EFFECT = {"install_cluster", "reset_admin_password", "resize_fs", "restart", "reset_configuration",
                  "detach_replica", "cleanup_source_on_replica_detach", "backup_required_for_replication"}


class Guest(GaleraCommonGuestAgentAPI):
    def __init__(self, context: TroveContext, id: str, manager: str | None = None) -> None:
        super().__init__(context, id)

    def _create_guest_queue(self) -> None:
        """No message leaves the daemon."""

    def _call(self, method_name: str, timeout_sec: int, version: str, **kwargs: object) -> object:
        return Agent(self.id).handle(method_name, kwargs)

    def _cast(self, method_name: str, version: str, **kwargs: object) -> None:
        eventlet.spawn_after(CAST_SECONDS, Agent(self.id).handle, method_name, kwargs)


class Agent:
    resizing: set[str] = set()

    def __init__(self, instance_id: str) -> None:
        self.id = instance_id
        self.file = Path(cfg.CONF.config_file[0]).parents[2] / "data/trove" / f"{instance_id}.json"
        self.databases: dict[str, Json] = {}
        self.users: dict[str, Json] = {}

    def handle(self, method: str, arguments: Json) -> object:
        if method in WITHOUT_EFFECT:
            return None
        before = self.file.read_text() if self.file.exists() else "[{}, {}]"
        self.databases, self.users = json.loads(before)
        result = getattr(self, method)(**arguments)
        if (after := json.dumps([self.databases, self.users])) != before:
            self.file.write_text(after)
        return result

    def report(self, status: str) -> None:
        eventlet.spawn(conductor.API(TroveContext()).heartbeat, self.id, {"service_status": status}, time.time())

    def prepare(self, databases: list[Json] | None, users: list[Json] | None, cluster_config: Json | None,
                **_: object) -> None:
        self.create_database(databases or [])
        self.create_user(users or [])
        eventlet.spawn(self.report_once_booted, "instance ready" if cluster_config else "healthy")

    def report_once_booted(self, status: str) -> None:
        servers = clients.create_nova_client(TroveContext()).servers
        server_id = DBInstance.find_by(id=self.id).compute_instance_id
        while (server := servers.get(server_id)).status == "BUILD":
            eventlet.sleep(2)
        if server.status == "ACTIVE":
            self.report(status)

    def cluster_complete(self) -> None:
        self.report("healthy")

    def stop_db(self, **_: object) -> None:
        if DBInstance.find_by(id=self.id).task_status == InstanceTasks.RESIZING:
            self.resizing.add(self.id)
            eventlet.spawn(self.report_while_resizing)

    def report_while_resizing(self) -> None:
        """Trove takes a heartbeat as the sign that the resized server has booted."""
        deadline = time.monotonic() + 600
        while self.id in self.resizing and time.monotonic() < deadline:
            self.report("shutdown")
            eventlet.sleep(3)

    def start_db_with_conf_changes(self, **_: object) -> None:
        self.resizing.discard(self.id)
        self.report("healthy")

    def get_filesystem_stats(self, fs_path: str | None) -> Json:
        return {"used": 0.1, "total": 1.0}

    def get_replication_snapshot(self, **_: object) -> Json:
        return {"dataset": {"snapshot_id": None}}

    def create_database(self, databases: list[Json]) -> None:
        self.databases.update({database["_name"]: database for database in databases})

    def delete_database(self, database: Json) -> None:
        self.databases.pop(database["_name"], None)

    def list_databases(self, **page: object) -> tuple[list[Json], str | None]:
        return pagination.paginate_dict_list(self.databases.values(), "_name", **page)

    def create_user(self, users: list[Json]) -> None:
        self.users.update({f"{user['_name']}@{user['_host']}": user for user in users})

    def delete_user(self, user: Json) -> None:
        self.users.pop(f"{user['_name']}@{user['_host']}", None)

    def list_users(self, **page: object) -> tuple[list[Json], str | None]:
        keys, marker = pagination.paginate_list(self.users, **page)
        return [self.users[key] for key in keys], marker

    def get_user(self, username: str, hostname: str) -> Json | None:
        return self.users.get(f"{username}@{hostname}")

    def change_passwords(self, users: list[Json]) -> None:
        for user in users:
            self.get_user(user["name"], user["host"])["_password"] = user["password"]

    def list_access(self, username: str, hostname: str) -> list[Json]:
        return self.get_user(username, hostname)["_databases"]

    def grant_access(self, username: str, hostname: str, databases: list[str]) -> None:
        self.list_access(username, hostname).extend(
            {"_name": name, "_collate": None, "_character_set": None} for name in databases)

    def revoke_access(self, username: str, hostname: str, database: str) -> None:
        granted = self.list_access(username, hostname)
        granted[:] = [each for each in granted if each["_name"] != database]
