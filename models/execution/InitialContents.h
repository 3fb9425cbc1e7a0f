// Reads what an allocation holds when a launch starts, from its layers and without expanding them.
#pragma once

#include "models/execution/ExecutionState.h"
#include "models/execution/LaneFormula.h"

namespace warplint {

// An allocation has the same address in every launch of a program. Variables lie above them all.
inline constexpr uint64_t SlotBytes = addressOf({});
inline constexpr uint64_t FirstVariableSlot = uint64_t{1} << 18;
constexpr uint64_t slotOfAllocation(uint64_t identity) {
  return 1 + identity % (FirstVariableSlot - 1);
}

class InitialContents {
public:
  InitialContents(Allocation allocation, ExecutionState &state)
      : allocation(std::move(allocation)), state(&state) {}

  // Sets `lanes` of `bits` to the bytes there, or marks them unknown. `bits` is not uniform.
  void read(const LaneValues &offsets, LaneMask lanes, Type type, Lanes &bits);

private:
  // Where loads lie among the elements of a layer.
  struct Placing {
    LaneMask within = 0; // one element, or anywhere in a layer of bytes
    LaneMask across = 0; // the edge of one
    std::vector<LaneValues> positions = {};
    LaneValues phases = {}; // in bytes, from the element's start
  };

  static Placing place(const Layer &layer, const LaneValues &offsets, LaneMask lanes, Type type);
  // Returns the lanes that the layer does not cover.
  LaneMask readLayer(const Layer &layer, const LaneValues &offsets, LaneMask lanes, Type type,
                     Lanes &bits);
  void readInHalves(const LaneValues &offsets, LaneMask lanes, Type type, Lanes &bits);
  void readFormula(const Expr &formula, const Placing &placing, Lanes &bits);
  const LaneValues *evaluate(const Expr &formula, std::span<const LaneValues> inputs);

  Allocation allocation;
  ExecutionState *state;
  bool wasRead = false;
  ExprMap<LaneFormula> formulas;
  std::map<std::pair<unsigned, bool>, Expr> usersFormulas; // by the type of the load
};

} // namespace warplint
