#include "analyzer/device/NvccHabits.h"

#include "analyzer/device/Doubts.h"
#include "analyzer/device/Objects.h"
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <map>

namespace warplint {
namespace {

using namespace llvm;

constexpr StringRef AddressTaken = "warplint.address-taken";
constexpr StringRef StretchMark = "warplint.stretch";

// nvcc moves an aligned structure such as float4 as one vector, and stores all of it even if some
// fields did not change. As a memcpy, LLVM would take it apart and forget its alignment.
void vectorizeAlignedCopies(Function &function, uint64_t widest) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *copy = dyn_cast<MemCpyInst>(&instruction);
    const auto *length = copy != nullptr ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    if (length == nullptr ||
        !is_contained({uint64_t{8}, uint64_t{16}, widest}, length->getZExtValue()))
      continue;
    const Align width(length->getZExtValue());
    const auto isArrayElement = [&](const Value *pointer, MaybeAlign alignment) {
      const auto *element = dyn_cast<GEPOperator>(pointer);
      return alignment.valueOrOne() >= width && !isa<AllocaInst>(getUnderlyingObject(pointer)) &&
             (width >= 16 || (element != nullptr && !element->hasAllConstantIndices()));
    };
    if (!isArrayElement(copy->getRawSource(), copy->getSourceAlign()) &&
        !isArrayElement(copy->getRawDest(), copy->getDestAlign()))
      continue;
    IRBuilder<> builder(copy);
    auto *vector = FixedVectorType::get(builder.getInt32Ty(), width.value() / 4);
    builder.CreateAlignedStore(builder.CreateAlignedLoad(vector, copy->getRawSource(),
                                                         copy->getSourceAlign().valueOrOne()),
                               copy->getRawDest(), copy->getDestAlign().valueOrOne());
    copy->eraseFromParent();
  }
}

// nvcc fills a thread's array from its initializer, even a const one, in the widest stores that
// divide its size. LLVM would read the initializer in its place. So does ptxas, by its stack
// frames, where single elements of two or four bytes are stored, or a few words.
void storeInitializers(Function &function) {
  constexpr uint64_t MostBytesInRegisters = 32;
  constexpr uint64_t MostStores = 2048;
  const DataLayout &layout = function.getDataLayout();
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *copy = dyn_cast<MemCpyInst>(&instruction);
    auto *array = copy != nullptr ? dyn_cast<AllocaInst>(copy->getDest()) : nullptr;
    auto *table = array != nullptr ? dyn_cast<GlobalVariable>(copy->getSource()) : nullptr;
    if (table == nullptr || !table->getName().starts_with("__const.") ||
        !array->getAllocatedType()->isArrayTy())
      continue;
    llvm::Type *element = array->getAllocatedType();
    while (element->isArrayTy())
      element = element->getArrayElementType();
    const uint64_t bytes = layout.getTypeAllocSize(array->getAllocatedType());
    const uint64_t width = MinAlign(bytes, 16);
    const uint64_t elementBytes = layout.getTypeAllocSize(element);
    const bool isUndone = elementBytes == 2
                              ? width == 2
                              : elementBytes == 4 && (width < 16 || bytes <= MostBytesInRegisters);
    if (!(element->isIntegerTy() || element->isFloatingPointTy()) || bytes / width > MostStores ||
        isUndone)
      continue;
    array->setMetadata(InitializedMark, MDNode::get(function.getContext(), {}));
    IRBuilder<> builder(copy);
    array->setAlignment(std::max(array->getAlign(), Align(width)));
    const unsigned count = width / elementBytes;
    llvm::Type *piece = count > 1 ? FixedVectorType::get(element, count) : element;
    for (uint64_t offset = 0; offset < bytes; offset += width)
      builder.CreateAlignedStore(
          ConstantFoldLoadFromConst(table->getInitializer(), piece, APInt(64, offset), layout),
          builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), copy->getRawDest(), offset),
          Align(width));
    copy->eraseFromParent();
  }
}

// Clang places a store at its `=`. A reader looks for it at the element that is stored to.
void moveStoresToTheirTargets(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    const auto *store = dyn_cast<StoreInst>(&instruction);
    const auto *copy = dyn_cast<MemCpyInst>(&instruction);
    const auto *target =
        dyn_cast_or_null<GetElementPtrInst>(store != nullptr  ? store->getPointerOperand()
                                            : copy != nullptr ? copy->getRawDest()
                                                              : nullptr);
    if (target != nullptr && target->getDebugLoc())
      instruction.setDebugLoc(target->getDebugLoc());
  }
}

// atomicAdd_block and its kin. Their scope makes no difference to their traffic.
void dropAtomicScopes(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    StringRef name = call != nullptr ? call->getCalledFunction()->getName() : "";
    if (!name.consume_front("llvm.nvvm.atomic.") || call->arg_size() != 2)
      continue;
    const auto operation =
        StringSwitch<AtomicRMWInst::BinOp>(name)
            .StartsWith("exch", AtomicRMWInst::Xchg)
            .StartsWith("inc", AtomicRMWInst::UIncWrap)
            .StartsWith("dec", AtomicRMWInst::UDecWrap)
            .StartsWith("add",
                        call->getType()->isIntegerTy() ? AtomicRMWInst::Add : AtomicRMWInst::FAdd)
            .Default(AtomicRMWInst::Max);
    call->replaceAllUsesWith(IRBuilder<>(call).CreateAtomicRMW(
        operation, call->getArgOperand(0), call->getArgOperand(1), {}, AtomicOrdering::Monotonic));
    call->eraseFromParent();
  }
}

// CUDA's atomics order nothing, so a value that they cannot change stays in its register.
void relaxAtomics(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
      update->setOrdering(AtomicOrdering::Monotonic);
}

// To LLVM any volatile asm may change memory. To nvcc only one that lists "memory" does, so a value
// stays in its register across a shuffle.
void trustClobbers(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call != nullptr && call->isInlineAsm() && call->mayWriteToMemory()) {
      const auto *assembly = cast<InlineAsm>(call->getCalledOperand());
      if (!assembly->getConstraintString().contains("{memory}") &&
          !assembly->getAsmString().contains('[') && !assembly->getAsmString().contains("bar") &&
          !assembly->getAsmString().contains("wait"))
        call->setOnlyAccessesInaccessibleMemory();
    }
}

bool isWrittenTo(const Argument &argument) {
  return any_of(instructions(*argument.getParent()), [&](const Instruction &instruction) {
    const auto *store = dyn_cast<StoreInst>(&instruction);
    const auto *fill = dyn_cast<MemIntrinsic>(&instruction);
    return (store != nullptr && getUnderlyingObject(store->getPointerOperand(), 0) == &argument) ||
           (fill != nullptr && getUnderlyingObject(fill->getRawDest(), 0) == &argument);
  });
}

// As in `(odd ? left : right).values[i]`. A choice that is only loaded from becomes one of values.
bool isChosenByAddress(const Argument &argument) {
  return any_of(instructions(*argument.getParent()), [&](const Instruction &choice) {
    if (!isa<SelectInst, PHINode>(choice) || !choice.getType()->isPointerTy() ||
        all_of(choice.users(), IsaPred<LoadInst, MemCpyInst>))
      return false;
    SmallVector<const Value *> objects;
    getUnderlyingObjects(&choice, objects);
    return objects.size() > 1 && is_contained(objects, &argument);
  });
}

void markAsGlobal(Value &pointer, BasicBlock::iterator position) {
  auto *globalType = PointerType::get(pointer.getContext(), NVPTXAS::ADDRESS_SPACE_GLOBAL);
  auto *global = new AddrSpaceCastInst(&pointer, globalType, "", position);
  auto *generic = new AddrSpaceCastInst(global, pointer.getType(), "", position);
  pointer.replaceUsesWithIf(generic, [&](const Use &use) { return use.getUser() != global; });
}

} // namespace

void adoptNvccHabits(Function &function, uint64_t widestGlobal) {
  moveStoresToTheirTargets(function);
  dropAtomicScopes(function);
  relaxAtomics(function);
  storeInitializers(function);
  markStructureCopies(function);
  vectorizeAlignedCopies(function, widestGlobal);
  trustClobbers(function);
}

void numberStretches(Function &kernel) {
  uint64_t stretch = 0;
  for (Instruction &instruction : instructions(kernel))
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      stretch +=
          call->isInlineAsm() || call->getCalledOperand()->getName().starts_with("llvm.nvvm.shfl")
              ? 1
              : 0;
    else if (stretch > 0 && isa<LoadInst, StoreInst>(instruction))
      instruction.setMetadata(
          StretchMark, MDNode::get(kernel.getContext(),
                                   ConstantAsMetadata::get(ConstantInt::get(
                                       llvm::Type::getInt64Ty(kernel.getContext()), stretch))));
}

uint64_t stretchOf(const Instruction &access) {
  const MDNode *mark = access.getMetadata(StretchMark);
  return mark != nullptr ? mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue() : 0;
}

void noteArgumentsOf(CallBase &call) {
  const Function &callee = *call.getCalledFunction();
  for (const auto [value, parameter] : zip(call.args(), callee.args())) {
    Value *object = value->getType()->isPointerTy() ? getUnderlyingObject(value, 0) : nullptr;
    if (auto *argument = dyn_cast_or_null<Argument>(object);
        argument != nullptr && !parameter.hasByValAttr() &&
        callee.hasFnAttribute(Attribute::NoInline))
      argument->addAttr(Attribute::get(call.getContext(), AddressTaken));
    if (isa_and_nonnull<AllocaInst>(object) && parameter.hasByValAttr() &&
        object->getName().starts_with("agg.tmp"))
      object->setName(parameter.getName() + ".");
  }
}

void placeStructureArguments(Function &kernel) {
  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  for (Argument &argument : kernel.args()) {
    if (!argument.hasByValAttr())
      continue;
    argument.addAttr(Attribute::NoAlias);
    const AttributeSet attributes = argument.getAttributes();
    if (attributes.hasAttribute("nvvm.grid_constant") ||
        !(isWrittenTo(argument) || attributes.hasAttribute(AddressTaken) ||
          isChosenByAddress(argument))) {
      // A helper that is passed it by value, and only reads it, then needs no copy either.
      argument.addAttr(Attribute::ReadOnly);
      continue;
    }
    AllocaInst *copy =
        builder.CreateAlloca(argument.getParamByValType(), nullptr, argument.getName() + ".");
    copy->setMetadata(ParameterCopyMark, MDNode::get(kernel.getContext(), {}));
    argument.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                         argument.getPassPointeeByValueCopySize(kernel.getDataLayout()));
  }
}

void markHostPointersAsGlobal(Function &kernel) {
  for (Argument &argument : kernel.args())
    if (argument.getType()->isPointerTy() && !argument.hasByValAttr())
      markAsGlobal(argument, kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Instruction &instruction : instructions(kernel)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr || !load->getType()->isPointerTy())
      continue;
    const auto *owner = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand(), 0));
    if (owner != nullptr && owner->hasByValAttr())
      markAsGlobal(*load, std::next(load->getIterator()));
  }
}

// A plain store has a scope too, which means nothing, but two of different scopes are not merged.
void withArraysApart(llvm::Function &kernel, llvm::function_ref<void()> mergeArms) {
  const auto forEachPlainStore = [&](llvm::function_ref<void(llvm::StoreInst &)> change) {
    for (llvm::Instruction &instruction : llvm::instructions(kernel))
      if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
          store != nullptr && !store->isAtomic())
        change(*store);
  };
  std::map<std::pair<const llvm::Value *, int64_t>, llvm::SyncScope::ID> arrays;
  forEachPlainStore([&](llvm::StoreInst &store) {
    const llvm::Value *array = llvm::getUnderlyingObject(store.getPointerOperand());
    int64_t field = -1;
    // Each arm may load the same pointer for itself.
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(array))
      array = llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), field,
                                                     kernel.getDataLayout());
    store.setSyncScopeID(arrays.try_emplace({array, field}, arrays.size()).first->second);
  });
  mergeArms();
  forEachPlainStore([](llvm::StoreInst &store) { store.setSyncScopeID(llvm::SyncScope::System); });
}

} // namespace warplint
