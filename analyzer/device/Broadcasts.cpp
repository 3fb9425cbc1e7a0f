#include "analyzer/device/Broadcasts.h"

#include <llvm/IR/CFG.h>

namespace warplint {
namespace {

using llvm::dyn_cast;

bool isBlockBarrier(const llvm::Instruction &instruction) {
  const auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr &&
         call->getCalledFunction()->getName() == "llvm.nvvm.barrier.cta.sync.aligned.all";
}

// All threads of a block are in the same iteration of a loop that holds a barrier.
bool isSameInBlock(const llvm::Value &value, const llvm::BasicBlock &reader, Values &values,
                   llvm::SmallPtrSetImpl<const llvm::Value *> &seen) {
  if (!seen.insert(&value).second)
    return true;
  const auto *instruction = dyn_cast<llvm::Instruction>(&value);
  const llvm::Loop *loop = instruction != nullptr
                               ? values.control.loops().getLoopFor(instruction->getParent())
                               : nullptr;
  if (loop == nullptr || llvm::isa<llvm::LoadInst>(instruction) ||
      (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::MinMaxIntrinsic>(instruction))) {
    const Expr computed = values.of(&value);
    return computed.loops() == 0 && !computed.dependsOn(source::Thread | source::Unknowable);
  }
  const bool isCarried =
      instruction->getParent() == loop->getHeader() && instruction->getNumOperands() == 2;
  return loop->contains(&reader) && !instruction->mayReadOrWriteMemory() &&
         (isCarried || !llvm::isa<llvm::PHINode>(instruction)) &&
         llvm::all_of(instruction->operand_values(), [&](const llvm::Value *operand) {
           return llvm::isa<llvm::Function>(operand) ||
                  isSameInBlock(*operand, reader, values, seen);
         });
}

// The one arm of an `if` that ends where `join` begins, and that a block's first thread takes.
const llvm::BasicBlock *armOfFirstThread(const llvm::BasicBlock &join, Values &values) {
  Rewriter inFirstThread([](const Expr &node, Rewriter &) -> std::optional<Expr> {
    return node.operands().empty() && node.dependsOn(source::Thread)
               ? std::optional(constant(0, node.type()))
               : std::nullopt;
  });
  for (const llvm::BasicBlock *arm : llvm::predecessors(&join)) {
    const llvm::BasicBlock *fork = arm->getSinglePredecessor();
    const auto *branch =
        fork != nullptr ? dyn_cast<llvm::BranchInst>(fork->getTerminator()) : nullptr;
    if (branch != nullptr && branch->isConditional() && join.hasNPredecessors(2) &&
        llvm::is_contained(branch->successors(), &join) &&
        inFirstThread(values.of(branch->getCondition())).is(branch->getSuccessor(0) == arm ? 1 : 0))
      return arm;
  }
  return nullptr;
}

} // namespace

const llvm::Value *broadcastTo(const llvm::LoadInst &load, Values &values) {
  const Expr address = values.of(load.getPointerOperand());
  if (!load.getType()->isIntegerTy() || address.sources() != source::Object || address.loops() != 0)
    return nullptr;
  const llvm::BasicBlock &reader = *load.getParent();
  bool hasWaited = false;
  for (const llvm::Instruction &before : llvm::make_range(reader.begin(), load.getIterator())) {
    hasWaited |= isBlockBarrier(before);
    if (before.mayHaveSideEffects() && !isBlockBarrier(before) &&
        !llvm::isa<llvm::LoadInst>(before))
      return nullptr;
  }
  const llvm::BasicBlock *arm = hasWaited ? armOfFirstThread(reader, values) : nullptr;
  if (arm == nullptr)
    return nullptr;
  // Other stores of the arm are passed over if they are to other variables, or to other words.
  for (const llvm::Instruction &instruction : llvm::reverse(*arm)) {
    if (!instruction.mayWriteToMemory())
      continue;
    const auto *store = dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr)
      return nullptr;
    const Expr to = values.of(store->getPointerOperand());
    const llvm::Value &stored = *store->getValueOperand();
    if (llvm::SmallPtrSet<const llvm::Value *, 16> seen; to == address)
      return stored.getType() == load.getType() && isSameInBlock(stored, reader, values, seen)
                 ? &stored
                 : nullptr;
    const std::optional<Expr> base = values.objects.baseOf(to);
    const bool isOtherWord =
        stored.getType() == load.getType() && to.sources() == source::Object && to.loops() == 0;
    if (!base || (base == values.objects.baseOf(address) && !isOtherWord))
      return nullptr;
  }
  return nullptr;
}

} // namespace warplint
