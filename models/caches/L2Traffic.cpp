// The L2 and DRAM counts of each access, from the reuse that L2Model.cpp finds in its stream.
#include "models/caches/L2Model.h"

#include "models/base/Assert.h"

namespace warplint {
namespace {

// Only equal requests merge on the way to L2. Those of two blocks rarely are, if they begin or end
// within a line: the stencils of stencils.cu merge nothing, and `sevenPoint` a fifth.
bool asksForWholeLines(const Stream &stream, const std::vector<CacheEvents> &events,
                       const std::vector<AccessPrediction> &accesses, double tolerance) {
  double lines = 0;
  double fewest = 0;
  for (const size_t index : stream.accesses) {
    const RequestCost &cost = accesses[index].cost;
    lines += events[index].newUnits *
             ratio(cost.lines, std::max(cost.requests, cost.ideal * SectorBytes / LineBytes));
    fewest += events[index].newUnits;
  }
  return lines < tolerance * fewest;
}

} // namespace

double L2Model::laneBytesOf(const Stream &stream) const {
  double bytes = 0;
  for (const size_t index : stream.accesses)
    bytes += schedule.requests[index].cost.lanes * bound.accesses[index].access.bytes;
  return bytes;
}

// A read misses its SM's partition if the unit comes from DRAM, or if only the other partition has
// it (a late copy). It goes on to the other partition in the second case, and in the first if the
// unit's home is there. Accesses share their stream's misses as they share the SMs' first touches.
void L2Model::predictReads(const Stream &stream, const std::vector<CacheEvents> &events,
                           double warmShare, std::vector<AccessPrediction> &accesses) const {
  const CacheEvents total = totalOf(stream, events);
  const std::vector<double> units = unitsByWindow(stream, total.newUnits, total.unitsOfOtherBlocks);
  const Reuse reuse = reuseAcrossBlocks(stream, units, total.newUnits);
  const double readers = std::max(1.0, ratio(total.newUnits - reuse.merged, reuse.fetched));
  // An SM's own losses and those of the rounds are two views of the same.
  const double lostByRounds = std::max(
      0.0, ratio(refetchedByRounds(stream, total.newUnits), reuse.fetched) * total.newUnits -
               total.lostUnits);
  // Units that L2 dropped are fetched again, once for all the SMs that share them. What an SM wrote
  // is its own.
  const auto missesOf = [&](const CacheEvents &part) {
    const double shared = part.newUnits + part.lostUnits - part.lostWrittenUnits +
                          ratio(part.newUnits, total.newUnits) * lostByRounds;
    return shared * ratio(reuse.fetched, total.newUnits) + part.lostWrittenUnits;
  };
  const double sectorsPerFetch = fetchBytes / SectorBytes;
  const double warmUnits = warmShare * units.back();
  const bool hasWholeLines =
      asksForWholeLines(stream, events, accesses, calibration.wholeLinesTolerance);
  const double warps = windows.back().blocks * static_cast<double>(bound.launch.warpsPerBlock());
  for (const size_t index : stream.accesses) {
    const CacheEvents &fromL1 = events[index];
    Traffic &traffic = accesses[index].traffic;
    const double firstTouchShare = ratio(fromL1.newUnits, total.newUnits);
    const double misses = missesOf(fromL1);
    const double warm = warmUnits * firstTouchShare;
    const double fetched = std::max(0.0, misses - warm); // if all is warm, the rest is rounding
    WARPLINT_ASSERT(isAtMost(warm, misses));
    if (bound.accesses[index].access.isAtomic()) {
      // An atomic goes to its home, which fetches a pair only for a request from afar.
      const double sectorsPerPair = ratio(fromL1.newSectors, fromL1.newUnits);
      traffic.dramReadBytes =
          fetched * SectorBytes * (sectorsPerFetch * farShare + (1 - farShare) * sectorsPerPair);
      continue;
    }
    const RequestCost &cost = accesses[index].cost;
    const bool merges =
        (schedule.hasBarrier || cost.instructions < calibration.requestsBeforeDrift * warps) &&
        hasWholeLines;
    const double sectorsPerUnit = fromL1.newUnits > 0  ? fromL1.newSectors / fromL1.newUnits
                                  : total.newUnits > 0 ? total.newSectors / total.newUnits
                                                       : sectorsPerFetch;
    // Data from the launch before has had one more reader: the one that left it there.
    const double lateCopies =
        fetched * lateCopyChance(readers) + warm * lateCopyChance(readers + 1);
    traffic.l2Reads =
        fromL1.l2Sectors - (merges ? reuse.merged * firstTouchShare * sectorsPerUnit : 0);
    WARPLINT_ASSERT(traffic.l2Reads >= 0);
    traffic.l2ReadHits = std::max(0.0, traffic.l2Reads - (fetched + lateCopies) * sectorsPerUnit);
    // Both sectors of a pair count as misses, asked for or not.
    traffic.l2ReadMisses = sectorsPerFetch * (fetched + lateCopies);
    traffic.farReadHits = sectorsPerFetch * lateCopies;
    traffic.farReads = sectorsPerFetch * farShare * fetched + traffic.farReadHits;
    traffic.dramReadBytes = fetched * fetchBytes;
  }
  splitReads(stream, events, std::min(1.0, ratio(units.back(), missesOf(total))), accesses);
}

// How much of what was read from DRAM served nobody, or had been read before. Of the first reads,
// no more is asked for or used than the footprint has in sectors or bytes, nor than all requests
// together. An access bears that waste as far as it would cause it alone, so a dense one bears
// none.
void L2Model::splitReads(const Stream &stream, const std::vector<CacheEvents> &events,
                         double firstReadShare, std::vector<AccessPrediction> &accesses) const {
  const auto wasteAlone = [&](size_t index) {
    const RequestCost &cost = accesses[index].cost;
    const double asked = events[index].newUnits > 0 ? events[index].newSectors * SectorBytes /
                                                          (events[index].newUnits * fetchBytes)
                                                    : 1;
    return 1 - std::min(1.0, asked) *
                   std::min(1.0, ratio(cost.lanes * bound.accesses[index].access.bytes,
                                       cost.bytesMoved));
  };
  double firstBytes = 0;
  double sectorBytes = 0;
  double wastedAlone = 0;
  for (const size_t index : stream.accesses) {
    wastedAlone += wasteAlone(index) * firstReadShare * accesses[index].traffic.dramReadBytes;
    firstBytes += firstReadShare * accesses[index].traffic.dramReadBytes;
    sectorBytes += accesses[index].cost.bytesMoved;
  }
  const Footprint &whole = stream.footprints.back();
  const double askedShare =
      std::min({1.0, ratio(whole.sectors, whole.fetched), ratio(sectorBytes, firstBytes)});
  const double usedShare = std::min(
      {askedShare, ratio(whole.bytes, whole.fetched), ratio(laneBytesOf(stream), firstBytes)});
  for (const size_t index : stream.accesses) {
    Traffic &traffic = accesses[index].traffic;
    traffic.blockBytes = stream.footprints[0].sectors * windows.back().blocks *
                         ratio(accesses[index].cost.bytesMoved, sectorBytes);
    const double blame = wastedAlone > 0 ? wasteAlone(index) * firstBytes / wastedAlone : 1;
    const double ownFirstBytes = firstReadShare * traffic.dramReadBytes;
    traffic.overfetchBytes = std::min(1.0, blame * (1 - askedShare)) * ownFirstBytes;
    traffic.unusedBytes = std::min(1.0, blame * (1 - usedShare)) * ownFirstBytes;
    traffic.refetchBytes = (1 - firstReadShare) * traffic.dramReadBytes;
  }
}

// The share of the written sectors that L2 completes from DRAM, because no store does it in time.
//
// `openShare` of them leave an SM partly written. Those that a window's blocks complete together
// are filled only if the window is too long to wait for. Those that nobody completes are all
// filled, but for the ones that still wait at the end. A footprint does not see guards, so
// `density` bounds the written share of a sector too.
double L2Model::filledShare(const Stream &stream, double openShare, double density) const {
  const Fade &waiting = calibration.partialSectors;
  double filled = 0;
  for (const Footprint &footprint : stream.footprints) {
    const double unwritten =
        stream.isRandom ? 1
                        : 1 - std::min({1.0, density, ratio(footprint.bytes, footprint.sectors)});
    // An open sector is taken to lack at least a word, which bounds how many there can be.
    const double stillOpen = std::min(openShare, unwritten * SectorBytes / sizeof(uint32_t));
    filled += (openShare - stillOpen) * (1 - waiting.survival(footprint.lines / capacity));
    openShare = stillOpen;
  }
  const double waitingBytes = capacity * waiting.middle();
  return filled +
         openShare * std::max(0.0, 1 - ratio(waitingBytes, lineBytes.at(stream.allocation)));
}

// The share of the dirty lines that are still in L2 at the end: as many as may be dirty, and as fit
// beside the rest. They are not in Nsight Compute's count of DRAM writes. nvprof waits for them.
double L2Model::shareLeftDirty() const {
  return bound.gpu.features.hasNsightCompute
             ? std::min({1.0, ratio(calibration.mostDirty * capacity, dirtyLineBytes),
                         ratio(capacity, occupiedBytes.back())})
             : 0;
}

// The writes that go one after another on the busiest line. Stores to a few lines meet in their SM
// and go on together. Those to more arrive sector by sector, and some lines then share a slice of
// L2. Repeated swaps show that too, and other atomics do not (`accumulate`). Blocks that all walk
// the same lines bunch up behind the busiest, so that only about the root of their number of
// requests are served at once (`sumInRow`).
double L2Model::writesInTurn(const Stream &stream, const CacheEvents &total) const {
  const double lines = std::max(1.0, lineBytes.at(stream.allocation) / LineBytes);
  double requests = 0;
  bool isPlainAtomic = false;
  double linesOfRequest = 1;
  for (const size_t index : stream.accesses) {
    const RequestCost &cost = schedule.requests[index].cost;
    const Access &access = bound.accesses[index].access;
    requests += access.isAtomic() ? cost.transactions : cost.lines;
    isPlainAtomic |= access.isAtomic() && access.atomic().swapLoop == SwapLoop::None;
    linesOfRequest = std::max(linesOfRequest, ratio(cost.lines, cost.requests));
  }
  const bool isWalkedByAll =
      !stream.isRandom && isAtMost(stream.footprints.back().lines, stream.footprints[0].lines);
  const bool isSpread = !isPlainAtomic && lines >= bound.gpu.calibration.l1.storeBufferLines;
  return std::max(requests, isSpread ? calibration.linesOnBusiestSlice * total.l2Sectors : 0) /
         (isPlainAtomic && isWalkedByAll ? std::min(lines, std::sqrt(lines * linesOfRequest))
                                         : lines);
}

// A sector goes to DRAM once for each time that it comes into L2, unless it is left dirty.
void L2Model::predictWrites(const Stream &stream, const std::vector<CacheEvents> &events,
                            std::vector<AccessPrediction> &accesses) const {
  const CacheEvents total = totalOf(stream, events);
  const double touches = total.newDirtySectors;
  const std::vector<double> units = unitsByWindow(stream, touches);
  const double written = reuseAcrossBlocks(stream, units, touches).fetched *
                         (1 + ratio(total.lostUnits, total.newUnits));

  const bool isCounted = std::ranges::all_of(
      stream.accesses, [&](size_t index) { return accesses[index].basis == Basis::Exact; });
  const double filled = filledShare(
      stream, std::clamp(ratio(total.openSectors, total.newUnits + total.lostUnits), 0.0, 1.0),
      ratio(laneBytesOf(stream) * (isCounted ? 1 : 1 + calibration.samplingError),
            units.back() * SectorBytes));
  WARPLINT_ASSERT(isAtMost(0, filled) && isAtMost(filled, 1));
  const double perElement = ratio(
      laneBytesOf(stream), std::min(stream.footprints.back().bytes, units.back() * SectorBytes));
  const double inTurn = writesInTurn(stream, total);
  // A sector that is completed from DRAM is mostly written back then, though L2 may have room.
  const double leftDirty = shareLeftDirty();
  const double writtenBack =
      std::max(written - leftDirty * units.back(),
               filled * written * (1 - leftDirty * calibration.fillsLeftDirty));
  for (const size_t index : stream.accesses) {
    Traffic &traffic = accesses[index].traffic;
    const double share = ratio(events[index].l2Sectors, total.l2Sectors);
    traffic.dramWriteBytes = share * writtenBack * SectorBytes;
    traffic.fillBytes =
        (share * filled * written +
         events[index].filledSectors * ratio(written, total.newUnits + total.lostUnits)) *
        SectorBytes;
    traffic.dramReadBytes += traffic.fillBytes;
    traffic.partialWrites = events[index].partialSectors *
                            std::max(0.0, 1 - ratio(total.joinedSectors, total.partialSectors));
    traffic.writesPerLine = inTurn;
    traffic.writesPerElement = perElement;
    if (bound.accesses[index].access.isAtomic()) {
      traffic.l2Atomics = accesses[index].cost.transactions;
    } else {
      traffic.l2Writes = events[index].l2Sectors;
      traffic.farWrites = farShare * traffic.l2Writes;
      traffic.l2WriteMisses =
          std::min(traffic.farWrites, calibration.missesPerFill * share * filled * written);
    }
  }
}

// A thread's arrays are private and written before they are read. So a read misses only what L2 has
// dropped. The next wave writes the same lines, which have gone to DRAM unless they are still
// dirty.
void L2Model::predictLocal(const std::vector<CacheEvents> &events,
                           std::vector<AccessPrediction> &accesses) const {
  const double writtenBackShare =
      1 - calibration.dirtyLines.survival(localBytes(windows.back().blocks) / capacity);
  const auto bytesWrittenBy = [&](size_t index) {
    return events[index].l2Sectors * SectorBytes *
           std::min(1.0, ratio(bound.accesses[index].access.bytes, BankBytes));
  };
  double written = 0;
  for (size_t index = 0; index < accesses.size(); ++index)
    if (const Access &access = bound.accesses[index].access;
        access.space == Space::Local && access.writes())
      written += bytesWrittenBy(index);
  const double leftDirty =
      std::min(1.0, ratio(shareLeftDirty() * localBytes(windows.back().blocks), written));
  for (size_t index = 0; index < accesses.size(); ++index) {
    const Access &access = bound.accesses[index].access;
    const CacheEvents &fromL1 = events[index];
    Traffic &traffic = accesses[index].traffic;
    if (access.space == Space::Local && access.writes()) {
      traffic.l2Writes = fromL1.l2Sectors;
      traffic.farWrites = farShare * fromL1.l2Sectors;
      traffic.partialWrites = access.isPartOfLocalWord() ? fromL1.partialSectors : 0;
      traffic.dramWriteBytes = writtenBackShare * (1 - leftDirty) * bytesWrittenBy(index);
    } else if (access.space == Space::Local) {
      traffic.l2Reads = fromL1.l2Sectors;
      traffic.l2ReadMisses = fromL1.lostUnits * fetchBytes / SectorBytes;
      traffic.l2ReadHits = std::max(0.0, fromL1.l2Sectors - traffic.l2ReadMisses);
      traffic.farReads = farShare * traffic.l2ReadMisses;
      traffic.dramReadBytes = fromL1.lostUnits * fetchBytes;
    }
  }
}

} // namespace warplint
