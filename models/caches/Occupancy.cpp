#include "models/caches/Occupancy.h"

#include "models/base/Assert.h"
#include <bit>
#include <climits>
#include <cmath>

namespace warplint {
namespace {

// As in cuda_occupancy.h: a thread gets registers in eights, from its scheduler's part of the file.
constexpr unsigned RegisterUnit = 8;
constexpr unsigned SchedulersPerSm = 4;

// The launch did run, so ptxas must have kept one block within the register file.
unsigned estimateRegisters(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
                           double factor = 1) {
  const OccupancyCalibration &calibration = gpu.calibration.occupancy;
  const auto needed = static_cast<unsigned>(
      std::lround(factor * (kernel.mostLiveWords + calibration.spareRegisters)));
  return std::min({std::max(needed, calibration.fewestRegisters), mostRegistersOf(kernel, gpu),
                   registersFor(launch.warpsPerBlock(), gpu)});
}

uint64_t blocksByRegisters(unsigned registers, const Launch &launch, const Gpu &gpu) {
  const uint64_t registersPerWarp =
      ceilDiv(std::max(1U, registers), RegisterUnit) * RegisterUnit * WarpSize;
  return gpu.registersPerSm / SchedulersPerSm / registersPerWarp * SchedulersPerSm /
         launch.warpsPerBlock();
}

// ptxas trades a few instructions for a count that fills an SM, and such counts are 32 times a
// power of two. So an estimate that is above one by less than its error is taken to be that one.
unsigned likeliestRegisters(const Kernel &kernel, const Launch &launch, const Gpu &gpu) {
  const unsigned estimate = estimateRegisters(kernel, launch, gpu);
  const unsigned step = std::bit_floor(estimate);
  return step >= registersFor(gpu.maxWarpsPerSm, gpu) &&
                 estimate <= step * (1 + gpu.calibration.occupancy.registerError)
             ? step
             : estimate;
}

uint64_t carveOutFor(uint64_t bytes, const Gpu &gpu) {
  const auto size = std::ranges::lower_bound(gpu.carveOuts, bytes);
  return size == gpu.carveOuts.end() ? gpu.carveOuts.back() : *size;
}

// The driver leaves headroom above what the resident blocks need. It reckons with the blocks that
// the warps alone would allow, and never leaves more than the most blocks of an SM could use.
uint64_t carveOutByDriver(uint64_t sharedBytes, uint64_t residentBlocks, const Launch &launch,
                          const Gpu &gpu) {
  const OccupancyCalibration &calibration = gpu.calibration.occupancy;
  const uint64_t blocksByWarps = gpu.maxWarpsPerSm / launch.warpsPerBlock();
  const auto withHeadroom = static_cast<uint64_t>(
      calibration.carveOutHeadroom *
      static_cast<double>(blocksByWarps * (sharedBytes + calibration.headroomBytesPerBlock)));
  const uint64_t wanted = std::max(residentBlocks * sharedBytes,
                                   std::min({withHeadroom, gpu.maxBlocksPerSm * sharedBytes,
                                             uint64_t{calibration.mostBytesWithHeadroom}}));
  return carveOutFor(wanted, gpu);
}

// What host code has asked for, if anything. Where the driver does not choose, it is the largest.
std::optional<uint64_t> preferredCarveOut(uint64_t sharedBytes, const Launch &launch,
                                          const Gpu &gpu) {
  const std::optional<unsigned> percent = launch.preferences.sharedPercent;
  if (!percent && gpu.l1.carveOutFollowsKernel)
    return std::nullopt;
  // From Volta on it is a share of the largest; before, it picks among the sizes.
  const uint64_t least = gpu.l1.carveOutFollowsKernel ? 0 : gpu.carveOuts.front();
  return carveOutFor(
      std::max(sharedBytes, least + (gpu.carveOuts.back() - least) * percent.value_or(100) / 100),
      gpu);
}

} // namespace

std::string_view nameOf(OccupancyLimit limit) {
  constexpr std::array Names = {"warps", "blocks", "shared memory", "registers", "grid"};
  return Names[static_cast<size_t>(limit)];
}

unsigned registersFor(uint64_t warps, const Gpu &gpu) {
  const uint64_t ofAllSchedulers =
      ceilDiv(std::clamp<uint64_t>(warps, 1, gpu.maxWarpsPerSm), SchedulersPerSm) * SchedulersPerSm;
  return gpu.registersPerSm / (ofAllSchedulers * WarpSize) / RegisterUnit * RegisterUnit;
}

unsigned mostRegistersOf(const Kernel &kernel, const Gpu &gpu) {
  return std::min(
      {gpu.limits.registersPerThread, kernel.maxRegisters.value_or(UINT_MAX),
       registersFor(kernel.leastBlocks * ceilDiv(kernel.maxThreads.value_or(0), WarpSize), gpu)});
}

std::vector<unsigned> otherLikelyRegisters(const Kernel &kernel, const Launch &launch,
                                           const Gpu &gpu) {
  if (kernel.registers)
    return {};
  const Occupancy taken = occupancyOf(kernel, launch, gpu);
  const uint64_t wanted = ceilDiv(volumeOf(launch.grid), gpu.multiprocessors);
  const double factor = 1 + gpu.calibration.occupancy.registerError;
  std::vector<unsigned> others;
  for (const unsigned count : {estimateRegisters(kernel, launch, gpu, 1 / factor),
                               estimateRegisters(kernel, launch, gpu, factor)})
    if (const uint64_t blocks = blocksByRegisters(count, launch, gpu);
        blocks < std::min(wanted, taken.blocksPerSm) ||
        (blocks > taken.blocksPerSm && taken.limit == OccupancyLimit::Registers))
      others.push_back(count);
  return others;
}

Occupancy occupancyOf(const Kernel &kernel, const Launch &launch, const Gpu &gpu) {
  Occupancy occupancy{.registersPerThread =
                          kernel.registers.value_or(likeliestRegisters(kernel, launch, gpu))};
  const uint64_t warps = launch.warpsPerBlock();
  const uint64_t sharedBytes = ceilDiv(kernel.bytesIn(Space::Shared) + launch.dynamicSharedBytes,
                                       gpu.limits.sharedUnitBytes) *
                                   gpu.limits.sharedUnitBytes +
                               gpu.limits.reservedSharedBytes;
  const std::optional<uint64_t> preferred = preferredCarveOut(sharedBytes, launch, gpu);
  const uint64_t blocksByShared =
      sharedBytes > 0 ? preferred.value_or(gpu.carveOuts.back()) / sharedBytes : gpu.maxBlocksPerSm;
  // In the order of OccupancyLimit.
  const std::array<uint64_t, 4> limits = {
      gpu.maxWarpsPerSm / warps, gpu.maxBlocksPerSm, blocksByShared,
      blocksByRegisters(occupancy.registersPerThread, launch, gpu)};
  const auto *tightest = std::ranges::min_element(limits);
  occupancy.blocksPerSm = std::max<uint64_t>(1, *tightest);
  occupancy.carveOutBytes =
      preferred.value_or(carveOutByDriver(sharedBytes, occupancy.blocksPerSm, launch, gpu));
  WARPLINT_ASSERT(occupancy.carveOutBytes <= gpu.unifiedBytes);
  occupancy.l1Bytes = gpu.unifiedBytes - occupancy.carveOutBytes;
  const uint64_t blocks = volumeOf(launch.grid);
  occupancy.activeSms = std::min<uint64_t>(blocks, gpu.multiprocessors);
  occupancy.blocksPerWave = std::min(blocks, occupancy.blocksPerSm * gpu.multiprocessors);
  occupancy.waves = static_cast<double>(blocks) /
                    static_cast<double>(occupancy.blocksPerSm * gpu.multiprocessors);
  occupancy.limit = ceilDiv(blocks, gpu.multiprocessors) < occupancy.blocksPerSm
                        ? OccupancyLimit::Grid
                        : static_cast<OccupancyLimit>(tightest - limits.begin());
  return occupancy;
}

} // namespace warplint
