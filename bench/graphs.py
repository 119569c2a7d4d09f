"""Builds and runs Spinel's graphs on PyTorch's CUDA tensors, through the C API."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch

from binding import TYPES, Handle, Spinel

MATMUL, MULTIPLY, SOFTMAX, SELECT, GEN_INDEX, GREATER_EQUAL = 39, 46, 64, 81, 84, 85
AXIS, TRANSPOSE_B = 0x30, 0x66
GPU, FUSION, ANY_LAYOUT, LOGICAL_TENSOR_BYTES = 2, 1, 1, 256

Size = ctypes.c_size_t


def pointers(objects: Sequence[object]) -> ctypes.Array[Handle]:
    return (Handle * len(objects))(*(ctypes.cast(each, Handle) for each in objects))


@dataclass
class Graph:
    """Tensors go by number. The last is the output."""

    tensors: list[torch.Tensor | torch.dtype] = field(default_factory=list)
    ops: list[tuple[int, tuple[int, ...], int, dict[int, int]]] = field(default_factory=list)

    def input(self, tensor: torch.Tensor) -> int:
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def add(self, kind: int, *inputs: int, dtype: torch.dtype = torch.float32, settings: dict[int, int] | None = None) -> int:
        self.ops.append((kind, inputs, len(self.tensors), settings or {}))
        self.tensors.append(dtype)
        return len(self.tensors) - 1

    def execution(self, spinel: Spinel, output: torch.Tensor) -> Callable[[], int]:
        """The graph must be one partition."""
        tensors = [*self.tensors[:-1], output]
        logical = [ctypes.create_string_buffer(LOGICAL_TENSOR_BYTES) for _ in tensors]
        for number, (own, tensor) in enumerate(zip(logical, tensors)):
            if isinstance(tensor, torch.dtype):
                spinel.call("dnnl_graph_logical_tensor_init", own, Size(number), TYPES[tensor], -1, ANY_LAYOUT, 0)
            else:
                layout = (TYPES[tensor.dtype], tensor.dim(), tuple(tensor.shape), tensor.stride())
                spinel.call("dnnl_graph_logical_tensor_init_with_strides", own, Size(number), *layout, 0)
        graph, partition = spinel.make("dnnl_graph_graph_create", GPU), Handle()
        for kind, inputs, result, settings in self.ops:
            op = spinel.make("dnnl_graph_op_create", Size(result), kind, b"")
            for number in inputs:
                spinel.call("dnnl_graph_op_add_input", op, logical[number])
            spinel.call("dnnl_graph_op_add_output", op, logical[result])
            for name, value in settings.items():
                spinel.call(f"dnnl_graph_op_set_attr_{'bool' if isinstance(value, bool) else 's64'}", op, name, (value,), Size(1))
            spinel.call("dnnl_graph_add_op", graph, op)
        spinel.call("dnnl_graph_graph_finalize", graph)
        spinel.call("dnnl_graph_graph_filter", graph, FUSION)
        spinel.call("dnnl_graph_graph_get_partitions", graph, Size(1), ctypes.byref(partition))

        ports = [(own, tensor) for own, tensor in zip(logical, tensors) if isinstance(tensor, torch.Tensor)]

        def as_arguments(objects: Sequence[object]) -> tuple[object, ...]:
            return Size(len(objects) - 1), pointers(objects[:-1]), Size(1), pointers(objects[-1:])

        compiled = spinel.make("dnnl_graph_compiled_partition_create", partition)
        spinel.call("dnnl_graph_partition_compile", partition, compiled, *as_arguments([own for own, _ in ports]), spinel.engine)
        data = [spinel.make("dnnl_graph_tensor_create", own, spinel.engine, Handle(tensor.data_ptr())) for own, tensor in ports]
        return partial(spinel.call, "dnnl_graph_compiled_partition_execute", compiled, spinel.stream, *as_arguments(data))
