// Runs a launch before and after an edit of its kernel, and compares what both write.
#pragma once

#include "models/kernel/Launch.h"

namespace warplint {

struct KernelLaunch {
  const Kernel &kernel;
  const Launch &launch;
};

// True if some sampled block gives a word another value. Arrays whose contents are unknown get
// seeded ones. If `mayRoundOtherwise`, as a sum in another order does, a function that we do not
// model gives nothing to compare.
bool writeOtherValues(KernelLaunch before, KernelLaunch after, bool mayRoundOtherwise);

} // namespace warplint
