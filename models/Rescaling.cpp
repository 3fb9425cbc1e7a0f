#include "models/Prediction.h"

#include "models/base/Fields.h"

namespace warplint {
namespace {

// What the closed form has missed altogether stays as it was observed.
double rescaled(double changed, double closed, double executed) {
  return closed > 0 ? changed * executed / closed : changed + executed;
}

template <class Counts>
void rescale(Counts &changed, const Counts &closed, const Counts &executed) {
  if constexpr (std::is_same_v<Counts, double>)
    changed = rescaled(changed, closed, executed);
  else
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      (rescale(std::get<Index>(fieldsOf(changed)), std::get<Index>(fieldsOf(closed)),
               std::get<Index>(fieldsOf(executed))),
       ...);
    }(std::make_index_sequence<fieldCount<Counts>()>());
}

} // namespace

Rescaling Rescaling::ofFrequenciesAlone() const {
  Rescaling plain = *this;
  for (size_t index = 0; index < closed.accesses.size(); ++index) {
    const AccessPrediction &before = closed.accesses[index];
    if (before.cost.instructions == 0)
      continue;
    const double growth = executed.accesses[index].cost.instructions / before.cost.instructions;
    AccessPrediction &after = plain.executed.accesses[index];
    addCounts(after.cost = {}, before.cost, growth);
    addCounts(after.traffic = {}, before.traffic, growth);
    addCounts(plain.executed.caches.demand.accesses[index] = {},
              closed.caches.demand.accesses[index], growth);
  }
  return plain;
}

void Rescaling::applyTo(ModelResults &results, const Gpu &gpu) const {
  LaunchDemand &work = results.caches.demand;
  const LaunchDemand &before = closed.caches.demand;
  const LaunchDemand &after = executed.caches.demand;
  for (size_t index = 0; index < std::min(results.accesses.size(), closed.accesses.size());
       ++index) {
    AccessPrediction &access = results.accesses[index];
    rescale(access.cost, closed.accesses[index].cost, executed.accesses[index].cost);
    rescale(access.traffic, closed.accesses[index].traffic, executed.accesses[index].traffic);
    rescale(work.accesses[index], before.accesses[index], after.accesses[index]);
    if (access.basis == closed.accesses[index].basis)
      access.basis = executed.accesses[index].basis;
  }
  for (double LaunchDemand::*const count :
       {&LaunchDemand::arithmetic, &LaunchDemand::tensorCycles, &LaunchDemand::chainCycles,
        &LaunchDemand::movedDramBytes})
    rescale(work.*count, before.*count, after.*count);
  rescale(work.pipes, before.pipes, after.pipes);
  rescale(work.needed, before.needed, after.needed);
  work.longestBlockShare = std::min(1.0, after.longestBlockShare * after.blocks / work.blocks);
  results.caches.duration = durationOf(work, gpu);
}

} // namespace warplint
