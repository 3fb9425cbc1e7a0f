#include "analyzer/device/PtxasHabits.h"

#include "analyzer/device/ptx/PtxCall.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace warplint {

using namespace llvm;

namespace {

constexpr const char *SinkableMark = "warplint.sinkable";

// Null unless it is a load of PTX that ptxas may move or drop.
std::optional<PtxOpcode> opcodeOfPlainLoad(const Instruction &instruction) {
  const std::optional<PtxOpcode> opcode =
      isa<LoadInst>(instruction) ? opcodeOfAccess(instruction) : std::nullopt;
  return opcode && !opcode->hasAny({"volatile", "relaxed", "acquire", "cv"}) ? opcode
                                                                             : std::nullopt;
}

// To ptxas any two addresses of one space may be the same. 0 is the generic space.
bool mayChange(const Instruction &other, const LoadInst &load) {
  // A shuffle or a vote only seems to write, so that LLVM keeps it in its place.
  const auto *call = dyn_cast<CallBase>(&other);
  if (!other.mayWriteToMemory() || opcodeOfPlainLoad(other) ||
      (call != nullptr && call->onlyAccessesInaccessibleMemory()))
    return false;
  const auto *store = dyn_cast<StoreInst>(&other);
  if (store == nullptr)
    return true;
  const unsigned written = store->getPointerAddressSpace();
  const unsigned read = load.getPointerAddressSpace();
  return (written == read || written == 0 || read == 0) &&
         !opcodeOfAccess(load).value_or(PtxOpcode("")).has("nc");
}

std::vector<SmallVector<BasicBlock *, 1>> stretchesOf(Function &kernel) {
  std::vector<SmallVector<BasicBlock *, 1>> stretches;
  DenseSet<BasicBlock *> seen;
  for (BasicBlock *block : ReversePostOrderTraversal(&kernel))
    if (!seen.contains(block))
      seen.insert_range(stretches.emplace_back(stretchFrom(*block)));
  return stretches;
}

bool mergeRepeatedLoadsIn(ArrayRef<BasicBlock *> stretch) {
  bool isChanged = false;
  std::map<std::tuple<Value *, Type *, StringRef>, LoadInst *> available;
  for (const auto [position, block] : enumerate(stretch))
    for (Instruction &instruction : make_early_inc_range(*block)) {
      const std::optional<PtxOpcode> opcode = opcodeOfPlainLoad(instruction);
      if (!opcode) {
        if (instruction.mayWriteToMemory())
          std::erase_if(available,
                        [&](const auto &entry) { return mayChange(instruction, *entry.second); });
        continue;
      }
      auto &load = cast<LoadInst>(instruction);
      const std::tuple key(load.getPointerOperand(), load.getType(), opcode->text);
      if (const auto earlier = available.find(key); earlier != available.end()) {
        load.replaceAllUsesWith(earlier->second);
        load.eraseFromParent();
        isChanged = true;
      } else if (position % 2 == 0) {
        available.emplace(key, &load);
      }
    }
  return isChanged;
}

// Collects what only the last arm needs, from there backwards.
void sinkIntoLastArm(ArrayRef<BasicBlock *> stretch) {
  BasicBlock &arm = *stretch[stretch.size() - 2];
  SmallSetVector<Instruction *, 8> needed;
  SmallVector<const Instruction *> writers;
  unsigned loads = 0;
  const auto isBehindExit = [&](User *user) {
    return cast<Instruction>(user)->getParent() == &arm || needed.contains(cast<Instruction>(user));
  };
  for (size_t position = stretch.size() - 2; position-- > 0;)
    for (Instruction &instruction : reverse(*stretch[position])) {
      const bool isLoad = opcodeOfPlainLoad(instruction).has_value();
      const auto changesIt = [&](const Instruction *writer) {
        return mayChange(*writer, cast<LoadInst>(instruction));
      };
      if (!isLoad && instruction.mayWriteToMemory()) {
        writers.push_back(&instruction);
      } else if (position % 2 == 0 && !instruction.use_empty() &&
                 all_of(instruction.users(), isBehindExit) &&
                 (isLoad ? none_of(writers, changesIt)
                         : isSafeToSpeculativelyExecute(&instruction))) {
        needed.insert(&instruction);
        if (isLoad) {
          instruction.setMetadata(SinkableMark, MDNode::get(arm.getContext(), {}));
          ++loads;
        }
      }
    }
  // ptxas moves neither several loads, nor one that fills a second register with its sign.
  const auto isExtended = [](Instruction *value) {
    return isa<LoadInst>(value) && any_of(value->users(), IsaPred<SExtInst>);
  };
  if (loads == 1 && none_of(needed, isExtended))
    for (Instruction *instruction : needed)
      instruction->moveBefore(arm.getFirstInsertionPt());
}

} // namespace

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
    if (instruction.use_empty() && opcodeOfPlainLoad(instruction)) {
      instruction.eraseFromParent();
      isChanged = true;
    }
  return isChanged;
}

bool mergeRepeatedLoads(Function &kernel) {
  return count_if(stretchesOf(kernel), mergeRepeatedLoadsIn) > 0;
}

bool mayBeSunk(const Instruction &load) { return load.hasMetadata(SinkableMark); }

void sinkLoadBehindExit(Function &kernel) {
  for (const SmallVector<BasicBlock *, 1> &stretch : stretchesOf(kernel))
    if (stretch.size() > 1 && isa<ReturnInst>(stretch.back()->front()))
      sinkIntoLastArm(stretch);
}

} // namespace warplint
