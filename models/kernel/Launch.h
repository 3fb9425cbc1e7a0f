// One launch of a kernel, with a number for everything and the origin of each.
#pragma once

#include "models/base/Descriptors.h"
#include "models/gpu/Gpu.h"
#include "models/kernel/Allocation.h"

#include <map>
#include <set>

namespace warplint {

using Dim3 = std::array<uint64_t, 3>;

constexpr uint64_t volumeOf(const Dim3 &size) { return size[0] * size[1] * size[2]; }
// Of the block or the thread that has this number, with x fastest.
constexpr Dim3 placeIn(const Dim3 &size, uint64_t number) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}
constexpr uint64_t ceilDiv(uint64_t dividend, uint64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

enum class Origin : uint8_t { Source, User, Assumed };

struct Argument {
  uint64_t bits = 0; // as an Expr constant holds them; of a pointer, its offset
  Origin origin = Origin::Source;
  bool matters = true; // to an address, a guard or a loop; if not, it has no value here
  // It rests on a size of our choosing, and not on a default of the program.
  bool isInvented = false;
  // That a pointer leads into, or a texture's handle stands for.
  std::optional<size_t> allocation = {};
  // Of one that does not matter, where it is known and running the kernel needs it.
  std::optional<uint64_t> bitsForExecution = {};

  // What the kernel sees.
  uint64_t value() const {
    return allocation ? addressOf({*allocation, static_cast<int64_t>(bits)}) : bits;
  }
};

using Texture = TextureOf<Pointer>;
using TensorMap = TensorMapOf<Pointer>;

// What host code has asked of the SM's configurable memory.
struct DevicePreferences {
  // Of the way from the smallest carve-out to the largest.
  std::optional<unsigned> sharedPercent = {};
  bool hasEightByteBanks = false; // only Kepler has a choice
  friend bool operator==(const DevicePreferences &, const DevicePreferences &) = default;
};

// A value that had to be assumed, by the name that --assume takes.
struct OpenInput {
  std::string name = {};
  std::string cause = {}; // where it is open only because some code was not followed
};

// Where a launch stands in its program's run.
struct PlaceInRun {
  std::optional<Location> loop = {}; // the innermost around it
  std::optional<Location> outermostLoop = {};
  bool isInGraph = false;
  bool followsLaunch = false;    // with nothing between the two but waits
  bool isLaterIteration = false; // of a site whose first iteration has a launch of its own
  bool isApart = false;          // the run that is summed up does not get here
  bool endsOnResults = false;    // a loop around it goes on until the GPU's results say otherwise
  bool isCountGiven = false;     // by the user, for a loop around it
  OpenInput whyUncounted = {};   // what --assume could settle, if anything, and the cause
};

struct Launch {
  std::optional<Location> site = {};
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  uint64_t dynamicSharedBytes = 0;
  Origin gridOrigin = Origin::Source;
  Origin blockOrigin = Origin::Source;
  std::vector<Argument> arguments = {};     // one for each of Kernel::parameters
  std::vector<Allocation> allocations = {}; // that the arguments lead to
  std::map<size_t, Texture> textures = {};  // by the allocation of the handle; surfaces too
  std::vector<std::string> assumptions = {};
  DevicePreferences preferences = {};
  std::optional<uint64_t> count = {}; // how often the program runs it, if that is known
  std::vector<OpenInput> openInputs = {};
  Origin sharedOrigin = Origin::Source; // of dynamicSharedBytes
  bool standsForLaterOnes = false;      // of its host loop, which differ
  Dim3 cluster = {1, 1, 1};             // in blocks
  // By the allocation and the offset of their handles, or of their copies in device memory.
  std::map<std::pair<size_t, int64_t>, TensorMap> tensorMaps = {};
  std::map<size_t, Contents> variables = {}; // by their indices in Kernel::objects
  bool isRecorded = false;                   // it comes from a workload file
  std::string program = {}; // the file of the main that runs it, where there are several
  bool mayBeStale = false;  // the source launches it in another shape than its workload does

  PlaceInRun run = {};

  bool isReached() const { return count != 0; }

  // The number that a leaf of the block's, the grid's or the cluster's shape stands for.
  std::optional<Expr> sizeFor(const Expr &node) const;
  uint64_t warpsPerBlock() const { return ceilDiv(volumeOf(block), WarpSize); }
};

// The same launch, with nothing known of what its memory holds.
Launch withoutContents(Launch launch);

// Each Layer::writer of its contents.
std::set<size_t> writersOf(const Launch &launch);

// Whether two launches of a kernel differ only in which allocations they point into.
bool isEquivalent(const Launch &left, const Launch &right);

std::optional<std::string> whyOutOfRange(const char *what, const Dim3 &size, const Dim3 &limit);

// Why the GPU would refuse the launch, if it would.
std::optional<std::string> whyImpossible(const Launch &launch, const Kernel &kernel,
                                         const Gpu &gpu);

} // namespace warplint
