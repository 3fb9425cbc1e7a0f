// --call, with the types of C and C++. tests/integration/test_pytorch.py has PyTorch's.
#include "tests/support/Program.h"

#include <gmock/gmock.h>

namespace warplint::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string Library = R"(
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>
enum class Mode { Rows, Columns = 7 };
struct Shape { int rows; long pitch; float *data; };
struct Pair { short low; int high; };
template <int Step> __global__ void walk(float *data, int n) { if (threadIdx.x < n) data[threadIdx.x * Step] = 0; }
__global__ void other(float *data) { data[threadIdx.x] = 0; }
void scale(float *data, int n, bool isWide = false, Mode mode = Mode::Rows) {
  if (n % 32 != 0) throw std::runtime_error("no whole warps");
  if (mode == Mode::Columns) walk<8><<<1, n>>>(data, n);
  else if (n > 0) walk<1><<<isWide ? 2 : 1, n>>>(data, n);
}
void fill(float *data) { other<<<1, 32>>>(data); }
void ofStructure(const Shape &shape, Pair pair, Shape *more) { walk<1><<<dim3(shape.rows, pair.high, more->pitch), pair.low>>>(shape.data, 32); }
void ofContainers(float *data, std::vector<int> sizes, std::optional<long> depth, const std::string &kind, double share) {
  walk<1><<<dim3(sizes[1], sizes.size(), depth.value_or(9)), kind == "wide" ? 256 * share : 32>>>(data, 32);
}
namespace inner { void twice(float *data, int n) { fill(data); } void twice(float *data, std::vector<int> n) { scale(data, 64); } }
void elsewhere(float *data);
void handOn(float *data) { elsewhere(data); }
void half(float *data) { fill(data); elsewhere(data); }
)";

Outcome call(const std::string &text, const std::string &source = Library) {
  const ScratchFile file(source);
  return runBuiltIn({"report", file.path, "--call", text});
}

TEST(StatedCalls, OnlyWhatItLaunchesIsShown) {
  const Outcome outcome = call("scale(f32[4096], 64)");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("walk<1>"), HasSubstr("grid 1, block 64"),
                                 Not(HasSubstr("assumed")), Not(HasSubstr("other  ("))));
  EXPECT_THAT(outcome.errors, HasSubstr("1 launch analyzed"));
}

TEST(StatedCalls, OtherKernelsAreNotInstantiated) {
  const std::string broken = replaced(Library, "if (threadIdx.x < n)", "static_assert(Step != 8);");
  EXPECT_EQ(call("scale(f32[4096], 64)", broken).status, 0);
  EXPECT_EQ(call("scale(f32[4096], 64, mode=Columns)", broken).status, 2);
}

TEST(StatedCalls, ArgumentsGoByNameOrPosition) {
  EXPECT_THAT(call("scale(n=2*32, isWide=True, data=float32[4096])").out,
              HasSubstr("grid 2, block 64"));
  EXPECT_THAT(call("scale(f32[4096], 32, mode=Mode::Columns)").out, HasSubstr("walk<8>"));
}

TEST(StatedCalls, StructuresAndContainersAreBuilt) {
  EXPECT_THAT(call("ofStructure({rows=3, data=f32[64]}, {96, 4}, {pitch=5})").out,
              HasSubstr("grid 3x4x5, block 96"));
  EXPECT_THAT(call("ofContainers(f32[64], [1, 6, 1], 2, 'wide', 0.5)").out,
              HasSubstr("grid 6x3x2, block 128"));
  EXPECT_THAT(call("ofContainers(f32[64], [1, 6], None, \"narrow\", 1)").out,
              HasSubstr("grid 6x2x9, block 32"));
}

TEST(StatedCalls, WhatIsLeftOutIsAssumedAndNamed) {
  EXPECT_THAT(call("scale(data=f32[4096])").out, HasSubstr("assumed: n = "));
}

TEST(StatedCalls, AnArrayHasItsSize) {
  EXPECT_THAT(call("scale(f32[60], 64)").out, HasSubstr("[invalid-access]"));
}

TEST(StatedCalls, TheArgumentsChooseAnOverload) {
  EXPECT_THAT(call("inner::twice(f32[64], 1)").out, HasSubstr("other"));
  EXPECT_THAT(call("twice(f32[64], [1])").out, HasSubstr("walk<1>"));
}

TEST(StatedCalls, EachRunsOnce) {
  const ScratchFile file(Library);
  const Outcome outcome = runBuiltIn(
      {"report", "--format=json", file.path, "--call=fill(f32[32])", "--call=scale(f32[64], 64)"});
  const std::vector<llvm::json::Object> launches = objectsAt(outcome.json(), "launches");
  ASSERT_EQ(launches.size(), 2);
  for (const llvm::json::Object &launch : launches)
    EXPECT_EQ(launch.getInteger("count"), 1);
}

TEST(StatedCalls, MistakesAreRefusedWithTheirCause) {
  for (const auto &[text, cause] : std::map<std::string, std::string>{
           {"scael(f32[64], 64)", "the nearest are 'scale'"},
           {"other(f32[64])", "it is a kernel"},
           {"scale(f32[64], m=64)", "nothing is named 'm'; it takes (data, n, isWide, mode)"},
           {"fill(f32[64], 1)", "too many arguments"},
           {"scale(f32[64], 64, n=64)", "'n' is given twice"},
           {"scale(f32[64], 1.5)", "'1.5' does not suit 'n'"},
           {"scale(f32[64], 4294967296)", "a whole number that fits"},
           {"scale(f32[64], 64, mode=Colums)", "the nearest are 'Columns'"},
           {"scale(f32[64], 33)", "kernel.cu:12: if (n % 32 != 0) throw"},
           {"scale(f32[64], 0)", "launches no kernel"},
           {"handOn(f32[64])", "elsewhere is in none of the files"},
           {"twice(f32[64])", "2 functions take these arguments"},
           {"fill(f33[64])", "'f33' is no type of tensor"},
           {"fill(f32[64][1,1])", "as many strides as sizes"},
           {"fill(f32[-1])", "a whole number from 0"},
           {"fill(f32[4294967296,4294967296])", "2^48"},
           {"fill(f32[64]", "expected ',' or ')' at the end"},
           {"fill(" + std::string(100000, '['), "nested too deeply"},
           {"fill", "a function and its arguments"}}) {
    const Outcome outcome = call(text);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

TEST(StatedCalls, CodeOutOfSightIsNamed) {
  EXPECT_THAT(call("half(f32[64])").errors,
              HasSubstr("launches may be missing, as elsewhere is in none of the files"));
}

TEST(StatedCalls, ItIsFollowedThroughTheFilesOfAFolder) {
  const ScratchFile file(Library);
  file.add("rest.cpp", "void scale(float *, int, bool, int); void fill(float *);\n"
                       "void elsewhere(float *data) { fill(data); }");
  EXPECT_THAT(runBuiltIn({"report", file.folder, "--call=handOn(f32[32])"}).out,
              HasSubstr("other"));
}

TEST(StatedCalls, AConfigurationsCallsSayWhatTheyLeaveOut) {
  const ScratchFile file(Library);
  file.add(".warplint.yaml", "version: 1\ncalls:\n  - fill(f32[32])\n");
  EXPECT_THAT(runBuiltIn({file.path}).errors,
              AllOf(HasSubstr("leaves out 2 of the kernels"), HasSubstr("1 launch analyzed")));
  const Outcome apart = runBuiltIn({file.add("apart.cu", Strided)});
  EXPECT_EQ(apart.status, 1);
  EXPECT_THAT(apart.errors, HasSubstr("the call of fill is not made"));
  file.add(".warplint.yaml", "version: 1\ncalls:\n  - fill(f32[32)\n");
  EXPECT_THAT(runBuiltIn({file.path}).errors, HasSubstr(".warplint.yaml:3"));
}

TEST(StatedCalls, WrongKernelsAndValuesGetTheNearestNames) {
  const ScratchFile file(Strided);
  EXPECT_THAT(runBuiltIn({file.path, "--kernel=cpoy"}).errors, HasSubstr("the nearest is 'copy'"));
  EXPECT_THAT(runBuiltIn({file.path, "--assume=strid=1"}).errors,
              HasSubstr("nearest are 'stride'"));
  EXPECT_THAT(runBuiltIn({file.path, "--assume=in[i]=0"}).errors, HasSubstr("write 'in[]=VALUE'"));
  EXPECT_THAT(runBuiltIn({file.path, "--assume=iterations(kernel.cu:1)=4"}).errors,
              HasSubstr("is no loop of host code"));
}

TEST(PythonProjects, ItsOwnHeadersAreFound) {
  const ScratchFile setup("raise SystemExit('it was run')", "setup.py");
  setup.add("include/lib/step.h", "#include <depth.h>\n");
  setup.add("csrc/depth.h", "#define STRIDE 32\n");
  const std::string source =
      setup.add("csrc/a.cu", "#include <lib/step.h>\n" + replaced(Strided, "* stride", "* STRIDE"));
  EXPECT_THAT(runBuiltIn({source}).out, HasSubstr("[uncoalesced-access]"));
}

} // namespace
} // namespace warplint::test
