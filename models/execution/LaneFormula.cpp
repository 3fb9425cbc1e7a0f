#include "models/execution/LaneFormula.h"

namespace warplint {

LaneFormula::LaneFormula(const Expr &formula) {
  ExprMap<size_t> known;
  add(formula, known);
}

size_t LaneFormula::add(const Expr &expr, ExprMap<size_t> &known) {
  if (const auto found = known.find(expr); found != known.end())
    return found->second;
  Node node{expr, {}};
  for (const Expr &operand : expr.operands())
    node.operands.push_back(add(operand, known));
  node.values.fill(expr.bits());
  nodes.push_back(std::move(node));
  return known[expr] = nodes.size() - 1;
}

const LaneValues *LaneFormula::evaluate(std::span<const LaneValues> inputs) {
  for (Node &node : nodes)
    if (!compute(node, inputs))
      return nullptr;
  return &nodes.back().values;
}

bool LaneFormula::compute(Node &node, std::span<const LaneValues> inputs) {
  const Expr &expr = node.expr;
  const auto operand = [&](size_t position) -> const LaneValues & {
    return nodes[node.operands[position]].values;
  };
  const auto forEachLane = [&](auto valueIn) {
    for (unsigned lane = 0; lane < WarpSize; ++lane)
      node.values[lane] = valueIn(lane);
    return true;
  };
  switch (expr.op()) {
  case Op::Constant: return true;
  case Op::Iteration:
    return expr.loopDepth() < inputs.size() &&
           forEachLane([&](unsigned lane) { return inputs[expr.loopDepth()][lane]; });
  case Op::Select:
    return forEachLane([&](unsigned lane) { return operand(operand(0)[lane] != 0 ? 1 : 2)[lane]; });
  case Op::Stored:
    return forEachLane(
        [&](unsigned lane) { return expr.parts().table.read(operand(0)[lane], expr.type()); });
  case Op::Random:
    node.values.fill(scramble(expr.bits()));
    for (size_t key = 0; key < node.operands.size(); ++key)
      forEachLane([&](unsigned lane) { return scramble(node.values[lane] + operand(key)[lane]); });
    return true;
  default:
    if (isArithmetic(expr.op()))
      computeLanes(expr.op(), expr.type(), expr[0].type(), operand(0),
                   operand(node.operands.size() - 1), node.values);
    return isArithmetic(expr.op());
  }
}

} // namespace warplint
