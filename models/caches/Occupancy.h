// How many blocks share an SM, and how much of its unified cache is left to L1.
#pragma once

#include "models/kernel/Launch.h"

namespace warplint {

// What keeps another block off an SM.
enum class OccupancyLimit : uint8_t { Warps, Blocks, SharedMemory, Registers, Grid };
std::string_view nameOf(OccupancyLimit limit);

struct Occupancy {
  unsigned registersPerThread = 0; // an estimate, unless ptxas has said
  uint64_t blocksPerSm = 1;        // that fit at once
  uint64_t carveOutBytes = 0;
  uint64_t l1Bytes = 0;
  uint64_t activeSms = 1;
  uint64_t blocksPerWave = 1;
  double waves = 1; // with the last one's fraction
  OccupancyLimit limit = OccupancyLimit::Warps;
};

// That ptxas may give a thread: by the GPU, the flags and the kernel's bounds.
unsigned mostRegistersOf(const Kernel &kernel, const Gpu &gpu);
// The most with which an SM holds so many warps.
unsigned registersFor(uint64_t warps, const Gpu &gpu);
// The counts that an estimate may stand for, at the ends of its error, if they let an SM hold
// another number of blocks. None if the compiler has said.
std::vector<unsigned> otherLikelyRegisters(const Kernel &kernel, const Launch &launch,
                                           const Gpu &gpu);

Occupancy occupancyOf(const Kernel &kernel, const Launch &launch, const Gpu &gpu);

} // namespace warplint
