#include "models/expr/Expr.h"
#include "models/base/Assert.h"

#include <algorithm>
#include <unordered_set>

namespace warplint {
namespace {

unsigned ownSource(const Expr::Parts &parts) {
  switch (parts.op) {
  case Op::ThreadIdx: return source::ThreadX << parts.payload;
  case Op::BlockIdx: return source::BlockX << parts.payload;
  case Op::BlockDim:
  case Op::ClusterDim:
  case Op::GridDim: return source::Shape;
  case Op::Warp: return source::Warp;
  case Op::Lane: return source::Lane;
  case Op::Parameter: return source::Parameter;
  case Op::Object: return source::Object;
  case Op::Allocation: return source::Allocation;
  case Op::Opaque: return source::Opaque;
  case Op::Stored: return source::Stored;
  case Op::Random: return source::Random;
  default: return isData(parts.op) ? source::Data : 0;
  }
}

uint32_t freeLoops(const Expr::Parts &parts) {
  const uint32_t thisLoop = 1U << parts.loopDepth;
  uint32_t loops = 0;
  for (const Expr &operand : parts.operands)
    loops |= operand.loops();
  switch (parts.op) {
  case Op::Iteration:
  case Op::Carried: return thisLoop;
  case Op::LastIteration: return loops & ~thisLoop;
  case Op::Recurrence: return (loops & ~thisLoop) | parts.operands[0].loops();
  default: return loops;
  }
}

Expr::Fingerprint fingerprintOf(const Expr::Parts &parts) {
  const uint64_t header = static_cast<uint64_t>(parts.op) << 32 | parts.loopDepth << 16 |
                          parts.type.bits << 1 | (parts.type.isFloat ? 1 : 0);
  Expr::Fingerprint print = {scramble(scramble(header) ^ parts.payload),
                             scramble(scramble(~header) + parts.payload)};
  for (const Expr &operand : parts.operands)
    for (size_t half = 0; half < print.size(); ++half)
      print[half] = scramble(scramble(print[half]) + operand.fingerprint()[half]);
  return print;
}

template <class Test> std::vector<Expr> nodesWhere(std::span<const Expr> roots, Test isWanted) {
  std::vector<Expr> found;
  std::unordered_set<Expr, Expr::Hash> seen;
  std::vector<const Expr *> pending;
  for (size_t position = roots.size(); position-- > 0;)
    pending.push_back(&roots[position]);
  while (!pending.empty()) {
    const Expr &node = *pending.back();
    pending.pop_back();
    if (!seen.insert(node).second)
      continue;
    if (isWanted(node.op()))
      found.push_back(node);
    for (size_t position = node.operands().size(); position-- > 0;)
      pending.push_back(&node[position]);
  }
  return found;
}

} // namespace

Expr::Expr(Parts parts) {
  Node built{.parts = std::move(parts)};
  built.fingerprint = fingerprintOf(built.parts);
  built.sources = ownSource(built.parts);
  built.loops = freeLoops(built.parts);
  for (const Expr &operand : built.parts.operands) {
    built.sources |= operand.sources();
    built.height = std::max(built.height, operand.height() + 1);
  }
  node = std::make_shared<const Node>(std::move(built));
}

Expr constant(uint64_t value, Type type) {
  return Expr({.type = type, .payload = type.isFloat ? value : lowBits(value, type.bits)});
}

Expr::Expr() {
  static const Expr zero = constant(0, Int64);
  node = zero.node;
}

Expr floatConstant(double value, Type type) { return constant(encodeFloat(value, type), type); }
Expr boolean(bool value) {
  static const std::array<Expr, 2> values = {constant(0, Bool), constant(1, Bool)};
  return values[value ? 1 : 0];
}

Expr leaf(Op op, Type type, unsigned index, std::string name) {
  return Expr({.op = op, .type = type, .payload = index, .name = std::move(name)});
}

Expr threadIdx(unsigned axis) { return leaf(Op::ThreadIdx, Int32, axis); }
Expr blockIdx(unsigned axis) { return leaf(Op::BlockIdx, Int32, axis); }
Expr blockDim(unsigned axis) { return leaf(Op::BlockDim, Int32, axis); }
Expr gridDim(unsigned axis) { return leaf(Op::GridDim, Int32, axis); }
Expr laneNumber() { return leaf(Op::Lane, Int32, 0); }

Expr iteration(unsigned loopDepth, std::string name) {
  return Expr(
      {.op = Op::Iteration, .type = Int64, .loopDepth = loopDepth, .name = std::move(name)});
}

Expr carried(unsigned loopDepth, unsigned index, Type type) {
  return Expr({.op = Op::Carried, .type = type, .payload = index, .loopDepth = loopDepth});
}

Expr unknowable(Op op, Type type, std::vector<Expr> operands, unsigned identity, std::string name) {
  WARPLINT_ASSERT(isData(op) || op == Op::Opaque);
  return Expr({op, type, std::move(operands), identity, 0, {}, std::move(name)});
}

Expr stored(const Bytes &table, const Expr &offset, Type type) {
  return simplified({.op = Op::Stored,
                     .type = type,
                     .operands = {offset},
                     .payload = table.hash(),
                     .table = table});
}

Expr randomBits(std::vector<Expr> keys, uint64_t seed) {
  return Expr({.op = Op::Random, .type = Int64, .operands = std::move(keys), .payload = seed});
}

Expr fractionOf(const Expr &bits) {
  constexpr uint64_t Steps = uint64_t{1} << 24; // a float holds each, so none rounds up to 1
  return binary(Op::FMul, convert(Op::UnsignedToFloat, remainder(bits, Steps), Float64),
                floatConstant(1.0 / Steps, Float64));
}

Expr unary(Op op, const Expr &operand) { return convert(op, operand, operand.type()); }

Expr binary(Op op, const Expr &left, const Expr &right, NoWrap noWrap) {
  const bool compares =
      op == Op::Eq || op == Op::ULt || op == Op::SLt || op == Op::FEq || op == Op::FLt;
  return simplified({.op = op,
                     .type = compares ? Bool : left.type(),
                     .operands = {left, right},
                     .noWrap = noWrap});
}

Expr convert(Op op, const Expr &operand, Type type) {
  return simplified({.op = op, .type = type, .operands = {operand}});
}

Expr resize(const Expr &operand, Type type, Op extension) {
  return convert(type.bits < operand.type().bits ? Op::Trunc : extension, operand, type);
}

Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse) {
  return simplified(
      {.op = Op::Select, .type = ifTrue.type(), .operands = {condition, ifTrue, ifFalse}});
}

Expr operator+(const Expr &left, const Expr &right) { return binary(Op::Add, left, right); }
Expr operator-(const Expr &left, const Expr &right) { return binary(Op::Sub, left, right); }
Expr operator*(const Expr &left, const Expr &right) { return binary(Op::Mul, left, right); }
Expr operator+(const Expr &left, int64_t right) { return left + constant(right, left.type()); }
Expr operator*(const Expr &left, int64_t right) { return left * constant(right, left.type()); }

Expr quotient(const Expr &dividend, uint64_t divisor) {
  return binary(Op::UDiv, dividend, constant(divisor, dividend.type()));
}

Expr remainder(const Expr &dividend, uint64_t divisor) {
  return binary(Op::URem, dividend, constant(divisor, dividend.type()));
}

Expr negation(const Expr &condition) { return binary(Op::Xor, condition, boolean(true)); }
Expr both(const Expr &left, const Expr &right) { return binary(Op::And, left, right); }
Expr either(const Expr &left, const Expr &right) { return binary(Op::Or, left, right); }

bool isNegation(const Expr &condition) {
  return condition.op() == Op::Xor && condition.type() == Bool && condition[1].is(1);
}

Expr Rewriter::operator()(const Expr &expr) {
  if (expr.isConstant())
    return expr;
  if (const auto found = done.find(expr); found != done.end())
    return found->second;
  std::optional<Expr> replacement = replace(expr, *this);
  return done.emplace(expr, replacement ? *replacement : withRewrittenOperands(expr)).first->second;
}

Expr Rewriter::withRewrittenOperands(const Expr &expr) {
  if (expr.operands().empty())
    return expr;
  Expr::Parts parts = expr.parts();
  for (Expr &operand : parts.operands)
    operand = (*this)(operand);
  return parts.operands == expr.operands() ? expr : simplified(std::move(parts));
}

Rewriter substitution(const ExprMap<Expr> &replacements) {
  return Rewriter([&replacements](const Expr &node, Rewriter &) -> std::optional<Expr> {
    const auto found = replacements.find(node);
    return found == replacements.end() ? std::nullopt : std::optional(found->second);
  });
}

Expr substitute(const Expr &expr, const ExprMap<Expr> &replacements) {
  return substitution(replacements)(expr);
}

Expr atIteration(const Expr &expr, unsigned depth, const Expr &number) {
  return Rewriter([&](const Expr &node, Rewriter &rewrite) -> std::optional<Expr> {
    if (!node.variesWithLoop(depth))
      return node;
    if (node.op() == Op::Iteration)
      return number;
    if (node.op() == Op::Named)
      return rewrite(node[0]);
    if (node.op() != Op::Recurrence || node.loopDepth() != depth)
      return std::nullopt;
    // Inside a recurrence, Iteration means its own step.
    Expr::Parts parts = node.parts();
    parts.operands[0] = rewrite(node[0]);
    return simplified(std::move(parts));
  })(expr);
}

std::vector<Expr> nodesOf(const Expr &expr, Op op) { return nodesOf({&expr, 1}, op); }

std::vector<Expr> nodesOf(std::span<const Expr> roots, Op op) {
  return nodesWhere(roots, [op](Op found) { return found == op; });
}

std::vector<Expr> dataNodesOf(const Expr &expr) { return nodesWhere({&expr, 1}, isData); }

} // namespace warplint
