// What the profiler will say of one launch.
#pragma once

#include "models/Metric.h"
#include "models/caches/ExecutedLaunch.h"
#include "models/caches/L2Contents.h"
#include "models/caches/Occupancy.h"
#include "models/caches/TimeModel.h"
#include "models/requests/BoundKernel.h"

namespace warplint {

struct CachePrediction {
  Occupancy occupancy;
  LaunchDemand demand;
  Duration duration;
  L2Contents foundInL2;
  L2Contents leftInL2;
  Basis basis = Basis::Estimated;
  std::optional<ExecutedLaunch> executed = {}; // if that was tried

  bool restsOnExecution() const { return executed && executed->observation.blocks > 0; }
};

struct Prediction {
  std::vector<SourceAccess> accesses; // in the order of the source
  CachePrediction caches = {};
  std::vector<Metric> metrics = {};

  // The sum of the accesses that are neither shared nor constant. Bulk copies go past L1, and
  // add only their traffic behind it.
  AccessPrediction totalThroughL1(const Kernel &kernel) const;
};

// The costly part of a prediction. It depends on no name of the kernel and no place in the source.
struct ModelResults {
  std::vector<AccessPrediction> accesses; // one for each of Kernel::accesses
  CachePrediction caches = {};
};

class ResultMemory;

// A changed kernel or launch cannot be run. So its figures are those of the closed form, each
// multiplied by what running the original has made of the original's.
struct Rescaling {
  ModelResults closed;
  ModelResults executed;

  // Rescaling.cpp. The same, but each request is as the closed form has it.
  Rescaling ofFrequenciesAlone() const;
  void applyTo(ModelResults &results, const Gpu &gpu) const;
};

// What the caches depend on, beyond the launch.
struct CacheConditions {
  LoadHints hints = {};
  L2Contents inL2 = {}; // empty, as under the profiler, unless L2 is kept warm
  ResultMemory *memory = nullptr;

  // In operations, for running the kernel where the closed form gives up. 0 if it is not to be.
  uint64_t executionBudget = 0;
  const EarlierLaunches *earlier = nullptr;
  const ExecutedLaunch *executed = nullptr; // by an earlier prediction, which saves doing it again
  std::shared_ptr<const Rescaling> rescaling = nullptr;
};

// Knows what the models gave before for the same input.
class ResultMemory {
public:
  virtual ~ResultMemory() = default;
  virtual ModelResults recall(const Kernel &kernel, const Launch &launch,
                              const CacheConditions &conditions,
                              const std::function<ModelResults()> &compute) = 0;
};

Prediction predict(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                   const CacheConditions &conditions = {});

// The conditions under which to predict changes to a launch that was predicted under these.
CacheConditions forChangesTo(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                             const Prediction &prediction, CacheConditions conditions);

} // namespace warplint
