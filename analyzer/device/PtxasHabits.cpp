#include "analyzer/device/PtxasHabits.h"

#include "analyzer/device/ptx/PtxCall.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace warplint {

using namespace llvm;

void turnExitsIntoReturns(Function &kernel) {
  SmallVector<Instruction *> exits;
  for (Instruction &instruction : instructions(kernel))
    if (const std::optional<PtxCall> call = PtxCall::of(instruction);
        call && call->opcode.text == "exit")
      exits.push_back(&instruction);
  for (Instruction *exit : exits) {
    BasicBlock *block = exit->getParent();
    block->splitBasicBlock(exit);
    ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(kernel.getContext()));
  }
  removeUnreachableBlocks(kernel);
}

void foldBranches(Function &kernel) {
  removeUnreachableBlocks(kernel);
  for (BasicBlock &block : make_early_inc_range(kernel))
    MergeBlockIntoPredecessor(&block);
}

bool dropUnusedLoads(Function &kernel) {
  bool isChanged = false;
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (const std::optional<PtxOpcode> opcode =
            isa<LoadInst>(instruction) && instruction.use_empty() ? opcodeOfAccess(instruction)
                                                                  : std::nullopt;
        opcode && !opcode->hasAny({"volatile", "relaxed", "acquire"})) {
      instruction.eraseFromParent();
      isChanged = true;
    }
  return isChanged;
}

} // namespace warplint
