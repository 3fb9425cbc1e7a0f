// What special registers and shuffles give.
#pragma once

#include "models/expr/Expr.h"

#include <string_view>

namespace warplint {

// By LLVM's name: "tid.x", "lanemask.lt".
std::optional<Expr> specialRegister(std::string_view name);

// PTX's shfl, with `mode` one of "idx", "up", "down" and "bfly".
struct ShuffleSource {
  Expr lane;
  Expr isOutside; // the lane then keeps its own value
};
ShuffleSource shuffleSource(std::string_view mode, const Expr &distance,
                            const Expr &clampAndSegment);
Expr shuffle(const Expr &value, const ShuffleSource &source);

// The result of an operation that we do not model. That of loaded data is data too.
Expr unknownFunction(Type type, std::vector<Expr> operands, unsigned identity, std::string name);

} // namespace warplint
