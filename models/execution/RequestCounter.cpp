#include "models/execution/RequestCounter.h"

#include "models/base/Fields.h"

#include <bit>

namespace warplint {
namespace {

constexpr size_t MostTraced = 24'000;
constexpr uint64_t WorkOfRequest = 4;
constexpr uint64_t WorkOfPricing = 20;
// No rule looks further: Kepler's rows of banks are two lines long.
constexpr uint64_t Period = 2 * LineBytes;

uint64_t windowOf(Space space) {
  return space == Space::Shared ? SharedWindow : space == Space::Local ? LocalWindow : 0;
}

// As a WarpPattern has them.
LaneAddresses shapeOf(const LaneAddresses &lanes) {
  const uint64_t first = lanes.address[std::countr_zero(lanes.active)];
  return lanes.shifted(PatternOrigin - (first - first % Period));
}

bool haveSameDistances(const LaneAddresses &left, const LaneAddresses &right) {
  const LaneMask both = left.active & right.active;
  const unsigned first = std::countr_zero(both) % WarpSize;
  bool areSame = true;
  forEachBit(both, [&](unsigned lane) {
    areSame &=
        left.address[lane] - left.address[first] == right.address[lane] - right.address[first];
  });
  return areSame;
}

} // namespace

RequestCounter::RequestCounter(const BoundKernel &bound, const std::vector<bool> &isOpen,
                               std::set<uint32_t> openBlocks, ExecutionState &state)
    : accesses(isOpen.size()), bound(bound), state(state),
      accessesAt(bound.kernel.code.siteBlocks.size()), openBlocks(std::move(openBlocks)),
      histories(isOpen.size()) {
  for (size_t index = 0; index < isOpen.size(); ++index) {
    const Access &access = bound.accesses[index].access;
    if (!access.site || access.unknownReason)
      continue;
    if (isOpen[index])
      counted.insert(index);
    // A pointer that is a choice has an access for each arm, and the first of a space takes its
    // lanes.
    std::vector<size_t> &together = accessesAt[access.site->number];
    if (std::ranges::none_of(together, [&](size_t other) {
          const Access &earlier = bound.accesses[other].access;
          return earlier.space == access.space && earlier.site->offset == access.site->offset;
        }))
      together.push_back(index);
  }
}

void RequestCounter::beginBlock(uint64_t number, bool isTraced, LaunchMemory &launchMemory) {
  block = number;
  memory = &launchMemory;
  ofBlock.assign(accesses.size(), {});
  state.work += accesses.size() / 4;
  isTracing = isTraced && traced < MostTraced &&
              std::ranges::any_of(
                  counted, [&](size_t index) { return bound.accesses[index].access.passesL1(); });
  if (isTracing)
    traces.emplace_back(bound.launch.warpsPerBlock());
}

void RequestCounter::onSkip(uint32_t skipped) {
  openBlocks.erase(skipped);
  for (size_t site = 0; site < accessesAt.size(); ++site)
    if (bound.kernel.code.siteBlocks[site] == skipped)
      for (const size_t index : accessesAt[site])
        counted.erase(index);
}

void RequestCounter::onRequest(uint32_t site, unsigned warp, LaneMask lanes,
                               const std::array<Lanes *, 3> &operands) {
  const bool isKnown =
      ((operands[0]->unknown | operands[1]->unknown | operands[2]->unknown) & lanes) == 0;
  for (const size_t index : accessesAt[site]) {
    const Access &access = bound.accesses[index].access;
    const bool isKept = isTracing && traced < MostTraced && access.passesL1();
    if (!isKnown)
      counted.erase(index);
    if (!isKnown || (!isKept && !isCounted(index)))
      continue;
    state.work += WorkOfRequest;
    const LaneAddresses request =
        access.isImage() ? texelsOf(index, lanes, operands) : lanesOf(index, lanes, *operands[0]);
    if (request.active == 0)
      continue;
    if (isKept) {
      traces.back()[warp].push_back({index, request});
      ++traced;
    }
    if (isCounted(index)) {
      price(index, request);
      checkBounds(index, warp, request);
    }
  }
}

// Those that are in the access's space, with the addresses that the rules take.
LaneAddresses RequestCounter::lanesOf(size_t index, LaneMask lanes, const Lanes &address) {
  const Access &access = bound.accesses[index].access;
  const uint64_t window = windowOf(access.space);
  const uint64_t shift = access.site.value_or(AccessSite()).offset - window;
  LaneAddresses request;
  forEachBit(lanes, [&](unsigned lane) {
    const LaunchMemory::Piece *piece = memory->pieceAt(address.at(lane));
    if ((piece != nullptr ? piece->space : Space::Global) == access.space) {
      request.active |= 1U << lane;
      request.address[lane] = address.at(lane) + shift;
    }
  });
  // Then it is in another space than we took it to be.
  if (request.active != lanes && accessesAt[access.site.value_or(AccessSite()).number].size() == 1)
    counted.erase(index);
  return request;
}

LaneAddresses RequestCounter::texelsOf(size_t index, LaneMask lanes,
                                       const std::array<Lanes *, 3> &coordinates) {
  const BoundAccess &member = bound.accesses[index];
  auto formula = texelOffsets.find(index);
  if (formula == texelOffsets.end()) {
    Access access = member.access;
    std::vector<Expr> &inputs = std::get<payload::Texel>(access.payload).coordinates;
    for (unsigned axis = 0; axis < inputs.size(); ++axis)
      inputs[axis] =
          convert(Op::Reinterpret, convert(Op::Trunc, iteration(axis), Int32), inputs[axis].type());
    formula = texelOffsets.emplace(index, texelOffset(member.texture, access)).first;
  }
  state.work += formula->second.size();
  const LaneValues *offsets = formula->second.evaluate(
      std::array{coordinates[0]->all(), coordinates[1]->all(), coordinates[2]->all()});
  LaneAddresses request{offsets != nullptr ? lanes : 0};
  forEachBit(request.active, [&](unsigned lane) {
    request.address[lane] = bound.allocations.startOf(member.pointer.allocation) + (*offsets)[lane];
  });
  return request;
}

// The example is the request that costs most nearly the mean.
void RequestCounter::price(size_t index, const LaneAddresses &lanes) {
  History &history = histories[index];
  ObservedAccess &observed = accesses[index];
  if (const LaneAddresses shape = shapeOf(lanes); shape != history.shape) {
    state.work += WorkOfPricing;
    observed.lanesMove = observed.lanesMove || !haveSameDistances(shape, history.shape);
    history.shape = shape;
    history.cost = bound.rules.costOf(bound.accesses[index].access, shape);
  }
  addCounts(ofBlock[index], history.cost);
  const double mean = (history.transactions += history.cost.transactions) / ++history.requests;
  if (std::abs(history.cost.transactions - mean) < std::abs(history.ofExample - mean)) {
    history.ofExample = history.cost.transactions;
    observed.example = history.shape;
  }
}

void RequestCounter::checkBounds(size_t index, unsigned warp, const LaneAddresses &lanes) {
  const BoundAccess &member = bound.accesses[index];
  const Access &access = member.access;
  const size_t allocation = member.pointer.allocation;
  if (access.isImage() || member.usesAssumedValue || !bound.allocations.isDescribed(allocation) ||
      faults.contains(index))
    return;
  const uint64_t window = windowOf(access.space);
  const uint64_t start = memory->startOf(allocation);
  const uint64_t bytes = bound.allocations[allocation].isSizeAssumed
                             ? 0
                             : bound.allocations[allocation].bytes.value_or(0);
  // Within a variable, a load that the compiler has widened may take padding along.
  const uint64_t width = access.variable() ? 1 : access.bytes;
  forEachBit(lanes.active, [&](unsigned lane) {
    const uint64_t address = lanes.address[lane] + window;
    const uint64_t offset = address - start;
    const bool isOutside = bytes >= access.bytes && offset > bytes - width;
    if ((isOutside || (start % access.bytes == 0 && offset % access.bytes != 0)) &&
        memory->pieceAt(address) == memory->pieceAt(start))
      faults.try_emplace(index, isOutside ? Fault::Kind::Outside : Fault::Kind::Misaligned, index,
                         placeIn(bound.launch.grid, block),
                         placeIn(bound.launch.block, warp * WarpSize + lane),
                         static_cast<int64_t>(offset), isOutside ? bytes : 0);
  });
}

} // namespace warplint
