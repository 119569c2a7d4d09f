"""Creates and runs Spinel's primitives on PyTorch's CUDA tensors, through the C API."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch

SRC, SRC_1, DST, WEIGHTS, BIAS, SCALE, SHIFT = 1, 2, 17, 33, 41, 51, 52
MEAN, VARIANCE, DIFF_SRC, DIFF_DST, DIFF_WEIGHTS = 49, 50, 129, 145, 161
SCALES, ZERO_POINTS, POST_OP = 4096, 8192, 32768
INFERENCE, DIRECT, SOFTMAX, MAX_POOLING, SCALE_AND_SHIFT = 96, 1, 0x30000, 0x1FF, 6
RELU, SWISH, ADD, MULTIPLY = 0x20, 0x2C, 0x1FFF0, 0x1FFF1
U4 = 12
TYPES = {torch.float16: 1, torch.bfloat16: 2, torch.float32: 3, torch.int32: 4, torch.int8: 5, torch.float8_e4m3fn: 10}

Handle = ctypes.c_void_p


class Argument(ctypes.Structure):
    _fields_ = [("number", ctypes.c_int), ("memory", Handle)]


@dataclass
class Nibbles:
    """A matrix of u4 elements, two in each byte of `data`."""

    data: torch.Tensor
    shape: tuple[int, int]
    strides: tuple[int, int]


Operand = torch.Tensor | Nibbles


@dataclass
class Operation:
    """A primitive's kind, its inputs, and what its creation function takes between the engine and the attributes.

    Among the parameters, DST stands for the output.
    """

    kind: str
    parameters: list[Any]
    inputs: dict[int, Operand]
    post_ops: list[tuple[int, torch.Tensor | float]] = field(default_factory=list)
    group: int = 0  # along K, of the weights' scales and zero points
    output: int = DST  # the argument


class Spinel:
    """An engine and a stream. Objects are left for the end of the process to free."""

    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.spinel_last_error.restype = ctypes.c_char_p
        self.engine, self.stream = self.open()

    def open(self) -> tuple[Handle, Handle]:
        """An engine and a stream: those of PyTorch."""
        engine = self.make("spinel_cuda_engine_create", torch.cuda.current_device())
        return engine, self.make("spinel_cuda_stream_create", engine, Handle(torch.cuda.current_stream().cuda_stream), 1)

    def memory_of(self, operand: Operand) -> Handle:
        return self.make("spinel_cuda_memory_create", operand, self.engine, Handle(operand.data.data_ptr()))

    def fetch(self, output: torch.Tensor) -> None:
        """Brings a tensor up to date with its memory."""

    def call(self, function: str, *arguments: Any) -> None:
        if getattr(self.library, function)(*map(self.lowered, arguments)):
            raise RuntimeError(f"{function}: {self.library.spinel_last_error().decode()}")

    def make(self, function: str, *arguments: Any) -> Handle:
        handle = Handle()
        self.call(function, ctypes.byref(handle), *arguments)
        return handle

    def lowered(self, value: Any) -> Any:
        """A tensor becomes its descriptor, and a tuple an array of dimensions."""
        if isinstance(value, Operand):
            kind, strides = (U4, value.strides) if isinstance(value, Nibbles) else (TYPES[value.dtype], value.stride())
            return self.make("dnnl_memory_desc_create_with_strides", len(strides), tuple(value.shape), kind, strides)
        if isinstance(value, tuple):
            return (ctypes.c_int64 * len(value))(*value)
        return ctypes.c_float(value) if isinstance(value, float) else value

    def describe(self, operation: Operation, output: torch.Tensor) -> Handle:
        attributes, post_ops = self.make("dnnl_primitive_attr_create"), self.make("dnnl_post_ops_create")
        for algorithm, operand in operation.post_ops:
            if isinstance(operand, float):
                self.call("dnnl_post_ops_append_eltwise", post_ops, algorithm, operand, 0.0)
            else:
                self.call("dnnl_post_ops_append_binary", post_ops, algorithm, operand)
        self.call("dnnl_primitive_attr_set_post_ops", attributes, post_ops)
        if operation.group:
            groups = (operation.group, 1)
            self.call("dnnl_primitive_attr_set_scales", attributes, WEIGHTS, 3, 2, groups, TYPES[torch.bfloat16])
            self.call("dnnl_primitive_attr_set_zero_points", attributes, WEIGHTS, 3, 2, groups, U4)
        parameters = [output if type(value) is int and value == DST else value for value in operation.parameters]
        if operation.kind == "reorder":
            parameters = [parameters[0], self.engine, parameters[1], self.engine]
        else:
            parameters.insert(0, self.engine)
        return self.make(f"dnnl_{operation.kind}_primitive_desc_create", *parameters, attributes)

    def name_of(self, descriptor: Handle) -> str:
        name = ctypes.c_char_p()
        self.call("dnnl_primitive_desc_query", descriptor, 8, 0, ctypes.byref(name))
        return (name.value or b"").decode().split(":")[1]

    def bind(self, operation: Operation, output: torch.Tensor) -> Sequence[Argument]:
        operands = {**operation.inputs, operation.output: output}
        for index, (_, operand) in enumerate(operation.post_ops):
            if not isinstance(operand, float):
                operands[POST_OP * (index + 1) | SRC_1] = operand
        arguments = [Argument(number, self.memory_of(operand)) for number, operand in operands.items()]
        return (Argument * len(arguments))(*arguments)

    def execution(self, primitive: Handle, arguments: Sequence[Argument]) -> Callable[[], int]:
        return partial(self.library.dnnl_primitive_execute, primitive, self.stream, len(arguments), arguments)
