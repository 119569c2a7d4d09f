"""Usage, and the commands info, run and kernel."""

import json
import os
import shutil
import sys
import unittest
from pathlib import Path

from support import Case


class Usage(Case):
    def test_every_command_has_help_and_json(self):
        for command in "info", "run", "bench", "kernel":
            self.assertIn(command, self.spinel("--help"))
            self.assertIn("--json", self.spinel(command, "--help"))
            self.refused("wrong", command, "--wrong")
        self.refused("'walk' is not a command", "walk")
        self.refused("Usage")


class Info(Case):
    def test_shows_the_settings_and_the_devices(self):
        report = json.loads(self.spinel("info", "--json", ONEDNN_MAX_CPU_ISA="SSE41", OMP_NUM_THREADS="3",
                                        LD_LIBRARY_PATH=os.environ["GPU_PATH"], SPINEL_TEST_CAPABILITY="90"))
        self.assertEqual([report["cpu"][key] for key in ("kernels", "threading", "threads")], ["sse4", "OpenMP", 3])
        self.assertEqual(report["gpu_runtimes"]["cuda"]["devices"][0],
                         {"name": "Emulated GPU", "architecture": "sm_90a", "multiprocessors": 132})

    def test_says_what_is_missing(self):
        for name in "libamdhip64.so.6", "libamdhip64.so.7", "libnvrtc.so.12", "libnvrtc.so.13":
            (self.folder / name).touch()
        self.spinel("info", LD_LIBRARY_PATH=f"{self.folder}:{os.environ['GPU_PATH']}", SPINEL_TEST_CAPABILITY="90")
        self.assertRegex(self.output, r"\nhip +none: HIP's runtime could not be loaded: .*too short")
        self.assertRegex(self.output, r"\ncuda +0: Emulated GPU .*, but .*libnvrtc")
        self.spinel("info", SPINEL_THREADING="many", status=2)
        self.assertIn("SPINEL_THREADING is 'many'", self.errors)


class Run(Case):
    script = "import ctypes, sys; print(ctypes.CDLL('libdnnl.so.3').spinel_get_threading(), sys.argv[1:]); exit(7)"

    def test_passes_the_arguments_and_the_status(self):
        for separator in ["--"], []:
            self.spinel("run", *separator, sys.executable, "-c", self.script, "a b", "$(c)", "--help", "--", status=7)
            self.assertEqual(self.output, "0 ['a b', '$(c)', '--help', '--']\n")

    def test_works_from_a_folder_with_a_space(self):
        build, prefix = Path(os.environ["SPINEL"]).parent.parent, self.folder / "my tools"
        for part in "bin", "lib":
            shutil.copytree(build / part, prefix / part, symlinks=True)
        self.spinel("run", sys.executable, "-c", self.script, program=prefix / "bin/spinel", status=7)
        self.assertEqual((self.output, self.errors), ("0 []\n", ""))

    def test_keeps_other_preloads(self):
        self.assertRegex(json.loads(self.spinel("run", "--json", LD_PRELOAD="libm.so.6"))["LD_PRELOAD"],
                         r"libdnnl.so.3:libm.so.6$")

    def test_names_a_missing_command(self):
        self.refused("no command", "run", "--")
        self.spinel("run", "./absent", status=127)
        self.assertIn("./absent cannot be run", self.errors)


class Kernel(Case):
    def test_prints_each_dialect(self):
        for gpu, word in ("sm_90a", "wgmma"), ("gfx942", "mfma"), ("pvc", "matrix_mad"):
            source = self.spinel("kernel", gpu, "512x1024x256", "--types=bf16", "--layout=NT", "--name=my_product")
            self.assertIn(word, source)
            self.assertIn("my_product(", source)

    def test_describes_the_launches(self):
        report = json.loads(self.spinel("kernel", "sm_80", "64x64x64", "-t", "f16:f16:f32", "--json"))
        self.assertEqual((report["instruction"], report["launches"][0]["name"]), ("mma", "spinel_gemm"))
        self.assertEqual(self.spinel("kernel", "sm_80", "64x64x64", "-t", "f16:f16:f32", "-o", "k.cu"), "")
        self.assertEqual((self.folder / "k.cu").read_text(), report["code"])

    def test_refuses_with_the_cause(self):
        for cause, *words in (("sm_1", "sm_1", "1x2x3"), ("MxNxK", "sm_80", "1x2"), ("'two'", "sm_80", "1xtwox3"),
                              ("'f33'", "sm_80", "1x2x3", "-t", "f33"), ("identifier", "sm_80", "1x2x3", "-n", "a(){}"),
                              ("cannot be written", "sm_80", "1x2x3", "-o", "/"), ("a GPU and a shape",)):
            self.refused(cause, "kernel", *words)


unittest.main()
