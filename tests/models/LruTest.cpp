// The LRU reference against derivations by hand, then the cache models against it. They should
// agree where data fits well within a cache or far exceeds it; in between, real caches are no true
// LRU.
#include "tests/models/HandMade.h"
#include "tests/models/LruReference.h"
#include "tests/models/Random.h"
#include "tests/models/RandomGridKernel.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace warplint::test {
namespace {

// One warp reads `lines` consecutive lines, three times over.
LruCounts threePasses(int64_t lines, const LruGpu &gpu) {
  return runThroughLru(
      HandMade().repeat(3).repeat(lines).add(element(counter(1) * 32 + threadIdx(0))).kernel,
      {.block = {32, 1, 1}}, gpu);
}

// An L1 of 8 lines, and an L2 of 32.
constexpr LruGpu Tiny = {.l1Bytes = KiB, .l2Bytes = 4 * KiB};

TEST(LruReference, EvictsTheLeastRecentLineAndNotTheOldest) {
  LruCache cache(2 * LineBytes);
  for (const uint64_t line : {1, 2, 1, 3})
    cache.use(line);
  EXPECT_TRUE(cache.holds(1));
  EXPECT_FALSE(cache.holds(2));
  EXPECT_TRUE(cache.holds(3));
}

TEST(LruReference, ACycleHitsUntilItIsOneLineTooLong) {
  EXPECT_EQ(threePasses(8, Tiny).l1Hits, 2 * 8 * 4);
  EXPECT_EQ(threePasses(9, Tiny).l1Hits, 0);
  EXPECT_EQ(threePasses(32, Tiny).l2Reads, 3 * 32 * 4);
  EXPECT_EQ(threePasses(32, Tiny).dramReadBytes, 32 * 128);
  EXPECT_EQ(threePasses(33, Tiny).dramReadBytes, 3 * 33 * 128);
}

TEST(LruReference, ASingleSectorTakesALineAndFetchesAWholeUnit) {
  // 32 sectors would fit the L1 of 1 KiB, but their 32 lines do not.
  const Kernel kernel = HandMade().repeat(2).add(element(threadIdx(0) * 32)).kernel;
  for (const unsigned fetchBytes : {32, 64, 128}) {
    LruGpu gpu = Tiny;
    gpu.dramFetchBytes = fetchBytes;
    const LruCounts counts = runThroughLru(kernel, {.block = {32, 1, 1}}, gpu);
    EXPECT_EQ(counts.l1Hits, 0);
    EXPECT_EQ(counts.dramReadBytes, 32 * fetchBytes);
  }
}

TEST(LruReference, EachSmMissesSharedDataOnce) {
  LruGpu gpu = Tiny;
  gpu.sms = 3;
  const LruCounts counts = runThroughLru(HandMade().add(element(threadIdx(0))).kernel,
                                         {.grid = {12, 1, 1}, .block = {32, 1, 1}}, gpu);
  EXPECT_EQ(counts.l1Hits, (12 - 3) * 4);
  EXPECT_EQ(counts.dramReadBytes, 128);
}

TEST(LruReference, DirtyLinesReachDramOnlyWhenEvicted) {
  const LruCounts counts = runThroughLru(HandMade().add(stored(element(globalIndex()))).kernel,
                                         {.grid = {50, 1, 1}, .block = {32, 1, 1}}, Tiny);
  EXPECT_EQ(counts.dramWriteBytes, (50 - 32) * 128);
  EXPECT_EQ(counts.dramReadBytes, 0);
}

Gpu modelOf(const LruGpu &small) {
  Gpu gpu = knownGpu("v100");
  gpu.multiprocessors = small.sms;
  gpu.maxBlocksPerSm = small.blocksPerSm;
  gpu.carveOuts = {0};
  gpu.unifiedBytes = small.l1Bytes;
  gpu.l2Bytes = small.l2Bytes;
  gpu.dramFetchBytes = small.dramFetchBytes;
  return gpu;
}

// A GPU so small that the reference can overflow its caches quickly, in both descriptions.
struct Comparison {
  static constexpr LruGpu Small = {
      .sms = 4, .blocksPerSm = 2, .l1Bytes = 16 * KiB, .l2Bytes = 256 * KiB, .dramFetchBytes = 64};

  Comparison(const HandMade &made, const Launch &launch)
      : reference(runThroughLru(made.kernel, launch, Small)),
        predicted(predict(made.kernel, launch, modelOf(Small)).totalThroughL1(made.kernel)) {}

  void expectAgreement() const {
    ASSERT_EQ(predicted.cost.transactions, reference.sectors);
    EXPECT_NEAR(predicted.traffic.l1Hits / reference.sectors, reference.l1Hits / reference.sectors,
                0.02);
    EXPECT_NEAR(predicted.traffic.l2Reads, reference.l2Reads, 0.03 * reference.l2Reads);
    EXPECT_NEAR(predicted.traffic.dramReadBytes, reference.dramReadBytes,
                0.03 * reference.dramReadBytes);
  }

  LruCounts reference;
  AccessPrediction predicted;
};

class LruProperty : public testing::TestWithParam<unsigned> {
protected:
  Random random{GetParam()};
  // In floats: dense, half used, a sector each, or a pair of sectors each.
  int64_t stride = random.pick<int64_t>({1, 2, 8, 16});
  int64_t passes = random.between(2, 3);
  // What one request of each warp of a block spans: from 128 bytes to 2 KiB.
  int64_t threads = 32;
  int64_t stepBytes = threads * stride * 4;

  Launch launchOf(int64_t blocks, int64_t rows = 1) const {
    return {.grid = {static_cast<uint64_t>(blocks), static_cast<uint64_t>(rows), 1},
            .block = {static_cast<uint64_t>(threads), 1, 1}};
  }
};

// Two blocks share an L1 of 16 KiB, and eight the L2 of 256 KiB.
TEST_P(LruProperty, BlocksThatRereadTheirOwnData) {
  for (const int64_t kibibytes :
       {random.between(2, 4), random.between(16, 20), random.between(64, 96)}) {
    SCOPED_TRACE(kibibytes);
    const int64_t steps = kibibytes * 1024 / stepBytes;
    const Expr index = ((blockIdx(0) * steps + counter(1)) * threads + threadIdx(0)) * stride;
    Comparison(HandMade().repeat(passes).repeat(steps).add(element(index)), launchOf(16))
        .expectAgreement();
  }
}

// Both sizes are far beyond the four L1s together.
TEST_P(LruProperty, GridRowsThatRereadOneArray) {
  for (const int64_t kibibytes : {random.between(140, 160), random.between(768, 1024)}) {
    SCOPED_TRACE(kibibytes);
    Comparison(HandMade().add(element(globalIndex() * stride)),
               launchOf(kibibytes * 1024 / stepBytes, passes))
        .expectAgreement();
  }
}

TEST_P(LruProperty, ATableThatAllBlocksReadBesideAStream) {
  const int64_t steps = random.between(2, 4) * 1024 / stepBytes;
  HandMade made;
  made.add(element(globalIndex(), 4, Space::Global, 2))
      .repeat(steps)
      .add(element((counter(0) * threads + threadIdx(0)) * stride));
  Comparison(made, launchOf(random.between(8, 16) * 8)).expectAgreement();
}

// The two differ in how much stays dirty at the end, which is at most all of L2.
TEST_P(LruProperty, ACopyWritesAllButWhatStaysInL2) {
  const Comparison copy(HandMade()
                            .add(element(globalIndex() * stride))
                            .add(stored(element(globalIndex(), 16, Space::Global, 2))),
                        launchOf(random.between(4000, 6000)));
  copy.expectAgreement();
  EXPECT_NEAR(copy.predicted.traffic.dramWriteBytes, copy.reference.dramWriteBytes,
              Comparison::Small.l2Bytes / 2.0);
}

// A random mixture of streams, each on an array of its own, which together overflow L2.
TEST_P(LruProperty, AMixtureOfStreamsTablesAndNeighbours) {
  HandMade made;
  const int64_t blocks = random.between(300, 500) * 8;
  const auto streams = static_cast<unsigned>(random.between(2, 5));
  for (unsigned array = 1; array <= streams; ++array) {
    const auto read = [&](const Expr &index) { made.add(element(index, 4, Space::Global, array)); };
    const Expr dense = globalIndex() + random.between(0, 4) * 32;
    switch (array == 1 ? 0 : random.between(0, 4)) {
    case 0: read(globalIndex() * random.pick<int64_t>({1, 2, 8, 16})); break;
    case 1: // a table
      read(threadIdx(0) * random.pick<int64_t>({1, 2}));
      break;
    case 2: // rows that lie a few waves apart
      read(dense);
      read(dense + random.between(3, 6) * 8 * threads);
      break;
    case 3: // the fields of a record
      read(dense * 2);
      read(dense * 2 + 1);
      break;
    default:
      made.add(element(dense, 4, Space::Global, array),
               less(blockIdx(0), number(random.between(1, 3) * blocks / 4)));
    }
  }
  Comparison(made, launchOf(blocks)).expectAgreement();
}

// How far the predicted DRAM reads lie outside those of an LRU of half and of twice the size. Near
// its size a real cache is no LRU, so anything in between may be right.
double gapToLru(const RandomGridKernel &drawn) {
  constexpr LruGpu Small = {
      .sms = 8, .blocksPerSm = 1, .l1Bytes = 4 * KiB, .l2Bytes = 48 * KiB, .dramFetchBytes = 64};
  const Kernel &kernel = drawn.made.kernel;
  const Traffic traffic =
      predict(kernel, drawn.launch, modelOf(Small)).totalThroughL1(kernel).traffic;
  const double predicted = traffic.dramReadBytes - traffic.fillBytes;
  const auto warps = requestsOfEachWarp(kernel, drawn.launch);
  const auto readsWith = [&](uint64_t l2Bytes) {
    LruGpu gpu = Small;
    gpu.l2Bytes = l2Bytes;
    return runThroughLru(kernel, drawn.launch, gpu, warps).dramReadBytes;
  };
  const double most = readsWith(Small.l2Bytes / 2);
  return predicted / std::clamp(predicted, std::min(most, readsWith(2 * Small.l2Bytes)), most) - 1;
}

TEST(LruOnRandomKernels, DramReadsAgree) {
  const char *wanted = std::getenv("WARPLINT_RANDOM_KERNELS");
  const unsigned count = wanted != nullptr ? std::stoul(wanted) : 40;
  double sum = 0;
  unsigned close = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const RandomGridKernel drawn(seed);
    const double gap = gapToLru(drawn);
    sum += std::abs(gap);
    close += std::abs(gap) <= 0.1 ? 1 : 0;
    if (wanted != nullptr && std::abs(gap) > 0.1)
      fmt::print("seed {}: {:+.0f}%, {}\n", seed, 100 * gap, drawn.description);
  }
  fmt::print("{} of {} within a tenth; mean gap {:.1f}%\n", close, count, 100 * sum / count);
  EXPECT_GE(close, 0.8 * count);
  EXPECT_LE(sum / count, 0.08);
}

INSTANTIATE_TEST_SUITE_P(Seeds, LruProperty, testing::Range(0U, 6U));

} // namespace
} // namespace warplint::test
