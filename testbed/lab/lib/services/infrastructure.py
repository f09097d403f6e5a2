"""The database, the message queue and the cache."""
import getpass

import core
from core import LAB, PASSWORD, PORTS

from .base import Service, sql


class Infrastructure(Service):
    stage = 0

    def __init__(self) -> None:
        super().__init__()
        self.address = f"127.0.0.1:{PORTS[self.name]}"

    def daemons(self) -> list[str]:
        return [self.name]

    def answers(self) -> bool:
        return core.listening(PORTS[self.name])

    def snapshot(self) -> None:
        (self.seed_dir / "data").mkdir(parents=True)  # `reset` just empties the data folder


class MariaDB(Infrastructure):
    def initialise(self) -> None:
        (LAB / "port-base").write_text(f"{core.PORT_BASE}\n")
        core.run("mariadb", ["mariadb-install-db", f"--defaults-file={self.conf}", "--skip-test-db",
                             "--skip-name-resolve", "--auth-root-authentication-method=normal"])

    def command(self, daemon: str) -> core.Command:
        return ["mariadbd", f"--defaults-file={self.conf}", f"--user={getpass.getuser()}"]

    def seed(self) -> None:
        sql(f"GRANT ALL ON *.* TO lab@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';"
            "DROP USER IF EXISTS root@'127.0.0.1', root@'::1'")


class RabbitMQ(Infrastructure):
    def daemons(self) -> list[str]:
        return ["epmd", "rabbitmq"]

    def command(self, daemon: str) -> core.Command:
        if daemon == "epmd":
            return ["epmd", "-address", "127.0.0.1", "-port", PORTS["epmd"]]
        return ["/usr/lib/rabbitmq/bin/rabbitmq-server"]

    def environment(self) -> dict[str, str]:
        return {"HOME": str(self.data), "ERL_EPMD_ADDRESS": "127.0.0.1", "ERL_EPMD_PORT": str(PORTS["epmd"]),
                "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
                "RABBITMQ_NODENAME": "lab@localhost", "RABBITMQ_DIST_PORT": str(PORTS["erlang"]),
                "RABBITMQ_CONFIG_FILE": str(self.conf), "RABBITMQ_CONF_ENV_FILE": f"{self.data}/env.conf",
                "RABBITMQ_ENABLED_PLUGINS_FILE": f"{self.data}/plugins", "RABBITMQ_LOGS": "-",
                "RABBITMQ_MNESIA_BASE": f"{self.data}/mnesia", "RABBITMQ_LOG_BASE": str(self.data)}


class Memcached(Infrastructure):
    def configure(self) -> None:
        self.data.mkdir(exist_ok=True)

    def command(self, daemon: str) -> core.Command:
        return ["memcached", "-u", getpass.getuser(), "-l", "127.0.0.1", "-p", PORTS["memcached"],
                "-U", 0, "-m", 256, "-t", 2, "-c", 4096]
