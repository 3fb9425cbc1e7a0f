#include "analyzer/host/launch/KernelHints.h"

#include "analyzer/host/launch/SiteFacts.h"
#include "models/expr/LinearForm.h"

#include <bit>
#include <unordered_set>

namespace warplint {
namespace {

std::vector<Expr> everythingIn(const Kernel &kernel) {
  std::vector<Expr> all = kernel.expressions();
  for (const Access &access : kernel.accesses)
    if (access.base)
      all.push_back(*access.base);
  return all;
}

unsigned axesUsed(const Kernel &kernel, unsigned firstSource) {
  // Data may differ along any axis. What its address uses is seen at its own access.
  Rewriter withoutData([](const Expr &node, Rewriter &) -> std::optional<Expr> {
    if (!node.dependsOn(source::Unknowable))
      return node;
    return isData(node.op()) ? std::optional(leaf(Op::Parameter, node.type(), node.index()))
                             : std::nullopt;
  });
  unsigned sources = 0;
  for (const Expr &expression : everythingIn(kernel))
    sources |= withoutData(expression).sources();
  return (sources & firstSource << 2) != 0 ? 3 : (sources & firstSource << 1) != 0 ? 2 : 1;
}

// In `low < high` with a thread's index in it, a parameter that is added to the low side starts a
// range, and one on the high side ends it.
void noteRange(const Expr &condition, std::set<size_t> &starts, std::set<size_t> &ends) {
  const bool isNegated = isNegation(condition);
  const Expr &test = isNegated ? condition[0] : condition;
  if ((test.op() != Op::SLt && test.op() != Op::ULt) ||
      (!test.dependsOn(source::Thread | source::Block) && test.loops() == 0))
    return;
  for (const LinearForm::Term &term :
       linearize(test[isNegated ? 1 : 0] - test[isNegated ? 0 : 1], Overflow::Ignored).terms)
    if (term.value.op() == Op::Parameter && std::abs(term.factor) == 1)
      (term.factor > 0 ? starts : ends).insert(term.value.index());
}

// The most threads along an axis, or 0, for which a thread's place in a shared array stays within
// it, and `blockIdx.x*16 + threadIdx.x` stays within the block's own part.
uint64_t mostThreads(const Kernel &kernel, unsigned axis) {
  int64_t most = 0;
  const auto limit = [&](int64_t room, int64_t stride) {
    if (const int64_t count = room > 0 ? (room + stride - 1) / stride : 0;
        count >= (axis == 0 ? 8 : 2))
      most = most == 0 ? count : std::min(most, count);
  };
  for (const Access &access : kernel.accesses) {
    const LinearForm form = linearize(access.address, Overflow::Ignored);
    const int64_t stride = form.factorOf(threadIdx(axis));
    if (stride <= 0 || !access.base ||
        (access.guard.dependsOn(source::Thread) && !access.guard.dependsOn(source::Block)))
      continue;
    if (access.space == Space::Global)
      limit(form.factorOf(blockIdx(axis)), stride);
    if (access.space != Space::Shared || access.base->op() != Op::Object || !access.writes())
      continue;
    limit(static_cast<int64_t>(kernel.objects[access.base->index()].bytes.value_or(0)) -
              form.offset,
          stride);
    for (unsigned other = 0; other < 3; ++other)
      if (const int64_t row = form.factorOf(threadIdx(other)); row > stride)
        limit(row, stride);
  }
  const auto count = static_cast<uint64_t>(most);
  return count >= 2 * WarpSize ? count / WarpSize * WarpSize : std::bit_floor(count);
}

} // namespace

Dim3 usualBlock(const Kernel &kernel, unsigned variant) {
  constexpr std::array<std::array<Dim3, 3>, 3> Shapes = {
      {{{{256, 1, 1}, {128, 1, 1}, {1024, 1, 1}}},
       {{{32, 8, 1}, {16, 16, 1}, {32, 32, 1}}},
       {{{32, 4, 2}, {8, 8, 8}, {16, 8, 4}}}}};
  const unsigned axes = axesUsed(kernel, source::ThreadX);
  Dim3 block = Shapes[axes - 1][variant];
  if (kernel.maxThreads && axes == 1)
    return {*kernel.maxThreads, 1, 1};
  for (unsigned axis = 0; axis < axes; ++axis)
    if (const uint64_t most = mostThreads(kernel, axis);
        most > 0 && most <= (axis < 2 ? 1024U : 64U))
      block[axis] = most;
  while (volumeOf(block) > std::max(1U, kernel.maxThreads.value_or(1024)))
    block[block[2] > 1 ? 2 : block[1] > 1 ? 1 : 0] /= 2;
  return block;
}

uint64_t usualGridSize(const Kernel &kernel, unsigned axis, const Dim3 &block) {
  const unsigned axes = axesUsed(kernel, source::BlockX);
  if (axis >= axes)
    return 1;
  constexpr std::array<uint64_t, 3> ThreadsPerAxis = {uint64_t{1} << 18, 1024, 128};
  return std::min<uint64_t>(1024,
                            ceilDiv(ThreadsPerAxis[axes - 1], std::max<uint64_t>(1, block[axis])));
}

std::map<size_t, uint64_t> extentsOfParameters(const Kernel &kernel, const Dim3 &grid,
                                               const Dim3 &block) {
  ExprMap<Expr> lastThread;
  for (unsigned axis = 0; axis < 3; ++axis)
    lastThread.insert({{threadIdx(axis), constant(block[axis] - 1, Int32)},
                       {blockIdx(axis), constant(grid[axis] - 1, Int32)},
                       {blockDim(axis), constant(block[axis], Int32)},
                       {gridDim(axis), constant(grid[axis], Int32)}});
  const std::vector<Expr> all = everythingIn(kernel);
  std::map<size_t, uint64_t> extents;
  for (const Op op : {Op::SLt, Op::ULt})
    for (const Expr &test : nodesOf(all, op)) {
      const LinearForm bound = linearize(test[1], Overflow::Ignored);
      if (!test[0].dependsOn(source::Block) || bound.terms.size() != 1 ||
          bound.terms[0].factor != 1 || bound.terms[0].value.op() != Op::Parameter)
        continue;
      if (const Expr last = substitute(test[0], lastThread);
          last.isConstant() && last.signedValue() > 0)
        extents.emplace(bound.terms[0].value.index(), last.bits() + 1);
    }
  return extents;
}

void addConjuncts(const Expr &condition, std::vector<Expr> &conjuncts) {
  std::unordered_set<Expr, Expr::Hash> seen;
  for (std::vector<Expr> pending = {condition}; !pending.empty();) {
    const Expr next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second)
      continue;
    if (next.op() == Op::And)
      pending.insert(pending.end(), {next[0], next[1]});
    else if (isNegation(next) && next[0].op() == Op::Or)
      pending.insert(pending.end(), {negation(next[0][0]), negation(next[0][1])});
    else
      conjuncts.push_back(next);
  }
}

ParameterRoles rolesOf(const Kernel &kernel) {
  ParameterRoles roles{std::vector<bool>(kernel.parameters.size())};
  const std::vector<Expr> all = everythingIn(kernel);
  for (const Expr &parameter : nodesOf(all, Op::Parameter))
    roles.matters[parameter.index()] = true;
  for (const Access &access : kernel.accesses)
    for (const LinearForm::Term &term : multiplyOut(access.address).terms)
      if (term.value.op() == Op::Mul)
        for (const Expr &factor : factorsOf(term.value))
          if (factor.op() == Op::Parameter && factor.type().bits >= 32)
            roles.strides.insert(factor.index());
  std::vector<Expr> conditions;
  for (const Access &access : kernel.accesses)
    addConjuncts(access.guard, conditions);
  for (const Loop &loop : kernel.loops)
    addConjuncts(both(loop.guard, loop.continues), conditions);
  for (const Op op : {Op::SDiv, Op::UDiv, Op::SRem, Op::URem})
    for (const Expr &division : nodesOf(all, op))
      for (const Expr &parameter : nodesOf(division[1], Op::Parameter))
        roles.strides.erase(parameter.index());
  for (const Expr &parameter : nodesOf(conditions, Op::Parameter))
    roles.strides.erase(parameter.index());
  roles.margins = marginsIn(conditions);
  std::set<size_t> ends;
  for (const Expr &condition : conditions)
    noteRange(condition, roles.starts, ends);
  std::erase_if(roles.starts,
                [&](size_t parameter) { return ends.contains(parameter) || ends.empty(); });
  return roles;
}

} // namespace warplint
