// Floating-point arithmetic and conversions: sections 9.7.3 and 9.7.9 of the PTX ISA. LLVM's
// operations round to the nearest, so one that rounds otherwise is left a PtxCall.
#include "analyzer/device/ptx/InstructionLifter.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

bool roundsOtherwise(const PtxOpcode &opcode) {
  return opcode.hasAny({"rz", "rm", "rp", "rna", "rs"});
}

// Into the range of `to`, in the width of `from`, for those of its ends that `from` can pass.
Value *clamped(llvm::IRBuilder<> &builder, Value *value, PtxType from, PtxType to) {
  const unsigned valueBits = to.bits - (to.isSigned() ? 1 : 0);
  if (from.isSigned() && (!to.isSigned() || to.bits < from.bits))
    value = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, value,
        llvm::ConstantInt::getSigned(value->getType(), to.isSigned() ? llvm::minIntN(to.bits) : 0));
  if (valueBits >= from.bits - (from.isSigned() ? 1 : 0))
    return value;
  return builder.CreateBinaryIntrinsic(
      from.isSigned() ? Intrinsic::smin : Intrinsic::umin, value,
      llvm::ConstantInt::get(value->getType(), llvm::maxUIntN(valueBits)));
}

} // namespace

Value *InstructionLifter::saturated(Value *real) {
  if (!opcode.has("sat"))
    return real;
  return builder.CreateMinNum(builder.CreateMaxNum(real, llvm::ConstantFP::get(real->getType(), 0)),
                              llvm::ConstantFP::get(real->getType(), 1));
}

Value *InstructionLifter::floatArithmetic() {
  if (roundsOtherwise(opcode) || opcode.hasAny({"xorsign", "testp"}) ||
      (name != "abs" && opcode.has("abs")))
    return nullptr;
  const llvm::IRBuilder<>::FastMathFlagGuard restoresFlags(builder);
  llvm::FastMathFlags flags;
  flags.setApproxFunc(opcode.hasAny({"approx", "full"}));
  builder.setFastMathFlags(flags);

  if (name == "add")
    return saturated(builder.CreateFAdd(in(1), in(2)));
  if (name == "sub")
    return saturated(builder.CreateFSub(in(1), in(2)));
  if (name == "mul")
    return saturated(builder.CreateFMul(in(1), in(2)));
  if (name == "fma" || name == "mad")
    return saturated(builder.CreateFMA(in(1), in(2), in(3)));
  if (name == "div")
    return builder.CreateFDiv(in(1), in(2));
  if (name == "rcp")
    return builder.CreateFDiv(llvm::ConstantFP::get(typeOf(type), 1), in(1));
  if (name == "neg")
    return builder.CreateFNeg(in(1));
  if (name == "copysign")
    return builder.CreateCopySign(in(2), in(1));
  if (name == "min" || name == "max") {
    Value *extreme = in(1);
    for (size_t position = 2; position < std::max<size_t>(3, instruction.operands.size());
         ++position)
      extreme = builder.CreateBinaryIntrinsic(name == "min" ? Intrinsic::minnum : Intrinsic::maxnum,
                                              extreme, in(position));
    return extreme;
  }
  const auto function = llvm::StringSwitch<Intrinsic::ID>(name)
                            .Case("abs", Intrinsic::fabs)
                            .Case("sqrt", Intrinsic::sqrt)
                            .Case("sin", Intrinsic::sin)
                            .Case("cos", Intrinsic::cos)
                            .Case("lg2", Intrinsic::log2)
                            .Case("ex2", Intrinsic::exp2)
                            .Default(Intrinsic::not_intrinsic);
  return function != Intrinsic::not_intrinsic ? builder.CreateUnaryIntrinsic(function, in(1))
                                              : nullptr;
}

// To a whole number, if the instruction asks for that.
Value *InstructionLifter::rounded(Value *real) {
  for (const auto &[word, function] : {std::pair{"rni", Intrinsic::rint},
                                       {"rmi", Intrinsic::floor},
                                       {"rpi", Intrinsic::ceil},
                                       {"rzi", Intrinsic::trunc}})
    if (opcode.has(word))
      return builder.CreateUnaryIntrinsic(function, real);
  return real;
}

Value *InstructionLifter::conversion() {
  const llvm::SmallVector<PtxType, 2> types = opcode.types();
  if (types.size() != 2 || roundsOtherwise(opcode) || opcode.has("pack") ||
      llvm::any_of(types, [](PtxType named) { return named.bits < 8 || named.bits > 64; }))
    return nullptr;
  const PtxType to = types[0];
  Value *value = in(1);
  if (type.isFloat() && to.isFloat())
    return saturated(builder.CreateFPCast(rounded(value), typeOf(to)));
  if (to.isFloat())
    return saturated(type.isSigned() ? builder.CreateSIToFP(value, typeOf(to))
                                     : builder.CreateUIToFP(value, typeOf(to)));
  if (!type.isFloat())
    return builder.CreateIntCast(opcode.has("sat") ? clamped(builder, value, type, to) : value,
                                 typeOf(to), type.isSigned());
  // The conversion itself cuts off a fraction. It saturates, which matters for a narrow result.
  value = opcode.has("rzi") ? value : rounded(value);
  if (to.bits >= 32)
    return to.isSigned() ? builder.CreateFPToSI(value, typeOf(to))
                         : builder.CreateFPToUI(value, typeOf(to));
  Value *word = builder.CreateFPToSI(value, builder.getInt32Ty());
  return builder.CreateTrunc(clamped(builder, word, {PtxType::Kind::Signed, 32}, to), typeOf(to));
}

} // namespace warplint
