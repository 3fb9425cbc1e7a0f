// A rule reads the prediction for one launch, and returns what it finds with a remedy for each. It
// makes no words. Verdict.h prices the remedies, and decides which findings are warnings.
//
// A rule `some-name` has four places: rules/SomeName.cpp, its line in Rule.cpp,
// docs/rules/some-name.md and test-inputs/some-name/.
#pragma once

#include "rules/RunFinding.h"

namespace warplint {

struct Rule {
  std::string_view name;
  std::string_view summary;
  std::vector<Finding> (*check)(const RuleInput &) = nullptr;
  bool isAlternative = false; // its advice stands beside another rule's for the same access
  bool isAboutSpeed = true;   // so that a warning needs a gain
  // Works out remedies that cost too much to find for each probe.
  void (*refine)(std::vector<Finding> &, const RuleInput &) = nullptr;
  // In place of `check`, for a rule about the whole run.
  std::vector<RunFinding> (*checkRun)(const RunInput &) = nullptr;
};

extern const Rule UncoalescedAccess, BankConflict, MisalignedAccess, AtomicContention,
    LocalMemoryArray, DivergentConstantRead, DataDependentAccess, PartialSectorWrite, DramOverfetch,
    CacheThrashing, SharedMemoryCandidate, NarrowAccess, ReadOnlyCache, SmallLaunch, InvalidAccess,
    SplitAsyncCopy, SumInMemory, SmallBlocks, IdleLanes, RegisterCliff, NeedlessCopy, PageableCopy,
    TinyLaunches, WaitInLoop, AllocationInLoop, FusibleKernels, OutOfMemory;

// Where two rules find fault with one access, the earlier one names the cause.
std::vector<const Rule *> allRules();

} // namespace warplint
