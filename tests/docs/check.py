#!/usr/bin/env python3
"""Builds and runs the code blocks of the manual, against an installed Spinel and the emulated GPU.

A C++ block becomes program.cpp, which the blocks after it use. A block after a "not run" comment is left out.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BLOCK = re.compile(r"(<!-- not run: [^>]*-->\n)?```(cpp|cmake|sh)\n(.*?)```", re.DOTALL)


def run_project(folder: Path, prefix: Path, *options: str) -> None:
    shutil.rmtree(folder / "project", ignore_errors=True)
    for command in (["cmake", "-G", "Ninja", "-B", "project", f"-DCMAKE_PREFIX_PATH={prefix}", *options],
                    ["cmake", "--build", "project"], ["project/program"]):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL if command[0] == "cmake" else None)


def run_with_pkg_config(folder: Path, prefix: Path) -> None:
    subprocess.run("c++ -Wall -Wextra -Werror program.cpp $(pkg-config --cflags --libs dnnl) -o program && ./program",
                   shell=True, cwd=folder, check=True, env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})


def run_cmake(folder: Path, code: str, prefix: Path, earlier: str) -> None:
    (folder / "CMakeLists.txt").write_text(code)
    if "FetchContent" not in code:
        return run_project(folder, prefix)
    # This compiles the library, so it takes short cuts, and it makes the static one, which the earlier block then finds.
    run_project(folder, prefix, f"-DFETCHCONTENT_SOURCE_DIR_SPINEL={ROOT}", "-DSPINEL_URL=unused", "-DSPINEL_COMMIT=unused",
                "-DONEDNN_LIBRARY_TYPE=STATIC", f"-DSPINEL_REUSED_BUILD={BUILD}/release", "-DCMAKE_UNITY_BUILD=ON",
                "-DCMAKE_BUILD_TYPE=None", "-DSPINEL_SYCL_HEADERS=")
    static = folder / "static"
    subprocess.run(["cmake", "--install", "project", "--prefix", static], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (folder / "CMakeLists.txt").write_text(earlier)
    run_project(folder, static)
    run_with_pkg_config(folder, static)


def check_links(page: Path) -> None:
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        if not linked.exists():
            raise SystemExit(f"{page.name} links to {target}, which is missing")
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
        if anchor and anchor not in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings]:
            raise SystemExit(f"{page.name} links to {target}#{anchor}, which is no heading")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    prefix = parser.parse_args().prefix.resolve()
    gpu = BUILD / "release/tests/emulated_gpu"
    os.environ.update(PATH=f"{prefix}/bin:{os.environ['PATH']}", LD_LIBRARY_PATH=f"{gpu}/driver:{gpu}/compiler",
                      SPINEL_TEST_CAPABILITY="80", SPINEL_CACHE_MEGABYTES="0", SPINEL_VENDOR_LIBRARIES="0")
    first = [ROOT / "README.md", ROOT / "docs/switching.md", ROOT / "docs/command.md"]
    with tempfile.TemporaryDirectory() as name:
        folder, earlier = Path(name), ""
        (folder / "onednn").symlink_to(BUILD / "onednn")
        for page in first + sorted(set(ROOT.glob("docs/*.md")) - set(first)):
            check_links(page)
            for skipped, language, code in BLOCK.findall(page.read_text()):
                if skipped:
                    continue
                print(f"{page.name}: {code.splitlines()[0]}", flush=True)
                if language == "cpp":
                    (folder / "program.cpp").write_text(code)
                    run_with_pkg_config(folder, prefix)
                elif language == "cmake":
                    run_cmake(folder, code, prefix, earlier)
                    earlier = code
                else:
                    subprocess.run(["bash", "-eo", "pipefail", "-c", code.replace("/opt/spinel", '"$PREFIX"')], cwd=folder,
                                   check=True, stdout=subprocess.DEVNULL, env={**os.environ, "PREFIX": str(prefix)})


if __name__ == "__main__":
    main()
