"""Elman's simple recurrent network, as Conx has it."""

import numpy as np

from netling.conx._network import Network, Pattern
from netling.conx._parts import Layer, LayerError, NetworkError
from netling.conx._structure import CONTEXT_START

_SEQUENCE_TYPES = [f"{x}-{y}" for x in ("ordered", "random") for y in ("continuous", "segmented")]


class SRN(Network):
    """A network whose context layer takes a copy of the hidden one after each step.

    A pattern is a whole sequence, as one flat list. So is its output, unless that is one target
    for every step.
    """

    _takes_sequences = True

    def __init__(self, name: str = "Simple Recurrent Network", verbosity: int = 0) -> None:
        super().__init__(name, verbosity)
        self.initContext = True
        self.learnDuringSequence = True
        self._predicts = False

    def addContext(self, layer: Layer, hiddenLayerName: str = "hidden") -> None:
        """Adds a layer that holds what another held one step earlier."""
        self._copy(layer, self.getLayer(hiddenLayerName))
        self.add(layer)

    def addContextLayer(self, name: str, size: int, hiddenLayerName: str = "hidden") -> None:
        self.addContext(Layer(name, size), hiddenLayerName)

    @staticmethod
    def _copy(context: Layer, source: Layer) -> None:
        if context.size != source.size:
            raise LayerError(
                f"'{context.name}' must have the {source.size} units of '{source.name}'"
            )
        context.kind, context.copies, context.activation = "Context", source, CONTEXT_START

    def addSRNLayers(self, inputs: int, hidden: int, outputs: int) -> None:
        """Makes and joins input, context, hidden and output."""
        sizes = {"input": inputs, "context": hidden, "hidden": hidden, "output": outputs}
        for name, size in sizes.items():
            self.addLayer(name, size)
        self._copy(self["context"], self["hidden"])
        self.connect("input", "hidden")
        self.connect("context", "hidden", "output")

    addThreeLayers = addSRNLayers  # type: ignore[assignment]

    def setSequenceType(self, value: str) -> None:
        """ordered- or random-, then continuous or segmented, which resets the context for each."""
        if value not in _SEQUENCE_TYPES:
            raise NetworkError(f"the sequence type must be one of {_SEQUENCE_TYPES}, not '{value}'")
        self.orderedInputs = value.startswith("ordered")
        self.initContext = value.endswith("segmented")

    def setInitContext(self, value: int) -> None:
        """With 1, the context is reset before each sequence."""
        self.initContext = bool(value)

    def setLearnDuringSequence(self, value: int) -> None:
        """With 0, only the last step of each sequence changes the weights."""
        self.learnDuringSequence = bool(value)

    def clearContext(self, value: float = CONTEXT_START) -> None:
        for layer in self._of_kind("Context"):
            layer.activation = value

    setContext = clearContext

    def predict(self, inName: str, outName: str) -> None:
        """Makes the next input the target. A sequence's last step predicts the next one's first."""
        source, target = self.getLayer(inName), self.getLayer(outName)
        if ([source], [target]) != (self._of_kind("Input"), self._of_kind("Output")):
            raise NetworkError("predict takes the one input layer and the one output layer")
        if source.size != target.size:
            raise LayerError(f"'{outName}' must have the {source.size} units of '{inName}'")
        self._predicts = True

    def _learns_at(self, step: int, steps: int) -> bool:
        return self.learning and (self.learnDuringSequence or step == steps - 1)

    def _patterns(self) -> list[Pattern]:
        if self._predicts:
            return [Pattern(rows, rows) for rows in self._input_rows()]
        return super()._patterns()

    def _in_order(self, patterns: list[Pattern]) -> list[tuple[int, Pattern]]:
        order = super()._in_order(patterns)
        if not self._predicts:
            return order
        following = [pattern.inputs[:1] for _, pattern in order[1:] + order[:1]]
        return [
            (index, Pattern(inputs, np.concatenate([inputs[1:], first])))
            for (index, (inputs, _)), first in zip(order, following, strict=True)
        ]
