// Puts numbers into a launch site: the source's, then the user's, and for the rest large, aligned
// sizes that are consistent with the grid. Each choice is recorded in Launch::assumptions.
#pragma once

#include "analyzer/host/workload/LaunchOptions.h"

namespace warplint {

struct ResolvedLaunch {
  Launch launch;
  // The same launch under other plausible assumptions. A warning must hold in all of them.
  std::function<std::vector<Launch>()> probes;
};

// The launch may be impossible, if that is what the source or the user says.
ResolvedLaunch resolveLaunch(const LaunchSite &site, const Kernel &kernel, const Workload &workload,
                             const LaunchOptions &options, const Gpu &gpu,
                             bool areResultsWanted = false);

} // namespace warplint
