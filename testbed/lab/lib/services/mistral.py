"""Mistral, whose engine runs the actions itself. It needs no fake."""
import core

from .base import Service


class Mistral(Service):
    stage = 4
    packages = ["python3-mistral"]
    programs = {"mistral-api": "mistral.cmd.launch:main", "mistral-engine": "mistral.cmd.launch:main"}
    catalog = {"workflowv2": ("mistral", "mistral", "/v2")}
    manager = "mistral.db.sqlalchemy.migration.cli:main"
    migrations = ["upgrade head"]

    def command(self, daemon: str) -> core.Command:
        return [*super().command(daemon), "--server", daemon.removeprefix("mistral-")]
