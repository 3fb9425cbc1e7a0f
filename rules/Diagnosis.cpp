#include "rules/Diagnosis.h"

#include "models/base/Assert.h"
#include "models/expr/LinearForm.h"
#include "models/requests/LaneGroups.h"
#include "rules/Rewrites.h"
#include "rules/Verdict.h"

namespace warplint {
namespace {

// The distance in bytes that most neighbouring lanes have between them, if most agree.
std::optional<int64_t> usualLaneStride(const LaneAddresses &lanes) {
  std::vector<int64_t> strides;
  std::optional<uint64_t> previous;
  forEachBit(lanes.active, [&](unsigned lane) {
    if (previous)
      strides.push_back(static_cast<int64_t>(lanes.address[lane] - *previous));
    previous = lanes.address[lane];
  });
  for (const int64_t stride : strides)
    if (2 * std::ranges::count(strides, stride) > std::ssize(strides))
      return stride;
  return std::nullopt;
}

// How far the address moves from one thread to the next along an axis, if that is the same for all.
std::optional<Expr> stepAlong(const Access &access, unsigned axis) {
  const Expr step = difference(substitute(access.address, {{threadIdx(axis), threadIdx(axis) + 1}}),
                               access.address);
  return step.dependsOn(source::Thread | source::Unknowable) ? std::nullopt : std::optional(step);
}

bool walksElements(const Access &access, unsigned axis) {
  const std::optional<Expr> step = stepAlong(access, axis);
  return step && step->isConstant() && std::cmp_equal(std::abs(step->signedValue()), access.bytes);
}

LaneStep laneStepOf(const Access &access, int64_t strideBytes, int64_t element) {
  const std::optional<Expr> step = stepAlong(access, 0);
  // Of an unrolled loop's copies, the one whose lanes are shown may have another step.
  if (!step || (step->isConstant() && std::abs(step->signedValue()) != std::abs(strideBytes)))
    return {strideBytes};
  LinearForm form = linearize(*step, Overflow::Ignored);
  if (form.offset % element != 0 ||
      std::ranges::any_of(form.terms,
                          [&](const LinearForm::Term &term) { return term.factor % element != 0; }))
    return {strideBytes, step};
  form.offset /= element;
  for (LinearForm::Term &term : form.terms)
    term.factor /= element;
  return {strideBytes, form.toExpr(), /*isInElements=*/true};
}

// The lanes cover consecutive elements, or share some; or they would, but for those that are idle.
std::optional<Cause> causeWithoutGaps(const LaneAddresses &lanes, unsigned bytes) {
  WARPLINT_ASSERT(lanes.active != 0);
  const SortedAddresses sorted(lanes, AllLanes);
  // n distinct elements have no gap if the first and the last start less than n elements apart.
  if (sorted.end()[-1] - *sorted.begin() < uint64_t{bytes} * sorted.distinct(1))
    return cause::Dense();
  const unsigned first = std::countr_zero(lanes.active);
  bool isInPlace = true;
  forEachBit(lanes.active, [&](unsigned lane) {
    isInPlace &= lanes.address[lane] - lanes.address[first] == uint64_t{lane - first} * bytes;
  });
  return isInPlace ? std::optional<Cause>(cause::IdleLanes{std::popcount(lanes.active)})
                   : std::nullopt;
}

bool isShortStep(int64_t bytes, const Access &access) {
  return bytes != 0 && std::abs(bytes) <= 4 * int64_t{access.bytes};
}

// The loop that takes an access from one element to the next.
std::optional<size_t> walkingLoopOf(size_t index, const Kernel &kernel) {
  const Access &access = kernel.accesses[index];
  if (access.address.loops() == 0)
    return std::nullopt;
  for (const size_t loop : kernel.loopsAroundAccess(index))
    if (isShortStep(stridePerIteration(access.address, kernel.loops[loop].depth).value_or(0),
                    access))
      return loop;
  return std::nullopt;
}

// Null unless a loop walks the elements within each thread.
std::optional<Cause> chunksOf(const Kernel &kernel, const SourceAccess &source,
                              std::optional<size_t> walkingLoop, const LaneStep &laneStep) {
  const Access &access = kernel.accesses[source.copies[0]];
  if (walkingLoop) {
    const Loop &loop = kernel.loops[*walkingLoop];
    return cause::ChunkPerThread{.step = laneStep,
                                 .variable = loop.variable ? loop.variable->name : ""};
  }
  if (source.copies.size() < 2)
    return std::nullopt;
  const Expr step = difference(kernel.accesses[source.copies[1]].address, access.address);
  return step.isConstant() && isShortStep(step.signedValue(), access)
             ? std::optional<Cause>(cause::ChunkPerThread{.step = laneStep, .isUnrolled = true})
             : std::nullopt;
}

// Whether swapping the axes would only move the fault to another access, as in a transpose.
bool needsBothAxes(const Kernel &kernel) {
  return std::ranges::any_of(kernel.accesses, [](const Access &other) {
    return other.space == Space::Global && walksElements(other, 0) &&
           other.address.dependsOn(source::ThreadX << 1);
  });
}

// Other warps use the rest of its sectors, and as many dense requests go the other way. So another
// order of threads would only spoil those.
bool isHalfOfTranspose(const RuleInput &input, const SourceAccess &strided) {
  const Access &access = input.accessOf(strided);
  const Traffic &traffic = strided.total.traffic;
  const auto isOtherHalf = [&](const SourceAccess &source) {
    const Access &other = input.accessOf(source);
    const RequestCost &cost = source.total.cost;
    return other.space == Space::Global && other.writes() != access.writes() && !other.isAtomic() &&
           cost.requests == strided.total.cost.requests && cost.transactions < 1.5 * cost.ideal;
  };
  return traffic.unusedBytes + traffic.fillBytes <= traffic.dramReadBytes / 2 &&
         std::ranges::any_of(input.prediction.accesses, isOtherHalf);
}

// The compiler fuses neighbouring accesses, but the source counts in the array's own elements.
int64_t declaredElementBytes(const Access &access, const Kernel &kernel) {
  const std::optional<size_t> array = access.variable();
  const uint64_t bytes = array ? kernel.objects[*array].elementBytes : 1;
  return static_cast<int64_t>(bytes >= BankBytes && bytes < access.bytes ? bytes : access.bytes);
}

} // namespace

Diagnosis diagnoseGlobal(const RuleInput &input, const SourceAccess &source) {
  using remedy::Reorder;
  const Access &access = input.accessOf(source);
  const LaneAddresses &lanes = source.total.example;
  const Dim3 &block = input.launch.block;
  if (std::optional<Cause> close = causeWithoutGaps(lanes, access.bytes))
    return {*std::move(close), Reorder{Reorder::By::Packing}};
  if (access.is<payload::FragmentPart>())
    return {cause::FragmentRows(), Reorder{Reorder::By::SharedFragment}};
  if (block[0] < WarpSize && block[1] > 1 && walksElements(access, 0))
    return {cause::NarrowBlock{access.bytes}, remedy::WidenBlock()};
  const int64_t stride = std::abs(usualLaneStride(lanes).value_or(0));
  if (stride <= int64_t{access.bytes})
    return {cause::Scattered(), Reorder{Reorder::By::Neighbours}};

  const LaneStep step = laneStepOf(access, stride, access.bytes);
  if (block[1] > 1 && walksElements(access, 1))
    return {cause::SwappedAxes{step}, needsBothAxes(input.kernel)
                                          ? Remedy(remedy::TransposeThroughTile())
                                          : remedy::SwapAxes()};
  if (access.base && access.base->op() == Op::Parameter)
    if (const Parameter &array = input.kernel.parameters[access.base->index()];
        std::cmp_equal(array.structureBytes, stride))
      return {cause::ArrayOfStructures{array.structure, stride}, Reorder{Reorder::By::Fields}};
  const std::optional<size_t> loop = walkingLoopOf(source.copies[0], input.kernel);
  if (std::optional<Cause> chunks = chunksOf(input.kernel, source, loop, step))
    return {*std::move(chunks),
            Reorder{loop && isRecurrence(*loop, input.kernel) ? Reorder::By::Transposing
                                                              : Reorder::By::SharedChunks}};
  if (stride >= int64_t{SectorBytes} && isHalfOfTranspose(input, source))
    return {cause::Strided{step}, remedy::TransposeThroughTile()};
  return {cause::Strided{step}, Reorder{Reorder::By::Consecutive}};
}

bool hasRows(const Access &access, const Kernel &kernel) {
  const std::optional<size_t> array = access.variable();
  const auto isOnItsLine = [&](const Indexing &indexing) {
    return isSameLine(indexing.location, access.location);
  };
  return (array && kernel.objects[*array].rowBytes > 0) ||
         std::ranges::any_of(kernel.indexings, isOnItsLine) || !access.isOrdinary();
}

std::vector<size_t> loopsThatWalkChunks(const RuleInput &input) {
  std::set<size_t> loops;
  for (const SourceAccess &source : input.prediction.accesses)
    if (const RequestCost &cost = source.total.cost;
        input.accessOf(source).space == Space::Global && !source.total.dependsOnData &&
        cost.transactions > 2 * cost.ideal &&
        diagnoseGlobal(input, source).isDueTo<cause::ChunkPerThread>())
      for (const size_t copy : source.copies)
        if (const std::optional<size_t> loop = walkingLoopOf(copy, input.kernel))
          loops.insert(*loop);
  // The lanes can share only one loop of a nest.
  const std::vector<std::vector<size_t>> nests = input.kernel.loopsAround(Step::Kind::Loop);
  std::vector<size_t> outermost;
  std::ranges::copy_if(loops, std::back_inserter(outermost), [&](size_t loop) {
    return std::ranges::none_of(nests[loop], [&](size_t around) { return loops.contains(around); });
  });
  return outermost;
}

Diagnosis diagnoseBanks(const RuleInput &input, const SourceAccess &source) {
  using remedy::ChangeLayout;
  const Access &access = input.accessOf(source);
  const int64_t stride = std::abs(usualLaneStride(source.total.example).value_or(0));
  const int64_t element = std::max(access.bytes, BankBytes);
  if (access.is<payload::FragmentPart>())
    return {cause::FragmentBanks(), ChangeLayout{ChangeLayout::By::FragmentPitch}};
  if (access.is<payload::MatrixRows>())
    return {cause::MatrixBanks{stride > element ? std::optional(stride) : std::nullopt},
            ChangeLayout{ChangeLayout::By::MatrixPieces}};
  if (const std::vector<Expr> changing = nodesOf(access.address, Op::Recurrence); !changing.empty())
    return {cause::ChangingDistance{changing[0].name()},
            remedy::RenumberLanes{.areSomeIdle = true}};
  if (stride <= element)
    return {cause::SameBank(), ChangeLayout{ChangeLayout::By::Either}};
  const int64_t declared = declaredElementBytes(access, input.kernel);
  const cause::Strided strided{laneStepOf(access, stride, declared)};
  if (stride < 8 * std::max<int64_t>(declared, BankBytes))
    return {strided, remedy::RenumberLanes()};
  // A stride that is an odd number of elements shares no factor with the number of banks, and so
  // visits them all. This is the first such one from the present stride on.
  const int64_t odd = (stride / element / 2 * 2 + 1) * element;
  // Lanes that walk a diagonal, or every other row, do not step by the length of a row.
  const std::optional<size_t> array = access.variable();
  const uint64_t row = array ? input.kernel.objects[*array].rowBytes : 0;
  const bool stepsByRows = row == 0 || std::cmp_equal(row, stride);
  return {strided, odd > stride ? ChangeLayout{ChangeLayout::By::Either, stepsByRows ? odd : 0}
                                : ChangeLayout{ChangeLayout::By::Swizzle}};
}

} // namespace warplint
