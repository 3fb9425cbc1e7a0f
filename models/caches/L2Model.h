// Traffic in L2 and DRAM, from what leaves L1 and from the footprints of growing runs of blocks.
//
// If n more blocks add less footprint than the n before them, the difference was touched before, a
// footprint of n blocks ago. That distance decides whether it is still in L2.
//
// A unit is what one miss fetches from DRAM or, for writes, a sector. Each line has its home in one
// of L2's partitions, and an SM that is far from that home keeps a second copy in the other.
#pragma once

#include "models/caches/Footprint.h"
#include "models/caches/L2Contents.h"
#include "models/caches/SmCache.h"

namespace warplint {

class L2Model {
public:
  L2Model(const BoundKernel &bound, const Schedule &schedule, const Occupancy &occupancy);

  // For each access, how much of an SM's equal part of L2 one of its lines takes, in lines.
  std::vector<double> roomOfLines() const;

  // Fills in each access's traffic, and returns what L2 holds afterwards.
  L2Contents predict(const std::vector<CacheEvents> &events, const L2Contents &before,
                     std::vector<AccessPrediction> &accesses);

private:
  struct Reuse {
    double fetched = 0; // units that come from DRAM or, if written, go there
    double merged = 0;  // requests that join another SM's on the way
  };

  static CacheEvents totalOf(const Stream &stream, const std::vector<CacheEvents> &events);
  double laneBytesOf(const Stream &stream) const;
  double reachedAtRandom(const Stream &stream, size_t window, double touches,
                         double unitBytes) const;
  std::vector<double> unitsByWindow(const Stream &stream, double touches,
                                    double foundOnSm = 0) const;
  Reuse reuseAcrossBlocks(const Stream &stream, const std::vector<double> &units,
                          double touches) const;
  double distanceOf(double blocks) const;
  double keptShare(double distance) const;
  double lostShare(const Stream &stream, double apart) const;
  double writtenShare(const Stream &stream) const;
  double blocksPerWave() const;
  size_t windowHolding(double blocks) const;
  size_t waveWindow() const { return windowHolding(blocksPerWave()); }
  double refetchedByRounds(const Stream &stream, double touches) const;
  void measureOccupiedBytes(const std::vector<CacheEvents> &events);
  std::vector<double> warmShares(L2Contents &contents) const;
  void predictReads(const Stream &stream, const std::vector<CacheEvents> &events, double warmShare,
                    std::vector<AccessPrediction> &accesses) const;
  void predictWrites(const Stream &stream, const std::vector<CacheEvents> &events,
                     std::vector<AccessPrediction> &accesses) const;
  double filledShare(const Stream &stream, double openShare, double density) const;
  double writesInTurn(const Stream &stream, const CacheEvents &total) const;
  double shareLeftDirty() const;
  void predictLocal(const std::vector<CacheEvents> &events,
                    std::vector<AccessPrediction> &accesses) const;
  double localBytes(double blocks) const;
  double lateCopyChance(double readers) const;
  double copiesOfLine(double readers) const { return 1 + farShare + lateCopyChance(readers); }
  double unitsIn(const Stream &stream, const Footprint &footprint) const;
  void splitReads(const Stream &stream, const std::vector<CacheEvents> &events,
                  double firstReadShare, std::vector<AccessPrediction> &accesses) const;

  const BoundKernel &bound;
  const Schedule &schedule;
  const Occupancy &occupancy;
  const L2Calibration &calibration;
  double capacity;
  double fetchBytes; // the unit of reads; that of writes is the sector
  // The share of an SM's traffic that has its home in the other partition, and counts again there.
  double farShare;
  std::vector<Window> windows;
  std::vector<Stream> streams;
  std::map<size_t, double> lineBytes; // for each allocation, over the whole launch
  std::vector<double> occupiedBytes;  // second copies included, for each window
  double dirtyLineBytes = 0;
};

} // namespace warplint
