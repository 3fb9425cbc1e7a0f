#include "analyzer/device/OperationCosts.h"

#include "analyzer/device/ptx/PtxCall.h"
#include "models/base/Fields.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <numeric>

namespace warplint {
namespace {

using llvm::Instruction;

// A predicate takes none. Nor does a constant offset from an address or an index, which becomes
// part of the instruction that uses it, or is added again there. wmma's operands of halves come
// twice, as only Volta needs them.
bool takesRegister(const Instruction &value) {
  if (llvm::isa<llvm::IntToPtrInst>(value))
    return false;
  if (const auto *element = llvm::dyn_cast<llvm::GetElementPtrInst>(&value))
    return !element->hasAllConstantIndices();
  if (const auto *whole =
          llvm::dyn_cast<Instruction>(value.isCast() ? value.getOperand(0) : &value);
      whole != nullptr && whole != &value && whole->getType()->isIntOrPtrTy() &&
      value.getType()->isIntOrPtrTy() && !whole->getType()->isIntegerTy(1) &&
      !takesRegister(*whole))
    return false;
  if (llvm::is_contained({Instruction::Add, Instruction::Or}, value.getOpcode()))
    return !llvm::isa<llvm::Constant>(value.getOperand(1)) && !value.getType()->isIntegerTy(1);
  if (const auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(&value))
    if (const auto *load = llvm::dyn_cast<llvm::IntrinsicInst>(part->getAggregateOperand());
        load != nullptr && part->getType()->isVectorTy() && part->getIndices()[0] >= 4)
      return !load->getCalledFunction()->getName().starts_with("llvm.nvvm.wmma");
  return value.getType()->isSized() && !value.getType()->isIntegerTy(1);
}

// When each result of a block is ready, for a warp that has its scheduler to itself.
class Chain {
public:
  explicit Chain(const LatencyCalibration &latencies) : latencies(latencies) {}

  // Returns the cycles so far. A loop's block that is run again goes on from its own results. Of an
  // unrolled loop, only the last copy counts and tests.
  double run(const Stretch &stretch, bool isLastCopy) {
    llvm::DenseMap<const llvm::Value *, double> carried;
    for (const llvm::PHINode &phi : stretch.front()->phis())
      if (phi.getBasicBlockIndex(stretch.back()) >= 0)
        carried[&phi] = ready.lookup(phi.getIncomingValueForBlock(stretch.back()));
    ready = std::move(carried);

    for (const llvm::BasicBlock *block : stretch)
      for (const Instruction &instruction : *block)
        if ((block != stretch.front() || !llvm::isa<llvm::PHINode>(instruction)) &&
            !instruction.isTerminator() && (isLastCopy || !controls(instruction, stretch)))
          add(instruction);
    // A branch waits for its condition, but not for the other results.
    return std::max(end, issuing() + costOf(*stretch.back()->getTerminator()).cyclesOn(latencies));
  }

private:
  static bool controls(const Instruction &instruction, const Stretch &loop) {
    const auto *test = llvm::dyn_cast<llvm::ICmpInst>(loop.back()->getTerminator()->getOperand(0));
    return test != nullptr &&
           (test == &instruction ||
            (instruction.getOpcode() == Instruction::Add && test->getOperand(0) == &instruction));
  }

  // The pipes for integers take half a warp in a cycle.
  double issuing() const { return std::max({issued, 2 * logic, 2 * products}); }

  void add(const Instruction &instruction) {
    const OperationCost cost = costOf(instruction);
    double start = cost.isBarrier() ? std::max(end, issuing()) : notBefore;
    for (const llvm::Value *operand : instruction.operand_values())
      start = std::max(start, ready.lookup(operand));
    double cycles = cost.cyclesOn(latencies);
    if (const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction)) {
      const unsigned space = address->getType()->getPointerAddressSpace();
      const bool isShared = space == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
      // At a fixed address, constant memory is an operand and needs no load (`readTableAlone`).
      const bool isTable =
          space == llvm::NVPTXAS::ADDRESS_SPACE_CONST && !llvm::isa<llvm::Constant>(address);
      // A load from shared memory stays behind a store that it may read.
      if (isShared)
        start = std::max(start, lastSharedStore);
      if (llvm::isa<llvm::LoadInst>(instruction) && (isShared || isTable))
        cycles = latencies.sharedLoad;
      else if (isShared)
        lastSharedStore = start;
    }
    ready[&instruction] = start + cycles;
    end = std::max(end, start + cycles);
    issued += cost.instructions + cost.doubles;
    logic += cost.logic;
    products += cost.products;
    if (cost.isBarrier() || cost.branches())
      notBefore = start + cycles;
  }

  const LatencyCalibration &latencies;
  llvm::DenseMap<const llvm::Value *, double> ready;
  double notBefore = 0;
  double lastSharedStore = 0;
  double end = 0;
  double issued = 0;
  double logic = 0;
  double products = 0;
};

} // namespace

unsigned carriedWords(const llvm::Loop &loop) {
  unsigned words = 0;
  for (const llvm::PHINode &variable : loop.getHeader()->phis())
    words +=
        takesRegister(variable)
            ? llvm::divideCeil(variable.getDataLayout().getTypeStoreSize(variable.getType()), 4)
            : 0;
  return words;
}

void addCostOf(const Stretch &stretch, unsigned copies, const LatencyCalibration &latencies,
               Arithmetic &part) {
  for (const llvm::BasicBlock *block : stretch)
    for (const Instruction &instruction : *block) {
      const OperationCost cost = costOf(instruction);
      // An instruction on doubles holds the scheduler for two cycles.
      part.instructions += cost.instructions + cost.doubles;
      addCounts(part.pipes, PipeWork{.doubles = cost.doubles,
                                     .special = cost.special,
                                     .logic = cost.logic,
                                     .products = cost.products,
                                     .shuffles = cost.isShuffle() ? 1.0 : 0.0,
                                     .barriers = cost.isBarrier() ? 1.0 : 0.0,
                                     .heapCalls = cost.isHeapCall() ? 1.0 : 0.0});
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call != nullptr && call->getCalledOperand()->getName() == "vprintf")
        ++part.pipes.prints;
    }
  Chain chain(latencies);
  double cycles = 0;
  for (unsigned copy = 0; copy < copies; ++copy)
    cycles = chain.run(stretch, copy + 1 == copies);
  part.chainCycles += cycles / copies;
}

unsigned mostLiveWords(const llvm::Function &function, const llvm::LoopInfo &loops,
                       const CallRegions &calls) {
  llvm::DenseMap<const Instruction *, unsigned> positions;
  llvm::DenseMap<const llvm::Loop *, unsigned> loopEnds;
  for (const llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function)) {
    for (const Instruction &instruction : *block)
      positions.try_emplace(&instruction, positions.size());
    for (const llvm::Loop *loop = loops.getLoopFor(block); loop != nullptr;
         loop = loop->getParentLoop())
      loopEnds[loop] = positions.size() - 1;
  }
  std::vector<int> changes(positions.size() + 1);
  for (const auto &[instruction, position] : positions) {
    // The levels of a recursion take the same registers in turn.
    if (!takesRegister(*instruction) || calls.depthAt(*instruction) > 1)
      continue;
    unsigned end = position;
    for (const llvm::User *user : instruction->users()) {
      const auto *phi = llvm::dyn_cast<llvm::PHINode>(user);
      const auto *use = llvm::cast<Instruction>(user);
      end = std::max(end, positions.lookup(use));
      for (const llvm::Loop *loop = loops.getLoopFor(use->getParent());
           loop != nullptr && phi == nullptr && !loop->contains(instruction);
           loop = loop->getParentLoop())
        end = std::max(end, loopEnds.lookup(loop));
      if (phi != nullptr && positions.lookup(phi) < position)
        end = std::max(end, loopEnds.lookup(loops.getLoopFor(phi->getParent())));
    }
    const bool isNarrow = instruction->getType()->isPointerTy()
                              ? instruction->getType()->getPointerAddressSpace() > 1
                              : llvm::isa<llvm::CastInst>(instruction);
    const int words =
        isNarrow ? 1
                 : static_cast<int>(llvm::divideCeil(
                       function.getDataLayout().getTypeStoreSize(instruction->getType()), 4));
    changes[position] += words;
    changes[end] -= words;
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max(changes);
}

} // namespace warplint
