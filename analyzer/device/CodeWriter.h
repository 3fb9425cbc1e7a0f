// Appends steps to a kernel's code. It is also the algebra by which the table of semantics spells
// an instruction out as such steps.
#pragma once

#include "models/kernel/Kernel.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

namespace warplint {

class CodeWriter {
public:
  using Value = Register;
  static constexpr bool MeetsNans = true;

  explicit CodeWriter(Kernel &kernel);

  Register add(CodeStep::Kind kind, Type type, llvm::ArrayRef<Register> operands = {},
               uint64_t number = 0, Op op = Op::Constant);
  Register unknown(Type type) { return add(CodeStep::Kind::Opaque, type); }
  // What a function gives that we do not model.
  Register opaque(Type type, uint64_t function, llvm::ArrayRef<Register> operands);

  Type typeOf(Register value) const { return steps[value].type; }
  Register constant(uint64_t bits, Type type) {
    return given(Op::Constant, type, type.isFloat ? bits : lowBits(bits, type.bits));
  }
  Register binary(Op op, Register left, Register right);
  Register convert(Op op, Register value, Type type);
  Register negation(Register condition) { return binary(Op::Xor, condition, constant(1, Bool)); }
  // Its bits, cut or filled with zeros to those of another type.
  Register reinterpret(Register value, Type type);

  // For formulas that exist as Exprs: a leaf that stands for a register, and the steps of such an
  // Expr.
  Expr leafOf(Register value) const {
    return leaf(Op::Parameter, typeOf(value), parameters + value);
  }
  Register write(const Expr &formula);

private:
  Register given(Op op, Type type, uint64_t number);
  Register write(const Expr &formula, ExprMap<Register> &written);

  std::vector<CodeStep> &steps;
  size_t parameters;
  llvm::DenseMap<std::pair<unsigned, uint64_t>, Register> givens;
};

} // namespace warplint
