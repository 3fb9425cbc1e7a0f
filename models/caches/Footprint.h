// How much memory some accesses touch over a run of consecutive blocks, in closed form.
//
// An address is a sum of terms, each with a stride and a range of values. Terms whose stride is
// within the reach of the smaller ones lengthen a run of bytes; the others repeat it.
//
//   in + 4*x + 4096*y, with x below 32 and y below 8   is 8 runs of 128 bytes
//
// Terms are taken to be independent, and guards to hold unless they bound a sum of terms or leave
// whole warps out. So a footprint is an upper bound, but for two averages: over the alignments of
// runs, and over the stretch where two patterns overlap.
#pragma once

#include "models/caches/Popularity.h"
#include "models/caches/Windows.h"

namespace warplint {

// In bytes, rounded up to whole units of each size.
struct Footprint {
  double bytes = 0;
  double sectors = 0;
  double fetched = 0; // in what one miss brings from DRAM
  double lines = 0;
  double from = 0; // the range of offsets that it lies in
  double to = 0;
};

// The accesses that read, or that write, one allocation.
struct Stream {
  size_t allocation = 0; // into BoundKernel::allocations
  bool writes = false;
  bool isRandom = false; // an address depends on data
  std::vector<size_t> accesses = {};
  std::vector<Footprint> footprints = {}; // for each window
  // A persistent block takes tile after tile in the outer of two loops. A round is one of those, by
  // each block of a wave.
  double rounds = 1;
  Footprint ofOneRound = {};
  bool driftsApart = false; // each block draws its own indices, so none is in step with another
  std::optional<Popularity> popularity = {}; // of a search
  // For each window, the part of `fetched` that its blocks also write, if the writes come first.
  std::vector<double> writtenFirst = {};
};

// Local memory, whose layout is the hardware's, has no stream.
std::vector<Stream> streamsOf(const BoundKernel &bound, const Schedule &schedule,
                              const std::vector<Window> &windows, const Window &wave);

} // namespace warplint
