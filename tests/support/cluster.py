"""A throwaway PostgreSQL server on loopback, for the tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import Self

import psycopg

_CHEAP = {"fsync": "off", "full_page_writes": "off", "shared_buffers": "32MB", "autovacuum": "off"}


def programs() -> Path | None:
    """The folder of PostgreSQL's programs, which Debian keeps off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Cluster:
    """With `durable`, it has the settings that PostgreSQL ships with, and so is fit for timing."""

    def __init__(self, *, durable: bool = False) -> None:
        self._settings = {} if durable else _CHEAP
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self._numbers = count()
        self.password = secrets.token_hex(8)

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="stancelab-postgresql-"))
        (self.folder / "password").write_text(self.password)
        for path in (self.folder, self.folder / "password") if self._user else ():
            shutil.chown(path, self._user)
        options = "--username=stancelab --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --locale=C"
        self._run("initdb", "--no-sync", *options.split())
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        settings = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in (settings | self._settings).items())
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self) -> None:
        if not self._running():
            self._run("pg_ctl", "start", "--log=log", "--timeout=300")

    def stop(self, mode: str = "fast") -> None:
        """The mode "immediate" is a crash."""
        if self._running():
            self._run("pg_ctl", "stop", f"--mode={mode}", "--timeout=300")

    def create(self, options: str = "") -> str:
        """The URL of a new, empty database."""
        name = f"workspace{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} {options}")
        return self._url(name)

    def drop(self, url: str) -> None:
        self.start()
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def cpu_seconds(self) -> float:
        """Of the server's processes that have ended, as a connection's does when it closes. Linux only."""
        time.sleep(1)
        server = (self.folder / "data" / "postmaster.pid").read_text().split()[0]
        fields = Path("/proc", server, "stat").read_text().rpartition(")")[2].split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def _url(self, name: str) -> str:
        return f"postgresql://stancelab:{self.password}@127.0.0.1:{self.port}/{name}"

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _running(self) -> bool:
        return (self.folder / "data" / "postmaster.pid").exists()

    def _run(self, program: str, *arguments: str) -> None:
        command = [programs() / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, stdout=subprocess.DEVNULL, check=True)
