// small-launch: the grid leaves SMs idle. That costs a long launch time, and a profiler's rates for
// a short one cannot be trusted.
#include "models/Figures.h"
#include "rules/Rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warplint {
namespace {

// In launch overheads. The last step of a reduction is meant to be small, and stays below both.
constexpr double Noticeable = 4;
constexpr double Long = 40;
// Below this, waiting rules the kernel, and our times for that are too rough to promise a gain.
constexpr double LeastGainOfSplitting = 0.25;

// The same work in a block for each SM, so that each thread has less of it.
void spreadOver(double sms, LaunchDemand &work) {
  const double growth = sms / work.blocks;
  work.blocks = sms;
  work.warps *= growth;
  work.busiestSmShare = 1 / sms;
  work.chainCycles /= growth;
  for (Demand &demand : work.accesses)
    demand.waitNanoseconds /= growth;
}

bool sharesOutItsLoop(const Kernel &kernel) {
  return std::ranges::any_of(kernel.loops, [](const Loop &loop) {
    return loop.variable && loop.variable->next.dependsOn(source::Shape);
  });
}

// The same threads in blocks of a half, a quarter and so on, until every SM has one.
uint64_t partsOfBlock(const Launch &launch, unsigned sms) {
  uint64_t parts = 1;
  while (volumeOf(launch.grid) * parts < sms && launch.warpsPerBlock() % (2 * parts) == 0)
    parts *= 2;
  return parts;
}

// That spreads what the SMs' pipes do, but each thread waits as long as before.
void splitBlocks(double parts, double sms, LaunchDemand &work) {
  work.blocks *= parts;
  work.busiestSmShare = std::ceil(work.blocks / sms) / work.blocks;
}

// A loop that strides by the block or the grid takes any number of blocks. Other kernels can have
// smaller blocks, where that helps. If not, only a new algorithm can, which may not exist.
void advise(const RuleInput &input, Proposal &proposal) {
  const unsigned sms = input.gpu.multiprocessors;
  proposal.remedied = [sms](const Subject &, LaunchDemand &work) { spreadOver(sms, work); };
  if (sharesOutItsLoop(input.kernel)) {
    proposal.remedy = fmt::format("divide the work among at least {} blocks", sms);
    return;
  }
  const uint64_t parts = partsOfBlock(input.launch, sms);
  const auto split = [parts, sms](const Subject &, LaunchDemand &work) {
    splitBlocks(static_cast<double>(parts), sms, work);
  };
  LaunchDemand work = input.prediction.caches.demand;
  split({}, work);
  if (input.gainIfItTakes(durationOf(work, input.gpu).nanoseconds) >= LeastGainOfSplitting) {
    proposal.remedy = fmt::format("launch {} times the blocks, of {} threads each", parts,
                                  WarpSize * input.launch.warpsPerBlock() / parts);
    proposal.remedied = split;
  } else {
    proposal.remedy = "divide each thread's work among several, if it can be divided";
    proposal.severity = Severity::Remark;
  }
}

std::vector<Proposal> check(const RuleInput &input) {
  const uint64_t blocks = volumeOf(input.launch.grid);
  const unsigned sms = input.gpu.multiprocessors;
  if (blocks >= sms || input.launch.gridOrigin == Origin::Assumed)
    return {};
  const std::string size =
      fmt::format("{} of {}, for {} SMs", counted(static_cast<double>(blocks), "blocks"),
                  counted(static_cast<double>(input.launch.warpsPerBlock()), "warps"), sms);
  const Duration &duration = input.prediction.caches.duration;
  const double overhead = input.gpu.calibration.time.launchOverhead;
  if (duration.workNanoseconds >= Noticeable * overhead) {
    const bool warns = 2 * blocks < sms && duration.workNanoseconds >= Long * overhead;
    Proposal proposal{
        .problem = fmt::format("launch leaves {} of the GPU idle for {} ({})",
                               percentText(100.0 * static_cast<double>(sms - blocks) / sms),
                               timeText(duration.nanoseconds), size),
        .cause = input.gpu.hasNsightCompute() ? "a block runs on one SM"
                                              : "a block runs on one SM, and nvprof samples "
                                                "only some, so its rates will be erratic too",
        .remedy = {},
        .severity = warns ? Severity::Warning : Severity::Remark};
    advise(input, proposal);
    return {proposal};
  }
  return {{.problem = fmt::format("launch of '{}' is too small to fill the GPU ({})",
                                  input.kernel.name, size),
           .cause =
               input.gpu.hasNsightCompute()
                   ? "background traffic outweighs its own, so the profiler's rates will be erratic"
                   : "nvprof samples only some units, over several passes, so its rates will be "
                     "erratic",
           .remedy = fmt::format("launch at least {} blocks before you measure", sms),
           .severity = Severity::Remark}};
}

} // namespace

const Rule SmallLaunch = {"small-launch", "a launch leaves most of the GPU idle", check};

} // namespace warplint
