"""A netling_net that shares its weights and activations with some layers and connections."""

from ctypes import byref, c_float
from functools import lru_cache

import numpy as np

from netling._columns import Array
from netling._library import CLayer, CPatterns, Handle, c_text, call, lib, option_table
from netling._options import Options
from netling.conx._parts import Connection, Layer

FLAT_SPOT = 0.1  # Conx adds this to each sigmoid's slope


def _described(layer: Layer, connections: list[Connection]) -> CLayer:
    sources = ",".join(link.fromLayer.name for link in connections if link.toLayer is layer)
    return CLayer(
        name=c_text(layer.name),
        size=layer.size,
        sources=c_text(sources) or None,
        activation=b"sigmoid" if sources else None,
        copies=c_text(layer.copies.name) if layer.copies else None,
    )


@lru_cache(maxsize=16)
def _backpropagation(rate: float, momentum: float) -> Options:
    """Conx allows a rate of 0 and a momentum of 1, which the library only comes close to."""
    options = option_table()
    return Options(
        {
            "solver": "sgd",
            "rate": options["rate"].least if rate == 0 else rate,
            "momentum": options["momentum"].most if momentum == 1 else momentum,
            "flat_spot": FLAT_SPOT,
        }
    )


class Engine:
    def __init__(self, layers: list[Layer], connections: list[Connection]) -> None:
        described = (CLayer * len(layers))(*(_described(layer, connections) for layer in layers))
        self._as_parameter_ = Handle(
            call(lib.netling_net_new, described, len(layers), None), lib.netling_net_free
        )
        self._output_count = sum(layer.size for layer in layers if layer.kind == "Output")
        self._ends: dict[Layer | Connection, tuple[bytes | None, bytes]] = {
            **{layer: (None, c_text(layer.name)) for layer in layers if layer.computes},
            **{x: (c_text(x.fromLayer.name), c_text(x.toLayer.name)) for x in connections},
        }
        self._frozen = dict.fromkeys(self._ends, False)
        for part, ends in self._ends.items():
            self._share(part, "weight", call(lib.netling_net_weights, self, *ends))
        for layer in layers:
            self._share(
                layer, "activation", call(lib.netling_net_activations, self, c_text(layer.name))
            )

    def _share(self, part: Layer | Connection, name: str, address: int) -> None:
        before = vars(part)[name]
        memory = (c_float * before.size).from_address(address)
        vars(memory)["owner"] = self._as_parameter_  # which must outlive every view
        # The library has a row for each receiving unit, and Conx for each sending one.
        shared = np.frombuffer(memory, np.float32).reshape(before.shape, order="F")
        shared[...] = before
        vars(part)[name] = shared

    def propagate(self, start: str | None = None) -> None:
        call(lib.netling_net_propagate, self, start and c_text(start))

    def forget(self) -> None:
        lib.netling_net_forget(self)

    def run(self, inputs: Array) -> Array:
        outputs = np.empty((len(inputs), self._output_count))
        lib.netling_net_run(self, inputs.ctypes.data, len(inputs), outputs.ctypes.data)
        return outputs

    def learn(
        self, inputs: Array, targets: Array, length: int, rate: float, momentum: float
    ) -> Array:
        """Runs the rows, then takes one step along the sum of their gradients.

        Unless `length` is 0, the context starts afresh every so many rows.
        """
        for part, ends in self._ends.items():
            if part.frozen != self._frozen[part]:
                call(lib.netling_net_freeze, self, *ends, bool(part.frozen))
                self._frozen[part] = part.frozen
        outputs = np.empty_like(targets)
        patterns = CPatterns(inputs.ctypes.data, targets.ctypes.data, len(inputs), length)
        options = _backpropagation(rate * len(inputs), momentum)  # the library takes the mean
        call(lib.netling_net_step, self, byref(patterns), options, outputs.ctypes.data)
        return outputs
