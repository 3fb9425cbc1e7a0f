#include "tests/support/Program.h"

#include "analyzer/recording/profile/Csv.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::test {
namespace {

using testing::HasSubstr;

const std::string Copy = R"(
#ifndef STEP
#define STEP 1
#endif
__global__ void copy(const float *in, float *out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = in[(y * n + x) * STEP];
}
void run(float *in, float *out) { const int n = 2048; copy<<<dim3(n / 2, n / 64), dim3(2, 64)>>>(in, out, n); }
)";

Outcome sweep(const std::string &source, std::vector<std::string> words) {
  const ScratchFile file(source, "a<b&.cu");
  words.insert(words.begin(), {"sweep", file.path});
  return runBuiltIn(words);
}

TEST(Sweep, RanksBlocksWithTheGridRescaled) {
  EXPECT_THAT(sweep(Copy, {"--blocks=64x4", "--format=csv"}).out,
              testing::ContainsRegex(
                  ",1,\"h100\",\"\",64x4,32x512,false.*,2,\"h100\",\"\",2x64,1024x32,true"));
}

TEST(Sweep, AValueReachesTheGridThatTheHostComputes) {
  EXPECT_THAT(sweep(Copy, {"--vary=n=4096,512", "--format=csv"}).out,
              testing::ContainsRegex(
                  ",1,\"h100\",\"n=4096\",2x64,2048x64.*,1,\"h100\",\"n=512\",2x64,256x8"));
}

TEST(Sweep, EachGpuHasItsOwnRanking) {
  EXPECT_THAT(sweep(Copy, {"--vary-macro=STEP=16,1", "--gpu=p100,h100"}).out,
              testing::ContainsRegex(" 1  p100  STEP=1 .* 2  p100  STEP=16 .* 1  h100  STEP=1 "));
}

TEST(Sweep, KeepsABlockThatTheIndexingDoesNotFollow) {
  const Outcome outcome = sweep(replaced(Copy, "blockDim.x", "2"), {"--blocks=64x4,2x128"});
  EXPECT_THAT(outcome.errors,
              HasSubstr("block 64x4 is left out: the kernel's indexing does not follow it"));
  EXPECT_THAT(outcome.out, HasSubstr("2x128"));
}

TEST(Sweep, KeepsAKernelWithNoGuardWithinItsGrid) {
  EXPECT_THAT(sweep(replaced(Copy, "if (x < n && y < n)", ""), {"--blocks=96x2"}).errors,
              HasSubstr("does the same work"));
}

TEST(Sweep, ItsFirstBlockIsWithinATenthOfTheBestOneMeasured) {
  std::map<std::string, std::map<std::string, double>> measured;
  const std::vector<CsvRow> rows = readCsv(contentsOf("test-inputs/measured/h100-shapes.csv"), ',');
  for (const CsvRow &row : llvm::drop_begin(rows))
    measured[row[0]][row[1] + (row[2] == "1" ? "" : "x" + row[2])] = std::stod(row[3]);
  for (const auto &[kernel, times] : measured) {
    const Outcome outcome =
        runBuiltIn({"sweep", "--format=csv", "--kernel", kernel, "test-inputs/measured/shapes.cu"});
    EXPECT_LE(times.at(readCsv(outcome.out, ',').at(1).at(4)),
              1.1 * *llvm::min_element(llvm::make_second_range(times)))
        << kernel;
  }
  EXPECT_EQ(measured.size(), 3);
}

const std::string Tiles = R"(
constexpr int Threads = 64;
template <int Width, int Step = 1> __global__ void scale(float *x, int n) {
  for (int i = threadIdx.x; i < n; i += Width) x[(blockIdx.x * n + i) * Step] *= 2;
}
void run(float *x) { scale<Threads><<<4096, Threads>>>(x, 2048); }
)";

std::vector<llvm::json::Object> rankingsOf(const std::string &source,
                                           std::vector<std::string> words) {
  words.emplace_back("--format=json");
  return objectsAt(sweep(source, words).json(), "rankings");
}

TEST(Sweep, TemplateArgumentsShareARankingAndTheBlockFollows) {
  const auto rankings =
      rankingsOf(Tiles, {"--vary-template=Width=128,256", "--vary-template=Step=8,1"});
  ASSERT_EQ(rankings.size(), 1);
  const auto variants = objectsAt(rankings[0], "variants");
  ASSERT_EQ(variants.size(), 4);
  for (const llvm::json::Object &variant : variants) {
    const llvm::json::Object &values = *variant.getObject("values");
    EXPECT_EQ(values.getString("Width"),
              std::to_string(variant.getArray("block")->front().getAsInteger().value_or(0)));
    // Both widths stream the same bytes, and a step of 8 moves eight times as many.
    EXPECT_EQ(variant.getBoolean("too_close"), values.getString("Step") == "1");
  }
  EXPECT_THAT(sweep(Tiles, {"--vary-template=Widht=32"}).errors,
              HasSubstr("the nearest are 'Width'"));
}

TEST(Sweep, InstantiationsAtOneSiteAreRivalsOnlyOnOneProblem) {
  const std::string source =
      replaced(Tiles, "void run(float *x) { scale<Threads><<<4096, Threads>>>(x, 2048); }",
               "template <int T> void go(float *x, int n) { scale<T><<<4096, T>>>(x, n); }\n"
               "void run(float *x) { go<64>(x, 2048); go<128>(x, 2048); go<256>(x, 512); }");
  const auto rankings = rankingsOf(source, {});
  ASSERT_EQ(rankings.size(), 2);
  EXPECT_EQ(objectsAt(rankings[0], "variants").size(), 2);
}

TEST(Sweep, AValueThatSetsOnlyTheBlockIsNoOtherProblem) {
  const std::string source =
      replaced(Copy, "copy<<<dim3(n / 2, n / 64), dim3(2, 64)>>>",
               "int wide = 2; copy<<<dim3(n / wide, n / 8), dim3(wide, 8)>>>");
  EXPECT_EQ(rankingsOf(source, {"--vary=wide=4,32", "--vary=n=512,1024"}).size(), 2);
}

TEST(Sweep, ALoopThatStepsByTheBlockKeepsItsGrid) {
  const std::string source = replaced(Tiles, "i += Width", "i += blockDim.x");
  EXPECT_THAT(sweep(source, {"--blocks=256", "--format=csv"}).out, HasSubstr(",256,4096,false"));
  EXPECT_THAT(sweep(Tiles, {"--blocks=256"}).errors, HasSubstr("does not follow it"));
  const std::string mixed = replaced(source, "  for (", "  x[threadIdx.x] = 0;\n  for (");
  EXPECT_THAT(sweep(mixed, {"--blocks=256"}).errors, HasSubstr("does the same work"));
}

TEST(Sweep, NamesStayTextInThePlot) {
  EXPECT_THAT(sweep(Copy, {"--blocks=64x4", "--format=svg"}).out, HasSubstr("a&lt;b&amp;.cu"));
}

TEST(Sweep, ThePlotHasAGroupForEachGpuWithItsBestMarked) {
  const std::string plot =
      sweep(Copy, {"--vary-macro=STEP=16,1", "--gpu=p100,h100", "--format=svg"}).out;
  const llvm::SmallVector<llvm::StringRef> groups = llvm::to_vector(llvm::split(plot, "<g>"));
  ASSERT_EQ(groups.size(), 3);
  for (const auto [group, gpu] : llvm::zip(llvm::drop_begin(groups), std::array{"p100", "h100"})) {
    EXPECT_THAT(group.str(),
                testing::ContainsRegex(std::string(">") + gpu + "<.*STEP=1,.*; best<.*STEP=16,"));
    EXPECT_EQ(group.count("; best"), 1);
  }
}

TEST(Sweep, RefusesAMacroThatChangesNothing) {
  EXPECT_THAT(sweep("#define STEP 2\n" + Copy, {"--vary-macro=STEP=1,16"}).errors,
              HasSubstr("STEP changes nothing"));
}

TEST(Sweep, RefusesMistakes) {
  for (const char *option :
       {"--vary=n", "--vary=n=a,b", "--vary=m=1,2", "--blocks=wide", "--vary-macro==1"})
    EXPECT_EQ(sweep(Copy, {option}).status, 2) << option;
}

} // namespace
} // namespace warplint::test
