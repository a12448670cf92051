"""Real database servers, each in a temporary folder and on a free port of the loopback address."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

PASSWORD = "p@ss/w0rd+Zq7"
# Neither server runs as root.
OWNER = "nobody" if os.geteuid() == 0 else None


def find(program):
    debian = map(str, Path("/usr/lib/postgresql").glob("*/bin"))
    path = shutil.which(program, path=":".join([*debian, os.environ["PATH"], "/usr/sbin"]))
    assert path, f"{program} is not installed; ./dev test installs it"
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def literal(cell):
    return "NULL" if cell is None else repr(cell)


class Server:
    """Its database `lab` is open to the user `reader`, who may also write."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()

    def address(self, password=PASSWORD, database="lab"):
        return f"{self.scheme}://reader:{quote(password, '')}@127.0.0.1:{self.port}/{database}"

    def run(self, sql, check=True):
        result = subprocess.run(
            self.client(), input=sql, capture_output=True, text=True, check=False
        )
        assert not (check and result.returncode), result.stderr
        return result.stdout.strip()

    def load(self, table, rows):
        """Make a table from rows of floats, strings and None, under a row of names."""
        types = ["text" if isinstance(cell, str) else "double precision" for cell in rows[1]]
        columns = ",".join(map(" ".join, zip(rows[0], types, strict=True)))
        values = ",".join(f"({','.join(map(literal, row))})" for row in rows[1:])
        self.run(f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({columns});")
        self.run(f"INSERT INTO {table} VALUES {values};")


class PostgreSQL(Server):
    scheme = "postgresql"
    first_sql = f"CREATE USER reader SUPERUSER PASSWORD '{PASSWORD}'; CREATE DATABASE lab;"
    database = "postgres"

    def installer(self):
        access = ["--username=admin", "--auth-local=trust", "--auth-host=scram-sha-256"]
        return [find("initdb"), "--no-sync", "--no-locale", "--encoding=UTF8", *access, "data"]

    def daemon(self):
        place = ["-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        return [find("postgres"), "-D", "data", "-F", *place]

    def client(self):
        place = f"host={self.folder} port={self.port} user=admin dbname={self.database}"
        return [find("psql"), "-XAtq", "--set=ON_ERROR_STOP=1", place]


class MariaDB(Server):
    scheme = "mysql"
    first_sql = f"""CREATE DATABASE lab CHARACTER SET utf8mb4;
        GRANT ALL ON lab.* TO reader@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';"""
    database = "mysql"

    def settings(self):
        return ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=4M"]

    def installer(self):
        access = ["--auth-root-authentication-method=normal", "--skip-name-resolve"]
        return [find("mariadb-install-db"), *self.settings(), *access, "--skip-test-db"]

    def daemon(self):
        place = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.folder}/s"]
        return [find("mariadbd"), *self.settings(), "--skip-name-resolve", *place]

    def client(self):
        session = ["--user=root", "--skip-column-names", "--default-character-set=utf8mb4"]
        place = [f"--socket={self.folder}/s", self.database]
        return [find("mariadb"), "--no-defaults", *session, *place]


@contextmanager
def running(kind):
    with TemporaryDirectory() as folder:
        if OWNER:
            shutil.chown(folder, OWNER)
        server = kind(folder)
        subprocess.run(server.installer(), cwd=folder, user=OWNER, check=True)
        with subprocess.Popen(server.daemon(), cwd=folder, user=OWNER) as daemon:
            try:
                deadline = time.monotonic() + 120
                while server.run("SELECT 1", check=False) != "1":
                    assert daemon.poll() is None
                    assert time.monotonic() < deadline
                    time.sleep(0.1)
                server.run(server.first_sql)
                server.database = "lab"
                yield server
            finally:
                daemon.terminate()
