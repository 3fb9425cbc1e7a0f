// What a launch leaves in one allocation or variable. Its blocks are run only when somebody asks.
//
// A few blocks show how a block's stores move with its place in the grid, and so which one wrote
// an address. Where that fails, or a word may be the work of many, the whole launch is run if the
// budget allows. What is left is unknown.
#pragma once

#include "models/execution/Executor.h"

#include <unordered_set>

namespace warplint {

class LaunchOutput {
public:
  LaunchOutput(const Kernel &kernel, const Launch &launch, size_t allocation,
               ExecutionState &state);

  // As InitialContents::read.
  void read(const LaneValues &offsets, LaneMask lanes, Type type, Lanes &bits);
  // Returns whether all blocks have been run.
  bool runAll();
  // Runs the block that writes there. Returns whether one has.
  bool runWriterOf(uint64_t offset);
  // Returns whether what it has written is of any use.
  bool run(uint64_t block);

  // As the blocks so far have left it. Null if that is unknown.
  std::optional<uint64_t> valueAt(uint64_t offset, Type type);
  bool dependsOnOrder() const { return executor.usesGlobalAtomics(); }

  LaunchMemory::Piece &piece() { return *executor.memory.pieceAt(start); }
  // Each word has one writer, which needs no other.
  bool isWrittenApart() const { return isApart; }

private:
  struct Tiling {
    Dim3 origin = {};
    std::vector<std::pair<uint64_t, uint64_t>> stretches = {}; // that the block there writes
    std::vector<std::pair<int64_t, unsigned>> strides = {};    // with their axes, the longest first
  };

  Tiling findTiling();
  std::optional<uint64_t> writerOf(uint64_t offset, const Tiling &tiling) const;
  uint64_t numberOf(const Dim3 &block) const;

  const Kernel &kernel;
  const Launch &launch;
  ExecutionState &state;
  Executor executor;
  uint64_t start;
  bool isApart;
  std::optional<Tiling> tiling;
  std::unordered_set<uint64_t> done; // blocks
  uint64_t work = 0;                 // that they took
  bool hasFailed = false;
};

// Answers ExecutionState::readEarlier for as long as it lives.
class EarlierOutputs {
public:
  EarlierOutputs(const EarlierLaunches *launches, ExecutionState &state);
  EarlierOutputs(const EarlierOutputs &) = delete;
  EarlierOutputs &operator=(const EarlierOutputs &) = delete;
  ~EarlierOutputs() = default;

private:
  std::map<std::pair<size_t, size_t>, LaunchOutput> outputs; // by writer and allocation
};

} // namespace warplint
