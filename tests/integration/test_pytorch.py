"""Extensions against PyTorch's real headers. Those are slow to parse, so the tests share their includes and their folder."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import PROGRAM, ROOT, WITH_TORCH, InFolder, blocks_of, needs_torch

EXAMPLE = ROOT / "test-inputs/examples/extension"
HEAD = "".join((EXAMPLE / "csrc/rms_norm.cu").read_text().splitlines(keepends=True)[:3])
SHOW = """
struct Numbers { long of[16]; };
__global__ void show(char *data, Numbers numbers) {
#pragma unroll
  for (int i = 0; i < 16; ++i) data[numbers.of[i] * threadIdx.y] = i;
}
// A stride that leads nowhere is of no account, and PyTorch's versions differ on it.
void describe(const at::Tensor &y, int tag) {
  Numbers numbers = {{tag, y.dim(), y.storage_offset() * y.element_size(), y.is_contiguous()}};
  for (int axis = 0; axis < y.dim(); ++axis) {
    numbers.of[4 + 2 * axis] = y.size(axis);
    numbers.of[5 + 2 * axis] = y.size(axis) > 1 ? y.stride(axis) : 0;
  }
  show<<<1, 1>>>((char *)y.data_ptr(), numbers);
}
"""
OPERATORS = """
#include <torch/library.h>
using Sheet = at::PackedTensorAccessor32<float, 2>;
__global__ void rows(Sheet sheet) { sheet[blockIdx.x][threadIdx.x] = 0; }
__global__ void gather(const long *ids, float *out) { out[ids[threadIdx.x]] = 1; }
void onGpu(at::Tensor x, const std::optional<at::Tensor> &b, at::IntArrayRef w, const at::Scalar &s) {
  const dim3 grid(x.size(0), b.has_value() && b->defined() ? b->numel() : 1, w[1] * s.toInt());
  rows<<<grid, std::min<int>(at::cuda::getCurrentDeviceProperties()->maxThreadsPerBlock, x.size(1))>>>(x.packed_accessor32<float, 2>());
}
void onCpu(at::Tensor x, const std::optional<at::Tensor> &b, at::IntArrayRef w, const at::Scalar &s) {}
TORCH_LIBRARY(mine, m) {
  m.def("clear(Tensor(a!) picture, Tensor? bias=None, *, int[2] window=[1, 2], Scalar times=3) -> ()");
  m.def("flipped", [](at::Tensor picture) { onGpu(picture.t(), {}, {1, 1}, 1); });
}
TORCH_LIBRARY_IMPL(mine, CPU, m) { m.impl("clear", &onCpu); }
TORCH_LIBRARY_IMPL(mine, CUDA, m) { m.impl("clear", TORCH_FN(onGpu)); }
void zeroed(at::Tensor x, bool changes) {
  at::Tensor ids = at::zeros({32}, x.options().dtype(at::kLong));
  if (changes) ids.random_(32);
  gather<<<1, ids.size(0)>>>(ids.data_ptr<long>(), x.data_ptr<float>());
}
void flat(at::Tensor x) { describe(x.t().view({-1}), 0); }
void lastChannels(const at::Tensor &image) { describe(image.contiguous(at::MemoryFormat::ChannelsLast), 0); }
"""


@needs_torch
class Extensions(InFolder):
    def setUp(self):
        super().setUp()
        shutil.copytree(EXAMPLE, self.folder, dirs_exist_ok=True)

    def launches(self, *words, file="a.cu"):
        self.execute(PROGRAM, "report", file, "-o", "report.json", *words, env=WITH_TORCH)
        return json.loads((self.folder / "report.json").read_text())["launches"]

    @staticmethod
    def numbers(launch):
        return [int(launch["arguments"][f"numbers.of[{index}]"]) for index in range(16)]

    def test_the_docs_go_from_a_clone_to_a_gate(self):
        statuses = []
        for kind, text in blocks_of("pytorch.md", "shell-session", "yaml"):
            if kind == "yaml":
                self.write(".warplint.yaml", text)
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, flags=re.M):
                done = subprocess.run(command, shell=True, cwd=self.folder, env=WITH_TORCH, capture_output=True, text=True)
                self.assertEqual(done.stdout + done.stderr, shown)
                statuses.append(done.returncode)
        self.assertEqual(statuses, [0, 2, 1, 0, 0])

    def test_random_views_are_laid_out_as_in_pytorch(self):
        chains = json.loads(self.execute("python", "-W", "ignore", Path(__file__).with_name("random_views.py"),
                                         os.environ.get("SEED", 0), 200, env=WITH_TORCH))
        self.write("a.cu", HEAD + SHOW + "void run(at::Tensor x) {\n" +
                   "".join(f"  describe({chain['code']}, {tag});\n" for tag, chain in enumerate(chains)) + "}\n")
        found = [self.numbers(launch) for launch in self.launches("--call=run(f32[4,6,2,8])")]
        self.assertEqual(len(found), len(chains))
        for (tag, *numbers), chain in zip(sorted(found), chains):
            axes = [number for size, stride in zip(chain["sizes"], chain["strides"]) for number in (size, stride * (size > 1))]
            self.assertEqual(numbers[:3 + len(axes)], [len(chain["sizes"]), chain["offset"], chain["contiguous"], *axes], chain["code"])

    def test_operators(self):
        self.write("a.cu", HEAD + OPERATORS.replace("using Sheet", SHOW + "using Sheet"))
        plain, named, flipped = self.launches("--call=torch.ops.mine.clear(f32[8,2048])", "--call=clear(f32[8,64], bias=f32[5], times=2)",
                                              "--call=mine::flipped(picture=f32[64,8])")
        self.assertEqual([(one["grid"], one["block"][0], one["assumptions"]) for one in (plain, named, flipped)],
                         [([8, 1, 6], 1024, []), ([8, 5, 4], 64, []), ([8, 1, 1], 64, [])])
        self.assertEqual(flipped["accesses"][0]["transactions_per_request"], 32)

        (zeros,), (changed,) = (self.launches(f"--call=zeroed(f32[32], {changes})") for changes in (False, True))
        self.assertEqual([one["accesses"][-1]["basis"] == "exact" for one in (zeros, changed)], [True, False])

        for call, why in ("flat(f32[4,6])", "at::view does not fit a tensor of [6,4][1,6]"), ("clear(f32[8])", "fails at a.cu:"):
            self.assertIn(why, self.execute(PROGRAM, "a.cu", "--call", call, status=2, env=WITH_TORCH))

        # Without a call, a tensor goes by its name.
        sizes = [f"--assume=image.size({axis})={size}" for axis, size in enumerate([8, 64, 56, 56])]
        self.assertIn([0, 4, 0, 0, 8, 200704, 64, 1, 56, 3584, 56, 64],
                      [self.numbers(one)[:12] for one in self.launches("--kernel=show", *sizes)])

    def test_load_inline_makes_the_calls_that_are_plain_to_see(self):
        self.write("a.py", """import torch
source = '''
__global__ void scale(float *x, int width) { x[threadIdx.x * width + blockIdx.x] *= 2; }
void run(torch::Tensor x) { scale<<<x.size(1), x.size(0)>>>(x.data_ptr<float>(), x.size(1)); }
'''
module = load_inline("mine", "void run(torch::Tensor x);", cuda_sources=[source], functions=["run"])
module.run(torch.randn(256, 4096, device="cuda"))
""")
        launch, = self.launches(file="a.py")
        self.assertEqual((launch["grid"][0], launch["block"][0], launch["findings"][0]["line"]), (4096, 256, 3))
