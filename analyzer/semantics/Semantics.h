// What LLVM's instructions and the functions of mathematics compute, for host and device alike.
//
// Each side has values of its own, and brings an Algebra that builds them:
//
//   using Value = ...;
//   static constexpr bool MeetsNans;
//   Type typeOf(const Value &);
//   Value constant(uint64_t bits, Type);
//   Value binary(Op, const Value &, const Value &);
//   Value convert(Op, const Value &, Type);          // any operation of one operand
//   Value negation(const Value &);
#pragma once

#include "models/expr/Op.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace warplint {

// Null for what has no Type, such as a structure or a long double.
std::optional<Type> scalarTypeOf(const llvm::Type &type);

// Of an instruction that is a single operation.
std::optional<Op> opOfInstruction(unsigned opcode);

struct KnownFunction {
  // Each is spelled out in Semantics::valueOf.
  enum class Formula : uint8_t {
    Operation, // `op` of the operands
    First,
    Magnitude,
    WithSign,
    Arctangent,
    PowerOfTwo,
    TimesPowerOfTwo,
    MultiplyAdd,
    SaturatingDifference,
    FunnelLeft,
    FunnelRight,
    PermuteBytes,
  };
  unsigned operands = 1; // any further ones are hints
  Op op = Op::Constant;
  Formula formula = Formula::Operation;
  bool takesFloats = true;
};

// By an intrinsic's name without its types, or a C function's for any type: "llvm.smin", "floorf".
// Null if it is not in the table.
const KnownFunction *findFunction(llvm::StringRef name);

template <class Algebra> class Semantics {
public:
  using Value = std::remove_reference_t<Algebra>::Value;

  explicit Semantics(Algebra algebra) : algebra(algebra) {}

  // Null if its meaning is not in the table. Its operands and its result are scalars.
  std::optional<Value> valueOf(const llvm::Operator &instruction, llvm::ArrayRef<Value> operands,
                               Type type) {
    using llvm::Instruction;
    if (const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
      return compare(comparison->getPredicate(), operands[0], operands[1]);
    if (const std::optional<Op> op = opOfInstruction(instruction.getOpcode()))
      return operands.size() == 1 ? algebra.convert(*op, operands[0], type)
                                  : algebra.binary(*op, operands[0], operands[1]);
    switch (instruction.getOpcode()) {
    case Instruction::FNeg: return negative(operands[0]);
    case Instruction::Freeze:
    case Instruction::AddrSpaceCast:
    case Instruction::PtrToInt:
    case Instruction::PtrToAddr:
    case Instruction::IntToPtr: return resized(operands[0], type);
    default: return std::nullopt;
    }
  }

  // `type` is that of the result, which for lround and its kin is an integer.
  Value valueOf(const KnownFunction &function, llvm::ArrayRef<Value> operands, Type type) {
    using enum KnownFunction::Formula;
    const Value &first = operands[0];
    const Type own = algebra.typeOf(first);
    switch (function.formula) {
    case First: return first;
    case Magnitude:
      return algebra.binary(own.isFloat ? Op::FMax : Op::SMax, first, negative(first));
    case WithSign: {
      // The reciprocal has the sign of a zero.
      const Value sign = algebra.binary(Op::FMin, operands[1],
                                        algebra.binary(Op::FDiv, real(1, own), operands[1]));
      const Value flips =
          algebra.convert(Op::UnsignedToFloat, compare(Cmp::FCMP_OLT, sign, real(0, own)), own);
      return algebra.binary(
          Op::FMul, algebra.binary(Op::FMax, first, negative(first)),
          algebra.binary(Op::FSub, real(1, own), algebra.binary(Op::FAdd, flips, flips)));
    }
    case Arctangent: return algebra.binary(Op::Atan2, first, real(1, own));
    case PowerOfTwo: return algebra.binary(Op::Pow, real(2, own), first);
    case TimesPowerOfTwo:
      return algebra.binary(Op::FMul, first,
                            algebra.binary(Op::Pow, real(2, own),
                                           algebra.convert(Op::SignedToFloat, operands[1], own)));
    case MultiplyAdd:
      return algebra.binary(Op::FAdd, algebra.binary(Op::FMul, first, operands[1]), operands[2]);
    case SaturatingDifference:
      return algebra.binary(Op::Sub, algebra.binary(Op::UMax, first, operands[1]), operands[1]);
    case FunnelLeft:
    case FunnelRight: {
      const Value width = algebra.constant(own.bits, own);
      const Value given = algebra.binary(Op::URem, operands[2], width);
      const Value amount =
          function.formula == FunnelLeft ? given : algebra.binary(Op::Sub, width, given);
      return algebra.binary(
          Op::Or, algebra.binary(Op::Shl, first, amount),
          algebra.binary(Op::LShr, operands[1], algebra.binary(Op::Sub, width, amount)));
    }
    case PermuteBytes: return permuted(first, operands[1], operands[2]);
    case Operation: break;
    }
    const Value result = function.operands == 1 ? algebra.convert(function.op, first, own)
                                                : algebra.binary(function.op, first, operands[1]);
    return own.isFloat && !type.isFloat ? algebra.convert(Op::FloatToInt, result, type) : result;
  }

private:
  using Cmp = llvm::CmpInst;

  Value real(double number, Type type) { return algebra.constant(encodeFloat(number, type), type); }

  Value negative(const Value &value) {
    const Type type = algebra.typeOf(value);
    return type.isFloat ? algebra.binary(Op::FSub, real(0, type), value)
                        : algebra.binary(Op::Mul, value, algebra.constant(~uint64_t{0}, type));
  }

  // PTX's prmt. Each four bits of the selector pick one of eight bytes, or with 8 added its sign.
  Value permuted(const Value &low, const Value &high, const Value &selector) {
    const auto with = [&](Op op, const Value &value, uint64_t number) {
      return algebra.binary(op, value, algebra.constant(number, algebra.typeOf(value)));
    };
    const Value all =
        algebra.binary(Op::Add, resized(low, Int64), with(Op::Shl, resized(high, Int64), 32));
    Value result = algebra.constant(0, Int32);
    for (uint64_t position = 0; position < 4; ++position) {
      const Value choice = with(Op::And, with(Op::LShr, selector, 4 * position), 15);
      const Value shift = resized(with(Op::Mul, with(Op::And, choice, 7), 8), Int64);
      const Value byte = resized(algebra.binary(Op::LShr, all, shift), Type{8});
      const Value chosen = algebra.binary(
          Op::AShr, byte, resized(with(Op::Mul, with(Op::LShr, choice, 3), 7), Type{8}));
      result = algebra.binary(Op::Add, result, with(Op::Shl, resized(chosen, Int32), 8 * position));
    }
    return result;
  }

  Value resized(const Value &value, Type type) {
    const Type own = algebra.typeOf(value);
    return own == type ? value
                       : algebra.convert(type.bits < own.bits ? Op::Trunc : Op::ZExt, value, type);
  }

  // Without NaNs an ordered comparison is the unordered one, and of the two this is one operation.
  static Cmp::Predicate simplestWithoutNans(Cmp::Predicate predicate) {
    const Cmp::Predicate ordered = Cmp::getOrderedPredicate(predicate);
    if (!Cmp::isFPPredicate(predicate) || ordered == Cmp::FCMP_ORD || ordered == Cmp::FCMP_FALSE)
      return predicate;
    const bool isSingle =
        ordered == Cmp::FCMP_OEQ || ordered == Cmp::FCMP_OLT || ordered == Cmp::FCMP_OGT;
    return isSingle ? ordered : Cmp::getUnorderedPredicate(predicate);
  }

  Value compare(Cmp::Predicate predicate, const Value &a, const Value &b) {
    const auto less = [&](const Value &x, const Value &y) { return algebra.binary(Op::FLt, x, y); };
    const auto equal = [&](const Value &x, const Value &y) {
      return algebra.binary(Op::FEq, x, y);
    };
    predicate = algebra.MeetsNans ? predicate : simplestWithoutNans(predicate);
    switch (predicate) {
    case Cmp::ICMP_EQ: return algebra.binary(Op::Eq, a, b);
    case Cmp::ICMP_ULT: return algebra.binary(Op::ULt, a, b);
    case Cmp::ICMP_UGT: return algebra.binary(Op::ULt, b, a);
    case Cmp::ICMP_SLT: return algebra.binary(Op::SLt, a, b);
    case Cmp::ICMP_SGT: return algebra.binary(Op::SLt, b, a);
    case Cmp::FCMP_OEQ: return equal(a, b);
    case Cmp::FCMP_OLT: return less(a, b);
    case Cmp::FCMP_OGT: return less(b, a);
    case Cmp::FCMP_OLE: return algebra.binary(Op::Or, less(a, b), equal(a, b));
    case Cmp::FCMP_OGE: return algebra.binary(Op::Or, less(b, a), equal(a, b));
    case Cmp::FCMP_ONE: return algebra.binary(Op::Or, less(a, b), less(b, a));
    case Cmp::FCMP_ORD: return algebra.binary(Op::And, equal(a, a), equal(b, b));
    case Cmp::FCMP_FALSE: return algebra.constant(0, Bool);
    default: return algebra.negation(compare(Cmp::getInversePredicate(predicate), a, b));
    }
  }

  Algebra algebra;
};

} // namespace warplint
