#include "analyzer/device/NvccHabits.h"
#include "analyzer/device/ptx/PtxCall.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace warplint {
namespace {

using namespace llvm;

// In instructions after unrolling. nvcc unrolls a sum of 100 loads but not of 128, and goes further
// (256 elements, not 512) to keep an array in registers. The last limit is ours, to bound the time.
constexpr uint64_t PlainLimit = 900;
constexpr uint64_t LocalArrayLimit = 3200;
// That allowance grows with the extent of the indexed dimension: nvcc 13.0 unrolls 300
// multiply-adds in all for one of 2, 600 for one of 3 or 4, and 1,200 for one of 8 or 64.
constexpr uint64_t FullExtent = 6;
constexpr uint64_t RequestedLimit = 40'000;
constexpr uint64_t PartialBodyLimit = 60;
constexpr unsigned LibraryCallSize = 20;

uint64_t sizeOf(const Loop &loop) {
  uint64_t size = 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      const bool isLibraryCall = call != nullptr && !call->isInlineAsm() &&
                                 !isa<IntrinsicInst>(call) && !PtxCall::of(*call);
      const bool isFree = isa<PHINode, CastInst, LifetimeIntrinsic>(instruction);
      size += isLibraryCall ? LibraryCallSize : isFree ? 0 : 1;
    }
  return size;
}

// The most elements that one of the loop's indices can pick among in a local array; 0 if none does.
uint64_t localArrayExtent(const Loop &loop) {
  uint64_t extent = 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      const auto *element = dyn_cast<GetElementPtrInst>(&instruction);
      const auto *array =
          element != nullptr ? dyn_cast<AllocaInst>(getUnderlyingObject(element)) : nullptr;
      if (array == nullptr)
        continue;
      const DataLayout &layout = element->getDataLayout();
      const uint64_t bytes = array->getAllocationSize(layout).value_or(TypeSize::getZero());
      for (auto index = gep_type_begin(element); index != gep_type_end(element); ++index)
        if (index.isSequential() && !loop.isLoopInvariant(index.getOperand()))
          extent = std::max(
              extent, bytes / std::max<uint64_t>(1, index.getSequentialElementStride(layout)));
    }
  return extent;
}

// nvcc first unrolls an inner loop of unknown length by four, and follows it with up to three more
// copies for the remainder.
uint64_t growthOfInnerLoops(const Loop &loop) {
  constexpr uint64_t AddedCopies = 6;
  uint64_t growth = 0;
  for (const Loop *inner : loop.getLoopsInPreorder())
    growth += inner != &loop && isUnrolledByFour(*inner) ? AddedCopies * sizeOf(*inner) : 0;
  return growth;
}

uint64_t limitFor(const Loop &loop, unsigned trips) {
  const std::optional<int> count = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
  if (getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable") ||
      (count && *count < int64_t{trips}))
    return 0;
  if (hasUnrollTransformation(&loop) == TM_ForcedByUser)
    return RequestedLimit;
  return std::max(PlainLimit,
                  LocalArrayLimit * std::min(localArrayExtent(loop), FullExtent) / FullExtent);
}

// Two exits that go to the same place have become one, with both tests.
unsigned tripsByPartOf(Value *test, bool exitsIfTrue, const Loop &loop,
                       ScalarEvolution &evolution) {
  using namespace PatternMatch;
  Value *left = nullptr;
  Value *right = nullptr;
  if (!(exitsIfTrue ? match(test, m_LogicalOr(m_Value(left), m_Value(right)))
                    : match(test, m_LogicalAnd(m_Value(left), m_Value(right)))))
    return 0;
  for (Value *part : {left, right})
    if (isa<SCEVConstant>(
            evolution.computeExitLimitFromCond(&loop, part, exitsIfTrue, /*ControlsOnlyExit=*/false)
                .ExactNotTaken) ||
        tripsByPartOf(part, exitsIfTrue, loop, evolution) != 0)
      return evolution.getSmallConstantMaxTripCount(&loop);
  return 0;
}

// A loop that may break early is unrolled up to its counter's limit.
unsigned constantTrips(const Loop &loop, ScalarEvolution &evolution) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  for (const BasicBlock *block : exiting)
    if (const unsigned trips = evolution.getSmallConstantTripCount(&loop, block); trips != 0)
      return trips;
  const BasicBlock *latch = loop.getLoopLatch();
  const auto *branch = latch != nullptr ? dyn_cast<BranchInst>(latch->getTerminator()) : nullptr;
  return branch != nullptr && branch->isConditional() && loop.isLoopExiting(latch)
             ? tripsByPartOf(branch->getCondition(), !loop.contains(branch->getSuccessor(0)), loop,
                             evolution)
             : 0;
}

} // namespace

bool unrollConstantLoops(Function &function, FunctionAnalysisManager &analyses) {
  LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  DenseSet<const Loop *> awaitingInner;
  bool changed = false;
  const SmallVector<Loop *, 4> outerFirst = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outerFirst)) {
    const unsigned trips = awaitingInner.contains(loop) ? 0 : constantTrips(*loop, evolution);
    if (trips == 0 ||
        trips * (sizeOf(*loop) + growthOfInnerLoops(*loop)) > limitFor(*loop, trips) ||
        function.getInstructionCount() > 2 * RequestedLimit)
      continue;
    // The loops around are sized in the next round, once this one's copies are simplified.
    for (const Loop *outer = loop->getParentLoop(); outer != nullptr;
         outer = outer->getParentLoop())
      awaitingInner.insert(outer);
    UnrollLoopOptions options{};
    options.Count = trips;
    options.ForgetAllSCEV = true; // forgetting loop by loop takes quadratic time
    changed |= UnrollLoop(loop, options, &loops, &evolution,
                          &analyses.getResult<DominatorTreeAnalysis>(function),
                          &analyses.getResult<AssumptionAnalysis>(function),
                          &analyses.getResult<TargetIRAnalysis>(function), nullptr,
                          /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified;
  }
  analyses.clear(function, function.getName());
  return changed;
}

bool isUnrolledByFour(const Loop &loop) {
  const std::optional<int> count = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
  const TransformationMode mode = hasUnrollTransformation(&loop);
  return loop.isInnermost() && loop.getExitingBlock() != nullptr && count.value_or(4) % 4 == 0 &&
         mode != TM_SuppressedByUser &&
         (mode == TM_ForcedByUser || sizeOf(loop) <= PartialBodyLimit);
}

} // namespace warplint
