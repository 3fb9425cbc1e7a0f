"""Five Triton kernels with their configurations. tuned.json has the time of each on a GPU.

A case gives its tensors by type and size, so that it can be compiled where there is no GPU."""
import itertools

import triton
import triton.language as tl


@triton.jit
def product(a, b, c, m, n, k, ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    steps = tl.arange(0, DEPTH)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, k, DEPTH):
        left = tl.load(a + rows * k + start + steps[None, :])
        total = tl.dot(left, tl.load(b + (start + steps[:, None]) * n + columns), total)
    tl.store(c + rows * n + columns, total.to(tl.float16))


@triton.jit
def transpose(x, y, m, n, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    tl.store(y + columns * m + rows, tl.load(x + rows * n + columns))


@triton.jit
def rms_norm(x, weight, y, n, SPAN: tl.constexpr):
    row = tl.program_id(0) * n
    squares = tl.zeros((SPAN,), tl.float32)
    for start in range(0, n, SPAN):
        value = tl.load(x + row + start + tl.arange(0, SPAN)).to(tl.float32)
        squares += value * value
    scale = tl.rsqrt(tl.sum(squares) / n + 1e-6)
    for start in range(0, n, SPAN):
        columns = start + tl.arange(0, SPAN)
        tl.store(y + row + columns, tl.load(x + row + columns) * scale * tl.load(weight + columns))


@triton.jit
def column_sums(x, sums, m, n, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    columns = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, m, ROWS):
        total += tl.load(x + (start + tl.arange(0, ROWS))[:, None] * n + columns[None, :])
    tl.store(sums + columns, tl.sum(total, 0))


@triton.jit
def blur(x, y, n, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows = tl.program_id(1) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    middle = x + rows * n + columns
    total = tl.load(middle) + tl.load(middle - n, rows > 0, 0.0) + tl.load(middle + n, rows < n - 1, 0.0)
    total += tl.load(middle - 1, columns > 0, 0.0) + tl.load(middle + 1, columns < n - 1, 0.0)
    tl.store(y + rows * n + columns, total * 0.2)


def configurations(warps, stages=(3,), **sizes):
    return [triton.Config(dict(zip(sizes, values)), num_warps=count, num_stages=depth)
            for *values, count, depth in itertools.product(*sizes.values(), warps, stages)]


SIZE = 4096
HALVES, FLOATS = ("float16", SIZE * SIZE), ("float32", SIZE * SIZE)
# The kernel, its arguments, its grid and its configurations.
CASES = [
    (product, [HALVES, HALVES, HALVES, SIZE, SIZE, SIZE], lambda given: (SIZE // given["ROWS"], SIZE // given["COLUMNS"]),
     configurations((4, 8), (2, 4), ROWS=(64, 128), COLUMNS=(64, 128, 256), DEPTH=(32, 64))),
    (transpose, [FLOATS, FLOATS, SIZE, SIZE], lambda given: (SIZE // given["ROWS"], SIZE // given["COLUMNS"]),
     configurations((2, 8), ROWS=(2, 8, 32, 128), COLUMNS=(2, 8, 32, 128))),
    (rms_norm, [("float16", 4 * SIZE * SIZE), ("float16", 4 * SIZE), ("float16", 4 * SIZE * SIZE), 4 * SIZE], lambda given: (SIZE,),
     configurations((1, 2, 4, 8, 16), SPAN=(128, 512, 2048, 8192, 16384))),
    (column_sums, [("float32", 2 * SIZE * SIZE), ("float32", 2 * SIZE), SIZE, 2 * SIZE], lambda given: (2 * SIZE // given["COLUMNS"],),
     configurations((2, 8), ROWS=(4, 32, 128), COLUMNS=(4, 16, 32, 64, 256))),
    (blur, [FLOATS, FLOATS, SIZE], lambda given: (SIZE // given["COLUMNS"], SIZE // given["ROWS"]),
     configurations((1, 4, 8), ROWS=(1, 4, 32), COLUMNS=(8, 64, 512))),
]
