// Executor: what one step does to a warp's registers and to memory.
#include "models/execution/Executor.h"

#include <bit>

namespace warplint {
namespace {

using Kind = CodeStep::Kind;

// For so many lanes or fewer, it is quicker to compute those alone.
constexpr int FewLanes = 4;
constexpr size_t MostCounters = 16;

// In operations for each eight lanes. The processor has no vector form of these.
uint64_t extraWorkOf(Op op) {
  if (op == Op::Pow || (op >= Op::Log2 && op <= Op::Atan2) || op >= Op::Cbrt)
    return 4;
  return (op >= Op::UDiv && op <= Op::SRem) || (op >= Op::Floor && op <= Op::Sqrt) ||
                 op == Op::FMin || op == Op::FMax || op >= Op::Round
             ? 1
             : 0;
}

void choose(const Lanes &condition, const Lanes &ifTrue, const Lanes &ifFalse, LaneMask active,
            Lanes &result) {
  const LaneMask holds = active & ~condition.whereEqual(0);
  result.assign(holds == active ? ifTrue : ifFalse);
  if (holds != active && holds != 0)
    result.blend(holds, ifTrue);
  result.unknown |= condition.unknown;
}

uint64_t updated(const CodeStep &step, uint64_t old, uint64_t value, uint64_t expected) {
  using enum CodeStep::AtomicForm;
  if (step.kind == Kind::Swap)
    return old == expected ? value : old;
  switch (static_cast<CodeStep::AtomicForm>(step.number)) {
  case Operation: return compute(step.op, step.type, step.type, old, value);
  case Increment: return old >= value ? 0 : old + 1;
  case Decrement: return old == 0 || old > value ? value : old - 1;
  default: return value;
  }
}

} // namespace

void Executor::perform(Warp &warp, const PlannedStep &planned) {
  const CodeStep &step = planned.step;
  Lanes &result = warp.registers[planned.result];
  Lanes &first = warp.registers[step.operands[0]];
  Lanes &second = warp.registers[step.operands[1]];
  Lanes &third = warp.registers[step.operands[2]];
  if (step.writesMemory() && (step.kind == Kind::Forget || (first.unknown & warp.active) != 0)) {
    result.unknown = AllLanes;
    return memory.forget(planned.areas);
  }
  switch (step.kind) {
  case Kind::Compute: return calculate(warp, step, result);
  case Kind::Select: return choose(first, second, third, warp.active, result);
  case Kind::Opaque: return invent(warp, step, result);
  case Kind::Request:
    if (listener != nullptr)
      listener->onRequest(step.number, warp.number, warp.active, {&first, &second, &third});
    return;
  case Kind::Load: return memory.load(first, warp.active, warp.number, step.type, result);
  case Kind::Fetch: return fetch(warp, step, result);
  case Kind::Store:
    memory.noteRaces(first, second, warp.active, warp.number, step.type);
    return memory.store(first, second, warp.active, warp.number, step.type);
  case Kind::Update:
  case Kind::Swap: return update(warp, step, result);
  case Kind::Barrier:
  case Kind::Arrive: return arrive(warp, step);
  default: return exchangeInWarp(warp, step, result);
  }
}

void Executor::calculate(Warp &warp, const CodeStep &step, Lanes &result) {
  Lanes &left = warp.registers[step.operands[0]];
  Lanes &right = warp.registers[step.operands[1]];
  result.unknown = (left.unknown | right.unknown) & warp.active;
  // One known side can settle a conjunction or a disjunction.
  if (result.unknown != 0 && step.type == Bool && (step.op == Op::And || step.op == Op::Or))
    for (const Lanes *side : {&left, &right})
      result.unknown &= side->unknown | ~side->whereEqual(step.op == Op::And ? 0 : 1);
  const LaneMask lanes = warp.active & ~result.unknown;
  const auto inLane = [&](unsigned lane) {
    return compute(step.op, step.type, step.operandType, left.at(lane), right.at(lane));
  };
  if (lanes == 0)
    return result.set(0);
  if ((left.isUniform && right.isUniform) || std::has_single_bit(lanes))
    return result.set(inLane(std::countr_zero(lanes)));
  const uint64_t extraWork = extraWorkOf(step.op);
  state.work += extraWork * std::popcount(lanes) / 8;
  LaneValues &values = result.toWrite();
  if (extraWork > 0 || std::popcount(lanes) <= FewLanes)
    forEachBit(lanes, [&](unsigned lane) { values[lane] = inLane(lane); });
  else
    computeLanes(step.op, step.type, step.operandType, left.all(), right.all(), values);
}

void Executor::invent(Warp &warp, const CodeStep &step, Lanes &result) const {
  result.unknown = state.inventsFunctions && step.number != 0 ? 0 : AllLanes;
  if (result.unknown != 0)
    return result.set(0);
  result.toWrite().fill(step.number);
  for (const Register operand : step.operands) {
    const Lanes &given = warp.registers[operand];
    result.unknown |= given.unknown;
    for (unsigned lane = 0; lane < WarpSize; ++lane)
      result.values[lane] = scramble(result.values[lane] + given.at(lane));
  }
  for (uint64_t &value : result.values)
    value = step.type.isFloat ? encodeFloat(static_cast<double>(value) * 0x1p-64, step.type)
                              : lowBits(value, step.type.bits);
}

// The lanes take turns, the lowest first.
void Executor::update(Warp &warp, const CodeStep &step, Lanes &result) {
  const Lanes &address = warp.registers[step.operands[0]];
  const Lanes &value = warp.registers[step.operands[1]];
  const Lanes &expected = warp.registers[step.operands[2]];
  const auto form = static_cast<CodeStep::AtomicForm>(step.number);
  state.work += 2 * static_cast<uint64_t>(std::popcount(warp.active));
  const bool counts = step.kind == Kind::Update &&
                      (address.isUniform || std::has_single_bit(warp.active)) &&
                      (form == CodeStep::AtomicForm::Increment ||
                       (form == CodeStep::AtomicForm::Operation && step.op == Op::Add));
  result.unknown = 0;
  Lanes word;
  forEachBit(warp.active, [&](unsigned lane) {
    const LaneMask own = 1U << lane;
    memory.load(address, own, warp.number, step.type, word);
    result.toWrite()[lane] = word.at(lane);
    result.unknown |= word.unknown & own;
    if (counts && address.at(lane) >= addressOf({}) / 2 &&
        (counters.size() < MostCounters || counters.contains(address.at(lane)))) {
      auto &[type, added] = counters[address.at(lane)];
      type = step.type;
      added += form == CodeStep::AtomicForm::Increment ? 1 : static_cast<int64_t>(value.at(lane));
    }
    word.set(updated(step, word.at(lane), value.at(lane), expected.at(lane)));
    word.unknown = form == CodeStep::AtomicForm::Unmodelled ? AllLanes
                   : form == CodeStep::AtomicForm::Exchange
                       ? value.unknown
                       : word.unknown | value.unknown | expected.unknown;
    memory.store(address, word, own, warp.number, step.type);
  });
}

void Executor::exchangeInWarp(Warp &warp, const CodeStep &step, Lanes &result) {
  const Lanes &value = warp.registers[step.operands[0]];
  const Lanes &lanes = warp.registers[step.operands[1]];
  const LaneMask active = warp.active;
  result.unknown =
      step.kind != Kind::Shuffle && (value.unknown & active) != 0 ? AllLanes : lanes.unknown;
  if (step.kind == Kind::Ballot)
    return result.set(active & ~value.whereEqual(0));
  state.work += step.kind == Kind::Shuffle ? 1 : std::popcount(active);
  LaneValues &values = result.toWrite();
  forEachBit(active, [&](unsigned lane) {
    if (step.kind == Kind::Match) {
      values[lane] = active & value.whereEqual(value.at(lane));
    } else if (step.kind == Kind::Shuffle) {
      const unsigned from = lanes.at(lane) % WarpSize;
      values[lane] = value.at(from);
      result.unknown |= ((value.unknown | ~active) >> from & 1) << lane;
    } else {
      values[lane] = value.at(lane);
      forEachBit(lanes.at(lane) & active & ~(1U << lane), [&](unsigned other) {
        values[lane] = compute(step.op, step.type, step.type, values[lane], value.at(other));
      });
    }
  });
}

} // namespace warplint
