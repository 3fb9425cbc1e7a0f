// Runs blocks of a launch on their data: 32 lanes under a mask, and warps that meet at barriers.
//
// A warp always runs the first of the code's blocks at which some lanes wait, so they rejoin after
// a branch. At a branch on an unknown value it goes straight to where both arms rejoin. All that
// the arms may write becomes unknown, and they count as skipped.
#pragma once

#include "models/execution/ExecutionPlan.h"
#include "models/execution/LaunchMemory.h"

namespace warplint {

class ExecutionListener {
public:
  virtual ~ExecutionListener() = default;

  // The operands are those of the Request.
  virtual void onRequest(uint32_t site, unsigned warp, LaneMask lanes,
                         const std::array<Lanes *, 3> &operands) = 0;
  // A block of the code is skipped for the first time.
  virtual void onSkip(uint32_t block) = 0;
  virtual bool hasEnough() const = 0;
};

enum class BlockEnding : uint8_t { Done, OutOfBudget, Stuck, Unwanted };

class Executor {
public:
  // It computes what requests need and, beyond that, all that is written to `outputs`.
  Executor(const Kernel &kernel, const Launch &launch, Areas outputs, ExecutionState &state,
           ExecutionListener *listener = nullptr);

  // Leaves out all warps but the first, which is right where they do not see each other.
  void keepFirstWarp() { warps.resize(1); }
  BlockEnding run(uint64_t block);
  // As if the others had run too, each adding to the counters in global memory what those so far
  // have.
  BlockEnding runAfter(uint64_t block, double othersPerBlockRun);
  // Whether threads may see each other's writes in an order that no barrier settles.
  bool dependsOnOrder() const;
  bool usesGlobalAtomics() const { return readsGlobalAtomic; } // their results

  // Of the latest block: how often each warp ran each block of the code, and all lanes together.
  std::vector<std::vector<uint64_t>> visits;
  std::vector<uint64_t> laneVisits;
  std::vector<bool> isSkipped; // in any block so far
  LaunchMemory memory;

private:
  struct Warp {
    unsigned number = 0;
    std::vector<Lanes> registers = {};
    std::vector<std::pair<uint32_t, LaneMask>> waiting = {}; // at blocks, the first one last
    uint32_t block = 0;
    size_t next = 0; // step, within that
    LaneMask active = 0;
    std::optional<uint64_t> barrier = {}; // at which it waits

    bool hasEnded() const { return active == 0 && waiting.empty(); }
  };
  struct Barrier {
    uint64_t arrived = 0;  // in threads
    uint64_t expected = 0; // or 0 for all that have not ended
    Lanes count = {};
  };

  void start(Warp &warp, const Dim3 &block);
  void setGiven(const CodeStep &step, unsigned warp, const Dim3 &block, Lanes &value) const;
  void takeTurn(Warp &warp);
  void branch(Warp &warp);
  void skip(Warp &warp);
  // Returns whether other lanes wait there already.
  static bool send(Warp &warp, uint32_t block, LaneMask lanes);
  void take(Warp &warp, const CodeEdge &edge, LaneMask lanes);
  void arrive(Warp &warp, const CodeStep &step);
  void openBarriers();

  // WarpSteps.cpp. What one step does to a warp's registers and to memory.
  void perform(Warp &warp, const PlannedStep &planned);
  void calculate(Warp &warp, const CodeStep &step, Lanes &result);
  void invent(Warp &warp, const CodeStep &step, Lanes &result) const;
  void update(Warp &warp, const CodeStep &step, Lanes &result);
  void exchangeInWarp(Warp &warp, const CodeStep &step, Lanes &result);
  // Texels.cpp
  void fetch(Warp &warp, const CodeStep &step, Lanes &result);

  const Kernel &kernel;
  const Launch &launch;
  ExecutionState &state;
  ExecutionListener *listener;
  CodeSlice slice;
  ExecutionPlan plan;
  std::vector<Warp> warps;
  std::map<uint64_t, Barrier> barriers;
  std::map<uint64_t, std::pair<Type, int64_t>> counters; // by address, with what was added to them
  std::vector<Lanes> moving;                             // along an edge
  bool readsAtomic = false;
  bool readsGlobalAtomic = false;
  bool isStuck = false;
};

} // namespace warplint
