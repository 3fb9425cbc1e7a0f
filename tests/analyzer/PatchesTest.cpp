// The fixes that move work between threads, or from memory to registers.
#include "tests/analyzer/FixedSources.h"

#include <gmock/gmock.h>

namespace warplint::test {
namespace {

using testing::HasSubstr;

constexpr std::array Names = {"sum_in_register", "sums_from_zero", "atomic_in_loop",
                              "atomic_by_warp",  "own_vectors",    "written_vectors",
                              "four_each",       "warp_per_row",   "larger_blocks",
                              "pad_flat",        "row_in_memory"};

TEST(Patches, GiveTheExpectedSources) {
  for (const std::string name : Names)
    EXPECT_EQ(fixed(input(name)), input(name + ".fixed"));
}

TEST(Patches, AreNeverSafe) {
  for (const std::string name : Names)
    EXPECT_EQ(fixed(input(name), "--fix"), input(name));
}

TEST(Patches, TakeTheFilesIndentationAndLineEndings) {
  const auto saved = [](const std::string &text) {
    return "\xef\xbb\xbf" + replaced(replaced(text, "\n", "\r\n"), "  ", "\t");
  };
  for (const std::string name : {"sums_from_zero", "atomic_by_warp", "warp_per_row"})
    EXPECT_EQ(fixed(saved(input(name))), saved(input(name + ".fixed")));
}

TEST(Patches, SayWhatTheyTrustAndWhetherASumIsReordered) {
  const auto notesOf = [](const std::string &name) {
    return runBuiltIn({"--diff", "test-inputs/fixes/" + name + ".cu"}).errors;
  };
  EXPECT_THAT(notesOf("sum_in_register"), HasSubstr("takes on trust that"));
  EXPECT_THAT(notesOf("sum_in_register"), testing::Not(HasSubstr("reorders")));
  for (const char *name : {"sums_from_zero", "atomic_in_loop", "atomic_by_warp", "warp_per_row"})
    EXPECT_THAT(notesOf(name), HasSubstr("reorders a floating-point sum"));
}

TEST(Patches, ADiffCountsTheLinesThatItAdds) {
  EXPECT_THAT(runBuiltIn({"--diff", "test-inputs/fixes/atomic_in_loop.cu"}).out,
              HasSubstr("@@ -1,7 +1,9 @@\n"));
}

TEST(Patches, OnlyTheFirstLaneKeepsWhatASumStartsWith) {
  EXPECT_THAT(fixed(replaced(input("warp_per_row"), "float sum = 0;", "float sum = 1;")),
              HasSubstr("  if (lane != 0) sum = 0;\n  for (int j = lane;"));
}

TEST(Patches, ARecurrenceGoesToARegisterButStaysWithItsThread) {
  const std::string source =
      fixed(replaced(input("row_in_memory"), "y[row] + matrix", "y[row] / 2 + matrix"));
  EXPECT_THAT(source, HasSubstr("sum = sum / 2 + matrix"));
  EXPECT_THAT(source, testing::Not(HasSubstr("lane")));
}

TEST(Patches, TakeAnElementThatIsSpeltInTwoWaysForOne) {
  EXPECT_THAT(fixed(replaced(input("sum_in_register"), "+= a[", "= c[row*n+column] * 2 + a[")),
              HasSubstr("sum = sum * 2 + a["));
}

TEST(Patches, PassOverDefaultArguments) {
  const std::string helper = "__constant__ float gains[4];\n__device__ float scaled(float x, float "
                             "by = gains[0]) { return x * by; }\n";
  EXPECT_THAT(fixed(helper + replaced(input("own_vectors"), "+= in[16 * i + k]",
                                      "+= scaled(in[16 * i + k])")),
              HasSubstr("scaled(inPart[k])"));
}

struct Spoiler {
  std::string name;
  std::string from;
  std::string to;
};

// Each would make the patch change the results.
class SpoiltPatch : public testing::TestWithParam<Spoiler> {};

TEST_P(SpoiltPatch, IsNotMade) {
  const auto &[name, from, to] = GetParam();
  const std::string source = replaced(input(name), from, to);
  ASSERT_NE(source, input(name));
  EXPECT_EQ(fixed(source), source);
}

INSTANTIATE_TEST_SUITE_P(
    Patches, SpoiltPatch,
    testing::ValuesIn(std::vector<Spoiler>{
        {"sum_in_register", "b[k * n + column]", "c[k * n + column]"},
        {"sum_in_register", "    c[row", "    if (a[k] < 0) return; else c[row"},
        {"sums_from_zero", "+= value * k", "= value * k"},
        {"atomic_in_loop", "    atomicAdd(", "    out[n + row] = atomicAdd("},
        {"atomic_by_warp", "atomicAdd(sum,", "atomicAdd(sum + i % 2,"},
        {"atomic_by_warp", "atomicAdd(sum, in[i]);", "sum[1 + i] = atomicAdd(sum, in[i]);"},
        {"own_vectors", "++k) sum", "++k) if (sum < 9) sum"},
        {"own_vectors", "16 * i + k", "16 * i + 1 + k"},
        {"written_vectors", "  out[4 * i + 2]", "  if (in[i] > 0) out[4 * i + 2]"},
        {"four_each", "  out[i] =", "  if (value > 9) out[i] ="},
        {"four_each", "void launch", "void *address = (void *)brighten;\nvoid launch"},
        {"warp_per_row", "= own[j] * most", "= out[row * n + j - (j > 0)] * most"},
        {"warp_per_row", "  for (int j = 0; j < n; ++j)\n    out[row * n + j] =",
         "  for (int t = 0; t < rows / 20000; ++t) for (int j = 0; j < n - 1; ++j)\n    out[row * "
         "n + t + j] +="},

        {"row_in_memory", "      y[row] = y", "      if (x[j] < 0) break; else y[row] = y"},
        {"row_in_memory", "<<<32, 256>>>", "<<<256, dim3(32, 8)>>>"},
        {"sums_from_zero", "out[k * n + i] += value", "out[k / 2 * n + i] *= value"},
        {"atomic_by_warp", "  if (i < n) atomicAdd(sum,",
         "  int side = 0;\n  [](int &to, int from) { to = from % 2; }(side, i);\n  if (i < n) "
         "atomicAdd(sum + side,"},
        {"four_each", "const int n = 60000003;\n  brighten<<<(n + 255)",
         "int n = 60000003;\n  n += 0;\n  brighten<<<n"},
        {"pad_flat", "void launch",
         "__global__ void other(float *out) {\n  __shared__ float tile[SIDE * SIDE];\n  "
         "TILE(threadIdx.y, threadIdx.x) = 1;\n  __syncthreads();\n  out[threadIdx.x] = "
         "tile[threadIdx.x];\n}\nvoid launch"},
        {"larger_blocks", "2 * in[i]", "threadIdx.x * in[i]"},
        {"larger_blocks", "if (i < n) ", ""},
        {"pad_flat", "TILE(threadIdx.x, y);", "TILE(threadIdx.x, y) + tile[n % 1000];"},
    }));

} // namespace
} // namespace warplint::test
