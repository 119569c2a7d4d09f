"""The f32 and int4 models of `spinel bench --suite models` as ONNX graphs, with random weights."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
import onnx
from onnx import helper, numpy_helper

Model = tuple[onnx.ModelProto, Callable[[], list[np.ndarray]]]  # with the inputs of each run
Shape = tuple[int, ...]
BITS = np.random.default_rng(1)


def normal(shape: Shape, size: float = 1) -> np.ndarray:
    return BITS.standard_normal(shape, np.float32) * np.float32(size)


class Builder:
    """Tensors go by name, and the input is x."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, kind: str, *inputs: str | np.ndarray, **settings: object) -> str:
        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(given, f"constant{len(self.constants)}"))
            names.append(given if isinstance(given, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(kind, names, [f"value{len(self.nodes)}"], **settings))
        return self.nodes[-1].output[0]

    def model(self, shape: tuple[int | str, ...]) -> onnx.ModelProto:
        x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, own) for name, own in (("x", shape), (self.nodes[-1].output[0], None)))
        sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(helper.make_graph(self.nodes, "model", [x], [y], self.constants), opset_imports=sets, ir_version=10)

    def conv(self, x: str, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> str:
        weights = normal((outputs, inputs // groups, kernel, kernel), (inputs // groups) ** -0.5 / kernel)
        return self.add("Conv", x, weights, normal((outputs,)), strides=[stride] * 2, pads=[kernel // 2] * 4, group=groups)

    def classified(self, x: str, channels: int, batch: int) -> Model:
        self.conv(self.add("GlobalAveragePool", x), channels, 1000)
        images = normal((batch, 3, 224, 224))
        return self.model(images.shape), lambda: [images]


def resnet50(batch: int) -> Model:
    net = Builder()
    relu = partial(net.add, "Relu")
    x, channels = net.add("MaxPool", relu(net.conv("x", 3, 64, 7, 2)), kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            shortcut = x if block else net.conv(x, channels, 4 * width, 1, stride)
            x = relu(net.conv(relu(net.conv(x, channels, width)), width, width, 3, stride))
            x, channels = relu(net.add("Add", net.conv(x, width, 4 * width), shortcut)), 4 * width
    return net.classified(x, channels, batch)


def mobilenet_v2() -> Model:
    net = Builder()

    def relu6(x: str) -> str:
        return net.add("Clip", x, np.array(0, np.float32), np.array(6, np.float32))

    x, channels = relu6(net.conv("x", 3, 32, 3, 2)), 32
    for width, blocks, stride in ((16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)):
        for block in range(blocks):
            wide = channels if width == 16 else 6 * channels
            y = x if width == 16 else relu6(net.conv(x, channels, wide))
            y = net.conv(relu6(net.conv(y, wide, wide, 3, 1 if block else stride, wide)), wide, width)
            x, channels = net.add("Add", y, x) if block else y, width
    return net.classified(relu6(net.conv(x, channels, 1280)), 1280, 1)


def bert_base(tokens: int = 128, width: int = 768) -> Model:
    """Each run serves two requests, whose lengths are new but add up to the same."""
    net = Builder()

    def dense(x: str, inputs: int = width, outputs: int = width) -> str:
        return net.add("Add", net.add("MatMul", x, normal((inputs, outputs), inputs**-0.5)), normal((outputs,)))

    def joined(x: str, residual: str) -> str:
        return net.add("LayerNormalization", net.add("Add", x, residual), normal((width,)), normal((width,)))

    x = "x"
    for _ in range(12):
        heads = net.add("MultiHeadAttention", dense(x), dense(x), dense(x), num_heads=width // 64, domain="com.microsoft")
        x = joined(dense(heads), x)
        x = joined(dense(net.add("Gelu", dense(x, width, 4 * width)), 4 * width), x)
    words, differences = normal((1, 2 * tokens, width)), (1 + turn * 7 % (tokens * 3 // 4) for turn in itertools.count())

    def requests() -> list[np.ndarray]:
        difference = next(differences)
        return [words[:, : tokens - difference], words[:, : tokens + difference]]

    return net.model((1, "tokens", width)), requests


def llama_int4(tokens: int, width: int = 2048, inner: int = 5632, group: int = 128) -> Model:
    """One token attends to a fixed cache of 512 keys; more attend to each other."""
    net = Builder()

    def dense(x: str, inputs: int = width, outputs: int = width) -> str:
        codes = BITS.integers(256, size=(outputs, inputs // group, group // 2), dtype=np.uint8)
        scales = normal((outputs, inputs // group), inputs**-0.5 / 4)
        return net.add("MatMulNBits", x, codes, scales, K=inputs, N=outputs, bits=4, block_size=group, domain="com.microsoft")

    def normalized(x: str) -> str:
        return net.add("SimplifiedLayerNormalization", x, normal((width,)))

    x = "x"
    for _ in range(8):
        y = normalized(x)
        query, key, value = dense(y), dense(y), dense(y)
        if tokens == 1:  # the new key and value must not go unused
            query = net.add("Sum", query, key, value)
            key, value = (normal((1, width // 64, 512, 64)) for _ in range(2))
        heads = net.add("MultiHeadAttention", query, key, value, num_heads=width // 64, unidirectional=int(tokens > 1), domain="com.microsoft")
        x = net.add("Add", dense(heads), x)
        y = normalized(x)
        gate = dense(y, width, inner)
        y = net.add("Mul", net.add("Mul", gate, net.add("Sigmoid", gate)), dense(y, width, inner))
        x = net.add("Add", dense(y, inner), x)
    words = normal((1, tokens, width))
    return net.model(words.shape), lambda: [words]


# By their labels in spinel bench.
MODELS: dict[str, Callable[[], Model]] = {
    "model resnet50 f32 acdb 1x3x224x224": partial(resnet50, 1),
    "model resnet50 f32 acdb 8x3x224x224": partial(resnet50, 8),
    "model mobilenet_v2 f32 acdb 1x3x224x224": mobilenet_v2,
    "model bert_base f32 plain 128x768": bert_base,
    "model llama_int4 f32 plain 128x2048": partial(llama_int4, 128),
    "model llama_int4 f32 plain 1x2048": partial(llama_int4, 1),
}
