// The models' results for one file on one GPU, kept between runs. They are found by what a kernel
// does, so an edit costs the kernels that it changes, and not those that it only moves. Like
// instantiations, and probes that repeat a launch, share one.
#pragma once

#include "analyzer/driver/analysis/Analysis.h"
#include "analyzer/support/storage/Archive.h"

#include <mutex>

namespace warplint {

class RememberedResults : public ResultMemory {
public:
  explicit RememberedResults(const Analysis &analysis);

  ModelResults recall(const Kernel &kernel, const Launch &launch, const CacheConditions &conditions,
                      const std::function<ModelResults()> &compute) override;
  // For the next run, if there is anything new.
  void store();

private:
  struct Entry {
    std::string packed;
    unsigned idleRuns = 0; // that stored something since it was last used
  };

  Digest digestOfKernel(const Kernel &kernel);
  // With all the launches whose results it may come to read.
  Digest digestOfLaunch(const Kernel &kernel, const Launch &launch, const EarlierLaunches *earlier);
  std::optional<ModelResults> find(const Digest &key);

  std::string cacheKey;
  std::mutex lock;
  std::map<Digest, Entry> entries;
  std::map<const Kernel *, std::optional<Digest>> ownKernels; // the analysis', which do not change
  bool hasNews = false;
};

} // namespace warplint
