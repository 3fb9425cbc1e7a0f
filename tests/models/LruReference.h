// The oracle for the cache models: every request of a launch goes through true LRU caches of finite
// size, an L1 for each SM and one L2. It has no partitions, no sampling and no calibration.
#pragma once

#include "tests/models/Reference.h"

#include <list>
#include <unordered_map>

namespace warplint::test {

// Fully associative. A line takes its whole room, however few of its sectors are there.
class LruCache {
public:
  struct Line {
    uint64_t number = 0;
    unsigned valid = 0; // a bit for each sector
    unsigned dirty = 0;
  };

  explicit LruCache(uint64_t bytes) : capacity(bytes / LineBytes) {}

  // Makes the line the most recent. A new one takes the place of the least recent.
  Line &use(uint64_t number);
  bool holds(uint64_t number) const { return places.contains(number); }

  double writtenBackSectors = 0;

private:
  size_t capacity;
  std::list<Line> lines; // the most recent first
  std::unordered_map<uint64_t, std::list<Line>::iterator> places;
};

struct LruGpu {
  unsigned sms = 1;
  unsigned blocksPerSm = 1;
  uint64_t l1Bytes = 0;
  uint64_t l2Bytes = 0;
  unsigned dramFetchBytes = SectorBytes;
};

struct LruCounts {
  double sectors = 0;
  double l1Hits = 0;
  double l2Reads = 0;
  double dramReadBytes = 0;
  double dramWriteBytes = 0; // without what is still dirty at the end
};

// Blocks run in waves and are dealt to the SMs in turn. The warps of a wave take turns, a request
// each. L1 writes through and L2 writes back; a store is taken to write its sectors whole.
LruCounts runThroughLru(const Kernel &kernel, const Launch &launch, const LruGpu &gpu,
                        const std::vector<std::vector<ReferenceRequest>> &warps);

inline LruCounts runThroughLru(const Kernel &kernel, const Launch &launch, const LruGpu &gpu) {
  return runThroughLru(kernel, launch, gpu, requestsOfEachWarp(kernel, launch));
}

} // namespace warplint::test
