"""Times Spinel on the CPU beside ONNX Runtime, for whole models, and beside other libraries' sgemm.

Each library runs in a process of its own, on the threads that OMP_NUM_THREADS allows, and they take three turns each.
"""

import argparse
import ctypes
import json
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")
TURNS = 3
ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112
# M, N, K, and whether B is transposed.
PRODUCTS = [(2048, 2048, 2048, False), (1000, 3072, 768, True), (384, 384, 384, False), (128, 768, 768, True),
            (3136, 64, 576, False), (16, 4096, 1024, True), (1, 4096, 4096, True), (96, 96, 96, False)]


def seconds_of(call: Callable[[], object], budget: float) -> float:
    """The best mean of the batches of calls that last at least a millisecond, as in spinel bench."""
    best, calls, end = np.inf, 1, time.perf_counter() + budget
    while best == np.inf or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        elapsed = time.perf_counter() - start
        best, calls = (best, 2 * calls) if elapsed < 1e-3 else (min(best, elapsed / calls), calls)
    return best


def time_products(path: str) -> list[float]:
    library, times = ctypes.CDLL(path), []
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    for m, n, k, transposed in PRODUCTS:
        a, b, c = (np.random.default_rng(size).standard_normal(size, np.float32) for size in (m * k, k * n, m * n))
        expected = (b.reshape(n, k) * a[-k:]).sum(1) if transposed else (b.reshape(k, n) * a[-k:, None]).sum(0)
        left, right, result = (ctypes.c_void_p(each.ctypes.data) for each in (a, b, c))
        if hasattr(library, "dnnl_sgemm"):
            function, size = library.dnnl_sgemm, ctypes.c_int64
            orders = [ord("N"), ord("T" if transposed else "N")]
        else:
            function, size = library.cblas_sgemm, ctypes.c_int
            orders = [ROW_MAJOR, AS_IS, TRANSPOSED if transposed else AS_IS]
        sides = [left, size(k), right, size(k if transposed else n), zero, result, size(n)]
        times.append(seconds_of(partial(function, *orders, size(m), size(n), size(k), one, *sides), 0.25))
        np.testing.assert_allclose(c[-n:], expected, atol=1e-2)
    return times


def time_onnx_runtime() -> dict[str, float]:
    import onnxruntime
    import onnx_models

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
    times = {}
    for label, make in onnx_models.MODELS.items():
        model, requests = make()
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
        times[label] = seconds_of(lambda: [session.run(None, {"x": x}) for x in requests()], 1.5)
    return times


def time_spinel(command: str) -> dict[str, float]:
    output = subprocess.run([command, "bench", "--suite=models", "--seconds=1.5", "--json"], check=True, capture_output=True)
    return {row["label"]: row["spinel"]["seconds"] for row in json.loads(output.stdout)["workloads"][0]["operations"]}


def alone(function: Callable[..., Result], *arguments: str) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def compare_products(libraries: list[str]) -> None:
    times = np.min([[alone(time_products, path) for path in libraries] for _ in range(TURNS)], 0)
    print(f"{'sgemm, in GFLOP/s':24}", *(f"{Path(path).name:>18}" for path in libraries))
    for (m, n, k, transposed), own in zip(PRODUCTS, times.T):
        print(f"{f'{m}x{n}x{k}' + ' NT' * transposed:24}", *(f"{2e-9 * m * n * k / each:18.1f}" for each in own))
    print(f"{'Mean speed-up':24}", *(f"{np.exp(np.log(own / times[0]).mean()):17.2f}x" for own in times))


def compare_models(command: str) -> None:
    turns = [(time_spinel(command), alone(time_onnx_runtime)) for _ in range(TURNS)]
    print(f"{'milliseconds':44}    Spinel  ONNX Runtime  speed-up")
    for label in turns[0][1]:
        own, other = (min(turn[side][label] for turn in turns) for side in (0, 1))
        print(f"{label:44}{own * 1e3:10.1f}{other * 1e3:14.1f}{other / own:9.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sgemm", nargs="+", metavar="LIBRARY", help="Spinel's, then any with dnnl_sgemm or cblas_sgemm")
    parser.add_argument("--models", metavar="COMMAND", help="the path of the spinel command")
    options = parser.parse_args()
    if not options.sgemm and not options.models:
        parser.error("give --sgemm, --models or both")
    if options.sgemm:
        compare_products(options.sgemm)
    if options.models:
        compare_models(options.models)


if __name__ == "__main__":
    main()
