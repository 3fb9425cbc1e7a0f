"""Random kernels, run natively and by the executor. A second kernel compares what each has left.

SEEDS=0:200 tries more of them."""
import json
import os
import subprocess

import random_kernels
from support import NVCC, PROGRAM, InFolder

SEEDS = range(*map(int, os.environ.get("SEEDS", "0:16").split(":")))


class AgainstNativeRun(InFolder):
    @classmethod
    def setUpClass(cls):
        cls.results = random_kernels.native_results(SEEDS)

    def warps_that_differ(self, file, *options):
        """For each kernel; None where its results were not known."""
        report = subprocess.run([PROGRAM, "report", file, "--checks=-*", "--format=json", f"--execution-budget={8 * len(SEEDS)}", *options],
                                capture_output=True, text=True, check=True).stdout
        sums = [launch["accesses"][-1] for launch in json.loads(report)["launches"] if launch["kernel"] == "compare"]
        return [one["requests"] if one["reason"].startswith("from running") else None for one in sums]

    def test_they_leave_the_same_memory(self):
        source = self.write("random.cu", random_kernels.program(SEEDS, self.results))
        self.assertEqual(self.warps_that_differ(source, "--cuda-path=none"), [0] * len(SEEDS))

    def test_one_wrong_word_is_seen(self):
        source = self.write("random.cu", random_kernels.program(SEEDS[:1], ["1u + " + self.results[0]]))
        self.assertEqual(self.warps_that_differ(source, "--cuda-path=none"), [1])

    def test_so_they_do_with_the_toolkit_and_nvccs_code(self):
        source = self.write("random.cu", random_kernels.program(SEEDS, self.results))
        self.assertEqual(self.warps_that_differ(source, *(["--nvcc"] if NVCC else [])), [0] * len(SEEDS))
