// Runs a bounded sample of one SM's work through SmCache. L1 hits hang on alignment, guards and the
// interleaving of accesses, for which footprints have no formula.
//
// Resident warps advance in step, a batch of loads at a time. Of a long loop, and of many waves,
// only the first few are run: the later half of those stands for all the rest.
#pragma once

#include "models/caches/Schedule.h"
#include "models/caches/SmCache.h"

namespace warplint {

// For each access. Rounds are those of one SM. `rooms` are those of L2Model::roomOfLines.
std::vector<CacheEvents> sampleSm(const BoundKernel &bound, const Schedule &schedule,
                                  const Occupancy &occupancy, const std::vector<double> &rooms);

// All but the rounds.
std::vector<CacheEvents> scaledToLaunch(const std::vector<CacheEvents> &sampled,
                                        const BoundKernel &bound, const Schedule &schedule);

} // namespace warplint
