"""Random kernels with shared memory, votes and atomics, whose results do not depend on the order of their threads.

    random_kernels.py FIRST:END FILE.cu

writes a program that runs them on a GPU, and compares the memory that they leave with that of a native run."""
import random
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCKS, THREADS, SUMS = 3, 96, 48
WORDS = BLOCKS * THREADS + SUMS

# Each CUDA thread is a thread here, and those that vote or wait meet under one lock.
NATIVE = """
#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <map>
#include <mutex>
#include <thread>
#include <vector>
#define __global__
#define __device__
#define __shared__ static
using std::max, std::min;
struct uint2 { unsigned x, y; };
struct Index { unsigned x; };
thread_local Index threadIdx, blockIdx;
std::mutex guard;
struct Meeting { std::condition_variable all; std::map<unsigned, unsigned> coming, last; unsigned round = 0; };
std::map<std::pair<int, unsigned>, Meeting> meetings;
std::map<unsigned, unsigned> meet(int group, unsigned mask, unsigned count, unsigned own, unsigned value) {
  std::unique_lock lock(guard);
  Meeting &meeting = meetings[{group, mask}];
  meeting.coming[own] = value;
  if (const unsigned round = meeting.round; meeting.coming.size() < count)
    meeting.all.wait(lock, [&] { return meeting.round != round; });
  else
    meeting.last = meeting.coming, meeting.coming.clear(), ++meeting.round, meeting.all.notify_all();
  return meeting.last;
}
unsigned __popc(unsigned x) { return __builtin_popcount(x); }
unsigned __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
unsigned __ffs(unsigned x) { return __builtin_ffs(x); }
auto inWarp(unsigned mask, unsigned value) { return meet(threadIdx.x / 32, mask, __popc(mask), threadIdx.x % 32, value); }
unsigned __match_any_sync(unsigned mask, unsigned value) {
  unsigned lanes = 0;
  for (auto [lane, other] : inWarp(mask, value)) lanes |= unsigned(other == value) << lane;
  return lanes;
}
unsigned __ballot_sync(unsigned mask, bool holds) {
  const unsigned same = __match_any_sync(mask, holds);
  return holds ? same : mask & ~same;
}
unsigned __any_sync(unsigned mask, bool holds) { return __ballot_sync(mask, holds) != 0; }
unsigned __all_sync(unsigned mask, bool holds) { return __ballot_sync(mask, holds) == mask; }
unsigned __shfl_sync(unsigned mask, unsigned value, unsigned lane) { return inWarp(mask, value)[lane % 32]; }
unsigned __shfl_xor_sync(unsigned mask, unsigned value, unsigned bits) { return __shfl_sync(mask, value, threadIdx.x ^ bits); }
unsigned __shfl_down_sync(unsigned mask, unsigned value, unsigned by, unsigned width) {
  return __shfl_sync(mask, value, threadIdx.x + (threadIdx.x % width + by < width ? by : 0));
}
unsigned __syncthreads_count(bool holds) {
  unsigned count = 0;
  for (auto [thread, other] : meet(-1, 0, THREADS, threadIdx.x, holds)) count += other;
  return count;
}
unsigned __syncthreads_or(bool holds) { return __syncthreads_count(holds) > 0; }
void __syncthreads() { __syncthreads_count(false); }
void atomicAdd(unsigned *word, unsigned value) { std::lock_guard lock(guard); *word += value; }
void atomicXor(unsigned *word, unsigned value) { std::lock_guard lock(guard); *word ^= value; }
void atomicMax(unsigned *word, unsigned value) { std::lock_guard lock(guard); *word = max(*word, value); }
void run(void (*kernel)(const unsigned *, unsigned *)) {
  std::vector<unsigned> in(1024), out(WORDS);
  for (unsigned i = 0; i < 1024; ++i) in[i] = i * 2654435761u >> 7;
  for (unsigned block = 0; block < BLOCKS; ++block) {
    std::vector<std::thread> threads;
    for (unsigned thread = 0; thread < THREADS; ++thread)
      threads.emplace_back([&, block, thread] { blockIdx.x = block, threadIdx.x = thread, kernel(in.data(), out.data()); });
    for (std::thread &thread : threads) thread.join();
  }
  for (unsigned word : out) printf("%uu,", word);
  puts("");
}
"""
HEAD = f"""#define BLOCKS {BLOCKS}
#define THREADS {THREADS}
#define WORDS {WORDS}
"""
HELPERS = """
struct Pair { unsigned low; unsigned short high; };
__device__ Pair split(unsigned x) { return {x * 3, (unsigned short)(x >> 9)}; }
__device__ unsigned steps(unsigned x) {
  unsigned n = 0;
  for (x = x % 50 + 1; x != 1 && n < 12; ++n) x = x % 2 ? 3 * x + 1 : x / 2;
  return n;
}
"""
# Its last line is the one whose requests count the warps that found another word.
COMPARE = """
#include <cstdio>
__global__ void compare(const unsigned *out, const unsigned *expected, unsigned *wrong) {
  if (out[threadIdx.x] != expected[threadIdx.x]) atomicAdd(wrong, 1); }
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def name(self, kind):
        self.names += 1
        return f"{kind}{self.names}"

    def variable(self):
        return self.random.choice("abcd")

    def value(self, depth=2):
        if depth == 0:
            return self.random.choice([*"abcdabcd", "threadIdx.x", "blockIdx.x", f"{self.random.randrange(100)}u"])
        x, y = self.value(depth - 1), self.value(depth - 1)
        return self.random.choice([
            f"({x} {self.random.choice('+-*^&|')} {y})", f"({x} + {y})", f"({x} >> {y} % 32)", f"({x} / ({y} % 9 + 1))",
            f"unsigned(int({x}) % 7)", f"min({x}, {y})", f"unsigned(__popc({x}) + __clz({y}))", f"in[{x} % 1024]",
            f"unsigned(((unsigned long long){x} * {y}) >> 20)", f"unsigned(({x} % 1000) * 0.25f)", f"unsigned((signed char){x})",
            f"((const uint2 *)in)[{x} % 512].y", f"(split({x}).low + split({y}).high)", f"steps({x})", f"own[{x} % 24]",
            f"({self.condition(0)} ? {x} : {y})"])

    def condition(self, depth=1):
        return self.random.choice([f"{self.value(depth)} % {self.random.randint(2, 5)} == 0", f"{self.value(depth)} < {self.value(depth)}"])

    def alone(self, depth, in_loop=False):
        """A statement that lanes may run apart."""
        def inner(looping=in_loop):
            return " ".join(self.alone(depth - 1, looping) for _ in range(self.random.randint(1, 2)))

        counter = self.name("i")
        plain = [lambda: f"{self.variable()} += {self.value()};", lambda: f"{self.variable()} = {self.value()};",
                 lambda: f"own[{self.value(1)} % 24] = {self.value(1)};",
                 lambda: f"atomicAdd(&bins[{self.value(1)} % 16], {self.value(1)});",
                 lambda: "atomic{}(&out[BLOCKS * THREADS + {} + {} % 16], {});".format(
                     *self.random.choice([("Add", 0), ("Xor", 16), ("Max", 32)]), self.value(1), self.value(1))]
        nested = [lambda: f"if ({self.condition()}) {{ {inner()} }} else {{ {inner()} }}",
                  lambda: f"for (unsigned {counter} = 0; {counter} < 6 && {counter} < {self.variable()} % 8; ++{counter}) "
                          f"{{ {inner(True)} }}",
                  lambda: f"switch ({self.value(1)} % 4) {{ case 0: {inner(False)} case 1: {inner(False)} break; "
                          f"default: {inner(False)} }}"]
        exits = [lambda: f"if ({self.condition()}) {self.random.choice(['break', 'continue'])};"]
        return self.random.choice(plain + (2 * nested if depth > 0 else []) + (exits if in_loop else []))()

    def in_warp(self, mask, depth):
        """One that the lanes of `mask` run together."""
        inner, holds = self.name("mask"), self.name("holds")
        to = self.variable()
        kinds = [lambda: self.alone(2),
                 lambda: f"{to} += __{self.random.choice(['ballot', 'any', 'all'])}_sync({mask}, {self.condition()});",
                 lambda: f"{to} += __match_any_sync({mask}, {self.value(1)} % 5);",
                 lambda: f"{to} += __shfl_sync({mask}, {self.value(1)}, __ffs({mask}) - 1);"]
        if mask == "~0u":
            kinds += [lambda: f"{to} += __shfl_xor_sync(~0u, {self.value(1)}, {self.random.randrange(32)});",
                      lambda: f"{to} += __shfl_down_sync(~0u, {self.value(1)}, {self.random.randrange(8)}, 16);"]
        if depth > 0:
            kinds += [lambda: f"const bool {holds} = {self.condition()}; const unsigned {inner} = __ballot_sync({mask}, {holds}); "
                              f"if ({holds}) {{ {self.in_warp(inner, depth - 1)} {self.in_warp(inner, depth - 1)} }}"]
        return self.random.choice(kinds)()

    def in_block(self, depth):
        counter = self.name("round")
        kinds = [lambda: self.in_warp("~0u", 2), lambda: self.in_warp("~0u", 2),
                 lambda: f"tile[threadIdx.x] = {self.value()}; __syncthreads(); "
                         f"{self.variable()} += tile[{self.value(1)} % THREADS]; __syncthreads();",
                 lambda: f"__syncthreads(); {self.variable()} += bins[{self.value(1)} % 16]; __syncthreads();",
                 lambda: f"{self.variable()} += __syncthreads_count({self.condition()});"]
        if depth > 0:
            kinds += [lambda: f"for (int {counter} = 0; {counter} < 3 && __syncthreads_or({self.value(1)} % 64 == 0); ++{counter}) "
                              f"{{ {self.in_block(depth - 1)} {self.in_block(depth - 1)} }}"]
        return self.random.choice(kinds)()


def kernel(seed):
    writer = Writer(seed)
    body = "\n  ".join(writer.in_block(1) for _ in range(8))
    return f"""__global__ void random{seed}(const unsigned *in, unsigned *out) {{
  __shared__ unsigned tile[THREADS], bins[THREADS];
  const unsigned thread = blockIdx.x * THREADS + threadIdx.x;
  unsigned a = in[thread], b = in[thread + 300], c = thread, d = {seed}, own[24];
  for (int i = 0; i < 24; ++i) own[i] = a + i;
  bins[threadIdx.x] = 0;
  __syncthreads();
  {body}
  out[thread] = a + 3 * b + 5 * c + 7 * d + own[a % 24];
}}
"""


def native_results(seeds):
    """The words that each kernel leaves, as the text of an initializer."""
    with tempfile.TemporaryDirectory() as folder:
        calls = "".join(f"run(random{seed}); " for seed in seeds)
        Path(folder, "native.cpp").write_text(HEAD + NATIVE + HELPERS + "".join(map(kernel, seeds)) + f"int main() {{ {calls}}}")
        subprocess.run(["g++", "-std=c++17", "-w", "-pthread", "native.cpp", "-o", "native"], cwd=folder, check=True)
        return subprocess.run("./native", cwd=folder, check=True, capture_output=True, text=True).stdout.split()


def program(seeds, results):
    runs = "".join(f"""  const unsigned expected{seed}[] = {{{words}}};
  cudaMemcpy(expected, expected{seed}, 4 * WORDS, cudaMemcpyDefault), cudaMemset(out, 0, 4 * WORDS);
  random{seed}<<<BLOCKS, THREADS>>>(in, out);
  compare<<<1, WORDS>>>(out, expected, wrong);
""" for seed, words in zip(seeds, results, strict=True))
    return HEAD + COMPARE + HELPERS + "".join(map(kernel, seeds)) + f"""int main() {{
  unsigned *in, *out, *expected, *wrong, host[1024];
  cudaMalloc(&in, 4096), cudaMalloc(&out, 4 * WORDS), cudaMalloc(&expected, 4 * WORDS), cudaMalloc(&wrong, 4);
  for (unsigned i = 0; i < 1024; ++i) host[i] = i * 2654435761u >> 7;
  cudaMemcpy(in, host, 4096, cudaMemcpyDefault), cudaMemset(wrong, 0, 4);
{runs}  const bool hasRun = cudaMemcpy(host, wrong, 4, cudaMemcpyDefault) == cudaSuccess && cudaGetLastError() == cudaSuccess;
  printf("{len(seeds)} kernels %s, and %u words differ\\n", hasRun ? "ran" : "failed", host[0]);
}}
"""


if __name__ == "__main__":
    chosen = range(*map(int, sys.argv[1].split(":")))
    Path(sys.argv[2]).write_text(program(chosen, native_results(chosen)))
