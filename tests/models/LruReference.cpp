#include "tests/models/LruReference.h"

#include <bit>
#include <deque>

namespace warplint::test {
namespace {

class Hierarchy {
public:
  explicit Hierarchy(const LruGpu &gpu)
      : sectorsPerFetch(gpu.dramFetchBytes / SectorBytes), l2(gpu.l2Bytes) {
    for (unsigned sm = 0; sm < gpu.sms; ++sm)
      l1s.emplace_back(gpu.l1Bytes);
  }

  void request(uint64_t sm, const Access &access, const ReferenceRequest &request) {
    std::map<uint64_t, unsigned> sectorsByLine;
    for (const uint64_t address : request.addresses)
      sectorsByLine[address / LineBytes] |= 1U << address % LineBytes / SectorBytes;
    for (const auto &[line, sectors] : sectorsByLine) {
      counts.sectors += std::popcount(sectors);
      if (access.writes())
        store(l1s[sm], line, sectors);
      else
        load(l1s[sm], line, sectors);
    }
    counts.dramWriteBytes = l2.writtenBackSectors * SectorBytes;
  }

  LruCounts counts;

private:
  void load(LruCache &l1, uint64_t line, unsigned sectors) {
    LruCache::Line &inL1 = l1.use(line);
    const unsigned missing = sectors & ~inL1.valid;
    inL1.valid |= sectors;
    counts.l1Hits += std::popcount(sectors & ~missing);
    counts.l2Reads += std::popcount(missing);
    if (missing == 0)
      return;
    LruCache::Line &inL2 = l2.use(line);
    for (unsigned fetch = (1U << sectorsPerFetch) - 1; fetch < 16; fetch <<= sectorsPerFetch)
      if ((fetch & missing & ~inL2.valid) != 0) {
        counts.dramReadBytes += sectorsPerFetch * SectorBytes;
        inL2.valid |= fetch;
      }
  }

  // The profiler counts a store as a hit in L1 if its line is there.
  void store(LruCache &l1, uint64_t line, unsigned sectors) {
    counts.l1Hits += l1.holds(line) ? std::popcount(sectors) : 0;
    l1.use(line).valid |= sectors;
    LruCache::Line &inL2 = l2.use(line);
    inL2.valid |= sectors;
    inL2.dirty |= sectors;
  }

  unsigned sectorsPerFetch;
  std::deque<LruCache> l1s;
  LruCache l2;
};

} // namespace

LruCache::Line &LruCache::use(uint64_t number) {
  if (const auto place = places.find(number); place != places.end()) {
    lines.splice(lines.begin(), lines, place->second);
    return lines.front();
  }
  if (lines.size() == capacity) {
    writtenBackSectors += std::popcount(lines.back().dirty);
    places.erase(lines.back().number);
    lines.pop_back();
  }
  places[number] = lines.insert(lines.begin(), {number});
  return lines.front();
}

LruCounts runThroughLru(const Kernel &kernel, const Launch &launch, const LruGpu &gpu,
                        const std::vector<std::vector<ReferenceRequest>> &warps) {
  const uint64_t warpsPerWave = launch.warpsPerBlock() * gpu.blocksPerSm * gpu.sms;
  Hierarchy caches(gpu);
  for (size_t first = 0; first < warps.size(); first += warpsPerWave) {
    const size_t end = std::min(first + warpsPerWave, warps.size());
    size_t turns = 0;
    for (size_t warp = first; warp < end; ++warp)
      turns = std::max(turns, warps[warp].size());
    for (size_t turn = 0; turn < turns; ++turn)
      for (size_t warp = first; warp < end; ++warp)
        if (turn < warps[warp].size())
          caches.request(warp / launch.warpsPerBlock() % gpu.sms,
                         kernel.accesses[warps[warp][turn].access], warps[warp][turn]);
  }
  return caches.counts;
}

} // namespace warplint::test
