#include "models/execution/Executor.h"

#include <bit>

namespace warplint {
namespace {

using Kind = CodeStep::Kind;

// After so much work another warp gets its turn, in case this one waits for it.
constexpr uint64_t WorkOfTurn = 20'000;

} // namespace

Executor::Executor(const Kernel &kernel, const Launch &launch, Areas outputs, ExecutionState &state,
                   ExecutionListener *listener)
    : isSkipped(kernel.code.blocks.size()), memory(kernel, launch, state), kernel(kernel),
      launch(launch), state(state), listener(listener),
      slice(kernel, outputs, areasOfAllocations(launch)), plan(kernel.code, slice),
      warps(launch.warpsPerBlock()) {
  for (unsigned number = 0; number < warps.size(); ++number)
    warps[number].number = number;
  const Areas onChip = memory.allPieces()[0].areas | memory.allPieces()[1].areas;
  for (Register step = 0; step < kernel.code.steps.size(); ++step)
    for (const Register operand : kernel.code.steps[step].operands)
      if (const CodeStep &made = kernel.code.steps[operand];
          slice.needs(step) && made.readsMemory() && made.writesMemory()) {
        readsAtomic = true;
        readsGlobalAtomic |= (slice.areasOf(made) & ~onChip).any();
      }
}

bool Executor::dependsOnOrder() const {
  return warps.size() * volumeOf(launch.grid) > 1 &&
         (readsAtomic || memory.hasRace ||
          (volumeOf(launch.grid) > 1 && memory.hasReadAndWrittenOneArray()));
}

BlockEnding Executor::runAfter(uint64_t block, double othersPerBlockRun) {
  std::vector<std::tuple<Lanes, Type, Lanes>> saved;
  for (const auto &[address, counter] : counters) {
    auto &[place, type, value] = saved.emplace_back(Lanes(), counter.first, Lanes());
    place.set(address);
    memory.load(place, 1, 0, type, value);
    Lanes later = value;
    later.set(
        lowBits(value.at(0) + std::llround(static_cast<double>(counter.second) * othersPerBlockRun),
                type.bits));
    later.unknown = value.unknown;
    memory.store(place, later, 1, 0, type);
  }
  const BlockEnding ending = run(block);
  for (const auto &[place, type, value] : saved)
    memory.store(place, value, 1, 0, type);
  return ending;
}

BlockEnding Executor::run(uint64_t block) {
  memory.beginBlock();
  barriers.clear();
  visits.assign(warps.size(), std::vector<uint64_t>(plan.blocks.size()));
  laneVisits.assign(plan.blocks.size(), 0);
  state.work += 1 + warps.size() * plan.blocks.size() / 64;
  for (Warp &warp : warps)
    start(warp, placeIn(launch.grid, block));
  for (bool hasMoved = true; std::exchange(hasMoved, false); openBarriers())
    for (Warp &warp : warps) {
      if (warp.hasEnded() || warp.barrier)
        continue;
      hasMoved = true;
      takeTurn(warp);
      if (state.isSpent())
        return BlockEnding::OutOfBudget;
      if (listener != nullptr && listener->hasEnough())
        return BlockEnding::Unwanted;
    }
  return !isStuck && std::ranges::all_of(warps, &Warp::hasEnded) ? BlockEnding::Done
                                                                 : BlockEnding::Stuck;
}

void Executor::start(Warp &warp, const Dim3 &block) {
  const bool isFirst = warp.registers.empty();
  warp.registers.resize(plan.registers);
  state.work += isFirst ? plan.registers : 0;
  for (const PlannedStep &given : plan.givens)
    if (isFirst || given.step.op == Op::BlockIdx)
      setGiven(given.step, warp.number, block, warp.registers[given.result]);
  const uint64_t threads = volumeOf(launch.block) - uint64_t{warp.number} * WarpSize;
  warp.waiting = {{0, lowBits(AllLanes, threads)}};
  warp.active = 0;
  warp.barrier.reset();
}

void Executor::setGiven(const CodeStep &step, unsigned warp, const Dim3 &block,
                        Lanes &value) const {
  switch (step.op) {
  case Op::BlockIdx: return value.set(block[step.number]);
  case Op::BlockDim: return value.set(launch.block[step.number]);
  case Op::GridDim: return value.set(launch.grid[step.number]);
  case Op::ClusterDim: return value.set(launch.cluster[step.number]);
  case Op::Object: return value.set(memory.startOf(launch.allocations.size() + step.number));
  case Op::Parameter: {
    const Argument &argument = launch.arguments[step.number];
    value.unknown = argument.matters || argument.bitsForExecution ? 0 : AllLanes;
    return value.set(argument.allocation ? memory.startOf(*argument.allocation) + argument.bits
                                         : argument.bitsForExecution.value_or(argument.bits));
  }
  case Op::Lane:
  case Op::ThreadIdx:
    for (unsigned lane = 0; lane < WarpSize; ++lane)
      value.toWrite()[lane] =
          step.op == Op::Lane ? lane : placeIn(launch.block, warp * WarpSize + lane)[step.number];
    if (value.whereEqual(value.values[0]) == AllLanes)
      value.set(value.values[0]);
    return;
  default: return value.set(step.number);
  }
}

void Executor::takeTurn(Warp &warp) {
  const uint64_t turnEnd = std::min(state.work + WorkOfTurn, state.budget);
  while (!warp.hasEnded() && state.work <= turnEnd) {
    if (warp.active == 0) {
      std::tie(warp.block, warp.active) = warp.waiting.back();
      warp.waiting.pop_back();
      warp.next = 0;
      ++visits[warp.number][warp.block];
      laneVisits[warp.block] += std::popcount(warp.active);
    }
    const std::vector<PlannedStep> &steps = plan.blocks[warp.block].steps;
    state.work += 1 + steps.size() - warp.next;
    while (warp.next < steps.size()) {
      perform(warp, steps[warp.next++]);
      if (warp.barrier) {
        state.work -= steps.size() - warp.next;
        return;
      }
    }
    branch(warp);
    warp.active = 0;
  }
}

void Executor::branch(Warp &warp) {
  const PlannedBlock &block = plan.blocks[warp.block];
  const Lanes &selector = warp.registers[block.selector];
  if (block.edges.empty())
    return;
  if ((selector.unknown & warp.active) != 0)
    return skip(warp);
  // An edge may change the selector, and the values that another hands on. Only one that goes back
  // can, so it is taken last.
  LaneMask left = warp.active;
  std::pair<const CodeEdge *, LaneMask> back = {};
  for (const CodeEdge &edge : block.edges) {
    const LaneMask lanes =
        &edge == &block.edges.back() ? left : left & selector.whereEqual(edge.selected);
    left &= ~lanes;
    if (lanes != 0 && edge.to <= warp.block)
      back = {&edge, back.second | lanes};
    else if (lanes != 0)
      take(warp, edge, lanes);
  }
  if (back.first != nullptr)
    take(warp, *back.first, back.second);
}

void Executor::skip(Warp &warp) {
  const BranchRegion &region = plan.regionAfter(warp.block);
  for (const uint32_t block : region.blocks)
    if (!isSkipped[block]) {
      isSkipped[block] = true;
      if (listener != nullptr)
        listener->onSkip(block);
    }
  state.work += region.blocks.size() / 8;
  if (region.written.any())
    memory.forget(region.written);
  if (!region.join)
    return;
  send(warp, *region.join, warp.active);
  for (const Register merge : plan.blocks[*region.join].merges)
    warp.registers[merge].unknown |= warp.active;
}

bool Executor::send(Warp &warp, uint32_t block, LaneMask lanes) {
  auto place = warp.waiting.end();
  while (place != warp.waiting.begin() && place[-1].first < block)
    --place;
  const bool areOthersThere = place != warp.waiting.begin() && place[-1].first == block;
  if (areOthersThere)
    place[-1].second |= lanes;
  else
    warp.waiting.emplace(place, block, lanes);
  return areOthersThere;
}

// Only the lanes that run a block next can read its merges, so the first ones there need no mask.
void Executor::take(Warp &warp, const CodeEdge &edge, LaneMask lanes) {
  const bool areOthersThere = send(warp, edge.to, lanes);
  state.work += edge.merges.size();
  // At the end of an iteration, one variable may get the old value of another.
  const bool mayBeCircular = edge.to <= warp.block && edge.merges.size() > 1;
  moving.resize(std::max(moving.size(), edge.merges.size()));
  for (size_t index = 0; mayBeCircular && index < edge.merges.size(); ++index)
    moving[index].assign(warp.registers[edge.merges[index].second]);
  for (size_t index = 0; index < edge.merges.size(); ++index) {
    const auto [merge, value] = edge.merges[index];
    const Lanes &from = mayBeCircular ? moving[index] : warp.registers[value];
    if (areOthersThere)
      warp.registers[merge].blend(lanes, from);
    else
      warp.registers[merge].assign(from);
  }
}

void Executor::arrive(Warp &warp, const CodeStep &step) {
  const auto &[condition, name, threads] = step.operands;
  const unsigned lane = std::countr_zero(warp.active);
  isStuck |= ((warp.registers[name].unknown | warp.registers[threads].unknown) & warp.active) != 0;
  Barrier &barrier = barriers[warp.registers[name].at(lane)];
  barrier.arrived += WarpSize;
  barrier.expected = warp.registers[threads].at(lane);
  barrier.count.values[0] += std::popcount(warp.active & ~warp.registers[condition].whereEqual(0));
  barrier.count.unknown |= (warp.registers[condition].unknown & warp.active) != 0 ? AllLanes : 0;
  if (step.kind == Kind::Barrier)
    warp.barrier = warp.registers[name].at(lane);
}

void Executor::openBarriers() {
  const uint64_t living = WarpSize * (warps.size() - std::ranges::count_if(warps, &Warp::hasEnded));
  std::erase_if(barriers, [&](const auto &entry) {
    const auto &[name, barrier] = entry;
    if (barrier.arrived < (barrier.expected != 0 ? barrier.expected : living))
      return false;
    memory.passBarrier();
    for (Warp &warp : warps)
      if (warp.barrier == name) {
        warp.barrier.reset();
        warp.registers[plan.blocks[warp.block].steps[warp.next - 1].result].assign(barrier.count);
      }
    return true;
  });
}

} // namespace warplint
