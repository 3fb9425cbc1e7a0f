"""warplint.triton, with the real Triton and no GPU."""
from support import WITH_TORCH, InFolder, needs_torch

# After the docs' examples. The tuner is called as its own `run` calls it.
MORE = """
import torch
import warnings

tuned.nargs = {"x": torch.empty(4096, 4096, device="meta"), "y": torch.empty(4096, 4096, device="meta"), "n": 4096}
kept = tuned.prune_configs({"grid": grid, "warmup": False})
assert len(kept) == 2 and kept[0].kwargs == {"ROWS": 32, "COLUMNS": 32}, kept

tuned.nargs["n"] = (4096, 1)
with warnings.catch_warnings(record=True) as said:
    assert len(tuned.prune_configs({"grid": grid, "warmup": False})) == 4 and "keeps all" in str(said[0].message)


@triton.heuristics({"SPAN": lambda given: 4 * given["n"]})
@triton.jit
def copy(source, target, n, step, SPAN: tl.constexpr):
    places = tl.program_id(0) * SPAN + tl.arange(0, SPAN)
    tl.store(target + places, tl.load(source + places * step))


def load_of(source, step):
    result = warplint.triton.analyze(copy, source, torch.empty(1 << 16), 128, step, grid=(64,), gpu="a100")
    return next((one["bytes"], one["transactions_per_request"]) for one in result.launches[0]["accesses"] if one["operation"] == "load")


# A step of 1 is a constant, which lets Triton read four floats at once, unless they are not aligned.
data = torch.empty(1 << 17)
assert [load_of(data, 1), load_of(data[1:], 1)[0], load_of(data, 2)[0]] == [(16, 16), 4, 4]

compiled = warplint.triton.compile(transpose, x, y, 4096, ROWS=32, COLUMNS=32, gpu="a100")
launch, = warplint.analyze(compiled, grid=(128, 128), assume={"n": 4096}).launches
assert (launch["gpu"], launch["registers"]["source"]) == ("a100", "compiler"), launch
"""


@needs_torch
class Triton(InFolder):
    def test_the_docs_examples_and_the_tuner(self):
        self.check_python_examples("triton.md", "python", dict(WITH_TORCH, TRITON_CACHE_DIR=str(self.folder / "cache")), MORE)
