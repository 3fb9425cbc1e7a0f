// cache-thrashing: data is used again, but only after it has left the cache.
#include "models/Figures.h"
#include "rules/Rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace warplint {
namespace {

constexpr double WastefulShare = 0.5;

void keepInL2(const Subject &subject, LaunchDemand &work) {
  subject.limit(work, &Demand::dramBytes,
                subject.total.traffic.dramReadBytes - subject.total.traffic.refetchBytes);
}

// Of the sectors read from L2, those that L1 had evicted would hit: the share left is 1 -
// evicted/read.
void keepInL1(const Subject &subject, LaunchDemand &work) {
  const Traffic &traffic = subject.total.traffic;
  const double share = std::max(0.0, 1 - traffic.evictedSectors / traffic.l2Reads);
  subject.forEachDemand(work, [&](Demand &demand) {
    demand.l2Sectors *= share;
    demand.l2Lines *= share;
  });
}

std::vector<Proposal> check(const RuleInput &input) {
  std::vector<Proposal> proposals;
  for (const Subject &subject :
       input.subjectsWhere([](const Access &access, const AccessPrediction &total) {
         return access.passesL1() && access.space != Space::Local && !access.writes() &&
                !total.dependsOnData;
       })) {
    const Traffic &traffic = subject.total.traffic;
    const std::string array = subject.access->objectName();
    const bool isTexture = subject.total.path == Path::Texture;
    // Where unknown data puts a warp, and so what it finds there, we can only guess.
    const Severity severity =
        subject.total.wantedContents.empty() ? Severity::Warning : Severity::Remark;
    if (traffic.refetchBytes > WastefulShare * std::max(1.0, traffic.dramReadBytes))
      proposals.push_back(
          {subject,
           fmt::format("{} thrashes L2 ({} from DRAM, ideal {})", subject.name(),
                       bytesText(traffic.dramReadBytes),
                       bytesText(traffic.dramReadBytes - traffic.refetchBytes)),
           fmt::format("more than L2's {} is touched between two uses of the same part of '{}'",
                       bytesText(static_cast<double>(input.gpu.l2Bytes)), array),
           "work on tiles that fit, and finish with each before the next", keepInL2, severity});
    // No tile helps a block that reads each sector once, though an earlier block had it in L1.
    else if (traffic.l2Reads * SectorBytes > traffic.blockBytes &&
             traffic.evictedSectors > WastefulShare * traffic.l2Reads)
      proposals.push_back(
          {subject,
           fmt::format("{} thrashes {} ({} sectors from L2, ideal {})", subject.name(),
                       isTexture ? "the texture cache" : "L1", groupedCount(traffic.l2Reads),
                       groupedCount(std::max(0.0, traffic.l2Reads - traffic.evictedSectors))),
           fmt::format("the warps of an SM touch more than its {} between two uses of the same "
                       "part of '{}'",
                       bytesText(static_cast<double>(
                           isTexture ? input.gpu.textureCacheBytes
                                     : input.prediction.caches.occupancy.l1Bytes)),
                       array),
           "work on smaller tiles, or stage them in shared memory", keepInL1, severity});
  }
  return proposals;
}

} // namespace

const Rule CacheThrashing = {"cache-thrashing", "data is evicted before it is used again", check};

} // namespace warplint
