// A launch takes as long as its busiest part, and a little longer if another is nearly as busy.
//
// The work is kept apart from its price, so that a rule can ask what a remedy would save: it
// changes a copy of the LaunchDemand, and prices that.
#pragma once

#include "models/gpu/Gpu.h"
#include "models/kernel/Kernel.h"

#include <cmath>

namespace warplint {

class BoundKernel;
struct AccessPrediction;
struct CacheEvents;
struct Occupancy;
struct Schedule;

// What one access asks of each part of the GPU, over the whole launch.
struct Demand {
  double instructions = 0; // with their replays
  double l1Cycles = 0;
  double l2Sectors = 0;
  double l2Lines = 0;
  double l2PartialWrites = 0;
  double l2Atomics = 0;
  double dramBytes = 0;
  double hottestLineNanoseconds = 0; // writes to one line go one after the other
  double waitNanoseconds = 0;        // of one SM's warps
  double waitIfAllHit = 0;           // what is left of that if L1 holds everything
  double replayNanoseconds = 0;      // of a warp's own repeats, which it cannot overlap
  double linkReadBytes = 0;          // of mapped host memory
  double linkWriteBytes = 0;
};

// What is left of a launch's work with no idle lane, no unused byte and no byte fetched twice.
struct NeededWork {
  double dramBytes = 0;
  double arithmetic = 0; // instructions of full warps
  PipeWork pipes = {};
  double memoryInstructions = 0;
  double multiplyAdds = 0; // of the tensor cores
};

struct LaunchDemand {
  std::vector<Demand> accesses;  // one for each of Kernel::accesses
  std::vector<bool> startsBatch; // the waits of a batch overlap
  double arithmetic = 0;         // instructions
  double tensorCycles = 0;       // of all SMs together
  PipeWork pipes = {};
  double chainCycles = 0;      // of a block's slowest warp
  double codeInstructions = 0; // that run at all
  double blocks = 1;
  double warps = 1;
  double waves = 1;
  double sms = 1;            // that have blocks
  double movedDramBytes = 0; // a Demand counts those at random places for more
  NeededWork needed = {};
  double longestBlockShare = 0; // of all work, where blocks are known to differ

  double busiestSmShare() const {
    return std::max(longestBlockShare, std::ceil(blocks / sms) / blocks);
  }
};

enum class Bottleneck : uint8_t { L1, L2, Dram, Latency, Arithmetic, Tensor, Link, BlockStarts };
inline constexpr size_t BottleneckCount = 8;
std::string_view nameOf(Bottleneck bottleneck);

struct Duration {
  double nanoseconds = 0;
  double workNanoseconds = 0;                    // without the overhead of launching
  std::array<double, BottleneckCount> busy = {}; // what each part alone would take

  Bottleneck bottleneck() const;
};

LaunchDemand launchDemandOf(const BoundKernel &bound, const Schedule &schedule,
                            const Occupancy &occupancy, const std::vector<CacheEvents> &events);
Duration durationOf(const LaunchDemand &work, const Gpu &gpu);

// How near a launch comes to what the GPU can do. Rates are for each nanosecond.
struct Efficiency {
  double floorNanoseconds = 0; // its needed work at achievable rates, and the overhead of a launch
  double activeLanes = 0;      // the mean over its instructions
  double dramBytesRate = 0;
  double peakDramBytesRate = 0;
  // The threads' arithmetic instructions; or, if the tensor cores are busier, two for each of their
  // multiply-adds. The peak is for the same mix of instructions.
  double operationsRate = 0;
  double peakOperationsRate = 0;
};

Efficiency efficiencyOf(const LaunchDemand &work, const Duration &duration, const Gpu &gpu);

} // namespace warplint
