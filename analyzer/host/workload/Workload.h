// What evaluating the host code found. Values are Exprs whose Parameter leaves are Unknowns, so
// that a grid and an argument that come from one unknown size stay consistent.
#pragma once

#include "analyzer/host/workload/ContentsSite.h"
#include "analyzer/host/workload/GivenValues.h"
#include "analyzer/support/source/SourceText.h"
#include "models/kernel/HostCall.h"
#include "models/kernel/Launch.h"
#include "models/kernel/RunSpan.h"

namespace warplint {

// A value that the source does not give: it comes from the command line, a file or a caller.
struct Unknown {
  std::string name;
  Type type = Int32;
  bool isVariable = false;           // the name is a variable's, not the text of an expression
  std::optional<Expr> likely = {};   // a default that the source has for it
  std::string cause = {};            // where it is unknown only because some code was not followed
  std::set<std::string> inputs = {}; // that would have let that code be followed
  std::string scope = {};            // the function that its name is from
  bool isPresumed = false;        // it is an answer of the environment, and `likely` the usual one
  std::string sharedBytesOf = {}; // the kernel whose static shared memory it is, by its identity
};

using Shape = std::array<Expr, 3>;

inline Shape unitShape() { return {constant(1, Int32), constant(1, Int32), constant(1, Int32)}; }

// Iterations of a host loop whose launches differ from the first one's alike.
struct LaterIterations {
  // Numbers, by their places among numbersOf the site. That of a pointer is how far it has moved.
  std::map<size_t, Expr> changes = {};
  uint64_t count = 0;
};

struct LaunchSite {
  std::string identity = {}; // of its kernel, the same on the host and the device side
  std::string file = {};     // canonical; the one that holds the kernel's code
  size_t kernel = 0;         // into that file's kernels, once the device side is known
  std::optional<Location> location = {};
  Shape grid = unitShape();
  Shape block = unitShape();
  Expr sharedBytes = constant(0, Int64);
  std::vector<Expr> arguments = {};  // one for each of Kernel::parameters
  std::vector<Expr> conditions = {}; // under which the host gets here
  std::optional<Expr> count = {};    // how often it runs, if that can be told; 0 if provably never
  std::string caveat = {};
  bool presumesNoArguments = false; // any of its values may be another on another command line
  DevicePreferences preferences = {};
  // It stands for later iterations of a host loop too, which differ in these.
  bool shapeVaries = false;
  bool buffersVary = false;
  std::set<size_t> varyingArguments = {};
  Shape cluster = unitShape();                        // from its attributes
  std::map<size_t, ContentsSite> contents = {};       // by index into Workload::allocations
  std::map<std::string, ContentsSite> variables = {}; // on the device, by their qualified names
  bool isRecorded = false;
  std::string program = {};       // as in Launch
  bool hasLostItsCallers = false; // so what is open here may well be a small constant there
  // The dynamic shared memory that its kernel has opted in to: 0 if none, and null if not known.
  std::optional<uint64_t> optedInBytes = {};
  bool mayBeStale = false; // as in Launch
  PlaceInRun run = {};
  // When it first runs, and when it runs again, in an order of all the launches of its program.
  uint64_t firstTurn = 0;
  std::optional<uint64_t> secondTurn = {};
  std::optional<RunSpan> span = {}; // null if it was evaluated alone, or is recorded
  bool hasLaterIterations = false;  // that differ, and have sites of their own
  std::vector<LaterIterations> later = {};
  std::set<size_t> openLater =
      {}; // among numbersOf the site: those that change to what is not known
};

// Its bytes of shared memory, its grid and its block, and from FirstArgument on its arguments.
std::vector<Expr *> numbersOf(LaunchSite &site);
inline constexpr size_t FirstArgument = 7;

// A HostCall, with values that may still depend on unknowns.
struct CallSite {
  HostCall call = {};
  Expr bytes = constant(0, Int64);      // of its first run
  Expr extraBytes = constant(0, Int64); // by which all later runs together exceed that
  Expr bufferBytes = constant(0, Int64);
  uint64_t buffer = 0; // tells the array of its latest run from an earlier one
  std::optional<Expr> count = {};
  std::vector<Expr> conditions = {};
  std::set<Visitor> visitors = {}; // a copy is redundant only if none of them writes
  std::optional<RunSpan> span = {};
};

// Calls `change` on the shape, the arguments and the conditions.
void forEachValue(LaunchSite &site, llvm::function_ref<void(Expr &)> change);

using TextureSite = TextureOf<Expr, Expr>;
using TensorMapSite = TensorMapOf<Expr, Expr>;

// By offset. A map that was replaced by another, or that we cannot describe, has no axes.
using TensorMapSites = std::map<int64_t, TensorMapSite>;

struct HostAllocation {
  std::optional<Expr> bytes = {};
  bool isForeign = false;                  // pointed to, but allocated out of our sight
  std::optional<TextureSite> texture = {}; // it stands for the handle of one
  TensorMapSites tensorMaps = {};          // likewise, or it holds copies of them
  bool mayBeKept = false;                  // a kernel that it is passed to may store the pointer
  bool isPinned = false;
};

// The allocation that a pointer leads into, where that does not depend on a choice.
std::optional<size_t> allocationIn(const Expr &pointer);

// How the calls went that the user has stated. All of a workload's launches are then theirs.
struct CallsMade {
  std::string refusal = {};                   // why one of them cannot be made
  std::set<std::string> notes = {};           // on what is left out
  std::set<std::string> filesWithErrors = {}; // canonical
};

struct Workload {
  std::vector<Unknown> unknowns = {};
  std::vector<LaunchSite> sites = {};
  std::vector<HostAllocation> allocations = {}; // the Op::Allocation leaves of all values
  std::set<std::string> givenNamesUsed = {};
  std::set<std::string> givenToHost = {}; // those of them that a launch depends on
  std::set<std::string> misfits = {};     // why a given value does not suit its variable
  std::set<std::string> openNames = {};   // of all unknowns, with those that no launch needs
  DeclaredTypes declared = {};            // of what is given, and of the kernels' parameters
  // Launches whose kernel is in none of the files, or behind a pointer that was not followed; by
  // the file that is compiled.
  std::map<std::string, std::set<Problem>> launchesOfUnknownKernels = {};
  std::vector<CallSite> calls = {}; // in the order of the run
  std::set<Location> checks = {};   // tests that could end the run early, and are taken to pass
  bool isWholeProgram = false;      // it has a main, which calls nothing in a file that is missing
  std::optional<CallsMade> callsMade = {};

  Expr addUnknown(Unknown unknown) {
    unknowns.push_back(std::move(unknown));
    return leaf(Op::Parameter, unknowns.back().type, unknowns.size() - 1, unknowns.back().name);
  }

  Expr addAllocation(HostAllocation allocation = {}) {
    allocations.push_back(std::move(allocation));
    return leaf(Op::Allocation, Int64, allocations.size() - 1);
  }
};

// A site at which nothing is known.
LaunchSite openSite(const std::vector<Parameter> &parameters, Workload &workload);

// The Unknown that a value is, casts aside.
std::optional<unsigned> unknownIn(const Expr &value);

} // namespace warplint
