"""trove-api, which remembers an instance's addresses, and its server once that is ACTIVE.

It would ask Nova and Neutron in every request, and about each member three times in one read of a cluster, which takes minutes
on a busy lab. Trove's own cache cannot be used, because it also remembers that a server which is being built has no ports.
"""
from typing import Any

from trove.cmd.api import main  # noqa: F401
from trove.instance import models

addresses: dict[str, tuple[list[str], list[dict[str, str]]]] = {}
servers: dict[str, Any] = {}
active: set[str] = set()
real_addresses, real_server = models.load_simple_instance_addresses, models.load_server
real_status = models.load_simple_instance_server_status


def load_addresses(context: object, db_info: Any) -> None:
    if db_info.id in addresses:
        db_info.ports, db_info.addresses = addresses[db_info.id]
        return
    real_addresses(context, db_info)
    if db_info.addresses and db_info.compute_instance_id:
        addresses[db_info.id] = db_info.ports, db_info.addresses


def load_server(context: object, instance_id: str, *args: object, **kwargs: object) -> Any:
    server = servers.get(instance_id) or real_server(context, instance_id, *args, **kwargs)
    if server.status == "ACTIVE":
        servers[instance_id] = server
    return server


def load_status(context: object, db_info: Any) -> None:
    if db_info.id in active:
        db_info.server_status = "ACTIVE"
        return
    real_status(context, db_info)
    if db_info.server_status == "ACTIVE":
        active.add(db_info.id)


models.load_simple_instance_addresses, models.load_server = load_addresses, load_server
models.load_simple_instance_server_status = load_status
