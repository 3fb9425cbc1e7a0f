// Prices the requests of running blocks, keeps some for the caches, and notes the first faults.
#pragma once

#include "models/execution/Executor.h"
#include "models/execution/Observation.h"

namespace warplint {

class RequestCounter : public ExecutionListener {
public:
  // `openBlocks` are those of the code whose visits are wanted for their own sake.
  RequestCounter(const BoundKernel &bound, const std::vector<bool> &isOpen,
                 std::set<uint32_t> openBlocks, ExecutionState &state);

  void beginBlock(uint64_t number, bool isTraced, LaunchMemory &memory);
  // Whether the access is open, and no request of it has been unknown.
  bool isCounted(size_t access) const { return counted.contains(access); }

  void onRequest(uint32_t site, unsigned warp, LaneMask lanes,
                 const std::array<Lanes *, 3> &operands) override;
  void onSkip(uint32_t skipped) override;
  bool hasEnough() const override { return counted.empty() && openBlocks.empty(); }

  std::vector<RequestCost> ofBlock;     // the latest one's, for each access
  std::vector<ObservedAccess> accesses; // with no costs
  std::map<size_t, Fault> faults;       // by access
  std::vector<BlockTrace> traces;

private:
  // The latest request of an access, and all so far.
  struct History {
    LaneAddresses shape = {};
    RequestCost cost = {};
    double requests = 0;
    double transactions = 0;
    double ofExample = 0;
  };

  LaneAddresses lanesOf(size_t index, LaneMask lanes, const Lanes &address);
  LaneAddresses texelsOf(size_t index, LaneMask lanes, const std::array<Lanes *, 3> &coordinates);
  void price(size_t index, const LaneAddresses &lanes);
  void checkBounds(size_t index, unsigned warp, const LaneAddresses &lanes);

  const BoundKernel &bound;
  ExecutionState &state;
  LaunchMemory *memory = nullptr;
  std::vector<std::vector<size_t>> accessesAt; // each site
  std::set<size_t> counted;
  std::set<uint32_t> openBlocks;
  std::vector<History> histories;
  std::map<size_t, LaneFormula> texelOffsets;
  uint64_t block = 0;
  bool isTracing = false;
  size_t traced = 0; // requests
};

} // namespace warplint
