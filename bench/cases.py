"""The GPU benchmark's cases. Each draws fresh inputs, and states the same work for PyTorch and for Spinel."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch.nn import functional

import binding as b
import graphs as g
from binding import Nibbles, Operation

Tensor = torch.Tensor


@dataclass
class Instance:
    function: Callable[..., Tensor]
    inputs: tuple[Tensor, ...]
    operation: Operation | g.Graph
    products: int = 0  # multiply-adds
    channels_last: bool = True  # for an output of four axes


def normal(*shape: int, size: float = 1, dtype: torch.dtype = torch.bfloat16) -> Tensor:
    return (torch.randn(*shape, device="cuda") * size).to(dtype)


def image(*shape: int, size: float = 1, dtype: torch.dtype = torch.bfloat16) -> Tensor:
    return normal(*shape, size=size, dtype=dtype).contiguous(memory_format=torch.channels_last)


def matmul(m: int, n: int, k: int, dtype: torch.dtype = torch.bfloat16) -> Instance:
    x, w = normal(m, k, dtype=dtype), normal(n, k, size=k**-0.5, dtype=dtype)
    operation = Operation("matmul", [x, w.T, None, b.DST], {b.SRC: x, b.WEIGHTS: w.T})
    return Instance(functional.linear, (x, w), operation, m * n * k)


def int4_matmul(m: int, n: int, k: int, group: int = 128) -> Instance:
    x, scales = normal(m, k), normal(k // group, n, size=k**-0.5).abs()
    codes, zeros = (torch.randint(16, shape, device="cuda", dtype=torch.uint8) for shape in ((n, k), (k // group, n)))
    weights = Nibbles(codes[:, ::2] | codes[:, 1::2] << 4, (k, n), (1, k))
    zero_points = Nibbles(zeros[:, ::2] | zeros[:, 1::2] << 4, (k // group, n), (n, 1))
    inputs = {b.SRC: x, b.WEIGHTS: weights, b.SCALES | b.WEIGHTS: scales, b.ZERO_POINTS | b.WEIGHTS: zero_points}
    packed = torch._convert_weight_to_int4pack(codes[:, ::2] << 4 | codes[:, 1::2], 8)
    parameters = torch.stack([scales, (8 - zeros.to(scales.dtype)) * scales], -1)
    return Instance(
        lambda x, packed, parameters: torch._weight_int4pack_mm(x, packed, group, parameters),
        (x, packed, parameters),
        Operation("matmul", [x, weights, None, b.DST], inputs, group=group),
        m * n * k,
    )


def gated_matmul(m: int, n: int, k: int) -> Instance:
    x, w, bias, gate, rest = normal(m, k), normal(n, k, size=k**-0.5), normal(n), normal(m, n), normal(m, n)
    inputs = {b.SRC: x, b.WEIGHTS: w.T, b.BIAS: bias[None]}
    return Instance(
        lambda x, w, bias, gate, rest: functional.silu(functional.linear(x, w, bias)) * gate + rest,
        (x, w, bias, gate, rest),
        Operation("matmul", [*inputs.values(), b.DST], inputs, [(b.SWISH, 1.0), (b.MULTIPLY, gate), (b.ADD, rest)]),
        m * n * k,
    )


def convolving(x: Tensor, w: Tensor, bias: Tensor | None) -> Operation:
    padding = (w.shape[-1] // 2,) * 2
    inputs = {b.SRC: x, b.WEIGHTS: w} | ({} if bias is None else {b.BIAS: bias})
    parameters = [b.INFERENCE, b.DIRECT, x, w, bias, b.DST, (1, 1), (0, 0), padding, padding]
    return Operation("convolution_forward", parameters, inputs)


def conv3x3(batch: int, channels: int, side: int, dtype: torch.dtype = torch.bfloat16) -> Instance:
    x = image(batch, channels, side, side, dtype=dtype)
    w = image(channels, channels, 3, 3, size=channels**-0.5, dtype=dtype)
    return Instance(partial(functional.conv2d, padding=1), (x, w), convolving(x, w, None), x.numel() * channels * 9)


def residual_conv1x1(batch: int, inputs: int, outputs: int, side: int) -> Instance:
    x, w = image(batch, inputs, side, side), image(outputs, inputs, 1, 1, size=inputs**-0.5)
    bias, rest = normal(outputs), image(batch, outputs, side, side)
    operation = convolving(x, w, bias)
    operation.post_ops = [(b.ADD, rest), (b.RELU, 0.0)]
    return Instance(
        lambda x, w, bias, rest: functional.relu(functional.conv2d(x, w, bias) + rest),
        (x, w, bias, rest),
        operation,
        x.numel() * outputs,
    )


def depthwise(batch: int, channels: int, side: int, kernel: int = 3) -> Instance:
    x, w, bias = image(batch, channels, side, side), image(channels, 1, kernel, kernel), normal(channels)
    operation = convolving(x, w.permute(2, 3, 1, 0).contiguous().permute(3, 2, 0, 1)[:, None], bias)  # as format any
    operation.post_ops = [(b.SWISH, 1.0)]
    return Instance(
        lambda x, w, bias: functional.silu(functional.conv2d(x, w, bias, padding=kernel // 2, groups=channels)),
        (x, w, bias),
        operation,
    )


def attention(batch: int, heads: int, shared: int, queries: int, keys: int, depth: int, causal: bool = False) -> Instance:
    """Each of the `shared` heads of keys and values serves an equal number of the others."""
    q, k, v = normal(batch, heads, queries, depth), normal(batch, shared, keys, depth), normal(batch, shared, keys, depth)
    graph = g.Graph()
    left, right, values = (graph.input(each.unflatten(1, (shared, -1))) for each in (q, k, v))
    scale, fill = (graph.input(torch.full((1,), value, device="cuda")) for value in (depth**-0.5, -torch.inf))
    scores = graph.add(g.MULTIPLY, graph.add(g.MATMUL, left, right, settings={g.TRANSPOSE_B: True}), scale)
    if causal:
        indices = (graph.add(g.GEN_INDEX, scores, dtype=torch.int32, settings={g.AXIS: axis}) for axis in (-2, -1))
        scores = graph.add(g.SELECT, graph.add(g.GREATER_EQUAL, *indices), scores, fill)
    graph.add(g.MATMUL, graph.add(g.SOFTMAX, scores, dtype=q.dtype, settings={g.AXIS: -1}), values)
    attend = partial(functional.scaled_dot_product_attention, is_causal=causal, enable_gqa=shared < heads)
    return Instance(
        lambda q, k, v: attend(q, k, v).unflatten(1, (shared, -1)), (q, k, v), graph, q.numel() * keys * (1 if causal else 2)
    )


def softmax(rows: int, columns: int) -> Instance:
    x = normal(rows, columns)
    operation = Operation("softmax_forward", [b.INFERENCE, b.SOFTMAX, x, b.DST, 1], {b.SRC: x})
    return Instance(lambda x: x.softmax(-1), (x,), operation)


def layer_norm(rows: int, columns: int) -> Instance:
    x, gain, shift = normal(rows, columns), normal(columns), normal(columns)
    operation = Operation(
        "layer_normalization_forward",
        [b.INFERENCE, x, b.DST, None, 1e-5, b.SCALE_AND_SHIFT],
        {b.SRC: x, b.SCALE: gain.float(), b.SHIFT: shift.float()},
    )
    return Instance(
        lambda x, gain, shift: functional.layer_norm(x, (columns,), gain, shift), (x, gain, shift), operation
    )


def group_norm(batch: int, channels: int, side: int) -> Instance:
    x, gain, shift = image(batch, channels, side, side), normal(channels), normal(channels)
    operation = Operation(
        "group_normalization_forward",
        [b.INFERENCE, x, b.DST, ctypes.c_int64(32), 1e-5, b.SCALE_AND_SHIFT],
        {b.SRC: x, b.SCALE: gain.float(), b.SHIFT: shift.float()},
        [(b.SWISH, 1.0)],
    )
    return Instance(
        lambda x, gain, shift: functional.silu(functional.group_norm(x, 32, gain, shift)), (x, gain, shift), operation
    )


def max_pool(batch: int, channels: int, side: int) -> Instance:
    x = image(batch, channels, side, side)
    parameters = [b.INFERENCE, b.MAX_POOLING, x, b.DST, (2, 2), (3, 3), (0, 0), (1, 1), (1, 1)]
    return Instance(
        lambda x: functional.max_pool2d(x, 3, 2, 1), (x,), Operation("pooling_forward", parameters, {b.SRC: x})
    )


def to_channels_last(batch: int, channels: int, side: int) -> Instance:
    x = normal(batch, channels, side, side)
    operation = Operation("reorder", [x, b.DST], {b.SRC: x})
    return Instance(lambda x: x.contiguous(memory_format=torch.channels_last), (x,), operation)


Families = dict[str, list[partial[Instance]]]

TARGETS = {"dense": 1.0, "bf16 decode": 1.15, "int4 decode": 2.5, "fused": 3.0, "memory-bound": 4.0}

USUAL: Families = {
    "dense": [
        partial(matmul, 4096, 4096, 4096),
        partial(matmul, 512, 4096, 4096),
        partial(conv3x3, 32, 128, 56),
        partial(attention, 4, 32, 32, 4096, 4096, 128, True),
        partial(attention, 8, 32, 8, 1, 8192, 128),
    ],
    "bf16 decode": [partial(matmul, 16, 4096, 4096), partial(matmul, 1, 14336, 4096)],
    "int4 decode": [partial(int4_matmul, *shape) for shape in ((1, 14336, 4096), (16, 14336, 4096), (1, 4096, 4096))],
    "fused": [
        partial(gated_matmul, 16384, 3072, 768),
        partial(gated_matmul, 32768, 512, 128),
        partial(residual_conv1x1, 32, 64, 256, 56),
        partial(depthwise, 32, 144, 56),
    ],
    "memory-bound": [
        partial(softmax, 8192, 4096),
        partial(softmax, 32, 128256),
        partial(layer_norm, 32768, 768),
        partial(group_norm, 8, 320, 64),
        partial(max_pool, 32, 64, 112),
        partial(to_channels_last, 32, 256, 56),
    ],
}

OTHER: Families = {
    "dense": [
        partial(matmul, 3000, 5120, 1280),
        partial(matmul, 200, 768, 3072),
        partial(matmul, 2048, 2048, 2048, torch.float32),
        partial(conv3x3, 16, 256, 30),
        partial(conv3x3, 8, 96, 40),
        partial(conv3x3, 16, 64, 56, torch.float32),
        partial(attention, 2, 28, 4, 3000, 3000, 128, True),
        partial(attention, 16, 12, 12, 512, 512, 64),
        partial(attention, 1, 32, 8, 1, 20000, 128),
    ],
    "bf16 decode": [partial(matmul, *shape) for shape in ((4, 3584, 18944), (8, 1536, 1536), (24, 11008, 4096))],
    "int4 decode": [partial(int4_matmul, *shape) for shape in ((2, 3584, 18944), (8, 5120, 5120), (1, 8192, 2048, 32))],
    "fused": [
        partial(gated_matmul, 6000, 2560, 640),
        partial(gated_matmul, 1000, 1024, 256),
        partial(residual_conv1x1, 24, 256, 1024, 14),
        partial(depthwise, 16, 240, 28, 5),
    ],
    "memory-bound": [
        partial(softmax, 49152, 384),
        partial(softmax, 64, 50257),
        partial(layer_norm, 3000, 5120),
        partial(group_norm, 2, 512, 96),
        partial(max_pool, 16, 192, 55),
        partial(to_channels_last, 64, 512, 7),
    ],
}
