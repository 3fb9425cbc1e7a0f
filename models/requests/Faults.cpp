#include "models/requests/Faults.h"

#include "models/expr/Interval.h"
#include "models/expr/LinearForm.h"

namespace warplint {
namespace {

// In WarpEvaluator::work. An access that needs more is sampled, and a sample is proof enough.
constexpr uint64_t LaunchBudget = 200'000;
constexpr uint64_t LeastBudget = 2'000;
constexpr uint64_t MostBudget = 20'000;

// Its pointer is known to be off its alignment, which no choice of sizes is meant to make up for.
bool startsMisaligned(const BoundAccess &bound, const Launch &launch) {
  const std::optional<Expr> &base = bound.access.base;
  if (!base || base->op() != Op::Parameter || bound.caveat)
    return false;
  const Argument &pointer = launch.arguments[base->index()];
  return pointer.origin != Origin::Assumed && pointer.bits % bound.access.bytes != 0;
}

bool isKnown(const BoundAccess &bound, const Launch &launch) {
  return !bound.access.unknownReason && bound.access.base && !bound.access.isImage() &&
         bound.access.tile() == nullptr &&
         (!bound.restsOnAssumption || startsMisaligned(bound, launch)) && !bound.isApproximate &&
         bound.data.known.empty() && !bound.pointer.offset.dependsOn(source::Unknowable);
}

// Unrolled copies run together and lie a constant apart, so only the outermost two can be first to
// leave the allocation.
std::vector<size_t> outermostCopies(const BoundKernel &bound) {
  using Key = std::tuple<std::vector<size_t>, Expr::Fingerprint, Expr::Fingerprint, size_t,
                         Location, unsigned, int64_t>;
  std::map<Key, std::map<int64_t, size_t>> families;
  for (size_t index = 0; index < bound.accesses.size(); ++index)
    if (const BoundAccess &member = bound.accesses[index]; isKnown(member, bound.launch)) {
      const LinearForm form = linearize(member.pointer.offset, Overflow::Ignored);
      families[{member.loops, member.access.guard.fingerprint(), form.variablePart(),
                member.pointer.allocation, member.access.location, member.access.bytes,
                form.offset % member.access.bytes}]
          .emplace(form.offset, index);
    }
  std::set<size_t> copies;
  for (const auto &[key, byOffset] : families)
    copies.insert({byOffset.begin()->second, byOffset.rbegin()->second});
  return {copies.begin(), copies.end()};
}

class FaultFinder {
public:
  FaultFinder(const BoundKernel &bound, uint64_t budget) : bound(bound), budget(budget) {}

  std::optional<Fault> faultOf(size_t index) const {
    const BoundAccess &member = bound.accesses[index];
    const Expr &offset = member.pointer.offset;
    const Allocation &allocation = bound.allocations[member.pointer.allocation];
    // A variable that is declared with no size has its real one in another file.
    const uint64_t bytes = allocation.isSizeAssumed ? 0 : allocation.bytes.value_or(0);
    const std::optional<size_t> variable = member.access.variable();
    // Within a variable, a load that the compiler has widened may take padding along.
    if (variable && member.access.bytes > bytes)
      return std::nullopt; // it is one access of two neighbours
    const bool isDynamic = variable && !bound.kernel.objects[*variable].bytes;
    const bool mayTakePadding = variable && !(isDynamic && member.access.writes());
    const auto *copy = member.access.as<payload::AsyncCopy>();
    const uint64_t width =
        mayTakePadding || (copy != nullptr && copy->mayReadPart) ? 1 : member.access.bytes;
    const Expr lastStart = constant(bytes - width, Int64);
    const Expr isOutside =
        either(binary(Op::SLt, offset, constant(0, Int64)), binary(Op::SLt, lastStart, offset));
    if (std::optional<Fault> fault =
            bytes > 0 && !member.restsOnAssumption ? firstWhere(isOutside, index) : std::nullopt) {
      fault->allocationBytes = bytes;
      return fault;
    }
    std::optional<Fault> fault =
        mayBeMisaligned(member)
            ? firstWhere(negation(binary(Op::Eq, remainder(offset, member.access.bytes),
                                         constant(0, Int64))),
                         index)
            : std::nullopt;
    if (fault)
      fault->kind = Fault::Kind::Misaligned;
    return fault;
  }

private:
  // Where ptxas lays a variable is not certain, so an offset counts only if that start is aligned.
  bool mayBeMisaligned(const BoundAccess &member) const {
    const unsigned bytes = member.access.bytes;
    const LinearForm form = linearize(member.pointer.offset, Overflow::Ignored);
    return member.access.base && !isData(member.access.base->op()) &&
           bound.allocations.startOf(member.pointer.allocation) % bytes == 0 &&
           (form.offset % bytes != 0 || form.alignmentOfTerms(bytes) != bytes);
  }

  std::optional<Fault> firstWhere(const Expr &condition, size_t index) const {
    const BoundAccess &member = bound.accesses[index];
    const WarpCensus &census =
        takeCensus(bound.domainOf(member.loops, both(member.access.guard, condition)),
                   member.pointer.offset, budget);
    if (census.failure || !census.first)
      return std::nullopt;
    const LaneExecution &first = *census.first;
    const uint64_t thread = first.variables[WarpVariable] * WarpSize + first.lane;
    Fault fault{.access = index,
                .thread = placeIn(bound.launch.block, thread),
                .offset = static_cast<int64_t>(first.address)};
    for (unsigned axis = 0; axis < 3; ++axis)
      fault.block[axis] = first.variables[blockVariable(axis)];
    return fault;
  }

  const BoundKernel &bound;
  uint64_t budget;
};

} // namespace

std::vector<Fault> findFaults(const Kernel &kernel, const Launch &launch, const Gpu &gpu) {
  if (launch.blockOrigin == Origin::Assumed)
    return {};
  if (launch.gridOrigin == Origin::Assumed) {
    Launch least = launch;
    least.gridOrigin = Origin::Source;
    for (uint64_t &blocks : least.grid)
      blocks = std::min<uint64_t>(blocks, 2);
    std::vector<Fault> faults = findFaults(kernel, least, gpu);
    std::erase_if(faults, [](const Fault &fault) { return fault.kind != Fault::Kind::Misaligned; });
    return faults;
  }
  const BoundKernel bound(kernel, launch, gpu);
  const std::vector<size_t> copies = outermostCopies(bound);
  const FaultFinder finder(bound,
                           std::clamp(LaunchBudget / (copies.size() + 1), LeastBudget, MostBudget));
  std::vector<Fault> faults;
  for (const size_t copy : copies)
    if (const std::optional<Fault> fault = finder.faultOf(copy))
      faults.push_back(*fault);
  return faults;
}

bool mayReachPadding(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                     const PaddedRows &rows) {
  const BoundKernel bound(kernel, launch, gpu);
  return std::ranges::any_of(bound.accesses, [&](const BoundAccess &member) {
    if (member.access.variable() != rows.object)
      return false;
    // Data may choose any row. Within a row it goes as far as its range lets it.
    LinearForm form = linearize(member.pointer.offset, Overflow::Ignored);
    double reach = 0;
    std::erase_if(form.terms, [&](const LinearForm::Term &term) {
      if (!term.value.dependsOn(source::Unknowable))
        return false;
      const Interval range = IntervalAnalysis({}).of(term.value);
      if (term.factor % static_cast<int64_t>(rows.rowBytes) != 0)
        reach += range.low < 0 || term.factor < 0 ? INFINITY
                                                  : range.high * static_cast<double>(term.factor);
      return true;
    });
    if (reach >= static_cast<double>(rows.usedBytes))
      return true;
    const Expr offset = form.toExpr();
    const Expr isPast =
        binary(Op::ULt, constant(rows.usedBytes - 1 - static_cast<uint64_t>(reach), Int64),
               remainder(offset, rows.rowBytes));
    const WarpCensus &census = takeCensus(
        bound.domainOf(member.loops, both(member.access.guard, isPast)), offset, MostBudget);
    return census.first || census.failure;
  });
}

} // namespace warplint
