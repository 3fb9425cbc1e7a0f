"""The Python package, where it needs neither PyTorch nor Triton, and a source on standard input."""
import json
import os
import sys

from support import PACKAGE, PROGRAM, ROOT, STRIDED, InFolder

os.environ["WARPLINT"] = PROGRAM
sys.path.insert(0, PACKAGE["PYTHONPATH"])
import warplint  # noqa: E402


class Package(InFolder):
    def test_the_docs_examples(self):
        self.check_python_examples("python.md", sys.executable, PACKAGE)

    def test_text_and_a_path_give_the_launches_of_the_json(self):
        path = self.write("-a b.cu", STRIDED)
        report = json.loads(self.execute("sh", "-c", '"$0" report --format=json "$1" 2>/dev/null', PROGRAM, path))
        self.assertEqual(warplint.analyze(path).launches, report["launches"])
        self.assertEqual(warplint.analyze(STRIDED).launches[0]["metrics"], report["launches"][0]["metrics"])

    def test_options_reach_the_program(self):
        result = warplint.analyze(STRIDED.replace("32", "STEP"), gpu=["a100", "h100"], grid=(8, 2), block=64, flags=["-DSTEP=2"])
        self.assertEqual([(one["gpu"], one["grid"], one["block"]) for one in result.launches],
                         [(gpu, [8, 2, 1], [64, 1, 1]) for gpu in ("a100", "h100")])
        self.assertEqual(result.launches[0]["accesses"][0]["transactions_per_request"], 8)
        self.assertRaisesRegex(TypeError, "unknown option 'gird'", warplint.analyze, STRIDED, gird=4)

    def test_ptx_as_text(self):
        text = (ROOT / "test-inputs/ptx/strided.ptx").read_text()
        self.assertEqual([one["rule"] for one in warplint.analyze(text, grid=4096, assume={"n": 1 << 20}).warnings], ["uncoalesced-access"])
        self.assertIn("on a100", self.execute(PROGRAM, "report", "-", input=text.replace("sm_90", "sm_80")))

    def test_a_broken_candidate_does_not_pass_for_a_fast_one(self):
        broken = STRIDED + "__global__ void other(float *p) { p[0] = missing; }\n"
        self.assertRaisesRegex(warplint.Error, "missing", warplint.analyze, broken)
        self.assertEqual(len(warplint.analyze(broken, partial=True).launches), 1)
        self.assertRaisesRegex(warplint.Error, "no kernel", warplint.analyze, "int x;\n")
        self.assertRaisesRegex(warplint.Error, "nearest is 'copy'", warplint.analyze, STRIDED, kernel="cpoy")

    def test_a_call_is_written_from_values(self):
        text = warplint.call("run", warplint.Tensor("float32", (4096, 8192)), out=warplint.Tensor("f32", (16, 16), (32, 1)))
        self.assertEqual(text, "run(f32[4096, 8192], out=f32[16, 16][32, 1])")
        self.assertEqual(warplint.analyze(STRIDED, calls=text).launches[0]["assumptions"], [])

    def test_in_a_notebook_names_stay_text(self):
        page = warplint.analyze(self.write("<b>.cu", STRIDED))._repr_html_()
        self.assertIn("&lt;b&gt;.cu:2", page)
        self.assertNotIn("<b>", page)
        self.assertIn("<iframe", page)

    def test_standard_input_is_shown_and_never_written(self):
        self.assertIn("<stdin>.cu:2:", self.execute(PROGRAM, "-", input=STRIDED, status=1))
        self.assertIn("    2 |   out[threadIdx.x]", self.execute(PROGRAM, "-", input=STRIDED, status=1))
        self.assertIn("needs a file", self.execute(PROGRAM, "--fix", "-", input=STRIDED, status=2))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_one_message_says_how_to_get_pytorch(self):
        self.execute(sys.executable, "-m", "venv", "--without-pip", "bare")
        self.write("a.cu", "#include <torch/extension.h>\n#include <ATen/ATen.h>\n" + STRIDED)
        said = self.execute(PROGRAM, "a.cu", "--call=run()", status=2, env=dict(PACKAGE, WARPLINT_PYTHON=self.folder / "bare/bin/python"))
        self.assertRegex(said, r"\Awarplint: error: .* has no package torch; activate .*\n\Z")
