"""Seeded graphs of convolutions among broadcasts, views, slices and concatenations, with odd sizes."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from model_tools.reference import open_session

OPSET = 18
MOST_CHANNELS = 40


def run_unoptimized(model: bytes, x: np.ndarray) -> list[np.ndarray]:
    """ONNX Runtime's optimiser can fold padding into a pool that it then refuses."""
    return open_session(model, optimizes=False).run(None, {"x": x})


class RandomGraph:
    """Every tensor is one image. Each step reads earlier tensors, the latest most often."""

    def __init__(self, seed: int, steps: int = 10) -> None:
        self._random = np.random.default_rng(seed)
        self._nodes: list = []
        self._constants: list = []
        self.input_shape = (1, self._between(1, 9), self._between(4, 9), self._between(4, 10))
        self._shapes = {"x": self.input_shape}
        makers = [self._convolve] * 3 + [self._combine] * 2
        makers += [self._activate, self._slice, self._concatenate, self._transpose, self._shuffle]
        makers += [self._pad, self._pool, self._squeeze_and_scale, self._softmax, self._matmul]
        for _ in range(steps):
            name = self._pick(makers)(self._earlier())
            self._shapes[name] = run_unoptimized(self._model([name]), self.noise(self.input_shape))[0].shape
        read = {name for node in self._nodes for name in node.input}
        inner = self._pick(list(self._shapes)[1:])
        self.model = self._model([name for name in self._shapes if name not in read or name == inner])

    def noise(self, shape: tuple[int, ...]) -> np.ndarray:
        return self._random.standard_normal(shape).astype(np.float32)

    def _model(self, outputs: list[str]) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "random",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, self.input_shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=8
        ).SerializeToString()

    def _between(self, lowest: int, highest: int) -> int:
        return int(self._random.integers(lowest, highest + 1))

    def _pick(self, choices: list) -> object:
        return choices[self._between(0, len(choices) - 1)]

    def _earlier(self) -> str:
        names = list(self._shapes)
        return self._pick(names + names[-1:] * 2 * len(names))

    def _node(self, operator: str, *inputs: object, **attributes: object) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
            names.append(value if isinstance(value, str) else self._constants[-1].name)
        self._nodes.append(helper.make_node(operator, names, [f"t{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def _window(self, x: str, largest: int) -> dict[str, list[int]]:
        kernel = [self._between(1, min(largest, size)) for size in self._shapes[x][2:]]
        return {
            "kernel_shape": kernel,
            "strides": [self._pick([1, 1, 2]) for _ in kernel],
            "pads": [self._between(0, size - 1) for size in kernel * 2],
        }

    def _convolve(self, x: str) -> str:
        channels = self._shapes[x][1]
        groups = self._pick([1, self._pick([count for count in range(1, channels + 1) if channels % count == 0])])
        filters = groups * self._between(1, max(19 // groups, 1) if groups < channels else 1)
        window = self._window(x, 3)
        weights = self.noise((filters, channels // groups, *window["kernel_shape"]))
        return self._node("Conv", x, weights / weights[0].size ** 0.5, self.noise((filters,)), group=groups, **window)

    def _combine(self, x: str) -> str:
        shape = self._shapes[x]
        constant = self.noise(tuple(self._pick([1, size]) for size in shape[self._between(1, 4) :]))
        other = self._pick([constant, self._pick([name for name, other in self._shapes.items() if other == shape])])
        return self._node(self._pick(["Add", "Sub", "Mul", "Max"]), *self._pick([(x, other), (other, x)]))

    def _activate(self, x: str) -> str:
        return self._node(self._pick(["Relu", "Sigmoid", "HardSwish", "LeakyRelu", "Tanh"]), x)

    def _slice(self, x: str) -> str:
        axis = self._between(1, 3)
        size = self._shapes[x][axis]
        skipped, step = self._between(0, size // 2), self._pick([1, 1, 2, -1])
        return self._node("Slice", x, [skipped if step > 0 else -1 - skipped], [step * 1000], [axis], [step])

    def _concatenate(self, x: str) -> str:
        axis = self._pick([1, 1, 2, 3])
        shape = self._shapes[x]
        fitting = [name for name, other in self._shapes.items() if np.array_equal(*np.delete([other, shape], axis, 1))]
        parts = [x, *(self._pick(fitting) for _ in range(self._between(1, 2)))]
        if sum(self._shapes[part][axis] for part in parts) > MOST_CHANNELS:
            return self._slice(x)
        return self._node("Concat", *self._random.permutation(parts).tolist(), axis=axis)

    def _transpose(self, x: str) -> str:
        return self._node("Transpose", x, perm=[0, *self._random.permutation([1, 2, 3]).tolist()])

    def _shuffle(self, x: str) -> str:
        """Through the batch axis, as some exports do."""
        _, channels, height, width = self._shapes[x]
        groups = self._pick([count for count in range(1, channels + 1) if channels % count == 0])
        grouped = self._node("Transpose", self._node("Reshape", x, [groups, -1, height * width]), perm=[1, 0, 2])
        return self._node("Reshape", grouped, [1, channels, height, width])

    def _pad(self, x: str) -> str:
        amounts = [amount for _ in range(2) for amount in (0, self._pick([0, 0, 1]), self._between(0, 2), 1)]
        return self._node("Pad", x, amounts, mode=self._pick(["constant", "edge"]))

    def _pool(self, x: str) -> str:
        return self._node(self._pick(["MaxPool", "AveragePool"]), x, **self._window(x, 3))

    def _squeeze_and_scale(self, x: str) -> str:
        axes = self._pick([[1], [2, 3], [0, 3], [1, 2, 3]])
        return self._node("Mul", x, self._node(self._pick(["ReduceMean", "ReduceMax"]), x, axes))

    def _softmax(self, x: str) -> str:
        return self._node("Softmax", x, axis=self._between(1, 3))

    def _matmul(self, x: str) -> str:
        width = self._shapes[x][3]
        weights = self.noise((width, self._between(1, 11))) / width**0.5
        return self._node(
            "MatMul", x, self._node("Transpose", x, perm=[0, 1, 3, 2]) if self._between(0, 2) == 0 else weights
        )
