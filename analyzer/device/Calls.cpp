#include "analyzer/device/Calls.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>

namespace warplint {
namespace {

using namespace llvm;

constexpr size_t MostTargets = 16;
constexpr StringRef LastArm = "last-arm";
constexpr StringRef EntryName = "warplint.entry";
constexpr StringRef ReturnName = "warplint.return";

bool isCallOf(const Function &callee, const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && call->getCalledFunction() == &callee;
}

bool beginsCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && (call->isIndirectCall() || call->hasFnAttr("recursive") ||
                             edgeAt(*call) == CallEdge::Entry);
}

struct Target {
  Function *function;
  std::optional<int64_t> slot; // in bytes, in a virtual table
};

// In the Itanium ABI, each part of a virtual table has two words before its functions.
void addVirtualFunctions(Constant &table, std::vector<Target> &targets) {
  for (Value *part : table.operand_values())
    for (const auto [index, entry] : enumerate(cast<Constant>(part)->operand_values()))
      if (auto *function = dyn_cast<Function>(entry->stripPointerCasts()))
        targets.push_back({function, 8 * (static_cast<int64_t>(index) - 2)});
}

std::vector<Target> targetsOf(Function &kernel) {
  SetVector<Constant *> constants;
  for (Instruction &instruction : instructions(kernel))
    for (const Use &operand : instruction.operands())
      if (const auto *call = dyn_cast<CallBase>(&instruction);
          isa<Constant>(operand) && (call == nullptr || !call->isCallee(&operand)))
        constants.insert(cast<Constant>(operand));
  std::vector<Target> targets;
  for (size_t index = 0; index < constants.size(); ++index) {
    Constant *constant = constants[index];
    if (auto *function = dyn_cast<Function>(constant))
      targets.push_back({function, std::nullopt});
    else if (auto *table = dyn_cast<GlobalVariable>(constant);
             table != nullptr && table->getName().starts_with("_ZTV") && table->hasInitializer())
      addVirtualFunctions(*table->getInitializer(), targets);
    else
      for (Value *operand : constant->operand_values())
        if (auto *inner = dyn_cast<Constant>(operand))
          constants.insert(inner);
  }
  return targets;
}

// Where a call would find its function in a virtual table, if it loads that from some table.
std::optional<int64_t> slotOf(const CallBase &call) {
  const auto *load = dyn_cast<LoadInst>(call.getCalledOperand());
  if (load == nullptr)
    return std::nullopt;
  APInt offset(64, 0);
  load->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(call.getDataLayout(),
                                                                       offset);
  return offset.getSExtValue();
}

bool recursesInLoop(Function &function) {
  const LoopInfo loops{DominatorTree(function)};
  return any_of(instructions(function), [&](const Instruction &instruction) {
    return isCallOf(function, instruction) && loops.getLoopFor(instruction.getParent()) != nullptr;
  });
}

} // namespace

uint64_t addressOfFunction(const Function &function) {
  // The lowest bit of a pointer to a member function says that it is virtual.
  return xxh3_64bits(function.getName()) << 4;
}

bool callsItself(const Function &function) {
  return any_of(instructions(function),
                [&](const Instruction &instruction) { return isCallOf(function, instruction); });
}

std::vector<CallBase *> chooseAmongTargets(Function &kernel) {
  std::vector<CallBase *> indirect;
  for (Instruction &instruction : instructions(kernel))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call != nullptr && call->isIndirectCall() && !call->hasFnAttr(LastArm))
      indirect.push_back(call);
  const std::vector<Target> targets = indirect.empty() ? std::vector<Target>() : targetsOf(kernel);
  std::vector<CallBase *> direct;
  for (CallBase *call : indirect) {
    SetVector<Function *> fitting;
    for (const auto &[function, slot] : targets)
      if (!function->isDeclaration() && function->getFunctionType() == call->getFunctionType() &&
          function->getCallingConv() != CallingConv::PTX_Kernel && (!slot || slot == slotOf(*call)))
        fitting.insert(function);
    if (fitting.size() <= MostTargets)
      for (Function *function : fitting)
        direct.push_back(&promoteCallWithIfThenElse(*call, function));
    call->addFnAttr(Attribute::get(kernel.getContext(), LastArm));
  }
  return direct;
}

// Each level of one that lies in a loop would multiply the guesses about that loop's length.
std::vector<CallBase *> recursiveCallsIn(Function &kernel) {
  std::vector<CallBase *> calls;
  for (Instruction &instruction : instructions(kernel))
    if (auto *call = dyn_cast<CallInst>(&instruction); call != nullptr &&
                                                       call->hasFnAttr("recursive") &&
                                                       !recursesInLoop(*call->getCalledFunction()))
      calls.push_back(call);
  return calls;
}

void markEdgesOf(CallBase &call) {
  for (const StringRef name : {EntryName, ReturnName}) {
    IRBuilder<> builder(name == ReturnName ? call.getNextNode() : &call);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    CallInst *edge =
        builder.CreateCall(call.getModule()->getOrInsertFunction(name, builder.getVoidTy()));
    edge->setCannotMerge();
    edge->setDoesNotThrow();
  }
}

std::optional<CallEdge> edgeAt(const CallBase &call) {
  const StringRef name = call.getCalledOperand()->getName();
  if (name != EntryName && name != ReturnName)
    return std::nullopt;
  return name == EntryName ? CallEdge::Entry : CallEdge::Return;
}

CallRegions::CallRegions(const Function &kernel) {
  SetVector<const BasicBlock *> later;
  for (const BasicBlock &block : kernel)
    if (const auto call = find_if(block, beginsCall); call != block.end()) {
      after.insert_range(make_pointer_range(make_range(call, block.end())));
      later.insert_range(successors(&block));
    }
  if (after.empty())
    return;
  for (size_t index = 0; index < later.size(); ++index) {
    after.insert_range(make_pointer_range(*later[index]));
    later.insert_range(successors(later[index]));
  }
  // Every way into a block has the same number of calls open.
  DenseMap<const BasicBlock *, int> onEntry;
  for (const BasicBlock *block : ReversePostOrderTraversal(&kernel)) {
    int depth = onEntry.lookup(block);
    for (const Instruction &instruction : *block) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (const std::optional<CallEdge> edge = call != nullptr ? edgeAt(*call) : std::nullopt)
        depth += edge == CallEdge::Entry ? 1 : -1;
      depths[&instruction] = depth;
    }
    for (const BasicBlock *next : successors(block))
      onEntry.try_emplace(next, depth);
  }
}

} // namespace warplint
