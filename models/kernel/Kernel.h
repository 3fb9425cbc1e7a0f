// A kernel in symbolic form: a tree of loops whose leaves are guarded accesses and barriers.
//
// Guards are per lane. A lane that breaks or returns stays masked until its loop or the kernel
// ends, and lanes rejoin after a branch. Nothing here depends on a launch.
#pragma once

#include "models/kernel/KernelCode.h"
#include "models/kernel/Payload.h"
#include "models/kernel/Reason.h"

#include <compare>
#include <string_view>
#include <utility>

namespace warplint {

struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0; // in bytes, from 1

  friend auto operator<=>(const Location &, const Location &) = default;
};

enum class Space : uint8_t { Global, Shared, Local, Constant, Texture, Surface };

// A reduction is a global atomic whose result is unused.
enum class Operation : uint8_t { Load, Store, Atomic, Reduction };

enum class CacheHint : uint8_t {
  None,
  ThroughL1, // __ldca, -dlcm=ca
  ReadOnly,  // __ldg, const __restrict__
  L2Only,    // __ldcg, volatile
  Streaming, // __ldcs: first to be evicted
};

std::string_view nameOf(Space space);
std::string_view nameOf(Operation operation);

struct Call {
  Location location;
  std::string callee;

  friend auto operator<=>(const Call &, const Call &) = default;
};

// The calls in the user's code that lead to an access, innermost first.
struct CallChain {
  std::vector<Call> calls = {};
  size_t helpers = 0; // so many of the first ones call a function that only does as it is told

  friend auto operator<=>(const CallChain &, const CallChain &) = default;
};

struct Access {
  Location location = {};
  Space space = Space::Global;
  Operation operation = Operation::Load;
  unsigned bytes = 4; // per lane; a tile is counted as lanes of 16
  CacheHint hint = CacheHint::None;
  Payload payload = {};
  // The Parameter, Object or Loaded pointer that the address is an offset from; a texture's handle.
  std::optional<Expr> base = {};
  Expr address = constant(0, Int64);
  Expr guard = boolean(true);   // within one iteration of the innermost loop around it
  Reason unknownReason = {};    // set if memory is touched in a way that we cannot describe
  Reason doubt = {};            // set if nvcc's code may well run it more or less often
  std::string instruction = {}; // such as "ldmatrix.x4", unless it is a plain one
  CallChain inlined = {};
  bool isInLibraryKernel = false; // in a library's own code, and not in the functor that it runs
  bool mayFollowPointer = false;  // one that the kernel has loaded
  bool addsToOld = false;         // of a store, as in `a[i] += x`
  unsigned prefetchBytes = 0;     // that it asks L2 to bring in with each miss
  bool isEvictedLast = false;     // from L1 and L2, by its own wish
  std::optional<AccessSite> site = {}; // unless running the kernel's code cannot tell its lanes
  bool isBehindCall = false; // that is recursive or indirect, and so stays a call on the GPU

  template <class Kind> bool is() const { return std::holds_alternative<Kind>(payload); }
  template <class Kind> Kind *as() { return std::get_if<Kind>(&payload); }
  template <class Kind> const Kind *as() const { return std::get_if<Kind>(&payload); }
  // These give the part of any payload that has one, and else nothing.
  const Tile *tile() const;
  Tile *tile() { return const_cast<Tile *>(std::as_const(*this).tile()); }
  std::span<const Expr> coordinates() const;
  payload::Atomic atomic() const;
  // A load, a store or an atomic that has no rules of its own.
  bool isOrdinary() const;
  void forEachValue(const std::function<void(Expr &)> &change);

  // Where its address is chosen, and so where a reader looks for it: at the call of its helper.
  const Location &place() const {
    return inlined.helpers > 0 ? inlined.calls[inlined.helpers - 1].location : location;
  }
  // Its own, and then that of each call.
  std::vector<Location> allPlaces() const;
  // False for a call that we cannot see into, whose space and operation are unknown too.
  bool isDescribed() const { return base || !unknownReason; }
  // What is left of a call once its known targets and first levels are followed. It may never run.
  bool isRestOfCall() const {
    return unknownReason.why == Why::IndirectCall || unknownReason.why == Why::RecursiveCall;
  }
  bool writes() const { return operation != Operation::Load; }
  bool isAtomic() const {
    return operation == Operation::Atomic || operation == Operation::Reduction;
  }
  bool isImage() const { return space == Space::Texture || space == Space::Surface; }
  bool passesL1() const { return space != Space::Shared && space != Space::Constant; }
  bool isPartOfLocalWord() const { return space == Space::Local && bytes < sizeof(uint32_t); }
  // Its index in Kernel::objects, if the base is one.
  std::optional<size_t> variable() const {
    return base && base->op() == Op::Object ? std::optional<size_t>(base->index()) : std::nullopt;
  }
  std::string objectName() const { return base ? base->name() : "memory"; }
};

struct Step {
  enum class Kind : uint8_t { Access, Barrier, Loop };
  Kind kind = Kind::Access;
  size_t index = 0; // into Kernel::accesses or Kernel::loops
};

// The instructions that run under one guard, in issue slots: a division counts for many.
struct Arithmetic {
  Expr guard = boolean(true);
  double instructions = 0;
  TensorWork tensor = {};
  PipeWork pipes = {};
  double chainCycles = 0;    // that a warp alone would take, if global memory answered at once
  bool isBehindCall = false; // as in an Access
};

// What one iteration of a loop hands to the next in registers, its counters aside.
enum class Carries : uint8_t { Nothing, Sums, OtherValues }; // a maximum is a sum too

// A lane that passes `guard` runs the body, and runs it again as long as `continues` held.
struct Loop {
  struct Variable {
    std::string name;
    Expr start;
    Expr next;
  };
  Location location = {};
  unsigned depth = 0;
  Expr guard = boolean(true);
  Expr continues = boolean(true);
  std::vector<Step> body = {};
  std::vector<Arithmetic> arithmetic = {};
  bool isUnrolledByFour = false; // by nvcc, so that the loads of four iterations go out together
  // For a reader: the variable that the loop is known by, and `continues` in terms of its name.
  std::optional<Variable> variable = {};
  Expr continuesByName = boolean(true);
  Carries carries = Carries::OtherValues;
  unsigned carriedWords = 0; // registers that it cannot do without from one iteration to the next
  bool isBehindCall = false; // as in an Access
};

// A scalar argument, or one scalar field of an argument that is a structure.
struct Parameter {
  std::string name;
  Type type = Int32;
  bool isPointer = false;
  unsigned argument = 0;
  unsigned offset = 0;        // in bytes, within the argument
  std::string structure = {}; // the name of the structure that it points to, if it does
  uint64_t structureBytes = 0;
};

// A variable in shared, local, constant or global memory.
struct Object {
  std::string name;
  Space space = Space::Shared;
  uint64_t address = 0; // within its space; a global variable is an allocation of its own
  std::optional<uint64_t> bytes = {}; // dynamic shared memory has no size before the launch
  bool holdsSpills = false;
  bool copiesParameter = false;   // a structure that the kernel was passed, on each thread's stack
  bool copiesInitializer = false; // each thread fills it with the same constants
  uint64_t elementBytes = 1;      // as it is declared
  uint64_t rowBytes = 0;          // of an array of arrays
  Bytes initializer = {};         // unless it has none, or one with addresses in it
  std::string scope = {};         // its namespaces, or its function
  bool isLibrarys = false;        // such as cuRAND's tables, which the user cannot move
  // Whose kernels could write it by its name. A constant is nobody's.
  enum class Writable : uint8_t { ByNobody, ByItsFile, ByAnyFile };
  Writable writable = Writable::ByNobody;
  bool startsAsZeros = false; // its definition has no initializer

  std::string qualifiedName() const { return scope.empty() ? name : scope + "::" + name; }
};

// A row and a column as the source writes them: `tile[row][column]`, or `row * 64 + column`.
struct Indexing {
  Location location = {}; // of the column
  std::string array = {}; // if they are its subscripts
  std::string row = {};
  std::string column = {};
  uint64_t rowElements = 0;
};

// What its author controls: threads and their indices, or blocks of elements.
enum class Language : uint8_t { Cuda, Triton };

struct Kernel {
  std::string name;
  // The compiler's, which has a lambda's place where `name` has its function.
  std::string spelling = {};
  Location location = {};
  std::vector<Parameter> parameters = {};
  std::vector<Object> objects = {};
  std::vector<Access> accesses = {};
  std::vector<Loop> loops = {};
  std::vector<Step> body = {};
  std::vector<Arithmetic> arithmetic = {};
  std::optional<unsigned> maxThreads = {};             // from __launch_bounds__
  unsigned leastBlocks = 1;                            // of that size on an SM, from the same
  std::optional<unsigned> maxRegisters = {};           // from __maxnreg__ or -maxrregcount
  unsigned mostLiveWords = 0;                          // 32-bit values that a thread holds at once
  std::optional<unsigned> registers = {};              // if ptxas has said
  std::optional<std::array<uint64_t, 3>> cluster = {}; // from __cluster_dims__
  std::vector<Indexing> indexings = {};                // that may lead into shared memory
  std::vector<uint64_t> argumentBytes = {};            // as a launch passes them
  std::optional<std::array<uint64_t, 3>> block = {};   // from __block_size__ or `.reqntid`
  bool isGridInClusters = false;                       // as a launch gives it, with __block_size__
  unsigned spillBytes = 0; // of its instructions that store spills; an estimate if `registers` is
  Language language = Language::Cuda;
  bool storesPointers = false; // so a later kernel may reach what only this one was passed
  KernelCode code = {};

  Expr parameter(size_t index) const;
  // Whether a loop strides by the block or the grid, and so takes any number of threads.
  bool sharesOutItsLoop() const;
  // The static variables in shared memory, or a thread's arrays in local memory.
  uint64_t bytesIn(Space space) const;
  // For each access or each loop, the loops around it, outermost first.
  std::vector<std::vector<size_t>> loopsAround(Step::Kind kind) const;
  std::vector<size_t> loopsAroundAccess(size_t access) const;
  // Every address, coordinate, tile, guard and loop condition.
  std::vector<Expr> expressions() const;
  // Whether one of those, or a guard of its arithmetic, may have no closed form.
  bool mayNeedExecution() const;
};

} // namespace warplint
