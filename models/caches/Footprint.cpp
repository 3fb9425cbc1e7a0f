#include "models/caches/Footprint.h"

#include "models/caches/SampledRanges.h"
#include "models/caches/Translates.h"
#include "models/caches/Trend.h"

#include <numbers>

namespace warplint {
namespace {

constexpr double GoldenSection = 0.382;
// Where the size is unknown: more than any GPU has.
constexpr uint64_t LargestAllocationBytes = uint64_t{1} << 44;

LinearForm formOf(size_t access, const BoundKernel &bound) {
  return linearize(bound.accesses[access].pointer.offset, Overflow::Ignored);
}

// Positive if later blocks have higher addresses. The last axis that moves them is the slowest.
int64_t directionOf(const LinearForm &form) {
  for (unsigned axis = 3; axis-- > 0;)
    if (const int64_t factor = form.factorOf(blockIdx(axis)); factor != 0)
      return factor > 0 ? 1 : -1;
  return 0;
}

// Whether a launch writes what it reads of an array before it reads it, so that L2 may have it.
// Where one SM does both, its sample sees that. This is about reads of other blocks' writes.
//
// Either the reads trail the writes through the grid, or they follow them in the program and all
// blocks are resident at once, as after a barrier of the whole grid.
bool writesComeFirst(const Stream &writes, const Stream &reads, const BoundKernel &bound,
                     bool isOneWave) {
  if (writes.isRandom)
    return false;
  const size_t first = writes.accesses.front();
  if (isOneWave && first < reads.accesses.front())
    return true;
  const LinearForm written = formOf(first, bound);
  return std::ranges::all_of(reads.accesses, [&](size_t access) {
    const LinearForm read = formOf(access, bound);
    return read.variablePart() == written.variablePart() &&
           (written.offset - read.offset) * directionOf(written) > 0;
  });
}

class FootprintFinder {
public:
  FootprintFinder(const BoundKernel &bound, const Schedule &schedule, const Dim3 &grid)
      : bound(bound), schedule(schedule), grid(grid) {
    for (size_t index = 0; index < bound.accesses.size(); ++index)
      if (const BoundAccess &member = bound.accesses[index];
          schedule.reachesL1[index] && !member.access.writes()) {
        double runs = 1;
        for (const size_t loop : member.loops)
          runs *= schedule.loops[loop].trips;
        Reads &ofArray = reads[member.pointer.allocation];
        (schedule.isRandom[index] ? ofArray.random : ofArray.regular) += runs;
      }
  }

  void add(size_t index) {
    const BoundAccess &member = bound.accesses[index];
    const std::vector<AddressForm> forms = formsOf(trendOf(member));
    const bool followsData = std::ranges::any_of(forms, &AddressForm::followsData);
    const bool isRandom = followsData && schedule.isRandom[index];
    std::ranges::copy(varyingDivisorsIn(member.pointer.offset),
                      std::back_inserter(divisors[member.loops]));
    for (const bool writes : {false, true}) {
      if (writes != member.access.writes() && !member.access.isAtomic())
        continue;
      const size_t number = streamFor(member.pointer.allocation, writes,
                                      isRandom && !member.access.writes() && isMinorGather(member));
      Stream &stream = streams[number];
      stream.accesses.push_back(index);
      stream.isRandom |= isRandom;
      if (followsData && !stream.driftsApart)
        stream.driftsApart = drawsItsOwnIndices(member, isRandom);
      if (isRandom && !writes && !stream.popularity && schedule.executed != nullptr)
        stream.popularity = schedule.executed->popularities[index];
      for (const AddressForm &form : forms)
        addToGroup(index, form, number);
    }
  }

  // Pairs each stream of reads with that of the writes which come before them.
  void findEarlierWrites(bool isOneWave) {
    for (const auto &[key, writing] : indices)
      if (const auto reading = indices.find({.allocation = key.allocation, .writes = false});
          key.writes && reading != indices.end() &&
          writesComeFirst(streams[writing], streams[reading->second], bound, isOneWave))
        earlierWrites[reading->second] = writing;
  }

  // A window that straddles the wrap of an `i % width` seems to cover all of the width, so two are
  // tried. Both lie away from the edges that guards treat apart, at irrational shares of the
  // grid, which fall in step with no width.
  void measure(const Window &window) {
    const std::vector<Footprint> first = footprintsAt({window, GoldenSection});
    const std::vector<Footprint> second = footprintsAt({window, std::numbers::egamma});
    for (size_t index = 0; index < streams.size(); ++index)
      streams[index].footprints.push_back(
          first[index].fetched <= second[index].fetched ? first[index] : second[index]);
    for (const auto &[reading, writing] : earlierWrites)
      streams[reading].writtenFirst.push_back(
          readOfWritten(reading, writing, {window, GoldenSection}));
  }

  void measureRound(const Window &wave) {
    const auto isNested = [&](size_t access) { return bound.accesses[access].loops.size() > 1; };
    const auto hasRounds = [&](const Stream &stream) {
      return !stream.isRandom && std::ranges::any_of(stream.accesses, isNested);
    };
    if (std::ranges::none_of(streams, hasRounds))
      return;
    const std::vector<Footprint> footprints = footprintsAt({wave, 0, Iterations::OneRound});
    for (size_t index = 0; index < streams.size(); ++index) {
      Stream &stream = streams[index];
      stream.ofOneRound = footprints[index];
      if (hasRounds(stream))
        stream.rounds =
            schedule
                .loops[bound.accesses[*std::ranges::find_if(stream.accesses, isNested)].loops[0]]
                .trips;
    }
  }

  std::vector<Stream> streams;

private:
  using Key = std::tuple<Expr::Fingerprint, std::vector<size_t>, Expr::Fingerprint>;
  struct StreamKey {
    size_t allocation = 0;
    bool writes = false;
    bool isMinorGather = false;
    friend auto operator<=>(const StreamKey &, const StreamKey &) = default;
  };
  enum class Iterations : uint8_t { All, OneRound };
  // A window at its place in the grid, with the ranges of values there for each nest of loops.
  struct View {
    Window window;
    double position = 0;
    Iterations iterations = Iterations::All;
    std::map<std::vector<size_t>, IntervalAnalysis> analyses = {};
  };
  // How often a thread reads an array.
  struct Reads {
    double random = 0;
    double regular = 0;
  };

  size_t streamFor(size_t allocation, bool writes, bool isApart) {
    const auto [entry, isNew] = indices.try_emplace({allocation, writes, isApart}, streams.size());
    if (isNew) {
      streams.push_back({allocation, writes});
      groups.emplace_back();
      fetchBytes.push_back(bound.gpu.dramFetchBytes);
    }
    return entry->second;
  }

  void addToGroup(size_t index, const AddressForm &address, size_t stream) {
    const BoundAccess &member = bound.accesses[index];
    const auto &[form, condition] = address;
    const Tile tile = member.access.tile() != nullptr ? *member.access.tile()
                                                      : Tile{.rowBytes = member.access.bytes};
    const Expr guard = both(allGuardsOf(member, bound), condition);
    const std::vector<GuardedRange> ranges = guardedRangesOf(form, guard);
    const Thinning thinning = thinningOf(index, bound, schedule, grid);
    const Key key = {form.variablePart(), member.loops,
                     (ranges.empty() && thinning.warpShare == 1 ? condition : guard).fingerprint()};
    uint64_t &width =
        groups[stream]
            .try_emplace(key, form, condition, member.loops, tile.repeats, ranges, thinning)
            .first->second.widthAt[form.offset];
    width = std::max(width, tile.rowBytes);
    fetchBytes[stream] =
        std::max(fetchBytes[stream],
                 tile.fetchesLines ? LineBytes : bound.rules.lookupOf(member.access).unitBytes);
  }

  // One random access makes its whole stream random. So a gather that is little beside the regular
  // reads of its array is a stream of its own, though what they share is then counted twice.
  bool isMinorGather(const BoundAccess &member) const {
    const Reads &ofArray = reads.at(member.pointer.allocation);
    return ofArray.random < bound.gpu.calibration.footprint.minorGatherShare * ofArray.regular;
  }

  // Whole tiles that data chooses follow a schedule, which is made to keep blocks together.
  static bool drawsItsOwnIndices(const BoundAccess &member, bool isRandom) {
    const Expr &offset = member.pointer.offset;
    return member.access.tile() == nullptr && offset.dependsOn(source::Block) &&
           (isRandom || std::ranges::any_of(nodesOf(offset, Op::Stored), isShuffled));
  }

  // Unrolled copies share their recurrences.
  Expr trendOf(const BoundAccess &member) {
    return trends.try_emplace(member.loops, trendsIn(member.loops, bound, schedule))
        .first->second(member.pointer.offset);
  }

  std::vector<Lattice> latticesOf(std::initializer_list<size_t> ofStreams, View &view,
                                  double unit) const {
    std::vector<Lattice> lattices;
    for (const size_t stream : ofStreams)
      for (const auto &[key, group] : groups[stream])
        addLattices(group, intervalsIn(view, group.loops), view.window.blocks, unit,
                    bound.gpu.calibration.footprint, lattices);
    return lattices;
  }

  std::vector<Footprint> footprintsAt(View view) const {
    std::vector<Footprint> footprints;
    for (size_t index = 0; index < streams.size(); ++index) {
      const auto room =
          static_cast<double>(bound.allocations.bytesFrom(streams[index].allocation, 0)
                                  .value_or(LargestAllocationBytes));
      std::vector<Lattice> lattices;
      const auto covered = [&](double unit) {
        lattices = latticesOf({index}, view, unit);
        return std::min(unionBytes(lattices, unit), std::ceil(room / unit) * unit);
      };
      footprints.push_back(
          {covered(1), covered(SectorBytes), covered(fetchBytes[index]), covered(LineBytes), room});
      Footprint &footprint = footprints.back();
      for (const Lattice &lattice : lattices) {
        footprint.from = std::min(footprint.from, std::max(0.0, lattice.start));
        footprint.to = std::max(footprint.to, std::min(room, lattice.start + lattice.extent()));
      }
    }
    return footprints;
  }

  double bytesOf(std::initializer_list<size_t> ofStreams, View &view, double unit) const {
    return unionBytes(latticesOf(ofStreams, view, unit), unit);
  }

  // Units that are written in part are still fetched. If those are half full on average, the share
  // of whole ones is twice the written share of the bytes, less one.
  double readOfWritten(size_t reading, size_t writing, View view) const {
    const double unit = fetchBytes[reading];
    const double written = ratio(bytesOf({writing}, view, 1), bytesOf({writing}, view, unit));
    // What two streams share is counted twice apart, and once together.
    const double shared = bytesOf({reading}, view, unit) + bytesOf({writing}, view, unit) -
                          bytesOf({reading, writing}, view, unit);
    return std::max(0.0, shared) * std::max(0.0, 2 * written - 1);
  }

  IntervalAnalysis &intervalsIn(View &view, const std::vector<size_t> &loops) const {
    const auto found = view.analyses.find(loops);
    return found != view.analyses.end()
               ? found->second
               : view.analyses.emplace(loops, variablesIn(view, loops)).first->second;
  }

  ExprMap<Interval> variablesIn(const View &view, const std::vector<size_t> &loops) const {
    ExprMap<Interval> variables =
        rangesOfVariables(bound, schedule, view.window.size, grid, view.position, loops);
    if (view.iterations == Iterations::OneRound)
      variables[iteration(0)] = {0, 0};
    if (const auto found = divisors.find(loops); found != divisors.end())
      addSampledRanges(found->second, variables);
    return variables;
  }

  const BoundKernel &bound;
  const Schedule &schedule;
  std::map<StreamKey, size_t> indices;
  Dim3 grid;                              // as far as it is busy
  std::map<size_t, Reads> reads;          // by allocation
  std::map<size_t, size_t> earlierWrites; // from a stream of reads to one of writes
  std::map<std::vector<size_t>, Rewriter> trends;
  std::map<std::vector<size_t>, std::vector<Expr>> divisors; // that vary, by their loops
  std::vector<unsigned> fetchBytes;                          // for each stream
  std::vector<std::map<Key, Translates>> groups;
};

} // namespace

std::vector<Stream> streamsOf(const BoundKernel &bound, const Schedule &schedule,
                              const std::vector<Window> &windows, const Window &wave) {
  FootprintFinder finder(bound, schedule, windows.back().size);
  for (size_t index = 0; index < bound.accesses.size(); ++index)
    if (schedule.reachesL1[index] && bound.accesses[index].access.space != Space::Local)
      finder.add(index);
  finder.findEarlierWrites(wave.blocks == windows.back().blocks);
  for (const Window &window : windows)
    finder.measure(window);
  finder.measureRound(wave);
  return std::move(finder.streams);
}

} // namespace warplint
