"""Times random problems on an NVIDIA GPU beside PyTorch eager, by the method of gpu.py.

Exits with 1 if Spinel fails or a result differs from PyTorch's.
"""

import argparse
import re
import statistics
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import drawn
from binding import Spinel
from gpu import Call, Case, microseconds, start
from graphs import Graph

TOGETHER = 12  # problems whose kernels are compiled at once


def prepared(spinel: Spinel, case: Case) -> tuple[list[Call], str]:
    """The calls, and the name of the first kernel."""
    operations = [instance.operation for instance in case.instances]
    if isinstance(operations[0], Graph):
        return [graph.execution(spinel, case.output) for graph in operations], "graph"
    descriptor = spinel.describe(operations[0], case.output)
    primitive = spinel.make("dnnl_primitive_create", descriptor)
    return [spinel.execution(primitive, spinel.bind(each, case.output)) for each in operations], spinel.name_of(descriptor)


def summary(ratios: list[float]) -> str:
    slow = sum(ratio < 0.9 for ratio in ratios)
    return f"{len(ratios):4} cases, median {statistics.median(ratios):.2f}x, mean {statistics.geometric_mean(ratios):.2f}x, {slow} under 0.9x"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libdnnl.so.3")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--only", default="", help="a pattern for the names of the problems to run")
    options = parser.parse_args()
    spinel, ratios, failures = start(options.library), defaultdict(list), 0
    makers = [make for make in drawn.problems(options.seed, options.count) if re.search(options.only, Case.name_of(make))]
    print(" speedup    eager   Spinel  kernel: problem")
    for first in range(0, len(makers), TOGETHER):
        group = [Case(make) for make in makers[first : first + TOGETHER]]
        with ThreadPoolExecutor(TOGETHER) as threads:
            futures = [threads.submit(prepared, spinel, case) for case in group]
        for case, future in zip(group, futures):
            try:
                calls, kernel = future.result()
                eager, own = case.time_torch(), microseconds(case.checked(spinel, calls))
            except (RuntimeError, ArithmeticError) as error:
                failures += 1
                print(f"  failed: {case.name}: {error}", flush=True)
                continue
            ratios[case.name.split()[0]].append(eager / own)
            print(f"{eager / own:7.2f}x{eager:9.1f}{own:9.1f}  {kernel}: {case.name}", flush=True)
    for kind, own in [*sorted(ratios.items()), ("all", sum(ratios.values(), []))]:
        print(f"{kind:18}{summary(own)}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
