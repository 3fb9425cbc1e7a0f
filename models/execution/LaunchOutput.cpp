#include "models/execution/LaunchOutput.h"

#include "models/base/Ratio.h"

#include <bit>

namespace warplint {
namespace {

constexpr size_t MostStretches = 256;

bool updatesAtomically(const Kernel &kernel, const Launch &launch, Areas areas) {
  const CodeSlice slice(kernel, areas, areasOfAllocations(launch));
  return std::ranges::any_of(kernel.code.steps, [&](const CodeStep &step) {
    return step.readsMemory() && step.writesMemory() && (slice.areasOf(step) & areas).any();
  });
}

Areas areasOf(size_t allocation, const Kernel &kernel, const Launch &launch) {
  return allocation < launch.allocations.size()
             ? areasOfAllocations(launch)[allocation]
             : areaOfObject(kernel, allocation - launch.allocations.size());
}

// Its number in an AllocationTable.
std::optional<size_t> findAllocation(uint64_t identity, const Kernel &kernel,
                                     const Launch &launch) {
  for (size_t index = 0; index < launch.allocations.size(); ++index)
    if (launch.allocations[index].identity == identity)
      return index;
  for (size_t index = 0; index < kernel.objects.size(); ++index)
    if (kernel.objects[index].space == Space::Global &&
        identityOf(kernel.objects[index]) == identity)
      return launch.allocations.size() + index;
  return std::nullopt;
}

int64_t floorDiv(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

} // namespace

LaunchOutput::LaunchOutput(const Kernel &kernel, const Launch &launch, size_t allocation,
                           ExecutionState &state)
    : kernel(kernel), launch(launch), state(state),
      executor(kernel, launch, areasOf(allocation, kernel, launch), state),
      start(executor.memory.startOf(allocation)),
      isApart(!executor.usesGlobalAtomics() && !updatesAtomically(kernel, launch, piece().areas)) {
  if (executor.usesGlobalAtomics())
    state.addDoubt({Why::OrderOfThreads});
}

bool LaunchOutput::run(uint64_t block) {
  if (hasFailed || !done.insert(block).second)
    return !hasFailed;
  const uint64_t before = state.work;
  hasFailed = executor.run(block) != BlockEnding::Done || piece().isLost;
  work += state.work - before;
  // One that computes from unknown data is not worth the budget.
  if (done.size() == 1)
    hasFailed |= std::ranges::any_of(piece().written.stretches(), [&](const auto &stretch) {
      return piece().written.read(stretch.first, 1).isUnknown;
    });
  return !hasFailed;
}

// It leaves half of the budget to the launch that reads.
bool LaunchOutput::runAll() {
  const uint64_t blocks = volumeOf(launch.grid);
  for (uint64_t block = 0; done.size() < blocks && !hasFailed; ++block) {
    const double rest = ratio(static_cast<double>(work), static_cast<double>(done.size())) *
                        static_cast<double>(blocks - done.size());
    if (2 * rest > static_cast<double>(state.budget) - static_cast<double>(state.work))
      return false;
    run(block);
  }
  return !hasFailed;
}

uint64_t LaunchOutput::numberOf(const Dim3 &block) const {
  return (block[2] * launch.grid[1] + block[1]) * launch.grid[0] + block[0];
}

// From a block in the middle, where no border guards it, and its neighbour along each axis.
LaunchOutput::Tiling LaunchOutput::findTiling() {
  const auto stretchesOf = [&](const Dim3 &block) {
    Executor alone(kernel, launch, piece().areas, state);
    alone.run(numberOf(block));
    return alone.memory.pieceAt(start)->written.stretches();
  };
  Tiling found;
  for (unsigned axis = 0; axis < 3; ++axis)
    found.origin[axis] = (launch.grid[axis] - 1) / 2;
  found.stretches = stretchesOf(found.origin);
  for (unsigned axis = 0; axis < 3 && !found.stretches.empty(); ++axis) {
    Dim3 neighbour = found.origin;
    if (++neighbour[axis] == launch.grid[axis])
      continue;
    if (const auto others = stretchesOf(neighbour);
        !others.empty() && others[0].first > found.stretches[0].first)
      found.strides.emplace_back(others[0].first - found.stretches[0].first, axis);
  }
  std::ranges::sort(found.strides, std::greater());
  found.stretches.resize(std::min(found.stretches.size(), MostStretches));
  return found;
}

// The offset lies in one of the stretches, moved by a whole number of each stride. Those numbers
// are the digits of its distance from where the grid's first block has that stretch.
std::optional<uint64_t> LaunchOutput::writerOf(uint64_t offset, const Tiling &tiling) const {
  int64_t toFirst = 0;
  for (const auto &[stride, axis] : tiling.strides)
    toFirst += stride * static_cast<int64_t>(tiling.origin[axis]);
  for (const auto &[from, to] : tiling.stretches) {
    int64_t rest = static_cast<int64_t>(offset - from) + toFirst;
    Dim3 block = tiling.origin;
    bool isInGrid = true;
    for (const auto &[stride, axis] : tiling.strides) {
      block[axis] = floorDiv(rest, stride);
      rest -= static_cast<int64_t>(block[axis]) * stride;
      isInGrid &= block[axis] < launch.grid[axis];
    }
    if (isInGrid && static_cast<uint64_t>(rest) < to - from)
      return numberOf(block);
  }
  return std::nullopt;
}

bool LaunchOutput::runWriterOf(uint64_t offset) {
  const auto isWritten = [&] { return piece().written.read(offset, 1).unwritten == 0; };
  if (!isApart || hasFailed || isWritten())
    return isApart && !hasFailed;
  if (!tiling)
    tiling = findTiling();
  state.work += tiling->stretches.size() / 8;
  const std::optional<uint64_t> writer = writerOf(offset, *tiling);
  return writer && run(*writer) && isWritten();
}

void LaunchOutput::read(const LaneValues &offsets, LaneMask lanes, Type type, Lanes &bits) {
  LaneMask settled = 0;
  for (LaneMask left = lanes; left != 0 && done.size() < volumeOf(launch.grid); left &= left - 1) {
    const unsigned lane = std::countr_zero(left);
    if (!(runWriterOf(offsets[lane]) && runWriterOf(offsets[lane] + (type.bits - 1) / 8)) &&
        !runAll())
      break;
    settled |= 1U << lane;
  }
  settled = hasFailed ? 0 : done.size() == volumeOf(launch.grid) ? lanes : settled;
  bits.unknown |= lanes & ~settled;
  if (settled != 0)
    LaunchMemory::read(piece(), offsets, settled, type, bits);
}

std::optional<uint64_t> LaunchOutput::valueAt(uint64_t offset, Type type) {
  Lanes value;
  executor.memory.load({.values = {start + offset}}, 1, 0, type, value);
  return value.unknown == 0 && !hasFailed ? std::optional(value.at(0)) : std::nullopt;
}

EarlierOutputs::EarlierOutputs(const EarlierLaunches *launches, ExecutionState &state) {
  if (launches == nullptr)
    return;
  state.readEarlier = [this, launches, &state](size_t writer, uint64_t identity,
                                               const LaneValues &offsets, LaneMask lanes, Type type,
                                               Lanes &bits) {
    if (const auto earlier = launches->find(writer); earlier != launches->end()) {
      const auto &[kernel, launch] = earlier->second;
      if (const std::optional<size_t> allocation = findAllocation(identity, *kernel, launch))
        return outputs.try_emplace({writer, *allocation}, *kernel, launch, *allocation, state)
            .first->second.read(offsets, lanes, type, bits);
    }
    bits.unknown |= lanes;
  };
}

} // namespace warplint
