// A prediction for a hand-made kernel, as the tests of the cache models read it.
#pragma once

#include "tests/models/HandMade.h"

namespace warplint::test {

struct Outcome {
  Outcome(const HandMade &made, const Launch &launch, const CacheConditions &conditions = {},
          std::string_view gpu = "h100")
      : prediction(predict(made.kernel, launch, knownGpu(gpu), conditions)),
        total(prediction.totalThroughL1(made.kernel)), caches(prediction.caches) {}

  double l1HitRate() const { return total.l1HitRate().value_or(-1); }
  double readMiB() const { return total.traffic.dramReadBytes / MiB; }

  Prediction prediction;
  AccessPrediction total;
  CachePrediction caches;
};

inline Launch oneThreadPerFloat(uint64_t mebibytes, uint64_t rows = 1) {
  return {.grid = {mebibytes * 1024, rows, 1}, .block = {256, 1, 1}};
}

} // namespace warplint::test
