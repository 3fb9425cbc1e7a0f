"""Write random chains of views as C++, with the layouts that PyTorch itself gives for them.

    random_views.py SEED COUNT > chains.json
"""
import json
import random
import sys

import torch

FORMATS = {torch.contiguous_format: "Contiguous", torch.channels_last: "ChannelsLast", torch.preserve_format: "Preserve"}
TYPES = {torch.float16: "at::kHalf", torch.float32: "at::kFloat", torch.int64: "at::kLong"}


def in_cxx(value):
    if isinstance(value, list):
        return "at::IntArrayRef{" + ", ".join(map(str, value)) + "}"
    return f"at::MemoryFormat::{FORMATS[value]}" if value in FORMATS else TYPES.get(value, str(value))


def factors(pick, number):
    first = pick.choice([size for size in range(1, number + 1) if number % size == 0])
    return pick.choice([[first, -1], [-1, first], [first, 1, number // first]])


def step(pick, x):
    """As it is written in C++ around {}, and as a function."""
    axis, other = (pick.randrange(-x.dim(), x.dim()) for _ in range(2))
    size, form = x.size(axis), pick.choice(list(FORMATS))
    start, end = (pick.randint(-size - 1, size + 1) for _ in range(2))
    name, *arguments = pick.choice([
        ("t",), ("transpose", axis, other), ("permute", pick.sample(range(x.dim()), x.dim())), ("select", axis, start),
        ("narrow", axis, start, pick.randint(1, size)), ("squeeze",), ("squeeze", axis), ("unsqueeze", axis), ("flatten", axis, other),
        ("unflatten", axis, factors(pick, size)), ("view", factors(pick, x.numel())), ("reshape", factors(pick, x.numel())),
        ("expand", [2] + [3 if own == 1 else -1 for own in x.shape]), ("to", pick.choice(list(TYPES))), ("view", pick.choice(list(TYPES))),
        ("slice", axis, start, end, pick.randint(1, 3)), ("contiguous", form), ("clone", form), ("empty_like",), ("new_zeros", [3, size])])
    written = ", ".join(map(in_cxx, arguments))
    if name == "empty_like":
        return "at::empty_like({})", torch.empty_like
    if name == "slice":
        return f"{{}}.slice({written})", lambda tensor: torch.ops.aten.slice(tensor, *arguments)
    named = {"memory_format": arguments.pop()} if name in ("contiguous", "clone") else {}
    return f"{{}}.{name}({written})", lambda tensor: getattr(tensor, name)(*arguments, **named)


def chain(pick):
    x, text = torch.empty(4, 6, 2, 8), "x"
    for _ in range(8):
        written, apply = step(pick, x)
        try:
            changed = apply(x)
        except (RuntimeError, IndexError):
            continue
        if changed.numel() > 0 and 0 < changed.dim() <= 6:
            x, text = changed, written.replace("{}", text)
    return {"code": text, "sizes": list(x.shape), "strides": list(x.stride()), "offset": x.storage_offset() * x.element_size(),
            "contiguous": x.is_contiguous()}


generator = random.Random(int(sys.argv[1]))
json.dump([chain(generator) for _ in range(int(sys.argv[2]))], sys.stdout)
