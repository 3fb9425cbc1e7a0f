#include "models/caches/Schedule.h"

#include "models/expr/LinearForm.h"

#include <bit>

namespace warplint {
namespace {

// How many loads must return, one after the other, before this address is known.
unsigned indirections(const Expr &address) {
  constexpr size_t MostCounted = 4;
  return address.dependsOn(source::Data) ? std::min(MostCounted, dataNodesOf(address).size()) : 0;
}

// Known indices that keep a warp's lanes together are taken to be in order.
bool looksRandom(const Expr &address, const RequestCost &cost, bool isExecuted) {
  return address.dependsOn(source::Data | source::Random) ||
         (address.dependsOn(isExecuted ? source::Stored | source::Opaque : source::Stored) &&
          isScattered(cost));
}

bool followsEarlierLoad(const Access &access, size_t loops) {
  if (!access.writes() && access.guard.dependsOn(source::Data))
    return true;
  return loops > 0 && access.address.dependsOn(source::Data) &&
         std::ranges::any_of(nodesOf(access.address, Op::DataRecurrence),
                             [&](const Expr &value) { return value.variesWithLoop(loops - 1); });
}

struct BodySummary {
  unsigned loads = 0;
  unsigned loadedBytes = 0;
  bool isStraight = true;
  bool stores = false;
  bool mayBeHeld = false;
  bool chases = false; // a load waits for a test on data, or for the iteration before

  // Whether the next iteration's loads can move above this one's end.
  bool overlaps(const ScheduleCalibration &calibration) const {
    return isStraight && !chases && !(stores && mayBeHeld) &&
           loadedBytes <= calibration.bytesInFlight / 2;
  }

  // As many as there are registers for. Loops are unrolled by powers of two, and one with a
  // single load twice as far (`sumAlone`).
  unsigned iterationsAtOnce(const ScheduleCalibration &calibration) const {
    return std::bit_floor(std::min(calibration.mostIterationsAtOnce * (loads == 1 ? 2 : 1),
                                   calibration.bytesInFlight / std::max(1U, loadedBytes)));
  }
};

// The stores that a later load may not move above. The compiler can tell two addresses apart only
// if they differ by a constant, or if the load is read-only.
class PendingStores {
public:
  void add(const Access &store) {
    if (store.space == Space::Global)
      bases.insert(baseOf(store));
    stackBytes += store.space == Space::Local ? store.bytes : 0;
  }

  // Other warps get their turn while one fills an array on its stack.
  bool filledStackFor(const Access &load, const ScheduleCalibration &calibration) const {
    return load.space == Space::Local && stackBytes > calibration.bytesInFlight;
  }

  bool holdBack(const BoundAccess &load, const Access &asWritten) const {
    return mayBeHeld(load.access) && bases.size() > bases.count(baseOf(asWritten));
  }

  static bool mayBeHeld(const Access &load) {
    return load.space == Space::Global && load.hint != CacheHint::ReadOnly;
  }

private:
  // As it is written, since the compiler knows nothing of the launch.
  static Expr::Fingerprint baseOf(const Access &access) {
    return linearize(access.address, Overflow::Ignored).variablePart();
  }

  std::set<Expr::Fingerprint> bases;
  unsigned stackBytes = 0;
};

// A load starts a new batch if a store may alias it, if its address needs a load of this batch, if
// no registers are left for it, if a branch before it has stored what it loaded, or if it reads a
// stack that this batch has filled. So does the first access after a barrier or a loop.
BodySummary markBatches(const BoundKernel &bound, const std::vector<Step> &body,
                        Schedule &schedule) {
  BodySummary summary;
  std::optional<PendingStores> batch;
  unsigned depth = 0;
  unsigned bytesInFlight = 0;
  std::optional<Expr> storingUnder; // the guard of the batch's last store
  for (const Step &step : body) {
    if (step.kind != Step::Kind::Access) {
      schedule.hasBarrier |= step.kind == Step::Kind::Barrier;
      summary.isStraight = false;
      batch.reset();
      continue;
    }
    const BoundAccess &member = bound.accesses[step.index];
    const Access &access = member.access;
    if (access.writes())
      storingUnder = access.guard;
    if (!schedule.reachesL1[step.index])
      continue;
    const Access &written = bound.kernel.accesses[step.index];
    const bool followsBranch =
        storingUnder && !storingUnder->is(1) && *storingUnder != access.guard;
    const unsigned accessDepth =
        indirections(member.data.known.empty() ? access.address : written.address);
    // A copy to shared memory needs no register, and nothing waits for it before a barrier.
    const bool isCopy = access.is<payload::AsyncCopy>() || access.is<payload::BulkCopy>();
    const unsigned loaded = access.writes() || isCopy ? 0 : access.bytes;
    const auto mustWait = [&](const PendingStores &stores) {
      return stores.holdBack(member, written) || accessDepth > depth || followsBranch ||
             stores.filledStackFor(access, bound.gpu.calibration.schedule) ||
             bytesInFlight + loaded > bound.gpu.calibration.schedule.bytesInFlight;
    };
    if (!batch || (loaded > 0 && mustWait(*batch))) {
      schedule.startsBatch[step.index] = true;
      batch = PendingStores();
      bytesInFlight = 0;
      storingUnder.reset();
      depth = std::max(depth, accessDepth);
    }
    if (access.writes())
      batch->add(written);
    summary.chases |= followsEarlierLoad(written, member.loops.size());
    summary.stores |= access.writes() && access.space == Space::Global;
    summary.mayBeHeld |= !access.writes() && PendingStores::mayBeHeld(access);
    bytesInFlight += loaded;
    summary.loads += loaded > 0 ? 1 : 0;
    summary.loadedBytes += loaded;
  }
  return summary;
}

std::optional<double> executedTrips(size_t loop, const BoundKernel &bound,
                                    const ExecutedLaunch *executed) {
  if (executed == nullptr)
    return std::nullopt;
  const auto [before, header] = bound.kernel.code.loops[loop];
  const std::optional<BlockVisits> &entries = executed->observation.visits[before];
  const std::optional<BlockVisits> &iterations = executed->observation.visits[header];
  return entries && iterations
             ? std::optional(std::max(1.0, ratio(iterations->byWarps, entries->byWarps)))
             : std::nullopt;
}

} // namespace

Schedule::Schedule(const BoundKernel &bound, const std::vector<AccessPrediction> &requests,
                   const ExecutedLaunch *executed)
    : requests(requests), executed(executed), loops(bound.loops.size()), reachesL1(requests.size()),
      startsBatch(requests.size()), isRandom(requests.size()) {
  for (size_t index = 0; index < requests.size(); ++index) {
    reachesL1[index] =
        bound.accesses[index].access.passesL1() && requests[index].cost.instructions > 0;
    isRandom[index] = looksRandom(bound.accesses[index].access.address, requests[index].cost,
                                  executed != nullptr && executed->hasCounted(index));
    for (const size_t loop : bound.accesses[index].loops)
      loops[loop].reachesL1 |= reachesL1[index];
  }
  markBatches(bound, bound.kernel.body, *this);
  std::vector<std::vector<size_t>> nests = bound.kernel.loopsAround(Step::Kind::Loop);
  for (size_t index = 0; index < loops.size(); ++index) {
    const Loop &loop = bound.kernel.loops[index];
    const BodySummary body = markBatches(bound, loop.body, *this);
    if (!loops[index].reachesL1)
      continue;
    const ScheduleCalibration &calibration = bound.gpu.calibration.schedule;
    if (loop.isUnrolledByFour && body.overlaps(calibration))
      loops[index].iterationsAtOnce = body.iterationsAtOnce(calibration);
    if (const std::optional<double> trips = executedTrips(index, bound, executed)) {
      loops[index].trips = *trips;
      continue;
    }
    const double entries = countExecutions(bound.domainOf(nests[index], bound.loops[index].guard));
    nests[index].push_back(index);
    loops[index].trips = std::max(
        1.0, countExecutions(bound.domainOf(nests[index], boolean(true))) / std::max(1.0, entries));
  }
}

} // namespace warplint
