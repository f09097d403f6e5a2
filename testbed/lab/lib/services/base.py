"""What every service of the lab has: its configuration, database, daemons and seeded state."""
import contextlib
import shutil
from pathlib import Path

import core
from core import LAB, PORTS, LabError, url

MYSQL = ["--no-defaults", f"--socket={LAB}/run/mariadb.sock", "--user=root"]


def sql(statements: str) -> None:
    core.run("mariadb-client", ["mariadb", *MYSQL, "-e", statements])


class Service:
    stage = 3        # a stage starts once the one before it answers
    programs = {}    # daemon name: Python entry point
    wsgi = None      # or the WSGI factory of an API served by uWSGI
    wsgi_arguments = ""
    processes, threads = 1, 4
    catalog = {}     # service type: (catalog name, port name, path)
    manager = None   # entry point of the *-manage tool
    migrations = ()  # its command lines that build the schema
    packages = ()    # Debian packages that only `install NAME` adds
    unpacked = ()    # the same, but only unpacked into core.STOCK

    def __init__(self) -> None:
        self.name = type(self).__name__.lower()
        self.conf = LAB / "etc" / self.name / f"{self.name}.conf"
        self.data = LAB / "data" / self.name
        self.seed_dir = LAB / "seed" / self.name
        self.address = url(self.name)

    @property
    def databases(self) -> list[str]:
        return [self.name] if self.manager else []

    @property
    def seeded(self) -> bool:
        return self.seed_dir.exists()

    def write(self, template: str, target: str | None = None, **values: object) -> None:
        text = core.render(template, name=self.name, data=self.data, etc=self.conf.parent,
                           database=core.database_url(self.name),
                           api_database=core.database_url(f"{self.name}_api"), **values)
        (self.conf.parent / (target or template)).write_text(text)

    def configure(self) -> None:
        self.conf.parent.mkdir(exist_ok=True)
        self.data.mkdir(exist_ok=True)
        self.write(self.conf.name)

    def manage(self, *args: str | Path) -> None:
        tool = f"{self.name}-manage"
        core.run(tool, [*core.python_command(tool, self.manager), "--config-file", self.conf, *args])

    def initialise(self) -> None:
        """Runs before the first start; after an interrupted one it begins again."""
        for name in self.databases:
            sql(f"DROP DATABASE IF EXISTS {name}; CREATE DATABASE {name}")
        for migration in self.migrations:
            self.manage(*migration.split())

    def daemons(self) -> list[str]:
        return ([f"{self.name}-api"] if self.wsgi else []) + list(self.programs)

    def command(self, daemon: str) -> core.Command:
        if daemon in self.programs:
            return [*core.python_command(daemon, self.programs[daemon]), "--config-file", self.conf]
        module, factory = self.wsgi.split(":")
        script = LAB / "bin" / f"{daemon}.wsgi"
        script.write_text(f"from {module} import {factory}\napplication = {factory}({self.wsgi_arguments})\n")
        return ["uwsgi-core", "--plugin", "python3", "--http-socket", f"127.0.0.1:{PORTS[self.name]}",
                "--wsgi-file", script, "--pyargv", f"--config-file {self.conf}",
                "--master", "--need-app", "--die-on-term", "--buffer-size", "65535",
                "--processes", self.processes, "--threads", self.threads, "--enable-threads",
                "--add-header", "Connection: close"]

    def environment(self) -> dict[str, str]:
        # For code that ignores --config-file: Placement reads the variable, Barbican and Aodh ~/NAME.conf.
        return {f"OS_{self.name.upper()}_CONFIG_DIR": str(self.conf.parent), "HOME": str(self.conf.parent)}

    def start(self) -> None:
        if not self.seeded:
            core.stop(self.daemons(), grace=10)
        stopped = [daemon for daemon in self.daemons() if not core.pid_of(daemon)]
        if stopped == self.daemons() and core.listening(PORTS[self.name]):
            raise LabError(f"port {PORTS[self.name]} ({self.name}) is taken; choose another LAB_PORT_BASE")
        if not self.seeded:
            self.initialise()
        for daemon in stopped:
            core.spawn(daemon, self.command(daemon), self.environment())

    def answers(self) -> bool:
        try:
            return all(core.http("GET", url(port), timeout=10)[0] < 500 for _, port, _ in self.catalog.values())
        except OSError:
            return False

    def operational(self) -> object:
        """Truthy once the daemons behind the API can take work."""
        return True

    def wait(self) -> None:
        def ready() -> object:
            for daemon in self.daemons():
                if not core.pid_of(daemon):
                    raise LabError(f"{daemon} exited; {core.log_tail(daemon)}")
            with contextlib.suppress(LabError, OSError):  # an API may answer before its workers do
                return self.answers() and self.operational()

        core.wait_for(self.name, ready)

    def seed(self) -> None:
        pass

    def snapshot(self) -> None:
        """Keeps the freshly seeded databases and files for `reset`."""
        partial = self.seed_dir.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        shutil.copytree(self.data, partial / "data")
        if self.databases:
            with open(partial / "dump.sql", "wb") as dump:
                core.run("mariadb-client", ["mariadb-dump", *MYSQL, "--single-transaction", "--add-drop-database",
                                            "--databases", *self.databases], stdout=dump)
        partial.rename(self.seed_dir)

    def restore(self) -> None:
        shutil.rmtree(self.data)
        shutil.copytree(self.seed_dir / "data", self.data)
        if self.databases:
            with open(self.seed_dir / "dump.sql", "rb") as dump:
                core.run("mariadb-client", ["mariadb", *MYSQL], stdin=dump)
