#include "models/kernel/BlockShapes.h"
#include <ranges>

namespace warplint {
namespace {

// What the kernel computes in the thread at `index`, were the axis cut into blocks of `size`.
std::vector<Expr> seenBy(const std::vector<Expr> &expressions, const Launch &launch, unsigned axis,
                         uint64_t size, uint64_t index) {
  constexpr uint64_t Threads = 1 << 14;
  Rewriter rewrite([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
    const bool isOnAxis = node.operands().empty() && node.index() == axis;
    // Small numbers for the other axes, and the launch's for its arguments, let all arithmetic
    // fold.
    switch (node.op()) {
    case Op::ThreadIdx:
      return constant(isOnAxis ? index % size : launch.block[node.index()] - 1, Int32);
    case Op::BlockIdx:
      return constant(isOnAxis ? index / size : launch.grid[node.index()] / 2, Int32);
    case Op::BlockDim: return constant(isOnAxis ? size : launch.block[node.index()], Int32);
    case Op::GridDim: return constant(isOnAxis ? Threads / size : launch.grid[node.index()], Int32);
    case Op::Parameter: return constant(launch.arguments[node.index()].value(), node.type());
    default: return std::nullopt;
    }
  });
  std::vector<Expr> seen;
  seen.reserve(expressions.size());
  for (const Expr &expression : expressions)
    seen.push_back(rewrite(expression));
  return seen;
}

bool hasBarrier(const std::vector<Step> &steps) {
  return std::ranges::count(steps, Step::Kind::Barrier, &Step::kind) > 0;
}

} // namespace

bool followsBlock(const Kernel &kernel, const Launch &launch, unsigned axis) {
  const std::vector<Expr> expressions = kernel.expressions();
  const auto dependsOn = [&](unsigned sources) {
    return std::ranges::any_of(
        expressions, [&](const Expr &expression) { return expression.dependsOn(sources); });
  };
  if (!dependsOn(source::ThreadX << axis) || dependsOn(source::Warp | source::Lane) ||
      hasBarrier(kernel.body) || std::ranges::any_of(kernel.loops, hasBarrier, &Loop::body) ||
      !std::ranges::all_of(kernel.accesses, &Access::isDescribed))
    return false;
  return std::ranges::all_of(std::array{0U, 5U, 32U, 77U, 300U, 1029U}, [&](uint64_t index) {
    const std::vector<Expr> written = seenBy(expressions, launch, axis, 4, index);
    return written == seenBy(expressions, launch, axis, 32, index) &&
           written == seenBy(expressions, launch, axis, 256, index);
  });
}

bool stepsByBlock(const Kernel &kernel, const Launch &launch) {
  const auto usesWidth = [](const Expr &expression) {
    return std::ranges::count(nodesOf(expression, Op::BlockDim), blockDim(0)) > 0;
  };
  const auto isOfGlobal = [](const Access &access) {
    return access.space == Space::Global && access.address.dependsOn(source::ThreadX);
  };
  auto spread = kernel.accesses | std::views::filter(isOfGlobal);
  return !spread.empty() && !followsBlock(kernel, launch, 0) &&
         std::ranges::all_of(kernel.accesses, &Access::isDescribed) &&
         std::ranges::any_of(spread, [&](const Access &access) {
           return access.address.loops() != 0 && usesWidth(access.address);
         });
}

std::optional<Launch> withBlock(const Kernel &kernel, const Launch &launch, const Dim3 &block) {
  Launch reshaped = launch;
  reshaped.block = block;
  const bool keepsColumns =
      block[0] > 0 && block[0] % WarpSize == 0 && stepsByBlock(kernel, launch);
  for (unsigned axis = keepsColumns ? 1 : 0; axis < 3; ++axis) {
    if (block[axis] == 0 ||
        (block[axis] != launch.block[axis] && !followsBlock(kernel, launch, axis)))
      return std::nullopt;
    reshaped.grid[axis] = ceilDiv(launch.grid[axis] * launch.block[axis], block[axis]);
  }
  return reshaped;
}

std::vector<Dim3> usualBlocks(const Kernel &kernel, const Launch &launch) {
  constexpr uint64_t Fewest = 64;
  constexpr uint64_t Most = 1024;
  std::vector<Dim3> blocks = {launch.block};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t widest = axis == 0 && stepsByBlock(kernel, launch) ? Most
                            : followsBlock(kernel, launch, axis)
                                ? std::min(Most, launch.grid[axis] * launch.block[axis])
                                : 0;
    if (widest > 0)
      for (Dim3 block : std::exchange(blocks, {}))
        for (block[axis] = 1; block[axis] <= widest; block[axis] *= 2)
          blocks.push_back(block);
  }
  std::erase_if(
      blocks, [](const Dim3 &block) { return volumeOf(block) < Fewest || volumeOf(block) > Most; });
  return blocks;
}

} // namespace warplint
