"""What the tests that run the built program as a process have in common."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("WARPLINT", str(ROOT / "build/bin/warplint"))
NVCC = shutil.which("nvcc")
PACKAGE = dict(os.environ, WARPLINT=PROGRAM, PYTHONPATH=str(ROOT / "analyzer/tools/python"), PYTHONDONTWRITEBYTECODE="1")
# From `./dev python`, as if it were activated.
TORCH_HOME = ROOT / "build/python"
WITH_TORCH = dict(PACKAGE, CONDA_PREFIX=str(TORCH_HOME), PATH=f"{Path(PROGRAM).parent}:{TORCH_HOME}/bin:{os.environ['PATH']}")
WITH_TORCH.pop("WARPLINT_PYTHON", None)
needs_torch = unittest.skipUnless((TORCH_HOME / ".complete").exists(), "`./dev python` installs PyTorch and Triton")
# One warning, on line 2.
STRIDED = """__global__ void copy(const float *in, float *out) {
  out[threadIdx.x] = in[(blockIdx.x * 256 + threadIdx.x) * 32];
}
void run(const float *in, float *out) { copy<<<4096, 256>>>(in, out); }
"""


def toolkit_headers():
    """nvcc is asked, as the one on the PATH may be a script that lies outside its toolkit."""
    rule = subprocess.run([NVCC, "-M", "-x", "cu", os.devnull], capture_output=True, text=True, check=True).stdout
    return Path(re.search(r"^\s*(.*)/cuda_runtime\.h ", rule, flags=re.M)[1].replace("\\ ", " ")).resolve()


# The loader may not know of a toolkit that is only on the PATH.
LIBRARY_PATH = [os.environ.get("LD_LIBRARY_PATH"), NVCC and str(toolkit_headers().parent / "lib")]
NO_GPU = dict(os.environ, CUDA_VISIBLE_DEVICES="", LD_LIBRARY_PATH=os.pathsep.join(filter(None, LIBRARY_PATH)))


def blocks_of(page, *kinds):
    """The fenced blocks of a page of the docs, in order."""
    return re.findall(rf"^```({'|'.join(kinds)})\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"), flags=re.M | re.S)


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="warplint test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        # In one step, or a server that watches the file may see half of it.
        draft = path.with_name(path.name + ".draft")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
        return path

    def execute(self, *words, status=0, **options):
        result = subprocess.run([str(word) for word in words], cwd=self.folder, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, encoding="utf-8", timeout=280, **options)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def check_python_examples(self, page, python, environment, more=""):
        self.write("example.py", "".join(text for _, text in blocks_of(page, "python")) + more)
        self.assertEqual(self.execute(python, "example.py", env=environment), "".join(text for _, text in blocks_of(page, "output")))


@unittest.skipUnless(NVCC, "there is no CUDA toolkit")
class Recording(InFolder):
    def build(self, source, *flags):
        self.write("app.cu", source)
        self.execute(NVCC, "-arch=sm_90", "-cudart=shared", "app.cu", "-o", "app", *flags)

    def record(self, *words, status=0, program=PROGRAM, options=(), **more):
        return self.execute(program, "record", *options, "-o", "w", "--", *words, status=status, env=NO_GPU, **more)

    def launches(self, *options):
        self.execute(PROGRAM, "report", "--workload", "w", "app.cu", "-o", "report.json", *options)
        return json.loads((self.folder / "report.json").read_text())["launches"]
