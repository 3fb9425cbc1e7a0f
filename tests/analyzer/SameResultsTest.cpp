// The check that a patch must pass: the kernel before and after write the same values.
#include "models/execution/SameResults.h"

#include "analyzer/driver/steps/AnalyzeFile.h"
#include "analyzer/support/Parallel.h"
#include "tests/support/Program.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace warplint::test {
namespace {

struct Version {
  std::string body;
  int blocks = 1 << 16;
};

bool differ(const Version &before, const Version &after, bool mayRoundOtherwise = false) {
  const auto kernelOf = [](const char *name, const Version &version) {
    return fmt::format("__global__ void {}(const float *in, float *out, float by) {{\n"
                       "  const int i = blockIdx.x * 256 + threadIdx.x;\n{}\n}}\n",
                       name, version.body);
  };
  const ScratchFile file(
      kernelOf("before", before) + kernelOf("after", after) +
      fmt::format("void run(const float *in, float *out, float by) {{\n"
                  "  before<<<{}, 256>>>(in, out, by);\n  after<<<{}, 256>>>(in, out, by);\n}}\n",
                  before.blocks, after.blocks));
  bool areOthers = false;
  onLargeStack([&] {
    const Analysis analysis =
        analyzeFile(file.path, {.scope = {.gpu = findGpu("h100").value_or(Gpu{})}});
    const std::vector<LaunchView> views = analysis.views();
    ASSERT_EQ(views.size(), 2);
    areOthers = writeOtherValues({views[0].kernel, views[0].launch},
                                 {views[1].kernel, views[1].launch}, mayRoundOtherwise);
  });
  return areOthers;
}

TEST(SameResults, AnotherValueIsSeenOnSeededData) {
  const Version scaled = {"out[i] = erff(in[i]) * by;"};
  EXPECT_FALSE(differ(scaled, {"const float x = in[i]; out[i] = by * erff(x);"}));
  EXPECT_TRUE(differ(scaled, {"out[i] = erff(in[i ^ 1]) * by;"}));
  EXPECT_TRUE(differ(scaled, {"out[i] = erff(in[i]) + by;"}));
}

TEST(SameResults, SoIsAStoreThatIsLost) {
  EXPECT_TRUE(differ({"out[i] += in[i];"}, {"if (threadIdx.x < 255) out[i] += in[i];"}));
}

TEST(SameResults, BlocksOfAnotherGridAreFoundByWhatTheyWrite) {
  const std::string four = "float4 v = ((const float4 *)in)[i]; ((float4 *)out)[i] = ";
  EXPECT_FALSE(differ({"out[i] = -in[i];"}, {four + "{-v.x, -v.y, -v.z, -v.w};", 1 << 14}));
  EXPECT_TRUE(differ({"out[i] = -in[i];"}, {four + "{-v.x, -v.y, -v.w, -v.z};", 1 << 14}));
}

TEST(SameResults, ASumMayBeTakenInAnotherOrder) {
  const auto inWarp = [](int first) {
    return Version{fmt::format(
        "float sum = in[i];\n"
        "for (int lanes = {}; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0U, sum, lanes);\n"
        "if (threadIdx.x % 32 == 0) atomicAdd(out, sum);",
        first)};
  };
  EXPECT_FALSE(differ({"atomicAdd(out, in[i]);"}, inWarp(16), /*mayRoundOtherwise=*/true));
  EXPECT_TRUE(differ({"atomicAdd(out, in[i]);"}, inWarp(8), /*mayRoundOtherwise=*/true));
}

} // namespace
} // namespace warplint::test
