"""Random problems for the GPU, with the shapes, types and layouts that models have."""

import random
from collections.abc import Callable
from functools import partial
from math import prod

import torch
from torch.nn import functional

import binding as b
import cases
from binding import Operation
from cases import Instance, Tensor, normal

Dims = tuple[int, ...]
MOST_PRODUCTS, MOST_ELEMENTS = 3e10, 6e7
ACTIVATIONS: dict[str, tuple[int, Callable[[Tensor], Tensor]]] = {
    "relu": (b.RELU, functional.relu),
    "gelu": (0x31, functional.gelu),
    "swish": (b.SWISH, functional.silu),
    "tanh": (0x21, torch.tanh),
}
REDUCTIONS = {"sum": (0x2FFF4, torch.sum), "mean": (0x2FFF6, torch.mean), "max": (0x2FFF2, torch.amax)}
RESAMPLINGS = {"nearest-exact": 0x2FFF0, "bilinear": 0x2FFF1}
AVERAGE_POOLING, GIVEN_STATISTICS = 0x2FF, 1


def data(dims: Dims, layout: str, dtype: torch.dtype, size: float = 1) -> Tensor:
    return (cases.image if layout == "nhwc" else normal)(*dims, size=size, dtype=dtype)


def activating(name: str) -> tuple[list[tuple[int, Tensor | float]], Callable[[Tensor], Tensor]]:
    """As post-ops, and for PyTorch."""
    return ([(ACTIVATIONS[name][0], float(name == "swish"))], ACTIVATIONS[name][1]) if name else ([], lambda x: x)


def linear(m: int, n: int, k: int, activation: str, dtype: torch.dtype) -> Instance:
    x, w, bias = normal(m, k, dtype=dtype), normal(n, k, size=k**-0.5, dtype=dtype), normal(n, dtype=dtype)
    inputs, (post_ops, finish) = {b.SRC: x, b.WEIGHTS: w.T, b.BIAS: bias[None]}, activating(activation)
    operation = Operation("matmul", [*inputs.values(), b.DST], inputs, post_ops)
    return Instance(lambda *sides: finish(functional.linear(*sides)), (x, w, bias), operation, m * n * k)


def batched(batch: int, m: int, n: int, k: int, dtype: torch.dtype) -> Instance:
    x, y = normal(batch, m, k, dtype=dtype), normal(batch, k, n, dtype=dtype)
    operation = Operation("matmul", [x, y, None, b.DST], {b.SRC: x, b.WEIGHTS: y})
    return Instance(torch.bmm, (x, y), operation, batch * m * n * k)


def convolution(
    dims: Dims, outputs: int, kernel: int, stride: int, groups: int, layout: str, finish: str, dtype: torch.dtype
) -> Instance:
    """`finish` is an activation, or the gradient to compute."""
    depth, sliding = dims[1] // groups, {"stride": stride, "padding": kernel // 2, "groups": groups}
    x = data(dims, layout, dtype)
    w = data((outputs, depth, kernel, kernel), layout, dtype, (depth * kernel * kernel) ** -0.5)
    y = data((dims[0], outputs, *((side - 1) // stride + 1 for side in dims[2:])), layout, dtype)
    filter_, steps = w.unflatten(0, (groups, -1)) if groups > 1 else w, [(stride,) * 2, (0, 0), *[(kernel // 2,) * 2] * 2]
    rest = (y.numel() * depth * kernel * kernel, layout == "nhwc")
    if finish == "input":
        parameters, inputs = [b.DIRECT, b.DST, filter_, y, *steps, None], {b.WEIGHTS: filter_, b.DIFF_DST: y}
        operation = Operation("convolution_backward_data", parameters, inputs, output=b.DIFF_SRC)
        return Instance(partial(torch.nn.grad.conv2d_input, dims, **sliding), (w, y), operation, *rest)
    if finish == "weights":
        parameters, inputs = [b.DIRECT, x, b.DST, None, y, *steps, None], {b.SRC: x, b.DIFF_DST: y}
        operation = Operation("convolution_backward_weights", parameters, inputs, output=b.DIFF_WEIGHTS)
        return Instance(lambda x, y: torch.nn.grad.conv2d_weight(x, w.shape, y, **sliding), (x, y), operation, *rest)
    bias, (post_ops, activate) = normal(outputs, dtype=dtype), activating(finish)
    parameters = [b.INFERENCE, b.DIRECT, x, filter_, bias, b.DST, *steps]
    operation = Operation("convolution_forward", parameters, {b.SRC: x, b.WEIGHTS: filter_, b.BIAS: bias}, post_ops)
    return Instance(lambda *sides: activate(functional.conv2d(*sides, **sliding)), (x, w, bias), operation, *rest)


def eltwise(dims: Dims, name: str, dtype: torch.dtype) -> Instance:
    x, ([(algorithm, alpha)], function) = normal(*dims, dtype=dtype), activating(name)
    operation = Operation("eltwise_forward", [b.INFERENCE, algorithm, x, b.DST, alpha, 0.0], {b.SRC: x})
    return Instance(function, (x,), operation, channels_last=False)


def binary(dims: Dims, other: Dims, layout: str, dtype: torch.dtype) -> Instance:
    x, y = data(dims, layout, dtype), data(other, layout, dtype)
    operation = Operation("binary", [b.ADD, x, y, b.DST], {b.SRC: x, b.SRC_1: y})
    return Instance(torch.add, (x, y), operation, channels_last=layout == "nhwc")


def reduction(dims: Dims, axes: Dims, name: str, layout: str, dtype: torch.dtype) -> Instance:
    x, (algorithm, function) = data(dims, layout, dtype), REDUCTIONS[name]
    operation = Operation("reduction", [algorithm, x, b.DST, 0.0, 0.0], {b.SRC: x})
    return Instance(partial(function, dim=axes, keepdim=True), (x,), operation)


def batch_norm(dims: Dims, trains: bool, layout: str, dtype: torch.dtype) -> Instance:
    x, (gain, shift, mean, variance) = data(dims, layout, dtype), (normal(dims[1]).float().abs() + 0.5 for _ in range(4))
    inputs = {b.SRC: x, b.SCALE: gain, b.SHIFT: shift} | ({} if trains else {b.MEAN: mean, b.VARIANCE: variance})
    parameters = [b.INFERENCE, x, b.DST, 1e-5, b.SCALE_AND_SHIFT | (0 if trains else GIVEN_STATISTICS)]
    statistics = (None, None) if trains else (mean, variance)
    return Instance(
        lambda x: functional.batch_norm(x, *statistics, gain, shift, trains),
        (x,),
        Operation("batch_normalization_forward", parameters, inputs),
        channels_last=layout == "nhwc",
    )


def pooling(dims: Dims, kind: str, kernel: int, stride: int, layout: str, dtype: torch.dtype) -> Instance:
    x, padding = data(dims, layout, dtype), (kernel - 1) // 2
    algorithm, function = (b.MAX_POOLING, functional.max_pool2d) if kind == "max" else (AVERAGE_POOLING, functional.avg_pool2d)
    parameters = [b.INFERENCE, algorithm, x, b.DST, (stride,) * 2, (kernel,) * 2, (0, 0), *[(padding,) * 2] * 2]
    operation = Operation("pooling_forward", parameters, {b.SRC: x})
    return Instance(lambda x: function(x, kernel, stride, padding), (x,), operation, channels_last=layout == "nhwc")


def resampling(dims: Dims, mode: str, layout: str, dtype: torch.dtype) -> Instance:
    x = data(dims, layout, dtype)
    operation = Operation("resampling_forward", [b.INFERENCE, RESAMPLINGS[mode], None, x, b.DST], {b.SRC: x})
    return Instance(partial(functional.interpolate, scale_factor=2, mode=mode), (x,), operation, channels_last=layout == "nhwc")


def draw(bits: random.Random) -> tuple[partial[Instance], float, float]:
    """With its multiply-adds and its elements."""
    pick = bits.choice
    dtype = pick([torch.bfloat16] * 4 + [torch.float16, torch.float32])
    layout, batch = pick(["nhwc", "nhwc", "nchw"]), pick([1, 1, 2, 4, 8, 16, 32, 64, 128])
    channels, outputs = (pick([16, 24, 32, 48, 64, 96, 128, 144, 192, 256, 320, 384, 512, 1024, 2048]) for _ in range(2))
    side = pick([7, 10, 14, 16, 20, 28, 32, 40, 56, 64, 80, 112])
    image = (batch, channels, side, side)
    m = bits.randint(1, 6000) if bits.random() < 0.3 else pick([1, 1, 2, 4, 8, 16, 32, 64, 128, 197, 512, 1024, 4096, 16384])
    n, k = (pick([64, 128, 256, 384, 512, 768, 1000, 1024, 1280, 2048, 3072, 4096, 5632, 11008]) for _ in range(2))
    activation = pick(["", "", *ACTIVATIONS])

    kernel, stride, groups = pick([1, 1, 3, 3, 3, 5]), pick([1, 1, 1, 2]), pick([1] * 5 + [channels])
    outputs, kernel = (channels, max(kernel, 3)) if groups > 1 else (outputs, kernel)
    finish = pick([activation] * 6 + ["input", "weights" if groups == 1 else "input"])
    results = batch * outputs * side * side / stride**2
    heads, keys, depth = pick([8, 12, 16, 32]), pick([64, 128, 197, 512, 1000, 2048, 4096]), pick([64, 64, 80, 128])
    queries, few = pick([1, keys, keys]), pick([1, 1, 2, 4, 8, 16])
    causal = queries > 1 and bits.random() < 0.5
    broadcast = pick([image, image, (1, channels, 1, 1), (batch, channels, 1, 1)])
    reduced = pick([((m, n), (1,), "nchw"), ((m, n), (0,), "nchw"), (image, (2, 3), layout)])
    sliding = (image, outputs, kernel, stride, groups, layout, finish, dtype)
    choices = [
        (18, partial(linear, m, n, k, activation, dtype), m * n * k, m * (n + k)),
        (4, partial(batched, batch * 4, keys, depth, keys, dtype), batch * 4 * keys * keys * depth, batch * 4 * keys * keys),
        (4, partial(cases.int4_matmul, few, n // 128 * 128 + 128, k // 128 * 128 + 128), 0, 0),
        (24, partial(convolution, *sliding), results * channels / groups * kernel**2, prod(image) + results),
        (
            7,
            partial(cases.attention, few, heads, pick([heads, heads // 4]), queries, keys, depth, causal),
            2 * few * heads * queries * keys * depth,
            few * heads * keys * depth,
        ),
        (6, partial(eltwise, pick([image, (m, n)]), pick(list(ACTIVATIONS)), dtype), 0, max(prod(image), m * n)),
        (5, partial(binary, image, broadcast, layout, dtype), 0, prod(image)),
        (4, partial(reduction, *reduced[:2], pick(list(REDUCTIONS)), reduced[2], dtype), 0, prod(reduced[0])),
        (5, partial(cases.softmax, *pick([(m, n), (m, n), (batch, pick([32000, 50257, 128256]))])), 0, m * n),
        (5, partial(cases.layer_norm, m, n), 0, m * n),
        (4, partial(batch_norm, image, pick([False, True]), layout, dtype), 0, prod(image)),
        (3, partial(cases.group_norm, batch, channels // 32 * 32 + 32, side), 0, prod(image)),
        (5, partial(pooling, image, pick(["max", "average"]), *pick([(2, 2), (3, 2), (3, 1)]), layout, dtype), 0, prod(image)),
        (3, partial(resampling, image, pick(list(RESAMPLINGS)), layout, dtype), 0, 4 * prod(image)),
        (3, partial(cases.to_channels_last, batch, channels, side), 0, prod(image)),
    ]
    return bits.choices(choices, [choice[0] for choice in choices])[0][1:]


def problems(seed: int, count: int) -> list[partial[Instance]]:
    bits, makers = random.Random(seed), []
    while len(makers) < count:
        make, products, elements = draw(bits)
        if products <= MOST_PRODUCTS and elements <= MOST_ELEMENTS:
            makers.append(make)
    return makers
