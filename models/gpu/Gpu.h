// A GPU as the models know it: parameters, and a choice among a few rules. docs/gpus.md describes
// each field, and gives the sources of the built-in GPUs.
#pragma once

#include "models/gpu/Calibration.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplint {

inline constexpr uint64_t KiB = 1024;
inline constexpr uint64_t MiB = KiB * KiB;

inline constexpr unsigned SectorBytes = 32;
inline constexpr unsigned LineBytes = 128;
inline constexpr unsigned BankCount = 32;
inline constexpr unsigned BankBytes = 4;

// How a warp's global addresses become transactions.
enum class Coalescing : uint8_t {
  InOrder,    // 1.0, 1.1: lane k of a half-warp must use word k of a segment
  Segments,   // 1.2, 1.3: the segments that a half-warp touches, in any order
  Lines,      // Fermi, Kepler: the lines that a warp touches
  LaneGroups, // Maxwell, Pascal: the sectors of each group of 8 lanes, or fewer if they are wide
  Sectors,    // Volta on: the sectors that a warp touches
};

enum class Banks : uint8_t {
  HalfWarp,    // 1.x: 16 banks, one broadcast at a time
  Fermi,       // 32 banks; a 16-byte access takes an extra turn
  Kepler,      // 32 banks that deliver 8 bytes each
  Maxwell,     // 32 banks; wide accesses go in phases of 128 bytes
  PairedLanes, // Volta on: the same, and phases merge if lanes pair up
};

enum class Caching : uint8_t { Never, OnRequest, ByDefault };

// What the figures for a GPU rest on.
enum class Standing : uint8_t { Measured, Published, Documents, User };

std::string_view nameOf(Standing standing);

// What a compute capability allows a launch.
struct LaunchLimits {
  unsigned threadsPerBlock = 0;
  unsigned registersPerThread = 0;
  std::array<uint64_t, 3> grid = {};
  std::optional<uint64_t> sharedBytesPerBlock = {}; // if a block cannot ask for the whole carve-out
  uint64_t reservedSharedBytes = 0;                 // for each block, beside what it asks for
  uint64_t sharedUnitBytes = 0;                     // to which a block's share is rounded up
};

// What else a compute capability offers.
struct GpuFeatures {
  // __ldg and const __restrict__. Without it, only a texture reaches the texture cache.
  bool hasReadOnlyPath = false;
  bool hasNvprof = false;
  bool hasNsightCompute = false;
  bool hasMeasuredFragments = false; // its wmma loads and stores are the instructions of an H100
};

// An SM's peak multiply-adds a cycle, for each kind of TensorWork.
struct TensorRates {
  double narrowSums = 0;
  double wideSums = 0;
  double doubles = 0;
  double warpgroups = 0;
  double integerFactor = 1;      // times narrowSums
  double largeDoublesFactor = 1; // times doubles
};

// The lanes that an SM serves in a cycle, for each kind of PipeWork that differs between GPUs.
struct PipeRates {
  double doubles = 0;
  double special = 0;
  double logic = 0; // integer products have a pipe of their own, which is taken to be as wide
};

// How the first level behaves, beyond how it forms transactions. The defaults are Volta's.
struct L1Design {
  bool countsSectors = true;               // as transactions; if not, lines or segments
  bool countsGroupsAsRequests = true;      // each group of lanes of a texture lookup
  bool countsQuadLookups = false;          // and has nvprof's tex_cache_transactions
  bool reusesSectors = true;               // the rest of a touched sector costs no time
  bool gainsFromWideAccesses = true;       // a request of any width is one lookup
  bool keepsGlobalStores = true;           // if not, a store drops its line
  bool sharesUncachedSectors = false;      // among the groups of one request
  bool replaysInstructions = false;        // once for each transaction after the first
  bool hasMeasuredAtomics = true;          // our rules for them were measured on this design
  bool carveOutFollowsKernel = true;       // if not, only host code changes it
  std::optional<double> linesPerCycle = 2; // if none, it serves a transaction a cycle
  bool sharesBanks = true;                 // with shared memory, and so has its conflicts
  double bytesPerCycle = LineBytes;        // to the lanes
};

struct Gpu {
  // What the GPUs of one compute capability share.
  unsigned computeCapability = 0; // 90 for 9.0
  Coalescing coalescing = Coalescing::Sectors;
  Banks banks = Banks::PairedLanes;
  Caching globalLoadsInL1 = Caching::ByDefault;
  bool cachesLocalInL1 = true;

  unsigned maxWarpsPerSm = 0;
  unsigned maxBlocksPerSm = 0;
  unsigned registersPerSm = 0;
  uint64_t unifiedBytes = 0;            // of an SM: L1 and shared memory together
  std::vector<uint64_t> carveOuts = {}; // the sizes that shared memory can take of it, ascending
  uint64_t textureCacheBytes = 0;       // as one warp sees it; 0 if L1 serves textures
  unsigned l2Partitions = 1;
  unsigned dramFetchBytes = SectorBytes; // what one miss in L2 reads

  double instructionsPerCycle = 0; // of an SM, in whole warps
  double textureQuadsPerCycle = 0; // where the texture cache is apart
  Standing standing = Standing::Documents;
  // What sets one GPU apart.
  std::string name = {};
  unsigned multiprocessors = 0;
  uint64_t l2Bytes = 0;
  double dramBytesPerNanosecond = 0; // the peak
  double clockGigahertz = 0;
  uint64_t memoryBytes = 0;
  unsigned busBits = 0; // to its memory
  double linkBytesPerNanosecond =
      0; // the peak to the host, each way; 0 if the two share their DRAM

  LaunchLimits limits = {};
  GpuFeatures features = {};
  L1Design l1 = {};
  Calibration calibration = {};
  TensorRates tensor = {};
  PipeRates pipes = {};

  // These also set what comes with the choice: the limits, the features and the pipes, or the L1
  // design.
  void setComputeCapability(unsigned number);
  void setCoalescing(Coalescing rule);

  bool hasL2() const { return l2Bytes > 0; }
  bool hasTextureCache() const { return textureCacheBytes > 0; } // apart from L1
  bool canWidenBanks() const { return banks == Banks::Kepler; }

  uint64_t maxSharedBytesPerBlock() const;
  std::array<uint64_t, 3> maxBlock() const;
};

std::span<const Gpu> knownGpus();

// By name (`h100`) or architecture (`sm_90`, `sm_90a`), in either case.
std::optional<Gpu> findGpu(std::string_view name);

} // namespace warplint
