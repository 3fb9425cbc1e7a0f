// An Observation, and what its traces have told of the caches.
#pragma once

#include "models/caches/Popularity.h"
#include "models/caches/SmCache.h"

namespace warplint {

struct Schedule;

struct ExecutedLaunch {
  Observation observation; // without its traces
  // One for each access.
  std::vector<std::optional<Popularity>> popularities = {};
  std::vector<CacheEvents> events = {}; // of the traces alone

  bool hasCounted(size_t access) const {
    return observation.blocks > 0 && observation.accesses[access];
  }
  // How often the warps that end last run each block of the code, wave after wave. A launch takes
  // as long as its waves of usual blocks, or as its longest block if that is longer.
  std::vector<double> criticalVisits(const BoundKernel &bound, const Occupancy &occupancy) const;
};

// Runs the traces through an SM's caches, a wave at a time, with its warps taking turns.
std::vector<CacheEvents> replayOnSm(const std::vector<BlockTrace> &traces, const BoundKernel &bound,
                                    const Schedule &schedule, const Occupancy &occupancy,
                                    const std::vector<double> &rooms);

} // namespace warplint
