// The five questions of docs/questions.md: the number, and the reason given for it.
// Figures are the askers' own, or an H100's (test-inputs/measured/questions.cu).
#include "tests/support/Program.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::test {
namespace {

using llvm::json::Object;
using testing::HasSubstr;
using testing::Not;

constexpr double MiB = 1 << 20;

std::vector<Object> launches(const std::string &file, const std::string &gpu,
                             const std::string &option = "--remarks") {
  return objectsAt(
      runBuiltIn({"report", "--format=json", "--gpu", gpu, option, "test-inputs/examples/" + file})
          .json(),
      "launches");
}

double metric(const Object &launch, llvm::StringRef name) {
  return launch.getObject("metrics")->getNumber(name).value_or(-1);
}

// As one line.
std::string explanation(const std::string &place, const std::string &gpu) {
  const std::string text =
      runBuiltIn({"explain", "--gpu", gpu, "test-inputs/examples/" + place}).out;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

TEST(Question1, AStreamShowsFiftyPercentOnPascalAndOneWarpIsTooSmallToMeasure) {
  EXPECT_EQ(metric(launches("read_only.cu", "gtx1080", "--block=512").at(0), "tex_cache_hit_rate"),
            50);
  EXPECT_EQ(metric(launches("read_only.cu", "h100").at(0), "l1tex__t_sector_hit_rate.pct"), 0);
  EXPECT_NEAR(
      metric(launches("read_only.cu", "h100", "--grid=512").at(0), "l1tex__t_sector_hit_rate.pct"),
      74, 2);
  const std::string text = explanation("read_only.cu:5", "gtx1080");
  EXPECT_THAT(text, HasSubstr("Hits are counted for each lookup, not for each lane"));
  EXPECT_THAT(
      text,
      HasSubstr("a lookup for each four lanes, stores included, so for this launch it shows 50%"));
  EXPECT_THAT(text, testing::ContainsRegex("1 block of 1 warp.*erratic.*small-launch"));
}

// Lanes on this diagonal lie 33 - 1 words apart, so the rows have the odd length already.
TEST(Explain, ADiagonalIsNotToldToPadItsRowsToTheLengthThatTheyHave) {
  const ScratchFile file(R"(__global__ void diagonal(float *out) { __shared__ float tile[33][33];
    tile[threadIdx.y][threadIdx.x] = 1; __syncthreads();
    out[threadIdx.x] = tile[31 - threadIdx.x % 32][threadIdx.x % 32]; })");
  const std::string text = runBuiltIn({"explain", file.path + ":3"}).out;
  EXPECT_THAT(text, HasSubstr("lanes take turns"));
  EXPECT_THAT(text, testing::Not(testing::ContainsRegex("row[[:space:]]to[[:space:]]132")));
}

TEST(Question2, PascalCountsLaneGroupsAndTheKernelIsCoalesced) {
  const std::vector<Object> p100 = launches("increment.cu", "p100");
  EXPECT_EQ(metric(p100.at(0), "gld_transactions_per_request"), 4);
  EXPECT_EQ(metric(p100.at(0), "gst_transactions_per_request"), 1);
  EXPECT_NEAR(metric(p100.at(0), "dram_read_transactions"), 2'097'165, 21'000);
  EXPECT_NEAR(metric(p100.at(0), "dram_write_transactions"), 2'105'237, 105'000);
  EXPECT_EQ(metric(p100.at(1), "gld_transactions_per_request"), 8);
  EXPECT_EQ(metric(p100.at(1), "gst_transactions_per_request"), 8);
  EXPECT_EQ(runBuiltIn({"--gpu=p100", "test-inputs/examples/increment.cu"}).status, 0);
  const std::string text = explanation("increment.cu:5", "p100");
  EXPECT_THAT(text, HasSubstr("perfectly coalesced"));
  EXPECT_THAT(text, HasSubstr("groups of 8 lanes before the lookup"));
  EXPECT_THAT(text, HasSubstr("groups of 4 lanes before the lookup"));
}

TEST(Question3, DirectionDoesNotMatterAndOneFetchPrefetchesNothing) {
  const std::vector<Object> h100 = launches("window.cu", "h100");
  const auto hitRate = [](const Object &launch) {
    return 100 * metric(launch, "l1tex__t_sectors_pipe_tex_mem_texture_lookup_hit.sum") /
           metric(launch, "l1tex__t_sectors_pipe_tex_mem_texture.sum");
  };
  EXPECT_NEAR(hitRate(h100.at(0)), 87.2, 1);
  EXPECT_NEAR(hitRate(h100.at(1)), hitRate(h100.at(0)), 0.01);
  EXPECT_NEAR(hitRate(h100.at(2)), 11.1, 1);
  // All 8 MiB are still read, warm-up or not.
  EXPECT_NEAR(metric(h100.at(2), "dram__bytes_read.sum"), 8 * MiB, 0.1 * MiB);
  // Over eight passes, either way round, one in eight fetches. In one pass after a warm-up, all do.
  EXPECT_THAT(explanation("window.cu:9", "h100"),
              testing::ContainsRegex("ask for 32 bytes, .* fetches 4 from L2.* fetches 4 from L2.* "
                                     "fetches 3[12][.0-9]* from L2"));
}

TEST(Question4, MissesDoubleAtSixtyFourBytesOnlyWhereSectorsComeInPairs) {
  const std::vector<Object> h100 = launches("stride.cu", "h100");
  const std::vector<Object> xavier = launches("stride.cu", "xavier");
  constexpr llvm::StringRef Misses = "lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum";
  EXPECT_NEAR(metric(h100.at(1), Misses) / metric(h100.at(0), Misses), 2, 0.01);
  EXPECT_NEAR(metric(xavier.at(1), Misses) / metric(xavier.at(0), Misses), 1, 0.01);
  EXPECT_NEAR(metric(h100.at(1), "dram__bytes_read.sum"), 64 * MiB, MiB);
  EXPECT_THAT(
      explanation("stride.cu:5", "h100"),
      HasSubstr("counts as 2 misses, so 32 MiB comes along in sectors that nobody asked for"));
  EXPECT_THAT(explanation("stride.cu:5", "xavier"),
              HasSubstr("reads one sector from DRAM on this GPU"));
}

TEST(Question5, FermiServesALineAtATimeSoATextureWinsThereAlone) {
  EXPECT_EQ(metric(launches("table.cu", "gtx480").at(0), "gld_transactions_per_request"), 32);
  const std::string fermi = explanation("table.cu:7", "gtx480");
  EXPECT_THAT(fermi, HasSubstr("one 128-byte line for each transaction, even on a hit"));
  EXPECT_THAT(fermi, HasSubstr("Lines are not banks"));
  EXPECT_THAT(fermi, HasSubstr("read 'table' through a texture"));
  EXPECT_THAT(explanation("table.cu:7", "h100"), testing::AllOf(HasSubstr("32 sectors per request"),
                                                                Not(HasSubstr("read-only-cache"))));
}

} // namespace
} // namespace warplint::test
