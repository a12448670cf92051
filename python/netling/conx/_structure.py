"""The still half of a Conx network: its layers, its connections and their weights."""

import pathlib
import random
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, overload

import numpy as np

from netling._columns import Array
from netling._library import Path
from netling.conx._engine import Engine
from netling.conx._parts import Connection, Layer, LayerError, NetworkError
from netling.conx._weights_file import read_weights

CONTEXT_START = 0.5


class Structure:
    def __init__(self, name: str) -> None:
        self.name = name
        self.layers: list[Layer] = []
        self.connections: list[Connection] = []
        self.maxRandom = 0.1
        self._random = random.Random()
        self._drawn: dict[Layer | Connection, Array] = {}
        self._built: Engine | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_built": None}

    def __repr__(self) -> str:
        sizes = ", ".join(f"{layer.name} {layer.size}" for layer in self.layers)
        return f"<{type(self).__name__}: {sizes}>"

    # ---- Building ----

    def add(self, layer: Layer) -> None:
        if any(layer.name == other.name for other in self.layers):
            raise LayerError(f"there is already a layer '{layer.name}'")
        self.layers.append(layer)
        self._draw(layer)

    def addLayer(self, name: str, size: int) -> None:
        self.add(Layer(name, size))

    def addLayers(self, *sizes: int) -> None:
        """A chain: input, hidden (or hidden0, hidden1, ...) and output."""
        if len(sizes) < 2:
            raise NetworkError("addLayers needs the sizes of at least an input and an output")
        hidden = ["hidden"] if len(sizes) == 3 else [f"hidden{i}" for i in range(len(sizes) - 2)]
        names = ["input", *hidden, "output"]
        for name, size in zip(names, sizes, strict=True):
            self.addLayer(name, size)
        self.connect(*names)

    addThreeLayers = addLayers

    def connect(self, *names: str) -> None:
        """Joins each unit of a layer to each unit of the next one named."""
        for source, target in pairwise(map(self.getLayer, names)):
            if any(x.fromLayer is source and x.toLayer is target for x in self.connections):
                raise NetworkError(f"'{source.name}' is already connected to '{target.name}'")
            self.connections.append(Connection(source, target))
            self._draw(self.connections[-1])
            if not target.computes:
                target.kind = (
                    "Hidden" if any(x.fromLayer is target for x in self.connections) else "Output"
                )
            if source.kind == "Output":
                source.kind = "Hidden"

    def _engine(self) -> Engine:
        if not self.connections:
            raise NetworkError(
                "the network has no connections; call addLayers, or addLayer and connect"
            )
        self._built = self._built or Engine(self.layers, self.connections)
        return self._built

    def _of_kind(self, kind: str) -> list[Layer]:
        return [layer for layer in self.layers if layer.kind == kind]

    # ---- Finding parts ----

    def getLayer(self, name: str) -> Layer:
        for layer in self.layers:
            if layer.name == name:
                return layer
        raise LayerError(f"there is no layer '{name}', only {[x.name for x in self.layers]}")

    def getConnection(self, fromName: str, toName: str) -> Connection:
        for connection in self.connections:
            if (connection.fromLayer.name, connection.toLayer.name) == (fromName, toName):
                return connection
        raise NetworkError(f"'{fromName}' is not connected to '{toName}'")

    @overload
    def __getitem__(self, key: str) -> Layer: ...
    @overload
    def __getitem__(self, key: tuple[str, str]) -> Connection: ...
    def __getitem__(self, key: str | tuple[str, str]) -> Layer | Connection:
        return self.getConnection(*key) if isinstance(key, tuple) else self.getLayer(key)

    def __iter__(self) -> Iterator[Layer]:
        return iter(self.layers)

    def getWeights(self, fromName: str, toName: str) -> Array:
        """The weights themselves, as [from][to]."""
        return self.getConnection(fromName, toName).weight

    def getWeight(self, fromName: str, fromPos: int, toName: str, toPos: int) -> float:
        return float(self.getWeights(fromName, toName)[fromPos, toPos])

    def setWeight(self, fromName: str, fromPos: int, toName: str, toPos: int, value: float) -> None:
        self.getWeights(fromName, toName)[fromPos, toPos] = value

    def display(self) -> None:
        """Prints each layer's targets and activations, from the output down."""
        for layer in reversed(self.layers):
            layer.display()

    # ---- Weights ----

    def _draw(self, part: Layer | Connection) -> None:
        values = [self._random.uniform(-self.maxRandom, self.maxRandom) for _ in part.weight.flat]
        part.weight = self._drawn[part] = np.array(values, np.float32).reshape(part.weight.shape)
        self._built = None  # and with it, the momentum

    def setMaxRandom(self, value: float) -> None:
        self.maxRandom = value

    def setSeed(self, value: float) -> None:
        """Makes all that follows repeatable. Weights that are still as drawn are drawn again."""
        self._random.seed(value)
        for part, drawn in self._drawn.items():
            if np.array_equal(part.weight, drawn):
                self._draw(part)

    def initialize(self) -> None:
        """Draws fresh weights for all that is not frozen."""
        for part in self._drawn:
            if not part.frozen:
                self._draw(part)
        for layer in self._of_kind("Context"):
            layer.activation = CONTEXT_START

    def _in_file_order(self) -> list[Layer | Connection]:
        return [*(layer for layer in self.layers if layer.computes), *self.connections]

    def arrayify(self) -> list[float]:
        """All biases in layer order, then each connection, with the source unit as outer loop."""
        return [float(value) for part in self._in_file_order() for value in part.weight.flat]

    def unArrayify(self, values: list[float]) -> None:
        """The reverse of `arrayify`."""
        parts = self._in_file_order()
        ends = np.cumsum([0, *(part.weight.size for part in parts)])
        if len(values) != ends[-1]:
            raise NetworkError(f"the network has {ends[-1]} weights, but {len(values)} were given")
        for part, (start, end) in zip(parts, pairwise(ends), strict=True):
            part.weight = np.reshape(values[start:end], part.weight.shape)

    def saveWeightsToFile(self, filename: Path, mode: str | None = None) -> None:
        """Writes one number a line, whatever the `mode`."""
        pathlib.Path(filename).write_text("".join(f"{value!r}\n" for value in self.arrayify()))

    def loadWeightsFromFile(self, filename: Path, mode: str | None = None) -> None:
        """Reads one number a line, or Conx's plain or pickled form, whatever the `mode`."""
        self.unArrayify(read_weights(pathlib.Path(filename).read_bytes(), str(filename)))
