// A kernel with its launch's numbers put in. What is left in its expressions are blockIdx, the
// warp, the lane, loop iterations, and data: known or not.
#pragma once

#include "models/requests/KnownData.h"
#include "models/requests/RequestRules.h"

namespace warplint {

struct BoundAccess {
  Access access;             // with its address, guard and width bound
  BoundPointer pointer = {}; // the same address, as an allocation and an offset
  std::vector<size_t> loops = {};
  bool restsOnAssumption = false;
  Reason caveat = {}; // what was chosen for it alone
  bool isApproximate = false;
  bool followsOffsets = false; // see OffsetArrays.h
  DataUse data = {};
  bool usesAssumedValue = false; // so it rests on an assumption whatever its data is
  Texture texture = {};          // of an image
};

struct BoundArithmetic {
  Domain domain;
  Arithmetic work;
  std::optional<size_t> loop = {};
  std::optional<size_t> index = {}; // in the arithmetic of that, or of the kernel
  bool isGuardOnData = false;
  bool isLoopOnData = false; // any around it
};

// How global loads are to be cached, beyond what the source says.
struct LoadHints {
  CacheHint byDefault = CacheHint::None; // for those that have none of their own, as -dlcm sets it
  // By index into Kernel::accesses, to try another path. ReadOnly may stand for a texture here.
  std::map<size_t, CacheHint> forced = {};
};

// How often each loop around a compare-and-swap runs, by index into Kernel::loops.
using SwapAttempts = std::map<size_t, uint64_t>;

class BoundKernel {
public:
  BoundKernel(const Kernel &kernel, const Launch &launch, const Gpu &gpu,
              const LoadHints &hints = {}, const SwapAttempts &attempts = {});

  Domain domainOf(const std::vector<size_t> &loopNest, const Expr &guard) const;
  Domain domainOf(const BoundAccess &bound) const {
    return domainOf(bound.loops, bound.access.guard);
  }

  const Kernel &kernel;
  const Launch &launch;
  const Gpu &gpu;
  RequestRules rules;
  AllocationTable allocations;
  std::vector<BoundAccess> accesses;
  std::vector<Domain::Loop> loops;
  std::vector<BoundArithmetic> arithmetic;
};

// TextureAddress.cpp. Where a texel lies in memory. An array is stored in tiles: a sector is 16
// bytes wide and 2 rows high.
//
// The offset in its allocation of the texel at the access's coordinates, clamped to the texture.
Expr texelOffset(const Texture &texture, const Access &access);

// What to assume of a texture whose creation is not in the source.
Texture likelyTexture(const Access &access, size_t allocation);

} // namespace warplint
