// How much of L2 a launch takes, and how much of its data blocks find there. L2Traffic.cpp turns
// that into the counts of each access.
#include "models/caches/L2Model.h"

#include "models/base/Assert.h"
#include "models/base/Fields.h"
#include <cmath>
#include <numbers>

namespace warplint {
namespace {

// The smallest concave curve through the first point that is nowhere below the given one.
void makeConcave(const std::vector<Window> &windows, std::vector<double> &values) {
  for (size_t from = 0; from + 1 < values.size();) {
    const auto slopeTo = [&](size_t to) {
      return (values[to] - values[from]) / (windows[to].blocks - windows[from].blocks);
    };
    size_t steepest = from + 1;
    for (size_t to = from + 1; to < values.size(); ++to)
      steepest = slopeTo(to) > slopeTo(steepest) ? to : steepest;
    for (size_t between = from + 1; between < steepest; ++between)
      values[between] =
          values[from] + slopeTo(steepest) * (windows[between].blocks - windows[from].blocks);
    from = steepest;
  }
}

} // namespace

L2Model::L2Model(const BoundKernel &bound, const Schedule &schedule, const Occupancy &occupancy)
    : bound(bound), schedule(schedule), occupancy(occupancy), calibration(bound.gpu.calibration.l2),
      capacity(static_cast<double>(bound.gpu.l2Bytes)), fetchBytes(bound.gpu.dramFetchBytes),
      farShare(1 - 1.0 / bound.gpu.l2Partitions), windows(growingWindows(bound, schedule)),
      streams(streamsOf(bound, schedule, windows, windows[waveWindow()])) {}

double L2Model::blocksPerWave() const {
  return std::min(windows.back().blocks, static_cast<double>(occupancy.blocksPerWave));
}

// The smallest one.
size_t L2Model::windowHolding(double blocks) const {
  return std::ranges::lower_bound(windows, blocks, {}, &Window::blocks) - windows.begin();
}

CacheEvents L2Model::totalOf(const Stream &stream, const std::vector<CacheEvents> &events) {
  CacheEvents total;
  for (const size_t index : stream.accesses)
    addCounts(total, events[index]);
  return total;
}

// The first reader of a line leaves a second copy if it is far from the line's home. This is the
// chance that it is near, and that not all of the other readers are. A fraction of a reader is far
// that much less often.
double L2Model::lateCopyChance(double readers) const {
  WARPLINT_ASSERT(readers >= 1);
  const double whole = std::floor(readers);
  const double allNear = std::pow(1 - farShare, whole - 1) * (1 - (readers - whole) * farShare);
  return (1 - farShare) * (1 - allNear);
}

double L2Model::unitsIn(const Stream &stream, const Footprint &footprint) const {
  return stream.writes ? footprint.sectors / SectorBytes : footprint.fetched / fetchBytes;
}

// The next wave reuses the local memory of the one before.
double L2Model::localBytes(double blocks) const {
  return std::min(blocks, blocksPerWave()) *
         static_cast<double>(volumeOf(bound.launch.block) * bound.kernel.bytesIn(Space::Local));
}

// The copies of a line are shared among the SMs that read it while it is in L2. Those are the lines
// of a window counted SM by SM, over the same counted once. The window is a wave, or as many more
// blocks as fill L2.
std::vector<double> L2Model::roomOfLines() const {
  const auto linesIn = [&](size_t window) {
    double bytes = 0;
    for (const Stream &stream : streams)
      bytes += stream.footprints[window].lines;
    return bytes;
  };
  size_t window = waveWindow();
  while (window + 1 < windows.size() && linesIn(window + 1) < capacity)
    ++window;
  std::vector<double> rooms(bound.accesses.size(), copiesOfLine(1));
  for (const Stream &stream : streams) {
    const double readers = std::clamp(
        ratio(stream.footprints[0].lines * windows[window].blocks, stream.footprints[window].lines),
        1.0, static_cast<double>(occupancy.activeSms));
    for (const size_t index : stream.accesses)
      rooms[index] = copiesOfLine(readers) / readers;
  }
  return rooms;
}

// The units that a window's random accesses reach. A block that touches the share x of its own
// places has left each out with a chance of 1 - x, as -ln(1 - x) draws of a place would. That is x
// for a true gather, and far more if data moves a regular access a little.
double L2Model::reachedAtRandom(const Stream &stream, size_t window, double touches,
                                double unitBytes) const {
  const auto placesIn = [&](const Footprint &footprint) {
    return unitBytes == LineBytes ? footprint.lines / LineBytes : unitsIn(stream, footprint);
  };
  const double all = placesIn(stream.footprints[window]);
  const double blocks = windows[window].blocks;
  if (stream.popularity)
    return stream.popularity->distinctAfter(blocks, unitBytes, all * unitBytes);
  const double places = placesIn(stream.footprints[0]);
  const double share = std::min(1.0, ratio(touches / windows.back().blocks, places));
  return share < 1 ? distinctAmongRandom(-std::log1p(-share) * places * blocks, all) : all;
}

// The distinct units of each window. Its footprint is an upper bound, and so are its share of the
// touches that reach L2 and the units of any larger window. More blocks can only share more, so the
// curve is concave. Neighbouring blocks run on different SMs, so a window's share includes what a
// block found on its SM.
std::vector<double> L2Model::unitsByWindow(const Stream &stream, double touches,
                                           double foundOnSm) const {
  const double ofBlocks = touches + (stream.isRandom ? 0 : foundOnSm);
  std::vector<double> units(windows.size());
  for (size_t index = windows.size(); index-- > 0;) {
    const double places =
        stream.isRandom
            ? reachedAtRandom(stream, index, touches, stream.writes ? SectorBytes : fetchBytes)
            : unitsIn(stream, stream.footprints[index]);
    units[index] = std::min({places, ofBlocks * windows[index].blocks / windows.back().blocks,
                             index + 1 < units.size() ? units[index + 1] : touches});
  }
  makeConcave(windows, units);
  WARPLINT_ASSERT(units.front() >= 0 && isAtMost(units.back(), touches));
  return units;
}

// A line takes its whole room, however few of its sectors are filled. The reads and the writes of
// one allocation are taken to share their lines.
void L2Model::measureOccupiedBytes(const std::vector<CacheEvents> &events) {
  std::map<size_t, std::vector<double>> byAllocation;
  for (const Stream &stream : streams) {
    const CacheEvents total = totalOf(stream, events);
    const double touches = stream.writes ? total.newDirtySectors : total.newUnits;
    const std::vector<double> units = unitsByWindow(stream, touches, total.unitsOfOtherBlocks);
    std::vector<double> &bytes =
        byAllocation.try_emplace(stream.allocation, windows.size()).first->second;
    double bytesOfLines = 0;
    for (size_t index = 0; index < windows.size(); ++index) {
      const Footprint &footprint = stream.footprints[index];
      const double unitsPerLine = LineBytes * ratio(unitsIn(stream, footprint), footprint.lines);
      const double draws = touches * windows[index].blocks / windows.back().blocks;
      bytesOfLines =
          LineBytes *
          (stream.isRandom
               ? std::min(units[index], reachedAtRandom(stream, index, total.newLines, LineBytes))
               : ratio(units[index], unitsPerLine));
      // By the time of a reuse, the readers of the next larger window have left their copies.
      const size_t next = std::min(index + 1, windows.size() - 1);
      const double nextDraws = draws * windows[next].blocks / windows[index].blocks;
      const double readers = stream.writes ? 1 : std::max(1.0, ratio(nextDraws, units[next]));
      bytes[index] = std::max(bytes[index], bytesOfLines * copiesOfLine(readers));
    }
    lineBytes[stream.allocation] = std::max(lineBytes[stream.allocation], bytesOfLines);
    dirtyLineBytes += stream.writes ? bytesOfLines : 0;
  }
  dirtyLineBytes += localBytes(windows.back().blocks);
  for (size_t index = 0; index < windows.size(); ++index) {
    occupiedBytes.push_back(localBytes(windows[index].blocks) * copiesOfLine(1));
    for (const auto &[allocation, bytes] : byAllocation)
      occupiedBytes.back() += bytes[index];
  }
}

// What a run of so many blocks occupies, in multiples of L2.
double L2Model::distanceOf(double blocks) const {
  const size_t above = windowHolding(blocks);
  if (above == 0)
    return occupiedBytes[0] / capacity;
  const double from = windows[above - 1].blocks;
  return std::lerp(occupiedBytes[above - 1], occupiedBytes[above],
                   (blocks - from) / (windows[above].blocks - from)) /
         capacity;
}

// Of data at this distance, in multiples of L2. A distance between blocks is only a mean, as they
// drift and L2's sets fill unevenly. So the share follows a normal distribution, with the ends of
// the fade one deviation from its middle (tiled.cu).
double L2Model::keptShare(double distance) const {
  constexpr double Furthest = 4; // deviations, beyond which nothing is left of a tail
  const Fade &fade = calibration.capacity;
  const double deviations = (distance - fade.middle()) / (fade.end - fade.middle());
  if (std::abs(deviations) > Furthest)
    return deviations < 0 ? 1 : 0;
  return std::erfc(deviations / std::numbers::sqrt2) / 2;
}

// Of the blocks that use what the block `apart` before them did, the share that L2 fails.
//
// An SM favours its older blocks, so a wave falls into groups, each with a block on every SM, that
// start one after another. Two blocks of one group are in step, and share data however long they
// run. Between two groups lies the work of a group, whose readers have left their copies. The
// first wave starts all at once, and its distances grow evenly from nothing to that.
double L2Model::lostShare(const Stream &stream, double apart) const {
  if (stream.driftsApart)
    return 1 - keptShare(distanceOf(apart));
  const double blocks = windows.back().blocks;
  const double wave = blocksPerWave();
  const double group =
      std::min(wave, static_cast<double>(occupancy.activeSms) *
                         (schedule.hasBarrier ? 1 : calibration.blocksInStepPerSm));
  const double distance = distanceOf(std::max(apart, group / 2));
  const double sameGroupShare = std::max(0.0, 1 - apart / group);
  const double ofFirstWave = std::max(0.0, wave * (1 - sameGroupShare) - apart);
  const double ofLaterWaves = std::max(0.0, blocks * (1 - sameGroupShare) - apart - ofFirstWave);
  return (ofFirstWave * std::max(0.0, 1 - calibration.capacity.middle() / distance) +
          ofLaterWaves * (1 - keptShare(distance))) /
         (blocks - apart);
}

// The slope of the curve of units is what a block adds that the blocks of the window before it have
// not touched. Where the slope drops, each later block reuses that much from a window's length ago.
// It is fetched again unless L2 has kept it.
L2Model::Reuse L2Model::reuseAcrossBlocks(const Stream &stream, const std::vector<double> &units,
                                          double touches) const {
  const double blocks = windows.back().blocks;
  Reuse reuse{.fetched = units.back()};
  double slope = touches / blocks;
  for (size_t index = 0; index + 1 < windows.size(); ++index) {
    const double apart = windows[index].blocks;
    const double nextSlope =
        std::min(slope, (units[index + 1] - units[index]) / (windows[index + 1].blocks - apart));
    const double reused = (slope - nextSlope) * (blocks - apart);
    slope = nextSlope;
    const double lost = lostShare(stream, apart);
    WARPLINT_ASSERT(reused >= 0 && isAtMost(lost, 1));
    reuse.fetched += reused * lost;
    if (farShare > 0)
      reuse.merged +=
          reused * calibration.mergedReadShare * calibration.mergingBlocks.survival(apart);
  }
  return reuse;
}

// The share of a stream's units that other blocks have written, and L2 has kept. As above, where
// the slope of what windows both read and write rises, the writer lies that window's length back.
// The blocks of a wave all write before any of them reads.
double L2Model::writtenShare(const Stream &stream) const {
  const std::vector<double> &shared = stream.writtenFirst;
  if (shared.empty())
    return 0;
  double slope = shared[0];
  double found = 0;
  for (size_t index = 0; index + 1 < windows.size(); ++index) {
    const double apart = windows[index].blocks;
    const double nextSlope =
        std::max(slope, (shared[index + 1] - shared[index]) / (windows[index + 1].blocks - apart));
    found += (nextSlope - slope) * (windows.back().blocks - apart) *
             keptShare(occupiedBytes[std::max(index, waveWindow())] / capacity);
    slope = nextSlope;
  }
  return std::min(1.0, ratio(std::min(found, shared.back()),
                             stream.footprints.back().fetched - shared[0] * windows.back().blocks));
}

// What the rounds of a wave have in common is used again a round later, and by then L2 has held all
// that one round touches. No round reads more than its part of the `touches`.
double L2Model::refetchedByRounds(const Stream &stream, double touches) const {
  const size_t wave = waveWindow();
  const double waves = windows.back().blocks / windows[wave].blocks;
  const double inAllRounds =
      std::min(touches, waves * stream.rounds * unitsIn(stream, stream.ofOneRound));
  const double shared = inAllRounds - waves * unitsIn(stream, stream.footprints[wave]);
  double lines = 0;
  double linesOfWave = 0;
  for (const Stream &other : streams) {
    lines += other.ofOneRound.lines;
    linesOfWave += other.footprints[wave].lines;
  }
  const double occupied = occupiedBytes[wave] * ratio(lines, linesOfWave);
  return std::max(0.0, shared) * (1 - keptShare(occupied / capacity));
}

// For each stream, the share that earlier launches have left in L2. The streams pass through it
// side by side, each from its start to its end.
std::vector<double> L2Model::warmShares(L2Contents &contents) const {
  constexpr unsigned Steps = 16;
  double allLines = 0;
  for (const auto &[allocation, bytes] : lineBytes)
    allLines += bytes;
  const double copies = std::max(1.0, ratio(occupiedBytes.back(), allLines));
  const bool isCold = contents.pieces.empty();
  std::vector<double> shares(streams.size());
  for (unsigned step = 0; step < Steps; ++step)
    for (const bool writes : {false, true})
      for (size_t index = 0; index < streams.size(); ++index) {
        const Stream &stream = streams[index];
        const Footprint &whole = stream.footprints.back();
        const double length = (whole.to - whole.from) / Steps;
        if (stream.writes != writes || length <= 0)
          continue;
        const double lines = std::min(whole.lines, lineBytes.at(stream.allocation));
        const double found = contents.use(
            {bound.allocations[stream.allocation].identity, whole.from + step * length,
             whole.from + (step + 1) * length, std::min(1.0, lines / (Steps * length)), copies},
            capacity, calibration.capacity);
        shares[index] += isCold ? 0 : found / Steps;
      }
  return shares;
}

L2Contents L2Model::predict(const std::vector<CacheEvents> &events, const L2Contents &before,
                            std::vector<AccessPrediction> &accesses) {
  WARPLINT_ASSERT(capacity > 0 && events.size() == accesses.size());
  measureOccupiedBytes(events);
  // Reads go first, as the writes of an atomic add to what its reads fetch.
  L2Contents after = before;
  const std::vector<double> warm = warmShares(after);
  for (size_t index = 0; index < streams.size(); ++index)
    if (!streams[index].writes)
      predictReads(streams[index], events, std::max(warm[index], writtenShare(streams[index])),
                   accesses);
  for (const Stream &stream : streams)
    if (stream.writes)
      predictWrites(stream, events, accesses);
  predictLocal(events, accesses);
  return after;
}

} // namespace warplint
