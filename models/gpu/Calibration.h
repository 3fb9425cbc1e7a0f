// The constants of the cache and time models that come from measurement and not from a document.
//
// The defaults are an H100's, and the kernels named are in test-inputs/measured/. "Fitted" marks a
// value that no launch shows directly, and that was chosen to bring the named ones close. A GPU
// description file can override each; docs/gpus.md has the keys, and `./dev calibrate` refits them.
#pragma once

#include <algorithm>

namespace warplint {

// A share that falls linearly from 1 to 0 as a distance grows.
struct Fade {
  double start; // 1 up to here
  double end;   // 0 from here on

  constexpr double survival(double distance) const {
    return std::clamp((end - distance) / (end - start), 0.0, 1.0);
  }
  constexpr double middle() const { return (start + end) / 2; }
};

struct OccupancyCalibration {
  // What ptxas needs beside the live values. A guess: the measured launches fit 0 no worse.
  unsigned spareRegisters = 4;
  // launch__registers_per_thread of small kernels, such as `scaleInPlace`.
  unsigned fewestRegisters = 16;
  // The estimate is off by less than this share for seven public kernels in ten.
  double registerError = 0.25;
  // Fitted to launch__shared_mem_config_size: the driver's carve-out has room for this many times
  // the blocks' shared memory, with some more for each block, but only up to a size.
  double carveOutHeadroom = 1.7;
  unsigned headroomBytesPerBlock = 256;
  unsigned mostBytesWithHeadroom = 164 * 1024;
};

struct ScheduleCalibration {
  // Fitted to the times of `allPairs` and `matvec`: the loads that a thread has registers for.
  unsigned bytesInFlight = 64;
  // Fitted to the times of `matvec` and `matmul`, whose loads overlap over more iterations than the
  // four that nvcc unrolls.
  unsigned mostIterationsAtOnce = 8;
  // Fitted to the L1 hits of `sharedByBlocks`: the share of the first wave's blocks that go to the
  // SMs in turn. It is rounded to quarters.
  double dealtInTurnShare = 0.75;
  // Unrolling by four saves the count, the test and the branch in three iterations of four.
  double savedByUnrolling = 3 * 0.75;
  // Of one lane, at a test of unknown data for one value. Measured programs lie on both sides of
  // it; what matters is that most warps skip.
  unsigned oddsAgainstEquality = 1024;
};

struct L1Calibration {
  // `reread` from 176 to 288 KiB a block: the share of reuses that hit, by the distinct lines in
  // between, in multiples of L1's size. Sets fill unevenly, so hits fade where LRU's would stop.
  Fade capacity = {0.94, 1.27};
  // `rewrite`: for how many lines a store can still join an earlier one. Of 16 nearly all do, and
  // of 64 few.
  unsigned storeBufferLines = 32;
  // Fitted to L2 hits and times of `copy<float3>`, `allFields` and `throughCub`: the two halves of
  // the stores that join, by the lines that their request covers.
  Fade narrowStoreMerging = {2.5, 8};
  Fade wideStoreMerging = {16, 32};
};

// Sizes are in multiples of L2's.
struct L2Calibration {
  // `reread` past L1, and `sweep`: as for L1, with second copies counted in the distance.
  Fade capacity = {1.05, 1.45};
  // `throughScratch` and `lookUpOnStack`: the same for lines that the SM wrote. Stores wait for
  // nothing, so their warps run apart, and true distances spread around those of warps in step.
  Fade writtenLines = {0.85, 3.0};
  // `lookUpOnStack` and `normalizeInPlace`: the share of lines that are still dirty when they are
  // written again, by the lines written since. The rest go to DRAM twice.
  Fade dirtyLines = {0.25, 0.8};
  // `fill<float4>` from 8 to 64 MiB: dirty lines are written back once they take this much, their
  // second copies aside.
  double mostDirty = 0.44;
  // `fill<float>` with a stride, and `interleave`: the share of partly written sectors that still
  // wait for their other bytes, by the lines written since. The rest are completed from DRAM.
  Fade partialSectors = {0.08, 0.22};
  // Fitted to `throughRows`: of the sectors that one warp writes piece by piece, those that do wait
  // for the other warps' stores. The rest are finished by a warp that runs ahead.
  double piecemealShare = 0.65;
  // The launches for `partialSectors`: write misses, in either partition, for each sector so
  // completed.
  double missesPerFill = 0.1;
  // Fitted to the DRAM writes of `channelsLast` and strided `fill<float>`, which are 10 to 30% off
  // without it: how often a completed sector is left dirty, compared with a wholly written one.
  double fillsLeftDirty = 0.25;
  // `sharedByBlocks`: the share of the reads that neighbouring blocks have in common which merge on
  // the way to a partitioned L2, and how it falls with the distance between the blocks' numbers.
  double mergedReadShare = 0.45;
  Fade mergingBlocks = {4, 20};
  // Fitted to the L2 hits of `matmul`: blocks with no barrier drift apart, and their reads stop
  // merging, if a warp makes this many requests.
  double requestsBeforeDrift = 200;
  // products.cu: blocks that start together stay in step, and an SM's older ones run ahead of them.
  // With barriers, such a group has one block on each SM. Without, `plain` showed from one to two.
  double blocksInStepPerSm = 1.3;
  // `rewrite`: of the few lines that all blocks write, those that share a slice of L2.
  double linesOnBusiestSlice = 3;
  // stencils.cu: requests count as whole lines, and so may merge, up to so many times the fewest.
  double wholeLinesTolerance = 1.1;
  // By how much a sampled count of the bytes written may fall short of whole sectors.
  double samplingError = 0.1;
};

// Where the closed form of a footprint takes one shape for another.
struct FootprintCalibration {
  // A gather is a stream of its own below this share of the regular reads of its array.
  double minorGatherShare = 1.0 / 16;
  // stencils.cu: rows that fill this much of their planes are taken to fill them.
  double nearlyFullShare = 0.8;
  // A guard that lets this share of the warps pass is taken to let all.
  double nearlyAllShare = 0.9;
};

// pipes.cu: the cycles until an instruction's result can be used.
struct LatencyCalibration {
  double arithmetic = 4;
  double doubles = 8;
  double conversion = 18;
  double shuffle = 24;
  double barrier = 12;
  double branch = 12;
  double sharedLoad = 28;  // `exchange`, less its barriers
  double heapCall = 23000; // `allocate` and `release`, in one thread
  double heapTurn = 340;   // and for each further one, as they take turns: from 260 to 440
  // Divisions and library functions are sequences. They take so many times their cycles on an H100.
  double sequenceFactor = 1;
};

// Times are in nanoseconds.
struct TimeCalibration {
  // The GPU that the rest was measured on. Another is taken to need as many cycles, and to have as
  // much L2 bandwidth for each SM.
  double measuredGigahertz = 1.98;
  double measuredSms = 132;

  // Fitted to the launches of under 10 microseconds, such as `sharedGroups`.
  double launchOverhead = 2400;
  double blockStart = 0.58; // `increment<char>`: the work distributor serves all SMs
  // shapes.cu: from an average warp's end to its successor's start, in a block of 8 warps.
  double blockTurnaround = 300;
  // `reread`, `pointerWalk` and `chase`: the wait for a batch of loads, by where it hits.
  double l1Latency = 30;
  double l2Latency = 185;
  double dramLatency = 420;
  // A hit in a separate texture cache, as a share of a miss: 261 against 499 cycles on a GT200, in
  // "Demystifying GPU Microarchitecture through Microbenchmarking" (ISPASS 2010).
  double textureHitLatencyShare = 0.5;

  double dramEfficiency = 0.92;        // `sweep`: of the peak bandwidth
  double l2SectorsPerNanosecond = 300; // stencils.cu
  double l2WriteCost = 1.7;       // in reads: half of all writes cross to the other partition too
  double scatteredDramCost = 1.3; // `gather`: of a byte at a random place, for its page misses
  double l2LinesPerNanosecond = 135;        // `gather`
  double l2PartialWritesPerNanosecond = 70; // `scatter`
  // `interleaveBytes` and `writeFields`: the share of that time which a line's sectors have in
  // common.
  double lineShareOfPartialWrite = 0.42;
  double writeToOneLine = 0.83;         // `rereadPerGridRow`
  double atomicOnOneLine = 1.8;         // `accumulate`
  double integerAtomicOnOneLine = 0.73; // `addIntegers`, `keepLeast`, `swapIfEqual`
  // retries.cu: from one successful compare-and-swap on a word to the next, and the attempts that a
  // thread needs for each other one that adds to its word. That was from 0.15 to 0.5.
  double swapRoundTrip = 310;
  double attemptsPerContender = 0.25;
  // `sumInShared`: the same loop in shared memory, from one attempt of a warp to its next.
  double sharedSwapRoundTrip = 48;
  // `sumInRow`: ptxas makes a load and a swap of a 16-bit atomic, and two lanes share each word.
  double narrowAtomicCost = 4;
  // `straightCode`: in nanoseconds for each instruction that an SM meets for the first time.
  double instructionFetch = 1.45;

  // Fitted to `alongRows` and `matvec`: from a memory instruction of a warp to its next one.
  double cyclesPerDependentInstruction = 2;
  // Fitted to stencils.cu: a sector that missed is written into L1's banks.
  double cyclesPerFilledSector = 0.4;
  // `exchange`: an SM lets one warp after another through a barrier.
  double cyclesPerWarpAtBarrier = 2.1;
  // `constantTable`: for each address of a request after the first.
  double cyclesPerConstantAddress = 2.5;
  // `readNeighbour`: for each wavefront in another block's shared memory.
  double cyclesPerRemoteWavefront = 3.4;
  // `multiply` and `multiplyInGroups`: of the tensor cores' peak at the boost clock.
  double tensorEfficiency = 0.9;
  // Fitted to the times of `fivePoint`, `matmul` and `neighboursPastL1`: the norm that combines the
  // parts' times. 1 adds them up, and a large one takes the longest alone.
  double norm = 3;
  // `multiplyWords`: the same for an SM's schedulers and pipes.
  double pipeNorm = 4;
};

// host_calls.cu, on an H200 behind PCIe 5. Times are in nanoseconds on the host's clock, and rates
// in bytes a nanosecond. All but the first depend on the host more than on the GPU.
struct RunCalibration {
  double linkEfficiency = 0.88; // of the link's peak, for pinned memory
  double pageableRate = 10;     // the driver copies it through a pinned buffer; from 7 to 14
  double faultRate = 8;         // of managed memory that a kernel touches first
  double pinningRate = 1.65;    // of cudaMallocHost and cudaFreeHost together
  double blockingCopy = 7000;
  double queuedCopy = 2300;
  double fill = 1000;
  double launch = 3800;      // from one to the next, where the kernels are short
  double graphNode = 780;    // the same within a graph
  double wait = 6500;        // that cudaDeviceSynchronize adds to a launch
  double allocation = 90000; // cudaMalloc and cudaFree together, up to 256 MiB within a factor of 2
  double pinning = 1e6;      // the same for pinned memory, beside its rate
};

struct Calibration {
  OccupancyCalibration occupancy;
  ScheduleCalibration schedule;
  L1Calibration l1;
  L2Calibration l2;
  FootprintCalibration footprint;
  LatencyCalibration latency;
  TimeCalibration time;
  RunCalibration run;
};

} // namespace warplint
