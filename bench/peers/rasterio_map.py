"""A map by rasterio and ONNX Runtime: window by window, with a thread for each core."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import numpy as np
import onnxruntime
import rasterio
from rasterio.windows import Window

from harness.generated import Network
from harness.machine import cores
from peers.onnx_runtime import graph


@dataclass(frozen=True)
class Setting:
    side: int  # of a window
    chunk: int  # cells in one run of the network
    by_band: bool  # the network takes a row for each input, which saves transposing

    def __str__(self) -> str:
        layout = "band" if self.by_band else "cell"
        return f"windows of {self.side}, chunks of {self.chunk} by {layout}"


SETTINGS = [
    Setting(side, chunk, by_band)
    for side in (256, 512, 1024)
    for chunk in (2048, 8192, 65536)
    for by_band in (False, True)
]


def write_map(
    network: Network, setting: Setting, inputs: list[Path], output: Path, compress: str
) -> None:
    """No data is NaN, which passes through the network, so masking costs nothing."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph(network, setting.by_band), options)
    with rasterio.open(inputs[0]) as first:
        profile = {**first.profile, "compress": compress, "num_threads": cores()}
    side, lock = setting.side, Lock()
    windows = [
        Window(column, row, side, side)
        for row in range(0, profile["height"], side)
        for column in range(0, profile["width"], side)
    ]

    def map_share(caller: int) -> None:
        x, y = np.empty((len(inputs), side * side), "f"), np.empty(side * side, "f")
        with ExitStack() as files:
            sources = [files.enter_context(rasterio.open(path)) for path in inputs]
            for window in windows[caller :: cores()]:
                for source, cells in zip(sources, x, strict=True):
                    source.read(1, window=window, out=cells.reshape(side, side))
                for start in range(0, len(y), setting.chunk):
                    part = x[:, start : start + setting.chunk]
                    feed = {"x": np.ascontiguousarray(part if setting.by_band else part.T)}
                    y[start : start + setting.chunk] = session.run(None, feed)[0].ravel()
                with lock:
                    target.write(y.reshape(1, side, side), window=window)

    # A small cache stays warm, and is quicker than GDAL's default.
    with (
        rasterio.Env(GDAL_CACHEMAX=32 << 20),
        rasterio.open(output, "w", **profile) as target,
        ThreadPoolExecutor(cores()) as pool,
    ):
        list(pool.map(map_share, range(cores())))


def start() -> None:
    """What a script would do before it could begin."""
    subprocess.run([sys.executable, "-c", "import numpy, onnxruntime, rasterio"], check=True)


def version() -> str:
    return f"rasterio {rasterio.__version__} on GDAL {rasterio.__gdal_version__}"
