// Evaluates an Expr for 32 inputs at once: the formula of a layer, or the address of a texel.
#pragma once

#include "models/requests/Box.h"

namespace warplint {

class LaneFormula {
public:
  // Its input d is iteration(d).
  explicit LaneFormula(const Expr &formula);

  // Null if it has a node that is not plain arithmetic.
  const LaneValues *evaluate(std::span<const LaneValues> inputs);
  uint64_t size() const { return nodes.size(); }

private:
  struct Node {
    Expr expr;
    std::vector<size_t> operands;
    LaneValues values = {};
  };

  size_t add(const Expr &expr, ExprMap<size_t> &known);
  bool compute(Node &node, std::span<const LaneValues> inputs);

  std::vector<Node> nodes; // each after its operands
};

} // namespace warplint
