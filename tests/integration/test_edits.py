"""After any edit, a run with a cache gives what one without it does."""
import os
import random
import subprocess

from support import PROGRAM, ROOT, InFolder

# Each {name} is a choice. The comment makes the header large enough for a preamble.
FILES = {
    "lib/sizes.h": "#pragma once\n{gap}constexpr int Stride = {stride};\n#define AT(p, i) (p)[i] {silence}\n" + "// ...\n" * 40_000,
    "lib/tools.cuh": """#pragma once
#include "sizes.h"
#include <vector>
{missing_below}{moved}template <class T> __device__ T at(const T *p, int i) {{ return p[i * {scale}]; }}
__global__ void inHeader(float *a) {{ AT(a, (blockIdx.x * 256 + threadIdx.x) * Stride) = 0; }}
inline int blocks() {{ return std::vector<int>(3, {blocks})[1]; }}
inline void clear(float *a) {{ inHeader<<<blocks(), 256>>>(a); }}
#ifdef __NVCC__
__device__ inline float4 wide(const float *p) {{ return *(const float4 *)p; }}
#endif
{broken}""",
    "src/a.cu": """#define WIDTH {width}
#include "../lib/tools.cuh"
#include <other.h>
{missing}{blank}__device__ int shifted(int i) {{
  {comment}return i + {shift};
}}
{added}__global__ void first(const float *in, float *out) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  AT(out, i * WIDTH) = at(in, shifted(i) + {offset}) + wide(in + 4 * i).y; {nolint}
}}
{between}template <int N> __global__ void {name}(const int *counts, float *out) {{
  for (int k = 0; counts[k] != threadIdx.x; ++k) out[(blockIdx.x * 256 + threadIdx.x) * N + k] += Other;
}}
int main() {{
  float *in, *out; int *counts;
  cudaMalloc(&in, 1 << 30); cudaMalloc(&out, {bytes}); cudaMalloc(&counts, 4096);
  clear(out);
  for (int i = 0; i < {rounds}; ++i) first<<<4096, {block}>>>(in, out);
  {name}<1><<<2048, 256>>>(counts, out);
  {name}<{second}><<<2048, 256>>>(counts, out);
}}
""",
    "include/other.h": "enum {{ Other = {other} }};\n",
}
LINES = ["", "\n", "\n\n\n"]
CHOICES = {"gap": LINES, "moved": LINES, "blank": LINES, "between": LINES, "stride": [32, 16, 1], "scale": [8, 1], "blocks": [4096, 8192],
           "silence": ["", "// NOLINT"], "nolint": ["", "// NOLINT"], "broken": ["", "int bad = nothing;\n"], "width": [16, 1],
           "offset": [0, 1], "name": ["walk", "scan"], "bytes": ["1 << 30", "1 << 20"], "rounds": [1, 50], "block": [256, 128],
           "second": [32, 2], "other": [1, 2], "shift": [0, 4], "comment": ["", "// ...\n  "], "missing": ["", "#include <absent.h>\n"],
           "missing_below": ["", '#include "gone.h"\n'], "added": ["", "__global__ void more(float *a) {\n  a[threadIdx.x] = 0;\n}\n"]}
OPTIONS = [[], [], ["--kernel=first"], ["--gpu=a100"], ["--paths"], ["--warm-l2"], ["--block=64"]]

# Each is a source, and an edit of it.
LAUNCH = "int main() {{ float *p; cudaMalloc(&p, 1 << 20); {} }}\n"
TRAPS = {
    "a lambda moves": ("// top\ntemplate <class F> __global__ void each(F f) {\n  f(threadIdx.x);\n}\n"
                       + LAUNCH.format("each<<<4, 128>>>([=] __device__(int i) { p[2 * i] = 1; });"), "// top", "// top\n"),
    "a class has an error": ("// top\ntemplate <class T> struct S { static_assert(sizeof(T) == 1); };\n"
                             "template <class T> __global__ void k(T *p) {\n  p[threadIdx.x] = sizeof(S<T> *);\n  S<T> unused;\n}\n"
                             + LAUNCH.format("k<<<4, 128>>>(p);"), "// top", "// top\n"),
    "dead code gets an error": ("template <class T> __device__ void slow(T *p) {\n  p[0] = 1;\n}\n"
                                "template <class T> __global__ void k(T *p) {\n  if (sizeof(T) == 1) slow(p);\n  p[threadIdx.x] = 1;\n}\n"
                                + LAUNCH.format("k<<<4, 128>>>(p);"), "p[0] =", "p[0].x ="),
    "another function names a variable": ("__global__ void k(float *p, int n) {\n  for (int i = 0; i < n; ++i) p[i] = 0;\n"
                                          "  for (int i = 0; i < n; ++i) p[threadIdx.x * i] = 1;\n}\n"
                                          + LAUNCH.format("k<<<4, 128>>>(p, 9);"), "float *p;", "float *p; int i1, i2, i3;"),
    "a raw string grows": ('constexpr char Text[] = R"(a\n)";\n__global__ void k(float *p) {\n  p[threadIdx.x * sizeof(Text)] = 1;\n}\n'
                           + LAUNCH.format("k<<<4, 128>>>(p);"), "(a", "(a\n"),
}


class Edits(InFolder):
    def report(self, cache, options):
        done = subprocess.run([PROGRAM, "report", "--format=json", "--cuda-path=none", *options, "src/a.cu", "--", "-Iinclude"],
                              cwd=self.folder, capture_output=True, text=True, env={**os.environ, "WARPLINT_CACHE": cache})
        return done.returncode, done.stdout, done.stderr

    def test_a_cached_run_equals_a_cold_one(self):
        draw = random.Random(19)
        chosen = {name: values[0] for name, values in CHOICES.items()}
        written, reports = {}, set()
        for step, name in enumerate(draw.sample(list(CHOICES), len(CHOICES))):
            for path, template in FILES.items():
                if written.get(path) != (text := template.format(**chosen)):
                    written[path] = text
                    self.write(path, text)
            options = draw.choice(OPTIONS)
            cold = self.report("none", options)
            self.assertIn('"accesses"', cold[1])
            for _ in range(2):
                self.assertEqual(self.report(str(self.folder / "cache"), options), cold, (step, chosen, options))
            reports.add(cold)
            chosen[name] = draw.choice(CHOICES[name][1:])
            chosen["broken"] = chosen["broken"] if name == "broken" else ""
        self.assertGreater(len(reports), len(CHOICES) * 3 // 4)

    def test_edits_that_reach_a_kernel_in_roundabout_ways(self):
        for name, (text, old, new) in TRAPS.items():
            self.write("src/a.cu", text)
            self.report(str(self.folder / "cache"), [])
            self.write("src/a.cu", text.replace(old, new))
            self.assertEqual(self.report(str(self.folder / "cache"), []), self.report("none", []), name)

    def test_moved_kernels_of_the_measured_programs_equal_cold_ones(self):
        draw = random.Random(30)
        self.write("src/buffers.h", (ROOT / "test-inputs/measured/buffers.h").read_text(encoding="utf-8"))
        for name in "idioms.cu", "unseen1.cu":
            lines = (ROOT / "test-inputs/measured" / name).read_text(encoding="utf-8").splitlines(keepends=True)
            self.write("src/a.cu", "".join(lines))
            self.report(str(self.folder / "cache"), [])
            self.write("src/a.cu", "".join(line + "\n" * (line.endswith((";\n", "}\n")) and draw.random() < 0.2) for line in lines))
            self.assertEqual(self.report(str(self.folder / "cache"), []), self.report("none", []), name)
