#include "models/caches/SmSample.h"

#include "models/base/Assert.h"
#include "models/base/Fields.h"
#include "models/expr/LinearForm.h"
#include "models/requests/RequestStream.h"

namespace warplint {
namespace {

// Work is counted in lines touched, and a request as this many more.
constexpr double WorkPerRequest = 6;
constexpr double UsualBudget = 60'000; // for more waves, or more SMs, than the first
constexpr double WaveBudget = 160'000; // for one wave, before its loops are cut short
constexpr double HardBudget = 2'000'000;
constexpr uint64_t FewestIterations = 16; // two sectors' worth of floats
constexpr uint64_t MostIterations = 4096;
constexpr uint64_t MostSms = 4;

struct ResidentWarp {
  WarpPlace place;
  uint64_t slot;   // on the SM
  uint32_t serial; // as SmCache numbers warps
};

struct SamplePlan {
  uint64_t iterations = 0; // of any one loop
  uint64_t residentBlocks = 1;
  uint64_t waves = 1;
  uint64_t sms = 1;
};

class Sampler : RequestListener {
public:
  Sampler(const BoundKernel &bound, const Schedule &schedule, const Occupancy &occupancy,
          const std::vector<double> &rooms)
      : bound(bound), schedule(schedule), requests(schedule.requests), occupancy(occupancy),
        rooms(rooms), events(requests.size()), blocks(volumeOf(bound.launch.grid)),
        blocksPerSm(ceilDiv(blocks, occupancy.activeSms)),
        resident(std::min(blocksPerSm, occupancy.blocksPerSm)), ofBatch(requests.size()),
        plan(makePlan()) {}

  // From the wave that has `firstBlock`, or else in the middle of the launch.
  std::vector<CacheEvents> run(std::optional<uint64_t> firstBlock = {}) {
    const uint64_t allWaves = ceilDiv(blocksPerSm, resident);
    const uint64_t firstWave =
        firstBlock ? std::min(*firstBlock / occupancy.activeSms / resident, allWaves - plan.waves)
                   : (allWaves - plan.waves) / 2;
    // If fewer blocks are run than share the SM, they get their share of the caches.
    const double share = static_cast<double>(plan.residentBlocks) / static_cast<double>(resident);
    std::vector<CacheEvents> total(events.size());
    RequestStream stream(bound, *this, schedule.reachesL1, schedule.startsBatch);
    for (uint64_t sm = 0; sm < plan.sms; ++sm) {
      cache = SmCache(bound, share, occupancy);
      for (uint64_t wave = 0; wave < plan.waves; ++wave) {
        // SMs that are evenly spread, from that of the block if there is one.
        const uint64_t spread =
            (2 * sm + (firstBlock ? 0 : 1)) * occupancy.activeSms / (2 * plan.sms);
        chooseWarps((firstBlock.value_or(0) + spread) % occupancy.activeSms, firstWave + wave);
        std::vector<WarpPlace> places;
        std::ranges::transform(warps, std::back_inserter(places), &ResidentWarp::place);
        stream.run(places, weightOf(wave, plan.waves, allWaves));
      }
      // Counts add up over the SMs. Rounds are the slowest SM's, which decides the time.
      for (size_t index = 0; index < events.size(); ++index) {
        CacheEvents ofSm = std::exchange(events[index], {});
        ofSm.rounds = std::max(0.0, ofSm.rounds - total[index].rounds);
        ofSm.missingRounds = std::max(0.0, ofSm.missingRounds - total[index].missingRounds);
        addCounts(total[index], ofSm);
      }
    }
    return total;
  }

private:
  struct RunningLoop {
    uint64_t run; // so many of
    uint64_t all; // its iterations
    bool loads;
    SmCache::Mark start;
    SmCache::Distances earlierHalf = {};
  };

  // The later half of `run` steps stands for all of `all` but the earlier half.
  static double weightOf(uint64_t step, uint64_t run, uint64_t all) {
    WARPLINT_ASSERT(step < run && run <= all);
    const uint64_t earlier = run / 2;
    return step < earlier ? 1
                          : static_cast<double>(all - earlier) / static_cast<double>(run - earlier);
  }

  double workPerBlock(uint64_t iterations) const {
    double work = 0;
    for (size_t index = 0; index < requests.size(); ++index) {
      double ofAccess =
          schedule.reachesL1[index]
              ? WorkPerRequest * requests[index].cost.instructions + requests[index].cost.lines
              : 0;
      for (const size_t loop : bound.accesses[index].loops)
        ofAccess *= std::min(1.0, static_cast<double>(iterations) / schedule.loops[loop].trips);
      work += ofAccess;
    }
    return std::max(1.0, work / static_cast<double>(blocks));
  }

  // The later half of a loop's iterations stands for the rest. A lane that reads element after
  // element must reach a new unit in that half, or it would seem never to miss again.
  uint64_t fewestIterations() const {
    uint64_t fewest = FewestIterations;
    for (size_t index = 0; index < requests.size(); ++index)
      if (const BoundAccess &member = bound.accesses[index];
          schedule.reachesL1[index] && !member.access.writes())
        for (unsigned depth = 0; depth < member.loops.size(); ++depth)
          if (const int64_t stride = stridePerIteration(member.pointer.offset, depth).value_or(0);
              stride != 0)
            fewest = std::max<uint64_t>(fewest, 2 * bound.gpu.dramFetchBytes / std::abs(stride));
    return fewest;
  }

  // Gives up iterations, then resident blocks, then more iterations, until one wave is affordable.
  // What is left of the budget goes to more waves, and then to more SMs.
  SamplePlan makePlan() const {
    SamplePlan result{.iterations = MostIterations, .residentBlocks = resident};
    const auto waveWork = [&] {
      return workPerBlock(result.iterations) * static_cast<double>(result.residentBlocks);
    };
    const uint64_t fewest = fewestIterations();
    while (result.iterations > fewest && waveWork() > WaveBudget)
      result.iterations /= 2;
    while (result.residentBlocks > 1 && waveWork() > 2 * WaveBudget)
      result.residentBlocks = ceilDiv(result.residentBlocks, 2);
    while (result.iterations > 2 && waveWork() > HardBudget / 2)
      result.iterations /= 2;
    const auto affordable = static_cast<uint64_t>(
        std::max(UsualBudget / waveWork(), std::min(2.0, WaveBudget / waveWork())));
    constexpr uint64_t MostWaves = 16;
    result.waves =
        std::clamp<uint64_t>(affordable, 1, std::min(MostWaves, ceilDiv(blocksPerSm, resident)));
    // Many waves on one SM meet as many different blocks as few waves on several.
    result.sms = std::clamp<uint64_t>(
        std::min(affordable / result.waves, ceilDiv(2 * MostSms, result.waves)), 1,
        std::min(MostSms, occupancy.activeSms));
    return result;
  }

  // An SM gets one block of each stretch of as many blocks as there are SMs. In the first wave they
  // are dealt mostly in turn; later an SM takes whichever is next when it has room.
  void chooseWarps(uint64_t sm, uint64_t wave) {
    warps.clear();
    for (uint64_t place = 0; place < plan.residentBlocks; ++place) {
      const uint64_t first = (wave * resident + place) * occupancy.activeSms;
      if (first >= blocks)
        break;
      const uint64_t draw = scramble(first + sm);
      // The draw's last two bits decide on the order, and the rest on a block out of order.
      const bool keepsOrder = (static_cast<double>(draw % 4) + 0.5) / 4 <
                              bound.gpu.calibration.schedule.dealtInTurnShare;
      const bool isInTurn = wave == 0 && (place == 0 || keepsOrder);
      const uint64_t block =
          first + (isInTurn ? sm : draw / 4) % std::min(occupancy.activeSms, blocks - first);
      for (uint64_t number = 0; number < bound.launch.warpsPerBlock(); ++number)
        warps.push_back({{placeIn(bound.launch.grid, block), number},
                         warps.size(),
                         static_cast<uint32_t>((wave * resident + place) * WarpSize + number)});
    }
    // Warps are scheduled in no fixed order, but those of a block start at about the same time.
    const uint64_t perBlock = bound.launch.warpsPerBlock();
    std::ranges::sort(warps, {}, [&](const ResidentWarp &warp) {
      return std::pair(warp.slot / perBlock, scramble(warp.slot + wave));
    });
  }

  bool hasEnough(uint64_t streamWork) const override {
    return work + static_cast<double>(streamWork) / 2 > HardBudget;
  }

  void onRequest(const WarpRequest &request) override {
    const size_t index = request.access;
    const Access &access = bound.accesses[index].access;
    const ResidentWarp &warp = warps[request.warp];
    work += WorkPerRequest + requests[index].cost.lines / requests[index].cost.instructions;
    // Warps advance in step, so a round waits for L2 if any of its warps does.
    if (cache.issue(access, request.lanes, {warp.slot, warp.serial}, rooms[index], ofBatch[index]))
      ofBatch[index].missingRounds = 1;
  }

  void onBatchEnd(std::span<const size_t> accesses, double weight) override {
    for (const size_t index : accesses) {
      ofBatch[index].rounds = ofBatch[index].lookups > 0 ? 1 : 0;
      addCounts(events[index], std::exchange(ofBatch[index], {}), weight);
    }
  }

  LoopSample sampleOf(size_t loop, uint64_t trips) override {
    const uint64_t run = std::min(trips, plan.iterations);
    const bool loads = std::ranges::any_of(bound.kernel.loops[loop].body, [&](const Step &step) {
      return step.kind == Step::Kind::Access && schedule.reachesL1[step.index] &&
             !bound.accesses[step.index].access.writes();
    });
    loops.push_back({run, trips, loads, cache.mark()});
    LoopSample sample{.atOnce = static_cast<unsigned>(std::min<uint64_t>(
                          schedule.loops[loop].iterationsAtOnce, plan.iterations / 2))};
    for (uint64_t number = 0; number < run; number += sample.atOnce)
      sample.iterations.push_back({number, weightOf(number, run, trips)});
    return sample;
  }

  void onIteration(uint64_t number) override {
    RunningLoop &loop = loops.back();
    if (number == loop.run / 2)
      loop.earlierHalf = cache.since(loop.start);
    if (loop.loads)
      cache.drainStores();
  }

  // Each iteration that was skipped adds as many lines as one of the later half did.
  void onLoopEnd() override {
    if (const RunningLoop &loop = loops.back(); loop.run < loop.all) {
      SmCache::Distances unseen = cache.since(loop.start);
      const double more = weightOf(loop.run - 1, loop.run, loop.all) - 1;
      for (size_t kind = 0; kind < unseen.size(); ++kind)
        unseen[kind] = (unseen[kind] - loop.earlierHalf[kind]) * more;
      cache.addUnseen(unseen);
    }
    loops.pop_back();
  }

  const BoundKernel &bound;
  const Schedule &schedule;
  const std::vector<AccessPrediction> &requests;
  const Occupancy &occupancy;
  const std::vector<double> &rooms;
  std::vector<CacheEvents> events;
  uint64_t blocks;
  uint64_t blocksPerSm; // over the whole launch
  uint64_t resident;
  std::vector<CacheEvents> ofBatch;
  SamplePlan plan;
  SmCache cache{bound, 0, occupancy};
  std::vector<ResidentWarp> warps;
  std::vector<RunningLoop> loops;
  double work = 0;
};

// An access that the sample never met is taken to find nothing in the caches.
CacheEvents withoutReuse(const Access &access, const BoundKernel &bound) {
  const double bytes = bound.rules.lookupOf(access).unitBytes;
  const double unitBytes =
      access.writes() && !access.isAtomic() ? SectorBytes : bound.gpu.dramFetchBytes;
  return {.lookups = 1,
          .l2Sectors = bytes / SectorBytes,
          .newUnits = bytes / unitBytes,
          .newLines = 1,
          .newSectors = bytes / SectorBytes,
          .newDirtySectors = access.writes() ? bytes / SectorBytes : 0};
}

// In a grid that is larger than its data, the blocks in the middle may do nothing.
std::optional<uint64_t> blockWithUnmetWork(const BoundKernel &bound, const Schedule &schedule,
                                           const std::vector<CacheEvents> &sampled) {
  const std::vector<AccessPrediction> &requests = schedule.requests;
  double unmetOverMet = 0;
  std::optional<size_t> unmet;
  for (size_t index = 0; index < sampled.size(); ++index) {
    if (!schedule.reachesL1[index])
      continue;
    unmetOverMet += (sampled[index].lookups > 0 ? -1 : 1) * requests[index].cost.lookups;
    if (sampled[index].lookups == 0 &&
        (!unmet || requests[index].cost.lookups > requests[*unmet].cost.lookups))
      unmet = index;
  }
  const std::optional<LaneExecution> first =
      unmet && unmetOverMet > 0 ? roughCensus(bound.domainOf(bound.accesses[*unmet])).first
                                : std::nullopt;
  if (!first)
    return std::nullopt;
  const Dim3 &grid = bound.launch.grid;
  const auto along = [&](unsigned axis) { return first->variables[blockVariable(axis)]; };
  return (along(2) * grid[1] + along(1)) * grid[0] + along(0);
}

// One store opens a sector and another completes it, and they are scaled by different factors. So
// their balance is taken from the sample itself, for each allocation.
void shareOpenSectors(const BoundKernel &bound, const std::vector<CacheEvents> &sampled,
                      std::vector<CacheEvents> &scaled) {
  std::map<size_t, CacheEvents> totals;
  for (size_t index = 0; index < sampled.size(); ++index)
    if (const BoundAccess &member = bound.accesses[index]; member.access.writes())
      addCounts(totals[member.pointer.allocation], sampled[index]);
  for (size_t index = 0; index < sampled.size(); ++index)
    if (const BoundAccess &member = bound.accesses[index]; member.access.writes()) {
      const CacheEvents &total = totals[member.pointer.allocation];
      scaled[index].openSectors = (scaled[index].newUnits + scaled[index].lostUnits) *
                                  ratio(total.openSectors, total.newUnits + total.lostUnits);
    }
}

} // namespace

std::vector<CacheEvents> sampleSm(const BoundKernel &bound, const Schedule &schedule,
                                  const Occupancy &occupancy, const std::vector<double> &rooms) {
  std::vector<CacheEvents> sampled = Sampler(bound, schedule, occupancy, rooms).run();
  if (const std::optional<uint64_t> block = blockWithUnmetWork(bound, schedule, sampled))
    sampled = Sampler(bound, schedule, occupancy, rooms).run(block);
  return sampled;
}

std::vector<CacheEvents> scaledToLaunch(const std::vector<CacheEvents> &sampled,
                                        const BoundKernel &bound, const Schedule &schedule) {
  std::vector<CacheEvents> scaled(sampled.size());
  for (size_t index = 0; index < sampled.size(); ++index) {
    if (!schedule.reachesL1[index])
      continue;
    const CacheEvents sample = sampled[index].lookups > 0
                                   ? sampled[index]
                                   : withoutReuse(bound.accesses[index].access, bound);
    WARPLINT_ASSERT(sample.l1Hits >= 0 && isAtMost(sample.l1Hits, sample.lookups));
    addCounts(scaled[index], sample, schedule.requests[index].cost.lookups / sample.lookups);
    scaled[index].rounds = sample.rounds;
    scaled[index].missingRounds = sample.missingRounds;
  }
  shareOpenSectors(bound, sampled, scaled);
  return scaled;
}

} // namespace warplint
