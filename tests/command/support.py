import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def spinel(self, *words, status=0, program=os.environ["SPINEL"], stdin=b"", **variables):
        done = subprocess.run([program, *words], input=stdin, capture_output=True, cwd=self.folder,
                              env={**os.environ, "SPINEL_CACHE_MEGABYTES": "0", **variables})
        self.output, self.errors = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        if status is not None:
            self.assertEqual(done.returncode, status, self.output[-3000:] + self.errors[-3000:])
        return self.output

    def refused(self, cause, *words):
        self.assertEqual(self.spinel(*words, status=2), "")
        self.assertIn(cause, self.errors)

    def replay(self, log, *words, status=0):
        """The JSON of one workload."""
        (self.folder / "a log").write_bytes(log if isinstance(log, bytes) else log.encode())
        return json.loads(self.spinel("bench", "a log", "--json", "--seconds=0", *words, status=status))["workloads"][0]
