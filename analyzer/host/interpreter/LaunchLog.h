// The launches and other calls that evaluation meets, in their order, each with how often it runs.
//
// A site is a place together with the calls that lead to it. One that is met again adds to its
// count, unless it is a launch with another block.
#pragma once

#include "analyzer/host/interpreter/Program.h"
#include "analyzer/host/machine/Machine.h"

namespace warplint::host {

struct LaunchEvent {
  LaunchSite site; // its Op::Allocation leaves are still objects
  std::vector<const llvm::Instruction *> calls = {};
  const llvm::Instruction *place = nullptr; // in the user's code
  std::vector<PathCondition::Step> path = {};
  std::optional<Expr> times = constant(1, Int64); // null if it cannot be told
  bool isOfLaterIterations = false;               // of a loop that was not run to its end
  std::map<ObjectId, Cells> memory = {};          // that it is passed, and the device's variables
  std::optional<CallSite> call = {}; // if it is no launch; `site` then has only its place
  unsigned samplings = 0;            // of the loops around it, those that it stands for a part of
  // For a graph's node, whose effect on memory comes with each replay.
  const KernelSignature *kernel = nullptr;
  Value target = {};
};

// A loop whose further iterations are summarized.
struct Repetition {
  const Pass &pass;
  std::vector<Expr> tests;       // that its next iteration hangs on
  std::optional<uint64_t> given; // by the user: how many there are
};

// Repeats.cpp. What an event of the pass stands for: one with its count or, where its values change
// with the iteration, a few that share the count.
std::vector<LaunchEvent> repeated(LaunchEvent event, const Repetition &loop, uint64_t &work);
// Adds to `count` the times that an event runs. Null if that cannot be told.
void addCount(std::optional<Expr> &count, const LaunchEvent &event,
              const Expr &each = constant(1, Int64));
bool isSameArgument(const Expr &first, const Expr &later);
// Notes how a later event differs from the site's first.
void addIteration(LaunchSite &site, LaunchEvent &event);

class LaunchLog {
public:
  void add(LaunchEvent event);
  // Until the matching release, events are held back: a pass over a loop may have to be redone.
  void hold() { held.push_back({{}, newEvents}); }
  std::vector<LaunchEvent> release();
  // Until its end, events are not run but kept, as the nodes of a graph.
  void beginCapture() { capture = {{}, held.size()}; }
  std::vector<LaunchEvent> endCapture();
  bool isCapturing() const { return capture.has_value(); }

  uint64_t eventCount() const { return events; }       // of launches
  uint64_t readbackCount() const { return readbacks; } // of copies to the host, and waits
  uint64_t latestTurn() const { return turns; }
  // Grows whenever a launch is met that was not known.
  uint64_t news() const { return newEvents; }
  // Moves the sites into the workload, with the allocations and those of `unknowns` that they use.
  void finish(const Program &program, Machine &machine, const std::vector<Unknown> &unknowns,
              Workload &workload);

  // `troubled` is of a second run, which left open what this one has relied on. The values that
  // differ there become assumptions here, and that log keeps only the launches that this one lacks.
  void compareWith(LaunchLog &troubled, const std::vector<Unknown> &troubledUnknowns,
                   Machine &machine);

  // If set, it says which places' launches are wanted.
  std::function<bool(const llvm::Instruction *)> isWanted = nullptr;
  bool wantsCalls = true;
  std::string entryName; // for each RunSpan
  std::vector<CallSite> calls;
  std::set<Location> checks;
  std::set<const llvm::Instruction *> reached; // the places
  size_t siteCount() const { return sites.size(); }
  std::span<LaunchSite> sitesFrom(size_t first) { return std::span(sites).subspan(first); }

private:
  using Key = std::pair<std::vector<const llvm::Instruction *>, std::string>;

  struct Held {
    std::vector<LaunchEvent> events;
    uint64_t newsBefore = 0;
  };

  void record(LaunchEvent event);
  void recordCall(const LaunchEvent &event, const CallSite &met);
  void addStep(std::optional<RunSpan> &span);
  struct Capture {
    std::vector<LaunchEvent> nodes;
    size_t depth = 0; // of `held`, where it began
  };

  struct Snapshots {
    std::map<ObjectId, Cells> first;
    std::map<ObjectId, Cells> latest = {};
  };

  void addContents(const Program &program, Machine &machine, const std::vector<Unknown> &unknowns,
                   Rewriter &renumber);

  std::vector<LaunchSite> sites;
  std::vector<Snapshots> memories;               // for each site
  std::vector<const llvm::Instruction *> places; // likewise
  std::map<Key, std::vector<size_t>> sitesByKey;
  std::vector<Held> held;
  std::optional<Capture> capture;
  std::map<Key, size_t> callsByKey;
  std::vector<uint64_t> meetings; // for each call
  std::optional<size_t> lastWait; // if no launch or copy has come since
  bool wasLaunchLast = false;
  uint64_t readbacks = 0;
  uint64_t events = 0;
  uint64_t turns = 0;
  uint64_t steps = 0;
  uint64_t newEvents = 0;
};

} // namespace warplint::host
