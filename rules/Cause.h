// Why a symptom arises, in the terms of the source. Two findings with equal causes and remedies are
// one fault, so a cause does not name the array, which the subject has.
#pragma once

#include "models/base/Fields.h"
#include "models/kernel/Launch.h"

namespace warplint {

// How far the address moves from one lane to the next.
struct LaneStep {
  int64_t bytes = 0;
  std::optional<Expr> alongX = {}; // as the source has it, if it is the same for all threads
  bool isInElements = false;       // `alongX` is; else it is in bytes

  friend bool operator==(const LaneStep &, const LaneStep &) = default;
};

namespace cause {

struct Usual {}; // the one that its symptom has

// How lanes lie in global memory.
struct Dense {};
struct Scattered {};
struct FragmentRows {};
struct IdleLanes {
  int active = 0;
};
struct NarrowBlock {
  unsigned elementBytes = 0;
};
struct Strided {
  LaneStep step;
};
struct SwappedAxes {
  LaneStep step;
};
struct ChunkPerThread {
  LaneStep step;
  bool isUnrolled = false;   // the loop that walks the chunk
  std::string variable = {}; // of that loop, if it has one
};
struct ArrayOfStructures {
  std::string structure;
  int64_t bytes = 0;
};
struct StartsPastBoundary {
  uint64_t bytes = 0;
  unsigned boundary = 0;
};
struct FillsPart {
  double bytesOfSector = 0;
};
struct WholeGroups {}; // of sectors come with a miss
struct BypassesL1 {};

// How they lie in banks.
struct SameBank {};
struct FragmentBanks {};
struct MatrixBanks {
  std::optional<int64_t> strideBytes = {};
};
struct ChangingDistance {
  std::string variable;
};

// What an index is made of.
struct VariableIndex {
  std::optional<Expr> value = {};
};
struct LoadedIndex {
  std::string load = {};
};
struct CopiedParameter {};
struct CopiedInitializer {};

// Why one element is updated again and again.
struct SameInLoop {
  size_t loop = 0; // into Kernel::loops
};
struct SameAlongAxis {
  unsigned axis = 1;
};
struct SmallTarget {
  uint64_t bytes = 0;
};

struct FewLanesInLoop {
  size_t loop = 0;
  double lanes = 0;
};

struct FirstFault {
  Dim3 block;
  Dim3 thread;
  int64_t offset = 0;
  std::optional<uint64_t> allocationBytes = {}; // if it is outside
};

template <class Kind>
  requires std::is_aggregate_v<Kind>
bool operator==(const Kind &left, const Kind &right) {
  return haveEqualFields(left, right);
}

} // namespace cause

using Cause =
    std::variant<cause::Usual, cause::Dense, cause::Scattered, cause::FragmentRows,
                 cause::IdleLanes, cause::NarrowBlock, cause::Strided, cause::SwappedAxes,
                 cause::ChunkPerThread, cause::ArrayOfStructures, cause::StartsPastBoundary,
                 cause::FillsPart, cause::WholeGroups, cause::BypassesL1, cause::SameBank,
                 cause::FragmentBanks, cause::MatrixBanks, cause::ChangingDistance,
                 cause::VariableIndex, cause::LoadedIndex, cause::CopiedParameter,
                 cause::CopiedInitializer, cause::FirstFault, cause::SameInLoop,
                 cause::SameAlongAxis, cause::SmallTarget, cause::FewLanesInLoop>;

} // namespace warplint
