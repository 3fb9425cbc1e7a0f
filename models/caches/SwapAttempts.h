// How often threads repeat a compare-and-swap, because another thread changed the word first.
#pragma once

#include "models/caches/Occupancy.h"
#include "models/caches/TimeModel.h"
#include "models/requests/AccessPrediction.h"
#include "models/requests/BoundKernel.h"

namespace warplint {

// From a prediction in which each swap succeeded at once. Has only the loops that need more.
SwapAttempts attemptsOf(const BoundKernel &bound, const std::vector<AccessPrediction> &accesses,
                        const Occupancy &occupancy, const Duration &duration);

} // namespace warplint
