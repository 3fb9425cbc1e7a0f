// Machine: objects, writing, forgetting and merging.
#include "analyzer/host/machine/Machine.h"
#include "models/base/Assert.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::host {
namespace {

using Kind = HostObject::Kind;

// Bounds the recursion of everything that walks an Expr.
constexpr unsigned MaxHeight = 400;
constexpr size_t MostAlternatives = 24;

Range rangeFrom(const Value &address, const Value &bytes) {
  if (address.term)
    return address.reach;
  const int64_t from = std::clamp(address.signedValue(), Everything.from, Everything.to);
  const bool isKnown = bytes.isNumber() && std::cmp_less(bytes.bits, Everything.to - from);
  return {from, isKnown ? from + static_cast<int64_t>(bytes.bits) : Everything.to};
}

} // namespace

ObjectId Machine::add(HostObject object) {
  objects.push_back(std::move(object));
  return nextObject() - 1;
}

void Machine::pop(ObjectId oldTop, llvm::ArrayRef<State *> states) {
  WARPLINT_ASSERT(oldTop <= top);
  for (State *outliving : states)
    for (ObjectId object = oldTop; outliving != nullptr && object < top; ++object)
      outliving->memory.erase(object);
  if (!escaped.empty())
    escaped.erase(escaped.lower_bound(oldTop), escaped.lower_bound(StackObjects));
  top = oldTop;
}

const Cells &Machine::cellsOf(ObjectId object, const State &in) {
  const Cells *written = in.memory.find(object);
  return written != nullptr ? *written : (*this)[object].initial;
}

Cell Machine::unknownCell(Range range, std::vector<ObjectId> targets) {
  llvm::sort(targets);
  targets.erase(llvm::unique(targets), targets.end());
  work += 8 + targets.size();
  patches.push_back({{}, std::move(targets), unknowns.cause});
  return Cell::unknown(range, patches.size() - 1);
}

Value Machine::standIn(std::vector<ObjectId> targets, std::string name) {
  targets = reachableFrom(std::move(targets));
  // We lose track of the program's own objects where a loop builds them up to an open count.
  const llvm::SaveAndRestore blaming(unknowns.cause);
  if (!targets.empty() && unknowns.cause.inputs.empty() && unknowns.cause.text.empty())
    unknowns.cause.inputs = unknowns.mostBlamed();
  // What is foreign itself holds nothing that a write could make stale, until it is written to.
  std::erase_if(targets, [&](ObjectId target) {
    return (*this)[target].kind == Kind::Foreign && state.memory.find(target) == nullptr;
  });
  const int64_t offset = unknowns.offsetGivenFor(name);
  return Value::pointer(add({.kind = Kind::Foreign,
                             .initial = {unknownCell(Everything, targets)},
                             .aliases = targets,
                             .name = std::move(name)}),
                        offset);
}

Value Machine::unknown(const Reading &reading) {
  std::string name = reading.name ? reading.name() : "";
  if (reading.isPointer)
    return standIn({}, std::move(name));
  work += 8;
  return unknowns.add(reading.type, name.empty() ? "a value in memory" : std::move(name));
}

Value Machine::choose(const Expr &condition, const Value &ifTrue, const Value &ifFalse) {
  if (condition.isConstant() || ifTrue == ifFalse)
    return condition.is(0) ? ifFalse : ifTrue;
  work += 4;
  const bool isPointer = ifTrue.holdsPointer() || ifFalse.holdsPointer();
  if (ifTrue.type == ifFalse.type && !ifTrue.packed && !ifFalse.packed) {
    const bool sharesObject = ifTrue.object == ifFalse.object;
    Value chosen = Value::of(sharesObject ? select(condition, ifTrue.offset(), ifFalse.offset())
                                          : select(condition, ifTrue.expr(), ifFalse.expr()));
    if (sharesObject && ifTrue.object != NoObject)
      chosen.object = ifTrue.object;
    size_t alternatives = 0;
    forEachAlternative(chosen, [&](const Value &) { ++alternatives; });
    if (chosen.offset().height() < MaxHeight && alternatives <= MostAlternatives)
      return chosen;
  }
  const std::vector<ObjectId> targets = targetsOf({ifTrue, ifFalse});
  return isPointer ? standIn(targets) : unknown({ifTrue.type});
}

void Machine::addTargets(const Value &value, std::vector<ObjectId> &targets) {
  if (value.packed)
    return addTargets(*value.packed, targets);
  forEachAlternative(value, [&](const Value &pointer) {
    if (pointer.object != NoObject)
      targets.push_back(pointer.object);
  });
}

void Machine::addTargets(const Cells &cells, std::vector<ObjectId> &targets) {
  work += cells.size() / 4;
  for (const Cell &cell : cells)
    if (cell.kind == Cell::Kind::Unknown)
      llvm::append_range(targets, patches[cell.patch].targets);
    else if (cell.value.holdsPointer())
      addTargets(cell.value, targets);
}

std::vector<ObjectId> Machine::targetsOf(llvm::ArrayRef<Value> values) {
  std::vector<ObjectId> targets;
  for (const Value &value : values)
    addTargets(value, targets);
  return targets;
}

std::vector<ObjectId> Machine::targetsIn(const Cells &cells) {
  std::vector<ObjectId> targets;
  addTargets(cells, targets);
  return targets;
}

std::vector<ObjectId> Machine::closureOf(std::vector<ObjectId> objects) {
  std::vector<ObjectId> reached;
  llvm::SmallDenseSet<ObjectId, 16> seen;
  while (!objects.empty()) {
    const ObjectId object = objects.back();
    objects.pop_back();
    ++work;
    if (!seen.insert(object).second)
      continue;
    reached.push_back(object);
    addTargets(cellsOf(object, state), objects);
  }
  return reached;
}

std::vector<ObjectId> Machine::reachableFrom(std::vector<ObjectId> objects) {
  std::vector<ObjectId> reached = closureOf(std::move(objects));
  std::erase_if(reached, [&](ObjectId object) { return (*this)[object].kind == Kind::Constant; });
  return reached;
}

std::vector<const llvm::Function *> Machine::functionsReachableFrom(std::vector<ObjectId> objects) {
  std::vector<const llvm::Function *> functions;
  for (const ObjectId object : closureOf(std::move(objects)))
    if (const auto *function = llvm::dyn_cast_or_null<llvm::Function>((*this)[object].global))
      functions.push_back(function);
  return functions;
}

void Machine::forget(ObjectId object, Range range, Likely likely,
                     std::vector<ObjectId> newTargets) {
  if ((*this)[object].kind == Kind::Constant || range.from >= range.to)
    return;
  const auto forgetIn = [&](ObjectId target, Range part) {
    fills.spoil(target);
    Cells before = slice(cellsOf(target, state), part);
    std::vector<ObjectId> targets = newTargets;
    addTargets(before, targets);
    const Cell unknown = unknownCell(part, std::move(targets));
    if (likely == Likely::Unchanged)
      patches.back().before = std::move(before);
    overwrite(edit(target), part, {unknown});
  };
  forgetIn(object, range);
  for (const ObjectId alias : (*this)[object].aliases)
    if (exists(alias))
      forgetIn(alias, Everything);
}

void Machine::forget(const Value &address, const Value &bytes, Likely likely,
                     const std::vector<ObjectId> &newTargets) {
  forEachAlternative(address, [&](const Value &pointer) {
    if (pointer.object != NoObject)
      forget(pointer.object, rangeFrom(pointer, bytes), likely, newTargets);
  });
}

// The cells start at 0.
void Machine::write(const Value &address, int64_t bytes, const Cells &cells) {
  if (address.isPointerChoice()) {
    const Expr choice = address.offset();
    for (const bool holds : {true, false}) {
      const Value arm = Value::of(choice[holds ? 1 : 2]);
      // A program that goes on did not write through a null pointer.
      if (Value::of(choice[holds ? 2 : 1]).isNumber())
        write(arm, bytes, cells);
      else if (arm.holdsPointer())
        write(
            arm, bytes,
            choose(holds ? choice[0] : negation(choice[0]), cells, *loadPacked(arm, bytes).packed));
    }
    return;
  }
  if (address.object == NoObject)
    return;
  if (address.term || !(*this)[address.object].aliases.empty()) {
    const std::vector<ObjectId> targets = targetsIn(cells);
    const bool isFill = fills.isOn() && (*this)[address.object].aliases.empty();
    if (isFill)
      noteFill(address, bytes, cells);
    const llvm::SaveAndRestore pause(fills.isPaused, fills.isPaused || isFill);
    return forget(address.object, rangeFrom(address, Value::number(bytes)), Likely::None, targets);
  }
  fills.spoil(address.object);
  const Range range = rangeFrom(address, Value::number(bytes));
  Cells &held = edit(address.object);
  // Cells behind the place are moved along.
  work += cells.size() + (held.empty() || held.back().offset <= range.from ? 0 : held.size() / 16);
  overwrite(held, range, slice(cells, {0, range.to - range.from}, range.from));
}

void Machine::store(const Value &address, const Value &value, int64_t bytes) {
  if (value.packed)
    return write(decided(address), bytes, *value.packed);
  bytes = bytesOf(value.type);
  if (value.term && value.term->height() > MaxHeight)
    return forget(address, Value::number(bytes));
  // Nearly every store replaces a scalar, or is a variable's first.
  if (address.isFixedPointer() && (*this)[address.object].kind == Kind::Variable) {
    fills.spoil(address.object);
    Cells &cells = edit(address.object);
    const int64_t offset = address.signedValue();
    if (cells.empty() || cells.back().end() <= offset) {
      cells.push_back({.offset = offset, .size = bytes, .value = value});
      return;
    }
    if (const Cell *cell = cellAt(cells, offset); cell != nullptr && cell->offset == offset &&
                                                  cell->size == bytes &&
                                                  cell->kind == Cell::Kind::Scalar) {
      cells[cell - cells.data()].value = value;
      return;
    }
  }
  write(decided(address), bytes, {{.size = bytes, .value = value}});
}

void Machine::copy(const Value &to, const Value &from, const Value &bytes) {
  if (bytes.isNumber() && std::cmp_less(bytes.bits, Everything.to))
    return store(to, loadPacked(from, bytes.signedValue()), bytes.signedValue());
  std::vector<ObjectId> targets;
  forEachAlternative(from, [&](const Value &source) {
    if (source.object != NoObject)
      addTargets(cellsOf(source.object, state), targets);
  });
  if (targets.empty() && from.isFixedPointer())
    return writeUpTo(to, bytes, *loadPacked(from, Everything.to / 2).packed);
  forget(to, bytes, Likely::None, targets);
}

void Machine::fill(const Value &to, const Value &byte, const Value &bytes) {
  if (!byte.isNumber())
    return forget(to, bytes);
  const auto filled = [&](int64_t size) {
    return Cells{{.size = size, .kind = Cell::Kind::Fill, .value = Value::number(byte.bits, Int8)}};
  };
  if (bytes.isNumber() && std::cmp_less(bytes.bits, Everything.to))
    write(decided(to), bytes.signedValue(), filled(bytes.signedValue()));
  else
    writeUpTo(to, bytes, filled(Everything.to / 2));
}

void Machine::storeText(const Value &address, llvm::StringRef characters) {
  Cells cells;
  for (const char character : characters)
    cells.push_back(
        {.offset = std::ssize(cells), .size = 1, .value = Value::number(character, Int8)});
  write(address, std::ssize(cells), cells);
}

Value Machine::allocateText(const std::string &text) {
  const Value address = allocate();
  storeText(address, {text.c_str(), text.size() + 1});
  return address;
}

Expr Machine::decide(const Expr &condition) {
  constexpr uint64_t StepsInAUnitOfWork = 16;
  uint64_t stepsRead = 0;
  Expr decision = state.path.decide(condition, stepsRead);
  work += stepsRead / StepsInAUnitOfWork;
  return decision;
}

uint64_t Machine::workOfCopy() const {
  return 8 + state.memory.pageCount() / 8 + state.path.steps().size() / 4;
}

State Machine::split(const Expr &condition) {
  WARPLINT_ASSERT(condition.type() == Bool);
  work += workOfCopy();
  return {state.memory, state.path.split(condition, ++splits)};
}

State Machine::splitOffDeadEnd(const Expr &condition) {
  work += workOfCopy();
  return {state.memory, state.path.splitOffDeadEnd(condition)};
}

Cells Machine::mergeCells(const Expr &isOther, Range range, const Cells &here, const Cells &other) {
  // To read what was never written is undefined, so that side has no say.
  if (here.empty() || other.empty())
    return here.empty() ? other : here;
  const auto isScalar = [&](const Cells &cells) {
    return cells[0].kind == Cell::Kind::Scalar && cells[0].size == range.to - range.from;
  };
  if (isScalar(here) || isScalar(other)) {
    const auto holdsPointer = [&](const Cells &cells) { return cells[0].value.holdsPointer(); };
    const Value &model = (isScalar(here) ? here : other)[0].value;
    // A zero beside unknown bytes may be a number or a pointer; only a reader can tell.
    const bool isAmbiguous = model.type == Int64 && model.is(0) &&
                             (isScalar(here) ? other : here)[0].kind == Cell::Kind::Unknown;
    const Reading reading{model.type, holdsPointer(here) || holdsPointer(other)};
    if (!isAmbiguous)
      return {{.offset = range.from,
               .size = range.to - range.from,
               .value = choose(isOther, read(other, range.from, reading),
                               read(here, range.from, reading))}};
  }
  std::vector<ObjectId> targets;
  addTargets(here, targets);
  addTargets(other, targets);
  const Cell merged = unknownCell(range, std::move(targets));
  if (historyOf(here[0].patch) != nullptr || historyOf(other[0].patch) != nullptr)
    patches.back().history = std::make_shared<const History>(
        History{.under = here, .otherArm = other, .isOtherArm = isOther});
  return {merged};
}

Cells Machine::choose(const Expr &condition, const Cells &ifTrue, const Cells &ifFalse) {
  work += ifTrue.size() + ifFalse.size();
  // It is built from left to right, as an insertion would move all that follows.
  Cells chosen;
  int64_t done = Everything.from;
  forEachDifference(ifFalse, ifTrue, [&](Range range, const Cells &here, const Cells &other) {
    llvm::append_range(chosen, slice(ifFalse, {done, range.from}));
    llvm::append_range(chosen, mergeCells(condition, range, here, other));
    done = range.to;
  });
  llvm::append_range(chosen, slice(ifFalse, {done, Everything.to}));
  return chosen;
}

Expr Machine::merge(State &into, const State &other) {
  const Expr isOther = into.path.merge(other.path);
  work += 8 + into.memory.pageCount() / 8 + other.path.steps().size() / 16;
  for (const ObjectId object : into.memory.differingFrom(other.memory)) {
    // What only one side has written is that side's. Shared, it does not differ at the next merge.
    if (cellsOf(object, into).empty() && other.memory.find(object) != nullptr) {
      into.memory.share(object, other.memory);
      continue;
    }
    Cells merged = choose(isOther, cellsOf(object, other), cellsOf(object, into));
    into.memory.erase(object);
    into.memory.edit(object, {}, work) = std::move(merged);
  }
  return isOther;
}

void Machine::merge(std::optional<State> &into, State other) {
  if (into)
    merge(*into, other);
  else
    into = std::move(other);
}

} // namespace warplint::host
