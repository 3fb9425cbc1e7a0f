// The shape of a warp's run: how long its loops are, and which loads it issues without waiting.
#pragma once

#include "models/caches/ExecutedLaunch.h"

namespace warplint {

// A warp's lanes lie far apart.
inline bool isScattered(const RequestCost &cost) { return cost.transactions > 2 * cost.ideal; }

struct Schedule {
  Schedule(const BoundKernel &bound, const std::vector<AccessPrediction> &requests,
           const ExecutedLaunch *executed = nullptr);
  Schedule(const BoundKernel &, std::vector<AccessPrediction> &&) = delete;

  struct LoopPace {
    double trips = 1;              // the mean over the warps that enter it
    unsigned iterationsAtOnce = 1; // whose loads go out together
    bool reachesL1 = false;
  };
  const std::vector<AccessPrediction> &requests;
  const ExecutedLaunch *executed; // if the requests have been adopted from it
  std::vector<LoopPace> loops;
  std::vector<bool> reachesL1; // for each access: it is known, runs, and is not shared or constant
  std::vector<bool> startsBatch; // for each access: it waits for the loads before it
  std::vector<bool> isRandom;    // for each access: its addresses are as if drawn at random

  bool hasBarrier = false;
};

} // namespace warplint
