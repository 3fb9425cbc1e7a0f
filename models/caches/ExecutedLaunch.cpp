#include "models/caches/ExecutedLaunch.h"

#include "models/base/Fields.h"
#include "models/caches/Schedule.h"

namespace warplint {
namespace {

using Batch = std::vector<const TracedRequest *>;

// What a warp issues without waiting, the first one last. An unrolled loop has the like loads of
// several iterations in one batch.
std::vector<Batch> batchesOf(std::span<const TracedRequest> trace, const BoundKernel &bound,
                             const Schedule &schedule) {
  std::vector<Batch> batches;
  size_t first = 0; // batch of the iterations that go together
  size_t current = 0;
  unsigned iterations = 0;
  for (size_t index = 0; index < trace.size(); ++index) {
    const size_t access = trace[index].access;
    const size_t before = index > 0 ? trace[index - 1].access : access;
    const std::vector<size_t> &loops = bound.accesses[access].loops;
    const bool staysInLoop = index > 0 && loops == bound.accesses[before].loops;
    if (staysInLoop && access > before) {
      current += schedule.startsBatch[access] ? 1 : 0;
    } else if (staysInLoop && !loops.empty() &&
               iterations < schedule.loops[loops.back()].iterationsAtOnce) {
      current = first;
      ++iterations;
    } else {
      first = current = batches.size();
      iterations = 1;
    }
    batches.resize(std::max(batches.size(), current + 1));
    batches[current].push_back(&trace[index]);
  }
  std::ranges::reverse(batches);
  return batches;
}

// Each warp issues one batch in its turn.
void replayWave(std::span<const BlockTrace> blocks, size_t firstSerial, const BoundKernel &bound,
                const Schedule &schedule, const std::vector<double> &rooms, SmCache &cache,
                std::vector<CacheEvents> &events) {
  struct Turn {
    std::vector<Batch> left;
    SmCache::Issuer warp;
  };
  std::vector<Turn> turns;
  for (size_t block = 0; block < blocks.size(); ++block)
    for (size_t warp = 0; warp < blocks[block].size(); ++warp)
      turns.push_back(
          {batchesOf(blocks[block][warp], bound, schedule),
           {turns.size(), static_cast<uint32_t>((firstSerial + block) * WarpSize + warp)}});
  for (; std::erase_if(turns, [](const Turn &turn) { return turn.left.empty(); }), !turns.empty();
       cache.drainStores())
    for (auto &[left, warp] : turns) {
      for (const TracedRequest *request : left.back()) {
        const auto &[access, lanes] = *request;
        const bool waits =
            cache.issue(bound.accesses[access].access, lanes, warp, rooms[access], events[access]);
        events[access].rounds += 1;
        events[access].missingRounds += waits ? 1 : 0;
      }
      left.pop_back();
    }
}

} // namespace

std::vector<double> ExecutedLaunch::criticalVisits(const BoundKernel &bound,
                                                   const Occupancy &occupancy) const {
  const double blocksInTurn =
      std::ceil(occupancy.waves) / static_cast<double>(volumeOf(bound.launch.grid));
  std::vector<double> usual;
  std::vector<double> longest;
  double lead = 0;
  for (size_t block = 0; block < observation.visits.size(); ++block) {
    const BlockVisits visits = observation.visits[block].value_or(BlockVisits());
    usual.push_back(visits.bySlowestWarps * blocksInTurn);
    longest.push_back(visits.inLongestBlock);
    lead += (longest.back() - usual.back()) *
            bound.kernel.code.blocks[block].cost.value_or(BlockCost()).chainCycles;
  }
  return lead > 0 ? longest : usual;
}

// With fewer blocks than an SM gets, the later half of them stands for the rest, as in SmSample.
std::vector<CacheEvents> replayOnSm(const std::vector<BlockTrace> &traces, const BoundKernel &bound,
                                    const Schedule &schedule, const Occupancy &occupancy,
                                    const std::vector<double> &rooms) {
  const uint64_t blocksPerSm = ceilDiv(volumeOf(bound.launch.grid), occupancy.activeSms);
  const uint64_t resident = std::min(blocksPerSm, occupancy.blocksPerSm);
  const bool isPartial = traces.size() < blocksPerSm;
  const uint64_t wave = std::clamp<uint64_t>(
      traces.size() / (isPartial && resident < blocksPerSm ? 2 : 1), 1, resident);
  const uint64_t earlier = isPartial ? traces.size() / 2 / wave * wave : traces.size();
  std::vector<CacheEvents> total(bound.accesses.size());
  for (size_t first = 0; first < traces.size(); first += blocksPerSm) {
    SmCache cache(bound, static_cast<double>(wave) / static_cast<double>(resident), occupancy);
    const size_t end = std::min<size_t>(first + blocksPerSm, traces.size());
    for (size_t block = first; block < end; block += wave) {
      std::vector<CacheEvents> events(total.size());
      replayWave(std::span(traces).subspan(block, std::min<size_t>(wave, end - block)),
                 block - first, bound, schedule, rooms, cache, events);
      const double weight = block < earlier ? 1
                                            : static_cast<double>(blocksPerSm - earlier) /
                                                  static_cast<double>(traces.size() - earlier);
      for (size_t index = 0; index < total.size(); ++index)
        addCounts(total[index], events[index], weight);
    }
  }
  return total;
}

} // namespace warplint
