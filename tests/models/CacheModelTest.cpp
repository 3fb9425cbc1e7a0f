// The cache and time models on hand-made kernels. Figures are derived by hand, for an H100.
#include "tests/models/Outcome.h"
#include "tests/models/Reference.h"

#include <gtest/gtest.h>
#include <random>

namespace warplint::test {
namespace {

Access hinted(Access access, CacheHint hint) {
  access.hint = hint;
  return access;
}

// One block on each SM reads its own `kibibytes` four times.
Outcome rereading(int64_t kibibytes, CacheHint hint = CacheHint::None) {
  const Expr index = blockIdx(0) * (kibibytes * 256) + counter(1) * 1024 + threadIdx(0);
  return {HandMade().repeat(4).repeat(kibibytes / 4).add(hinted(element(index), hint)),
          {.grid = {132, 1, 1}, .block = {1024, 1, 1}}};
}

TEST(Occupancy, IsLimitedByWarpsRegistersOrSharedMemory) {
  HandMade made;
  const auto blocksPerSm = [&](uint64_t threads, uint64_t sharedBytes) {
    return Outcome(made, {.block = {threads, 1, 1}, .dynamicSharedBytes = sharedBytes})
        .caches.occupancy.blocksPerSm;
  };
  EXPECT_EQ(blocksPerSm(32, 0), 32);
  EXPECT_EQ(blocksPerSm(384, 0), 5);
  EXPECT_EQ(blocksPerSm(128, 48 * KiB), 4);
  made.kernel.mostLiveWords = 120;
  EXPECT_EQ(blocksPerSm(256, 0), 2);
}

TEST(Occupancy, SharedMemoryTakesFromL1) {
  EXPECT_EQ(Outcome(HandMade(), {.block = {1024, 1, 1}, .dynamicSharedBytes = 160 * KiB})
                .caches.occupancy.l1Bytes,
            92 * KiB);
}

TEST(L1, HitsFadePastItsSize) {
  EXPECT_NEAR(rereading(128).l1HitRate(), 75, 0.1);
  EXPECT_GT(rereading(272).l1HitRate(), 10);
  EXPECT_LT(rereading(272).l1HitRate(), 65);
  EXPECT_NEAR(rereading(4096).l1HitRate(), 0, 0.1);
}

TEST(L1, LoadsThatBypassItHitInL2) {
  const Outcome outcome = rereading(64, CacheHint::L2Only);
  EXPECT_EQ(outcome.l1HitRate(), 0);
  EXPECT_NEAR(outcome.total.traffic.l2ReadHits / outcome.total.traffic.l2Reads, 0.75, 0.01);
}

TEST(L1, TheCompilersDefaultHintAppliesToPlainLoads) {
  const HandMade made = HandMade().add(element(threadIdx(0)));
  EXPECT_GT(Outcome(made, oneThreadPerFloat(4)).l1HitRate(), 95);
  EXPECT_EQ(Outcome(made, oneThreadPerFloat(4), {.hints = {CacheHint::L2Only}}).l1HitRate(), 0);
}

TEST(L1, AStoreHitsIfItsLineIsThere) {
  EXPECT_NEAR(Outcome(HandMade().add(element(globalIndex())).add(stored(element(globalIndex()))),
                      oneThreadPerFloat(4))
                  .l1HitRate(),
              50, 0.1);
}

TEST(Dram, IsReadInSectorPairs) {
  EXPECT_NEAR(Outcome(HandMade().add(element(globalIndex() * 8)), oneThreadPerFloat(4)).readMiB(),
              32, 0.1);
  EXPECT_NEAR(Outcome(HandMade().add(element(globalIndex() * 16)), oneThreadPerFloat(4)).readMiB(),
              64, 0.1);
  EXPECT_NEAR(Outcome(HandMade().add(element(globalIndex() * 64)), oneThreadPerFloat(4)).readMiB(),
              64, 0.1);
}

TEST(Dram, ASecondPassIsFreeOnlyWithinL2) {
  const HandMade made = HandMade().add(element(globalIndex()));
  EXPECT_NEAR(Outcome(made, oneThreadPerFloat(16, 3)).readMiB(), 16, 0.1);
  EXPECT_NEAR(Outcome(made, oneThreadPerFloat(100, 3)).readMiB(), 300, 3);
  EXPECT_LT(Outcome(made, oneThreadPerFloat(36, 3), {}, "h200").readMiB(),
            Outcome(made, oneThreadPerFloat(36, 3)).readMiB());
}

TEST(Dram, ReuseSurvivesAFlattenedIndex) {
  // Two passes over 20,000 rows, too many for L2. Each row is read twice a pass, but fetched once.
  const Expr x = remainder(globalIndex(), 1000);
  const Expr y = remainder(quotient(globalIndex(), 1000), 20'000);
  const HandMade made = HandMade().add(element(y * 1024 + x)).add(element((y + 1) * 1024 + x));
  EXPECT_NEAR(Outcome(made, {.grid = {2 * 20'000 * 1000 / 250, 1, 1}, .block = {250, 1, 1}})
                  .total.traffic.dramReadBytes,
              2 * 20'000 * 4032.0, 5e6);
}

TEST(Dram, WritesThatStayInL2AreNotCounted) {
  const HandMade made = HandMade().add(stored(element(globalIndex())));
  EXPECT_EQ(Outcome(made, oneThreadPerFloat(8)).total.traffic.dramWriteBytes, 0);
  EXPECT_EQ(Outcome(made, oneThreadPerFloat(1024)).readMiB(), 0);
  EXPECT_NEAR(Outcome(made, oneThreadPerFloat(1024)).total.traffic.dramWriteBytes / MiB, 1024, 25);
}

TEST(Dram, APartlyWrittenSectorIsRead) {
  EXPECT_NEAR(
      Outcome(HandMade().add(stored(element(globalIndex() * 2))), oneThreadPerFloat(256)).readMiB(),
      512, 10);
}

TEST(Dram, AWarmL2HoldsWhatTheLaunchBeforeLeft) {
  const HandMade made = HandMade().add(element(globalIndex()));
  for (const auto &[size, again] : {std::pair{8, 0}, {200, 200}})
    EXPECT_NEAR(Outcome(made, oneThreadPerFloat(size),
                        {.inL2 = Outcome(made, oneThreadPerFloat(size)).caches.leftInL2})
                    .readMiB(),
                again, 0.1);
}

TEST(Time, NamesTheBottleneck) {
  const auto bottleneckOf = [](const HandMade &made, const Launch &launch) {
    return Outcome(made, launch).caches.duration.bottleneck();
  };
  EXPECT_EQ(bottleneckOf(HandMade().add(element(globalIndex(), 16)), oneThreadPerFloat(256)),
            Bottleneck::Dram);
  EXPECT_EQ(bottleneckOf(HandMade().repeat(100).add(element(threadIdx(0) * 32, 4, Space::Shared)),
                         oneThreadPerFloat(4)),
            Bottleneck::L1);
  EXPECT_EQ(bottleneckOf(HandMade().repeat(1000).add(element(counter(0) * 32 + threadIdx(0))),
                         {.block = {32, 1, 1}}),
            Bottleneck::Latency);
  EXPECT_EQ(bottleneckOf(HandMade().add(stored(element(threadIdx(0)))), oneThreadPerFloat(16)),
            Bottleneck::L2);
  HandMade busy;
  busy.kernel.arithmetic = {{.instructions = 10'000}};
  EXPECT_EQ(bottleneckOf(busy, oneThreadPerFloat(4)), Bottleneck::Arithmetic);
}

// Random stencils that fit both caches, with one block on each SM, against plain sets of sectors.
TEST(CacheProperty, SmallStencilsMatchTheReference) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
    const Launch launch{
        .grid = {static_cast<uint64_t>(6 + below(5)), static_cast<uint64_t>(6 + below(7)), 1},
        .block = {uint64_t{16} << below(3), static_cast<uint64_t>(4 + below(5)), 1}};
    const int64_t stride = 1 + below(3);
    const int64_t pitch = 2048 + 8 * below(100);
    const unsigned bytes = 4U << below(2);
    HandMade made;
    made.repeat(1 + below(4));
    for (int64_t taps = 1 + below(5); taps > 0; --taps)
      made.add(element((globalIndex(1) + counter(0) + below(3)) * pitch + globalIndex(0) * stride +
                           below(5),
                       bytes));
    const Outcome outcome(made, launch);
    const ReferenceReuse reference = reuseExhaustively(made.kernel, launch);
    EXPECT_NEAR(outcome.l1HitRate(),
                100 * (1 - reference.sectorsOfEachBlock / outcome.total.cost.transactions), 1)
        << "seed " << seed;
    EXPECT_NEAR(outcome.total.traffic.dramReadBytes / (reference.pairsOfLaunch * 2 * SectorBytes),
                1, 0.05)
        << "seed " << seed;
    EXPECT_EQ(Outcome(made, launch).caches.duration.nanoseconds,
              outcome.caches.duration.nanoseconds);
  }
}

} // namespace
} // namespace warplint::test
