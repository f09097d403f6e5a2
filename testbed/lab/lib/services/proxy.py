"""An HTTP proxy that asks for a password, and serves only this machine's loopback."""
import core
from core import PORTS

from .base import Service


class Proxy(Service):
    packages = ("tinyproxy-bin",)

    def configure(self) -> None:
        super().configure()
        (self.conf.parent / "hosts").write_text("^127\\.0\\.0\\.[0-9]+$\n^localhost$\n")

    def daemons(self) -> list[str]:
        return ["proxy"]

    def command(self, daemon: str) -> core.Command:
        return ["tinyproxy", "-d", "-c", self.conf]

    def answers(self) -> bool:
        return core.listening(PORTS["proxy"])
