#include "models/kernel/Launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warplint {

std::optional<std::string> whyOutOfRange(const char *what, const Dim3 &size, const Dim3 &limit) {
  for (size_t axis = 0; axis < size.size(); ++axis)
    if (size[axis] < 1 || size[axis] > limit[axis])
      return fmt::format("{} {} is impossible: {} must be from 1 to {}", what, fmt::join(size, ","),
                         "xyz"[axis], limit[axis]);
  return std::nullopt;
}

std::optional<Expr> Launch::sizeFor(const Expr &node) const {
  switch (node.op()) {
  case Op::BlockDim: return constant(block[node.index()], Int32);
  case Op::GridDim: return constant(grid[node.index()], Int32);
  case Op::ClusterDim: return constant(cluster[node.index()], Int32);
  default: return std::nullopt;
  }
}

Launch withoutContents(Launch launch) {
  for (Allocation &allocation : launch.allocations)
    allocation.contents = {};
  launch.variables.clear();
  return launch;
}

std::set<size_t> writersOf(const Launch &launch) {
  std::set<size_t> writers;
  const auto addWritersOf = [&](const Contents &contents) {
    for (const Layer &layer : contents.layers)
      if (layer.writer)
        writers.insert(*layer.writer);
  };
  for (const Allocation &allocation : launch.allocations)
    addWritersOf(allocation.contents);
  for (const auto &[object, contents] : launch.variables)
    addWritersOf(contents);
  return writers;
}

bool isEquivalent(const Launch &left, const Launch &right) {
  const auto contentsOf = [](const Launch &launch) {
    return [&launch](const Argument &argument) {
      return argument.allocation ? launch.allocations[*argument.allocation].contents.layers
                                 : std::vector<Layer>();
    };
  };
  const auto behindPointers = [](const Launch &launch) {
    std::vector<std::vector<Layer>> all;
    for (size_t index = 0; index < launch.allocations.size(); ++index)
      if (const std::vector<Layer> &layers = launch.allocations[index].contents.layers;
          !layers.empty() &&
          std::ranges::count(launch.arguments, index, &Argument::allocation) == 0)
        all.push_back(layers);
    return all;
  };
  return behindPointers(left) == behindPointers(right) && left.program == right.program &&
         left.variables == right.variables &&
         std::ranges::count(left.allocations, true, &Allocation::isOnHost) ==
             std::ranges::count(right.allocations, true, &Allocation::isOnHost) &&
         std::ranges::equal(left.arguments, right.arguments, {}, contentsOf(left),
                            contentsOf(right)) &&
         left.grid == right.grid && left.block == right.block &&
         left.dynamicSharedBytes == right.dynamicSharedBytes &&
         left.preferences == right.preferences && left.cluster == right.cluster &&
         left.tensorMaps == right.tensorMaps &&
         std::ranges::equal(left.arguments, right.arguments, {}, &Argument::bits,
                            &Argument::bits) &&
         std::ranges::equal(left.arguments, right.arguments, {}, &Argument::bitsForExecution,
                            &Argument::bitsForExecution);
}

std::optional<std::string> whyImpossible(const Launch &launch, const Kernel &kernel,
                                         const Gpu &gpu) {
  if (auto reason = whyOutOfRange("block", launch.block, gpu.maxBlock()))
    return reason;
  if (auto reason = whyOutOfRange("grid", launch.grid, gpu.limits.grid))
    return reason;
  for (size_t axis = 0; axis < launch.grid.size(); ++axis)
    if (launch.gridOrigin != Origin::Assumed && launch.grid[axis] % launch.cluster[axis] != 0)
      return fmt::format("grid {} is impossible: it is no multiple of the cluster {}",
                         fmt::join(launch.grid, ","), fmt::join(launch.cluster, ","));
  if (kernel.block && launch.block != *kernel.block)
    return fmt::format("block {} is impossible: the kernel is compiled for {}",
                       fmt::join(launch.block, ","), fmt::join(*kernel.block, ","));
  const uint64_t threads = volumeOf(launch.block);
  const bool isBounded = kernel.maxThreads && *kernel.maxThreads <= gpu.limits.threadsPerBlock;
  const uint64_t allowed = isBounded ? *kernel.maxThreads : gpu.limits.threadsPerBlock;
  if (threads > allowed)
    return fmt::format("block {} is impossible: it has {} threads, and {} allows {}",
                       fmt::join(launch.block, ","), threads,
                       isBounded ? "__launch_bounds__" : gpu.name, allowed);
  if (kernel.registers && launch.blockOrigin != Origin::Assumed &&
      *kernel.registers * launch.warpsPerBlock() * WarpSize > gpu.registersPerSm)
    return fmt::format(
        "block {} is impossible: each thread has {} registers, and {} has {} for a block",
        fmt::join(launch.block, ","), *kernel.registers, gpu.name, gpu.registersPerSm);
  const uint64_t staticBytes = kernel.bytesIn(Space::Shared);
  if (launch.dynamicSharedBytes > gpu.maxSharedBytesPerBlock() ||
      staticBytes + launch.dynamicSharedBytes > gpu.maxSharedBytesPerBlock())
    return fmt::format(
        "{} static and {} dynamic bytes of shared memory are impossible: {} allows a "
        "block {}",
        staticBytes, launch.dynamicSharedBytes, gpu.name, gpu.maxSharedBytesPerBlock());
  return std::nullopt;
}

} // namespace warplint
