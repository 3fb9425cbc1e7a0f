#include "analyzer/output/HtmlData.h"

namespace warplint {
namespace {

struct Pipe {
  double reads = 0;
  double writes = 0;
  bool isEstimated = true;
};

struct Flow {
  Pipe atL1 = {.isEstimated = false}; // each is on the side towards the SM
  Pipe atL2 = {};
  Pipe atDram = {};
  Pipe tiles = {};      // a part of `atL2`, and none of `atL1`
  double overfetch = 0; // this and the next are parts of DRAM's reads
  double forWrites = 0;
  double ofAtomics = 0; // by which they are more at L2 than at L1
};

Flow flowOf(const LaunchResult &launch) {
  Flow flow{.atDram = {launch.caches.dramReadBytes(), launch.caches.dramWriteBytes()}};
  for (const AccessResult &access : launch.accesses)
    if (const std::optional<CacheFigures> &caches = access.caches) {
      const bool isLoad = access.operation == Operation::Load;
      const auto direction = isLoad ? &Pipe::reads : &Pipe::writes;
      const double bytesAtL2 = caches->l2Transactions * SectorBytes;
      flow.atL1.*direction += access.isTile ? 0 : access.bytesMoved;
      flow.atL1.isEstimated |= access.basis != Basis::Exact;
      flow.atL2.*direction += bytesAtL2;
      flow.tiles.*direction += access.isTile ? bytesAtL2 : 0;
      flow.overfetch += isLoad ? caches->overfetchBytes : 0;
      flow.forWrites += isLoad ? 0 : caches->dramReadBytes();
      flow.ofAtomics += access.operation == Operation::Atomic && !access.isTile
                            ? bytesAtL2 - access.bytesMoved
                            : 0;
    }
  return flow;
}

// With these, the bytes on the two sides of each level add up.
std::vector<std::string> gapsOf(const Flow &flow, const LaunchResult &launch) {
  constexpr unsigned FirstWithL2 = 20;
  if (launch.computeCapability > 0 && launch.computeCapability < FirstWithL2)
    return {"This GPU has no L2, so what leaves the SM goes straight to DRAM."};
  std::vector<std::string> gaps;
  const auto add = [&](double bytes, double beside, fmt::format_string<std::string> sentence) {
    constexpr double LeastShare = 0.05;
    if (bytes >= 1 && bytes > LeastShare * beside)
      gaps.push_back(fmt::format(sentence, "~" + bytesText(bytes)));
  };
  const auto &[atL1, atL2, atDram, tiles, overfetch, forWrites, ofAtomics] = flow;
  add(tiles.reads + tiles.writes, 0, "Bulk copies move {} between L2 and shared memory, past L1.");
  const double servedByL1 = atL1.reads - (atL2.reads - tiles.reads);
  add(servedByL1, atL1.reads, "L1 serves {} of the reads itself.");
  add(-servedByL1, atL1.reads,
      "L1 fetches {} more than it delivers, as a miss brings more than was asked for.");
  const double servedByL2 = atL2.reads - (atDram.reads - overfetch - forWrites);
  add(servedByL2, atL2.reads, "L2 serves {} of the reads without DRAM.");
  add(overfetch, atDram.reads,
      "{} of DRAM's reads are overfetched: sectors that come along with a miss, and that nothing "
      "asks for.");
  add(-servedByL2, atDram.reads,
      "{} of DRAM's reads come along with a miss, and are evicted before they are used.");
  add(forWrites, atDram.reads,
      "{} of DRAM's reads are for writes: atomics, and sectors that a store fills only in part.");
  add(atL1.writes + ofAtomics - (atL2.writes - tiles.writes), atL1.writes,
      "{} of the writes merge in L1.");
  add(ofAtomics, atL1.writes,
      "L2 gets {} more than is written, as atomics on one word go there one by one.");
  add(-ofAtomics, atL1.writes,
      "L2's figure leaves out {}, as this GPU counts a line of atomics as one transaction.");
  add(atL2.writes - atDram.writes, atL2.writes,
      "{} of the writes do not reach DRAM: they merge in L2, or are still there when the kernel "
      "ends.");
  return gaps;
}

} // namespace

void writeFlow(JsonWriter &json, const LaunchResult &launch) {
  const Flow flow = flowOf(launch);
  json.texts("hits", {rateText(launch.caches.l1HitRate), rateText(launch.caches.l2HitRate)});
  json.objects("flows", std::array{flow.atL1, flow.atL2, flow.atDram}, [&](const Pipe &pipe) {
    for (const auto &[key, bytes] : {std::pair{"reads", pipe.reads}, {"writes", pipe.writes}})
      json.attribute(key, llvm::json::Array{std::round(bytes),
                                            (pipe.isEstimated ? "~" : "") + volumeText(bytes)});
  });
  json.texts("flow_gaps", gapsOf(flow, launch));
}

} // namespace warplint
