// Requests and transactions of every access of a launch: a census of its warps, priced by the
// rules.
#pragma once

#include "models/requests/AccessPrediction.h"
#include "models/requests/BoundKernel.h"

namespace warplint {

// One for each of the kernel's accesses.
std::vector<AccessPrediction> predictRequests(const BoundKernel &bound);

// Where the compiler may make another instruction of it, or the GPU price that otherwise.
std::vector<Reason> doubtsAboutMachine(const Access &access, const RequestRules &rules,
                                       const LaneAddresses &example);

// A float's atomic in shared memory is a loop around a compare-and-swap. Adds the attempts that
// fail because other warps of the block have added to the same words.
void addRetriesOfOtherWarps(const BoundKernel &bound, const BoundAccess &member, RequestCost &cost);

// AsyncCopies.cpp. The wavefronts and sectors of a cp.async, which follow from the addresses at
// both of its ends.
//
// Corrects the counts that each end has on its own. The global one is at `first` in
// BoundKernel::accesses, and the shared one follows it.
void joinAsyncCopy(const BoundKernel &bound, size_t first, AccessPrediction &global,
                   AccessPrediction &shared);

} // namespace warplint
