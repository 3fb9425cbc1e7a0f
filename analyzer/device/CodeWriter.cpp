#include "analyzer/device/CodeWriter.h"

#include <llvm/ADT/SmallVector.h>

namespace warplint {

using Kind = CodeStep::Kind;

CodeWriter::CodeWriter(Kernel &kernel)
    : steps(kernel.code.steps), parameters(kernel.parameters.size()) {
  steps.emplace_back();
}

Register CodeWriter::add(Kind kind, Type type, llvm::ArrayRef<Register> operands, uint64_t number,
                         Op op) {
  CodeStep step{kind, op, type, operands.empty() ? type : typeOf(operands[0]), {}, number};
  std::ranges::copy(operands, step.operands.begin());
  steps.push_back(step);
  return steps.size() - 1;
}

Register CodeWriter::opaque(Type type, uint64_t function, llvm::ArrayRef<Register> operands) {
  Register all = add(Kind::Opaque, type, operands.take_front(3), function | 1);
  for (const Register more : operands.drop_front(std::min<size_t>(3, operands.size())))
    all = add(Kind::Opaque, type, {all, more}, function | 1);
  return all;
}

Register CodeWriter::given(Op op, Type type, uint64_t number) {
  const unsigned kind = static_cast<unsigned>(op) << 8 | type.bits << 1 | (type.isFloat ? 1 : 0);
  const auto [entry, isNew] = givens.try_emplace({kind, number});
  return isNew ? entry->second = add(Kind::Given, type, {}, number, op) : entry->second;
}

Register CodeWriter::binary(Op op, Register left, Register right) {
  const bool compares =
      op == Op::Eq || op == Op::ULt || op == Op::SLt || op == Op::FEq || op == Op::FLt;
  return add(Kind::Compute, compares ? Bool : typeOf(left), {left, right}, 0, op);
}

Register CodeWriter::convert(Op op, Register value, Type type) {
  const bool isCast = op == Op::Trunc || op == Op::ZExt || op == Op::SExt || op == Op::Reinterpret;
  return isCast && typeOf(value) == type ? value : add(Kind::Compute, type, value, 0, op);
}

Register CodeWriter::reinterpret(Register value, Type type) {
  const Type own = typeOf(value);
  if (own == type)
    return value;
  const Register bits = convert(Op::Reinterpret, value, {own.bits});
  return convert(Op::Reinterpret,
                 convert(type.bits < own.bits ? Op::Trunc : Op::ZExt, bits, {type.bits}), type);
}

Register CodeWriter::write(const Expr &formula) {
  ExprMap<Register> written;
  return write(formula, written);
}

Register CodeWriter::write(const Expr &formula, ExprMap<Register> &written) {
  const Op op = formula.op();
  if (op == Op::Parameter && formula.index() >= parameters)
    return formula.index() - parameters;
  if (op <= Op::Object)
    return given(op, formula.type(), formula.bits());
  if (op == Op::Named)
    return write(formula[0], written);
  if (op != Op::Select && !isArithmetic(op))
    return unknown(formula.type());
  if (const auto found = written.find(formula); found != written.end())
    return found->second;
  llvm::SmallVector<Register, 3> operands;
  for (const Expr &operand : formula.operands())
    operands.push_back(write(operand, written));
  return written[formula] =
             add(op == Op::Select ? Kind::Select : Kind::Compute, formula.type(), operands, 0, op);
}

} // namespace warplint
