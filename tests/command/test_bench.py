"""spinel bench, on logs that are written here."""

import gzip
import json
import os
import random
import unittest
from xml.etree import ElementTree

from support import Case

RELU = ("exec,cpu,eltwise,jit:avx2,forward_inference,data:f32::blocked:ab::f0,attr-scratchpad:user,"
        "alg:eltwise_relu alpha:0 beta:0,8x16,0.01")
CONVOLUTION = ("exec,cpu,convolution,jit:avx2,forward_training,src:f32:a:blocked:aBcd8b::f0 "
               "wei:f32:a:blocked:ABcd8b8a::f0 bia:undef::undef::: dst:f32:a:blocked:aBcd8b::f0,"
               "attr-post-ops:eltwise_clip:0:1e+06+binary_add:f32:2,alg:convolution_direct,"
               "mb1_ic8oc8_ih8oh4kh3sh2dh0ph1_iw8ow4kw3sw2dw0pw1,1.5e-02")
REORDER = "exec,cpu,reorder,jit:uni,undef,src:f32::blocked:abcd::f0 dst:f32:p:blocked:cdAB8b8a::f0,,,9x9x1x1,3"


def log_of(*records, prefix="onednn_verbose,v1,primitive,"):
    return "".join(f"{prefix}{record}\n" for record in records)


def sgemm(rows):
    return f"exec,cpu,gemm_api,,undef,src_f32::blocked:ab:f0 wei_f32::blocked:ab:f0 dst_f32::blocked:ab:f0,,,{rows}x7:7x6,1"


def summary(workload):
    return sorted((row["label"], row["calls"]) for row in workload["operations"]), workload["not_replayed"]


CLEAN = log_of(RELU, CONVOLUTION, RELU, REORDER)
EXPECTED = ([("convolution f32 any mb1_ic8oc8_ih8oh4kh3sh2dh0ph1_iw8ow4kw3sw2dw0pw1 +clip +add", 1),
             ("eltwise relu f32 ab 8x16", 2), ("reorder f32 abcd:cdAB8b8a 9x9x1x1", 1)], [])


class Logs(Case):
    def test_every_way_to_save_one_gives_the_same(self):
        noise = "Epoch 1, 2\nonednn_verbose,v1,info,cpu,isa:AVX2\n" + log_of(RELU.replace("exec", "create:cache_hit"))
        for log in (CLEAN, CLEAN.rstrip(), CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"),
                    CLEAN.replace("\n", ""), CLEAN.replace("\n", "\n" + noise), CLEAN.encode("utf-8-sig"),
                    CLEAN.replace("\n", "\r\n").encode("utf-16"), CLEAN.encode("utf-16-be"),
                    b"\xff caf\xe9 " + CLEAN.replace("\n", "\033[0m\n[rank 0] 50%|# ").encode(),
                    json.dumps({"text": CLEAN.splitlines(True)}, indent=1),
                    CLEAN.replace("v1,", "v1,1693533460193.346924,"), CLEAN.replace("v1,primitive,", ""),
                    CLEAN.replace("onednn_verbose,v1,primitive", "dnnl_verbose").replace(":f32:a", "_f32:a")
                    .replace("data:", "data_").replace("::f0", ":f0")):
            with self.subTest(log=log):
                self.assertEqual(summary(self.replay(log)), EXPECTED)

    def test_a_threadpool_and_a_microkernel_run(self):
        report = json.loads(self.spinel("bench", "-s", "sweep", "--count=25", "--seconds=0", "--threadpool", "--json"))
        self.assertEqual(report["spinel"]["threading"], "threadpool")
        self.assertEqual(report["workloads"][0]["total"]["replayed_calls"], 25)
        line = "onednn_verbose,exec,cpu,brgemm,,undef,src:f32::blocked:: wei:f32::blocked:: dst:f32::blocked::,,,3x5x7:3x7x16,1"
        self.assertEqual(self.replay(line)["total"]["replayed_calls"], 1)

    def test_the_standard_input(self):
        self.assertIn("Replayed 4 of 4 calls", self.spinel("bench", "-", "--seconds=0", stdin=CLEAN.encode()))

    def test_what_cannot_be_replayed_is_counted_and_explained(self):
        log = log_of(RELU, RELU.replace("cpu", "gpu:1"), RELU[:40], RELU.replace("eltwise,", "dance,"),
                     REORDER.replace("blocked:cdAB8b8a", "rnn_packed:"), RELU.replace("8x16", "8x*"),
                     RELU.replace("8x16", "999999x999999"), RELU.replace("scratchpad:user", "dropout"), "ex")
        workload = self.replay(log + "onednn_verbose,v1,graph,exec,cpu,1,sdp,a;b,,in0,fpm:strict,k,b,1\n" * 2)
        self.assertEqual((workload["total"]["calls"], workload["total"]["replayed_calls"]), (11, 1))
        causes = ["GPU", "broke it", "'dance'", "rnn_packed", "'*'", "limit", "attr-dropout", "cut short", "graph"]
        self.assertEqual([(own["first_line"], own["calls"], cause in own["reason"])
                          for own, cause in zip(workload["not_replayed"], causes)],
                         [(line, 1 + (line == 10), True) for line in range(2, 11)])
        self.assertIn("Not replayed: 1, first on line 2: it ran on a GPU", self.spinel("bench", "a log", "--seconds=0"))
        self.replay(log_of(RELU[:40]), status=1)

    def test_damaged_lines_crash_nothing(self):
        chance, records = random.Random(1), []
        for _ in range(400):
            record = chance.choice([RELU, CONVOLUTION, REORDER, sgemm(2)])
            at = chance.randrange(9, len(record))
            records.append(record[:at] + chance.choice(["", "0", "-", ":", " ", "x", "9"]) + record[at + chance.randrange(9):])
        workload = self.replay(log_of(*records), status=None)
        self.assertEqual(sum(own["calls"] for own in workload["operations"] + workload["not_replayed"]), 400)
        self.assertNotIn("crashed", self.output)

    def test_refusals_name_the_cause(self):
        for name, content in {"zipped": gzip.compress(CLEAN.encode()), "clean": CLEAN.encode(),
                              "created": CLEAN.replace("exec", "create:cache_hit").encode()}.items():
            (self.folder / name).write_bytes(content)
        for cause, *words in (("compressed", "zipped"), ("no execution", "created"), ("No such file", "absent"),
                              ("cannot be read", "."), ("not a suite", "-s", "all"), ("'1s'", "--seconds=1s"),
                              ("overwrite", "clean", "-c", "./clean"), ("cannot be written", "clean", "-c", "a/b"),
                              ("cannot be used", "clean", "-a", "clean")):
            self.refused(cause, "bench", *words)
        self.assertEqual((self.folder / "clean").read_text(), CLEAN)


class Against(Case):
    def test_each_fault_of_the_other_library_is_reported(self):
        workload = self.replay(log_of(*map(sgemm, [1, 2, 3, 4, 5, 6, 6])), "-a", os.environ["FAULTY"], "--timeout=2", status=1)
        rows = sorted(workload["operations"], key=lambda row: row["label"])
        self.assertEqual([row.get("agrees") for row in rows], [True, False, None, None, None, True])
        self.assertIn("crashed", rows[2]["other"]["error"])
        self.assertIn("more than 2 seconds", rows[3]["other"]["error"])
        self.assertIn("error", rows[4]["other"])
        own, other = (sum(row["calls"] * row[side]["seconds"] for row in rows if "ratio" in row) for side in ("spinel", "other"))
        self.assertAlmostEqual(workload["total"]["ratio"], other / own)
        self.assertEqual((workload["total"]["compared_calls"], workload["total"]["disagreements"]), (4, 1))

    def test_the_chart_keeps_text_as_text(self):
        (self.folder / "<a>&").write_text(CLEAN)
        self.spinel("bench", "<a>&", "-s", "small-products", "--seconds=0", "-c", "chart.svg")
        texts = [own.text for own in ElementTree.parse(self.folder / "chart.svg").iter() if own.text]
        self.assertLessEqual({"<a>&", "small-products"}, set(texts))


unittest.main()
