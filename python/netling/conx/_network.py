"""A Conx network at work: patterns, sweeps and the report. The engine does the learning."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from netling._columns import Array
from netling.conx._parts import Layer, LayerError, NetworkError
from netling.conx._structure import Structure


class Pattern(NamedTuple):
    """A row for each step; only a sequence has more than one."""

    inputs: Array
    targets: Array


def width(layers: Iterable[Layer]) -> int:
    return sum(layer.size for layer in layers)


def rows_of(values: Any, size: int, what: str, many: bool) -> Array:
    """Cuts a flat list into rows of that size, of which there must be one unless `many`."""
    flat = np.array(values, np.float64).ravel()
    if not flat.size or (flat.size % size if many else flat.size != size):
        wanted = f"a multiple of {size}" if many else size
        raise LayerError(f"{what} has {flat.size} values, but the network takes {wanted}")
    if not np.isfinite(flat).all():
        raise LayerError(f"{what} holds something that is not a finite number")
    return flat.reshape(-1, size)


class Network(Structure):
    """Sigmoid units that learn by backpropagation, with the calls and the defaults of Conx."""

    _takes_sequences = False

    def __init__(self, name: str = "Backprop Network", verbosity: int = 0) -> None:
        super().__init__(name)
        self.verbosity = verbosity
        self.inputs: Sequence[Any] = []
        self.targets: Sequence[Any] = []
        self.epsilon = 0.1
        self.momentum = 0.9
        self.tolerance = 0.4
        self.reportRate = 25
        self.stopPercent = 1.0
        self.resetEpoch = 5000
        self.resetLimit = 1
        self.learning = True
        self.interactive = False
        self.orderedInputs = False
        self.batch = False
        self.initContext = False
        self.epoch = 0
        """How many epochs the last attempt of `train` took."""
        self.resetCount = 1
        self.complete = False
        """Whether `train` reached its goal."""

    # ---- Settings ----

    def setInputs(self, inputs: Sequence[Any]) -> None:
        """A list of patterns, each a list of numbers."""
        self.inputs = inputs

    def setTargets(self, targets: Sequence[Any]) -> None:
        """What each pattern of `setInputs` should give."""
        self.targets = targets

    setOutputs = setTargets

    def setEpsilon(self, value: float) -> None:
        """The learning rate."""
        self.epsilon = value

    def setMomentum(self, value: float) -> None:
        """The share of the last change to a weight that the next repeats."""
        self.momentum = value

    def setTolerance(self, value: float) -> None:
        """An output is correct if its error is below this."""
        self.tolerance = value

    def setReportRate(self, value: int) -> None:
        """`train` prints a line every so many epochs."""
        self.reportRate = value

    def setStopPercent(self, value: float) -> None:
        """`train` stops once this share of the outputs, from 0 to 1, is correct."""
        self.stopPercent = value

    def setResetEpoch(self, value: int) -> None:
        """`train` gives up an attempt after this many epochs."""
        self.resetEpoch = value

    def setResetLimit(self, value: int) -> None:
        """How many attempts `train` makes, each from fresh weights."""
        self.resetLimit = value

    def setLearning(self, value: int) -> None:
        """With 0, `sweep` and `step` leave the weights alone."""
        self.learning = bool(value)

    def setInteractive(self, value: int) -> None:
        """With 1, `sweep` shows each pattern and waits."""
        self.interactive = bool(value)

    def setOrderedInputs(self, value: int) -> None:
        """With 1, the patterns are not shuffled."""
        self.orderedInputs = bool(value)

    def setBatch(self, value: int) -> None:
        """With 1, the weights change once in an epoch, by the sum of what each pattern asks."""
        self.batch = bool(value)

    def setVerbosity(self, value: int) -> None:
        """Below 0, `train` prints nothing."""
        self.verbosity = value

    # ---- One pattern ----

    def _fill(self, values: dict[str, Any], with_targets: bool = False) -> None:
        for name, given in values.items():
            layer = self.getLayer(name)
            row = rows_of(given, layer.size, f"'{name}'", many=False)[0]
            setattr(
                layer, "target" if with_targets and layer.kind == "Output" else "activation", row
            )

    def _result(self) -> Any:
        outputs = {layer.name: layer.getActivationsList() for layer in self._of_kind("Output")}
        return outputs if len(outputs) > 1 else outputs.popitem()[1]

    def propagate(self, **activations: Any) -> Any:
        """The output activations for `input=[...]`; with several output layers, a dict of them."""
        engine = self._engine()
        self._fill(activations)
        engine.propagate()
        return self._result()

    def propagateFrom(self, startLayer: str, **activations: Any) -> Any:
        """The same from a hidden layer on, as in `propagateFrom("hidden", hidden=[1, 0])`."""
        engine = self._engine()
        self._fill(activations)
        engine.propagate(startLayer)
        return self._result()

    def step(self, **values: Any) -> tuple[float, int, int]:
        """Learns one pattern, as in `step(input=[0, 1], output=[1])`; scored like `sweep`."""
        self._engine()
        self._fill(values, with_targets=True)
        inputs = np.concatenate([layer.activation for layer in self._of_kind("Input")], dtype=float)
        targets = np.concatenate([layer.target for layer in self._of_kind("Output")], dtype=float)
        return self._score([self._present(Pattern(inputs[None], targets[None]), self.learning)])

    def _present(self, pattern: Pattern, learning: bool, length: int = 0) -> Array:
        """Returns the error of each output in each row."""
        if learning:
            outputs = self._engine().learn(*pattern, length, self.epsilon, self.momentum)
        else:
            outputs = self._engine().run(pattern.inputs)
        start = 0
        for layer in self._of_kind("Output"):
            layer.target = pattern.targets[-1, start : start + layer.size]
            start += layer.size
        errors: Array = pattern.targets - outputs
        return errors

    def _score(self, errors: list[Array]) -> tuple[float, int, int]:
        joined = np.concatenate(errors)
        return float((joined**2).sum()), int((abs(joined) < self.tolerance).sum()), joined.size

    # ---- Epochs ----

    def _input_rows(self) -> list[Array]:
        self._engine()
        if not len(self.inputs):
            raise NetworkError("there are no patterns; call setInputs and setOutputs first")
        size = width(self._of_kind("Input"))
        return [
            rows_of(values, size, f"input pattern {index}", self._takes_sequences)
            for index, values in enumerate(self.inputs)
        ]

    def _patterns(self) -> list[Pattern]:
        inputs, size = self._input_rows(), width(self._of_kind("Output"))
        if len(self.targets) != len(inputs):
            raise NetworkError(
                f"there are {len(inputs)} input patterns, but {len(self.targets)} outputs"
            )
        patterns = []
        for index, (rows, values) in enumerate(zip(inputs, self.targets, strict=True)):
            targets = rows_of(values, size, f"output pattern {index}", self._takes_sequences)
            if len(targets) not in (1, len(rows)):
                raise LayerError(
                    f"pattern {index} has {len(rows)} steps, but {len(targets)} targets"
                )
            patterns.append(Pattern(rows, targets.repeat(len(rows) // len(targets), axis=0)))
        return patterns

    def _in_order(self, patterns: list[Pattern]) -> list[tuple[int, Pattern]]:
        order = list(enumerate(patterns))
        if not self.orderedInputs:
            self._random.shuffle(order)
        return order

    def _learns_at(self, step: int, steps: int) -> bool:
        return self.learning

    def _steps(self, order: list[tuple[int, Pattern]], learning: bool) -> Iterator[Array]:
        for index, (inputs, targets) in order:
            if self.initContext:
                self._engine().forget()
            for step in range(len(inputs)):
                row = Pattern(inputs[step : step + 1], targets[step : step + 1])
                yield self._present(row, learning and self._learns_at(step, len(inputs)))
                if self.interactive and not self._wait(index):
                    return

    def _wait(self, index: int) -> bool:
        print(f"----------------------------------- Pattern #{index + 1}")
        self.display()
        try:
            answer = input("Return for the next, q to stop, g to run on: ").strip().lower()
        except EOFError:
            answer = "g"
        self.interactive = not answer.startswith("g")
        self._stopped = answer.startswith("q")
        return not self._stopped

    def _sweep(self, patterns: list[Pattern]) -> tuple[float, int, int]:
        self._stopped = False
        order = self._in_order(patterns)
        if not (self.batch and self.learning):
            return self._score(list(self._steps(order, learning=True)))
        lengths = {len(pattern.inputs) for pattern in patterns}
        if self.initContext and len(lengths) > 1:
            raise NetworkError("setBatch(1) needs segmented sequences to be of one length")
        if self.interactive:
            list(self._steps(order, learning=False))
        whole = Pattern(*map(np.concatenate, zip(*(pattern for _, pattern in order), strict=True)))
        return self._score([self._present(whole, True, lengths.pop() if self.initContext else 0)])

    def sweep(self) -> tuple[float, int, int]:
        """Runs one epoch. Returns its TSS, the number of outputs correct, and their count."""
        return self._sweep(self._patterns())

    def _say(self, line: str) -> None:
        if self.verbosity >= 0:
            print(line)

    def _report(self, opening: str, tss: float, correct: int, count: int) -> None:
        self._say(
            f"{opening} #{self.epoch:6d} | TSS Error: {tss:.4f} | Correct: {correct / count:.4f} "
            f"| RMS Error: {math.sqrt(tss / count):.4f}"
        )

    def train(self, sweeps: int | None = None, cont: int = 0) -> None:
        """Sweeps until enough outputs are correct, or `sweeps` times. `cont=1` counts on."""
        patterns = self._patterns()
        if not cont:
            self.epoch, self.resetCount = 0, 1
        done = 0
        while True:
            tss, correct, count = self._sweep(patterns)
            self.epoch, done = self.epoch + 1, done + 1
            if self.reportRate and self.epoch % self.reportRate == 0:
                self._report("Epoch", tss, correct, count)
            self.complete = correct / count >= self.stopPercent and not self._stopped
            if self.complete or self._stopped or (sweeps is not None and done >= sweeps):
                break
            if self.epoch >= self.resetEpoch:
                if self.resetCount >= self.resetLimit:
                    self._say("Reset limit reached; ending without reaching goal")
                    break
                self._say("RESET! resetEpoch reached; starting over...")
                self.initialize()
                self.epoch, self.resetCount = 0, self.resetCount + 1
        self._say("-" * 52)
        self._report("Final", tss, correct, count)
