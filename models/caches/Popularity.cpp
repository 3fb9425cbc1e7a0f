#include "models/caches/Popularity.h"

#include <ranges>

namespace warplint {
namespace {

constexpr size_t MostSteps = 40;

// The address that a thread reads in each iteration, if any.
using Trail = std::vector<std::optional<uint64_t>>;

// Two draws meet with a chance of 1 / places. Where none do, there are too many places to tell.
double placesBehind(std::vector<uint64_t> draws) {
  std::ranges::sort(draws);
  double meetings = 0;
  for (size_t index = 0, first = 0; index < draws.size(); ++index) {
    first = draws[index] == draws[first] ? first : index;
    meetings += static_cast<double>(index - first);
  }
  const auto count = static_cast<double>(draws.size());
  return meetings > 0 ? count * (count - 1) / 2 / meetings : INFINITY;
}

// A unit that two steps share is one thread's way down, and counts for the first of them.
std::vector<Popularity::Step> stepsOf(const std::vector<Trail> &trails, uint64_t unitBytes,
                                      double blocks) {
  std::map<size_t, std::vector<uint64_t>> draws;
  for (const Trail &trail : trails) {
    std::vector<uint64_t> seen;
    for (size_t step = 0; step < trail.size(); ++step)
      if (const std::optional<uint64_t> &address = trail[step];
          address && std::ranges::count(seen, *address / unitBytes) == 0)
        draws[step].push_back(seen.emplace_back(*address / unitBytes));
  }
  std::vector<Popularity::Step> steps;
  steps.reserve(draws.size());
  for (const auto &[step, units] : draws)
    steps.push_back({placesBehind(units), static_cast<double>(units.size()) / blocks});
  return steps;
}

} // namespace

double distinctAmongRandom(double draws, double places) {
  return -places * std::expm1(-ratio(draws, places));
}

std::optional<Popularity> Popularity::of(size_t access, const BoundKernel &bound,
                                         const std::vector<BlockTrace> &traces) {
  const BoundAccess &member = bound.accesses[access];
  if (member.access.writes() || nodesOf(member.pointer.offset, Op::DataRecurrence).empty())
    return std::nullopt;
  std::vector<Trail> trails;
  for (const WarpTrace &warp : std::views::join(traces)) {
    trails.resize(trails.size() + WarpSize);
    const std::span<Trail> own = std::span(trails).last(WarpSize);
    for (const auto &[issued, lanes] : warp)
      for (unsigned lane = 0; lane < WarpSize && issued == access; ++lane)
        own[lane].push_back((lanes.active >> lane & 1) != 0 ? std::optional(lanes.address[lane])
                                                            : std::nullopt);
    if (own[0].size() > MostSteps)
      return std::nullopt;
  }
  const auto blocks = static_cast<double>(traces.size());
  return Popularity{stepsOf(trails, bound.gpu.dramFetchBytes, blocks),
                    stepsOf(trails, LineBytes, blocks)};
}

double Popularity::distinctAfter(double blocks, double unitBytes, double bytes) const {
  double distinct = 0;
  for (const auto &[places, drawsPerBlock] : unitBytes == LineBytes ? ofLines : ofFetches)
    distinct += distinctAmongRandom(blocks * drawsPerBlock, std::min(places, bytes / unitBytes));
  return std::min(distinct, bytes / unitBytes);
}

} // namespace warplint
