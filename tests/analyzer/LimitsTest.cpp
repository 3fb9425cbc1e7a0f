// Sources that would take for ever, or overflow a stack, if any step were exponential or unbounded.
#include "tests/support/Program.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace warplint::test {
namespace {

std::string repeated(int times, const std::string &format) {
  std::string text;
  for (int index = 0; index < times; ++index)
    text += fmt::format(fmt::runtime(format), index);
  return text;
}

// The last access of a kernel `k(float *a, int n)` with the given body.
llvm::json::Object lastAccess(const std::string &body, const std::string &host = "",
                              const std::string &grid = "64") {
  const ScratchFile file(
      "__global__ void k(volatile float *a, int n) { unsigned i = threadIdx.x;\n" + body + "\n}\n" +
      host);
  const Outcome outcome = runBuiltIn({"report", "--format=json", "--grid", grid, "--block=64",
                                      "--assume=n=3", "--execution-budget=0", file.path});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return objectsAt(objectsAt(outcome.json(), "launches").at(0), "accesses").back();
}

TEST(Limits, ALongChainOfOperations) {
  EXPECT_EQ(lastAccess(repeated(1000, "i = i * n ^ i >> 3;") + "a[i] = 0;").getInteger("requests"),
            128);
  EXPECT_EQ(lastAccess(repeated(4000, "i = i * n ^ i >> 3;") + "a[i] = 0;").getString("basis"),
            "unknown");
}

TEST(Limits, AChainOfEarlyReturns) {
  const std::string step = "if (i * n == 1000 + {0}) return; a[i + {0}] = 0;\n";
  EXPECT_EQ(lastAccess(repeated(150, step)).getInteger("requests"), 128);
  EXPECT_EQ(lastAccess(repeated(250, step)).getString("reason"),
            "it runs under more than 200 conditions");
}

TEST(Limits, AHugeCallTreeCostsOnlyItsCall) {
  const ScratchFile file(
      R"(template <int N> __device__ void f(float *p) { f<N - 1>(p); f<N - 1>(p + N); }
template <> __device__ void f<0>(float *p) { p[threadIdx.x] += 1; }
__global__ void k(float *p, float *q) { f<30>(p);
  q[threadIdx.x] = 0; })");
  const std::vector<llvm::json::Object> accesses = objectsAt(
      objectsAt(runBuiltIn({"report", "--format=json", file.path}).json(), "launches").at(0),
      "accesses");
  ASSERT_EQ(accesses.size(), 2);
  EXPECT_EQ(accesses[0].getString("basis"), "unknown");
  EXPECT_EQ(accesses[1].getNumber("transactions_per_request"), 4);
}

TEST(Limits, DeeplyNestedLoops) {
  const std::string loop = "for (int k{0} = 0; k{0} < n; ++k{0})\n";
  EXPECT_EQ(lastAccess(repeated(16, loop) + "a[i + k0 + k15] = 0;").getInteger("requests"),
            128 * 43'046'721LL); // 3^16
  EXPECT_EQ(lastAccess(repeated(24, loop) + "a[i] = 0;").getString("basis"), "unknown");
}

TEST(Limits, EndlessLoopsRecursionAndGoto) {
  EXPECT_EQ(lastAccess("for (;;) a[i] = 0;").getString("basis"), "unknown");
  EXPECT_EQ(lastAccess("while (n != 4) n += 2, a[i] = 0;").getString("basis"), "unknown");
  EXPECT_EQ(lastAccess("struct S { __device__ static void f(volatile float *a, int n) { if (a[n]) "
                       "f(a, n - 1),\n f(a, n - 2); } };"
                       "S::f(a, n);")
                .getString("basis"),
            "unknown");
  // Odd lanes enter the loop in its middle.
  EXPECT_EQ(lastAccess("int k = 0; if (i % 2) goto middle; top: k += 2; middle: if (++k < 9 * n) "
                       "goto top;\n a[i] = k;")
                .getInteger("requests"),
            128);
}

TEST(Limits, AnAccessThatNoSampleReaches) {
  const llvm::json::Object access = lastAccess("if ((blockIdx.x * 2654435761u ^ blockIdx.x >> 3) * "
                                               "(blockIdx.x | 1) + i == 77777) a[(int)a[i]] = 0;",
                                               "", "2000000000");
  EXPECT_EQ(access.getInteger("requests"), 0);
  EXPECT_NE(access.getString("basis"), "exact");
}

TEST(Limits, TheNumberOfCoresChangesNothing) {
  const auto report = [](const char *jobs) {
    return runBuiltIn({"report", "--format=json", jobs, "test-inputs/measured/indirect.cu"}).out;
  };
  EXPECT_EQ(report("-j1"), report("-j5"));
}

TEST(Limits, ManyBranches) {
  EXPECT_EQ(lastAccess(repeated(200, "if (i % 7 == {0} % n) i += n, a[{0}] = 1;\n") + "a[i] = 0;")
                .getInteger("requests"),
            128);
}

TEST(Limits, TheLargestGrid) {
  EXPECT_EQ(lastAccess("a[i / (n - 3)] = 0;", "", "2147483647,65535,65535").getNumber("requests"),
            2 * 2147483647.0 * 65535 * 65535);
}

TEST(Limits, ManyChoicesInHostCode) {
  const std::string host =
      "int main(int argc, char **argv) { float *a, *b; cudaMalloc(&a, 4); cudaMalloc(&b, 4); long "
      "size = 1;\n" +
      repeated(100,
               "if (atoi(argv[{0}])) {{ float *c = a; a = b; b = c; size = size * 3 + argc; }}\n") +
      "for (int j = 0; j < argc; ++j) size += *a, a = b; k<<<size, 1>>>(a, 1); }";
  EXPECT_EQ(lastAccess("a[i] = 0;", host).getInteger("requests"), 128);
}

} // namespace
} // namespace warplint::test
