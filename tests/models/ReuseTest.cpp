// What L2 keeps within a launch, on hand-made kernels. Figures are derived by hand, for an H100.
#include "tests/models/Outcome.h"

#include <gtest/gtest.h>

namespace warplint::test {
namespace {

constexpr int64_t FloatsPerMiB = MiB / 4;

Expr drawn(std::vector<Expr> keys, int64_t count) {
  return convert(Op::Trunc, remainder(randomBits(std::move(keys), 1), count), Int32);
}

// Each block writes so many KiB of its own, and then reads them.
double readBackMiB(int64_t kibibytes, bool withHeader = false) {
  const Expr index = (blockIdx(0) * kibibytes + counter(0)) * 256 + threadIdx(0);
  Kernel kernel = HandMade().repeat(kibibytes).add(stored(element(index))).kernel;
  kernel.accesses.push_back(element(index));
  kernel.loops.push_back(kernel.loops[0]);
  kernel.loops[1].body = {{Step::Kind::Access, 1}};
  kernel.body.push_back({Step::Kind::Loop, 1});
  if (withHeader) {
    kernel.body.push_back({Step::Kind::Access, 2});
    kernel.accesses.push_back(element(number(-64)));
  }
  return Outcome({.kernel = kernel}, {.grid = {4096, 1, 1}, .block = {256, 1, 1}}).readMiB();
}

// A wave is 1,056 blocks: 8 MiB in the first case, and 528 in the second.
TEST(EarlierWrites, ABlockFindsItsOwnUnlessItsWaveOverflowsL2) {
  EXPECT_NEAR(readBackMiB(8), 0, 0.1);
  EXPECT_NEAR(readBackMiB(512), 2048, 20);
  EXPECT_NEAR(readBackMiB(512, /*withHeader=*/true), 2048, 20); // a word that all blocks share
}

TEST(EarlierWrites, AreFoundByLaterBlocksWithinL2) {
  const auto readMiB = [](int64_t lagMiB) {
    const Expr index = globalIndex() + 128 * FloatsPerMiB;
    return Outcome(
               HandMade().add(element(index + -lagMiB * FloatsPerMiB)).add(stored(element(index))),
               oneThreadPerFloat(256))
        .readMiB();
  };
  EXPECT_NEAR(readMiB(8), 8, 1); // only what lies before the first write
  EXPECT_NEAR(readMiB(128), 256, 1);
  EXPECT_NEAR(readMiB(-8), 256, 1); // the reads come first
}

TEST(EarlierWrites, AnAtomicMakesDirtyWhatALoadHasFetched) {
  Access update = element(globalIndex());
  update.operation = Operation::Reduction;
  const Outcome outcome(HandMade().add(element(globalIndex())).add(update),
                        oneThreadPerFloat(1024));
  EXPECT_NEAR(outcome.readMiB(), 1024, 1);
  EXPECT_NEAR(outcome.total.traffic.dramWriteBytes / MiB, 1024, 25);
}

TEST(Footprints, OfAChoiceAreThoseOfItsArms) {
  const Expr place = remainder(globalIndex(), FloatsPerMiB);
  const Expr index =
      select(less(drawn({globalIndex()}, 2), number(1)), place, place + 500 * FloatsPerMiB);
  EXPECT_NEAR(Outcome(HandMade().add(element(index)), oneThreadPerFloat(64)).readMiB(), 2, 0.01);
}

TEST(Footprints, EndWithTheLastBusyBlock) {
  // 100 MiB in rows of 4 KiB, each of which two rows of threads read, in a grid twice too large.
  const Expr index = quotient(globalIndex(), 2048) * 1024 + remainder(globalIndex(), 1024);
  const HandMade made =
      HandMade().add(element(index), less(globalIndex(), number(200 * FloatsPerMiB)));
  EXPECT_NEAR(Outcome(made, oneThreadPerFloat(400)).readMiB(), 100, 1);
}

TEST(Footprints, OfATriangleAreHalfItsSquare) {
  const Expr x = globalIndex(0);
  const Expr y = globalIndex(1);
  HandMade made;
  for (const int64_t rows : {0, 1, 2})
    made.add(element((y + rows) * 8192 + x), less(x, y));
  EXPECT_NEAR(Outcome(made, {.grid = {32, 8192, 1}, .block = {256, 1, 1}}).readMiB(), 128, 2);
}

TEST(Footprints, OfEveryFourthColumnAreWhole) {
  const Expr column = globalIndex(1);
  const HandMade made = HandMade().add(element(globalIndex(0) * 1024 + column),
                                       binary(Op::Eq, remainder(column, 4), number(0)));
  EXPECT_NEAR(Outcome(made, {.grid = {4, 1024, 1}, .block = {256, 1, 1}}).readMiB(), 4, 0.01);
}

TEST(Footprints, AreNotRandomWhereDataMovesThemLittleOrAllAlike) {
  for (const Expr &shift : {drawn({globalIndex()}, 16), drawn({}, 1 << 20) * 16})
    EXPECT_NEAR(
        Outcome(HandMade().add(element(globalIndex() + shift)), oneThreadPerFloat(128)).readMiB(),
        128, 4);
}

// Rows of 64 blocks each read all of 256 MiB. A group of 132 blocks holds 132 / 64 rows, which read
// it once between them.
TEST(Groups, ShareWhatIsTooLargeForL2) {
  HandMade made;
  made.repeat(4096).add(element(counter(0) * 16384 + globalIndex()));
  made.kernel.loops[0].body.push_back({Step::Kind::Barrier});
  const double groups = 64 * 1024 / 132.0;
  EXPECT_NEAR(Outcome(made, {.grid = {64, 1024, 1}, .block = {256, 1, 1}}).readMiB(), groups * 256,
              0.02 * groups * 256);
}

} // namespace
} // namespace warplint::test
