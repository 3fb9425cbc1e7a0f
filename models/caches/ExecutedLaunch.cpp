#include "models/caches/ExecutedLaunch.h"

#include "models/base/Fields.h"

namespace warplint {
namespace {

// Each warp issues one batch in its turn. A batch also ends where its loop comes round again.
void replayWave(std::span<const BlockTrace> blocks, size_t firstSerial, const BoundKernel &bound,
                const std::vector<bool> &startsBatch, const std::vector<double> &rooms, SmCache &cache,
                std::vector<CacheEvents> &events) {
  struct Turn {
    std::span<const TracedRequest> left;
    SmCache::Issuer warp;
  };
  std::vector<Turn> turns;
  for (size_t block = 0; block < blocks.size(); ++block)
    for (size_t warp = 0; warp < blocks[block].size(); ++warp)
      turns.push_back({blocks[block][warp], {turns.size(), static_cast<uint32_t>((firstSerial + block) * WarpSize + warp)}});
  for (; std::erase_if(turns, [](const Turn &turn) { return turn.left.empty(); }), !turns.empty(); cache.drainStores())
    for (auto &[left, warp] : turns)
      for (bool goesOn = true; goesOn;) {
        const auto &[access, lanes] = left.front();
        const bool waits = cache.issue(bound.accesses[access].access, lanes, warp, rooms[access], events[access]);
        events[access].rounds += 1;
        events[access].missingRounds += waits ? 1 : 0;
        left = left.subspan(1);
        goesOn = !left.empty() && left.front().access > access && !startsBatch[left.front().access];
      }
}

} // namespace

std::vector<double> ExecutedLaunch::criticalVisits(const BoundKernel &bound, const Occupancy &occupancy) const {
  const double blocksInTurn = std::ceil(occupancy.waves) / static_cast<double>(volumeOf(bound.launch.grid));
  std::vector<double> usual;
  std::vector<double> longest;
  double lead = 0;
  for (size_t block = 0; block < observation.visits.size(); ++block) {
    const BlockVisits visits = observation.visits[block].value_or(BlockVisits());
    usual.push_back(visits.bySlowestWarps * blocksInTurn);
    longest.push_back(visits.inLongestBlock);
    lead += (longest.back() - usual.back()) * bound.kernel.code.blocks[block].cost.value_or(BlockCost()).chainCycles;
  }
  return lead > 0 ? longest : usual;
}

// With fewer blocks than an SM gets, the later half of them stands for the rest, as in SmSample.
std::vector<CacheEvents> replayOnSm(const std::vector<BlockTrace> &traces, const BoundKernel &bound,
                                    const std::vector<bool> &startsBatch, const Occupancy &occupancy,
                                    const std::vector<double> &rooms) {
  const uint64_t blocksPerSm = ceilDiv(volumeOf(bound.launch.grid), occupancy.activeSms);
  const uint64_t resident = std::min(blocksPerSm, occupancy.blocksPerSm);
  const bool isPartial = traces.size() < blocksPerSm;
  const uint64_t wave = std::clamp<uint64_t>(traces.size() / (isPartial && resident < blocksPerSm ? 2 : 1), 1, resident);
  const uint64_t earlier = isPartial ? traces.size() / 2 / wave * wave : traces.size();
  std::vector<CacheEvents> total(bound.accesses.size());
  for (size_t first = 0; first < traces.size(); first += blocksPerSm) {
    SmCache cache(bound, static_cast<double>(wave) / static_cast<double>(resident), occupancy);
    const size_t end = std::min<size_t>(first + blocksPerSm, traces.size());
    for (size_t block = first; block < end; block += wave) {
      std::vector<CacheEvents> events(total.size());
      replayWave(std::span(traces).subspan(block, std::min<size_t>(wave, end - block)), block - first, bound,
                 startsBatch, rooms, cache, events);
      const double weight = block < earlier ? 1 : static_cast<double>(blocksPerSm - earlier) / static_cast<double>(traces.size() - earlier);
      for (size_t index = 0; index < total.size(); ++index)
        addCounts(total[index], events[index], weight);
    }
  }
  return total;
}

} // namespace warplint
