"""One-row JSON requests on loopback: their rate, and their delay while the model learns."""

import json
import re
import statistics
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import count, islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np

from harness import program
from harness.generated import MEDIUM, waves, write_csv
from harness.library import NetlingError
from harness.machine import cores, tool
from harness.report import Line, Target, duration, print_lines, print_peers, progress
from harness.settings import BUILD, Settings
from peers import fastapi_service, onnx_runtime

CONNECTIONS = 16
TURNS, SECONDS = 3, 3
LESSON_ROWS, LESSON_GAP = 100, 0.1
SCRIPT = """
wrk.method, wrk.body = "POST", [[%s]]
wrk.headers["Content-Type"] = "application/json"
function done(run, delays)
  local e = run.errors
  print("RESULT", run.requests / run.duration * 1e6, delays:percentile(99) / 1e6,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


@dataclass(frozen=True)
class Service:
    address: str
    token: str = ""

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def ask(self, method: str, path: str, message: object = None) -> Any:
        body = None if message is None else json.dumps(message).encode()
        with urlopen(Request(self.address + path, body, self.headers(), method=method)) as answer:
            return json.load(answer)


@contextmanager
def _netling(*arguments: str | Path) -> Iterator[Service]:
    command = [BUILD / "netling", "serve", *arguments, "--port", "0", "--json", "--quiet"]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, env={}) as process:
        try:
            if not (process.stdout and (line := process.stdout.readline())):
                raise NetlingError("netling serve did not start")
            yield Service(**json.loads(line))
        finally:
            process.terminate()


@dataclass(frozen=True)
class Load:
    """Each connection sends its next request when the last has been answered."""

    script: Path
    seconds: int

    def apply(self, service: Service) -> tuple[float, float]:
        """Requests a second, and the 99th percentile of their delay."""
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{self.seconds}", "-s", str(self.script)]
        text = subprocess.check_output(
            [tool("wrk"), *options, f"{service.address}/predict"], text=True
        )
        rate, delay, faults = map(float, re.findall(r"RESULT\s(.*)", text)[0].split())
        if faults:
            raise NetlingError(f"{faults:.0f} requests to {service.address} failed")
        return rate, delay


def _rows(columns: Mapping[str, Any]) -> list[dict[str, float]]:
    return [
        dict(zip(columns, map(float, x), strict=True)) for x in zip(*columns.values(), strict=True)
    ]


def _rates(load: Load, question: dict[str, Any], folder: Path) -> Iterator[Line]:
    """Both serve the very same weights, and take turns under the load."""
    model, graph = folder / "one.netling", folder / "one.onnx"
    shape = [f"--{name}={value}" for name, value in MEDIUM.options().items()]
    program.run("fit", folder / "rows.csv", "-o", model, *shape, "--scale=none", "--epochs=1")
    graph.write_bytes(onnx_runtime.graph(MEDIUM))
    matrices, biases = zip(*MEDIUM.random_layers(), strict=True)
    weights = np.concatenate([*biases, *(x.T.ravel() for x in matrices)]).tolist()
    with _netling(model, "--bare") as ours:
        ours.ask("PUT", "/weights", {"weights": [weights]})
        for workers in sorted({1, cores()}):
            progress(f"{MEDIUM}, uvicorn with {workers} workers")
            with fastapi_service.running(graph, list(question["rows"][0]), workers) as address:
                both = ours, Service(address)
                one, other = (
                    x.ask("POST", "/predict", question)["rows"][0]["y_pred"] for x in both
                )
                if abs(one - other) > 1e-4:
                    raise NetlingError(f"the two services answer {one} and {other}")
                rates = np.median([[load.apply(x)[0] for x in both] for _ in range(TURNS)], axis=0)
            mine, theirs = rates
            title = f"{MEDIUM}, requests, beside {workers} of uvicorn's workers"
            yield Line(title, mine / theirs, Target(least=10), f"{mine:,.0f}/s", f"{theirs:,.0f}/s")


@contextmanager
def _lessons(service: Service, drifts: Iterator[int], seconds: int) -> Iterator[None]:
    """Labels that keep drifting, so that there is always more to learn. They are written out
    beforehand, as Python would otherwise take the cores from the questions."""
    rows = _rows(waves(4096, MEDIUM.inputs).columns())
    bodies = []
    for turn in islice(drifts, round(seconds / LESSON_GAP) + 1):
        some = rows[turn % 40 * LESSON_ROWS :][:LESSON_ROWS]
        bodies.append(json.dumps({"rows": [{**x, "y": x["y"] + turn / 100} for x in some]}))
    done = threading.Event()

    def send() -> None:
        with closing(HTTPConnection(urlsplit(service.address).netloc)) as connection:
            for body in takewhile(lambda _: not done.wait(LESSON_GAP), bodies):
                connection.request("POST", "/learn", body, service.headers())
                connection.getresponse().read()

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()


def _is_idle(service: Service) -> bool:
    learning = service.ask("GET", "/health")["learning"]
    return bool(learning["considered"] == learning["rows"])


def _delays(load: Load, name: str, model: Path, folder: Path) -> Iterator[Line]:
    progress(f"{name}, while it learns")
    idle, busy, drifts, versions = [], [], count(), 0
    with _netling(
        model, "--learn", model.with_suffix(""), "--data", folder / "rows.csv"
    ) as service:
        for _ in range(TURNS):
            while not _is_idle(service):
                threading.Event().wait(0.1)
            idle.append(load.apply(service)[1])
            versions -= service.ask("GET", "/health")["version"]
            with _lessons(service, drifts, load.seconds):
                busy.append(load.apply(service)[1])
                versions += service.ask("GET", "/health")["version"]
    calm, learning = statistics.median(idle), statistics.median(busy)
    shown = f"{duration(learning)}, over {duration(calm)} idle"
    yield Line(f"{name}, 99th percentile while learning", learning / calm, Target(most=3), shown)
    yield Line("versions that it published under that load", versions)


def run(settings: Settings) -> None:
    print_peers([fastapi_service.version(), onnx_runtime.version()])
    sample = waves(2048, MEDIUM.inputs)
    question = {"rows": _rows(sample.inputs())[:1]}
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_csv(sample.columns(), folder / "rows.csv")
        load = Load(folder / "load.lua", settings.size(SECONDS))
        load.script.write_text(SCRIPT % json.dumps(question))
        lines = list(_rates(load, question, folder))
        shape = [f"--{option}={value}" for option, value in MEDIUM.options().items()]
        for title, options in [(str(MEDIUM), [*shape, "--solver=adam"]), ("the default fit", [])]:
            model = folder / f"model{len(lines)}.netling"
            program.run("fit", folder / "rows.csv", "-o", model, *options)
            lines += _delays(load, title, model, folder)
    print_lines(lines)
