#include "analyzer/device/Dependences.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace warplint {
namespace {

using llvm::Instruction;

bool isCounter(const llvm::PHINode &variable, const llvm::Loop &loop) {
  const auto *next =
      llvm::dyn_cast<Instruction>(variable.getIncomingValueForBlock(loop.getLoopLatch()));
  return next != nullptr &&
         (next->getOpcode() == Instruction::Add || next->getOpcode() == Instruction::Sub ||
          llvm::isa<llvm::GetElementPtrInst>(next)) &&
         llvm::all_of(next->operand_values(), [&](const llvm::Value *operand) {
           return operand == &variable || loop.isLoopInvariant(operand);
         });
}

// Whether the result has this operand as one of its terms.
bool isTerm(const llvm::Use &operand) {
  const auto &user = *llvm::cast<Instruction>(operand.getUser());
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&user)) {
    const llvm::StringRef name = call->getCalledOperand()->getName();
    return name.contains("max") || name.contains("min") ||
           ((name.contains("fma") || name.contains("fmuladd")) && operand.getOperandNo() == 2);
  }
  switch (user.getOpcode()) {
  case Instruction::Sub:
  case Instruction::FSub: return operand.getOperandNo() == 0;
  case Instruction::Select: return operand.getOperandNo() != 0;
  case Instruction::Add:
  case Instruction::FAdd:
  case Instruction::BitCast:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
  case Instruction::PHI: return true;
  default: return false;
  }
}

// Within the loop, nothing looks at it but to add to it.
bool isSum(const llvm::PHINode &variable, const llvm::Loop &loop) {
  llvm::SmallSetVector<const Instruction *, 8> partialSums;
  partialSums.insert(&variable);
  for (size_t index = 0; index < partialSums.size(); ++index)
    for (const llvm::Use &use : partialSums[index]->uses())
      if (const auto *user = llvm::cast<Instruction>(use.getUser()); loop.contains(user)) {
        // The compiler may keep a sum in a register, and still store it each time.
        if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(user);
            store != nullptr && loop.isLoopInvariant(store->getPointerOperand()))
          continue;
        if (!isTerm(use))
          return false;
        partialSums.insert(user);
      }
  return true;
}

} // namespace

Carries carriedBy(const llvm::Loop &loop) {
  Carries carries = Carries::Nothing;
  for (const llvm::PHINode &variable : loop.getHeader()->phis())
    if (!isCounter(variable, loop))
      carries = std::max(carries, isSum(variable, loop) ? Carries::Sums : Carries::OtherValues);
  return carries;
}

bool addsToOldValue(const llvm::StoreInst &store) {
  const auto *sum = llvm::dyn_cast<Instruction>(store.getValueOperand());
  const auto isOld = [&](const llvm::Use &term) {
    const auto *carried = llvm::dyn_cast<llvm::PHINode>(term);
    return isTerm(term) && (carried != nullptr ? llvm::is_contained(carried->incoming_values(), sum)
                                               : llvm::isa<llvm::LoadInst>(term) &&
                                                     llvm::getLoadStorePointerOperand(term) ==
                                                         store.getPointerOperand());
  };
  return sum != nullptr && llvm::any_of(sum->operands(), isOld);
}

} // namespace warplint
