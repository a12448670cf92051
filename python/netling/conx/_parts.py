"""Layers, their units and their connections. Once a network runs, their arrays are the engine's."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from netling._columns import Array


class NetworkError(ValueError):
    """A network cannot do what was asked of it."""


class LayerError(NetworkError):
    """There is no such layer, or some values do not fit it."""


class _Values:
    """An array that is filled by assignment, and so never parts from the engine's."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, part: object, owner: type | None = None) -> Array:
        values: Array = vars(part)[self.name]
        return values

    def __set__(self, part: object, values: Any) -> None:
        held, given = self.__get__(part), np.asarray(values, np.float32)
        if given.ndim and given.shape != held.shape:
            raise LayerError(
                f"the {self.name} of {part} has the shape {held.shape}, not {given.shape}"
            )
        held[...] = given


class Layer:
    """A row of sigmoid units. `weight` holds their biases; set `frozen` to keep those still."""

    weight = _Values()
    activation = _Values()
    target = _Values()

    def __init__(self, name: str, size: int) -> None:
        if size < 1:
            raise LayerError(f"layer '{name}' needs at least one unit")
        self.name, self.size = name, size
        self.kind = "Input"
        """Input, Hidden, Output or Context."""
        self.copies: Layer | None = None
        self.frozen = False
        vars(self).update(
            {x: np.zeros(size, np.float32) for x in ("weight", "activation", "target")}
        )

    @property
    def computes(self) -> bool:
        return self.kind in ("Hidden", "Output")

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> "Node":
        return Node(self, range(self.size)[index])

    def __iter__(self) -> Iterator["Node"]:
        return (Node(self, index) for index in range(self.size))

    def __repr__(self) -> str:
        return f"<Layer '{self.name}': {self.kind}, size {self.size}>"

    def getActivationsList(self) -> list[float]:
        return [float(value) for value in self.activation]

    getActivations = getActivationsList

    def copyActivations(self, values: Any) -> None:
        self.activation = values

    def copyTargets(self, values: Any) -> None:
        self.target = values

    def display(self) -> None:
        print(f"Layer '{self.name}' ({self.kind}, size {self.size})")
        if self.kind == "Output":
            print("  Target    :", *(f"{value:.2f}" for value in self.target))
        print("  Activation:", *(f"{value:.2f}" for value in self.activation))


class _Value:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, node: "Node", owner: type | None = None) -> float:
        return float(getattr(node.layer, self.name)[node.index])

    def __set__(self, node: "Node", value: float) -> None:
        getattr(node.layer, self.name)[node.index] = value


class Node:
    """One unit of a layer, as in `n["output"][0]`. Its `weight` is its bias."""

    weight = _Value()
    activation = _Value()
    target = _Value()

    def __init__(self, layer: Layer, index: int) -> None:
        self.layer, self.index = layer, index

    def __repr__(self) -> str:
        return f"<Node {self.index} of '{self.layer.name}': bias {self.weight:.4f}>"


class Connection:
    """Weights as `weight[from][to]`; set `frozen` to keep them still."""

    weight = _Values()

    def __init__(self, fromLayer: Layer, toLayer: Layer) -> None:
        self.fromLayer, self.toLayer = fromLayer, toLayer
        self.frozen = False
        vars(self)["weight"] = np.zeros((fromLayer.size, toLayer.size), np.float32)

    def __len__(self) -> int:
        return self.fromLayer.size

    def __getitem__(self, index: Any) -> Any:
        return self.weight[index]

    def __setitem__(self, index: Any, values: Any) -> None:
        self.weight[index] = values

    def __repr__(self) -> str:
        return f"<Connection '{self.fromLayer.name}' to '{self.toLayer.name}'>"

    def display(self) -> None:
        print(f"Weights from '{self.fromLayer.name}' (rows) to '{self.toLayer.name}'")
        for row in self.weight:
            print(*(f"{value:8.4f}" for value in row))
