// Puts what running a launch has shown in place of the closed form's guesses.
#include "models/execution/Observation.h"

#include "models/base/Fields.h"
#include "models/requests/RequestModel.h"

namespace warplint {
namespace {

// Its lanes may end a loop apart, which nvcc's unrolling puts out of step.
bool mayBeOutOfStep(const BoundKernel &bound, const BoundAccess &member) {
  if (member.loops.empty())
    return false;
  const Loop &loop = bound.kernel.loops[member.loops.back()];
  return loop.isUnrolledByFour && loop.continues.dependsOn(source::Thread);
}

AccessPrediction predictionFrom(const ObservedAccess &seen, const Observation &observation,
                                const BoundKernel &bound, size_t index) {
  const BoundAccess &member = bound.accesses[index];
  const bool isWhole = observation.blocks == volumeOf(bound.launch.grid);
  AccessPrediction prediction{
      .basis = member.usesAssumedValue ? Basis::Assumed
               : isWhole               ? Basis::Exact
                                       : Basis::Estimated,
      .reasons = {{.why = isWhole ? Why::ExecutedWhole : Why::ExecutedSample,
                   .number = observation.blocks}},
      .path = bound.rules.pathOf(member.access),
      .hint = member.access.hint,
      .cost = seen.cost,
      .dependsOnData =
          seen.lanesMove && bound.kernel.accesses[index].address.dependsOn(source::Data),
      .usesContents = true,
      .example = seen.example};
  addRetriesOfOtherWarps(bound, member, prediction.cost);
  std::vector<Reason> doubts = {observation.doubt};
  if (seen.cost.instructions > 0) {
    doubts.push_back({mayBeOutOfStep(bound, member) ? Why::OutOfStep : Why::None});
    doubts.push_back(member.access.isImage() && member.texture.isFiltered ? Reason{Why::Filtered}
                                                                          : Reason());
    std::ranges::copy(doubtsAboutMachine(member.access, bound.rules, seen.example),
                      std::back_inserter(doubts));
  }
  for (const Reason &doubt : doubts)
    if (doubt) {
      prediction.basis = std::max(prediction.basis, Basis::Estimated);
      prediction.reasons.push_back(doubt);
    }
  return prediction;
}

// Of its innermost loop, against those that the closed form has taken.
std::optional<double> growthOfIterations(const Observation &observation, const BoundKernel &bound,
                                         const BoundAccess &member) {
  const std::optional<BlockVisits> visits =
      member.loops.empty()
          ? std::nullopt
          : observation.visits[bound.kernel.code.loops[member.loops.back()].header];
  const double taken = visits ? countExecutions(bound.domainOf(member.loops, boolean(true))) : 0;
  return visits && taken > 0 ? std::optional(visits->byWarps / taken) : std::nullopt;
}

bool isNeverReached(const Access &access, const Observation &observation, const KernelCode &code) {
  const std::optional<BlockVisits> visits =
      access.site && observation.blocks > 0
          ? observation.visits[code.siteBlocks[access.site->number]]
          : std::nullopt;
  return visits && visits->byWarps == 0;
}

} // namespace

std::vector<double> adopt(const Observation &observation, const BoundKernel &bound,
                          std::vector<AccessPrediction> &predictions) {
  const std::vector<bool> isOpen = openAccessesOf(bound, predictions);
  std::vector<double> growths(predictions.size(), 1);
  for (size_t index = 0; index < predictions.size(); ++index) {
    AccessPrediction &prediction = predictions[index];
    const BoundAccess &member = bound.accesses[index];
    if (member.access.isRestOfCall() &&
        isNeverReached(member.access, observation, bound.kernel.code))
      prediction = predictionFrom({}, observation, bound, index);
    if (!isOpen[index])
      continue;
    for (size_t parameter = 0; parameter < bound.launch.arguments.size(); ++parameter)
      if (const std::string &name = bound.kernel.parameters[parameter].name;
          observation.lackingContents.contains(name) && prediction.wantedContents.empty())
        prediction.wantedContents.insert(name);
    if (observation.blocks == 0) {
      if (observation.doubt)
        prediction.reasons.push_back(observation.doubt);
    } else if (const std::optional<ObservedAccess> &seen = observation.accesses[index]) {
      prediction = predictionFrom(*seen, observation, bound, index);
    } else if (const std::optional<double> growth = growthOfIterations(observation, bound, member);
               growth && std::erase_if(prediction.reasons, [](const Reason &reason) {
                           return reason.why == Why::LoopEndsOnData ||
                                  reason.why == Why::LoopEndsOnDataAlone ||
                                  reason.why == Why::Segments;
                         }) > 0) {
      growths[index] = *growth;
      addCounts(prediction.cost, std::exchange(prediction.cost, {}), *growth);
      if (std::optional<Bounds> &bounds = prediction.bounds)
        bounds = {bounds->best * *growth, bounds->worst * *growth};
      prediction.reasons.push_back({.why = Why::IterationsExecuted,
                                    .number = observation.blocks,
                                    .loop = member.loops.back()});
    }
  }
  return growths;
}

} // namespace warplint
