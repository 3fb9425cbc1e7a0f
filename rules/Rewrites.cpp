#include "rules/Rewrites.h"

#include "models/expr/LinearForm.h"

namespace warplint {
namespace {

std::vector<Step> &bodyAround(const std::vector<size_t> &nest, Kernel &kernel) {
  return nest.empty() ? kernel.body : kernel.loops[nest.back()].body;
}

auto isStep(Step::Kind kind, size_t index) {
  return [=](const Step &step) { return step.kind == kind && step.index == index; };
}

std::vector<size_t> stepsWithin(const std::vector<Step> &steps, Step::Kind kind,
                                const Kernel &kernel) {
  std::vector<size_t> found;
  for (const Step &step : steps) {
    if (step.kind == kind)
      found.push_back(step.index);
    if (step.kind == Step::Kind::Loop)
      std::ranges::copy(stepsWithin(kernel.loops[step.index].body, kind, kernel),
                        std::back_inserter(found));
  }
  return found;
}

// Of a guard, the conditions that are the same in all iterations from this depth on.
Expr steadyPartOf(const Expr &guard, unsigned depth) {
  if (guard.op() == Op::And)
    return both(steadyPartOf(guard[0], depth), steadyPartOf(guard[1], depth));
  return variesFrom(depth, guard) ? boolean(true) : guard;
}

bool hasBarrier(const std::vector<Step> &steps, const Kernel &kernel) {
  return !stepsWithin(steps, Step::Kind::Barrier, kernel).empty();
}

// As in a[i] or a[i*n + j], and not in a[i % n] or a[index[i]].
bool movesSteadily(const Expr &address, unsigned depth) {
  const auto isSteady = [&](const LinearForm::Term &term) {
    const Expr &value = term.value;
    if (value.op() != Op::Mul || value[0].variesWithLoop(depth) == value[1].variesWithLoop(depth))
      return value.op() == Op::Iteration || !value.variesWithLoop(depth);
    return movesSteadily(value[value[0].variesWithLoop(depth) ? 0 : 1], depth);
  };
  return address.variesWithLoop(depth) &&
         std::ranges::all_of(linearize(address, Overflow::Ignored).terms, isSteady);
}

void changeSteps(const std::vector<Step> &steps, Kernel &kernel, const Change &change) {
  for (const auto &[kind, index] : steps)
    if (kind == Step::Kind::Access) {
      kernel.accesses[index].forEachValue(change);
    } else if (kind == Step::Kind::Loop) {
      change(kernel.loops[index].guard);
      change(kernel.loops[index].continues);
      changeBody(index, kernel, change);
    }
}

// A load goes before the loop, and anything else after it.
void moveOutOf(size_t loop, size_t access, Kernel &kernel) {
  const std::vector<size_t> nest = kernel.loopsAroundAccess(access);
  const unsigned depth = kernel.loops[loop].depth;
  Access &moved = kernel.accesses[access];
  moved.guard = steadyPartOf(moved.guard, depth);
  for (const size_t around : std::span(nest).subspan(depth))
    moved.guard = both(steadyPartOf(kernel.loops[around].guard, depth), moved.guard);
  std::erase_if(bodyAround(nest, kernel), isStep(Step::Kind::Access, access));
  std::vector<Step> &body = bodyAround({nest.begin(), nest.begin() + depth}, kernel);
  body.insert(std::ranges::find_if(body, isStep(Step::Kind::Loop, loop)) + (moved.writes() ? 1 : 0),
              {Step::Kind::Access, access});
}

} // namespace

std::vector<size_t> accessesWithin(size_t loop, const Kernel &kernel) {
  return stepsWithin(kernel.loops[loop].body, Step::Kind::Access, kernel);
}

bool usesItsBlock(const Kernel &kernel) {
  return hasBarrier(kernel.body, kernel) ||
         std::ranges::any_of(kernel.accesses, [](const Access &access) {
           return access.space == Space::Shared || !access.isDescribed();
         });
}

bool fitsStatically(const Kernel &kernel) { return kernel.bytesIn(Space::Shared) <= 48 * KiB; }

bool variesFrom(unsigned depth, const Expr &value) { return value.loops() >> depth != 0; }

void changeBody(size_t loop, Kernel &kernel, const Change &change) {
  changeSteps(kernel.loops[loop].body, kernel, change);
  for (Arithmetic &part : kernel.loops[loop].arithmetic)
    change(part.guard);
}

void substituteIn(Kernel &kernel, const ExprMap<Expr> &replacements) {
  Rewriter rewrite = substitution(replacements);
  changeSteps(kernel.body, kernel, [&](Expr &value) { value = rewrite(value); });
  for (Arithmetic &part : kernel.arithmetic)
    part.guard = rewrite(part.guard);
}

std::optional<size_t> loopThatRepeats(size_t access, const Kernel &kernel) {
  for (const size_t loop : kernel.loopsAroundAccess(access))
    if (!variesFrom(kernel.loops[loop].depth, kernel.accesses[access].address) &&
        !hasBarrier(kernel.loops[loop].body, kernel))
      return loop;
  return std::nullopt;
}

void keepInRegister(size_t loop, size_t write, Kernel &kernel) {
  for (const size_t other : accessesWithin(loop, kernel))
    if (!kernel.accesses[other].writes() &&
        kernel.accesses[other].address == kernel.accesses[write].address)
      moveOutOf(loop, other, kernel);
  moveOutOf(loop, write, kernel);
}

Sharing sharingOf(size_t index, const Kernel &kernel) {
  const Loop &loop = kernel.loops[index];
  if (loop.carries == Carries::OtherValues || hasBarrier(loop.body, kernel) ||
      loop.continues.dependsOn(source::Unknowable))
    return Sharing::Never;
  Sharing sharing = loop.carries == Carries::Sums ? Sharing::WithSums : Sharing::Freely;
  const std::vector<size_t> accesses = accessesWithin(index, kernel);
  for (const size_t own : accesses) {
    const Access &write = kernel.accesses[own];
    if (!write.isDescribed())
      return Sharing::Never;
    if (write.operation != Operation::Store)
      continue;
    const auto readsElsewhere = [&](size_t other) {
      const Access &read = kernel.accesses[other];
      return !read.writes() && read.base == write.base &&
             std::ranges::none_of(accesses, [&](size_t store) {
               return kernel.accesses[store].writes() &&
                      kernel.accesses[store].address == read.address;
             });
    };
    const bool isApart = movesSteadily(write.address, loop.depth);
    if (write.space != Space::Global || std::ranges::any_of(accesses, readsElsewhere) ||
        (!isApart && !write.addsToOld))
      return Sharing::Never;
    sharing = isApart ? sharing : Sharing::WithAtomics;
  }
  return sharing;
}

bool isRecurrence(size_t loop, const Kernel &kernel) {
  const std::vector<size_t> accesses = accessesWithin(loop, kernel);
  return sharingOf(loop, kernel) == Sharing::Never &&
         std::ranges::any_of(accesses, [&](size_t index) {
           const Access &access = kernel.accesses[index];
           return access.operation == Operation::Store && access.space == Space::Global;
         });
}

// Iteration n runs if the loop went on after iteration n - 1, as a counted loop never starts again.
void shareIterations(size_t index, const Expr &part, uint64_t parts, Kernel &kernel) {
  Loop &loop = kernel.loops[index];
  const unsigned depth = loop.depth;
  const Expr first = resize(part, Int64, Op::ZExt);
  const Expr own = iteration(depth) * static_cast<int64_t>(parts) + first;
  changeBody(index, kernel, [&](Expr &value) { value = atIteration(value, depth, own); });
  loop.guard = both(loop.guard, either(binary(Op::Eq, first, constant(0, Int64)),
                                       atIteration(loop.continues, depth, first + -1)));
  loop.continues = atIteration(loop.continues, depth, own + static_cast<int64_t>(parts - 1));
}

void makeAtomic(size_t store, Kernel &kernel) {
  Access &update = kernel.accesses[store];
  for (Access &load : kernel.accesses)
    if (!load.writes() && load.address == update.address)
      load.guard = boolean(false);
  update.operation = Operation::Reduction;
  update.payload = payload::Atomic{.addsFloats = true};
}

Arithmetic sumOverWarp(const Gpu &gpu) {
  constexpr double Rounds = 5;
  const LatencyCalibration &latency = gpu.calibration.latency;
  return {.instructions = 2 * Rounds,
          .pipes = {.shuffles = Rounds},
          .chainCycles = Rounds * (latency.shuffle + latency.arithmetic)};
}

} // namespace warplint
