#include "models/requests/RequestModel.h"

#include "models/base/Assert.h"
#include "models/base/Fields.h"
#include "models/expr/LinearForm.h"

#include <bit>

namespace warplint {
namespace {

// In WarpEvaluator::work; a million take about 50 ms.
constexpr uint64_t LaunchBudget = 2'000'000;
constexpr uint64_t MaxCensusBudget = 400'000;
constexpr uint64_t MinCensusBudget = 4'000;
constexpr uint64_t RandomDataBudget = 40'000;

// An address without the loaded values that all lanes of a warp share. Those move the whole warp by
// an unknown multiple of `shiftBytes`.
struct WarpShape {
  Expr address;
  uint64_t shiftBytes = LineBytes;
};

class ShapeFinder {
public:
  explicit ShapeFinder(const Domain &domain) : domain(domain) {}

  WarpShape shapeOf(const Expr &address) {
    if (!address.dependsOn(source::Unknowable))
      return {address};
    LinearForm form = linearize(address, Overflow::Ignored);
    LinearForm common;
    std::erase_if(form.terms, [&](const LinearForm::Term &term) {
      const bool isCommon = term.value.dependsOn(source::Unknowable) && isUniform(term.value);
      if (isCommon)
        common.terms.push_back(term);
      return isCommon;
    });
    return {form.toExpr(), common.alignmentOfTerms(LineBytes)};
  }

private:
  bool isUniform(const Expr &value) {
    if (!value.dependsOn(source::Lane))
      return true;
    if (const auto found = uniform.find(value); found != uniform.end())
      return found->second;
    return uniform[value] = findUniform(value);
  }

  bool findUniform(const Expr &value) {
    if (value.op() == Op::Shuffle && isUniform(value[1]))
      return true;
    const bool followsLoop = value.op() == Op::Recurrence || value.op() == Op::LastIteration;
    if (value.dependsOn(source::Unknowable) || value.type().isFloat)
      return !followsLoop &&
             std::ranges::all_of(value.operands(), [&](const Expr &e) { return isUniform(e); });
    const WarpCensus &census = takeCensus(domain, resize(value, Int64, Op::ZExt), RandomDataBudget);
    return !census.failure && std::ranges::all_of(census.patterns, [](const WarpPattern &pattern) {
      return std::ranges::count(pattern.lanes.address, PatternOrigin) ==
             std::popcount(pattern.lanes.active);
    });
  }

  const Domain &domain;
  ExprMap<bool> uniform;
};

// Accesses that run together and lie a constant apart, as unrolled copies do, share a census.
struct Family {
  struct Member {
    size_t access;
    uint64_t offset;
    uint64_t shiftBytes;
  };
  Domain domain;
  Expr address;
  int64_t offset = 0;
  std::vector<Member> members = {};
};

std::vector<Family> familiesOf(const BoundKernel &bound) {
  using Key = std::tuple<std::vector<size_t>, Expr::Fingerprint, Expr::Fingerprint>;
  std::map<Key, size_t> known;
  std::vector<Family> families;
  for (size_t index = 0; index < bound.accesses.size(); ++index) {
    const BoundAccess &member = bound.accesses[index];
    if (member.access.unknownReason)
      continue;
    const Domain domain = bound.domainOf(member);
    // A pattern depends on where in a line its allocation starts, and not on which one that is.
    const auto lead =
        static_cast<int64_t>(bound.allocations.startOf(member.pointer.allocation) % LineBytes);
    const WarpShape shape = ShapeFinder(domain).shapeOf(member.pointer.offset + lead);
    const LinearForm form = linearize(shape.address, Overflow::Ignored);
    const auto [entry, isNew] = known.emplace(
        Key{member.loops, domain.guard.fingerprint(), form.variablePart()}, families.size());
    if (isNew)
      families.push_back({domain, shape.address, form.offset});
    Family &family = families[entry->second];
    family.members.push_back(
        {index, static_cast<uint64_t>(form.offset) - family.offset, shape.shiftBytes});
  }
  return families;
}

// Turning all banks alike changes no conflict, so there few alignments differ in cost.
uint64_t alignmentPeriod(const Access &access, const RequestRules &rules) {
  if (access.space == Space::Shared && rules.banks == Banks::Kepler)
    return LineBytes;
  return access.passesL1() && access.space != Space::Local ? LineBytes : BankBytes;
}

// Of the requests that start `alignment` bytes into a period, the commonest, at its real banks.
LaneAddresses commonestOf(const WarpPattern &pattern, uint64_t offset, unsigned alignment,
                          uint64_t period) {
  const auto countAt = [&](uint64_t start) {
    return pattern.countByAlignment[(start - offset) % LineBytes];
  };
  uint64_t commonest = alignment;
  for (uint64_t start = alignment; start < LineBytes; start += period)
    commonest = countAt(start) > countAt(commonest) ? start : commonest;
  return pattern.lanes.shifted(commonest);
}

// The cost over a census, with the warps moved by `offset` and by every multiple of `shiftBytes`.
AccessPrediction price(const Access &access, const RequestRules &rules, const WarpCensus &census,
                       uint64_t offset, uint64_t shiftBytes) {
  const uint64_t period = alignmentPeriod(access, rules);
  shiftBytes = std::min(std::max<uint64_t>(shiftBytes, access.bytes), period);
  const double share = static_cast<double>(shiftBytes) / static_cast<double>(period);
  AccessPrediction prediction{.path = rules.pathOf(access), .hint = access.hint};
  Bounds bounds;
  double greatestWaste = -1;
  for (const WarpPattern &pattern : census.patterns) {
    std::array<double, LineBytes> counts = {};
    for (unsigned alignment = 0; alignment < LineBytes; ++alignment)
      counts[(alignment + offset) % shiftBytes] += pattern.countByAlignment[alignment];
    for (unsigned alignment = 0; alignment < shiftBytes; ++alignment) {
      if (counts[alignment] == 0)
        continue;
      Bounds overShifts{.best = std::numeric_limits<double>::max()};
      for (uint64_t shift = alignment; shift < period; shift += shiftBytes) {
        const LaneAddresses lanes = pattern.lanes.shifted(shift);
        const RequestCost cost = rules.costOf(access, lanes);
        addCounts(prediction.cost, cost, counts[alignment] * share);
        if (access.is<payload::AsyncCopy>())
          prediction.copyWavefronts +=
              asyncCopyWavefronts(access, lanes) * counts[alignment] * share;
        overShifts = {std::min(overShifts.best, cost.transactions),
                      std::max(overShifts.worst, cost.transactions)};
        // Where nothing is wasted, the commonest request is the example.
        constexpr double TieBreak = 0.01;
        if (const double waste = (cost.transactions - cost.ideal + TieBreak) * counts[alignment];
            waste > greatestWaste) {
          greatestWaste = waste;
          prediction.example =
              shiftBytes < period ? lanes : commonestOf(pattern, offset, alignment, period);
        }
      }
      bounds.best += overShifts.best * counts[alignment];
      bounds.worst += overShifts.worst * counts[alignment];
    }
  }
  WARPLINT_ASSERT(bounds.best <= bounds.worst);
  if (bounds.best != bounds.worst)
    prediction.bounds = bounds;
  return prediction;
}

// How many bytes the loaded part of an address can range over.
double reachOfData(const Expr &address) {
  constexpr double Unbounded = 0x1p40; // far more places than a warp has lanes
  double bytes = 0;
  for (const LinearForm::Term &term : linearize(address, Overflow::Ignored).terms) {
    const bool isBounded = term.value.op() == Op::URem && term.value[1].isConstant();
    const bool isByte = term.value.op() == Op::ZExt && term.value[0].type().bits == 8;
    if (term.value.dependsOn(source::Lane))
      bytes += std::abs(static_cast<double>(term.factor)) *
               (isBounded ? static_cast<double>(term.value[1].bits())
                : isByte  ? 256
                          : Unbounded);
  }
  return bytes;
}

// At best all lanes hit one place, and at worst each its own, as far as the index's range allows.
Bounds boundsOfRandom(const Access &access, const Expr &address, const RequestCost &cost) {
  const unsigned unitBytes = access.space == Space::Shared
                                 ? BankCount * BankBytes / std::max(1U, access.bytes / BankBytes)
                             : access.space == Space::Global ? SectorBytes
                                                             : 1;
  const double places = access.isAtomic() ? WarpSize : std::ceil(reachOfData(address) / unitBytes);
  const double worst =
      std::min(cost.lanes * cost.requests / cost.instructions, places * cost.requests);
  return {std::max(cost.requests, cost.groups), std::max(worst, cost.transactions)};
}

bool dependsOnRow(const Access &access, const RequestRules &rules, const LaneAddresses &lanes) {
  return rules.costOf(access, lanes).transactions !=
         rules.costOf(access, lanes.shifted(LineBytes)).transactions;
}

bool isDrawn(const Family &family) {
  unsigned sources = family.address.sources() | family.domain.guard.sources();
  for (const Domain::Loop &loop : family.domain.loops)
    sources |= loop.guard.sources() | loop.lastIteration.sources();
  return (sources & source::Random) != 0;
}

// nvcc runs the remainder of a loop that it unrolls by four either first or last. Where lanes
// differ in their trips, that puts them out of step, which costs up to three requests for each such
// warp.
bool mayRunOutOfStep(const BoundKernel &bound, const BoundAccess &member) {
  constexpr double MostExtraRequests = 3;
  constexpr double Noticeable = 0.005;
  if (member.loops.empty() || !bound.kernel.loops[member.loops.back()].isUnrolledByFour)
    return false;
  const Expr &last = bound.loops[member.loops.back()].lastIteration;
  if (!last.dependsOn(source::Lane))
    return false;
  const Expr number = iteration(member.loops.size() - 1);
  const auto countAt = [&](const Expr &value) {
    return countExecutions(bound.domainOf(member.loops, binary(Op::Eq, number, value)));
  };
  const double uneven =
      std::min(countAt(last) - countAt(constant(0, Int64)), countAt(constant(3, Int64)));
  return MostExtraRequests * uneven >
         Noticeable * countExecutions(bound.domainOf(member.loops, boolean(true)));
}

// Lowers the basis for each thing that the count does not know, and gives the reasons.
void settleBasis(const BoundAccess &bound, const RequestRules &rules, const Family &family,
                 const WarpCensus &census, bool isOutOfStep, AccessPrediction &prediction) {
  const auto lower = [&](Basis basis, const Reason &reason) {
    prediction.basis = std::max(prediction.basis, basis);
    if (reason)
      prediction.reasons.push_back(reason);
  };
  prediction.usesContents = !bound.data.known.empty();
  if (bound.data.doubt)
    lower(Basis::Estimated, bound.data.doubt);
  if (prediction.usesContents && isDrawn(family))
    lower(Basis::Estimated, {Why::RandomData});
  if (prediction.cost.instructions == 0 && !census.isSampled) {
    lower(bound.restsOnAssumption ? Basis::Assumed : Basis::Exact,
          bound.caveat.why == Why::CallOnData ? bound.caveat : Reason{});
    return;
  }
  prediction.dependsOnData =
      bound.followsOffsets || bound.data.lanesFollowKnown || family.address.dependsOn(source::Data);
  if (family.address.dependsOn(source::Data)) {
    if (prediction.cost.instructions > 0)
      prediction.bounds = boundsOfRandom(bound.access, family.address, prediction.cost);
    lower(Basis::Estimated, {Why::AddressOnData});
  } else if (prediction.bounds) {
    lower(Basis::Estimated, {Why::AlignmentOnData});
  } else if (census.isSampled && !isDrawn(family)) {
    lower(Basis::Estimated, {prediction.usesContents ? Why::SampledOnData : Why::Sampled});
  }
  if (isOutOfStep && prediction.basis == Basis::Exact && !bound.access.doubt)
    lower(Basis::Estimated, {Why::OutOfStep});
  for (const Reason &doubt : doubtsAboutMachine(bound.access, rules, prediction.example))
    lower(Basis::Estimated, doubt);
  // Whole lines leave a prefetch little to add.
  if (bound.access.prefetchBytes > 2 * SectorBytes &&
      prediction.cost.bytesMoved < prediction.cost.lines * LineBytes / 2)
    lower(Basis::Exact, {.why = Why::PrefetchHint, .number = bound.access.prefetchBytes});
  if (bound.restsOnAssumption || bound.isApproximate)
    lower(bound.restsOnAssumption ? Basis::Assumed : Basis::Estimated, bound.caveat);
  if (prediction.bounds || bound.caveat)
    prediction.wantedContents = bound.data.unknown;
}

AccessPrediction unknown(Reason reason) {
  return {.basis = Basis::Unknown, .reasons = {std::move(reason)}};
}

void predictFamily(const BoundKernel &bound, const Family &family, uint64_t budget,
                   std::vector<AccessPrediction> &predictions) {
  WarpCensus census;
  if (family.address.dependsOn(source::Opaque))
    census.failure = {Why::OpaqueAddress, nodesOf(family.address, Op::Opaque).front().name()};
  // A loop that cannot be followed is costly to find, and the same for all that is in it.
  else if (!family.domain.loops.empty())
    census.failure =
        roughCensus({family.domain.grid, family.domain.threadsPerBlock, family.domain.loops})
            .failure;
  if (!census.failure)
    census = takeCensus(family.domain, family.address,
                        family.address.dependsOn(source::Data | source::Random)
                            ? std::min(budget, RandomDataBudget)
                            : budget);
  const bool isOutOfStep = !census.failure && !census.isSampled &&
                           mayRunOutOfStep(bound, bound.accesses[family.members[0].access]);
  using Key =
      std::tuple<uint64_t, uint64_t, Space, Operation, unsigned, CacheHint, size_t, Collisions>;
  std::map<Key, AccessPrediction> priced;
  for (const Family::Member &member : family.members) {
    const Access &access = bound.accesses[member.access].access;
    if (census.failure) {
      predictions[member.access] = unknown(census.failure);
      continue;
    }
    const Key key = {member.offset % LineBytes,
                     member.shiftBytes,
                     access.space,
                     access.operation,
                     access.bytes,
                     access.hint,
                     access.payload.index(),
                     access.atomic().collisions};
    const auto [entry, isNew] = priced.try_emplace(key);
    if (isNew || access.tile() != nullptr)
      entry->second = price(access, bound.rules, census, member.offset, member.shiftBytes);
    settleBasis(bound.accesses[member.access], bound.rules, family, census, isOutOfStep,
                predictions[member.access] = entry->second);
    addRetriesOfOtherWarps(bound, bound.accesses[member.access], predictions[member.access].cost);
  }
}

} // namespace

std::vector<Reason> doubtsAboutMachine(const Access &access, const RequestRules &rules,
                                       const LaneAddresses &example) {
  std::vector<Reason> doubts;
  if (access.doubt || access.space == Space::Local)
    doubts.push_back(access.doubt ? access.doubt : Reason{Why::Local});
  if (access.atomic().collisions == Collisions::Retry)
    doubts.push_back({Why::Retries});
  if (access.is<payload::FragmentPart>() && !rules.hasMeasuredFragments)
    doubts.push_back({Why::FragmentsOfLaterGpus});
  if (access.isAtomic() && !rules.l1.hasMeasuredAtomics)
    doubts.push_back({Why::AtomicsOfLaterGpus});
  // The census knows addresses modulo a line, and these rows are two lines long.
  if (access.space == Space::Shared && rules.banks == Banks::Kepler && !rules.hasEightByteBanks &&
      dependsOnRow(access, rules, example))
    doubts.push_back({Why::HalfOfRow});
  return doubts;
}

void addRetriesOfOtherWarps(const BoundKernel &bound, const BoundAccess &member,
                            RequestCost &cost) {
  if (member.access.atomic().collisions != Collisions::Retry || cost.instructions == 0 ||
      member.access.address.dependsOn(source::Warp | source::Unknowable | source::Contents))
    return;
  Domain first = bound.domainOf(member);
  const double ofAll = countExecutions(first);
  first.threadsPerBlock = std::min<uint64_t>(WarpSize, first.threadsPerBlock);
  const double warps = std::min(ratio(ofAll, countExecutions(first)),
                                static_cast<double>(bound.launch.warpsPerBlock()));
  // The warps get through one after another, so each contends with half of the others (`sumOnce`).
  cost.transactions *= (std::max(1.0, warps) + 1) / 2;
}

std::vector<AccessPrediction> predictRequests(const BoundKernel &bound) {
  std::vector<AccessPrediction> predictions;
  predictions.reserve(bound.accesses.size());
  for (const BoundAccess &member : bound.accesses)
    predictions.push_back(unknown(member.access.unknownReason));
  const std::vector<Family> families = familiesOf(bound);
  // Where even the grid is our guess, a sample is as good as a count.
  const uint64_t coarseness = bound.launch.gridOrigin == Origin::Assumed ? 8 : 1;
  for (const Family &family : families)
    predictFamily(bound, family,
                  std::max(MinCensusBudget,
                           std::min(LaunchBudget / families.size(), MaxCensusBudget) / coarseness),
                  predictions);
  for (size_t index = 1; index < predictions.size(); ++index) {
    const Access &access = bound.accesses[index].access;
    if (access.is<payload::AsyncCopy>() && access.space == Space::Shared)
      joinAsyncCopy(bound, index - 1, predictions[index - 1], predictions[index]);
  }
  return predictions;
}

} // namespace warplint
