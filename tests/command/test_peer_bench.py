"""spinel bench and verbose lines, beside oneDNN."""

import json
import os
import re
import subprocess
import unittest

from support import Case


def executions(output):
    """Without what each library chooses for itself."""
    for line in output.splitlines():
        if (fields := line.split(","))[3:4] == ["exec"]:
            tensors = re.sub(r"(:ap?:| ws:| stats:)\S+", " chosen", fields[8])
            yield fields[6].startswith("spinel"), (fields[5], fields[7], tensors, *fields[9:12])


class Peer(Case):
    def test_the_sweep_agrees_and_both_print_the_same_lines(self):
        report = json.loads(self.spinel("bench", "-s", "sweep", "--count=40", "--seconds=0", "--trace", "--json",
                                        "-a", os.environ["PEER"]))
        self.assertGreater(report["workloads"][0]["total"]["compared_calls"], 30)
        for row in report["workloads"][0]["operations"]:
            if "ratio" not in row:  # the peer is built without microkernels
                self.assertRegex(row["other"]["error"], "unimplemented$|dnnl_brgemm_create")
        self.assertEqual(report["workloads"][0]["not_replayed"], [])
        lines = list(executions(self.errors))
        own = {fields for is_own, fields in lines if is_own or fields[0] == "gemm_api"}
        others = {fields for is_own, fields in lines if not is_own and "auto" not in fields[4]}
        self.assertGreater(len(others), 25)
        kinds = {(fields[0], fields[-1]) for fields in own}
        self.assertEqual({fields for fields in others - own if (fields[0], fields[-1]) in kinds}, set())

    def test_a_whole_model_agrees(self):
        line = "onednn_verbose,exec,cpu,model,,forward_inference,src:f32::blocked:acdb::f0,,alg:mobilenet_v2,1x3x224x224,1"
        self.assertEqual([row["agrees"] for row in self.replay(line, "-a", os.environ["PEER"])["operations"]], [True])

    def test_a_replay_prints_the_lines_that_it_was_given(self):
        log = subprocess.run([os.environ["STRESS"], "--gtest_filter=StressReference*"], capture_output=True, check=True, text=True,
                             env={**os.environ, "ONEDNN_VERBOSE": "1", "SPINEL_TEST_CASES": "0.3"}).stdout
        self.assertEqual(self.replay(log, "--trace")["not_replayed"], [])
        shapes = [{(kind, kind_of_pass, *rest) for _, (kind, kind_of_pass, _, *rest) in executions(text)} for text in (log, self.errors)]
        self.assertEqual(len({fields[0] for fields in shapes[0]}), 20)
        self.assertEqual(shapes[0], shapes[1])


unittest.main()
