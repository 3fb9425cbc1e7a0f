// shared-memory-candidate: the warps of a block read the same global data again and again.
#include "models/Figures.h"
#include "rules/Rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace warplint {
namespace {

constexpr double LeastReuse = 8;

// A lane that walks through a sector moves it eight times, and that is no reuse.
double reuseOf(const Subject &subject) {
  const RequestCost &cost = subject.total.cost;
  return std::min(cost.bytesMoved, cost.lanes * subject.access->bytes) /
         subject.total.traffic.blockBytes;
}

// Each thread comes back to elements of its own, so a tile would have to hold those of all threads.
bool isPrivate(const Subject &subject) {
  const AccessPrediction &total = subject.total;
  return total.cost.bytesMoved >= total.cost.lanes * subject.access->bytes &&
         total.traffic.hitsFromOwnWarp > total.traffic.l1Hits / 2;
}

// A read of shared memory costs a cycle as a hit in L1 does, but never waits for L2. As a tile's
// alignment is known, reads that all lanes share fuse, and a cycle serves 8 bytes.
void stageInShared(const Subject &subject, LaunchDemand &work) {
  const double sectors = subject.total.traffic.blockBytes / SectorBytes;
  subject.limit(work, &Demand::l2Sectors, sectors);
  const double lines = sectors * SectorBytes / LineBytes;
  subject.limit(work, &Demand::l2Lines, lines);
  const RequestCost &cost = subject.total.cost;
  const bool isBroadcast = cost.bytesMoved < 1.5 * SectorBytes * cost.requests;
  const double cyclesPerRead = isBroadcast ? std::min(1.0, subject.access->bytes / 8.0) : 1;
  // Filling the tile takes a cycle to load each line, and another to store it.
  subject.limit(work, &Demand::l1Cycles, cyclesPerRead * cost.instructions + 2 * lines);
  subject.forEachDemand(work, [&](Demand &demand) {
    const double forMisses = std::max(0.0, demand.waitNanoseconds - demand.waitIfAllHit);
    demand.waitNanoseconds -= forMisses * (1 - 1 / reuseOf(subject));
  });
}

std::vector<Proposal> check(const RuleInput &input) {
  // Data that each warp has to itself, or that is in a tile already, gains nothing from a block.
  const auto mayBeShared = [&](const Access &access, const AccessPrediction &total) {
    return access.space == Space::Global && !access.writes() && !total.dependsOnData &&
           total.traffic.blockBytes > 0 &&
           total.cost.requests > LeastReuse * input.prediction.caches.demand.warps;
  };
  std::vector<Proposal> proposals;
  for (const Subject &subject : input.subjectsWhere(mayBeShared)) {
    const bool isWritten = std::ranges::any_of(input.kernel.accesses, [&](const Access &other) {
      return other.writes() && other.base == subject.access->base;
    });
    if (isWritten || isPrivate(subject) || reuseOf(subject) < LeastReuse ||
        input.launch.warpsPerBlock() == 1)
      continue;
    proposals.push_back(
        {subject,
         fmt::format("{} is repeated within a block ({} reads of each sector, ideal 1)",
                     subject.name(), perRequest(reuseOf(subject), 1)),
         fmt::format("the block's warps each read the same part of '{}'",
                     subject.access->objectName()),
         "load a tile into shared memory once", stageInShared});
  }
  return proposals;
}

} // namespace

const Rule SharedMemoryCandidate = {"shared-memory-candidate",
                                    "a block reads the same global data many times", check};

} // namespace warplint
