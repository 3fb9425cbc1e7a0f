// How much work the interpreter may spend, and on what. It is counted in Machine::work, of which a
// million take some 50 ms. What passes its allowance is summarized, or left unseen.
#pragma once

#include <cstdint>
#include <llvm/IR/Function.h>
#include <set>

namespace warplint::host {

class Budget {
public:
  static Budget forMain() { return Budget(OfProgram); }
  static Budget forEntries() { return Budget(OfEntry); }
  // Each entry, and each launch that is looked at alone, gets work of its own; less if there are
  // very many.
  void renewForEntry(uint64_t work) {
    whole = work + (work < 2 * OfProgram ? OfEntry : OfEntry / 16);
  }

  bool allowsLoops(uint64_t work) const { return work <= whole / 2; }
  bool allowsCalls(uint64_t work) const { return work <= whole; }
  // Only a goto into a loop, or a huge function, can go on for this long.
  bool isOverrun(uint64_t work) const { return work > 2 * whole; }

  // Loops that a launch has turned out to depend on get more work in another round.
  static bool allowsRound(unsigned done, uint64_t spent) {
    return done < 4 && spent <= OfProgram / 2;
  }
  static bool wouldAllowIfFavoured(double cost) { return cost < OfFavoured; }

  // What a loop may take without meeting a new launch, before the rest of it is summarized.
  // `wasted` is what it has spent before on unknown values, or on runs that were then cut short. A
  // loop that is short and wholly known, as in a parser of options, gets more.
  uint64_t allowanceOf(const llvm::BasicBlock *header, uint64_t wasted,
                       bool isShortAndKnown) const {
    if (favouredLoops.contains(header))
      return OfFavoured;
    return wasted > 60'000 ? 1'000 : isShortAndKnown ? 1'000'000 : OfIdleLoop;
  }
  static bool allowsIdleLoop(uint64_t work) { return work <= OfIdleLoop; }

  // These take the work since the summary or the recursion began. Past the first, a summary enters
  // no function that launches nothing. Past the second it is given up, with its user's function.
  static bool allowsCallsInSummary(uint64_t spent) { return spent <= 500'000; }
  static bool isSummaryHopeless(uint64_t spent) { return spent > 1'500'000; }
  static bool allowsRecursion(uint64_t spent, bool isFavoured) {
    return spent < (isFavoured ? OfFavoured : 200'000);
  }

  // Lines or words of known files, for the sake of which a loop is followed.
  static constexpr uint64_t MostInputsRead = 2000;

  // In a run for the sake of arrays' contents, so is each known loop before this launch.
  bool followsDataAt(uint64_t turn) const { return turn < turnOfData; }
  static constexpr uint64_t allowanceForData() { return OfFavoured; }

  std::set<const llvm::BasicBlock *> favouredLoops; // by header
  uint64_t turnOfData = 0;

private:
  static constexpr uint64_t OfProgram = 24'000'000;
  static constexpr uint64_t OfEntry = 1'000'000;
  static constexpr uint64_t OfFavoured = 6'000'000;
  static constexpr uint64_t OfIdleLoop = 30'000;

  explicit Budget(uint64_t whole) : whole(whole) {}

  uint64_t whole;
};

} // namespace warplint::host
