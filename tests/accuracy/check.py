#!/usr/bin/env python3
"""Hold warplint to its accuracy bars on every measured set.

    check.py build/bin/warplint [--misses]
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile

import score

# Each lies just past the figure in docs/accuracy.md, with either kind of headers. Move it when its figure improves.
BARS = {
    "h100.json": "global=100 shared=100 local=100 texture=100 warned=100 silent=100 l1_load_hit=0.4 l1_hit=1.6 "
                 "l2_hit=1.8 dram_read=2.6 dram_write=7.4 duration=10.9",
    "h100-edges.json": "global=100 shared=100 local=100 texture=97 silent=100 l1_load_hit=0.1 l1_hit=0.4",
    "h100-mechanisms.json": "global=100 local=100 warned=81 silent=100 l1_load_hit=2.9 l1_hit=2 l2_hit=3.3 dram_read=3.3 "
                            "dram_write=6.6 duration=15.9",
    "h100-fragments.json": "global=100 shared=100 silent=100 l1_load_hit=0.1 l1_hit=0.6",
    "h100-tiles.json": "global=100 shared=100 silent=100 l1_load_hit=0.1 l1_hit=1.1 l2_hit=3.3 dram_read=2 dram_write=3.1 "
                       "duration=20.4",
    "h100-unseen1.json": "global=93 shared=100 warned=40 silent=100 l1_load_hit=2 l1_hit=2.1 l2_hit=2.4 dram_read=2.3 "
                         "dram_write=11.6 duration=10.9",
    "h100-walks.json": "global=100 shared=100 warned=71 silent=100 l1_load_hit=1.6 l1_hit=2.4 l2_hit=2.5 dram_read=2.4 "
                       "dram_write=5.9 duration=12.7",
    "h100-unseen-stencils.json": "global=100 silent=100 l1_load_hit=0.5 l1_hit=0.8 l2_hit=0.9 dram_read=3.2 dram_write=2.7 "
                                 "duration=12.2",
    "h100-reuse.json": "global=97 shared=100 local=100 warned=70 silent=100 l1_load_hit=7.1 l1_hit=6 l2_hit=2.9 "
                       "dram_read=16.8 dram_write=16 duration=13.1",
    "h200-reuse.json": "global=97 shared=100 local=100 warned=70 silent=100 l1_load_hit=7.3 l1_hit=6.1 l2_hit=3.1 "
                       "dram_read=16.8 dram_write=18.7 duration=12.5",
    "h100-retries.json": "global=5 silent=100 l1_load_hit=5.6 l1_hit=0.3 l2_hit=22.7 dram_read=0.1 duration=43.4",
    "h100-waits.json": "global=89 shared=31 local=100 silent=100 duration=32.5",
    "h200-chains.json": "warned=100 silent=100 duration=17",
    "h100-tiled.json": "global=100 shared=100 silent=100 l2_hit=5.2 dram_read=24 duration=6.3",
}


def gpu_of(truth_name: str) -> str:
    return truth_name.removesuffix(".json").split("-")[0]


def has_cub(warplint: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        print("#if __has_include(<cub/cub.cuh>)\n__global__ void found() {}\n#endif", file=source, flush=True)
        return bool(score.predict(warplint, "h100", source.name, []))


def check(warplint: str, truth_name: str, with_cub: bool, options: list[str]) -> int:
    with open(os.path.join(score.MEASURED, truth_name), encoding="utf-8") as file:
        truth = json.load(file)
    for launches in truth["programs"].values():
        launches[:] = [launch for launch in launches if with_cub or "Cub" not in launch["kernel"]]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as kept:
        json.dump(truth, kept)
        kept.flush()
        return subprocess.call([sys.executable, score.__file__, warplint, "--truth", kept.name, "--gpu", gpu_of(truth_name), *options])


def check_exact_counts(warplint: str, options: list[str]) -> int:
    """Of source that nvcc lowers in its own way, no count that is called exact may be wrong. Its launches match in order."""
    with open(os.path.join(score.MEASURED, "h200-lowering.json"), encoding="utf-8") as file:
        truths = json.load(file)["programs"]["lowering.cu"]
    launches = score.predict(warplint, "h200", os.path.join(score.MEASURED, "lowering.cu"), options)
    counters = {"global": score.GLOBAL_COUNTS, "shared": [score.SHARED], "local": score.LOCAL_COUNTS}
    claims = [(right, f"{launch['kernel']}: {detail}") for truth, launch in zip(truths, launches, strict=True)
              for figure, right, detail in score.count_rows(truth, launch["metrics"])
              if all(launch["metric_basis"][name] == "exact" for name in counters[figure])]
    wrong = [detail for right, detail in claims if not right]
    print(f"\nh200-lowering.json: {len(claims) - len(wrong)} of {len(claims)} exact counts are right", *wrong, sep="\n    ")
    return int(bool(wrong) or len(claims) < 0.8 * len(truths))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warplint")
    parser.add_argument("--misses", action="store_true", help="list the launches that are furthest off")
    args = parser.parse_args()
    status = 0
    # The built-in headers have no CUB, but are held to the same bars as a toolkit's.
    for with_toolkit in [True, False] if has_cub(args.warplint) else [False]:
        options = [*([] if with_toolkit else ["--option=--cuda-path=none"]), *(["--misses"] if args.misses else [])]
        for truth_name, bars in BARS.items():
            print(f"\n{truth_name}, with {'the toolkit' if with_toolkit else 'the built-in headers'}", flush=True)
            status |= check(args.warplint, truth_name, with_toolkit, [*options, "--require", *bars.split()])
        status |= check_exact_counts(args.warplint, [] if with_toolkit else ["--cuda-path=none"])
    return status


if __name__ == "__main__":
    sys.exit(main())
