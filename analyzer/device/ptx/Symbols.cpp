#include "analyzer/device/ptx/Symbols.h"

#include "analyzer/semantics/Marks.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include <bit>

namespace warplint {
namespace {

using Storage = PtxVariable::Storage;

llvm::Align alignmentOf(const PtxVariable &variable) {
  return llvm::Align(variable.alignment != 0
                         ? variable.alignment
                         : std::max(1U, variable.vectorLength * variable.type.bits / 8));
}

llvm::Type *bytesOf(const PtxVariable &variable, llvm::LLVMContext &context) {
  return llvm::ArrayType::get(llvm::Type::getInt8Ty(context), variable.bytes());
}

} // namespace

llvm::Type *llvmTypeOf(PtxType type, llvm::LLVMContext &context) {
  if (!type.isFloat())
    return llvm::Type::getIntNTy(context, type.bits);
  return type.bits == 64 ? llvm::Type::getDoubleTy(context) : llvm::Type::getFloatTy(context);
}

llvm::Value *reinterpreted(llvm::IRBuilder<> &builder, llvm::Value *value, llvm::Type *type,
                           bool isSigned) {
  if (value->getType() == type)
    return value;
  const auto integerFor = [&](llvm::Type *other) {
    return builder.getIntNTy(builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(other));
  };
  llvm::Value *bits = builder.CreateBitOrPointerCast(value, integerFor(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateIntCast(bits, integerFor(type), isSigned),
                                        type);
}

llvm::GlobalVariable *defineVariable(const PtxVariable &variable, llvm::Module &module) {
  constexpr uint64_t MostInitialBytes = 1 << 20;
  llvm::LLVMContext &context = module.getContext();
  llvm::Type *type = bytesOf(variable, context);
  // Only dynamic shared memory is left a declaration.
  llvm::Constant *initializer = variable.bytes() == 0 ? nullptr : llvm::UndefValue::get(type);
  const bool isInitialized = variable.initializer && variable.bytes() <= MostInitialBytes;
  if (isInitialized) {
    std::string bytes = *variable.initializer;
    bytes.resize(variable.bytes());
    initializer = llvm::ConstantDataArray::getString(context, bytes, /*AddNull=*/false);
  }
  const unsigned space = variable.storage == Storage::Shared ? llvm::NVPTXAS::ADDRESS_SPACE_SHARED
                         : variable.storage == Storage::Constant
                             ? llvm::NVPTXAS::ADDRESS_SPACE_CONST
                             : llvm::NVPTXAS::ADDRESS_SPACE_GLOBAL;
  auto *global = new llvm::GlobalVariable(
      module, type, /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage, initializer,
      variable.name, nullptr, llvm::GlobalValue::NotThreadLocal, space,
      /*isExternallyInitialized=*/true);
  global->setAlignment(alignmentOf(variable));
  if (variable.storage == Storage::Constant)
    global->setMetadata(ConstantMark, llvm::MDNode::get(context, {}));
  if (isInitialized)
    global->setMetadata(InitializedMark, llvm::MDNode::get(context, {}));
  return global;
}

// One asm statement may close what another has opened, or nothing.
void PtxSymbols::closeScope() {
  if (scopes.size() > 1)
    scopes.pop_back();
}

llvm::AllocaInst *PtxSymbols::allocate(llvm::Type *type, const llvm::Twine &name) {
  llvm::BasicBlock &entry = function.getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type, nullptr, name);
}

PtxSymbol PtxSymbols::newRegister(llvm::StringRef name, PtxType type) {
  llvm::Type *own = llvmTypeOf(type, function.getContext());
  return {allocate(own, name.ltrim('%') + "."), own};
}

void PtxSymbols::declare(const PtxVariable &variable) {
  if (variable.storage == Storage::Parameter || variable.storage == Storage::Local) {
    llvm::AllocaInst *array =
        allocate(bytesOf(variable, function.getContext()),
                 variable.name.starts_with("__local_depot") ? "stack frame." : variable.name + ".");
    array->setAlignment(alignmentOf(variable));
    bind(variable.name, {array});
  } else if (variable.storage != Storage::Register) {
    bind(variable.name, {surroundings.define(variable)});
  } else if (variable.numbered > 0) {
    scopes.back().numbered[variable.name] = {variable.numbered, variable.type};
  } else if (variable.vectorLength > 1) {
    for (const char element : llvm::StringRef("xyzw").take_front(variable.vectorLength))
      bind(variable.name.str() + "." + element, newRegister(variable.name, variable.type));
  } else {
    bind(variable.name, newRegister(variable.name, variable.type));
  }
}

std::optional<PtxSymbol> PtxSymbols::find(llvm::StringRef name) {
  const llvm::StringRef stem = name.rtrim("0123456789");
  for (Scope &scope : llvm::reverse(scopes)) {
    if (const auto known = scope.named.find(name); known != scope.named.end())
      return known->second;
    uint64_t number = 0;
    if (const auto range = scope.numbered.find(stem);
        range != scope.numbered.end() && !name.substr(stem.size()).getAsInteger(10, number) &&
        number < range->second.first)
      return scope.named[name] = newRegister(name, range->second.second);
  }
  llvm::Constant *global = surroundings.find(name);
  return global != nullptr ? std::optional(PtxSymbol{global}) : std::nullopt;
}

} // namespace warplint
