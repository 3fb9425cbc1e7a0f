"""Programs of any size, each of which grows in one way."""
from typing import Callable


def program(body: str = "p[t * s] = 1;", launches: str = "k<<<1024, 256>>>(p, 2);") -> str:
    return ("#include <cstdio>\n__global__ void k(float *p, int s) {\nconst int t = blockIdx.x * 256 + threadIdx.x;\n"
            f"{body}\n}}\nint main() {{\nfloat *p;\ncudaMalloc(&p, 1 << 30);\n{launches}\n}}\n")


def lines(count: int, line: Callable[[int], str]) -> str:
    return "\n".join(map(line, range(count)))


def call_tree(depth: int) -> str:
    levels = lines(depth, lambda n: f"__device__ void f{n + 1}(float *p) {{ f{n}(p); f{n}(p + {64 << n % 16}); }}")
    return f"__device__ void f0(float *p) {{ p[threadIdx.x] += 1; }}\n{levels}\n" + program(f"f{depth}(p);")


# Each with the smaller of the two sizes that are timed.
GROWING: dict[str, tuple[int, Callable[[int], str]]] = {
    "launches": (1000, lambda size: program(launches=lines(size, lambda n: f"k<<<{1024 + n}, 256>>>(p, {1 + n % 7});"))),
    "checked launches": (300, lambda size: program(
        launches=lines(size, lambda n: f"if (getchar() == {n}) return 1;\nk<<<1024, 256>>>(p, 1);"))),
    "accesses": (1000, lambda size: program(lines(size, lambda n: f"p[t * {1 + n % 5} + {1000 * n}] = s;"))),
    "copies": (500, lambda size: program(lines(size, lambda n: f"p[t * {1 + n % 5} + {1000 * n}] = p[t + {77 * n}];"))),
    "early returns": (100, lambda size: program(lines(size, lambda n: f"if (t % {n + 2} == 1) return;\np[t + {1000 * n}] = 1;"))),
    "nested branches": (200, lambda size: program(lines(size, lambda n: f"if (t > {3 * n}) {{ p[t + {1000 * n}] = 1;") + "}" * size)),
}
