"""Times Spinel on an NVIDIA GPU beside PyTorch eager (cuBLASLt, cuDNN) and torch.compile, in one run.

Each time is the median replay of a CUDA graph over enough sets of inputs to overflow the L2 cache. Exits with 1 if a
result differs from PyTorch's.
"""

import argparse
import os
import statistics
import sys
from collections.abc import Callable
from functools import partial

import torch

import cases
from binding import Spinel
from graphs import Graph

Call = Callable[[], object]
TOLERANCE = 2e-2  # of the norm: PyTorch rounds to bf16 after every operation


def microseconds(calls: list[Call]) -> float:
    """The time of one of the calls, which run on the current stream."""
    for call in calls:
        call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
        for call in calls:
            call()
    times = []
    for _ in range(15):
        start, end = torch.cuda.Event(True), torch.cuda.Event(True)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1e3 / len(calls))
    return statistics.median(times)


class Case:
    """Several instances of one problem. They share an output, as PyTorch's calls do under graph capture."""

    @staticmethod
    def name_of(make: partial[cases.Instance]) -> str:
        return " ".join([make.func.__name__, *(str(argument).removeprefix("torch.") for argument in make.args)])

    def __init__(self, make: partial[cases.Instance]) -> None:
        self.name = self.name_of(make)
        first = make()
        self.expected = first.function(*first.inputs)
        self.bytes = self.expected.nbytes + sum(tensor.nbytes for tensor in first.inputs)
        self.instances = [first] + [make() for _ in range(max(2, min(64, int(3e8 / self.bytes))) - 1)]
        allocate = cases.image if self.expected.dim() == 4 and first.channels_last else cases.normal
        self.output = allocate(*self.expected.shape, dtype=self.expected.dtype).fill_(float("nan"))

    def time_torch(self, compiled: bool = False) -> float:
        function = self.instances[0].function
        if compiled:
            torch.compiler.reset()
            function = torch.compile(function, dynamic=False)
        return microseconds([partial(function, *instance.inputs) for instance in self.instances])

    def check(self) -> None:
        error = ((self.output.float() - self.expected.float()).norm() / self.expected.float().norm()).item()
        if not error <= TOLERANCE:
            raise ArithmeticError(f"{self.name} differs from PyTorch by {error:.3g} of its norm")

    def checked_calls(self, spinel: Spinel, descriptor: object) -> list[Call]:
        primitive = spinel.make("dnnl_primitive_create", descriptor)
        self.output.fill_(float("nan"))
        return self.checked(spinel, [spinel.execution(primitive, spinel.bind(each.operation, self.output)) for each in self.instances])

    def checked(self, spinel: Spinel, calls: list[Call]) -> list[Call]:
        calls[0]()
        spinel.fetch(self.output)
        self.check()
        return calls

    def time_spinel(self, spinel: Spinel, descriptor: object) -> float:
        return microseconds(self.checked_calls(spinel, descriptor))

    def describe(self, spinel: Spinel, vendors: bool) -> object:
        os.environ["SPINEL_VENDOR_LIBRARIES"] = str(int(vendors))
        return spinel.describe(self.instances[0].operation, self.output)

    def time_both_ways(self, spinel: Spinel) -> tuple[float, float, str]:
        """With vendors' libraries and without, and the name of the first kernel."""
        if isinstance(self.instances[0].operation, Graph):
            own = microseconds(self.checked(spinel, [each.operation.execution(spinel, self.output) for each in self.instances]))
            return own, own, "graph"
        descriptor, without_vendors = self.describe(spinel, True), self.describe(spinel, False)
        kernel, own = spinel.name_of(descriptor), self.time_spinel(spinel, descriptor)
        same = kernel == spinel.name_of(without_vendors)
        return own, own if same else self.time_spinel(spinel, without_vendors), kernel


def product_rate(dtype: torch.dtype) -> float:
    """The card's multiply-adds in a microsecond."""
    square = cases.normal(8192, 8192, dtype=dtype)
    return 8192**3 / microseconds([partial(torch.mm, square, square.T)] * 2)


def copy_rate() -> float:
    """The card's bytes in a microsecond."""
    flat, copy = cases.normal(2**29), cases.normal(2**29)
    return 2**31 / microseconds([partial(torch.neg, flat, out=copy)] * 2)


def start(library: str) -> Spinel:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    torch.cuda.set_stream(torch.cuda.Stream())
    return Spinel(library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libdnnl.so.3")
    parser.add_argument("--other-shapes", action="store_true", help="a second set of shapes for each family")
    parser.add_argument("--no-compile", action="store_true", help="leave out torch.compile, which is slow to start")
    options = parser.parse_args()
    spinel = start(options.library)
    rates, bandwidth = {dtype: product_rate(dtype) for dtype in (torch.bfloat16, torch.float32)}, copy_rate()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"{rates[torch.bfloat16] / 5e5:.0f} TFLOP/s in bf16, {bandwidth / 1e6:.2f} TB/s\n")
    print(f"{'microseconds':40}    eager  compile   Spinel generated   floor  speedup  kernel")
    for family, makers in (cases.OTHER if options.other_shapes else cases.USUAL).items():
        over_eager, over_compiled = [], []
        for make in makers:
            case = Case(make)
            eager = case.time_torch()
            compiles = family in ("fused", "memory-bound") and not options.no_compile
            compiled = case.time_torch(compiled=True) if compiles else float("nan")
            own, generated, kernel = case.time_both_ways(spinel)
            floor = max(case.instances[0].products / rates[case.output.dtype], case.bytes / bandwidth)
            over_eager.append(eager / own)
            over_compiled += [compiled / own] if compiles else []
            times = f"{eager:9.1f}{compiled:9.1f}{own:9.1f}{generated:10.1f}{floor:8.1f}".replace("nan", "  -")
            print(f"{case.name:40}{times}{eager / own:8.2f}x  {kernel}", flush=True)
        summary = f"{family}: {statistics.geometric_mean(over_eager):.2f}x eager (target {cases.TARGETS[family]}x)"
        if over_compiled:
            summary += f", {statistics.geometric_mean(over_compiled):.2f}x torch.compile"
        print(summary, end="\n\n")


if __name__ == "__main__":
    try:
        main()
    except ArithmeticError as error:
        sys.exit(str(error))
