"""A running `netling serve`, and a client for it."""

import contextlib
import http.client
import json
import os
import socket
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np

TOKEN = "test-token"
JSON, XML, CSV = "application/json", "application/xml", "text/csv"


def rows_of(table):
    columns = [np.asarray(x, object).tolist() for x in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Server:
    def __init__(self, netling, *arguments, token=TOKEN, **settings):
        self.log = netling.folder / "server.log"
        environment = {**os.environ, "NETLING_TOKEN": token}
        with self.log.open("a") as log:
            self.process = netling.start(
                "serve", *arguments, "--port", 0, env=environment, stderr=log, text=True, **settings
            )
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://"), self.log.read_text()
        self.port = urlsplit(self.address).port
        self.token = token or self.process.stdout.readline().split()[1]

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        """SIGTERM must end it cleanly, which is also when a sanitizer would say otherwise."""
        with self.process:
            self.process.terminate()
        assert self.process.returncode == 0, self.log.read_text()

    def kill(self):
        with self.process:
            self.process.kill()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def send(self, method, path, body=None, kind=JSON, **headers):
        """Header names have _ for -, and None leaves one out. A dict goes as JSON."""
        headers = {"Content-Type": kind, "Authorization": f"Bearer {self.token}", **headers}
        headers = {name.replace("_", "-"): x for name, x in headers.items() if x is not None}
        body = json.dumps(body) if isinstance(body, dict) else body
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 120)) as link:
            link.request(method, path, body.encode() if isinstance(body, str) else body, headers)
            answer = link.getresponse()
            text = answer.read().decode()
        parsed = json.loads(text) if text and answer.headers["Content-Type"] == JSON else None
        return SimpleNamespace(status=answer.status, headers=answer.headers, text=text, json=parsed)

    def ask(self, *request, **headers):
        """The answer to a request that must succeed: parsed if it is JSON, else as text."""
        answer = self.send(*request, **headers)
        assert answer.status == 200, answer.text
        return answer.json or answer.text

    def predict(self, table, column="y_pred", **more):
        rows = self.ask("POST", "/predict", {"rows": rows_of(table), **more})["rows"]
        return np.array([row[column] for row in rows])

    def learn(self, table, **more):
        return self.ask("POST", "/learn", {"rows": rows_of(table), **more})

    def health(self):
        return self.ask("GET", "/health")

    def settle(self):
        """Waits until the learner has dealt with every row, and gives the health."""
        wait_until(lambda: (x := self.health()["learning"])["considered"] == x["rows"])
        return self.health()

    def peak_memory(self):
        """In bytes."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])
