#include "models/kernel/Kernel.h"

#include <algorithm>

namespace warplint {

std::string_view nameOf(Space space) {
  constexpr std::array Names = {"global", "shared", "local", "constant", "texture", "surface"};
  return Names[static_cast<size_t>(space)];
}

std::string_view nameOf(Operation operation) {
  constexpr std::array Names = {"load", "store", "atomic", "atomic"};
  return Names[static_cast<size_t>(operation)];
}

uint64_t Tile::rows() const {
  uint64_t all = 1;
  for (const Repeat &repeat : repeats)
    all *= repeat.count;
  return all;
}

std::vector<Location> Access::allPlaces() const {
  std::vector<Location> places = {location};
  for (const Call &call : inlined.calls)
    places.push_back(call.location);
  return places;
}

Expr Kernel::parameter(size_t index) const {
  return leaf(Op::Parameter, parameters[index].type, index, parameters[index].name);
}

bool Kernel::sharesOutItsLoop() const {
  return std::ranges::any_of(loops, [](const Loop &loop) {
    return loop.variable && loop.variable->next.dependsOn(source::Shape);
  });
}

uint64_t Kernel::bytesIn(Space space) const {
  uint64_t end = 0;
  for (const Access &access : accesses)
    if (access.space == space && access.base && access.base->op() == Op::Object) {
      const Object &object = objects[access.base->index()];
      end = std::max(end, object.bytes ? object.address + *object.bytes : 0);
    }
  return end;
}

std::vector<std::vector<size_t>> Kernel::loopsAround(Step::Kind kind) const {
  std::vector<std::vector<size_t>> around(kind == Step::Kind::Access ? accesses.size()
                                                                     : loops.size());
  std::vector<size_t> open;
  const auto visit = [&](const auto &self, const std::vector<Step> &steps) -> void {
    for (const Step &step : steps) {
      if (step.kind == kind)
        around[step.index] = open;
      if (step.kind == Step::Kind::Loop) {
        open.push_back(step.index);
        self(self, loops[step.index].body);
        open.pop_back();
      }
    }
  };
  visit(visit, body);
  return around;
}

std::vector<size_t> Kernel::loopsAroundAccess(size_t access) const {
  std::vector<size_t> around;
  const auto addHolderOf = [&](Step::Kind kind, size_t index) {
    const auto holder = std::ranges::find_if(loops, [&](const Loop &loop) {
      return std::ranges::any_of(
          loop.body, [&](const Step &step) { return step.kind == kind && step.index == index; });
    });
    if (holder != loops.end())
      around.insert(around.begin(), holder - loops.begin());
    return holder != loops.end();
  };
  for (bool isInLoop = addHolderOf(Step::Kind::Access, access); isInLoop;)
    isInLoop = addHolderOf(Step::Kind::Loop, around.front());
  return around;
}

const Tile *Access::tile() const {
  if (const auto *copy = as<payload::BulkCopy>())
    return &copy->tile;
  return is<payload::GroupOperand>() ? &as<payload::GroupOperand>()->tile : nullptr;
}

std::span<const Expr> Access::coordinates() const {
  if (const auto *copy = as<payload::BulkCopy>())
    return copy->coordinates;
  return is<payload::Texel>() ? as<payload::Texel>()->coordinates : std::span<const Expr>();
}

payload::Atomic Access::atomic() const {
  if (const auto *copy = as<payload::BulkCopy>())
    return {.addsFloats = copy->addsFloats};
  return is<payload::Atomic>() ? *as<payload::Atomic>() : payload::Atomic();
}

bool Access::isOrdinary() const {
  return is<payload::Plain>() ||
         (is<payload::Atomic>() && atomic().collisions == Collisions::TakeTurns);
}

void Access::forEachValue(const std::function<void(Expr &)> &change) {
  change(guard);
  change(address);
  for (const Expr &coordinate : coordinates())
    change(const_cast<Expr &>(coordinate));
  if (base)
    change(*base);
  if (auto *part = as<payload::FragmentPart>())
    change(part->pitchBytes);
  if (Tile *moved = tile())
    change(moved->map ? *moved->map : moved->bytes);
}

std::vector<Expr> Kernel::expressions() const {
  std::vector<Expr> all;
  for (const Access &access : accesses) {
    all.insert(all.end(), {access.address, access.guard});
    all.insert(all.end(), access.coordinates().begin(), access.coordinates().end());
    if (access.tile() != nullptr)
      all.push_back(access.tile()->map.value_or(access.tile()->bytes));
  }
  const auto addGuards = [&](const std::vector<Arithmetic> &parts) {
    for (const Arithmetic &part : parts)
      all.push_back(part.guard);
  };
  addGuards(arithmetic);
  for (const Loop &loop : loops) {
    all.insert(all.end(), {loop.guard, loop.continues});
    addGuards(loop.arithmetic);
  }
  return all;
}

bool Kernel::mayNeedExecution() const {
  if (code.blocks.empty())
    return false;
  std::vector<Expr> all = expressions();
  std::ranges::transform(arithmetic, std::back_inserter(all), &Arithmetic::guard);
  for (const Loop &loop : loops)
    std::ranges::transform(loop.arithmetic, std::back_inserter(all), &Arithmetic::guard);
  return std::ranges::any_of(all,
                             [](const Expr &one) { return one.dependsOn(source::Unknowable); }) ||
         !nodesOf(all, Op::Recurrence).empty() ||
         std::ranges::any_of(accesses, &Access::isRestOfCall);
}

} // namespace warplint
