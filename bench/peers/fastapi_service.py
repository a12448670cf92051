"""A prediction service on FastAPI, uvicorn and ONNX Runtime, in the quickest form that they allow:
an async route with no validation, on uvloop and httptools, with no log."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version as version_of
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import onnxruntime
from fastapi import FastAPI, Request, Response

from harness.settings import UnavailableError


def application() -> FastAPI:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(os.environ["SERVED_GRAPH"], options)
    names = os.environ["SERVED_INPUTS"].split(",")
    app = FastAPI()

    @app.post("/predict")
    async def predict(request: Request) -> Response:
        rows = json.loads(await request.body())["rows"]
        x = np.array([[row[name] for name in names] for row in rows], np.float32)
        answers = [{"y_pred": y} for y in session.run(None, {"x": x})[0][:, 0].tolist()]
        return Response(json.dumps({"version": 1, "rows": answers}), media_type="application/json")

    return app


def _wait_for(address: str, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        with suppress(OSError), urlopen(f"{address}/openapi.json"):
            return
        time.sleep(0.1)
    raise UnavailableError("uvicorn did not start")


@contextmanager
def running(graph: Path, inputs: list[str], workers: int) -> Iterator[str]:
    """Gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--factory --loop uvloop --http httptools --log-level error --workers {workers}"
    command = [sys.executable, "-m", "uvicorn", f"{__name__}:application", "--port", str(port)]
    environment = {**os.environ, "SERVED_GRAPH": str(graph), "SERVED_INPUTS": ",".join(inputs)}
    with subprocess.Popen(
        [*command, *options.split(), "--no-access-log"],
        cwd=Path(__file__).parents[1],
        env=environment,
    ) as process:
        try:
            _wait_for(f"http://127.0.0.1:{port}", process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def version() -> str:
    return f"FastAPI {version_of('fastapi')}; uvicorn {version_of('uvicorn')}"
