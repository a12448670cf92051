"""Maps of eight float GeoTIFFs beside rasterio and terra; the cost of every band; peak memory."""

import math
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
from rasterio.windows import Window

from harness import program
from harness.generated import Network, waves
from harness.library import Model, Table
from harness.machine import cores
from harness.measure import fastest, in_fresh_process, median_seconds
from harness.report import Line, Target, duration, print_lines, print_peers, progress
from harness.settings import Settings
from peers import onnx_runtime, r_terra, rasterio_map

NETWORK = Network(8, (20,), "tanh")
SIDE, LARGE_SIDE, TRIAL_SIDE = 4096, 20_000, 1024
SAMPLE_POINTS = 500


def _write_layer(path: Path, side: int, seed: int, **layout: object) -> None:
    """Hills with a little noise, which DEFLATE shrinks about as much as real layers of floats."""
    rng = np.random.default_rng(seed)
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 58e5)}
    shape = {"width": side, "height": side, "count": 1, "dtype": "float32", "nodata": math.nan}
    across, down = (np.sin(np.arange(side, dtype="f") / rng.uniform(50, 400)) for _ in range(2))
    with rasterio.open(path, "w", driver="GTiff", **place, **shape, **layout) as raster:
        for row in range(0, side, 256):
            cells = down[row : row + 256, None] + across
            cells += 0.1 * rng.random(cells.shape, "f")
            raster.write(cells, 1, window=Window(0, row, side, len(cells)))


def _paths(folder: Path) -> list[Path]:
    folder.mkdir()
    return [folder / f"x{number + 1}.tif" for number in range(NETWORK.inputs)]


def _layers(folder: Path, side: int, compress: str) -> list[Path]:
    paths = _paths(folder)
    for seed, path in enumerate(paths):
        _write_layer(path, side, seed, tiled=True, compress=compress)
    return paths


def _afresh(output: Path, work: Callable[[], object]) -> Callable[[], object]:
    """Nobody is slowed by replacing an older map, which some file systems then write out."""

    def run() -> None:
        work()
        output.unlink()

    return run


def _our_seconds(model: Path, inputs: list[Path], *options: str, repeats: int = 5) -> float:
    output = model.with_suffix(".tif")
    work = partial(program.run, "map", model, *inputs, "-o", output, *options)
    return median_seconds(_afresh(output, work), repeats)


def _our_call_seconds(model: Path, inputs: list[Path], compress: str) -> float:
    """From Python, with GDAL loaded, as the peer is timed. It needs a process of its own."""
    os.environ.update(r_terra.ENVIRONMENT)  # conda's Python gives GDAL conda's PROJ
    output = model.with_suffix(".tif")
    work = partial(Model.load(model).map, inputs, output, bare=True, co={"COMPRESS": compress})
    return median_seconds(_afresh(output, work), 5)


def _beside_rasterio(model: Path, inputs: dict[str, list[Path]]) -> Iterator[Line]:
    output = model.with_name("peer.tif")

    def prepare(compress: str, setting: rasterio_map.Setting) -> Callable[[], object]:
        arguments = (NETWORK, setting, inputs[compress], output, compress)
        return _afresh(output, partial(rasterio_map.write_map, *arguments))

    forms = rasterio_map.SETTINGS
    for compress in inputs:
        progress(f"rasterio, compression {compress}")
        best = fastest(forms, partial(prepare, compress))
        # Compression has no bearing on how the network is best run.
        forms = [form for form in forms if (form.chunk, form.by_band) == (best.chunk, best.by_band)]
        their_call = median_seconds(prepare(compress, best), 5)
        our_call = in_fresh_process(partial(_our_call_seconds, model, inputs[compress], compress))
        our_whole = _our_seconds(model, inputs[compress], "--bare", "--co", f"COMPRESS={compress}")
        their_whole = their_call + median_seconds(rasterio_map.start, 5)
        target = Target(least=2.5 if compress == "none" else 1)
        for name, ours, theirs in [
            (
                f"{NETWORK}, compression {compress}, over rasterio with ONNX Runtime: calls",
                our_call,
                their_call,
            ),
            ("the same, whole commands", our_whole, their_whole),
            ("the same, our whole command over their call", our_whole, their_call),
        ]:
            yield Line(name, theirs / ours, target, duration(ours), f"{duration(theirs)} ({best})")


def _beside_terra(model: Path, inputs: list[Path]) -> Line:
    progress("terra")
    output = model.with_name("terra.tif")
    trial = _layers(model.with_name("trial"), TRIAL_SIDE, "none")
    processes = min(
        {1, cores()}, key=lambda count: r_terra.seconds_to_map(NETWORK, count, trial, output)
    )
    theirs = r_terra.seconds_to_map(NETWORK, processes, inputs, output)
    ours = _our_seconds(model, inputs, "--bare")
    name, peer = f"{NETWORK}, over terra with nnet", f"{duration(theirs)} (cores = {processes})"
    return Line(name, theirs / ours, Target(least=50), duration(ours), peer)


def _every_band(model: Path, inputs: list[Path]) -> Line:
    progress("the default model")
    Model.fit(Table(waves(SAMPLE_POINTS, NETWORK.inputs).columns())).save(model)
    full, bare = (_our_seconds(model, inputs, *flag, repeats=3) for flag in [(), ("--bare",)])
    name = "a default model: speed with every band over that with --bare"
    return Line(name, bare / full, Target(least=0.5), duration(full), f"{duration(bare)} (--bare)")


def _peak_memory(model: Path, side: int) -> Iterator[Line]:
    """One file under eight names saves disk space, and GDAL cannot tell."""
    for layout in ("tiled", "striped"):
        progress(f"memory, {layout}")
        first, *others = _paths(model.with_name(layout))
        _write_layer(first, side, 0, tiled=layout == "tiled")
        for other in others:
            other.hardlink_to(first)
        output = model.with_suffix(".tif")
        peak = program.run_gauged("map", model, first, *others, "-o", output)[1]
        for path in (first, *others, output):
            path.unlink()
        yield Line(f"peak MB for {side**2:,} cells, {layout}, every band", peak, Target(most=500))


def run(settings: Settings) -> None:
    print_peers([rasterio_map.version(), onnx_runtime.version(), r_terra.version()])
    side = TRIAL_SIDE if settings.short else SIDE
    with TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "net.netling"
        table = Table(waves(2048, NETWORK.inputs).columns())
        Model.fit(table, **NETWORK.options(), solver="adam", epochs=2).save(model)
        plain, packed = (_layers(folder / way, side, way) for way in ("none", "deflate"))
        lines = [
            *_beside_rasterio(model, {"none": plain, "deflate": packed}),
            _beside_terra(model, plain),
            _every_band(folder / "default.netling", plain),
            *_peak_memory(model, settings.size(LARGE_SIDE)),
        ]
    print_lines(lines)
