#include "analyzer/host/launch/Resolver.h"

#include "models/expr/Interval.h"
#include "models/expr/LinearForm.h"
#include "models/expr/TripCount.h"

#include <cmath>

namespace warplint {
namespace {

// The values that indices take within one nest of loops.
class IndexRanges {
public:
  // `bind` puts in the launch's shape and the arguments that are known.
  IndexRanges(const Kernel &kernel, const Launch &launch, const std::vector<size_t> &loops,
              Rewriter &bind) {
    ExprMap<Expr> firstThread;
    for (unsigned axis = 0; axis < 3; ++axis) {
      variables[threadIdx(axis)] = {0, static_cast<double>(launch.block[axis]) - 1};
      variables[blockIdx(axis)] = {0, static_cast<double>(launch.grid[axis]) - 1};
      firstThread.insert(
          {{threadIdx(axis), constant(0, Int32)}, {blockIdx(axis), constant(0, Int32)}});
    }
    variables[laneNumber()] = {0, WarpSize - 1};
    for (const size_t index : loops) {
      const Loop &loop = kernel.loops[index];
      addConjuncts(bind(both(loop.guard, loop.continues)), ofLoops);
      const Expr last =
          solvedLastIteration(substitute(bind(loop.continues), firstThread), loop.depth);
      variables[iteration(loop.depth)] = {
          0, last.isConstant() && last.bits() < EndlessLoop ? static_cast<double>(last.bits()) : 0};
      firstThread.emplace(iteration(loop.depth), constant(0, Int64));
    }
  }

  // From the first value to the last. A grid is rounded up, but a guard on the index cuts that off.
  double spanOf(LinearForm index, const Expr &guard) const {
    std::vector<Expr> conditions;
    addConjuncts(guard, conditions);
    conditions.insert(conditions.end(), ofLoops.begin(), ofLoops.end());
    std::erase_if(index.terms, [](const LinearForm::Term &term) {
      return term.value.dependsOn(source::Unknowable | source::Parameter | source::Object);
    });
    double guarded = 0;
    for (const Expr &condition : conditions)
      if ((condition.op() == Op::SLt || condition.op() == Op::ULt) && condition[1].isConstant())
        guarded += takeOut(linearize(condition[0], Overflow::Ignored), index) *
                   std::max(0.0, static_cast<double>(condition[1].signedValue()) - 1);
    IntervalAnalysis intervals(variables);
    for (const LinearForm::Term &term : index.terms)
      guarded +=
          std::abs(static_cast<double>(term.factor)) * (intervals.of(term.value).count() - 1);
    return guarded;
  }

private:
  // Returns how many times `part` is in `whole`, and removes it if that is not 0.
  static double takeOut(const LinearForm &part, LinearForm &whole) {
    const int64_t times =
        part.terms.empty() ? 0 : whole.factorOf(part.terms[0].value) / part.terms[0].factor;
    if (times <= 0 || !std::ranges::all_of(part.terms, [&](const LinearForm::Term &term) {
          return whole.factorOf(term.value) == times * term.factor;
        }))
      return 0;
    std::erase_if(whole.terms,
                  [&](const LinearForm::Term &term) { return part.factorOf(term.value) != 0; });
    return static_cast<double>(times);
  }

  ExprMap<Interval> variables;
  std::vector<Expr> ofLoops; // the conditions under which they run
};

// Unrolling gives many accesses one nest.
class RangesByNest {
public:
  RangesByNest(const Kernel &kernel, const Launch &launch, Rewriter &bind)
      : kernel(kernel), launch(launch), bind(bind), nests(kernel.loopsAround(Step::Kind::Access)) {}

  double spanAt(size_t access, const LinearForm &index) {
    return known.try_emplace(nests[access], kernel, launch, nests[access], bind)
        .first->second.spanOf(index, bind(kernel.accesses[access].guard));
  }

private:
  const Kernel &kernel;
  const Launch &launch;
  Rewriter &bind;
  std::vector<std::vector<size_t>> nests;
  std::map<std::vector<size_t>, IndexRanges> known;
};

Rewriter binderOf(const Kernel &kernel, const Launch &launch, const std::set<size_t> &open) {
  return Rewriter([&](const Expr &node, Rewriter &rewrite) -> std::optional<Expr> {
    if (std::optional<Expr> size = launch.sizeFor(node))
      return size;
    if (node.op() == Op::Parameter && !open.contains(node.index()) &&
        !kernel.parameters[node.index()].isPointer)
      return constant(launch.arguments[node.index()].bits, node.type());
    return node.op() == Op::Named ? std::optional(rewrite(node[0])) : std::nullopt;
  });
}

// For each open stride, last first, what it is multiplied by.
std::map<size_t, LinearForm, std::greater<>> indicesByStride(const LinearForm &address,
                                                             const std::set<size_t> &open) {
  std::map<size_t, LinearForm, std::greater<>> indices;
  for (const LinearForm::Term &term : address.terms) {
    const std::vector<Expr> factors = factorsOf(term.value);
    for (size_t side = 0; side < 2 && factors.size() == 2; ++side)
      if (factors[side].op() == Op::Parameter && open.contains(factors[side].index()))
        indices[factors[side].index()].terms.push_back({factors[1 - side], term.factor});
  }
  return indices;
}

} // namespace

std::map<size_t, uint64_t> contiguousStrides(const Kernel &kernel, const Launch &launch,
                                             const std::set<size_t> &open) {
  constexpr double LargestStride = 0x1p30;
  std::map<size_t, uint64_t> strides;
  if (open.empty())
    return strides;
  Rewriter bind = binderOf(kernel, launch, open);
  RangesByNest ranges(kernel, launch, bind);
  for (size_t position = 0; position < kernel.accesses.size(); ++position) {
    const Access &access = kernel.accesses[position];
    const LinearForm address = multiplyOut(bind(access.address));
    auto indices = indicesByStride(address, open);
    if (indices.empty())
      continue;
    // A thread that takes several elements of a row has the later ones at an offset.
    double coveredBytes = access.bytes + ranges.spanAt(position, address) +
                          static_cast<double>(std::max<int64_t>(0, address.offset));
    for (auto &[parameter, index] : indices) {
      // The element's size, or 1 for a pitch in bytes.
      const auto unit = static_cast<int64_t>(index.alignmentOfTerms(std::bit_floor(access.bytes)));
      // Triton compiles a kernel for strides that are multiples of 16 where it can.
      const double multiple = kernel.language == Language::Triton ? 16 : 1;
      const double stride = std::min(
          LargestStride, multiple * std::ceil(coveredBytes / static_cast<double>(unit) / multiple));
      strides[parameter] = std::max(strides[parameter], static_cast<uint64_t>(stride));
      coveredBytes = stride * (ranges.spanAt(position, index) + static_cast<double>(unit));
    }
  }
  return strides;
}

double widestReachBytes(const Kernel &kernel, const Launch &launch) {
  const std::set<size_t> none;
  Rewriter bind = binderOf(kernel, launch, none);
  RangesByNest ranges(kernel, launch, bind);
  double widest = 0;
  for (size_t position = 0; position < kernel.accesses.size(); ++position) {
    const Access &access = kernel.accesses[position];
    LinearForm address = access.space == Space::Global
                             ? linearize(bind(access.address), Overflow::Ignored)
                             : LinearForm();
    // Only of these is the range sure.
    std::erase_if(address.terms,
                  [](const LinearForm::Term &term) { return !term.value.operands().empty(); });
    if (!address.terms.empty())
      widest = std::max(widest, ranges.spanAt(position, address));
  }
  return widest;
}

} // namespace warplint
