#include "analyzer/device/LoopVariables.h"

#include <algorithm>

namespace warplint {
namespace {

struct Increment {
  Expr amount;
  NoWrap noWrap;
};

// Writes `next` as `self + amount`, where the amount is the same in every iteration.
std::optional<Increment> incrementOf(const Expr &next, const Expr &self) {
  const unsigned depth = self.loopDepth();
  if (next == self)
    return Increment{constant(0, self.type()), {.asSigned = true, .asUnsigned = true}};
  if (next.op() != Op::Add && next.op() != Op::Sub)
    return std::nullopt;
  const size_t moving = next.op() == Op::Add && !next[0].variesWithLoop(depth) ? 1 : 0;
  const Expr &fixed = next[1 - moving];
  const std::optional<Increment> inner =
      fixed.variesWithLoop(depth) ? std::nullopt : incrementOf(next[moving], self);
  if (!inner)
    return std::nullopt;
  const NoWrap outer = next.parts().noWrap;
  return Increment{
      binary(next.op(), inner->amount, fixed),
      {.asSigned = outer.asSigned && inner->noWrap.asSigned,
       .asUnsigned = outer.asUnsigned && inner->noWrap.asUnsigned && next.op() == Op::Add}};
}

// Visits the carried variables of the loop at `depth`, but not those that a Recurrence owns.
Expr replaceCarried(const Expr &expr, unsigned depth,
                    const std::function<Expr(const Expr &)> &replacement) {
  return Rewriter([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
    if (!node.variesWithLoop(depth) || (node.op() == Op::Recurrence && node.loopDepth() == depth))
      return node;
    return node.op() == Op::Carried ? std::optional(replacement(node)) : std::nullopt;
  })(expr);
}

} // namespace

const Loop::Variable &LoopVariables::variable(unsigned index) {
  if (!variables.contains(index))
    variables.emplace(index, define(index));
  return variables.at(index);
}

std::vector<unsigned> LoopVariables::variablesIn(const Expr &expr) const {
  std::vector<unsigned> indices;
  replaceCarried(expr, depth, [&](const Expr &node) {
    indices.push_back(node.index());
    return node;
  });
  return indices;
}

// The variable itself, then all that it depends on.
std::vector<unsigned> LoopVariables::feeding(unsigned index) {
  std::vector<unsigned> found = {index};
  for (size_t visited = 0; visited < found.size(); ++visited)
    for (const unsigned other : variablesIn(variable(found[visited]).next))
      if (std::ranges::count(found, other) == 0)
        found.push_back(other);
  return found;
}

Expr LoopVariables::recurrence(const std::vector<unsigned> &indices) {
  const Loop::Variable &first = variable(indices[0]);
  Expr::Parts parts{.op = Op::Recurrence,
                    .type = first.start.type(),
                    .operands = {iteration(depth)},
                    .loopDepth = depth,
                    .name = first.name};
  for (const unsigned index : indices) {
    parts.operands.push_back(variable(index).start);
    parts.operands.push_back(replaceCarried(variable(index).next, depth, [&](const Expr &node) {
      return carried(depth, std::ranges::find(indices, node.index()) - indices.begin(),
                     node.type());
    }));
  }
  Expr stepped(std::move(parts));
  if (!stepped.dependsOn(source::Data))
    return stepped;
  // Only running the kernel can follow it. Lanes differ unless nothing sets them apart. The last
  // operand tells what it is made of, and is no key.
  std::vector<Expr> keys = {first.start, iteration(depth)};
  for (const Op op : {Op::ThreadIdx, Op::Lane, Op::BlockIdx})
    std::ranges::copy(nodesOf(stepped, op), std::back_inserter(keys));
  keys.push_back(stepped);
  return unknowable(Op::DataRecurrence, stepped.type(), std::move(keys), stepped.fingerprint()[0],
                    first.name);
}

Expr LoopVariables::closedForm(unsigned index) {
  const Loop::Variable &counter = variable(index);
  const Type type = counter.start.type();
  const Expr number = iteration(depth, counter.name);
  if (const auto step = incrementOf(counter.next, carried(depth, index, type))) {
    const Expr value = binary(
        Op::Add, counter.start,
        binary(Op::Mul, resize(number, type, Op::ZExt), step->amount, step->noWrap), step->noWrap);
    // A name would hide how the lanes differ.
    const bool hidesLanes =
        value.dependsOn(source::Thread | source::Block | source::Object) || type.bits == 64;
    return hidesLanes && !counter.start.is(0)
               ? value
               : Expr({.op = Op::Named, .type = type, .operands = {value}, .name = counter.name});
  }
  const std::vector<unsigned> direct = variablesIn(counter.next);
  const bool feedsItself = std::ranges::any_of(
      direct, [&](unsigned other) { return std::ranges::count(feeding(other), index) != 0; });
  if (feedsItself)
    return recurrence(feeding(index));
  return select(binary(Op::Eq, number, constant(0, Int64)), counter.start,
                atIteration(resolve(counter.next), depth, number + -1));
}

Expr LoopVariables::resolve(const Expr &expr) {
  return replaceCarried(expr, depth, [&](const Expr &node) {
    if (!resolved.contains(node))
      resolved.emplace(node, closedForm(node.index()));
    return resolved.at(node);
  });
}

std::optional<Loop::Variable> LoopVariables::firstIn(const Expr &expr) {
  const std::vector<unsigned> indices = variablesIn(expr);
  if (indices.empty())
    return std::nullopt;
  Loop::Variable first = variable(indices[0]);
  first.next = byName(first.next);
  return first;
}

Expr LoopVariables::byName(const Expr &expr) {
  return replaceCarried(expr, depth, [&](const Expr &node) {
    return Expr({.op = Op::Named,
                 .type = node.type(),
                 .operands = {node},
                 .name = variable(node.index()).name});
  });
}

} // namespace warplint
