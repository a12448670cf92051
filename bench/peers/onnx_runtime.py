"""Prediction by ONNX Runtime, in chunks and without copies."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from harness.generated import Network
from harness.library import Array
from harness.machine import cores
from harness.measure import fastest


@dataclass(frozen=True)
class Setting:
    chunk: int
    callers: int  # threads that each run their own chunks
    inner_threads: int  # threads that share one chunk

    def __str__(self) -> str:
        return f"chunks of {self.chunk}, {self.callers} x {self.inner_threads} threads"


def graph(network: Network, by_input: bool = False) -> bytes:
    """Scaling needs no nodes, since it folds into the first and last layers.

    With `by_input`, the matrices are transposed: they have a row for each input or unit.
    """
    constants: list[TensorProto] = []
    nodes, flowing = [], "x"
    for index, (matrix, bias) in enumerate(network.random_layers()):
        arrays = (matrix.T, bias[:, None]) if by_input else (matrix, bias)
        names = [f"matrix{index}", f"bias{index}"]
        constants += map(numpy_helper.from_array, arrays, names)
        is_last = index == len(network.hidden)
        factors = [names[0], flowing] if by_input else [flowing, names[0]]
        nodes.append(
            helper.make_node("Gemm", [*factors, names[1]], ["y" if is_last else f"z{index}"])
        )
        if not is_last:
            flowing = f"a{index}"
            nodes.append(helper.make_node(network.activation.title(), [f"z{index}"], [flowing]))
    x, y = (
        helper.make_tensor_value_info(
            name, TensorProto.FLOAT, [width, "rows"] if by_input else ["rows", width]
        )
        for name, width in [("x", network.inputs), ("y", 1)]
    )
    whole = helper.make_graph(nodes, "network", [x], [y], constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())


class Predictor:
    def __init__(self, network: Network, setting: Setting) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = setting.inner_threads
        self.session = onnxruntime.InferenceSession(graph(network), options)
        self.setting = setting
        self.pool = ThreadPoolExecutor(setting.callers)

    def bind(self, x: Array) -> Callable[[], Array]:
        """A call that predicts the rows of `x`, a row-major float32 matrix, into one buffer."""
        y = np.empty((len(x), 1), np.float32)
        bindings = []
        for start in range(0, len(x), self.setting.chunk):
            inputs, outputs = (array[start : start + self.setting.chunk] for array in (x, y))
            binding = self.session.io_binding()
            binding.bind_cpu_input("x", inputs)
            binding.bind_output("y", "cpu", 0, np.float32, outputs.shape, outputs.ctypes.data)
            bindings.append(binding)

        def run_share(caller: int) -> None:
            for binding in bindings[caller :: self.setting.callers]:
                self.session.run_with_iobinding(binding)

        def predict() -> Array:
            list(self.pool.map(run_share, range(self.setting.callers)))
            return y[:, 0]

        return predict


def best_setting(network: Network, x: Array) -> Setting:
    settings = [
        Setting(chunk, *threads)
        for chunk in (256, 512, 1024, 2048, 4096, 8192, 16384, 65536)
        for threads in sorted({(cores(), 1), (1, cores())})
    ]
    return fastest(settings, lambda setting: Predictor(network, setting).bind(x))


def version() -> str:
    return f"ONNX Runtime {onnxruntime.__version__}"
