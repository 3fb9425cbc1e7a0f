// Why a figure is not exact, or why there is none. output/wording/Reasons.cpp has a sentence for
// each.
//
//   {.why = Why::LoopEndsOnData, .loop = 2}    "the loop at line 14 ends on data; counted as ..."
#pragma once

#include <cstdint>
#include <string>

namespace warplint {

// A comment names the members of the Reason that are set.
enum class Why : uint8_t {
  None,

  // Memory is touched in a way that cannot be described.
  EitherSpace,
  PointerToVariable,
  BlockOperation,
  UnknownInstruction,    // name
  UnknownPtxInstruction, // name
  UnreadablePtx,         // name
  BranchOutOfPtx,
  UnknownLookup,
  UnknownFragment,
  LibraryPointer, // name
  LibraryTable,   // name
  IndirectCall,
  RecursiveCall, // name
  CallStack,
  LargeCall,   // name
  MissingBody, // name
  Heap,        // name
  DeviceLaunch,
  ComputedGoto,
  DeepLoops,      // number
  ManyAccesses,   // number
  ManyConditions, // number
  TensorMapChanges,
  TensorMapUntraced,
  TileSizeVaries,
  TileTooLarge,
  OpaqueAddress, // name
  EndlessLoop,
  LongLoop,
  Unbound,

  // nvcc's code may run it more or less often.
  TwoSpaces,
  RemoteAtomic,
  LeavesLoop,
  AfterCall,
  SharedTableReading,
  StoredValueKept,
  Hoisted,
  CarriedOver,
  Speculated,
  UnevenStructure,
  UnchangedFields,
  LeftInLoop,
  KeptInArms,
  Sunk,
  LoadedForRemainder,
  CopiedToStack,
  NarrowAtomic,
  Rematerialized,
  CompilersDiffer,
  OutOfStep,
  Local,

  // An array may hold something else. Each has its name.
  KernelChangesData,
  DataChangesBetweenLaunches,
  DataIsOneDraw,
  DataFromAssumptions,
  DataRecorded,
  DataSampled, // number: the bytes that were kept

  // Something was chosen for it.
  LoopEndsOnData,      // loop
  LoopEndsOnDataAlone, // loop
  LoopCoversTiles,     // loop, number
  SwapLoop,            // loop, number
  GuardOnData,
  CallOnData,
  GuardOnOneValue, // number
  LoadedPointer,
  Segments,       // name, number
  UnknownTexture, // number
  BoxOnData,

  // The model is approximate.
  RandomData,
  AddressOnData,
  AlignmentOnData,
  Sampled,
  SampledOnData,
  SampledCopy,
  Filtered,
  BoxAtEdge,
  Retries,
  FragmentsOfLaterGpus,
  AtomicsOfLaterGpus,
  HalfOfRow,
  PrefetchHint, // number
  SpillsCounted,
  SpillsEstimated,

  // The kernel was run on its data. The first two have the number of blocks.
  ExecutedSample,
  ExecutedWhole,
  ExecutedFirstWarps,
  IterationsExecuted, // loop, number
  OrderOfThreads,
  DataFromRepeatedLaunch, // name
  // It was tried.
  ExecutionTooLong, // number: the budget
  BarrierNeverReached,
};

struct Reason {
  Why why = Why::None;
  std::string name = {};
  uint64_t number = 0;
  size_t loop = 0; // into Kernel::loops

  explicit operator bool() const { return why != Why::None; }
  friend bool operator==(const Reason &, const Reason &) = default;
};

} // namespace warplint
