"""What nvcc and ptxas add: their PTX, their registers and their spills. `-Xptxas -v` is the oracle."""
import json
import os
import re
import shutil
import unittest

from support import NVCC, PROGRAM, ROOT, STRIDED, InFolder

MIX = ROOT / "test-inputs/register-cliff/mix.cu"
SPILLS = ROOT / "test-inputs/local-memory-array/spills.cu"


@unittest.skipUnless(NVCC, "there is no CUDA toolkit")
class Compiler(InFolder):
    def compile(self, source, *flags):
        """The most registers of any kernel, and the most bytes of spill stores."""
        said = self.execute(NVCC, "-c", "-o", "a.o", "-Xptxas=-v", source, *(flags or ["-arch=sm_90"]))
        return [max(map(int, re.findall(pattern, said))) for pattern in (r"Used (\d+) reg", r"(\d+) bytes spill stores")]

    def launches(self, *words):
        self.execute(PROGRAM, "report", "-o", "report.json", *words)
        return json.loads((self.folder / "report.json").read_text())["launches"]

    def test_registers_are_the_compilers(self):
        registers = self.compile(MIX)[0]
        self.assertEqual(self.launches(MIX)[0]["registers"]["source"], "estimate")
        self.assertEqual(self.launches("--nvcc", MIX)[0]["registers"], {"count": registers, "spill_bytes": 0, "source": "compiler"})
        self.execute(NVCC, "-arch=sm_90", "-ptx", MIX, "-o", "a.ptx")
        self.assertEqual(self.launches("a.ptx")[0]["registers"]["count"], registers)

    def test_only_the_compilers_count_makes_a_cliff(self):
        self.assertNotIn("register-cliff", self.execute(PROGRAM, "--remarks", MIX))
        self.assertIn("[register-cliff]", self.execute(PROGRAM, "wrap", "--remarks", NVCC, "-arch=sm_90", "-c", MIX))
        self.assertNotIn("register-cliff", self.execute(PROGRAM, "--remarks", "--nvcc", MIX.with_name("near_miss.cu")))

    def test_spills_are_counted_in_their_loop(self):
        spilled = self.compile(SPILLS)[1]
        launch = self.launches("--nvcc", SPILLS)[1]
        self.assertEqual(launch["registers"]["spill_bytes"], spilled)
        # 2,048 warps run 1,024 steps, and each step stores some.
        self.assertGreater(launch["metrics"]["l1tex__t_requests_pipe_lsu_mem_local_op_st.sum"], 2048 * 1024)
        self.assertIn(("local-memory-array", "warning"), [(each["rule"], each["severity"]) for each in launch["findings"]])

    def test_an_object_counts_while_it_is_up_to_date_and_for_its_architecture(self):
        shutil.copy(MIX, self.folder / "a.cu")
        registers = self.compile("a.cu")[0]
        self.write("compile_commands.json", json.dumps(
            [{"directory": str(self.folder), "file": "a.cu", "command": "nvcc -arch=sm_90 -c a.cu -o a.o"}]))
        self.assertEqual(self.launches("-p", ".")[0]["registers"]["count"], registers)
        self.assertEqual(self.launches("-p", ".", "--gpu=a100")[0]["registers"]["source"], "estimate")
        os.utime(self.folder / "a.o", (1, 1))
        self.assertEqual(self.launches("-p", ".")[0]["registers"]["source"], "estimate")

    def test_nvccs_code_replaces_clangs_where_they_differ(self):
        self.write("a.cu", """__global__ void k(float *out) {
#ifdef __clang__
  out[threadIdx.x] = 1;
#else
  out[2 * threadIdx.x] = 1;
#endif
}
void run(float *out) { k<<<1, 32>>>(out); }""")
        store = self.launches("--nvcc", "a.cu")[0]["accesses"][0]
        self.assertEqual((store["sectors"], store["object"]), (8, "out"))

    def test_names_and_fixes_stay(self):
        shutil.copy(ROOT / "test-inputs/examples/transpose.cu", self.folder / "a.cu")
        plain, compiled = (self.launches("a.cu", *more) for more in ([], ["--nvcc"]))
        for ours, theirs in zip(plain, compiled, strict=True):
            self.assertEqual([each["address"] for each in ours["accesses"]], [each["address"] for each in theirs["accesses"]])
            self.assertEqual(*([each.get("fix") is None for each in launch["findings"]] for launch in (ours, theirs)))

    def test_nothing_that_a_database_names_is_run(self):
        self.write("a $(touch path).cu", STRIDED)
        compiler = self.write("nvcc", "#!/bin/sh\ntouch compiler")
        compiler.chmod(0o755)
        self.write("compile_commands.json", json.dumps([{
            "directory": str(self.folder), "file": "a $(touch path).cu",
            "arguments": [str(compiler), "-ccbin", str(compiler), "-Xcompiler", f"-wrapper,{compiler}", "-c", "a $(touch path).cu",
                          f"-DA=$(touch '{self.folder}/macro')", "-I`touch folder`"]}]))
        self.assertEqual(self.launches("--nvcc", "-p", ".")[0]["registers"]["source"], "compiler")
        self.assertEqual([name for name in ("path", "compiler", "macro", "folder") if (self.folder / name).exists()], [])

    def test_nvcc_runs_once_for_each_state_of_the_source(self):
        for name in "nvcc", "ptxas":
            self.write(f"bin/{name}", f'#!/bin/sh\necho {name} >>"{self.folder}/runs"\nexec "{shutil.which(name)}" "$@"').chmod(0o755)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("CUDA_")}
        environment["PATH"] = f"{self.folder}/bin:{os.environ['PATH']}"
        self.write("a.cu", '#include "a.h"\n' + STRIDED)
        for header in "", "", "#define CHANGED":
            self.write("a.h", header)
            self.execute(PROGRAM, "report", "--nvcc", "a.cu", env=environment)
        self.assertEqual((self.folder / "runs").read_text().count("nvcc"), 2)

    def test_what_nvcc_refuses_is_not_called_clean(self):
        self.write("a.cu", "#ifndef __clang__\n#error only for Clang\n#endif\n" + STRIDED)
        self.assertIn("only for Clang", self.execute(PROGRAM, "--nvcc", "a.cu", status=2))
        self.assertIn("--nvcc needs", self.execute(PROGRAM, "--nvcc", "--cuda-path=none", "a.cu", status=2))
