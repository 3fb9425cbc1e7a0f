// Conversions and comparisons of 16-bit floats, which PTX keeps as their bits. A kernel may branch
// on such a parameter: `beta == 0` decides whether a product reads C.
#pragma once

#include "analyzer/device/ptx/Opcode.h"
#include "models/expr/Expr.h"

namespace warplint {

// Null for any other instruction, and for data.
std::optional<Expr> calculateWithHalves(const PtxOpcode &opcode, const std::vector<Expr> &operands);

} // namespace warplint
