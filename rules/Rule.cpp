#include "rules/Rule.h"

namespace warplint {

std::vector<const Rule *> allRules() {
  return {&SumInMemory,           &UncoalescedAccess,   &BankConflict,
          &MisalignedAccess,      &AtomicContention,    &LocalMemoryArray,
          &DivergentConstantRead, &DataDependentAccess, &PartialSectorWrite,
          &DramOverfetch,         &CacheThrashing,      &SharedMemoryCandidate,
          &NarrowAccess,          &ReadOnlyCache,       &SmallLaunch,
          &SmallBlocks,           &IdleLanes,           &RegisterCliff,
          &InvalidAccess,         &SplitAsyncCopy,      &NeedlessCopy,
          &PageableCopy,          &TinyLaunches,        &WaitInLoop,
          &AllocationInLoop,      &FusibleKernels,      &OutOfMemory};
}

std::string_view nameOf(Severity severity) {
  constexpr std::array Names = {"remark", "warning", "error"};
  return Names[static_cast<size_t>(severity)];
}

} // namespace warplint
