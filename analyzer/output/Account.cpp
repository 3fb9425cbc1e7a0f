#include "analyzer/output/Account.h"

#include "analyzer/support/Figures.h"

#include <fmt/ranges.h>

namespace warplint {
namespace {

// In times the floor. Tuned kernels come within this, as no parts overlap perfectly.
constexpr double Near = 1.75;

double timesFloor(const LaunchResult &launch) {
  return launch.account ? ratio(launch.nanoseconds, launch.account->efficiency.floorNanoseconds)
                        : 0;
}

std::string whatHoldsUp(const LaunchResult &launch, const TimeAccount &account) {
  switch (launch.bottleneck) {
  case Bottleneck::L1: return "L1 and shared memory are busy with its requests";
  case Bottleneck::L2: return "L2 is busy with its misses, stores and atomics";
  case Bottleneck::Dram: return "DRAM moves bytes that are not used, or moves them again";
  case Bottleneck::Latency:
    return fmt::format("its warps wait for their own loads and results, and {} how many an SM has",
                       account.occupancyLimit == OccupancyLimit::Grid ? "the small grid limits"
                       : account.occupancyLimit == OccupancyLimit::Registers ? "registers limit"
                       : account.occupancyLimit == OccupancyLimit::SharedMemory
                           ? "shared memory limits"
                           : "the GPU limits");
  case Bottleneck::BlockStarts: return "the GPU cannot start its blocks any faster";
  case Bottleneck::Link: return "it reads or writes the host's memory";
  case Bottleneck::Arithmetic:
  case Bottleneck::Tensor: break;
  }
  return launch.waves < 1 && account.occupancyLimit == OccupancyLimit::Grid
             ? "its few blocks leave SMs idle, and keep the others busy"
             : "the SMs are busy issuing its instructions";
}

} // namespace

std::string ratesText(const TimeAccount &account, std::string_view mark) {
  const Efficiency &figures = account.efficiency;
  return fmt::format("floor {0}{1}; DRAM {0}{2} GB/s ({0}{3} of peak), {0}{4} G operations/s "
                     "({0}{5}); {0}{6} of 32 lanes active",
                     mark, timeText(figures.floorNanoseconds), groupedCount(figures.dramBytesRate),
                     percentText(100 * ratio(figures.dramBytesRate, figures.peakDramBytesRate)),
                     groupedCount(figures.operationsRate),
                     percentText(100 * ratio(figures.operationsRate, figures.peakOperationsRate)),
                     perRequest(figures.activeLanes, 1));
}

std::string partsText(const TimeAccount &account, std::string_view mark) {
  constexpr double LeastShown = 0.05; // of the longest
  std::multimap<double, Bottleneck, std::greater<>> longestFirst;
  for (size_t part = 0; part < BottleneckCount; ++part)
    longestFirst.emplace(account.partNanoseconds[part], static_cast<Bottleneck>(part));
  std::vector<std::string> parts;
  for (const auto &[nanoseconds, part] : longestFirst)
    if (nanoseconds >= LeastShown * longestFirst.begin()->first &&
        (nanoseconds > 0 || parts.empty()))
      parts.push_back(
          fmt::format("{} {}{}", std::string(nameOf(part)), mark, timeText(nanoseconds)));
  return fmt::format("each part alone: {}", fmt::join(parts, ", "));
}

bool isNearFloor(const LaunchResult &launch) { return timesFloor(launch) <= Near; }

std::string distanceFromFloor(const LaunchResult &launch) {
  constexpr double FewLanes = 16;
  const TimeAccount account = launch.account.value_or(TimeAccount());
  const double lanes = account.efficiency.activeLanes;
  return fmt::format("takes {} times its floor of {}: {}{}", perRequest(timesFloor(launch), 1),
                     timeText(account.efficiency.floorNanoseconds), whatHoldsUp(launch, account),
                     lanes < FewLanes
                         ? fmt::format("; only {} of 32 lanes are active", perRequest(lanes, 1))
                         : "");
}

} // namespace warplint
