// Single requests. Figures are derived by hand, or are an H100's (test-inputs/measured/edges.cu).
#include "models/requests/RequestRules.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {

template <class Address>
RequestCost cost(const Access &access, Address addressOf, LaneMask active = AllLanes) {
  LaneAddresses lanes{.active = active};
  forEachBit(active, [&](unsigned lane) { lanes.address[lane] = 4096 + addressOf(lane); });
  return RequestRules().costOf(access, lanes);
}

auto strided(unsigned bytes, unsigned start = 0) {
  return [=](unsigned lane) { return start + lane * bytes; };
}

TEST(GlobalRule, DenseLanesFillTheirSectorsAtEveryWidth) {
  for (const unsigned bytes : {1, 2, 4, 8, 16}) {
    const RequestCost dense = cost({.bytes = bytes}, strided(bytes));
    EXPECT_EQ(dense.requests, 1);
    EXPECT_EQ(dense.transactions, bytes);
    EXPECT_EQ(dense.ideal, bytes);
  }
}

TEST(GlobalRule, MisalignmentAddsASectorAndALine) {
  EXPECT_EQ(cost({}, strided(4, 4)).transactions, 5);
  EXPECT_EQ(cost({}, strided(4, 4)).lines, 2);
}

TEST(GlobalRule, ABroadcastIsIdeal) {
  EXPECT_EQ(cost({.bytes = 16}, strided(0)).transactions, 1);
  EXPECT_EQ(cost({.bytes = 16}, strided(0)).ideal, 1);
}

TEST(GlobalRule, IdleLanesCostNothing) {
  EXPECT_EQ(cost({}, strided(128), 0b1011).transactions, 3);
  EXPECT_EQ(cost({}, strided(128), 0b1011).ideal, 1);
}

TEST(GlobalRule, AtomicsOnOneWordVisitItsSectorInTurn) {
  EXPECT_EQ(cost({.operation = Operation::Reduction}, strided(0)).transactions, 32);
  EXPECT_EQ(cost({.operation = Operation::Atomic}, [](unsigned lane) { return lane / 4 * 4; })
                .transactions,
            4);
}

TEST(SharedRule, ConflictsAreTheCommonFactorOfStrideAndBanks) {
  for (const auto &[words, ways] :
       {std::pair{0, 1}, {1, 1}, {2, 2}, {3, 1}, {12, 4}, {32, 32}, {33, 1}}) {
    EXPECT_EQ(cost({.space = Space::Shared}, strided(4 * words)).transactions, ways);
    EXPECT_EQ(cost({.space = Space::Shared}, strided(4 * words)).conflicts, ways - 1);
  }
}

TEST(SharedRule, WideAccessesTakeAPhaseFor128Bytes) {
  EXPECT_EQ(cost({.space = Space::Shared, .bytes = 8}, strided(8)).transactions, 2);
  EXPECT_EQ(cost({.space = Space::Shared, .bytes = 16}, strided(16)).transactions, 4);
  EXPECT_EQ(cost({.space = Space::Shared, .bytes = 16}, strided(16)).conflicts, 0);
}

TEST(SharedRule, PairedLanesHalveThePhasesOfLoadsOnly) {
  const auto pairs = [](unsigned lane) { return lane / 2 * 16; };
  EXPECT_EQ(cost({.space = Space::Shared, .bytes = 16}, pairs).transactions, 2);
  EXPECT_EQ(cost({.space = Space::Shared, .operation = Operation::Store, .bytes = 16}, pairs)
                .transactions,
            4);
}

TEST(SharedRule, AFloatAtomicRetries) {
  const Access atomic{.space = Space::Shared,
                      .operation = Operation::Atomic,
                      .payload = payload::Atomic{Collisions::Retry}};
  EXPECT_EQ(cost(atomic, strided(4)).transactions, 3);
  EXPECT_EQ(cost(atomic, strided(0)).transactions, 96);
  // Of doubles, both halves of the warp swap in the first 16 rounds, and one in the other 16.
  const Access wide{.space = Space::Shared,
                    .operation = Operation::Atomic,
                    .bytes = 8,
                    .payload = payload::Atomic{Collisions::Retry}};
  EXPECT_EQ(cost(wide, strided(8)).transactions, 6);
  EXPECT_EQ(cost(wide, strided(0)).transactions, 16 * (1 + 4) + 16 * (1 + 2));
}

TEST(LocalRule, TheSameIndexInEveryLaneCoalesces) {
  EXPECT_EQ(cost({.space = Space::Local}, strided(0)).transactions, 4);
  EXPECT_EQ(cost({.space = Space::Local}, strided(4)).transactions, 32);
  EXPECT_EQ(cost({.space = Space::Local, .bytes = 16}, strided(0)).requests, 4);
}

TEST(ConstantRule, EachDistinctAddressTakesATurn) {
  EXPECT_EQ(
      cost({.space = Space::Constant}, [](unsigned lane) { return lane % 5 * 4; }).transactions, 5);
}

} // namespace
} // namespace warplint
