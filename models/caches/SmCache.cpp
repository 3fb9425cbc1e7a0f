#include "models/caches/SmCache.h"

#include "models/base/Assert.h"

#include "models/requests/Tiles.h"
#include <bit>

namespace warplint {
namespace {

constexpr unsigned SectorsPerLine = LineBytes / SectorBytes;
constexpr uint32_t WholeSector = ~uint32_t{0};
// Above every allocation.
constexpr uint64_t LocalMemoryBase = uint64_t{1} << 63;

// Stores wait in a small buffer on their way to L2, where a later store to the sector can join
// them. The share that does falls in two steps of a half as requests cover more lines.
double mergedShare(const L1Calibration &l1, double linesInRequest) {
  return (l1.narrowStoreMerging.survival(linesInRequest) +
          l1.wideStoreMerging.survival(linesInRequest)) /
         2;
}

// A sector that this piece completes leaves whole if each piece after the first has joined. That
// takes one warp's row of stores (`writeFields`).
double shareLeavingWhole(uint32_t bytesBefore, uint32_t piece, double merged) {
  const bool completes =
      bytesBefore != 0 && bytesBefore != WholeSector && (bytesBefore | piece) == WholeSector;
  const double pieces = SectorBytes / static_cast<double>(std::popcount(piece));
  return completes && merged > 0 ? std::pow(merged, pieces - 1) : 0;
}

// The sectors of the aligned units of `unitBytes` that hold one of `sectors`.
uint8_t wholeUnits(uint8_t sectors, unsigned unitBytes) {
  if (unitBytes == SectorBytes || sectors == 0)
    return sectors;
  return unitBytes == LineBytes ? 0b1111
                                : sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1;
}

// Whether its lines stay in L1 for as long as any.
bool isOrdinary(const Access &access, const RequestRules &rules) {
  return access.hint != CacheHint::L2Only && access.hint != CacheHint::Streaming &&
         !access.isAtomic() && rules.pathOf(access) == Path::L1;
}

void creditHits(double hits, uint32_t source, uint32_t warp, CacheEvents &events) {
  if (source / WarpSize == warp / WarpSize)
    (source == warp ? events.hitsFromOwnWarp : events.hitsFromOwnBlock) += hits;
}

// The reuse distance, in multiples of the cache's size, that a line survives. Drawn evenly over the
// fade, so that of many lines at one distance the fade's share survives.
double limitOf(uint64_t line, const Fade &fade) {
  return fade.start + (fade.end - fade.start) * static_cast<double>(scramble(line) >> 40) * 0x1p-24;
}

} // namespace

SmCache::SmCache(const BoundKernel &bound, double share, const Occupancy &occupancy)
    : bound(&bound), frameBytes(ceilDiv(bound.kernel.bytesIn(Space::Local), BankBytes) * BankBytes),
      l1Lines(share * static_cast<double>(occupancy.l1Bytes) / LineBytes),
      l2Lines(share * static_cast<double>(bound.gpu.l2Bytes) / LineBytes /
              static_cast<double>(occupancy.activeSms)),
      textureSectors(share * static_cast<double>(bound.gpu.textureCacheBytes) / SectorBytes) {}

bool SmCache::issue(const Access &access, const LaneAddresses &lanes, Issuer warp, double room,
                    CacheEvents &events) {
  bool waitsForL2 = false;
  const auto lookUp = [&](const LaneAddresses &part) {
    waitsForL2 |= request(access, part, warp.serial, room, events);
  };
  if (const Tile *tile = access.tile())
    forEachPiece(*tile, lanes, lookUp);
  else if (access.space != Space::Local)
    lookUp(lanes);
  else
    for (unsigned word = 0; word < ceilDiv(access.bytes, BankBytes); ++word)
      lookUp(interleavedLocal(lanes, word)
                 .shifted(LocalMemoryBase + warp.slot * frameBytes * WarpSize));
  return waitsForL2;
}

SmCache::Mark SmCache::mark() {
  return {all.mark(), ordinary.mark(), favoured.mark(), written.mark()};
}

SmCache::Distances SmCache::since(const Mark &from) const {
  return {all.since(from[0]), ordinary.since(from[1]), favoured.since(from[2]),
          written.since(from[3])};
}

void SmCache::addUnseen(const Distances &distances) {
  all.addUnseen(distances[0]);
  ordinary.addUnseen(distances[1]);
  favoured.addUnseen(distances[2]);
  written.addUnseen(distances[3]);
}

// Open addressing with Fibonacci hashing, at most half full.
SmCache::Line &SmCache::find(uint64_t number) {
  if (2 * lineCount > table.size()) {
    const std::vector<Line> old = std::exchange(table, std::vector<Line>(4 * table.size()));
    lineCount = 0;
    for (const Line &line : old)
      if (line.touched)
        find(line.number) = line;
  }
  size_t slot = (number * 0x9e3779b97f4a7c15) >> std::countl_zero(table.size() - 1);
  while (table[slot].touched && table[slot].number != number)
    slot = (slot + 1) & (table.size() - 1);
  lineCount += table[slot].touched ? 0 : 1;
  table[slot].number = number;
  return table[slot];
}

// Drops from the line what has been evicted since its last use, and makes it the most recent.
SmCache::Line &SmCache::use(uint64_t number, const Access &access, double room,
                            CacheEvents &events) {
  const Fade &l1Fade = bound->gpu.calibration.l1.capacity;
  const L2Calibration &l2 = bound->gpu.calibration.l2;
  Line &line = find(number);
  if (line.touched && line.touched != all.now()) {
    // A line is pushed out only by lines that are kept at least as long. The first test saves most
    // of the counting.
    const Distance distance =
        line.favoured ? favoured.since(*line.favoured) : all.since(*line.touched);
    if (distance.lines > l1Fade.start * l1Lines &&
        (line.kept && !line.favoured ? ordinary.since(*line.kept) : distance).lines >
            limitOf(number, l1Fade) * l1Lines) {
      line.hasTag = false;
      line.inL1 = 0;
    }
    if (distance.room > limitOf(~number, line.stored ? l2.writtenLines : l2.capacity) * l2Lines) {
      line.inL2 = 0;
      line.writtenBytes = {};
    }
  }
  events.newLines += line.touched ? 0 : 1;
  line.room = line.touched ? line.room : static_cast<float>(room);
  line.touched = all.moveToTop(line.touched, line.room);
  if (line.kept || isOrdinary(access, bound->rules))
    line.kept = ordinary.moveToTop(line.kept);
  line.favoured = access.isEvictedLast ? std::optional(favoured.moveToTop(line.favoured, line.room))
                                       : std::nullopt;
  return line;
}

void SmCache::fetch(Line &line, uint8_t sectors, CacheEvents &events) const {
  const unsigned unitBytes = bound->gpu.dramFetchBytes;
  const double unitsPerSector = static_cast<double>(SectorBytes) / unitBytes;
  const uint8_t missing = wholeUnits(sectors & ~line.inL2, unitBytes);
  const uint8_t lost = missing & wholeUnits(line.everInL2, unitBytes);
  events.lostUnits += std::popcount(lost) * unitsPerSector;
  events.lostWrittenUnits += line.stored ? std::popcount(lost) * unitsPerSector : 0;
  events.newUnits += std::popcount<uint8_t>(missing & ~lost) * unitsPerSector;
  events.newSectors += std::popcount<uint8_t>(sectors & missing & ~lost);
  line.inL2 |= missing;
  line.everInL2 |= missing;
}

void SmCache::countReader(Line &line, const Touch &touch, CacheEvents &events) const {
  const unsigned unitBytes = bound->gpu.dramFetchBytes;
  const uint64_t reader = uint64_t{1} << touch.warp / WarpSize % 64;
  if ((line.readers & reader) == 0)
    events.unitsOfOtherBlocks +=
        std::popcount(wholeUnits(touch.sectors & line.everInL2, unitBytes)) *
        static_cast<double>(SectorBytes) / unitBytes;
  line.readers |= reader;
}

// Its lines are single sectors. An SM may have several such caches, each for some of its warps.
uint8_t SmCache::inTextureCache(const Touch &touch) {
  const auto caches = static_cast<unsigned>(std::ceil(bound->gpu.textureQuadsPerCycle));
  uint8_t present = 0;
  forEachBit(touch.sectors, [&](unsigned sector) {
    const uint64_t key = scramble(touch.line * SectorsPerLine + sector) + touch.warp % caches;
    const auto [entry, isNew] = textureMoments.try_emplace(key);
    if (!isNew && textures.since(entry->second).lines <=
                      limitOf(key, bound->gpu.calibration.l1.capacity) * textureSectors * caches)
      present |= 1U << sector;
    entry->second = textures.moveToTop(isNew ? std::nullopt : std::optional(entry->second));
  });
  return present;
}

// A sector that is on its way counts as a hit, so the order of warps does not matter here.
bool SmCache::load(Line &line, const Touch &touch, const Access &access, CacheEvents &events) {
  const Path path = bound->rules.pathOf(access);
  const uint8_t present = path == Path::Texture ? inTextureCache(touch)
                          : path == Path::L1    ? line.inL1
                                                : 0;
  const unsigned unitBytes = bound->rules.lookupOf(access).unitBytes;
  const uint8_t missing = wholeUnits(touch.sectors & ~present, unitBytes);
  const bool sharesInRequest = path != Path::L2Only || bound->gpu.l1.sharesUncachedSectors;
  for (unsigned sector = 0; sector < SectorsPerLine; ++sector) {
    const int lookups = touch.lookups[sector];
    const bool isMissing = (missing >> sector & 1) != 0;
    const int hits = lookups == 0 || !sharesInRequest ? 0 : isMissing ? lookups - 1 : lookups;
    WARPLINT_ASSERT(hits >= 0 && hits <= lookups);
    events.lookups += lookups;
    events.l1Hits += hits;
    if (isMissing)
      events.hitsInRequest += hits;
    else
      creditHits(hits, line.filledBy[sector], touch.warp, events);
    line.filledBy[sector] = isMissing ? touch.warp : line.filledBy[sector];
  }
  events.l2Sectors += std::popcount(missing);
  events.evictedSectors += std::popcount<uint8_t>(missing & line.everInL1);
  countReader(line, touch, events);
  // What a store began is complete by now, or is completed from DRAM and counted with the store.
  uint8_t wanted = missing;
  for (unsigned sector = 0; sector < SectorsPerLine; ++sector)
    if (line.writtenBytes[sector] != 0)
      wanted &= ~(1U << sector);
  fetch(line,
        access.tile() != nullptr && access.tile()->fetchesLines ? wholeUnits(wanted, LineBytes)
                                                                : wanted,
        events);
  line.everInL1 |= path == Path::L2Only ? 0 : missing;
  line.hasTag |= path == Path::L1;
  line.inL1 |= path == Path::L1 ? missing : 0;
  return missing != 0;
}

// L2 does not wait for an eviction to write a line back. A later store makes it dirty again. A
// sector that was partly written by then has been completed from DRAM.
void SmCache::clean(Line &line, CacheEvents &events) {
  const L2Calibration &l2 = bound->gpu.calibration.l2;
  const double distance =
      line.stored && line.stored != written.now() ? written.since(*line.stored).lines / l2Lines : 0;
  line.stored = written.moveToTop(line.stored);
  if (distance <= std::min(l2.partialSectors.start, l2.dirtyLines.start))
    return;
  for (unsigned sector = 0; sector < SectorsPerLine; ++sector) {
    const bool isOpen = line.writtenBytes[sector] != 0 && (line.inL2 >> sector & 1) == 0;
    if (distance <= limitOf(~line.number, isOpen ? l2.partialSectors : l2.dirtyLines) ||
        (isOpen && limitOf(line.number + sector, {0, 1}) > l2.piecemealShare))
      continue;
    line.writtenBytes[sector] = 0;
    line.inL2 |= (isOpen ? 1U : 0U) << sector;
    line.everInL2 |= line.inL2;
    events.filledSectors += isOpen ? 1 : 0;
    events.openSectors -= isOpen ? 1 : 0;
  }
}

// A sector that L2 did not have stays open until all of its bytes are written.
void SmCache::writeToL2(Line &line, unsigned sector, uint32_t bytes, CacheEvents &events) {
  const uint8_t bit = 1U << sector;
  const bool wasDirty = line.writtenBytes[sector] != 0;
  line.writtenBytes[sector] |= bytes;
  const bool isWhole = line.writtenBytes[sector] == WholeSector;
  if ((line.inL2 & bit) == 0)
    events.openSectors += (isWhole ? 0 : 1) - (wasDirty ? 1 : 0);
  line.everWritten |= bit;
  if (isWhole) {
    line.inL2 |= bit;
    line.everInL2 |= bit;
  }
}

// L1 writes through, and counts a store as a hit if the line has a tag. Where it keeps no global
// stores, they only drop the line from L1.
void SmCache::store(Line &line, const Touch &touch, const Access &access, size_t linesInRequest,
                    CacheEvents &events) {
  const bool bypasses =
      access.isAtomic() || (!bound->gpu.l1.keepsGlobalStores && access.hint == CacheHint::L2Only);
  const L1Calibration &l1 = bound->gpu.calibration.l1;
  const bool isPartOfWord = access.isPartOfLocalWord(); // those go on one by one (`ownTable`)
  const bool isBuffered = line.lastStore != 0 &&
                          storedLines - line.lastStore < l1.storeBufferLines && !bypasses &&
                          !isPartOfWord;
  const double merged = isBuffered ? mergedShare(l1, static_cast<double>(linesInRequest)) : 0;
  const double mergedInWarp = line.lastWarp == touch.warp ? merged : 0;
  line.lastStore = ++storedLines;
  clean(line, events);
  const int newlyWritten = std::popcount<uint8_t>(touch.sectors & ~line.everWritten);
  events.newDirtySectors += newlyWritten;
  // The units of an atomic are those that it fetches.
  if (access.isAtomic())
    fetch(line, touch.sectors, events);
  else
    events.newUnits += newlyWritten;
  forEachBit(touch.sectors, [&](unsigned sector) {
    const uint8_t bit = 1U << sector;
    const uint32_t before = line.writtenBytes[sector];
    const bool wasDirty = before != 0;
    const double sent = wasDirty ? 1 - merged : 1;
    const int hits = bypasses ? 0 : touch.lookups[sector] - (line.hasTag ? 0 : 1);
    WARPLINT_ASSERT(hits >= 0);
    events.lookups += touch.lookups[sector];
    events.l1Hits += hits;
    creditHits(hits, line.lastWarp, touch.warp, events);
    line.filledBy[sector] = touch.warp;
    events.l2Sectors += sent;
    events.partialSectors += touch.bytes[sector] == WholeSector && !isPartOfWord ? 0 : sent;
    events.joinedSectors += shareLeavingWhole(before, touch.bytes[sector], mergedInWarp);
    if (!wasDirty && !access.isAtomic() && (line.everWritten & bit) != 0)
      events.lostUnits += 1;
    line.inL1 = bypasses ? line.inL1 & ~bit : line.inL1 | bit;
    writeToL2(line, sector, touch.bytes[sector], events);
  });
  line.hasTag |= !access.isAtomic() && access.hint != CacheHint::L2Only;
}

bool SmCache::request(const Access &access, const LaneAddresses &lanes, uint32_t warp, double room,
                      CacheEvents &events) {
  std::array<Touch, WarpSize> touches;
  size_t count = 0;
  uint64_t highest = 0;
  const auto [groupLanes, unitBytes] = bound->rules.lookupOf(access);
  const auto written = static_cast<uint32_t>(
      lowBits(~uint64_t{0}, access.space == Space::Local ? BankBytes : access.bytes));

  Touch *touch = nullptr;
  forEachBit(lanes.active, [&](unsigned lane) {
    const uint64_t address = lanes.address[lane];
    const uint64_t number = address / LineBytes;
    if (touch == nullptr || touch->line != number) {
      touch = number > highest
                  ? touches.data() + count
                  : std::ranges::find(touches.data(), touches.data() + count, number, &Touch::line);
      if (touch == touches.data() + count)
        touches[count++] = {number, 0, warp, {}, {}, {}};
      highest = std::max(highest, number);
    }
    const unsigned sector = address / SectorBytes % SectorsPerLine;
    const auto group = static_cast<uint8_t>(1 + (lane >> std::countr_zero(groupLanes)));
    touch->sectors |= 1U << sector;
    touch->bytes[sector] |= written << address % SectorBytes;
    const unsigned unit = unitBytes == LineBytes ? 0 : sector;
    touch->lookups[unit] += std::exchange(touch->lastGroup[unit], group) != group ? 1 : 0;
  });
  bool waits = access.operation == Operation::Atomic;
  for (const Touch &ofLine : std::span(touches.data(), count)) {
    Line &line = use(ofLine.line, access, room, events);
    if (access.writes())
      store(line, ofLine, access, count, events);
    else
      waits |= load(line, ofLine, access, events);
    line.lastWarp = warp;
  }
  return waits;
}

} // namespace warplint
