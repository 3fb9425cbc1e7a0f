// All memory that a running launch can reach. An address alone says which space it is in.
//
// A kernel can follow the pointers that the host or another kernel has stored. What nobody has
// written is unknown.
#pragma once

#include "models/execution/InitialContents.h"
#include "models/execution/WrittenBytes.h"
#include "models/kernel/CodeSlice.h"

namespace warplint {

// PTX has 32 bits for an address in these two. Each starts at a multiple of every row of banks.
inline constexpr uint64_t SharedWindow = uint64_t{1} << 28;
inline constexpr uint64_t LocalWindow = uint64_t{2} << 28;

class LaunchMemory {
public:
  // One allocation or variable; or all of shared or of local memory.
  struct Piece {
    Space space = Space::Global;
    uint64_t start = 0;
    Areas areas = {};
    std::optional<InitialContents> initial = {}; // until anything may have been written over it
    WrittenBytes written = {};
    bool isLost = false; // so it has been
    bool isRead = false;
  };

  LaunchMemory(const Kernel &kernel, const Launch &launch, ExecutionState &state);

  // By the numbers of an AllocationTable: the launch's allocations, then the kernel's variables.
  uint64_t startOf(size_t allocation) const { return starts[allocation]; }
  // Null for an address that is nobody's.
  Piece *pieceAt(uint64_t address);
  std::vector<Piece> &allPieces() { return pieces; }

  void load(const Lanes &address, LaneMask lanes, unsigned warp, Type type, Lanes &result);
  void store(const Lanes &address, const Lanes &value, LaneMask lanes, unsigned warp, Type type);
  void forget(Areas areas);
  void beginBlock();
  bool hasReadAndWrittenOneArray() const; // in global memory

  // Before a store. In a race, two warps store different values to a shared word between two
  // barriers.
  void noteRaces(const Lanes &address, const Lanes &value, LaneMask lanes, unsigned warp,
                 Type type);
  void passBarrier() { ++phase; }
  bool hasRace = false;

  // As InitialContents::read, but with what has been written since.
  static void read(Piece &piece, const LaneValues &offsets, LaneMask lanes, Type type, Lanes &bits);

private:
  struct SharedStore {
    uint64_t phase = 0;
    unsigned warp = 0;
    uint64_t value = 0;
  };

  uint64_t add(Allocation allocation, uint64_t slot, Areas areas);
  uint64_t offsetIn(const Piece &piece, uint64_t address, unsigned thread) const;

  ExecutionState &state;
  uint64_t frameBytes;
  std::vector<Piece> pieces; // shared and local memory first
  std::vector<uint64_t> starts;
  std::unordered_map<uint64_t, size_t> piecesBySlot;
  std::pair<uint64_t, Piece *> latest = {};
  std::vector<SharedStore> sharedStores; // the latest of each word
  uint64_t phase = 0;
};

// The same in every kernel that names it.
uint64_t identityOf(const Object &variable);

// Each set of parameters that lead into one allocation, in the order of the allocations.
std::vector<Areas> areasOfAllocations(const Launch &launch);

} // namespace warplint
