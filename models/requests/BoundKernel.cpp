#include "models/requests/BoundKernel.h"

#include "models/expr/Interval.h"
#include "models/expr/LinearForm.h"
#include "models/expr/TripCount.h"
#include "models/requests/DataGuards.h"
#include "models/requests/OffsetArrays.h"
#include "models/requests/Tiles.h"

namespace warplint {
namespace {

// Where a loaded index has no array of known size to stay within.
constexpr uint64_t DefaultIndexRange = 1 << 20;

Expr threadIndex(const Dim3 &block, unsigned axis) {
  if (block[axis] == 1)
    return constant(0, Int32);
  const uint64_t faster = axis == 0 ? 1 : axis == 1 ? block[0] : block[0] * block[1];
  const Expr slower = quotient(threadInBlock(), faster);
  return faster * block[axis] == volumeOf(block) ? slower : remainder(slower, block[axis]);
}

// A loaded float, but for roundings and constants added to it.
bool isUnscaledData(const Expr &value) {
  switch (value.op()) {
  case Op::Loaded: return true;
  case Op::Floor:
  case Op::Ceil:
  case Op::Round:
  case Op::RoundToEven:
  case Op::RoundToZero:
  case Op::FloatToFloat: return isUnscaledData(value[0]);
  case Op::FAdd:
  case Op::FSub: return value[1].isConstant() && isUnscaledData(value[0]);
  case Op::Select: return isUnscaledData(value[1]) && isUnscaledData(value[2]);
  default: return false;
  }
}

class Binder {
public:
  Binder(const Kernel &kernel, const Launch &launch, const Gpu &gpu, AllocationTable &allocations)
      : kernel(kernel), launch(launch), allocations(allocations), data(kernel, allocations),
        bind([this](const Expr &node, Rewriter &rewrite) { return boundNode(node, rewrite); }),
        markAssumed([this](const Expr &node, Rewriter &) { return markedNode(node); }),
        assumingData(gpu.calibration.schedule.oddsAgainstEquality) {
    Rewriter bindPlainly = bind;
    std::map<unsigned, OffsetArray> found;
    for (const Loop &loop : kernel.loops)
      if (const std::optional<OffsetArray> offsets =
              offsetArrayOf(loop, kernel, allocations, bindPlainly))
        found.insert({{offsets->loads[0], *offsets}, {offsets->loads[1], *offsets}});
    offsetLoads = std::move(found);
  }

  Domain::Loop bindLoop(size_t index) {
    const Loop &loop = kernel.loops[index];
    const Expr guard = bind(loop.guard);
    const Expr continues = bind(loop.continues);
    const Expr bounded = DataGuards::neverEndingEarly(continues);
    const bool endsOnData = continues.dependsOn(source::Unknowable);
    const bool endsOnDataAlone = endsOnData && !bounded.variesWithLoop(loop.depth);
    loopCaveats.push_back(
        endsOnData ? Reason{.why = endsOnDataAlone ? Why::LoopEndsOnDataAlone : Why::LoopEndsOnData,
                            .loop = index}
                   : guardCaveat(guard, loop.isBehindCall));
    return {assumedGuard(guard, loop.isBehindCall),
            endsOnDataAlone ? constant(0, Int64) : solvedLastIteration(bounded, loop.depth)};
  }

  Domain::Loop bindSwapLoop(size_t index, uint64_t attempts) {
    loopCaveats.push_back({.why = Why::SwapLoop, .number = attempts, .loop = index});
    return {bindGuard(kernel.loops[index]), constant(attempts - 1, Int64)};
  }

  Expr bindGuard(const auto &part) { return assumedGuard(bind(part.guard), part.isBehindCall); }
  bool isOnData(const Expr &guard) { return bind(guard).dependsOn(source::Unknowable); }
  bool isOnData(size_t loop) const {
    return loopCaveats[loop] && loopCaveats[loop].why != Why::SwapLoop;
  }

  BoundAccess bindAccess(const Access &access, const std::vector<size_t> &loops) {
    BoundAccess bound{.access = access, .loops = loops};
    const Expr guard = bind(access.guard);
    bound.access.guard = assumedGuard(guard, access.isBehindCall);
    if (access.coordinates().empty())
      bound.pointer = allocations.locate(access.address, bind);
    bound.caveat = guardCaveat(guard, access.isBehindCall);
    const std::vector<Expr> inputs = inputsOf(access, loops);
    bound.restsOnAssumption = bound.usesAssumedValue =
        launch.gridOrigin == Origin::Assumed || launch.blockOrigin == Origin::Assumed ||
        std::ranges::any_of(inputs, [&](const Expr &input) { return usesAssumption(input); });
    for (const size_t loop : loops)
      if (loopCaveats[loop])
        bound.caveat = loopCaveats[loop];
    noteOffsets(access.address, bound);
    noteOffsets(access.guard, bound);
    for (const size_t loop : loops)
      noteOffsets(kernel.loops[loop].continues, bound);
    if (!bound.caveat && access.base && isData(access.base->op()))
      bound.caveat = {Why::LoadedPointer};
    bound.restsOnAssumption |= static_cast<bool>(bound.caveat);
    if (auto *part = bound.access.as<payload::FragmentPart>())
      part->pitchBytes = bind(part->pitchBytes);
    if (access.tile() != nullptr) {
      bound.restsOnAssumption |= usesAssumption(access.tile()->bytes);
      bindTile(bound, launch, allocations, bind);
    } else if (!access.coordinates().empty()) {
      bindTexture(bound);
    }
    noteIndexRanges(bound);
    notePackedFields(bound.pointer.offset);
    bound.data = data.useIn(access.address, bind);
    for (const Expr &input : std::span(inputs).subspan(1))
      bound.data.add(data.useIn(input, bind));
    return bound;
  }

  // Confines each loaded value to the array that it indexes.
  Rewriter indexLimiter() const {
    return Rewriter([this](const Expr &node, Rewriter &rewrite) -> std::optional<Expr> {
      if (!node.dependsOn(source::Unknowable))
        return node;
      if (!isData(node.op()) || node.type().isFloat)
        return std::nullopt;
      const auto found = indexRanges.find(node);
      const auto packed = packedRanges.find(node);
      const uint64_t range = found != indexRanges.end()     ? found->second
                             : packed != packedRanges.end() ? packed->second
                                                            : DefaultIndexRange;
      const Expr value = rewrite.withRewrittenOperands(node);
      if (allocations.isLoadedPointer(node))
        return remainder(value, DefaultIndexRange) * LoadedPointerAlignment;
      return range > lowBits(range, node.type().bits) ? value : remainder(value, range);
    });
  }

private:
  static constexpr int64_t LoadedPointerAlignment = 256; // as cudaMalloc leaves it

  std::optional<Expr> boundNode(const Expr &node, Rewriter &rewrite) {
    const unsigned index = node.index();
    switch (node.op()) {
    case Op::ThreadIdx: return threadIndex(launch.block, index);
    case Op::BlockIdx: return launch.grid[index] == 1 ? constant(0, Int32) : node;
    case Op::BlockDim:
    case Op::GridDim:
    case Op::ClusterDim: return launch.sizeFor(node);
    case Op::Parameter: return constant(launch.arguments[index].value(), node.type());
    case Op::Object:
      return constant(allocations.startOf(allocations.allocationOfVariable(index)), node.type());
    case Op::Named: return rewrite(node[0]);
    case Op::Loaded:
      if (std::optional<Expr> value = data.valueOfLoad(node, rewrite))
        return value;
      if (const auto offsets = offsetLoads.find(index); offsets != offsetLoads.end())
        return offsets->second.valueAt(rewrite(node[0]), node.type());
      return std::nullopt;
    case Op::DataRecurrence: {
      Expr::Parts keys = node.parts();
      if (keys.operands.size() > 1 && keys.operands.back().op() == Op::Recurrence)
        keys.operands.pop_back();
      return rewrite.withRewrittenOperands(Expr(std::move(keys)));
    }
    case Op::AShr:
    case Op::UDiv: return withoutSign(node, rewrite);
    case Op::FloatToInt: return wholePartOfData(node, rewrite);
    case Op::LastIteration: {
      const Expr continues = rewrite(node[0]);
      if (!continues.dependsOn(source::Unknowable))
        return solvedLastIteration(continues, node.loopDepth());
      return unknowable(Op::DataRecurrence, Int64, {threadInBlock()}, 0,
                        "the number of iterations");
    }
    default: return std::nullopt;
    }
  }

  // Compilers divide a signed index by adding its top bits before they shift. Those are 0 for an
  // index that this grid keeps small.
  std::optional<Expr> withoutSign(const Expr &node, Rewriter &rewrite) const {
    if (!node[1].isConstant() || node.loops() != 0 || node.dependsOn(source::Unknowable))
      return std::nullopt;
    const auto amount = static_cast<double>(node[1].bits());
    const double divisor = node.op() == Op::AShr ? std::exp2(amount) : amount;
    if (divisor < std::exp2(node.type().bits / 2))
      return std::nullopt;
    const auto upTo = [](uint64_t count) { return Interval{0, static_cast<double>(count - 1)}; };
    ExprMap<Interval> variables = {{laneNumber(), upTo(WarpSize)},
                                   {leaf(Op::Warp, Int32, 0), upTo(launch.warpsPerBlock())}};
    for (unsigned axis = 0; axis < 3; ++axis)
      variables[blockIdx(axis)] = upTo(launch.grid[axis]);
    const Interval index = IntervalAnalysis(std::move(variables)).of(rewrite(node[0]));
    return index.low >= 0 && index.high < divisor ? std::optional(constant(0, node.type()))
                                                  : std::nullopt;
  }

  // An unknown float is taken to lie between 0 and 1, which suits `int(value * bins)`. Where that
  // would leave nothing of it, as in `int(position)`, it is a coordinate, and so an unknown index.
  static std::optional<Expr> wholePartOfData(const Expr &node, Rewriter &rewrite) {
    if (!node.dependsOn(source::Data))
      return std::nullopt;
    const Expr value = rewrite(node[0]);
    if (!value.dependsOn(source::Data) || !isUnscaledData(value))
      return std::nullopt;
    return unknowable(Op::DataFunction, node.type(), dataNodesOf(value), 0, "a coordinate");
  }

  // Leaves only the assumed parameters in an expression.
  std::optional<Expr> markedNode(const Expr &node) const {
    if (node.op() == Op::Parameter && launch.arguments[node.index()].origin != Origin::Assumed)
      return constant(launch.arguments[node.index()].value(), node.type());
    return node.dependsOn(source::Parameter) ? std::nullopt : std::optional(node);
  }

  bool usesAssumption(const Expr &expr) { return markAssumed(expr).dependsOn(source::Parameter); }

  // A recursion that ends on data counts one level, as such a loop counts one iteration.
  Expr assumedGuard(const Expr &guard, bool isBehindCall) {
    return isBehindCall && guard.dependsOn(source::Unknowable) ? boolean(false)
                                                               : assumingData(guard);
  }

  Reason guardCaveat(const Expr &guard, bool isBehindCall) {
    if (!guard.dependsOn(source::Unknowable))
      return {};
    if (isBehindCall)
      return {Why::CallOnData};
    return assumingData(guard) == DataGuards::neverEndingEarly(guard)
               ? Reason{Why::GuardOnData}
               : Reason{.why = Why::GuardOnOneValue, .number = assumingData.oddsAgainstEquality};
  }

  // Its address, and then all else that decides where and whether it runs.
  std::vector<Expr> inputsOf(const Access &access, const std::vector<size_t> &loops) const {
    std::vector<Expr> inputs = {access.address, access.guard};
    std::ranges::copy(access.coordinates(), std::back_inserter(inputs));
    for (const size_t loop : loops)
      inputs.insert(inputs.end(), {kernel.loops[loop].guard, kernel.loops[loop].continues});
    return inputs;
  }

  void noteOffsets(const Expr &expr, BoundAccess &bound) const {
    for (const Expr &load : offsetLoads.empty() ? std::vector<Expr>() : nodesOf(expr, Op::Loaded))
      if (const auto offsets = offsetLoads.find(load.index()); offsets != offsetLoads.end()) {
        bound.followsOffsets = true;
        bound.caveat = {Why::Segments, load.name(),
                        static_cast<uint64_t>(offsets->second.segmentLength)};
      }
  }

  void bindTexture(BoundAccess &bound) {
    Access &access = bound.access;
    for (Expr &coordinate : std::get<payload::Texel>(access.payload).coordinates)
      coordinate = bind(coordinate);
    const Expr handle = access.base.value_or(constant(0, Int64));
    const std::optional<BoundPointer> object = allocations.pointerOf(handle, bind);
    const auto described =
        object ? launch.textures.find(object->allocation) : launch.textures.end();
    const bool isDescribed = described != launch.textures.end();
    const Texture texture =
        isDescribed ? described->second
                    : likelyTexture(access, allocations.undescribed(bind(handle).fingerprint()));
    if (!isDescribed) {
      bound.restsOnAssumption = bound.usesAssumedValue = true;
      bound.caveat = {.why = Why::UnknownTexture, .number = texture.texelBytes};
    } else if (texture.isFiltered) {
      bound.isApproximate = true;
      bound.caveat = {Why::Filtered};
    }
    bound.texture = texture;
    bound.pointer = {texture.start.allocation, texelOffset(texture, access)};
    access.bytes = access.space == Space::Texture ? texture.texelBytes : access.bytes;
  }

  void noteIndexRanges(const BoundAccess &bound) {
    if (!bound.pointer.offset.dependsOn(source::Data))
      return;
    const LinearForm form = linearize(bound.pointer.offset, Overflow::Ignored);
    // A variable's index may reach all of it, whatever field or row the constant offset picks.
    const std::optional<size_t> variable = bound.access.variable();
    const std::optional<uint64_t> room =
        variable ? allocations[allocations.allocationOfVariable(*variable)].bytes
                 : allocations.bytesFrom(bound.pointer.allocation, form.offset);
    for (const LinearForm::Term &term : form.terms) {
      const bool isWidened = term.value.op() == Op::ZExt || term.value.op() == Op::SExt;
      const Expr &index = isWidened ? term.value[0] : term.value;
      if (!isData(index.op()) || room.value_or(0) == 0 || term.factor < 0)
        continue;
      const uint64_t range = std::max<uint64_t>(1, room.value_or(0) / term.factor);
      uint64_t &known = indexRanges.emplace(index, range).first->second;
      known = std::min(known, range);
    }
  }

  // A word whose upper bits are taken apart, as by `word >> 24`, is no small index: those vary too.
  void notePackedFields(const Expr &offset) {
    constexpr uint64_t FieldValues = 4096;
    constexpr uint64_t LargestDivisor = uint64_t{1} << 51;
    if (!offset.dependsOn(source::Data))
      return;
    for (const Op op : {Op::UDiv, Op::LShr, Op::AShr})
      for (const Expr &field : nodesOf(offset, op)) {
        if (!field[1].isConstant())
          continue;
        const uint64_t divisor =
            op == Op::UDiv ? field[1].bits() : uint64_t{1} << field[1].bits() % 64;
        for (const Expr &word : dataNodesOf(field[0])) {
          uint64_t &range = packedRanges.emplace(word, DefaultIndexRange).first->second;
          range = std::max(range, std::min(divisor, LargestDivisor) * FieldValues);
        }
      }
  }

  const Kernel &kernel;
  const Launch &launch;
  AllocationTable &allocations;
  KnownData data;
  Rewriter bind;
  Rewriter markAssumed;
  DataGuards assumingData;
  std::vector<Reason> loopCaveats;
  ExprMap<uint64_t> indexRanges;
  ExprMap<uint64_t> packedRanges;              // for want of one above
  std::map<unsigned, OffsetArray> offsetLoads; // by the load's identity
};

} // namespace

BoundKernel::BoundKernel(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                         const LoadHints &hints, const SwapAttempts &attempts)
    : kernel(kernel), launch(launch), gpu(gpu), rules(gpu, launch.preferences),
      allocations(kernel, launch) {
  Binder binder(kernel, launch, gpu, allocations);
  for (size_t index = 0; index < kernel.loops.size(); ++index)
    loops.push_back(attempts.contains(index) ? binder.bindSwapLoop(index, attempts.at(index))
                                             : binder.bindLoop(index));
  const std::vector<std::vector<size_t>> around = kernel.loopsAround(Step::Kind::Access);
  for (size_t index = 0; index < kernel.accesses.size(); ++index)
    accesses.push_back(binder.bindAccess(kernel.accesses[index], around[index]));
  Rewriter limitIndices = binder.indexLimiter();
  for (BoundAccess &bound : accesses) {
    Access &access = bound.access;
    bound.pointer.offset = limitIndices(bound.pointer.offset);
    access.address =
        bound.pointer.offset + static_cast<int64_t>(allocations.startOf(bound.pointer.allocation));
    access.hint = hintOn(gpu, access, hints.byDefault);
  }
  coverOutputOnce(*this);
  for (const auto &[index, hint] : hints.forced)
    accesses[index].access.hint = hint;
  const auto addArithmetic = [&](const std::vector<Arithmetic> &parts,
                                 const std::vector<size_t> &nest) {
    const bool isLoopOnData =
        std::ranges::any_of(nest, [&](size_t loop) { return binder.isOnData(loop); });
    for (size_t index = 0; index < parts.size(); ++index)
      arithmetic.push_back({domainOf(nest, binder.bindGuard(parts[index])), parts[index],
                            nest.empty() ? std::nullopt : std::optional(nest.back()), index,
                            binder.isOnData(parts[index].guard), isLoopOnData});
  };
  addArithmetic(kernel.arithmetic, {});
  std::vector<std::vector<size_t>> nests = kernel.loopsAround(Step::Kind::Loop);
  for (size_t loop = 0; loop < nests.size(); ++loop) {
    nests[loop].push_back(loop);
    addArithmetic(kernel.loops[loop].arithmetic, nests[loop]);
    if (kernel.loops[loop].isUnrolledByFour)
      arithmetic.push_back({domainOf(nests[loop], boolean(true)),
                            {.instructions = -gpu.calibration.schedule.savedByUnrolling},
                            loop});
  }
}

Domain BoundKernel::domainOf(const std::vector<size_t> &loopNest, const Expr &guard) const {
  Domain domain{.grid = launch.grid, .threadsPerBlock = volumeOf(launch.block), .guard = guard};
  for (const size_t loop : loopNest)
    domain.loops.push_back(loops[loop]);
  return domain;
}

} // namespace warplint
