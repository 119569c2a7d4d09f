"""Runs embed.py on JAX's own oneDNN and with another libdnnl.so.3 preloaded; compares embeddings and times.

Exits with 1 if the embeddings differ or the library does not serve dnnl_sgemm. Other options go to embed.py.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# With no YNNPACK fusions, XLA sends its matrix products to dnnl_sgemm.
XLA_FLAGS = "--xla_cpu_experimental_ynn_fusion_type="
TOLERANCE = 1e-5  # on any element of a unit-length embedding


def run_embed(options: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    """Runs embed.py in a child process with these extra environment variables."""
    flags = f"{XLA_FLAGS} {os.environ.get('XLA_FLAGS', '')}"
    environment = {**os.environ, "JAX_PLATFORMS": "cpu", "XLA_FLAGS": flags, **variables}
    command = [sys.executable, str(Path(__file__).with_name("embed.py")), *options]
    child = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    if child.returncode != 0:
        sys.exit(f"{child.stderr}embed.py ended with status {child.returncode} under {variables}")
    return child


def check_sgemm(preload: Path, options: list[str], scratch: Path) -> None:
    """Exits unless the model calls dnnl_sgemm and the dynamic loader binds that name to `preload`."""
    once = [*options, "--runs=1"]
    if ",gemm_api," not in run_embed(once, LD_PRELOAD="", ONEDNN_VERBOSE="profile_exec").stdout:
        sys.exit("This JAX never calls dnnl_sgemm; README.md has an environment that does.")

    run_embed(once, LD_PRELOAD=str(preload), LD_DEBUG="bindings", LD_DEBUG_OUTPUT=str(scratch / "loader"))
    log = "".join(path.read_text(errors="replace") for path in scratch.glob("loader.*"))
    servers = set(re.findall(r"binding file .*/jaxlib/[^/]+ to (.+) \[\d+\]: normal symbol `dnnl_sgemm'", log))
    if servers != {str(preload)}:
        sys.exit(f"JAX takes dnnl_sgemm from {', '.join(servers) or 'no shared library'}, not {preload.resolve()}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path, help="the libdnnl.so.3 to preload")
    parser.add_argument("--rounds", type=int, default=5, help="processes for each library (default: %(default)s)")
    args, options = parser.parse_known_args()
    if not args.library.is_file():
        parser.error(f"{args.library} is not a file")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    own, preloaded = "JAX's oneDNN", "preloaded"
    seconds: dict[str, list[float]] = {own: [], preloaded: []}
    differences = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        preload, saved = scratch / "libdnnl.so.3", scratch / "result.npz"
        preload.symlink_to(args.library.resolve())  # LD_PRELOAD cannot hold a path with a space
        check_sgemm(preload, options, scratch)
        print(f"dnnl_sgemm is served by {args.library}\n\nround  {own:>14}  {preloaded:>14}")

        sides = [(own, ""), (preloaded, str(preload))]
        for index in range(1, args.rounds + 1):
            embeddings = {}
            for name, library in sides:
                run_embed([*options, f"--save={saved}"], LD_PRELOAD=library)
                with np.load(saved) as result:
                    embeddings[name] = result["embeddings"]
                    seconds[name].append(float(np.median(result["seconds"])))
            sides.reverse()  # neither library always goes first
            differences.append(np.abs(embeddings[own] - embeddings[preloaded]).max())
            print(f"{index:5}  {seconds[own][-1] * 1e3:11.1f} ms  {seconds[preloaded][-1] * 1e3:11.1f} ms", flush=True)

    before, after = np.median(seconds[own]), np.median(seconds[preloaded])
    difference = np.max(differences)
    print(f"median {before * 1e3:11.1f} ms  {after * 1e3:11.1f} ms\n\nspeed-up: {before / after:.2f}x")
    print(f"largest embedding difference: {difference:.1e} (tolerance {TOLERANCE:.0e})")
    if np.isnan(difference) or difference > TOLERANCE:
        sys.exit("The embeddings differ.")


if __name__ == "__main__":
    main()
