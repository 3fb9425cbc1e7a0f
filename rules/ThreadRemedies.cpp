// The remedies that deal the same work to other threads and blocks.
#include "rules/Remedy.h"

#include "rules/Rewrites.h"

namespace warplint::remedy {
namespace {

Expr number(uint64_t value) { return constant(value, Int32); }
Expr ownLane() { return remainder(threadIdx(0), WarpSize); }

bool hasShuffles(const std::vector<Arithmetic> &parts) {
  return std::ranges::any_of(parts, [](const Arithmetic &part) { return part.pipes.shuffles > 0; });
}

bool shareAmongLanes(size_t loop, Remedied &remedied) {
  Kernel &kernel = remedied.kernel;
  // A sum in memory goes to a register first.
  for (const size_t store : accessesWithin(loop, kernel))
    if (kernel.accesses[store].addsToOld &&
        !variesFrom(kernel.loops[loop].depth, kernel.accesses[store].address)) {
      keepInRegister(loop, store, kernel);
      kernel.loops[loop].carries = std::max(kernel.loops[loop].carries, Carries::Sums);
    }
  const Sharing sharing = sharingOf(loop, kernel);
  if (sharing > Sharing::WithSums || hasShuffles(kernel.loops[loop].arithmetic))
    return false;
  shareIterations(loop, ownLane(), WarpSize, kernel);
  const std::vector<size_t> around = kernel.loopsAround(Step::Kind::Loop)[loop];
  if (sharing == Sharing::WithSums)
    (around.empty() ? kernel.arithmetic : kernel.loops[around.back()].arithmetic)
        .push_back(sumOverWarp(remedied.gpu));
  return true;
}

} // namespace

// Warp w of block b takes the place of thread (b % 32) * warps + w of block b / 32.
bool WarpPerChunk::apply(Remedied &remedied, const Subject & /*subject*/) const {
  Kernel &kernel = remedied.kernel;
  Launch &launch = remedied.launch;
  if (loops.empty() || usesItsBlock(kernel) || hasShuffles(kernel.arithmetic) ||
      launch.block[0] % WarpSize != 0)
    return false;
  const Expr thread = remainder(blockIdx(0), WarpSize) * number(launch.block[0] / WarpSize) +
                      quotient(threadIdx(0), WarpSize);
  const Expr place =
      blockIdx(0) * number(launch.block[0] / WarpSize) + quotient(threadIdx(0), WarpSize);
  // The usual sum of the two has no remainder in it, which keeps its addresses affine.
  substituteIn(kernel,
               {{threadIdx(0), place - quotient(blockIdx(0), WarpSize) * number(launch.block[0])},
                {blockIdx(0), quotient(blockIdx(0), WarpSize)},
                {gridDim(0), number(launch.grid[0])},
                {laneNumber(), remainder(thread, WarpSize)}});
  launch.grid[0] *= WarpSize;
  std::set<size_t> shared;
  for (const size_t loop : loops) {
    if (!shareAmongLanes(loop, remedied))
      return false;
    std::ranges::copy(accessesWithin(loop, kernel), std::inserter(shared, shared.end()));
  }
  for (size_t index = 0; index < kernel.accesses.size(); ++index)
    if (Access &access = kernel.accesses[index];
        access.writes() && access.space == Space::Global && !shared.contains(index))
      access.guard = both(access.guard, binary(Op::Eq, ownLane(), number(0)));
  return true;
}

bool ShareLoopAmongLanes::apply(Remedied &remedied, const Subject & /*subject*/) const {
  const ExprMap<Expr> asFirstLane = {{threadIdx(0), quotient(threadIdx(0), WarpSize) * WarpSize},
                                     {laneNumber(), number(0)}};
  Rewriter rewrite = substitution(asFirstLane);
  const auto change = [&](Expr &value) { value = rewrite(value); };
  change(remedied.kernel.loops[loop].guard);
  change(remedied.kernel.loops[loop].continues);
  changeBody(loop, remedied.kernel, change);
  return remedied.launch.block[0] % WarpSize == 0 && shareAmongLanes(loop, remedied);
}

// The parts lie along the grid's z. What stands outside the loop is done by each of them.
bool ShareLoopAmongBlocks::apply(Remedied &remedied, const Subject & /*subject*/) const {
  Kernel &kernel = remedied.kernel;
  const Sharing sharing = sharingOf(loop, kernel);
  if (sharing == Sharing::Never || remedied.launch.grid[2] != 1)
    return false;
  const std::vector<size_t> within = accessesWithin(loop, kernel);
  for (size_t index = 0; index < kernel.accesses.size(); ++index)
    if (const Access &access = kernel.accesses[index];
        access.operation == Operation::Store && access.space == Space::Global &&
        (std::ranges::count(within, index) != 0
             ? sharing == Sharing::WithAtomics && access.addsToOld
             : kernel.loops[loop].carries == Carries::Sums))
      makeAtomic(index, kernel);
  substituteIn(kernel, {{blockIdx(2), number(0)}, {gridDim(2), number(1)}});
  shareIterations(loop, blockIdx(2), parts, kernel);
  remedied.launch.grid[2] = parts;
  return true;
}

// Each new block is `factor` old ones side by side.
bool MergeBlocks::apply(Remedied &remedied, const Subject & /*subject*/) const {
  Launch &launch = remedied.launch;
  const uint64_t size = launch.block[axis];
  const Expr part = quotient(threadIdx(axis), size);
  substituteIn(remedied.kernel, {{threadIdx(axis), threadIdx(axis) - part * number(size)},
                                 {blockIdx(axis), blockIdx(axis) * number(factor) + part},
                                 {blockDim(axis), number(size)},
                                 {gridDim(axis), number(launch.grid[axis])}});
  launch.block[axis] *= factor;
  launch.grid[axis] = ceilDiv(launch.grid[axis], factor);
  remedied.kernel.maxThreads.reset();
  remedied.kernel.block.reset();
  return !usesItsBlock(remedied.kernel);
}

bool EnlargeBlocks::apply(Remedied &remedied, const Subject & /*subject*/) const {
  remedied.launch.block[0] *= factor;
  return true;
}

} // namespace warplint::remedy
