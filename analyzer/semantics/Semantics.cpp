#include "analyzer/semantics/Semantics.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace warplint {

std::optional<Type> scalarTypeOf(const llvm::Type &type) {
  if (type.isPointerTy())
    return Int64;
  if (type.isIntegerTy() && type.getIntegerBitWidth() <= 64)
    return Type{static_cast<uint8_t>(type.getIntegerBitWidth())};
  return type.isFloatTy() ? Float32 : type.isDoubleTy() ? std::optional(Float64) : std::nullopt;
}

std::optional<Op> opOfInstruction(unsigned opcode) {
  using llvm::Instruction;
  switch (opcode) {
  case Instruction::Add: return Op::Add;
  case Instruction::Sub: return Op::Sub;
  case Instruction::Mul: return Op::Mul;
  case Instruction::UDiv: return Op::UDiv;
  case Instruction::SDiv: return Op::SDiv;
  case Instruction::URem: return Op::URem;
  case Instruction::SRem: return Op::SRem;
  case Instruction::Shl: return Op::Shl;
  case Instruction::LShr: return Op::LShr;
  case Instruction::AShr: return Op::AShr;
  case Instruction::And: return Op::And;
  case Instruction::Or: return Op::Or;
  case Instruction::Xor: return Op::Xor;
  case Instruction::FAdd: return Op::FAdd;
  case Instruction::FSub: return Op::FSub;
  case Instruction::FMul: return Op::FMul;
  case Instruction::FDiv: return Op::FDiv;
  case Instruction::FRem: return Op::FRem;
  case Instruction::Trunc: return Op::Trunc;
  case Instruction::ZExt: return Op::ZExt;
  case Instruction::SExt: return Op::SExt;
  case Instruction::SIToFP: return Op::SignedToFloat;
  case Instruction::UIToFP: return Op::UnsignedToFloat;
  case Instruction::FPToSI:
  case Instruction::FPToUI: return Op::FloatToInt;
  case Instruction::FPExt:
  case Instruction::FPTrunc: return Op::FloatToFloat;
  default: return std::nullopt;
  }
}

const KnownFunction *findFunction(llvm::StringRef name) {
  static const llvm::StringMap<KnownFunction> functions = [] {
    using enum KnownFunction::Formula;
    llvm::StringMap<KnownFunction> all;
    const auto ofFloats = [&](llvm::StringRef names, KnownFunction function) {
      for (const llvm::StringRef each : llvm::split(names, ' '))
        for (const std::string &spelling : {each.str(), each.str() + "f", "llvm." + each.str()})
          all[spelling] = function;
    };
    const auto ofIntegers = [&](llvm::StringRef names, KnownFunction function) {
      function.takesFloats = false;
      for (const llvm::StringRef each : llvm::split(names, ' '))
        all[each] = function;
    };
    ofIntegers("llvm.smin", {2, Op::SMin});
    ofIntegers("llvm.smax", {2, Op::SMax});
    ofIntegers("llvm.umin", {2, Op::UMin});
    ofIntegers("llvm.umax", {2, Op::UMax});
    ofIntegers("llvm.bitreverse", {1, Op::BitReverse});
    ofIntegers("llvm.ctpop", {1, Op::PopCount});
    ofIntegers("llvm.ctlz", {1, Op::LeadingZeros});
    ofIntegers("llvm.cttz", {1, Op::TrailingZeros});
    ofIntegers("llvm.abs abs labs llabs", {.formula = Magnitude});
    ofIntegers("llvm.expect llvm.expect.with.probability", {.formula = First});
    ofIntegers("llvm.usub.sat", {.operands = 2, .formula = SaturatingDifference});
    ofIntegers("llvm.fshl", {.operands = 3, .formula = FunnelLeft});
    ofIntegers("llvm.fshr", {.operands = 3, .formula = FunnelRight});
    ofIntegers("llvm.nvvm.prmt", {.operands = 3, .formula = PermuteBytes});
    ofFloats("fmin minnum", {2, Op::FMin});
    ofFloats("fmax maxnum", {2, Op::FMax});
    ofFloats("fmod", {2, Op::FRem});
    ofFloats("floor", {1, Op::Floor});
    ofFloats("ceil", {1, Op::Ceil});
    ofFloats("trunc", {1, Op::RoundToZero});
    ofFloats("round lround llround", {1, Op::Round});
    ofFloats("rint lrint llrint nearbyint roundeven", {1, Op::RoundToEven});
    ofFloats("sqrt", {1, Op::Sqrt});
    ofFloats("cbrt", {1, Op::Cbrt});
    ofFloats("pow", {2, Op::Pow});
    ofFloats("exp", {1, Op::Exp});
    ofFloats("log", {1, Op::Log});
    ofFloats("log2", {1, Op::Log2});
    ofFloats("log10", {1, Op::Log10});
    ofFloats("sin", {1, Op::Sin});
    ofFloats("cos", {1, Op::Cos});
    ofFloats("tan", {1, Op::Tan});
    ofFloats("asin", {1, Op::Asin});
    ofFloats("acos", {1, Op::Acos});
    ofFloats("atan2", {2, Op::Atan2});
    ofFloats("atan", {.formula = Arctangent});
    ofFloats("fabs", {.formula = Magnitude});
    ofFloats("copysign", {.operands = 2, .formula = WithSign});
    ofFloats("exp2", {.formula = PowerOfTwo});
    ofFloats("ldexp scalbn", {.operands = 2, .formula = TimesPowerOfTwo});
    ofFloats("fma fmuladd", {.operands = 3, .formula = MultiplyAdd});
    return all;
  }();
  const auto found = functions.find(name);
  return found != functions.end() ? &found->second : nullptr;
}

} // namespace warplint
