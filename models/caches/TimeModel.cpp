#include "models/caches/TimeModel.h"

#include "models/base/Assert.h"
#include "models/base/Fields.h"
#include "models/caches/Schedule.h"
#include "models/caches/SmCache.h"

namespace warplint {
namespace {

constexpr double WavefrontsOfAttempt = 3; // a load and a swap in shared memory

// How much longer a cycle takes than on the GPU that was measured.
double slowdownOf(const Gpu &gpu) {
  return gpu.calibration.time.measuredGigahertz / gpu.clockGigahertz;
}

// L1 is as slow as the slower of its stages: looking up lines, and delivering bytes to the lanes.
double l1Cycles(const Access &access, const AccessPrediction &prediction, double cyclesPerFill,
                const Gpu &gpu) {
  const RequestCost &cost = prediction.cost;
  if (access.is<payload::RemoteShared>())
    return gpu.calibration.time.cyclesPerRemoteWavefront * cost.transactions;
  // The lines of a bulk copy pass once, and count at its global end.
  if (access.space == Space::Shared && access.is<payload::BulkCopy>())
    return 0;
  if (access.space == Space::Shared)
    return cost.transactions;
  if (access.space == Space::Constant)
    return gpu.calibration.time.cyclesPerConstantAddress * (cost.transactions - cost.requests);
  if (prediction.path == Path::Texture)
    return std::max(cost.groups, cost.bytesMoved / LineBytes) / gpu.textureQuadsPerCycle;
  if (!gpu.l1.linesPerCycle)
    return cost.transactions;
  const double delivery = std::max(cost.lanes * access.bytes / gpu.l1.bytesPerCycle,
                                   gpu.l1.sharesBanks ? cost.bankTurns : 0);
  // What is copied to shared memory is written into the banks once, and that is its delivery.
  const bool isCopy = access.tile() != nullptr || access.is<payload::AsyncCopy>();
  const double filling = access.writes() || isCopy ? 0 : cyclesPerFill * prediction.traffic.l2Reads;
  return std::max(cost.lines / (access.tile() != nullptr ? 1 : *gpu.l1.linesPerCycle),
                  delivery + filling);
}

// What misses is written into the banks that loads are read from. That takes no cycle of its own
// while loads of less than a line, such as of one value for the whole warp, leave banks idle.
double cyclesPerFillOf(const BoundKernel &bound, const std::vector<AccessPrediction> &accesses) {
  const double cycles =
      bound.gpu.l1.sharesBanks ? bound.gpu.calibration.time.cyclesPerFilledSector : 0;
  double idle = 0;
  double fills = 0;
  for (size_t index = 0; index < accesses.size(); ++index) {
    const Access &access = bound.accesses[index].access;
    if (access.space == Space::Global && !access.writes()) {
      idle += std::max(0.0,
                       accesses[index].cost.requests - accesses[index].cost.bytesMoved / LineBytes);
      fills += accesses[index].traffic.l2Reads;
    }
  }
  return std::max(0.0, cycles - ratio(idle, fills));
}

// What a GPU has no rate for, it could not run.
double tensorCycles(const TensorWork &work, const TensorRates &rates) {
  return ratio(work.narrowSums, rates.narrowSums) + ratio(work.wideSums, rates.wideSums) +
         ratio(work.doubles, rates.doubles) + ratio(work.warpgroups, rates.warpgroups) +
         ratio(work.integers, rates.narrowSums * rates.integerFactor) +
         ratio(work.largeDoubles, rates.doubles * rates.largeDoublesFactor);
}

double issueSlots(const AccessPrediction &prediction, const Gpu &gpu) {
  const bool replays = gpu.l1.replaysInstructions && prediction.path != Path::Texture;
  return std::max(prediction.cost.instructions, replays ? prediction.cost.transactions : 0);
}

// Each round of loads waits for L1. One that misses waits for L2 instead, and longer by the share
// of its sectors that come from DRAM, whose delay does not follow the SMs' clock. `waitingSms` ask
// for each of those at once. No more rounds wait for DRAM than an SM has fetches: the other sector
// of a pair is in L2 by then.
double waitingTime(const CacheEvents &events, const AccessPrediction &prediction, double waitingSms,
                   double sms, const Gpu &gpu) {
  const TimeCalibration &time = gpu.calibration.time;
  const double fromL2 = time.l2Latency * slowdownOf(gpu);
  const double fromL1 = prediction.path == Path::Texture ? fromL2 * time.textureHitLatencyShare
                                                         : time.l1Latency * slowdownOf(gpu);
  const double fromDram = waitingSms * prediction.traffic.dramReadBytes;
  const double dramShare =
      std::min({1.0, ratio(fromDram, events.l2Sectors * SectorBytes),
                ratio(fromDram / gpu.dramFetchBytes / sms, events.missingRounds)});
  WARPLINT_ASSERT(isAtMost(events.missingRounds, events.rounds));
  return events.rounds * fromL1 +
         events.missingRounds * (fromL2 + dramShare * (time.dramLatency - time.l2Latency) - fromL1);
}

// Writes to one line go one after another. A float's sum also waits for the one before on its word,
// but the sectors of one request overlap in that. A sum by compare-and-swap needs a trip to the SM
// and back between any two that succeed.
double timeInTurn(const Access &access, const AccessPrediction &prediction, double attempts,
                  const Gpu &gpu) {
  const TimeCalibration &time = gpu.calibration.time;
  const Traffic &traffic = prediction.traffic;
  const RequestCost &cost = prediction.cost;
  const double ofWord = access.atomic().addsFloats ? ratio(time.atomicOnOneLine * cost.lines,
                                                           cost.transactions - cost.conflicts)
                                                   : 0;
  const double ofEach =
      !access.isAtomic()
          ? time.writeToOneLine
          : std::max(ofWord, time.integerAtomicOnOneLine *
                                 (access.bytes < BankBytes ? time.narrowAtomicCost : 1));
  const double successes = access.atomic().swapLoop == SwapLoop::Accumulates && attempts > 1
                               ? traffic.writesPerElement / attempts
                               : 0;
  return slowdownOf(gpu) * std::max(traffic.writesPerLine * ofEach, successes * time.swapRoundTrip);
}

// A warp waits for each attempt of a compare-and-swap in shared memory. Each scheduler has its own
// constant cache, so one warp gets only a part of the SM's rate (`readTableAlone`).
double timeOfReplays(const Access &access, const RequestCost &cost, double l1Cycles,
                     const Gpu &gpu) {
  if (access.atomic().collisions == Collisions::Retry)
    return cost.transactions / WavefrontsOfAttempt * gpu.calibration.time.sharedSwapRoundTrip *
           slowdownOf(gpu);
  return access.space == Space::Constant
             ? l1Cycles * std::max(0.0, gpu.instructionsPerCycle - 1) / gpu.clockGigahertz
             : 0;
}

// What an access's demand depends on, beside its own counts.
struct Circumstances {
  bool isAtRandomPlaces = false;
  double attempts = 1;      // of a loop around it
  double cyclesPerFill = 0; // see cyclesPerFillOf
  double smsPerMiss = 1;    // that all wait for one miss
  double smsInRound = 1;    // that issue it at all
  double criticalShare = 0; // of its requests, which the launch waits for one after another
};

Demand demandOf(const Access &access, const CacheEvents &events, const AccessPrediction &prediction,
                const Circumstances &around, const Gpu &gpu) {
  const Traffic &traffic = prediction.traffic;
  const RequestCost &cost = prediction.cost;
  const bool waits = access.operation == Operation::Load || access.operation == Operation::Atomic;
  const TimeCalibration &time = gpu.calibration.time;
  // The sectors that go on to L2 are spread over lines as all of the access's are.
  const double linesPerSector = ratio(cost.lines, cost.bytesMoved / SectorBytes);
  const double inL1 = l1Cycles(access, prediction, around.cyclesPerFill, gpu);
  return {
      .instructions = issueSlots(prediction, gpu),
      .l1Cycles = inL1,
      .l2Sectors = traffic.l2Reads + time.l2WriteCost * traffic.l2Writes,
      .l2Lines = gpu.hasL2() ? events.l2Sectors * linesPerSector : 0,
      .l2PartialWrites = traffic.partialWrites * std::lerp(1.0, std::min(1.0, linesPerSector),
                                                           time.lineShareOfPartialWrite),
      .l2Atomics = traffic.l2Atomics,
      .dramBytes = traffic.dramReadBytes * (around.isAtRandomPlaces ? time.scatteredDramCost : 1) +
                   traffic.dramWriteBytes,
      .hottestLineNanoseconds = timeInTurn(access, prediction, around.attempts, gpu),
      .waitNanoseconds =
          waits ? waitingTime(events, prediction, around.smsPerMiss, around.smsInRound, gpu) : 0,
      .waitIfAllHit = waits ? events.rounds * time.l1Latency * slowdownOf(gpu) : 0,
      .replayNanoseconds = around.criticalShare * timeOfReplays(access, cost, inL1, gpu)};
}

bool isOverLink(const BoundAccess &access, const BoundKernel &bound) {
  const std::vector<Allocation> &allocations = bound.launch.allocations;
  return bound.gpu.linkBytesPerNanosecond > 0 && access.access.space == Space::Global &&
         access.pointer.allocation < allocations.size() &&
         allocations[access.pointer.allocation].isOnHost;
}

// What would come from DRAM comes from the host, and no write stays behind in L2.
void moveToLink(const Traffic &traffic, Demand &demand) {
  demand.dramBytes = 0;
  demand.linkReadBytes = traffic.dramReadBytes;
  demand.linkWriteBytes = traffic.l2Writes * SectorBytes;
}

// Counts add up. The hottest line is the worst of any access, and a batch waits for its slowest.
Demand totalOf(const LaunchDemand &work) {
  Demand total;
  double batchWait = 0;
  for (size_t index = 0; index < work.accesses.size(); ++index) {
    const Demand &access = work.accesses[index];
    for (double Demand::*const count :
         {&Demand::instructions, &Demand::l1Cycles, &Demand::l2Sectors, &Demand::l2Lines,
          &Demand::l2PartialWrites, &Demand::l2Atomics, &Demand::dramBytes, &Demand::linkReadBytes,
          &Demand::linkWriteBytes, &Demand::replayNanoseconds})
      total.*count += access.*count;
    total.hottestLineNanoseconds =
        std::max(total.hottestLineNanoseconds, access.hottestLineNanoseconds);
    if (work.startsBatch[index])
      total.waitNanoseconds += std::exchange(batchWait, 0);
    batchWait = std::max(batchWait, access.waitNanoseconds);
  }
  total.waitNanoseconds += batchWait;
  return total;
}

// The tightest of L2's rates, which grow with the SMs and the clock, or else the busiest line.
double l2Time(const Demand &total, const Gpu &gpu) {
  const TimeCalibration &time = gpu.calibration.time;
  const double speedup = gpu.multiprocessors / time.measuredSms / slowdownOf(gpu);
  const double slowWrites = std::max(total.l2PartialWrites, total.l2Atomics);
  const double asMeasured = std::max({total.l2Sectors / time.l2SectorsPerNanosecond,
                                      total.l2Lines / time.l2LinesPerNanosecond,
                                      slowWrites / time.l2PartialWritesPerNanosecond});
  return std::max(total.hottestLineNanoseconds, asMeasured / speedup);
}

// Wave after wave, a warp waits for its loads and runs its instructions, and its block then makes
// way for the next. A block keeps its place until its slowest warp ends, which lags the average by
// the root of their number. The first wave runs no faster than its code is fetched.
double latencyTime(const LaunchDemand &work, const Demand &total, const Gpu &gpu) {
  constexpr double WarpsOfMeasuredBlock = 8;
  const TimeCalibration &time = gpu.calibration.time;
  const double memoryCycles =
      total.instructions * time.cyclesPerDependentInstruction + total.l1Cycles;
  const double atBarriers = work.pipes.barriers / work.blocks * time.cyclesPerWarpAtBarrier;
  const double runOfWarp =
      (work.chainCycles + atBarriers + memoryCycles / work.warps) / gpu.clockGigahertz;
  const double turnarounds = (work.waves - 1) * time.blockTurnaround *
                             std::sqrt(work.warps / work.blocks / WarpsOfMeasuredBlock);
  const double fetching = work.codeInstructions * time.instructionFetch * slowdownOf(gpu);
  const double atHeap = WarpSize * work.needed.pipes.heapCalls * gpu.calibration.latency.heapTurn /
                        gpu.clockGigahertz;
  return total.waitNanoseconds + total.replayNanoseconds + std::max(runOfWarp, fetching) +
         (work.waves - 1) * runOfWarp + turnarounds + atHeap;
}

// In cycles of all SMs together. A scheduler whose warps all wait for one pipe idles, so the pipes
// overlap imperfectly. The second cycle of a double is lost to the scheduler alone.
double arithmeticCycles(double instructions, const PipeWork &pipes, const Gpu &gpu) {
  const TimeCalibration &time = gpu.calibration.time;
  double sum = 0;
  for (const double cycles :
       {std::max(0.0, instructions - pipes.doubles) / gpu.instructionsPerCycle,
        WarpSize * ratio(pipes.doubles, gpu.pipes.doubles),
        WarpSize * ratio(pipes.special, gpu.pipes.special),
        WarpSize * ratio(pipes.logic, gpu.pipes.logic),
        WarpSize * ratio(pipes.products, gpu.pipes.logic),
        pipes.barriers * time.cyclesPerWarpAtBarrier})
    sum += std::pow(cycles, time.pipeNorm);
  return std::max(instructions / gpu.instructionsPerCycle, std::pow(sum, 1 / time.pipeNorm));
}

// What L2 still holds dirty at the end has cost no time yet, so only what goes to DRAM counts.
double neededBytes(const Access &access, const AccessPrediction &prediction) {
  const Traffic &traffic = prediction.traffic;
  const double distinctlyWritten =
      ratio(prediction.cost.lanes * access.bytes, std::max(1.0, traffic.writesPerElement));
  const double read =
      traffic.dramReadBytes - traffic.unusedBytes - traffic.refetchBytes - traffic.fillBytes;
  return access.space == Space::Local
             ? 0
             : std::max(0.0, read) + std::min(traffic.dramWriteBytes, distinctlyWritten);
}

// For an Arithmetic or a BlockCost, which so many warps and lanes run.
void addWork(const auto &part, double warps, double lanes, const Gpu &gpu, LaunchDemand &work) {
  work.arithmetic += warps * part.instructions;
  work.tensorCycles += warps * tensorCycles(part.tensor, gpu.tensor);
  addCounts(work.pipes, part.pipes, warps);
  work.needed.arithmetic += lanes / WarpSize * part.instructions;
  addCounts(work.needed.pipes, part.pipes, lanes / WarpSize);
  const TensorWork &tensor = part.tensor;
  work.needed.multiplyAdds += warps * (tensor.narrowSums + tensor.wideSums + tensor.doubles +
                                       tensor.warpgroups + tensor.integers + tensor.largeDoubles);
}

using PartNumber =
    std::pair<std::optional<size_t>, std::optional<size_t>>; // its loop and its index

// Returns the parts that it has added: those of which no block was skipped.
std::set<PartNumber> addExecutedArithmetic(const BoundKernel &bound, const ExecutedLaunch &executed,
                                           const Occupancy &occupancy, LaunchDemand &work) {
  const KernelCode &code = bound.kernel.code;
  const std::vector<std::optional<BlockVisits>> &visits = executed.observation.visits;
  std::set<PartNumber> skipped;
  for (size_t block = 0; block < visits.size(); ++block)
    if (const std::optional<BlockCost> &cost = code.blocks[block].cost; cost && !visits[block])
      skipped.emplace(cost->loop, cost->part);
  const std::vector<double> critical = executed.criticalVisits(bound, occupancy);
  std::set<PartNumber> added;
  for (size_t block = 0; block < visits.size(); ++block)
    if (const auto &[cost, seen] = std::tie(code.blocks[block].cost, visits[block]);
        cost && seen && !skipped.contains({cost->loop, cost->part})) {
      added.emplace(cost->loop, cost->part);
      addWork(*cost, seen->byWarps, seen->byLanes, bound.gpu, work);
      work.chainCycles += critical[block] * cost->chainCycles / work.waves;
    }
  for (size_t loop = 0; loop < code.loops.size(); ++loop)
    if (const std::optional<BlockVisits> &seen = visits[code.loops[loop].header];
        seen && bound.kernel.loops[loop].isUnrolledByFour) {
      added.emplace(loop, std::nullopt);
      addWork(Arithmetic{.instructions = -bound.gpu.calibration.schedule.savedByUnrolling},
              seen->byWarps, seen->byLanes, bound.gpu, work);
    }
  work.longestBlockShare = skipped.empty() ? executed.observation.longestBlockShare : 0;
  return added;
}

// What only some threads do, such as the end of a reduction, falls to the first warp. What only
// some blocks do falls to the first block, and no launch is shorter than that.
void addArithmetic(const BoundKernel &bound, const std::set<PartNumber> &executed,
                   LaunchDemand &work) {
  double ofAverageWarp = 0;
  double ofFirstWarp = 0;
  double ofFirstBlock = 0;
  for (const BoundArithmetic &part : bound.arithmetic) {
    const bool isExecuted = executed.contains({part.loop, part.index});
    const double executions = isExecuted ? 1 : countExecutions(part.domain);
    work.codeInstructions += executions > 0 && part.index ? part.work.instructions : 0;
    if (isExecuted)
      continue;
    const double cycles = part.work.chainCycles;
    addWork(part.work, executions, countLaneExecutions(part.domain), bound.gpu, work);
    Domain first = part.domain;
    first.threadsPerBlock = std::min<uint64_t>(WarpSize, first.threadsPerBlock);
    ofAverageWarp += executions * cycles / work.warps;
    ofFirstWarp += cycles > 0 ? countExecutions(first) * cycles / work.blocks : 0;
    first.grid = {1, 1, 1};
    ofFirstBlock += cycles > 0 ? countExecutions(first) * cycles : 0;
  }
  work.chainCycles += std::max({ofAverageWarp, ofFirstWarp, ofFirstBlock / work.waves});
}

double criticalShare(size_t index, const BoundKernel &bound, const Schedule &schedule,
                     const LaunchDemand &work) {
  const std::optional<AccessSite> &site = bound.kernel.accesses[index].site;
  const std::optional<BlockVisits> visits =
      site && schedule.executed != nullptr
          ? schedule.executed->observation.visits[bound.kernel.code.siteBlocks[site->number]]
          : std::nullopt;
  return std::max(work.waves / work.warps,
                  visits ? ratio(visits->inLongestBlock, visits->byWarps) : 0);
}

} // namespace

std::string_view nameOf(Bottleneck bottleneck) {
  constexpr std::array Names = {"L1",         "L2",     "DRAM", "latency",
                                "arithmetic", "tensor", "link", "block starts"};
  return Names[static_cast<size_t>(bottleneck)];
}

Bottleneck Duration::bottleneck() const {
  return static_cast<Bottleneck>(std::ranges::max_element(busy) - busy.begin());
}

LaunchDemand launchDemandOf(const BoundKernel &bound, const Schedule &schedule,
                            const Occupancy &occupancy, const std::vector<CacheEvents> &events) {
  LaunchDemand work;
  work.startsBatch = schedule.startsBatch;
  work.blocks = static_cast<double>(volumeOf(bound.launch.grid));
  work.warps = work.blocks * static_cast<double>(bound.launch.warpsPerBlock());
  work.waves = std::ceil(occupancy.waves);
  work.sms = static_cast<double>(occupancy.activeSms);
  addArithmetic(bound,
                schedule.executed != nullptr
                    ? addExecutedArithmetic(bound, *schedule.executed, occupancy, work)
                    : std::set<PartNumber>(),
                work);
  const double cyclesPerFill = cyclesPerFillOf(bound, schedule.requests);
  for (size_t index = 0; index < events.size(); ++index) {
    const Access &access = bound.accesses[index].access;
    const AccessPrediction &prediction = schedule.requests[index];
    const std::vector<size_t> &loops = bound.accesses[index].loops;
    // The first blocks start together, so all wait for the one miss on what they read alike.
    const bool isCommon = !access.address.dependsOn(source::Block | source::Unknowable) &&
                          access.space != Space::Local;
    const double warpsOfRound = ratio(prediction.cost.requests, events[index].rounds);
    const Circumstances around = {
        .isAtRandomPlaces = schedule.isRandom[index] && isScattered(prediction.cost),
        .attempts = loops.empty() ? 1 : schedule.loops[loops.back()].trips,
        .cyclesPerFill = cyclesPerFill,
        .smsPerMiss = isCommon ? std::clamp(warpsOfRound, 1.0, work.sms) : 1,
        .smsInRound = std::clamp(warpsOfRound * work.blocks / work.warps, 1.0, work.sms),
        .criticalShare = criticalShare(index, bound, schedule, work)};
    work.accesses.push_back(demandOf(access, events[index], prediction, around, bound.gpu));
    if (isOverLink(bound.accesses[index], bound))
      moveToLink(prediction.traffic, work.accesses.back());
    else
      work.needed.dramBytes += neededBytes(access, prediction);
    if (work.accesses.back().dramBytes > 0)
      work.movedDramBytes += prediction.traffic.dramReadBytes + prediction.traffic.dramWriteBytes;
    work.needed.memoryInstructions +=
        std::min(work.accesses.back().instructions, prediction.cost.lanes / WarpSize);
  }
  return work;
}

Duration durationOf(const LaunchDemand &work, const Gpu &gpu) {
  WARPLINT_ASSERT(work.accesses.size() == work.startsBatch.size() && work.waves >= 1);
  const Demand total = totalOf(work);
  const TimeCalibration &time = gpu.calibration.time;
  Duration duration;
  const auto set = [&](Bottleneck part, double nanoseconds) {
    duration.busy[static_cast<size_t>(part)] = nanoseconds;
  };
  set(Bottleneck::L1,
      work.busiestSmShare() * (total.l1Cycles + work.pipes.shuffles) / gpu.clockGigahertz);
  set(Bottleneck::L2, l2Time(total, gpu));
  set(Bottleneck::Dram, total.dramBytes / (time.dramEfficiency * gpu.dramBytesPerNanosecond));
  set(Bottleneck::Latency, latencyTime(work, total, gpu));
  set(Bottleneck::Arithmetic,
      work.busiestSmShare() *
          arithmeticCycles(work.arithmetic + total.instructions, work.pipes, gpu) /
          gpu.clockGigahertz);
  set(Bottleneck::Tensor,
      work.busiestSmShare() * work.tensorCycles / time.tensorEfficiency / gpu.clockGigahertz);

  set(Bottleneck::Link, ratio(std::max(total.linkReadBytes, total.linkWriteBytes),
                              gpu.calibration.run.linkEfficiency * gpu.linkBytesPerNanosecond));
  // The parts overlap, but not perfectly: a norm lies between their maximum and their sum.
  double sum = 0;
  for (const double nanoseconds : duration.busy)
    sum += std::pow(nanoseconds, time.norm);
  // Blocks cannot start faster than the work distributor deals them, which holds up little else.
  const double dealing = work.blocks * time.blockStart * slowdownOf(gpu);
  duration.workNanoseconds = std::pow(std::hypot(sum, std::pow(dealing, time.norm)), 1 / time.norm);
  set(Bottleneck::BlockStarts, dealing);
  duration.nanoseconds = time.launchOverhead + duration.workNanoseconds;
  return duration;
}

// The parts can overlap, so the floor is that of the busiest.
Efficiency efficiencyOf(const LaunchDemand &work, const Duration &duration, const Gpu &gpu) {
  const TimeCalibration &time = gpu.calibration.time;
  const NeededWork &needed = work.needed;
  const Demand total = totalOf(work);
  const double cyclesPerNanosecond = gpu.multiprocessors * gpu.clockGigahertz;
  const double forArithmetic =
      arithmeticCycles(needed.arithmetic, needed.pipes, gpu) / cyclesPerNanosecond;
  const double forTensors = work.tensorCycles / cyclesPerNanosecond;
  const double floor = std::max(
      {needed.dramBytes / (time.dramEfficiency * gpu.dramBytesPerNanosecond), forArithmetic,
       forTensors / time.tensorEfficiency, duration.busy[static_cast<size_t>(Bottleneck::Link)]});
  const double operations =
      forTensors > forArithmetic ? 2 * needed.multiplyAdds : WarpSize * needed.arithmetic;
  return {.floorNanoseconds = time.launchOverhead + std::min(floor, duration.workNanoseconds),
          .activeLanes =
              WarpSize * std::min(1.0, ratio(needed.arithmetic + needed.memoryInstructions,
                                             work.arithmetic + total.instructions)),
          .dramBytesRate = work.movedDramBytes / duration.nanoseconds,
          .peakDramBytesRate = gpu.dramBytesPerNanosecond,
          .operationsRate = operations / duration.nanoseconds,
          .peakOperationsRate = ratio(operations, std::max(forArithmetic, forTensors))};
}

} // namespace warplint
