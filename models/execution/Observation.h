// What running some blocks of a launch has shown, scaled to all of them.
#pragma once

#include "models/execution/ExecutionState.h"
#include "models/requests/AccessPrediction.h"
#include "models/requests/Faults.h"

namespace warplint {

struct ObservedAccess {
  RequestCost cost = {};
  LaneAddresses example = {};
  bool lanesMove = false; // against each other, from one request to the next
};

// How often one block of the kernel's code is run.
struct BlockVisits {
  double byWarps = 0;
  double byLanes = 0;
  double bySlowestWarps = 0; // one of each block of threads
  double inLongestBlock = 0; // by its slowest warp
};

// The requests of one warp that pass L1, in their order.
struct TracedRequest {
  size_t access = 0;
  LaneAddresses lanes = {};
};
using WarpTrace = std::vector<TracedRequest>;
using BlockTrace = std::vector<WarpTrace>;

struct Observation {
  uint64_t blocks = 0; // that were run
  Reason doubt = {};   // about their data; or why there are none
  std::set<std::string> lackingContents = {};
  // For each of Kernel::accesses, if the closed form leaves it open and all its requests were
  // known.
  std::vector<std::optional<ObservedAccess>> accesses = {};
  std::vector<std::optional<BlockVisits>> visits = {}; // of the blocks that were never skipped
  double longestBlockShare = 0;                        // of all instructions
  std::vector<Fault> faults = {};
  std::vector<BlockTrace> traces = {};
};

// Which accesses the closed form leaves open, so that running the kernel may tell more.
std::vector<bool> openAccessesOf(const BoundKernel &bound,
                                 const std::vector<AccessPrediction> &predictions);

// Null if nothing is open.
std::optional<Observation> observe(const BoundKernel &bound,
                                   const std::vector<AccessPrediction> &predictions,
                                   uint64_t budget, const EarlierLaunches *earlier);

// AdoptObservation.cpp. Replaces the counts that it knows better. Returns, for each access that it
// could not see, by how much the iterations of its loop have changed.
std::vector<double> adopt(const Observation &observation, const BoundKernel &bound,
                          std::vector<AccessPrediction> &predictions);

} // namespace warplint
