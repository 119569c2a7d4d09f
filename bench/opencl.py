"""Times the OpenCL engine on an NVIDIA GPU beside the CUDA engine and CLBlast, in one run.

Each time is the median over batches of executions on one stream, with no graphs, over enough sets of inputs to overflow
the L2 cache. Exits with 1 if a result differs from PyTorch's.
"""

import argparse
import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import torch

import cases
from binding import Handle, Operand, Spinel
from gpu import Call, Case

ROW_MAJOR, AS_STORED, TRANSPOSED = 101, 111, 112
PRODUCTS = [(512, 512, 512), (2048, 2048, 2048), (4096, 4096, 4096), (3000, 5120, 1280), (200, 768, 3072)]


class OpenclSpinel(Spinel):
    """The first OpenCL GPU. Its memory is a copy of each tensor."""

    def open(self) -> tuple[Handle, Handle]:
        os.environ["SPINEL_GPU_RUNTIME"] = "opencl"
        engine = self.make("dnnl_engine_create", 2, ctypes.c_size_t(0))
        self.copies: dict[int, Handle] = {}
        return engine, self.make("dnnl_stream_create", engine, 1)

    def get(self, function: str, *arguments: object) -> Handle:
        result = Handle()
        self.call(function, *arguments, ctypes.byref(result))
        return result

    def exchange(self, tensor: torch.Tensor, inward: bool) -> None:
        memory, host = self.copies[tensor.data_ptr()], tensor.untyped_storage().cpu()
        mapped = self.get("dnnl_memory_map_data", memory)
        ctypes.memmove(*((mapped, host.data_ptr()) if inward else (host.data_ptr(), mapped)), tensor.nbytes)
        self.call("dnnl_memory_unmap_data", memory, mapped)
        tensor.untyped_storage().copy_(host)

    def memory_of(self, operand: Operand) -> Handle:
        address = operand.data.data_ptr()
        if address not in self.copies:
            self.copies[address] = self.make("dnnl_memory_create", operand, self.engine, Handle(-1))
            self.exchange(operand.data, inward=True)
        return self.copies[address]

    def fetch(self, output: torch.Tensor) -> None:
        self.call("dnnl_stream_wait", self.stream)
        self.exchange(output, inward=False)

    def forget(self) -> None:
        while self.copies:
            self.call("dnnl_memory_destroy", self.copies.popitem()[1])


def microseconds(calls: list[Call], wait: Call) -> float:
    batch, times = calls * -(-100 // len(calls)), []
    for _ in range(8):
        start = time.perf_counter()
        for call in batch:
            call()
        wait()
        times.append((time.perf_counter() - start) * 1e6 / len(batch))
    return statistics.median(times[1:])


def time_spinel(case: Case, spinel: Spinel) -> float:
    calls = case.checked_calls(spinel, case.describe(spinel, vendors=False))
    return microseconds(calls, partial(spinel.call, "dnnl_stream_wait", spinel.stream))


def time_clblast(case: Case, spinel: OpenclSpinel, sgemm: Callable[..., int]) -> float:
    queue, size = spinel.get("dnnl_ocl_interop_stream_get_command_queue", spinel.stream), ctypes.c_size_t

    def matrix(tensor: torch.Tensor) -> tuple[Handle, size, size]:
        return spinel.get("dnnl_memory_get_data_handle", spinel.memory_of(tensor)), size(0), size(tensor.shape[1])

    def call_for(x: torch.Tensor, w: torch.Tensor) -> Call:
        forms = (ROW_MAJOR, AS_STORED, TRANSPOSED, size(len(x)), size(len(w)), size(x.shape[1]))
        operands = (ctypes.c_float(1), *matrix(x), *matrix(w), ctypes.c_float(0), *matrix(case.output))
        return partial(sgemm, *forms, *operands, ctypes.byref(queue), None)

    calls = [call_for(*instance.inputs) for instance in case.instances]
    case.output.zero_()
    spinel.exchange(case.output, inward=True)
    calls[0]()
    spinel.fetch(case.output)
    case.check()
    return microseconds(calls, partial(spinel.call, "dnnl_stream_wait", spinel.stream))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libdnnl.so.3")
    parser.add_argument("clblast", help="the path of libclblast.so")
    parser.add_argument("--other-shapes", action="store_true", help="a second set of shapes for each family")
    parser.add_argument("--families", nargs="*", default=["memory-bound"], choices=cases.TARGETS)
    options = parser.parse_args()
    cuda, opencl = Spinel(options.library), OpenclSpinel(options.library)
    sgemm = ctypes.CDLL(options.clblast).CLBlastSgemm
    shapes = cases.OTHER if options.other_shapes else cases.USUAL
    families = {family: shapes[family] for family in options.families}
    families["f32 products"] = [partial(cases.matmul, *shape, torch.float32) for shape in PRODUCTS]
    print(f"{torch.cuda.get_device_name()}\n\n{'microseconds':36}   OpenCL     peer   speed")
    for family, makers in families.items():
        peer, speeds = "CLBlast" if family == "f32 products" else "CUDA", []
        for make in makers:
            if make.func is cases.attention:  # graphs are bound to CUDA pointers
                continue
            case = Case(make)
            own = time_spinel(case, opencl)
            other = time_clblast(case, opencl, sgemm) if peer == "CLBlast" else time_spinel(case, cuda)
            opencl.forget()
            speeds.append(other / own)
            print(f"{case.name:36}{own:9.1f}{other:9.1f}{speeds[-1]:7.2f}x", flush=True)
        print(f"{family}: {statistics.geometric_mean(speeds):.2f}x {peer}\n")


if __name__ == "__main__":
    try:
        main()
    except ArithmeticError as error:
        sys.exit(str(error))
