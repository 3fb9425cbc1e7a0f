// uncoalesced-access: the lanes of a warp touch far more sectors than their bytes would fill.
#include "models/Figures.h"
#include "models/expr/LinearForm.h"
#include "rules/Cause.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warplint {
namespace {

// Below the second ratio, sectors that the thread's other accesses use up come from L1 and cost no
// time: float3 is copied as fast as float4.
constexpr double WastefulRatio = 2;
constexpr double AlwaysWastefulRatio = 4;

bool sharesSectorsWithNeighbour(const RuleInput &input, const Access &access) {
  Rewriter withArguments([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
    if (node.op() != Op::Parameter || input.kernel.parameters[node.index()].isPointer)
      return std::nullopt;
    return constant(input.launch.arguments[node.index()].value(), node.type());
  });
  const LinearForm address = linearize(withArguments(access.address), Overflow::Ignored);
  return std::ranges::any_of(input.kernel.accesses, [&](const Access &other) {
    if (other.base != access.base || other.operation != access.operation)
      return false;
    const LinearForm form = linearize(withArguments(other.address), Overflow::Ignored);
    return form.variablePart() == address.variablePart() && form.offset != address.offset &&
           std::abs(form.offset - address.offset) < SectorBytes;
  });
}

// Lanes lie as far apart as a scale factor puts them, and no other order of threads brings them
// closer.
bool resamples(const Access &access, const Cause &cause) {
  return cause.layout != Layout::SwappedAxes && cause.layout != Layout::NarrowBlock &&
         std::ranges::any_of(nodesOf(access.address, Op::FloatToInt),
                             [](const Expr &place) { return place.dependsOn(source::ThreadX); });
}

// Atomics on one address add transactions too, but that is contention, which no layout fixes.
bool isWasteful(const RequestCost &cost) {
  const double transactions = cost.transactions - cost.conflicts;
  return transactions >= WastefulRatio * cost.ideal &&
         cost.bytesMoved > WastefulRatio * SectorBytes * cost.requests;
}

std::vector<Proposal> check(const RuleInput &input) {
  const auto causeOf = [&](const Access &access,
                           const SourceAccess &source) -> std::optional<std::string> {
    if (access.space != Space::Global || source.total.dependsOnData ||
        !isWasteful(source.total.cost))
      return std::nullopt;
    const Cause cause = globalCauseOf(input, source);
    return cause.layout > Layout::IdleLanes ? std::optional(cause.text) : std::nullopt;
  };
  std::vector<Proposal> proposals;
  for (const Subject &subject : input.subjects(causeOf)) {
    const RequestCost &cost = subject.total.cost;
    const Cause cause = globalCauseOf(input, *subject.sources[0]);
    const bool isHarmless = input.gpu.reusesSectorsInL1() &&
                            cost.transactions < AlwaysWastefulRatio * cost.ideal &&
                            sharesSectorsWithNeighbour(input, *subject.access);
    proposals.push_back(
        {subject,
         fmt::format("{} is uncoalesced ({})", subject.name(),
                     actualAndIdeal(cost, Space::Global, input.gpu)),
         cause.text, cause.remedy, packTightly,
         isHarmless || resamples(*subject.access, cause) ? Severity::Remark : Severity::Warning,
         cause.layout == Layout::SwappedAxes   ? Repair::SwapAxes
         : cause.layout == Layout::NarrowBlock ? Repair::WidenBlock
                                               : Repair::None});
  }
  return proposals;
}

// With a warp for each chunk there are 32 times the blocks. They reach every SM, and each warp has
// a 32nd of the loads to wait for.
void launchWarpPerChunk(const RuleInput &input, LaunchDemand &work) {
  const double sms = input.gpu.multiprocessors;
  const auto blocksPerSm = static_cast<double>(input.prediction.caches.occupancy.blocksPerSm);
  work.blocks *= WarpSize;
  work.warps *= WarpSize;
  work.waves = std::ceil(work.blocks / sms / blocksPerSm);
  work.busiestSmShare = std::ceil(work.blocks / sms) / work.blocks;
  work.chainCycles /= WarpSize;
  for (Demand &demand : work.accesses)
    demand.waitNanoseconds *= work.waves / WarpSize;
}

// A few blocks cannot hide the misses of whole lines: sharing chunks among their own warps was
// measured to be slower. More blocks would speed up any such launch, so they earn no warning.
void adviseMoreWarps(std::vector<Proposal> &proposals, const RuleInput &input) {
  if (volumeOf(input.launch.grid) >= input.gpu.multiprocessors)
    return;
  const auto hasChunks = [&](const Proposal &proposal) {
    return globalCauseOf(input, *proposal.subject.sources[0]).layout == Layout::ChunkPerThread;
  };
  LaunchDemand work = input.prediction.caches.demand;
  for (const Proposal &proposal : proposals)
    if (hasChunks(proposal))
      packTightly(proposal.subject, work);
  launchWarpPerChunk(input, work);
  const double gain = input.gainIfItTakes(durationOf(work, input.gpu).nanoseconds);
  for (Proposal &proposal : proposals)
    if (proposal.severity == Severity::Warning && hasChunks(proposal) && gain > proposal.gain) {
      proposal.remedy = "launch a warp for each chunk, with threadIdx.x on consecutive elements";
      proposal.gain = gain;
    }
}

} // namespace

const Rule UncoalescedAccess = {.name = "uncoalesced-access",
                                .summary = "a warp touches far more global memory than it uses",
                                .check = check,
                                .refine = adviseMoreWarps};

} // namespace warplint
