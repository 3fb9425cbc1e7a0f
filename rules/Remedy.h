// One class for each thing that a finding may advise. What it would gain is found in one of two
// ways:
//
//   apply      turns the kernel and the launch into those that the user would have afterwards. The
//              gain is the difference between two predictions. It returns false if it cannot.
//   estimate   lowers what the launch demands of the GPU's parts, which is quick and rough. It
//              serves where there is no `apply`, and to choose the findings that are worth one.
//
// One with neither is advice alone, and has no gain. driver/fixes/ has source edits for some.
#pragma once

#include "models/base/Fields.h"
#include "models/kernel/SharedLayout.h"
#include "rules/Subject.h"

namespace warplint {

struct Remedied {
  Kernel kernel;
  Launch launch;
  CacheConditions conditions;
  std::reference_wrapper<const Gpu> gpu;
};

namespace remedy {

// For the lanes of a global access, by what keeps them apart.
struct Reorder {
  enum class By : uint8_t {
    Neighbours,
    Consecutive,
    Packing,
    Fields,
    SharedChunks,
    Transposing, // where a chunk must be walked in order
    SharedFragment
  };
  By by;
  static void estimate(Estimate &work) { work.packTightly(); }
};
struct WidenBlock {

  static void estimate(Estimate &work) { work.packTightly(); }
};
struct SwapAxes {
  static void estimate(Estimate &work) { work.packTightly(); }
};
struct TransposeThroughTile {
  static void estimate(Estimate &work) { work.packTightly(); }
};
// It is for all chunks of a launch at once, after each has been shared.
struct WarpPerChunk {
  std::vector<size_t> loops = {}; // that walk them; none if they are unrolled
  bool apply(Remedied &remedied, const Subject &subject) const;
  static void growLaunch(const RuleInput &input, LaunchDemand &work);
};
struct AlignRows {
  unsigned boundary = 0;
  static void estimate(Estimate &work);
};
struct WidenAccesses {
  static constexpr unsigned Elements = 4;
  unsigned elementBytes = 0;
  static void estimate(Estimate &work);
};
// For all adjacent elements that a thread moves in the subject's space.
struct MoveAsVector {
  static bool apply(Remedied &remedied, const Subject &subject);
};
struct InterleaveTables {
  std::vector<size_t> loads; // into Kernel::accesses: one of each table
  bool apply(Remedied &remedied, const Subject &subject) const;
};
struct FillSectors {
  static void estimate(Estimate &work);
};
struct StoreSideBySide {
  static void estimate(Estimate &work);
};

// For banks.
struct RenumberLanes {
  static constexpr bool IsOfOneArray = true;
  bool areSomeIdle = false;
  static void estimate(Estimate &work) { work.removeConflicts(); }
};
// Where no layout has been searched for, or none was found.
struct ChangeLayout {
  static constexpr bool IsOfOneArray = true;
  enum class By : uint8_t { Either, Swizzle, CheapSwizzle, FragmentPitch, MatrixPieces };
  By by;
  int64_t paddedRowBytes = 0; // if that is known to do
  static void estimate(Estimate &work) { work.removeConflicts(); }
};
// Of an array, or of one of its uses if the kernel fills it anew with rows of another length.
struct LayOut {
  static constexpr bool IsOfOneArray = true;
  size_t object = 0;            // into Kernel::objects
  std::vector<size_t> accesses; // into Kernel::accesses
  bool isWholeArray = true;
  uint64_t extent = 0; // in bytes, of a use
  SharedLayout layout;
  bool apply(Remedied &remedied, const Subject &subject) const;
};
struct PairCopies {
  static void estimate(Estimate &work) { work.removeConflicts(); }
};

// For where data is kept.
struct ReduceFirst {
  bool isInBlock = false; // else in the warp
  static void estimate(Estimate &work);
};
// For all stores, or all atomics, that a loop repeats on one element.
struct SumInRegister {
  static bool apply(Remedied &remedied, const Subject &subject);
};
// The threads that differ only in this index become one, which adds their terms first.
struct SumAlongAxis {
  unsigned axis = 1;
  bool apply(Remedied &remedied, const Subject &subject) const;
};
// Each block updates a copy in shared memory, and adds that to the array at its end.
struct UpdateOwnCopy {
  uint64_t bytes = 0;
  bool apply(Remedied &remedied, const Subject &subject) const;
};
struct KeepOnChip {
  enum class By : uint8_t { ConstantIndices, GridConstant, Static, FewerValues };
  By by;
  static void estimate(Estimate &work);
};
// Looser bounds, under which the spilled values get registers and fewer blocks may fit.
struct AllowRegisters {
  unsigned registers = 0;
  bool apply(Remedied &remedied, const Subject &subject) const;
};
// Bounds that ask ptxas for one more block on each SM.
struct LimitRegisters {
  unsigned registers = 0;
  uint64_t blocks = 0;
  bool apply(Remedied &remedied, const Subject &subject) const;
};
struct LeaveConstantMemory {
  std::string array;
  static void estimate(Estimate &work);
};
struct TileForL1 {
  static void estimate(Estimate &work);
};
struct TileForL2 {
  static void estimate(Estimate &work);
};
struct StageInShared {
  static void estimate(Estimate &work);
};
// Or a texture, on a GPU that has no such path.
struct TakeReadOnlyPath {
  static constexpr bool IsOfOneArray = true;
  std::string array;
  static bool apply(Remedied &remedied, const Subject &subject);
};

// For a launch that leaves SMs idle.
struct DivideWork {
  bool hasLoop = false; // that takes any number of blocks
  static void estimate(Estimate &work);
};
struct SplitBlocks {
  uint64_t parts = 1;
  void estimate(Estimate &work) const;
};

struct ShareLoopAmongBlocks {
  size_t loop = 0;
  uint64_t parts = 1;
  bool apply(Remedied &remedied, const Subject &subject) const;
};

// For small blocks.
struct MergeBlocks {
  unsigned axis = 0;
  uint64_t factor = 1;
  bool apply(Remedied &remedied, const Subject &subject) const;
};
// In the same grid, for loops that stride by the block.
struct EnlargeBlocks {
  static constexpr bool MayChangeWork = true;
  uint64_t factor = 1;
  bool apply(Remedied &remedied, const Subject &subject) const;
};

// For idle lanes.
struct ShareLoopAmongLanes {
  static constexpr bool MayChangeWork = true;
  size_t loop = 0;
  bool apply(Remedied &remedied, const Subject &subject) const;
};
struct GroupLikeWork {
  static void estimate(Estimate &work);
};

struct OrderData {
  enum class For : uint8_t { Gather, Table, Search };
  For use = For::Gather;
};
struct GuardIndex {};
struct AlignOffset {};
struct MeasureLarger {};

template <class Kind>
  requires std::is_aggregate_v<Kind>
bool operator==(const Kind &left, const Kind &right) {
  return haveEqualFields(left, right);
}

} // namespace remedy

using Remedy =
    std::variant<remedy::Reorder, remedy::WidenBlock, remedy::SwapAxes,
                 remedy::TransposeThroughTile, remedy::WarpPerChunk, remedy::AlignRows,
                 remedy::WidenAccesses, remedy::FillSectors, remedy::StoreSideBySide,
                 remedy::RenumberLanes, remedy::ChangeLayout, remedy::LayOut, remedy::PairCopies,
                 remedy::ReduceFirst, remedy::KeepOnChip, remedy::LeaveConstantMemory,
                 remedy::TileForL1, remedy::TileForL2, remedy::StageInShared,
                 remedy::TakeReadOnlyPath, remedy::DivideWork, remedy::SplitBlocks,
                 remedy::OrderData, remedy::GuardIndex, remedy::AlignOffset, remedy::MeasureLarger,
                 remedy::MoveAsVector, remedy::InterleaveTables, remedy::SumInRegister,
                 remedy::SumAlongAxis, remedy::UpdateOwnCopy, remedy::ShareLoopAmongBlocks,
                 remedy::MergeBlocks, remedy::EnlargeBlocks, remedy::ShareLoopAmongLanes,
                 remedy::GroupLikeWork, remedy::AllowRegisters, remedy::LimitRegisters>;

void estimate(const Remedy &remedy, Estimate work);
double estimatedGain(const Remedy &remedy, const Subject &subject, const RuleInput &input);
// Null if it cannot be applied, or the GPU would refuse the launch afterwards. One that
// `MayChangeWork` fits only if the threads still move the same bytes.
std::optional<double> predictedGain(const Remedy &remedy, const Subject &subject,
                                    const RuleInput &input);

} // namespace warplint
