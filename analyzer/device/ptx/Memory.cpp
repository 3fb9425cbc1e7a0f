// Moves, loads, stores, atomics and calls: sections 9.7.9, 9.7.12 and 9.7.13 of the PTX ISA.
#include "analyzer/device/ptx/InstructionLifter.h"
#include "analyzer/device/ptx/InstructionTable.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace warplint {
namespace {

using llvm::AtomicRMWInst;
using llvm::Value;

// A parameter lies in a structure that the kernel is passed, or on the caller's stack.
unsigned addressSpaceOf(const PtxOpcode &opcode) {
  using namespace llvm::NVPTXAS;
  return opcode.has("global")   ? ADDRESS_SPACE_GLOBAL
         : opcode.has("shared") ? ADDRESS_SPACE_SHARED
         : opcode.has("const")  ? ADDRESS_SPACE_CONST
         : opcode.has("local")  ? ADDRESS_SPACE_LOCAL
                                : ADDRESS_SPACE_GENERIC;
}

std::optional<AtomicRMWInst::BinOp> updateOf(const PtxOpcode &opcode, bool isOfFloats) {
  const bool isSigned = opcode.lastType().isSigned();
  for (const llvm::StringRef word : opcode.words)
    if (const auto update = llvm::StringSwitch<std::optional<AtomicRMWInst::BinOp>>(word)
                                .Case("add", isOfFloats ? AtomicRMWInst::FAdd : AtomicRMWInst::Add)
                                .Case("min", isOfFloats ? AtomicRMWInst::FMin
                                             : isSigned ? AtomicRMWInst::Min
                                                        : AtomicRMWInst::UMin)
                                .Case("max", isOfFloats ? AtomicRMWInst::FMax
                                             : isSigned ? AtomicRMWInst::Max
                                                        : AtomicRMWInst::UMax)
                                .Case("and", AtomicRMWInst::And)
                                .Case("or", AtomicRMWInst::Or)
                                .Case("xor", AtomicRMWInst::Xor)
                                .Case("inc", AtomicRMWInst::UIncWrap)
                                .Case("dec", AtomicRMWInst::UDecWrap)
                                .Case("exch", AtomicRMWInst::Xchg)
                                .Default(std::nullopt))
      return AtomicRMWInst::isFPOperation(*update) == isOfFloats ? update : std::nullopt;
  return std::nullopt;
}

} // namespace

bool InstructionLifter::liftMove() {
  const auto pointerTo = [&](unsigned space) {
    return reinterpreted(builder, in(1), builder.getPtrTy(space));
  };
  const auto writeAddress = [&](Value *pointer) {
    write(operandAt(0), reinterpreted(builder, pointer, typeOf(type)));
  };
  if (name == "mov" && opcode.vectorLength() > 1) {
    llvm::SmallVector<Value *> values;
    for (const PtxOperand &source : elementsOf(operandAt(1)))
      values.push_back(read(source, type));
    for (const auto [target, value] : llvm::zip(elementsOf(operandAt(0)), values))
      write(target, value);
  } else if (name == "mov" || (name == "mapa" && opcode.has("shared"))) {
    write(operandAt(0), in(1));
  } else if (name == "mapa") {
    writeAddress(
        builder.CreateIntrinsic(llvm::Intrinsic::nvvm_mapa, {pointerTo(0), in(2, PtxWord)}));
  } else if (name == "cvta") {
    const unsigned space = addressSpaceOf(opcode);
    writeAddress(builder.CreateAddrSpaceCast(pointerTo(opcode.has("to") ? 0 : space),
                                             builder.getPtrTy(opcode.has("to") ? space : 0)));
  } else if (const llvm::Intrinsic::ID test =
                 name == "isspacep" ? llvm::Intrinsic::lookupIntrinsicID(
                                          "llvm.nvvm." + opcode.text.split("::cta").first.str())
                                    : llvm::Intrinsic::not_intrinsic) {
    write(operandAt(0),
          builder.CreateIntrinsic(test, {builder.CreateIntToPtr(in(1, {PtxType::Kind::Bits, 64}),
                                                                builder.getPtrTy())}));
  } else {
    return false;
  }
  return true;
}

// A parameter is reached without an integer between, so that LLVM can keep it in registers.
Value *InstructionLifter::pointerIn(size_t position) {
  const PtxOperand &address = operandAt(position);
  if (opcode.has("param") && address.kind == PtxOperand::Kind::Address)
    if (const std::optional<PtxSymbol> symbol = frame.symbols.find(address.parts[0].name);
        symbol && symbol->registerType == nullptr)
      return builder.CreatePtrAdd(symbol->address, builder.getInt64(address.parts[0].bits));
  return builder.CreateIntToPtr(addressIn(address), builder.getPtrTy(addressSpaceOf(opcode)));
}

// Each element of a parameter is read by itself, as it may be a field of its own.
void InstructionLifter::liftLoad() {
  const std::vector<PtxOperand> targets = elementsOf(operandAt(0));
  if (targets.size() != opcode.vectorLength())
    return fail("'" + opcode.text + "' has the wrong number of results");
  Value *pointer = pointerIn(1);
  if (opcode.has("param")) {
    for (const auto [index, target] : llvm::enumerate(targets))
      write(target,
            builder.CreateLoad(typeOf(type),
                               builder.CreateConstGEP1_64(typeOf(type), pointer, index)),
            type.isSigned());
    return;
  }
  llvm::Type *whole =
      targets.size() == 1 ? typeOf(type) : llvm::FixedVectorType::get(typeOf(type), targets.size());
  llvm::LoadInst *load = builder.CreateAlignedLoad(
      whole, pointer, llvm::Align(opcode.accessBytes()), /*isVolatile=*/true);
  markAsPtxAccess(*load, opcode.text);
  for (const auto [index, target] : llvm::enumerate(targets))
    write(target, targets.size() == 1 ? load : builder.CreateExtractElement(load, index),
          type.isSigned());
}

void InstructionLifter::liftStore() {
  Value *pointer = pointerIn(0);
  if (!opcode.has("param"))
    return markAsPtxAccess(*builder.CreateAlignedStore(vectorIn(1), pointer,
                                                       llvm::Align(opcode.accessBytes()),
                                                       /*isVolatile=*/true),
                           opcode.text);
  for (const auto [index, source] : llvm::enumerate(elementsOf(operandAt(1))))
    builder.CreateStore(read(source, type),
                        builder.CreateConstGEP1_64(typeOf(type), pointer, index));
}

Value *InstructionLifter::vectorIn(size_t position) {
  if (opcode.vectorLength() == 1)
    return in(position);
  const std::vector<PtxOperand> sources = elementsOf(operandAt(position));
  Value *vector =
      llvm::Constant::getNullValue(llvm::FixedVectorType::get(typeOf(type), opcode.vectorLength()));
  if (sources.size() != opcode.vectorLength())
    fail("'" + opcode.text + "' has the wrong number of values");
  for (const auto [index, source] :
       llvm::enumerate(llvm::ArrayRef(sources).take_front(opcode.vectorLength())))
    if (source.name != "_")
      vector = builder.CreateInsertElement(vector, read(source, type), index);
  return vector;
}

bool InstructionLifter::liftAtomic() {
  const size_t address = name == "atom" ? 1 : 0;
  const bool isPacked = type.kind == PtxType::Kind::Packed;
  const std::optional<AtomicRMWInst::BinOp> update = updateOf(opcode, type.isFloat() || isPacked);
  if (!update && (!opcode.has("cas") || type.isFloat()))
    return false;
  const llvm::Align alignment(opcode.accessBytes());
  constexpr llvm::AtomicOrdering Relaxed = llvm::AtomicOrdering::Monotonic;
  Value *old = nullptr;
  if (update) {
    Value *operand = vectorIn(address + 1);
    llvm::Type *half =
        opcode.hasAny({"bf16", "bf16x2"}) ? builder.getBFloatTy() : builder.getHalfTy();
    AtomicRMWInst *atomic = builder.CreateAtomicRMW(
        *update, pointerIn(address),
        isPacked ? builder.CreateBitCast(operand,
                                         llvm::FixedVectorType::get(half, opcode.accessBytes() / 2))
                 : operand,
        alignment, Relaxed);
    atomic->setVolatile(true);
    markAsPtxAccess(*atomic, opcode.text);
    old = atomic;
  } else {
    llvm::AtomicCmpXchgInst *swap = builder.CreateAtomicCmpXchg(
        pointerIn(address), in(address + 1), in(address + 2), alignment, Relaxed, Relaxed);
    swap->setVolatile(true);
    markAsPtxAccess(*swap, opcode.text);
    old = builder.CreateExtractValue(swap, 0);
  }
  if (name == "atom")
    write(operandAt(0), old);
  return true;
}

// call (results), callee, (arguments). Each is passed as the address of a variable of the caller's.
void InstructionLifter::liftCall() {
  const bool hasResults = operandAt(0).kind == PtxOperand::Kind::Group;
  const PtxOperand &callee = operandAt(hasResults ? 1 : 0);
  llvm::SmallVector<Value *> addresses;
  for (const PtxOperand &list : instruction.operands)
    for (const PtxOperand &passed : list.parts) {
      const std::optional<PtxSymbol> symbol = frame.symbols.find(passed.name);
      addresses.push_back(symbol ? symbol->address : frame.symbols.allocate(builder.getInt64Ty()));
      if (!symbol)
        builder.CreateStore(readAsItIs(passed), addresses.back());
      addresses.back() = builder.CreateAddrSpaceCast(addresses.back(), builder.getPtrTy());
    }
  auto *signature = llvm::FunctionType::get(
      builder.getVoidTy(), llvm::SmallVector<llvm::Type *>(addresses.size(), builder.getPtrTy()),
      false);
  auto *function = llvm::dyn_cast_or_null<llvm::Function>(
      frame.symbols.find(callee.name).value_or(PtxSymbol()).address);
  if (function != nullptr && function->getFunctionType() != signature)
    return fail("the call does not match the parameters of '" + callee.name + "'");
  builder.CreateCall(
      signature,
      function != nullptr
          ? function
          : builder.CreateIntToPtr(read(callee, {PtxType::Kind::Bits, 64}), builder.getPtrTy()),
      addresses);
}

bool InstructionLifter::liftMemory() {
  if (name == "call") {
    liftCall();
    return true;
  }
  const Effect effect = opcode.has("param") && (name == "ld" || name == "st")
                            ? (name == "ld" ? Effect::Load : Effect::Store)
                            : effectOfInstruction(opcode.text);
  if (type.bits < 8)
    return false;
  if (effect == Effect::Load)
    liftLoad();
  else if (effect == Effect::Store)
    liftStore();
  return effect == Effect::Load || effect == Effect::Store ||
         ((name == "atom" || name == "red") && effect != Effect::Unknown && liftAtomic());
}

} // namespace warplint
