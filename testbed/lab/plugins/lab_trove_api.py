"""trove-api, which remembers the addresses of instances.

It would ask Neutron for each member's three times in one read of a cluster, which takes minutes on a busy lab. Trove's own
cache cannot be used, because it also remembers that a server which is being built has no ports.
"""
from typing import Any

from trove.cmd.api import main  # noqa: F401
from trove.instance import models

known: dict[str, tuple[list[str], list[dict[str, str]]]] = {}
load_from_neutron = models.load_simple_instance_addresses


def load_addresses(context: object, db_info: Any) -> None:
    if db_info.id in known:
        db_info.ports, db_info.addresses = known[db_info.id]
        return
    load_from_neutron(context, db_info)
    if db_info.addresses and db_info.compute_instance_id:
        known[db_info.id] = db_info.ports, db_info.addresses


models.load_simple_instance_addresses = load_addresses
