#include "models/Prediction.h"

#include "models/ProfilerMetrics.h"
#include "models/base/Assert.h"
#include "models/base/Fields.h"
#include "models/caches/L2Model.h"
#include "models/caches/SmSample.h"
#include "models/caches/SwapAttempts.h"
#include "models/requests/RequestModel.h"

namespace warplint {
namespace {

std::vector<SourceAccess> groupBySource(const Kernel &kernel,
                                        const std::vector<AccessPrediction> &all) {
  // On one line, loads come before stores, as they run. Each call of a function has its own
  // accesses, whatever lies between a helper's call and the instruction.
  using Key = std::tuple<bool, std::string, unsigned, Operation, unsigned, Location,
                         std::vector<Call>, Space, std::string, unsigned, bool>;
  std::map<Key, std::vector<size_t>> groups;
  for (size_t index = 0; index < all.size(); ++index) {
    const Access &access = kernel.accesses[index];
    if (access.isRestOfCall() && all[index].basis != Basis::Unknown)
      continue; // it never runs
    const auto &[file, line, column] = access.place();
    const auto outerCalls = std::span(access.inlined.calls).subspan(access.inlined.helpers);
    groups[{file != kernel.location.file,
            file,
            line,
            access.operation,
            column,
            access.location,
            {outerCalls.begin(), outerCalls.end()},
            access.space,
            access.objectName(),
            access.bytes,
            all[index].basis == Basis::Unknown}]
        .push_back(index);
  }
  std::vector<SourceAccess> accesses;
  accesses.reserve(groups.size());
  for (const auto &[key, copies] : groups) {
    SourceAccess &source = accesses.emplace_back(copies);
    for (const size_t copy : copies)
      source.total.add(all[copy]);
  }
  return accesses;
}

// Before Fermi, whatever leaves the SM goes to DRAM.
void predictWithoutL2(const BoundKernel &bound, const std::vector<CacheEvents> &events,
                      std::vector<AccessPrediction> &accesses) {
  for (size_t index = 0; index < accesses.size(); ++index) {
    AccessPrediction &prediction = accesses[index];
    const Access &access = bound.accesses[index].access;
    const double bytes = prediction.path == Path::Texture ? events[index].l2Sectors * SectorBytes
                                                          : prediction.cost.bytesMoved;
    (access.writes() ? prediction.traffic.dramWriteBytes : prediction.traffic.dramReadBytes) =
        bytes;
    prediction.traffic.unusedBytes =
        std::max(0.0, prediction.traffic.dramReadBytes - prediction.cost.lanes * access.bytes);
  }
}

// No count is negative, and no part exceeds its whole.
bool isConsistent(const AccessPrediction &prediction) {
  const Traffic &traffic = prediction.traffic;
  const auto areCounts = [](auto... counts) { return (isAtMost(0, counts) && ...); };
  return std::apply(areCounts, fieldsOf(prediction.cost)) &&
         std::apply(areCounts, fieldsOf(traffic)) &&
         isAtMost(traffic.l1Hits, prediction.cost.lookups) &&
         isAtMost(traffic.hitsInRequest + traffic.hitsFromOwnWarp + traffic.hitsFromOwnBlock,
                  traffic.l1Hits) &&
         isAtMost(traffic.l2ReadHits, traffic.l2Reads) &&
         isAtMost(traffic.farReadHits, traffic.farReads) &&
         isAtMost(traffic.l2WriteMisses, traffic.l2Writes) &&
         isAtMost(traffic.unusedBytes + traffic.refetchBytes + traffic.fillBytes,
                  traffic.dramReadBytes);
}

// The sample of L1 follows the closed form. What was executed has its own events, and its slowest
// warps tell the rounds.
void adoptEvents(const ExecutedLaunch &executed, const std::vector<double> &growths,
                 const BoundKernel &bound, const Schedule &schedule, const Occupancy &occupancy,
                 std::vector<CacheEvents> &sampled) {
  const std::vector<double> visits = executed.criticalVisits(bound, occupancy);
  for (size_t index = 0; index < sampled.size(); ++index) {
    CacheEvents &events = sampled[index];
    const BoundAccess &member = bound.accesses[index];
    double rounds = events.rounds * growths[index];
    if (const std::optional<AccessSite> &site = member.access.site;
        site && executed.hasCounted(index)) {
      events = executed.events[index];
      rounds = visits[bound.kernel.code.siteBlocks[site->number]] /
               (member.loops.empty() ? 1 : schedule.loops[member.loops.back()].iterationsAtOnce);
    }
    // One that no trace has met is taken to miss.
    events.missingRounds =
        events.rounds > 0 ? rounds * events.missingRounds / events.rounds : rounds;
    events.rounds = rounds;
  }
}

// Takes the traces out of an observation, and keeps what they tell of searches.
std::vector<BlockTrace> takeTraces(ExecutedLaunch &executed, const BoundKernel &bound) {
  std::vector<BlockTrace> traces = std::exchange(executed.observation.traces, {});
  for (size_t index = executed.popularities.size(); index < bound.accesses.size(); ++index)
    executed.popularities.push_back(
        executed.hasCounted(index) ? Popularity::of(index, bound, traces) : std::nullopt);
  return traces;
}

CachePrediction predictCaches(const BoundKernel &bound, const L2Contents &inL2,
                              std::optional<ExecutedLaunch> tried,
                              std::vector<AccessPrediction> &accesses) {
  CachePrediction caches;
  caches.foundInL2 = inL2;
  caches.occupancy = occupancyOf(bound.kernel, bound.launch, bound.gpu);
  const std::vector<AccessPrediction> closed = tried ? accesses : std::vector<AccessPrediction>();
  const std::vector<double> growths =
      tried ? adopt(tried->observation, bound, accesses) : std::vector<double>();
  ExecutedLaunch *executed = tried && tried->observation.blocks > 0 ? &*tried : nullptr;
  const std::vector<BlockTrace> traces =
      executed != nullptr ? takeTraces(*executed, bound) : std::vector<BlockTrace>();
  const Schedule schedule(bound, accesses, executed);
  L2Model l2(bound, schedule, caches.occupancy);
  const std::vector<double> rooms = l2.roomOfLines();
  std::vector<CacheEvents> events = sampleSm(
      bound, executed != nullptr ? Schedule(bound, closed) : schedule, caches.occupancy, rooms);
  if (executed != nullptr && executed->events.empty())
    executed->events = replayOnSm(traces, bound, schedule, caches.occupancy, rooms);
  if (executed != nullptr)
    adoptEvents(*executed, growths, bound, schedule, caches.occupancy, events);
  events = scaledToLaunch(events, bound, schedule);
  if (bound.gpu.hasL2())
    caches.leftInL2 = l2.predict(events, inL2, accesses);
  else
    predictWithoutL2(bound, events, accesses);
  caches.basis = bound.launch.gridOrigin == Origin::Assumed ? Basis::Assumed : Basis::Estimated;
  for (size_t index = 0; index < accesses.size(); ++index) {
    Traffic &traffic = accesses[index].traffic;
    traffic.l1Hits = events[index].l1Hits;
    traffic.hitsInRequest = events[index].hitsInRequest;
    traffic.hitsFromOwnWarp = events[index].hitsFromOwnWarp;
    traffic.hitsFromOwnBlock = events[index].hitsFromOwnBlock;
    traffic.evictedSectors = events[index].evictedSectors;
    WARPLINT_ASSERT(isConsistent(accesses[index]));
    caches.basis = std::max(caches.basis, accesses[index].basis);
  }
  caches.demand = launchDemandOf(bound, schedule, caches.occupancy, events);
  caches.duration = durationOf(caches.demand, bound.gpu);
  caches.executed = std::move(tried);
  return caches;
}

// Known data can make a loop too long to follow, or endless where it waits for another thread. An
// estimate without that data says more than no figure.
std::optional<Launch> withoutWhatFails(const BoundKernel &bound,
                                       const std::optional<ExecutedLaunch> &executed,
                                       const std::vector<AccessPrediction> &accesses) {
  std::set<size_t> failing;
  for (size_t index = 0; index < accesses.size(); ++index)
    if (const BoundAccess &member = bound.accesses[index];
        accesses[index].basis == Basis::Unknown && !member.access.unknownReason &&
        !(executed && executed->hasCounted(index)))
      failing.insert(member.data.known.begin(), member.data.known.end());
  if (failing.empty())
    return std::nullopt;
  Launch launch = bound.launch;
  for (const size_t allocation : failing)
    if (allocation < launch.allocations.size())
      launch.allocations[allocation].contents = {};
    else
      launch.variables.erase(allocation - launch.allocations.size());
  return launch;
}

std::optional<ExecutedLaunch> execute(const BoundKernel &bound,
                                      const std::vector<AccessPrediction> &accesses,
                                      const CacheConditions &conditions) {
  if (conditions.executed != nullptr)
    return *conditions.executed;
  std::optional<Observation> seen =
      observe(bound, accesses, conditions.executionBudget, conditions.earlier);
  return seen ? std::optional(ExecutedLaunch{*std::move(seen)}) : std::nullopt;
}

ModelResults runModels(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                       CacheConditions conditions, const SwapAttempts &attempts = {}) {
  const BoundKernel bound(kernel, launch, gpu, conditions.hints, attempts);
  ModelResults results{predictRequests(bound)};
  std::optional<ExecutedLaunch> executed = execute(bound, results.accesses, conditions);
  if (const std::optional<Launch> simpler = withoutWhatFails(bound, executed, results.accesses)) {
    conditions.executed = executed ? &*executed : nullptr;
    return runModels(kernel, *simpler, gpu, conditions);
  }
  results.caches = predictCaches(bound, conditions.inL2, std::move(executed), results.accesses);
  conditions.executed = results.caches.executed ? &*results.caches.executed : nullptr;
  if (!attempts.empty())
    return results;
  if (const SwapAttempts needed =
          attemptsOf(bound, results.accesses, results.caches.occupancy, results.caches.duration);
      !needed.empty())
    return runModels(kernel, launch, gpu, conditions, needed);
  return results;
}

ModelResults resultsOf(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                       const CacheConditions &conditions) {
  const auto compute = [&] { return runModels(kernel, launch, gpu, conditions); };
  return conditions.memory != nullptr
             ? conditions.memory->recall(kernel, launch, conditions, compute)
             : compute();
}

} // namespace

AccessPrediction Prediction::totalThroughL1(const Kernel &kernel) const {
  AccessPrediction total;
  for (const SourceAccess &source : accesses)
    if (const Access &access = kernel.accesses[source.copies[0]]; access.passesL1())
      total.add(access.tile() != nullptr
                    ? AccessPrediction{.basis = source.total.basis, .traffic = source.total.traffic}
                    : source.total);
  return total;
}

Prediction predict(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                   const CacheConditions &conditions) {
  ModelResults results = resultsOf(kernel, launch, gpu, conditions);
  if (conditions.rescaling != nullptr)
    conditions.rescaling->applyTo(results, gpu);
  Prediction prediction{groupBySource(kernel, results.accesses), std::move(results.caches)};
  prediction.metrics = profilerMetrics(kernel, launch, gpu, prediction);
  return prediction;
}

CacheConditions forChangesTo(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                             const Prediction &prediction, CacheConditions conditions) {
  CacheConditions closed{conditions.hints, conditions.inL2, conditions.memory};
  if (const std::optional<ExecutedLaunch> &executed = prediction.caches.executed;
      executed && prediction.caches.restsOnExecution()) {
    conditions.executed = &*executed;
    closed.rescaling = std::make_shared<const Rescaling>(
        resultsOf(kernel, launch, gpu, closed), resultsOf(kernel, launch, gpu, conditions));
  }
  return closed;
}

} // namespace warplint
