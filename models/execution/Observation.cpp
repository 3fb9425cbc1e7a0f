// Chooses the blocks to run, and weighs what they show.
//
// Blocks go in their order for as long as the budget promises to last for all. Otherwise those that
// have run and the last one stand for themselves, as a grid's ends often do other work, and an even
// sample stands for the rest. Where even one block is too long, its first warp may stand for it.
#include "models/execution/Observation.h"

#include "models/base/Fields.h"
#include "models/execution/LaunchOutput.h"
#include "models/execution/RequestCounter.h"

#include <numbers>
#include <numeric>

namespace warplint {
namespace {

// A sample ends when the standard error of its mean is this share of it.
constexpr double WantedError = 0.003;
constexpr double FewestSampled = 48;
constexpr uint64_t TracedInOrder = 64;

bool isOpen(const Reason &reason) {
  using enum Why;
  constexpr std::array Open = {
      OpaqueAddress,       EndlessLoop,     LongLoop,        KernelChangesData, LoopEndsOnData,
      LoopEndsOnDataAlone, GuardOnData,     GuardOnOneValue, LoadedPointer,     Segments,
      AddressOnData,       AlignmentOnData, SampledOnData,   RandomData,        CallOnData};
  return std::ranges::count(Open, reason.why) > 0;
}

// The blocks of the code whose arithmetic counts for much and has no count, or that may never
// make their call.
std::set<uint32_t> openBlocksOf(const BoundKernel &bound) {
  constexpr double ManyInstructions = 64;
  std::set<std::pair<std::optional<size_t>, size_t>> parts;
  for (const BoundArithmetic &part : bound.arithmetic)
    if (part.index &&
        (part.isLoopOnData || (part.isGuardOnData && part.work.instructions >= ManyInstructions) ||
         roughCensus(part.domain).failure))
      parts.emplace(part.loop, *part.index);
  std::set<uint32_t> blocks;
  for (uint32_t block = 0; block < bound.kernel.code.blocks.size(); ++block)
    if (const std::optional<BlockCost> &cost = bound.kernel.code.blocks[block].cost;
        cost && parts.contains({cost->loop, cost->part}))
      blocks.insert(block);
  for (const Access &access : bound.kernel.accesses)
    if (access.isRestOfCall() && access.site)
      blocks.insert(bound.kernel.code.siteBlocks[access.site->number]);
  return blocks;
}

// Blocks that take their work from a counter share it on the GPU. Here the first takes it all.
bool drawsWorkFromCounter(const Kernel &kernel, const Executor &executor) {
  const std::vector<std::vector<size_t>> nests = kernel.loopsAround(Step::Kind::Access);
  for (size_t index = 0; index < nests.size(); ++index)
    if (const Access &access = kernel.accesses[index];
        access.operation == Operation::Atomic && access.space == Space::Global &&
        !nests[index].empty() &&
        !access.address.dependsOn(source::Thread | source::Block | source::Data))
      return executor.usesGlobalAtomics();
  return false;
}

bool hasIndependentWarps(const BoundKernel &bound) {
  return bound.launch.warpsPerBlock() > 1 &&
         std::ranges::count(bound.kernel.code.steps, CodeStep::Kind::Barrier, &CodeStep::kind) ==
             0 &&
         std::ranges::none_of(bound.kernel.accesses, [](const Access &access) {
           return access.space == Space::Shared || access.operation == Operation::Atomic;
         });
}

// The sums over some blocks.
struct Stratum {
  std::vector<RequestCost> costs;
  std::vector<BlockVisits> visits;
  double blocks = 0;
  double load = 0; // transactions and instructions
  double squaredLoad = 0;

  bool isPrecise() const {
    const double variance = squaredLoad / blocks - std::pow(load / blocks, 2);
    return blocks >= FewestSampled && variance / blocks <= std::pow(WantedError * load / blocks, 2);
  }
};

class Observer {
public:
  Observer(const BoundKernel &bound, const std::vector<bool> &isOpen, std::set<uint32_t> openBlocks,
           uint64_t budget, const EarlierLaunches *earlier)
      : bound(bound), code(bound.kernel.code), state{budget}, outputs(earlier, state),
        counter(bound, isOpen, std::move(openBlocks), state),
        executor(bound.kernel, bound.launch, {}, state, &counter),
        own{std::vector<RequestCost>(isOpen.size()), std::vector<BlockVisits>(code.blocks.size())},
        sampled(own), longest(code.blocks.size()) {
    // What a repeated compare-and-swap finds is up to other warps, which here never come between.
    for (const BoundAccess &member : bound.accesses)
      if (const size_t allocation = member.pointer.allocation;
          member.access.atomic().isRepeated && member.access.space == Space::Global)
        executor.memory.forget(
            bound.allocations.isDescribed(allocation)
                ? executor.memory.pieceAt(executor.memory.startOf(allocation))->areas
                : ~Areas());
  }

  Observation observeFirstWarps() {
    executor.keepFirstWarp();
    warpsPerWarpRun = static_cast<double>(bound.launch.warpsPerBlock());
    Observation seen = observe();
    // A doubt about the data says more. What the other warps write may prevent a fault.
    if (!seen.doubt || seen.doubt.why == Why::DataRecorded || seen.doubt.why == Why::OrderOfThreads)
      seen.doubt = {Why::ExecutedFirstWarps};
    seen.faults.clear();
    return seen;
  }

  Observation observe() {
    const uint64_t blocks = volumeOf(bound.launch.grid);
    uint64_t next = 0;
    for (; next < blocks && ending == BlockEnding::Done && (next == 0 || lastsFor(blocks - next));
         ++next)
      run(next, next % ceilDiv(blocks, TracedInOrder) == 0, own);
    uint64_t rest = blocks - next;
    if (rest > 1 && hasRoomFor(3)) {
      --rest;
      run(next + rest, /*isTraced=*/false, own, static_cast<double>(rest) / own.blocks);
    }
    if (rest > 0)
      sample(next, rest);
    // A block that was cut off would be missed only if it was longer than the others.
    const bool isUsable =
        ending == BlockEnding::Done ||
        (ending == BlockEnding::OutOfBudget && sampled.blocks > 0 && latestWork <= 2 * mostWork);
    if (isUsable)
      return scaled(static_cast<double>(rest));
    return {.doubt = ending == BlockEnding::OutOfBudget
                         ? Reason{.why = Why::ExecutionTooLong, .number = state.budget}
                     : ending == BlockEnding::Stuck ? Reason{Why::BarrierNeverReached}
                                                    : Reason(),
            .lackingContents = state.lacking};
  }

private:
  bool hasRoomFor(uint64_t blocks) const {
    return ending == BlockEnding::Done && state.work + blocks * mostWork <= state.budget;
  }

  // With some of the budget to spare for a sample, in case that it does not.
  bool lastsFor(uint64_t blocks) const {
    constexpr double Share = 0.75;
    const auto work = static_cast<double>(state.work);
    return work + static_cast<double>(blocks) *
                      std::min(work / own.blocks, static_cast<double>(latestWork)) <=
           Share * static_cast<double>(state.budget);
  }

  // Steps of the golden section spread evenly however many are taken, and meet each block once.
  void sample(uint64_t first, uint64_t count) {
    auto step = static_cast<uint64_t>(static_cast<double>(count) / std::numbers::phi);
    while (std::gcd(step, count) != 1)
      ++step;
    for (uint64_t taken = 0, place = count / 2;
         taken < count && hasRoomFor(1) && !sampled.isPrecise();
         ++taken, place = (place + step) % count)
      run(first + place, /*isTraced=*/true, sampled);
  }

  void run(uint64_t block, bool isTraced, Stratum &stratum, double skippedPerBlockRun = 0) {
    const uint64_t before = state.work;
    counter.beginBlock(block, isTraced, executor.memory);
    ending =
        skippedPerBlockRun > 0 ? executor.runAfter(block, skippedPerBlockRun) : executor.run(block);
    latestWork = state.work - before;
    if (ending != BlockEnding::Done)
      return;
    // The block that arrives last may finish the work of all, which says nothing of the others.
    if (skippedPerBlockRun == 0)
      mostWork = std::max(mostWork, latestWork);
    double load = 0;
    for (size_t index = 0; index < stratum.costs.size(); ++index) {
      addCounts(stratum.costs[index], counter.ofBlock[index], warpsPerWarpRun);
      load += counter.ofBlock[index].transactions;
    }
    load += addVisits(stratum) / WarpSize;
    ++stratum.blocks;
    stratum.load += load;
    stratum.squaredLoad += load * load;
  }

  // Returns the block's instructions.
  double addVisits(Stratum &stratum) {
    const auto instructionsOf = [&](const std::vector<uint64_t> &visits) {
      double instructions = 0;
      for (size_t block = 0; block < visits.size(); ++block)
        if (const std::optional<BlockCost> &cost = code.blocks[block].cost)
          instructions += static_cast<double>(visits[block]) * cost->instructions;
      return instructions;
    };
    std::vector<double> lengths;
    std::ranges::transform(executor.visits, std::back_inserter(lengths), instructionsOf);
    const auto length = std::ranges::max_element(lengths);
    const std::vector<uint64_t> &slowest = executor.visits[length - lengths.begin()];
    for (size_t block = 0; block < slowest.size(); ++block) {
      BlockVisits &visits = stratum.visits[block];
      for (const std::vector<uint64_t> &ofWarp : executor.visits)
        visits.byWarps += warpsPerWarpRun * static_cast<double>(ofWarp[block]);
      visits.byLanes += warpsPerWarpRun * static_cast<double>(executor.laneVisits[block]);
      visits.bySlowestWarps += static_cast<double>(slowest[block]);
    }
    if (*length > longestWarp)
      std::tie(longestWarp, longest) = std::tie(*length, slowest);
    const double instructions = warpsPerWarpRun * std::reduce(lengths.begin(), lengths.end());
    mostInstructions = std::max(mostInstructions, instructions);
    return instructions;
  }

  Observation scaled(double rest) {
    // If the budget has left no sample, the first blocks stand for all.
    const double ownWeight = sampled.blocks > 0 ? 1 : 1 + rest / own.blocks;
    const double sampledWeight = ratio(rest, sampled.blocks);
    const auto sumOf = [&](const auto &ofOwn, const auto &ofSampled) {
      std::remove_cvref_t<decltype(ofOwn)> sum;
      addCounts(sum, ofOwn, ownWeight);
      addCounts(sum, ofSampled, sampledWeight);
      return sum;
    };
    Observation seen{.blocks = static_cast<uint64_t>(own.blocks + sampled.blocks),
                     .doubt = state.doubt || !executor.dependsOnOrder()
                                  ? state.doubt
                                  : Reason{Why::OrderOfThreads},
                     .lackingContents = state.lacking,
                     .traces = std::move(counter.traces)};
    seen.accesses.resize(own.costs.size());
    for (size_t index = 0; index < own.costs.size(); ++index)
      if (counter.isCounted(index))
        seen.accesses[index].emplace(counter.accesses[index]).cost =
            sumOf(own.costs[index], sampled.costs[index]);
    const bool areBlocksTheirOwn = !drawsWorkFromCounter(bound.kernel, executor);
    seen.visits.resize(code.blocks.size());
    double instructions = 0;
    for (size_t block = 0; block < code.blocks.size(); ++block) {
      BlockVisits visits = sumOf(own.visits[block], sampled.visits[block]);
      visits.inLongestBlock = areBlocksTheirOwn ? static_cast<double>(longest[block]) : 0;
      instructions += visits.byWarps * code.blocks[block].cost.value_or(BlockCost()).instructions;
      if (!executor.isSkipped[block])
        seen.visits[block] = visits;
    }
    seen.longestBlockShare = areBlocksTheirOwn ? ratio(mostInstructions, instructions) : 0;
    // A sample has too few competitors for what atomics hand out.
    if ((!state.doubt || state.doubt.why == Why::DataRecorded) &&
        (rest <= sampled.blocks || !executor.usesGlobalAtomics()))
      for (const auto &[access, fault] : counter.faults)
        seen.faults.push_back(fault);
    return seen;
  }

  const BoundKernel &bound;
  const KernelCode &code;
  ExecutionState state;
  EarlierOutputs outputs;
  RequestCounter counter;
  Executor executor;
  Stratum own; // each stands for itself
  Stratum sampled;
  std::vector<uint64_t> longest; // the visits of the slowest warp of all
  double longestWarp = 0;        // and its instructions
  double mostInstructions = 0;   // of a block
  uint64_t mostWork = 0;
  uint64_t latestWork = 0;
  double warpsPerWarpRun = 1;
  BlockEnding ending = BlockEnding::Done;
};

} // namespace

std::vector<bool> openAccessesOf(const BoundKernel &bound,
                                 const std::vector<AccessPrediction> &predictions) {
  std::vector<bool> open(predictions.size());
  for (size_t index = 0; index < open.size(); ++index) {
    const BoundAccess &member = bound.accesses[index];
    open[index] =
        !member.access.unknownReason && (isOpen(member.caveat) || isOpen(member.data.doubt) ||
                                         std::ranges::any_of(predictions[index].reasons, isOpen));
  }
  return open;
}

std::optional<Observation> observe(const BoundKernel &bound,
                                   const std::vector<AccessPrediction> &predictions,
                                   uint64_t budget, const EarlierLaunches *earlier) {
  if (budget == 0 || !bound.kernel.mayNeedExecution())
    return std::nullopt;
  // Beside a size of our choosing, a rough figure is as good as any.
  if (std::ranges::any_of(bound.launch.arguments, &Argument::isInvented))
    budget /= 8;
  const std::vector<bool> open = openAccessesOf(bound, predictions);
  std::set<uint32_t> openBlocks = openBlocksOf(bound);
  if (openBlocks.empty() && std::ranges::count(open, true) == 0)
    return std::nullopt;
  Observation seen = Observer(bound, open, openBlocks, budget, earlier).observe();
  if (seen.doubt.why == Why::ExecutionTooLong && hasIndependentWarps(bound))
    if (Observation ofWarps =
            Observer(bound, open, std::move(openBlocks), budget, earlier).observeFirstWarps();
        ofWarps.blocks > 0)
      return ofWarps;
  return seen;
}

} // namespace warplint
