// Gives a launch the contents of the arrays that steer its kernel: the user's, or else the host's.
#pragma once

#include "analyzer/host/launch/Valuation.h"

namespace warplint {

// The arrays whose values reach an address, a guard or a loop.
struct SteeringArrays {
  std::set<size_t> parameters = {};
  std::set<size_t> objects = {};
  std::set<size_t> numbers = {}; // the parameters whose values do, when the kernel is run
  bool followsPointers = false;  // from memory or textures, so that any array may
};

// Of a launch whose results are wanted, those that reach any value that it writes.
SteeringArrays steeringArraysOf(const Kernel &kernel, bool areResultsWanted = false);

// The launch has its arguments and allocations.
void addContents(const LaunchSite &site, const Kernel &kernel, const SteeringArrays &steering,
                 const GivenValues &given, Valuation &values, Launch &launch);

// EarlierLaunches.cpp. Forgets the contents that an earlier launch may have written. The host knows
// which kernels were handed an array, and the device code which of them store to it.
//
// `kernels` has the analyzed kernels by identity. Any other may write whatever it can reach.
void forgetWhatKernelsWrite(const std::map<std::string_view, const Kernel *> &kernels,
                            Workload &workload);

// Tells each layer that a kernel has written which site that was, where one run of one site
// explains it. `kernels` has one for each LaunchSite::kernel.
void findWriters(const std::vector<Kernel> &kernels, Workload &workload);

} // namespace warplint
