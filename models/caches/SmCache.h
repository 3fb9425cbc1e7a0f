// The L1 of one SM, and what L2 still holds of the data that this SM has touched.
//
// It keeps no sets. A line survives if the distinct lines touched since its last use are fewer than
// its own limit, and the limits are spread over the fade of each cache.
#pragma once

#include "models/caches/Occupancy.h"
#include "models/caches/RecencyStack.h"
#include "models/requests/BoundKernel.h"

namespace warplint {

// What one access did to the caches. The unit of reads is what one miss in L2 fetches.
struct CacheEvents {
  double lookups = 0;
  double l1Hits = 0;
  double hitsInRequest = 0;
  double hitsFromOwnWarp = 0;
  double hitsFromOwnBlock = 0;
  double evictedSectors = 0;
  double l2Sectors = 0;          // that it sent to L2
  double partialSectors = 0;     // of those, the written ones that are not whole
  double joinedSectors = 0;      // of those, the ones that later stores make whole in the buffer
  double newUnits = 0;           // units read, or sectors written, that this SM had not touched
  double newLines = 0;           // the lines of those units, unless it had touched them
  double newSectors = 0;         // sectors asked for in those units
  double unitsOfOtherBlocks = 0; // that were new to their block, but not to this SM
  double lostUnits = 0;          // units that it had touched, but that L2 has dropped since
  double lostWrittenUnits = 0;   // of those that it read again, the ones that it had written
  double newDirtySectors = 0;    // that this SM had not written, be it by a store or an atomic
  double openSectors = 0;        // sectors that it began to write, less those that it completed
  double filledSectors = 0;      // that it went on writing, after L2 had completed them from DRAM
  double rounds = 0;             // times that the SM's warps issued it together
  double missingRounds = 0;      // of those, the ones in which they waited for L2
};

class SmCache {
public:
  // `share` is how much of the SM the warps that are run stand for.
  SmCache(const BoundKernel &bound, double share, const Occupancy &occupancy);

  struct Issuer {
    uint64_t slot = 0;   // on the SM, which says where its stack lies
    uint32_t serial = 0; // block by block, WarpSize numbers to each
  };
  // `room` is what a line takes of this SM's part of L2. Returns whether the warp had to wait for
  // L2.
  bool issue(const Access &access, const LaneAddresses &lanes, Issuer warp, double room,
             CacheEvents &events);
  // The same for one instruction's lanes at their addresses in global memory.
  bool request(const Access &access, const LaneAddresses &lanes, uint32_t warp, double room,
               CacheEvents &events);

  // Stores cannot wait for others while their warps wait for loads.
  void drainStores() { storedLines += bound->gpu.calibration.l1.storeBufferLines; }

  // To stand in for iterations that are not run: one for each stack below.
  using Mark = std::array<RecencyStack::Moment, 4>;
  using Distances = std::array<Distance, 4>;
  Mark mark();
  Distances since(const Mark &from) const;
  void addUnseen(const Distances &distances);

private:
  struct Line {
    uint64_t number = ~uint64_t{0};
    std::optional<RecencyStack::Moment> touched = {};  // in `all`
    std::optional<RecencyStack::Moment> kept = {};     // in `ordinary`
    std::optional<RecencyStack::Moment> favoured = {}; // if its last use asked for that
    float room = 0;
    bool hasTag = false;
    uint8_t inL1 = 0; // a bit for each sector
    uint8_t everInL1 = 0;
    uint8_t inL2 = 0;
    uint8_t everInL2 = 0;
    uint8_t everWritten = 0;
    uint64_t lastStore = 0;
    std::optional<RecencyStack::Moment> stored = {}; // in `written`
    uint64_t readers = 0; // a bit for each block, by its number on the SM
    uint32_t lastWarp = 0;
    std::array<uint32_t, 4> writtenBytes = {};
    std::array<uint32_t, 4> filledBy = {}; // the warp that brought each sector
  };
  // What one request wants of one line. A request has room for 32, so nothing is set in advance.
  struct Touch {
    uint64_t line;
    uint8_t sectors;
    uint32_t warp;
    std::array<uint8_t, 4> lookups;
    std::array<uint8_t, 4> lastGroup; // of lanes that looked the sector up, from 1
    std::array<uint32_t, 4> bytes;
  };

  Line &find(uint64_t number);
  Line &use(uint64_t number, const Access &access, double room, CacheEvents &events);
  bool load(Line &line, const Touch &touch, const Access &access, CacheEvents &events);
  void store(Line &line, const Touch &touch, const Access &access, size_t linesInRequest,
             CacheEvents &events);
  static void writeToL2(Line &line, unsigned sector, uint32_t bytes, CacheEvents &events);
  void countReader(Line &line, const Touch &touch, CacheEvents &events) const;
  void clean(Line &line, CacheEvents &events);
  void fetch(Line &line, uint8_t sectors, CacheEvents &events) const;
  uint8_t inTextureCache(const Touch &touch);

  const BoundKernel *bound;
  uint64_t frameBytes;
  double l1Lines;
  double l2Lines;
  double textureSectors;
  RecencyStack textures;
  std::unordered_map<uint64_t, RecencyStack::Moment> textureMoments;
  RecencyStack all;
  RecencyStack ordinary; // without lines that bypass L1 or are evicted first
  RecencyStack favoured; // lines that are evicted last
  RecencyStack written;
  std::vector<Line> table = std::vector<Line>(1024);
  size_t lineCount = 0;
  uint64_t storedLines = 0;
};

} // namespace warplint
