// What one IR instruction becomes in nvcc's code.
#pragma once

#include "analyzer/device/Calls.h"
#include "models/gpu/Calibration.h"
#include "models/kernel/Kernel.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instruction.h>

namespace warplint {

struct OperationCost {
  double instructions = 0;
  // Among those:
  double doubles = 0;
  double special = 0;
  double logic = 0;

  // Until its result can be used: one of the GPU's latencies with these cycles added or, for a
  // sequence, these cycles as an H100 takes them.
  double cycles = 0;
  double LatencyCalibration::*latency = nullptr;
  double products = 0; // as in PipeWork

  double cyclesOn(const LatencyCalibration &gpu) const {
    return latency != nullptr ? gpu.*latency + cycles : gpu.sequenceFactor * cycles;
  }
  bool isShuffle() const { return latency == &LatencyCalibration::shuffle; }
  bool isBarrier() const { return latency == &LatencyCalibration::barrier; }
  bool isHeapCall() const { return latency == &LatencyCalibration::heapCall; }
  // A long sequence holds a branch to a slow path, and the compiler overlaps nothing with that.
  bool branches() const { return cycles >= 55; }
};

// Memory instructions are counted once their widths are settled, and cost nothing here.
OperationCost costOf(const llvm::Instruction &instruction);

// ArithmeticCost.cpp. Rough costs of IR on the GPU, for the occupancy and time models.
//
// See stretchFrom.
using Stretch = llvm::SmallVector<const llvm::BasicBlock *, 1>;
// `copies` of a loop's only stretch overlap, where nvcc unrolls it.
void addCostOf(const Stretch &stretch, unsigned copies, const LatencyCalibration &latencies,
               Arithmetic &part);

// The 32-bit values that one iteration hands to the next.
unsigned carriedWords(const llvm::Loop &loop);
// The most 32-bit values that are live at once, with the instructions in the order that they have.
unsigned mostLiveWords(const llvm::Function &function, const llvm::LoopInfo &loops,
                       const CallRegions &calls);

} // namespace warplint
