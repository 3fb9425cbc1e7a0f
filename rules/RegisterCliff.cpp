// register-cliff: a few registers more than would fit keep another block off each SM.
#include "rules/Rule.h"

namespace warplint {
namespace {

// So many can mostly be had by ordering instructions in another way. More would be spilled.
constexpr unsigned MostSpared = 8;

std::vector<Finding> check(const RuleInput &input) {
  const Occupancy &occupancy = input.prediction.caches.occupancy;
  // An estimate cannot tell the sides of a cliff apart, and a kernel that spills has none to spare.
  if (!input.kernel.registers || input.kernel.spillBytes > 0 ||
      occupancy.limit != OccupancyLimit::Registers || input.launch.blockOrigin == Origin::Assumed)
    return {};
  const uint64_t blocks = occupancy.blocksPerSm + 1;
  const unsigned fitting = registersFor(blocks * input.launch.warpsPerBlock(), input.gpu);
  if (fitting + MostSpared < occupancy.registersPerThread)
    return {};
  const remedy::LimitRegisters remedy{fitting, blocks};
  // With fewer registers a thread keeps fewer loads in flight, which the prediction does not know.
  // Seven kernels that were timed on an H200 lost about as much by that as they gave up.
  const double slowdown = static_cast<double>(occupancy.registersPerThread) / fitting;
  const double gain = 1 - (1 - predictedGain(remedy, {}, input).value_or(0)) * slowdown;
  constexpr double WorthARemark = 0.02;
  if (gain < WorthARemark)
    return {};
  return {
      {.symptom = Symptom::RegisterCliff, .remedy = remedy, .gain = gain, .isGainPredicted = true}};
}

} // namespace

const Rule RegisterCliff = {"register-cliff", "a few registers cost a block on each SM", check};

} // namespace warplint
