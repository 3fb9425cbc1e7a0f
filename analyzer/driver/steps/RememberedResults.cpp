#include "analyzer/driver/steps/RememberedResults.h"

#include "analyzer/support/storage/Compression.h"
#include "analyzer/support/storage/DiskCache.h"

namespace warplint {
namespace {

// So that an edit can be undone, or a --kernel dropped, at no cost.
constexpr unsigned MostIdleRuns = 8;

Digest digestWithoutPlaces(Kernel kernel) {
  kernel.name = kernel.spelling = {};
  kernel.location = {};
  kernel.indexings = {};
  for (Access &access : kernel.accesses) {
    access.location = {};
    access.inlined = {};
  }
  for (Loop &loop : kernel.loops)
    loop.location = {};
  return digestOf(kernel);
}

Launch withoutPlaces(Launch launch) {
  launch.site = {};
  launch.count = {};
  launch.assumptions = {};
  launch.openInputs = {};
  launch.run = {};
  return launch;
}

} // namespace

RememberedResults::RememberedResults(const Analysis &analysis)
    : cacheKey("results " + buildStamp() + canonicalPath(analysis.file) + save(analysis.gpu)),
      entries(cached<std::map<Digest, Entry>>(DiskCache::open(), cacheKey)
                  .value_or(std::map<Digest, Entry>())) {
  for (auto &[key, entry] : entries)
    ++entry.idleRuns;
  for (const Kernel &kernel : analysis.kernels)
    ownKernels[&kernel];
}

Digest RememberedResults::digestOfKernel(const Kernel &kernel) {
  const auto own = ownKernels.find(&kernel);
  if (own == ownKernels.end())
    return digestWithoutPlaces(kernel);
  if (const std::scoped_lock guard(lock); const std::optional<Digest> known = own->second)
    return *known;
  const Digest digest = digestWithoutPlaces(kernel);
  const std::scoped_lock guard(lock);
  own->second = digest;
  return digest;
}

Digest RememberedResults::digestOfLaunch(const Kernel &kernel, const Launch &launch,
                                         const EarlierLaunches *earlier) {
  std::map<size_t, Digest> writers;
  for (std::set<size_t> left = earlier != nullptr ? writersOf(launch) : std::set<size_t>();
       !left.empty();)
    if (const auto found = earlier->find(left.extract(left.begin()).value());
        found != earlier->end() && !writers.contains(found->first)) {
      writers[found->first] = digestOfLaunch(*found->second.kernel, found->second.launch, nullptr);
      left.merge(writersOf(found->second.launch));
    }
  return digestOf(digestOfKernel(kernel), withoutPlaces(launch), writers);
}

std::optional<ModelResults> RememberedResults::find(const Digest &key) {
  std::unique_lock guard(lock);
  const auto entry = entries.find(key);
  if (entry == entries.end())
    return std::nullopt;
  entry->second.idleRuns = 0;
  guard.unlock(); // an entry's bytes never change
  return llvm::expectedToOptional(load<ModelResults>(expanded(entry->second.packed)));
}

ModelResults RememberedResults::recall(const Kernel &kernel, const Launch &launch,
                                       const CacheConditions &conditions,
                                       const std::function<ModelResults()> &compute) {
  const Digest key =
      digestOf(digestOfLaunch(kernel, launch, conditions.earlier), conditions.hints,
               conditions.inL2, kernel.mayNeedExecution() ? conditions.executionBudget : 0);
  if (std::optional<ModelResults> known = find(key))
    return *std::move(known);
  ModelResults results = compute();
  // Unrolled copies of an access have much the same figures.
  Entry entry{compressed(save(results))};
  const std::scoped_lock guard(lock);
  hasNews |= entries.emplace(key, std::move(entry)).second;
  return results;
}

void RememberedResults::store() {
  const std::optional<DiskCache> cache = hasNews ? DiskCache::open() : std::nullopt;
  if (!cache)
    return;
  std::erase_if(entries, [](const auto &entry) { return entry.second.idleRuns > MostIdleRuns; });
  cache->store(cacheKey, save(entries));
}

} // namespace warplint
