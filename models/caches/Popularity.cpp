#include "models/caches/Popularity.h"

#include "models/base/Ratio.h"
#include "models/requests/WarpEvaluator.h"

#include <algorithm>
#include <cmath>

namespace warplint {
namespace {

constexpr double MostSteps = 40;
constexpr uint64_t Budget = 4'000'000; // in WarpEvaluator::work

// The address that a thread reads in each iteration, if any.
using Trail = std::vector<std::optional<uint64_t>>;

class WarpTracer {
public:
  WarpTracer(const BoundAccess &member, const BoundKernel &bound)
      : bound(bound), loop(bound.loops[member.loops[0]]),
        enters(evaluator.add(both(laneExists(volumeOf(bound.launch.block)), loop.guard))),
        last(evaluator.add(loop.lastIteration)), guard(evaluator.add(member.access.guard)),
        address(evaluator.add(member.access.address)) {}

  bool isSpent() const { return evaluator.work() > Budget; }

  // `number` counts the warps of the whole launch.
  void trace(uint64_t number, size_t steps, std::vector<Trail> &trails) {
    enter(number);
    const LaneMask entering = evaluator.lanesWhere(enters, AllLanes).value_or(0);
    const AffineLanes *ends = entering != 0 ? evaluator.evaluate(last, entering) : nullptr;
    if (ends == nullptr)
      return;
    const LaneValues lastSteps = ends->start;
    const size_t first = trails.size();
    trails.resize(first + WarpSize, Trail(steps));
    for (size_t step = 0; step < steps; ++step) {
      evaluator.setValues(FirstLoopVariable, {.first = static_cast<int64_t>(step)});
      LaneMask lanes = 0;
      forEachBit(entering,
                 [&](unsigned lane) { lanes |= (step <= lastSteps[lane] ? 1U : 0U) << lane; });
      lanes = lanes != 0 ? evaluator.lanesWhere(guard, lanes).value_or(0) : 0;
      if (const AffineLanes *places = lanes != 0 ? evaluator.evaluate(address, lanes) : nullptr)
        forEachBit(lanes, [&](unsigned lane) { trails[first + lane][step] = places->start[lane]; });
    }
  }

private:
  void enter(uint64_t number) {
    const auto take = [&](unsigned variable, uint64_t count) {
      evaluator.setValues(variable, {.first = static_cast<int64_t>(number % count)});
      number /= count;
    };
    take(WarpVariable, bound.launch.warpsPerBlock());
    for (unsigned axis = 0; axis < 3; ++axis)
      take(blockVariable(axis), bound.launch.grid[axis]);
  }

  const BoundKernel &bound;
  const Domain::Loop &loop;
  WarpEvaluator evaluator;
  WarpEvaluator::Handle enters;
  WarpEvaluator::Handle last;
  WarpEvaluator::Handle guard;
  WarpEvaluator::Handle address;
};

// The lanes of n warps make 512 n^2 pairs. So many meet, among n^2 places, that their number is
// good to a twentieth. Places past what L2 holds need no such care.
uint64_t warpsToTrace(const BoundAccess &member, const BoundKernel &bound) {
  const uint64_t bytes = std::min(
      bound.gpu.l2Bytes,
      bound.allocations.bytesFrom(member.pointer.allocation, 0).value_or(bound.gpu.l2Bytes));
  return 1 + static_cast<uint64_t>(std::sqrt(static_cast<double>(bytes) / LineBytes));
}

// Two draws meet with a chance of 1 / places. Where none do, there are too many places to tell.
double placesBehind(std::vector<uint64_t> draws) {
  std::ranges::sort(draws);
  double meetings = 0;
  for (size_t index = 0, first = 0; index < draws.size(); ++index) {
    first = draws[index] == draws[first] ? first : index;
    meetings += static_cast<double>(index - first);
  }
  const auto count = static_cast<double>(draws.size());
  return meetings > 0 ? count * (count - 1) / 2 / meetings : INFINITY;
}

// A unit that two steps share is one thread's way down, and counts for the first of them.
std::vector<Popularity::Step> stepsOf(const std::vector<Trail> &trails, uint64_t unitBytes,
                                      double blocks) {
  std::map<size_t, std::vector<uint64_t>> draws;
  for (const Trail &trail : trails) {
    std::vector<uint64_t> seen;
    for (size_t step = 0; step < trail.size(); ++step)
      if (const std::optional<uint64_t> &address = trail[step];
          address && std::ranges::count(seen, *address / unitBytes) == 0)
        draws[step].push_back(seen.emplace_back(*address / unitBytes));
  }
  std::vector<Popularity::Step> steps;
  steps.reserve(draws.size());
  for (const auto &[step, units] : draws)
    steps.push_back({placesBehind(units), static_cast<double>(units.size()) / blocks});
  return steps;
}

} // namespace

double distinctAmongRandom(double draws, double places) {
  return -places * std::expm1(-ratio(draws, places));
}

std::optional<Popularity> Popularity::of(const BoundAccess &member, const BoundKernel &bound,
                                         const Schedule &schedule) {
  const Expr &offset = member.pointer.offset;
  const auto followsData = [](const Expr &value) { return value.dependsOn(source::Contents); };
  if (member.loops.size() != 1 || schedule.loops[member.loops[0]].trips > MostSteps ||
      offset.dependsOn(source::Unknowable) ||
      std::ranges::none_of(nodesOf(offset, Op::Recurrence), followsData))
    return std::nullopt;
  const uint64_t allWarps = volumeOf(bound.launch.grid) * bound.launch.warpsPerBlock();
  const uint64_t wanted = std::min(warpsToTrace(member, bound), allWarps);
  const auto steps = static_cast<size_t>(std::ceil(schedule.loops[member.loops[0]].trips));
  WarpTracer tracer(member, bound);
  std::vector<Trail> trails;
  uint64_t traced = 0;
  for (; traced < wanted && !tracer.isSpent(); ++traced)
    tracer.trace(traced * (allWarps / wanted), steps, trails);
  const double blocks =
      static_cast<double>(traced) / static_cast<double>(bound.launch.warpsPerBlock());
  return Popularity{stepsOf(trails, bound.gpu.dramFetchBytes, blocks),
                    stepsOf(trails, LineBytes, blocks)};
}

double Popularity::distinctAfter(double blocks, double unitBytes, double bytes) const {
  double distinct = 0;
  for (const auto &[places, drawsPerBlock] : unitBytes == LineBytes ? ofLines : ofFetches)
    distinct += distinctAmongRandom(blocks * drawsPerBlock, std::min(places, bytes / unitBytes));
  return std::min(distinct, bytes / unitBytes);
}

} // namespace warplint
