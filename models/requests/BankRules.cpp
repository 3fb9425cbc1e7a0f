#include "models/requests/RequestRules.h"

#include "models/requests/LaneGroups.h"

namespace warplint {
namespace {

enum class SameWord : uint8_t { Shared, Serialized };

// A wide access is aligned, so its lanes collide in all of their banks or in none.
unsigned busiestBank(const LaneAddresses &lanes, LaneMask mask, SameWord sameWord,
                     const BankLayout &layout = {}) {
  std::array<unsigned, BankCount> turns = {};
  std::array<uint64_t, BankCount> lastRow = {};
  for (const uint64_t address : SortedAddresses(lanes, mask)) {
    const unsigned bank = layout.bankOf(address);
    const uint64_t row = address / layout.rowBytes;
    turns[bank] +=
        sameWord == SameWord::Serialized || turns[bank] == 0 || row != lastRow[bank] ? 1 : 0;
    lastRow[bank] = row;
  }
  return std::ranges::max(turns);
}

bool lanesPairUp(const LaneAddresses &lanes, unsigned distance) {
  bool paired = true;
  forEachBit(lanes.active, [&](unsigned lane) {
    const unsigned partner = lane ^ distance;
    paired &= (lanes.active >> partner & 1) == 0 || lanes.address[partner] == lanes.address[lane];
  });
  return paired;
}

// A compare-and-swap takes this many, as the float atomics of edges.cu show.
constexpr unsigned SwapWavefronts = 2;

// Each round reads and then swaps, phase by phase. One lane of each bank succeeds, unless an
// earlier phase has changed its word. A read of one word for all is a single wavefront.
unsigned retryWavefronts(const LaneAddresses &lanes, unsigned phaseLanes) {
  unsigned wavefronts = 0;
  std::vector<uint64_t> swapped;
  for (LaneMask waiting = lanes.active; waiting != 0; swapped.clear()) {
    const LaneMask contending = waiting;
    unsigned reads = 0;
    forEachGroup(contending, phaseLanes, [&](LaneMask phase) {
      reads += busiestBank(lanes, phase, SameWord::Shared);
      wavefronts += SwapWavefronts;
      uint32_t servedBanks = 0;
      forEachBit(phase, [&](unsigned lane) {
        const uint32_t bank = 1U << lanes.address[lane] / BankBytes % BankCount;
        if ((servedBanks & bank) == 0 && std::ranges::count(swapped, lanes.address[lane]) == 0) {
          waiting &= ~(1U << lane);
          swapped.push_back(lanes.address[lane]);
        }
        servedBanks |= bank;
      });
    });
    wavefronts += swapped.size() == 1 ? busiestBank(lanes, contending, SameWord::Shared) : reads;
  }
  return wavefronts;
}

// Each step broadcasts one word, and serves one lane of every other bank.
unsigned halfWarpSteps(const LaneAddresses &lanes, LaneMask waiting, Operation operation,
                       const BankLayout &layout) {
  if (operation == Operation::Store)
    return busiestBank(lanes, waiting, SameWord::Shared, layout);
  unsigned steps = 0;
  for (; waiting != 0; ++steps) {
    const uint64_t broadcast = lanes.address[std::countr_zero(waiting)] / BankBytes;
    uint32_t servedBanks = 0;
    forEachBit(waiting, [&](unsigned lane) {
      const uint32_t bank = 1U << layout.bankOf(lanes.address[lane]);
      if ((servedBanks & bank) == 0 || lanes.address[lane] / BankBytes == broadcast)
        waiting &= ~(1U << lane);
      servedBanks |= bank;
    });
  }
  return steps;
}

// A wide access is split into words, each a request of its own.
RequestCost halfWarpCost(const Access &access, const LaneAddresses &lanes,
                         const BankLayout &layout) {
  const auto words = static_cast<double>(ceilDiv(access.bytes, BankBytes));
  RequestCost cost{.requests = 1};
  forEachGroup(lanes.active, HalfWarp, [&](LaneMask half) {
    cost.transactions += words * halfWarpSteps(lanes, half, access.operation, layout);
    cost.ideal += words;
  });
  cost.conflicts = cost.transactions - cost.ideal;
  return cost;
}

} // namespace

BankLayout bankLayoutOf(const Access &access, const RequestRules &rules) {
  if (rules.banks == Banks::HalfWarp)
    return {HalfWarp, BankBytes, HalfWarp * BankBytes, HalfWarp};
  if (rules.banks == Banks::Kepler)
    return {BankCount, rules.hasEightByteBanks ? 2 * BankBytes : BankBytes, 2 * LineBytes,
            std::min(WarpSize, 2 * LineBytes / access.bytes)};
  return {.phaseLanes = lanesPerPhase(access.bytes)};
}

RequestCost sharedCost(const Access &access, const LaneAddresses &lanes,
                       const RequestRules &rules) {
  const BankLayout layout = bankLayoutOf(access, rules);
  if (rules.banks == Banks::HalfWarp)
    return halfWarpCost(access, lanes, layout);
  const bool isPlain = access.isOrdinary();
  const SameWord sameWord =
      access.operation == Operation::Atomic && isPlain ? SameWord::Serialized : SameWord::Shared;
  const bool retries = access.atomic().collisions == Collisions::Retry;
  const bool mayMerge = rules.banks == Banks::PairedLanes && access.operation == Operation::Load &&
                        isPlain && layout.phaseLanes < WarpSize &&
                        (lanesPairUp(lanes, 1) || lanesPairUp(lanes, 2));
  const unsigned extraTurn = rules.banks == Banks::Fermi && access.bytes == 16 ? 1 : 0;
  RequestCost cost{.requests = 1};
  forEachGroup(lanes.active, mayMerge ? 2 * layout.phaseLanes : layout.phaseLanes,
               [&](LaneMask group) {
                 if (mayMerge && busiestBank(lanes, group, sameWord) == 1) {
                   cost.transactions += 1;
                   return;
                 }
                 forEachGroup(group, layout.phaseLanes, [&](LaneMask phase) {
                   cost.transactions += busiestBank(lanes, phase, sameWord, layout) + extraTurn;
                   // Atomics on one word wait for each other, but no layout would fix that.
                   cost.conflicts += busiestBank(lanes, phase, SameWord::Shared, layout) - 1;
                 });
               });
  if (retries)
    cost.transactions = retryWavefronts(lanes, layout.phaseLanes);
  cost.ideal =
      std::min(cost.transactions, packedUnits(lanes.active, access.bytes, layout.rowBytes) *
                                      (retries ? 1 + SwapWavefronts : 1 + extraTurn));
  if (access.is<payload::AsyncCopy>())
    cost.transactions = asyncCopyWavefronts(access, lanes);
  return cost;
}

double asyncCopyWavefronts(const Access &access, const LaneAddresses &lanes) {
  unsigned wavefronts = 0;
  forEachGroup(lanes.active, lanesPerPhase(access.bytes), [&](LaneMask phase) {
    wavefronts += busiestBank(lanes, phase, SameWord::Serialized);
  });
  return wavefronts;
}

} // namespace warplint
