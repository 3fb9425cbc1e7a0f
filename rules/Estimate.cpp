#include "rules/Subject.h"

#include "models/base/Assert.h"
#include "rules/Remedy.h"

namespace warplint {

void Estimate::forEachDemand(const std::function<void(Demand &)> &change) {
  for (const SourceAccess *source : subject.sources)
    for (const size_t copy : source->copies) {
      WARPLINT_ASSERT(copy < launch.accesses.size());
      change(launch.accesses[copy]);
    }
}

void Estimate::scale(std::initializer_list<double Demand::*> demands, double factor) {
  for (double Demand::*const demand : demands)
    forEachDemand([&](Demand &part) { part.*demand *= factor; });
}

void Estimate::limit(double Demand::*demand, double most) {
  double sum = 0;
  forEachDemand([&](const Demand &part) { sum += part.*demand; });
  if (sum > std::max(0.0, most))
    scale({demand}, std::max(0.0, most) / sum);
}

void Estimate::packTightly() {
  const RequestCost &cost = subject.total.cost;
  const Traffic &traffic = subject.total.traffic;
  WARPLINT_ASSERT(cost.requests > 0);
  // Packed, the bytes fill whole sectors and lines, but each request still takes one of each.
  const double askedBytes = cost.lanes * subject.access->bytes;
  const double sectors = std::max(cost.requests, askedBytes / SectorBytes);
  const double lines = std::max(cost.requests, askedBytes / LineBytes);
  // Whatever the pattern, lanes that share an element keep doing so.
  const double share = std::min(cost.ideal / cost.transactions, lines / cost.lines);
  forEachDemand([&](Demand &demand) {
    demand.l1Cycles *= share;
    demand.l2PartialWrites *= askedBytes < cost.requests * SectorBytes ? share : 0;
  });
  limit(&Demand::instructions, cost.instructions);
  limit(&Demand::l2Sectors, sectors);
  limit(&Demand::l2Lines, lines);
  // DRAM is spared what no lane reads, and what completes partly written sectors.
  limit(&Demand::dramBytes,
        std::min(sectors * SectorBytes, traffic.dramReadBytes + traffic.dramWriteBytes -
                                            traffic.unusedBytes - traffic.fillBytes));
}

void Estimate::removeConflicts() {
  const RequestCost &cost = subject.total.cost;
  limit(&Demand::l1Cycles, cost.transactions - cost.conflicts);
  limit(&Demand::instructions, cost.transactions - cost.conflicts);
}

namespace {

// A warp waits for the slowest of its loop's loads, and no tile serves one whose lanes lie apart,
// or that reads each sector once.
bool waitsForOthers(const Subject &subject, const RuleInput &input) {
  const std::vector<size_t> nest = input.kernel.loopsAroundAccess(subject.sources[0]->copies[0]);
  return std::ranges::any_of(input.prediction.accesses, [&](const SourceAccess &source) {
    const Access &other = input.accessOf(source);
    const RequestCost &cost = source.total.cost;
    return other.space == Space::Global && !other.writes() && cost.requests > 0 &&
           !doTheSame(other, *subject.access) &&
           (cost.transactions > 4 * cost.ideal ||
            Subject{&other, {}, source.total}.readsOfEachSector() < 2) &&
           input.kernel.loopsAroundAccess(source.copies[0]) == nest;
  });
}

} // namespace

namespace remedy {

// The neighbouring warp uses the rest of the sector, so DRAM sees no more traffic for it.
void AlignRows::estimate(Estimate &work) {
  const std::vector<Demand> before = work.launch.accesses;
  work.packTightly();
  for (const SourceAccess *source : work.subject.sources)
    for (const size_t copy : source->copies)
      if (before[copy].l2Sectors > 0)
        work.launch.accesses[copy].dramBytes = before[copy].dramBytes;
}

void WidenAccesses::estimate(Estimate &work) {
  work.scale({&Demand::instructions, &Demand::l1Cycles, &Demand::l2Lines, &Demand::waitNanoseconds},
             1.0 / Elements);
  // With a thread for each element, the grid shrinks. With a loop, that does.
  if (LaunchDemand &launch = work.launch; launch.waves >= Elements) {
    launch.blocks /= Elements;
    launch.warps /= Elements;
    launch.waves = std::ceil(launch.waves / Elements);
  }
}

// After a reduction one lane of those that waited is left and, in global memory, one update of each
// line for each block.
void ReduceFirst::estimate(Estimate &work) {
  const Subject &atomics = work.subject;
  const double ofLines = atomics.access->space == Space::Global
                             ? work.launch.blocks / atomics.total.traffic.writesPerLine
                             : 1;
  work.scale({&Demand::l1Cycles, &Demand::l2Atomics, &Demand::l2PartialWrites, &Demand::l2Lines,
              &Demand::hottestLineNanoseconds},
             std::min(1 / atomics.waitingLanes(), ofLines));
  work.scale({&Demand::replayNanoseconds}, 1 / atomics.waitingLanes());
}

// Of the sectors read from L2, those that L1 had evicted would hit.
void TileForL1::estimate(Estimate &work) {
  const Traffic &traffic = work.subject.total.traffic;
  work.scale({&Demand::l2Sectors, &Demand::l2Lines},
             std::max(0.0, 1 - traffic.evictedSectors / traffic.l2Reads));
}

void FillSectors::estimate(Estimate &work) {
  work.limit(&Demand::dramBytes, work.subject.total.traffic.dramWriteBytes);
  work.limit(&Demand::l2PartialWrites, 0);
}

void StoreSideBySide::estimate(Estimate &work) {
  work.limit(&Demand::dramBytes,
             work.subject.total.traffic.dramReadBytes - work.subject.total.traffic.unusedBytes);
}

// As in shared memory, with a column for each thread.
void KeepOnChip::estimate(Estimate &work) {
  work.forEachDemand([](Demand &demand) {
    demand = {.instructions = demand.instructions, .l1Cycles = demand.instructions};
  });
}

void LeaveConstantMemory::estimate(Estimate &work) {
  work.limit(&Demand::l1Cycles, work.subject.total.cost.requests);
  work.limit(&Demand::replayNanoseconds, 0);
}

void TileForL2::estimate(Estimate &work) {
  work.limit(&Demand::dramBytes,
             work.subject.total.traffic.dramReadBytes - work.subject.total.traffic.refetchBytes);
}

// A read of shared memory costs a cycle as a hit in L1 does, but never waits for L2. As a tile's
// alignment is known, reads that all lanes share fuse, and a cycle serves 8 bytes.
void StageInShared::estimate(Estimate &work) {
  const double sectors = work.subject.total.traffic.blockBytes / SectorBytes;
  work.limit(&Demand::l2Sectors, sectors);
  const double lines = sectors * SectorBytes / LineBytes;
  work.limit(&Demand::l2Lines, lines);
  const RequestCost &cost = work.subject.total.cost;
  const bool isBroadcast = cost.bytesMoved < 1.5 * SectorBytes * cost.requests;
  const double cyclesPerRead = isBroadcast ? std::min(1.0, work.subject.access->bytes / 8.0) : 1;
  // Filling the tile takes a cycle to load each line, and another to store it.
  work.limit(&Demand::l1Cycles, cyclesPerRead * cost.instructions + 2 * lines);
  if (waitsForOthers(work.subject, work.input))
    return;
  work.forEachDemand([&](Demand &demand) {
    const double forMisses = std::max(0.0, demand.waitNanoseconds - demand.waitIfAllHit);
    demand.waitNanoseconds -= forMisses * (1 - 1 / work.subject.readsOfEachSector());
  });
}

// With a warp for each chunk there are 32 times the blocks. They reach every SM, and each warp has
// a 32nd of the loads to wait for.
void WarpPerChunk::growLaunch(const RuleInput &input, LaunchDemand &work) {
  const double sms = input.gpu.multiprocessors;
  const auto blocksPerSm = static_cast<double>(input.prediction.caches.occupancy.blocksPerSm);
  work.blocks *= WarpSize;
  work.warps *= WarpSize;
  work.waves = std::ceil(work.blocks / sms / blocksPerSm);
  work.sms = sms;
  work.chainCycles /= WarpSize;
  for (Demand &demand : work.accesses)
    demand.waitNanoseconds *= work.waves / WarpSize;
}

// The same work in a block for each SM, so that each thread has less of it.
void DivideWork::estimate(Estimate &work) {
  LaunchDemand &launch = work.launch;
  launch.sms = work.input.gpu.multiprocessors;
  const double growth = launch.sms / std::exchange(launch.blocks, launch.sms);
  launch.warps *= growth;
  launch.chainCycles /= growth;
  for (Demand &demand : launch.accesses)
    demand.waitNanoseconds /= growth;
}

// Full warps do the same work in fewer instructions, and the average warp has as much less to wait
// for.
void GroupLikeWork::estimate(Estimate &work) {
  LaunchDemand &launch = work.launch;
  const double share = ratio(launch.needed.arithmetic, launch.arithmetic);
  launch.arithmetic = launch.needed.arithmetic;
  launch.pipes = launch.needed.pipes;
  launch.chainCycles *= share;
  for (Demand &demand : launch.accesses) {
    demand.instructions *= share;
    demand.waitIfAllHit *= share;
    demand.waitNanoseconds *= share;
  }
}

// That spreads what the SMs' pipes do, but each thread waits as long as before.
void SplitBlocks::estimate(Estimate &work) const {
  work.launch.blocks *= static_cast<double>(parts);
  work.launch.sms = work.input.gpu.multiprocessors;
}

} // namespace remedy
} // namespace warplint
