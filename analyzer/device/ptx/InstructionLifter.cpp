#include "analyzer/device/ptx/InstructionLifter.h"

#include "analyzer/device/ptx/InstructionTable.h"
#include "analyzer/device/ptx/Tokens.h"

namespace warplint {
namespace {

using llvm::Value;
using Kind = PtxOperand::Kind;

bool isNumber(const PtxOperand &operand) {
  return operand.kind == Kind::Integer || operand.kind == Kind::Single ||
         operand.kind == Kind::Double;
}

// The others that begin with a register only read it.
bool hasResult(const PtxOpcode &opcode) {
  return (opcode.has("red") || !llvm::is_contained({"bar", "barrier", "bra", "brx", "nanosleep",
                                                    "pmevent", "setmaxnreg", "stackrestore"},
                                                   opcode.name())) &&
         !opcode.hasAny({"wait_group", "dealloc"});
}

} // namespace

InstructionLifter::InstructionLifter(const PtxInstruction &instruction, PtxFrame &frame)
    : opcode(instruction.opcode), instruction(instruction), frame(frame), builder(frame.builder),
      name(opcode.name()), type(opcode.lastType()) {}

void InstructionLifter::fail(const llvm::Twine &message) {
  if (frame.mistake.empty())
    frame.mistake = message.str();
}

const PtxOperand &InstructionLifter::operandAt(size_t position) {
  static const PtxOperand missing;
  if (position < instruction.operands.size())
    return instruction.operands[position];
  fail("'" + opcode.text + "' has too few operands");
  return missing;
}

Value *InstructionLifter::readName(const PtxOperand &operand) {
  std::optional<PtxSymbol> symbol = frame.symbols.find(operand.name);
  // A video instruction picks a part of its operand, as in `a.b0`. We know none of those anyway.
  if (!symbol)
    symbol = frame.symbols.find(operand.name.split('.').first);
  Value *value = !symbol ? specialRegister(operand.name)
                 : symbol->registerType != nullptr
                     ? builder.CreateLoad(symbol->registerType, symbol->address)
                     : builder.CreatePtrToInt(symbol->address, builder.getInt64Ty());
  if (value == nullptr) {
    fail("'" + operand.name + "' is not declared");
    return builder.getInt32(0);
  }
  if (operand.isNegated && value->getType()->isIntegerTy())
    value = value->getType()->isIntegerTy(1) ? builder.CreateNot(value) : builder.CreateNeg(value);
  if (operand.bits == 0 || !value->getType()->isIntegerTy())
    return value;
  return builder.CreateAdd(
      value, reinterpreted(builder, builder.getInt64(operand.bits), value->getType()));
}

Value *InstructionLifter::read(const PtxOperand &operand, PtxType as) {
  if (isNumber(operand))
    return reinterpreted(
        builder, builder.getInt64(as.bits == 1 && operand.bits != 0 ? 1 : bitsAs(as, operand)),
        typeOf(as));
  if (operand.kind == Kind::Name)
    return reinterpreted(builder, readName(operand), typeOf(as));
  // mov.b64 %rd1, {%r1, %r2} has the first in its low half.
  llvm::Type *whole = builder.getIntNTy(as.bits);
  Value *packed = llvm::Constant::getNullValue(whole);
  const auto count = static_cast<unsigned>(operand.parts.size());
  if (operand.kind != Kind::Group || count == 0 || as.bits % (8 * count) != 0) {
    fail("'" + opcode.text + "' has an operand of the wrong kind");
    return reinterpreted(builder, packed, typeOf(as));
  }
  for (const auto [index, part] : llvm::enumerate(operand.parts)) {
    Value *bits = builder.CreateZExt(read(part, {PtxType::Kind::Bits, as.bits / count}), whole);
    packed = index == 0
                 ? bits
                 : builder.CreateOr(packed, builder.CreateShl(bits, index * as.bits / count));
  }
  return reinterpreted(builder, packed, typeOf(as));
}

Value *InstructionLifter::readAsItIs(const PtxOperand &operand) {
  if (operand.kind == Kind::Name)
    return readName(operand);
  if (operand.kind == Kind::Integer)
    return read(operand, {PtxType::Kind::Bits,
                          llvm::isInt<32>(static_cast<int64_t>(operand.bits)) ? 32U : 64U});
  return read(operand, {PtxType::Kind::Float, type.bits == 64 ? 64U : 32U});
}

// An offset is signed, and an address of 32 bits wraps before it is widened.
Value *InstructionLifter::addressIn(const PtxOperand &operand) {
  if (operand.kind != Kind::Address) {
    fail("'" + opcode.text + "' needs an address in brackets");
    return builder.getInt64(0);
  }
  return read(operand.parts[0], {PtxType::Kind::Bits, 64});
}

std::vector<PtxOperand> InstructionLifter::elementsOf(const PtxOperand &operand) {
  if (operand.kind == Kind::Group)
    return operand.parts;
  std::vector<PtxOperand> elements;
  for (const char *suffix : {".x", ".y", ".z", ".w"})
    if (const std::string element = operand.name.str() + suffix;
        opcode.vectorLength() > 1 && frame.symbols.find(element))
      elements.push_back({.kind = Kind::Name,
                          .name = llvm::MDString::get(builder.getContext(), element)->getString()});
  return elements.empty() ? std::vector{operand} : elements;
}

void InstructionLifter::write(const PtxOperand &operand, Value *value, bool isSigned) {
  const unsigned bits = value->getType()->getPrimitiveSizeInBits();
  if (const auto count = static_cast<unsigned>(operand.parts.size());
      operand.kind == Kind::Group && count > 0 && bits % (8 * count) == 0) {
    Value *whole = reinterpreted(builder, value, builder.getIntNTy(bits));
    for (const auto [index, part] : llvm::enumerate(operand.parts))
      write(part,
            builder.CreateTrunc(builder.CreateLShr(whole, index * bits / count),
                                builder.getIntNTy(bits / count)),
            isSigned);
    return;
  }
  if (operand.name == "_")
    return;
  const std::optional<PtxSymbol> target = frame.symbols.find(operand.name);
  if (!target || target->registerType == nullptr)
    return fail(operand.name.empty() ? "'" + opcode.text.str() + "' needs a register for its result"
                                     : "'" + operand.name.str() + "' is no declared register");
  value = reinterpreted(builder, value, target->registerType, isSigned);
  if (condition != nullptr)
    value = builder.CreateSelect(condition, value,
                                 builder.CreateLoad(target->registerType, target->address));
  builder.CreateStore(value, target->address);
}

void InstructionLifter::writeResults(Value *first, Value *second) {
  const PtxOperand &results = operandAt(0);
  if (results.parts.size() != 2)
    return write(results, first);
  write(results.parts[0], first);
  write(results.parts[1], second);
}

void InstructionLifter::liftAsCall() {
  const Effect effect = effectOfInstruction(opcode.text);
  std::vector<PtxOperand> results;
  if (!instruction.operands.empty() && hasResult(opcode) &&
      llvm::is_contained({Kind::Name, Kind::Group}, instruction.operands[0].kind))
    results = elementsOf(instruction.operands[0]);
  llvm::SmallVector<llvm::Type *> resultTypes;
  for (PtxOperand &result : results) {
    if (!frame.symbols.find(result.name))
      result.name = result.name.split('.').first;
    llvm::Type *declared = frame.symbols.find(result.name).value_or(PtxSymbol()).registerType;
    resultTypes.push_back(declared != nullptr ? declared : builder.getInt32Ty());
  }

  std::vector<PtxCall::Operand> operands;
  for (const PtxOperand &operand : instruction.operands) {
    PtxCall::Operand &values = operands.emplace_back();
    // wgmma adds to its results.
    if (operands.size() == 1 && !results.empty() && effect != Effect::GroupProduct)
      continue;
    if (operand.kind == Kind::Address)
      values.push_back(addressIn(operand));
    // Between a texture and its coordinates may stand a sampler.
    if (operand.kind != Kind::Address || operand.parts.size() > 1)
      for (const PtxOperand &element :
           elementsOf(operand.kind == Kind::Address ? operand.parts.back() : operand))
        values.push_back(readAsItIs(element));
  }

  Value *call = PtxCall::create(builder, opcode.text, resultTypes, operands,
                                /*isPure=*/effect == Effect::None && !results.empty());
  // A warp polls a barrier until that has completed, so this stands for its last try.
  const bool polls = name == "mbarrier" && opcode.hasAny({"try_wait", "test_wait"});
  for (const auto [index, result] : llvm::enumerate(results))
    write(result, polls                 ? builder.getTrue()
                  : results.size() == 1 ? call
                                        : builder.CreateExtractValue(call, index));
}

void InstructionLifter::lift(Value *onlyIf) {
  condition = onlyIf;
  if (liftMove() || liftMemory() || liftWarpOperation() || liftBarrier())
    return;
  if (llvm::is_contained(llvm::map_range(opcode.types(), std::mem_fn(&PtxType::kind)),
                         PtxType::Kind::Packed))
    return liftAsCall();
  if (liftComparison())
    return;
  Value *result = name == "cvt"    ? conversion()
                  : type.isFloat() ? floatArithmetic()
                                   : integerArithmetic();
  if (result == nullptr)
    return liftAsCall();
  write(operandAt(0), result, opcode.types().empty() ? false : opcode.types()[0].isSigned());
}

} // namespace warplint
