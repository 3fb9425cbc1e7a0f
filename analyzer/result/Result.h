// All that warplint says of some files. Every format is made from this, be it fresh from an
// analysis or read from a saved report, so the two give the same output. Its figures are rounded as
// those of the JSON are, and its sentences are for a reader: no code looks into them.
//
// docs/json.md describes the members, but for those that a report does not save.
#pragma once

#include "analyzer/support/source/Edit.h"
#include "analyzer/support/source/KernelTemplate.h"
#include "models/kernel/HostCall.h"
#include "models/kernel/RunSpan.h"
#include "rules/Finding.h"

namespace warplint {

// A place and a subject under which a baseline may know a finding.
struct Alias {
  Location location;
  std::string subject;

  friend auto operator<=>(const Alias &, const Alias &) = default;
};

// A Finding in words.
struct Diagnostic {
  std::string rule = {};
  Severity severity = Severity::Remark;
  Location location = {};
  std::string message = {};
  std::vector<std::string> notes = {};
  std::string kernel = {};
  std::string gpu = {};
  Basis basis = Basis::Exact;
  std::optional<double> gain = {};
  double savedNanoseconds = 0; // in one run of the launch
  std::optional<std::array<double, 2>> gainRange = {};
  std::vector<std::string> assumptions = {};
  std::string subject = {}; // "load of 'in'"; empty if it is about the whole launch
  std::string problem = {};
  std::string remedy = {};
  Location instruction = {};    // its own place, which may lie in a helper
  std::vector<Call> calls = {}; // that lead there, innermost first
  std::vector<Location> lines = {};
  std::vector<Alias> aliases = {};
  std::optional<Fix> fix = {};

  std::vector<size_t> accesses = {}; // not saved: all that it is about, in its launch
};

// What lies behind L1, of an access or a launch. Rates are in percent.
struct CacheFigures {
  std::optional<double> l1HitRate = {};
  std::optional<double> l2HitRate = {};
  double l2Transactions = 0;
  double dramTransactions = 0;
  double overfetchBytes = 0;
  std::vector<Metric> metrics = {};

  double bytesAt(Metric::Level dram) const;
  double dramReadBytes() const { return bytesAt(Metric::Level::DramReads); }
  double dramWriteBytes() const { return bytesAt(Metric::Level::DramWrites); }
  double dramBytes() const { return dramReadBytes() + dramWriteBytes(); }
};

// One request's lanes on the memory that they touch.
struct Drawing {
  std::string caption = {};
  std::string cellMeaning = {};
  bool isOnBanks = false;
  unsigned groupCells = 8;
  // "label:marks". A mark is a lane's name, * for several, . moved but unused, or - idle.
  std::vector<std::string> rows = {};
  std::vector<std::string> sharing = {}; // the lanes behind each *

  friend bool operator==(const Drawing &, const Drawing &) = default;
};

struct DrawnWarp {
  struct Request {
    std::vector<uint64_t> iterations;
    size_t copy = 0;
    size_t drawing = 0;
    int64_t lowestOffset = 0; // of its lanes, in bytes; requests with one drawing differ in this
  };
  Dim3 block = {};
  uint64_t number = 0;
  std::vector<Request> requests = {};
};

struct AccessResult {
  Location location = {};
  CallChain inlined = {};
  std::optional<Space> space = {}; // neither is known of a call that we cannot see into
  std::optional<Operation> operation = {};
  unsigned bytes = 0;
  std::string instruction = {};
  bool isTile = false;
  std::string object = {};
  std::string address = {};
  std::string guard = {};
  std::vector<std::string> loops = {};
  uint64_t copies = 1;
  Basis basis = Basis::Exact;
  std::string reason = {};
  std::vector<std::string> wantedContents = {};

  double requests = 0;
  double transactions = 0;
  double ideal = 0;
  double transactionsPerRequest = 0;
  // Sectors, wavefronts or addresses. Up to Kepler a transaction is as many sectors as it fills.
  double units = 0;
  double idealUnits = 0;
  std::optional<Bounds> boundsInUnits = {};
  double bytesMoved = 0;
  std::optional<CacheFigures> caches = {}; // if it runs, and passes L1
  std::vector<std::string> explanation = {};
  std::vector<Drawing> drawings = {}; // the typical request first

  // Not saved: for `explain`, a term and its figures at each level; for the page, more requests.
  std::vector<std::pair<std::string, std::string>> levels = {};
  std::vector<std::string> loopNames = {};
  std::optional<std::vector<DrawnWarp>> warps = {};

  const Location &place() const {
    return inlined.helpers > 0 ? inlined.calls[inlined.helpers - 1].location : location;
  }
  std::string_view spaceName() const { return space ? nameOf(*space) : "unknown"; }
  std::string_view operationName() const { return operation ? nameOf(*operation) : "unknown"; }
  // "shared ldmatrix.x4 load"
  std::string kind() const;
};

// The ways that the loads of one array could take.
struct PathsResult {
  struct Choice {
    std::string path = {};
    bool isAsWritten = false;
    double bytesMoved = 0;
    std::optional<double> bytesPerRequest = {};
    double hitRate = 0;
    double l2Transactions = 0;
    double nanoseconds = 0;
  };
  std::string object = {};
  std::vector<Choice> choices = {};
  std::vector<size_t> accesses = {}; // not saved: those loads, in their launch
};

// What tells one launch from another.
struct LaunchFacts {
  std::string kernel = {};
  Location definition = {};
  std::optional<Location> site = {};
  std::optional<uint64_t> count = {};
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  Dim3 cluster = {1, 1, 1};
  uint64_t dynamicSharedBytes = 0;
  std::map<std::string, std::string> arguments = {};
  std::vector<std::string> assumptions = {};

  const Location &place() const { return site ? *site : definition; }
  bool isReached() const { return count != 0; }
  std::string shape() const;
  friend bool operator==(const LaunchFacts &, const LaunchFacts &) = default;
};

// Where a launch's time goes.
struct TimeAccount {
  Efficiency efficiency = {};
  std::array<double, BottleneckCount> partNanoseconds = {}; // what each alone would take
  OccupancyLimit occupancyLimit = OccupancyLimit::Warps;
};

struct RegisterUse {
  unsigned count = 0;
  unsigned spillBytes = 0;
  bool isEstimate = true;
};

// Some of a launch's runs.
struct CountedSpan {
  RunSpan span = {};
  std::optional<uint64_t> count = {};
};

struct LaunchResult {
  LaunchFacts facts = {};
  std::string spelling = {}; // the compiler's name for its kernel, if that differs
  std::string gpu = {};
  Standing standing = Standing::Documents;
  unsigned computeCapability = 0; // 0 if it is unknown
  std::string program = {};
  bool isRecorded = false;
  std::vector<OpenInput> openInputs = {};
  std::vector<AccessResult> accesses = {};
  bool areCallsTogether = false; // each access adds up all calls of its function
  double nanoseconds = 0;
  Bottleneck bottleneck = Bottleneck::Dram;
  std::optional<TimeAccount> account = {}; // not in the reports of earlier releases
  Basis basis = Basis::Estimated;          // of its time and its traffic
  CacheFigures caches = {};                // with all of its metrics
  uint64_t blocksPerSm = 0;                // 0 if its occupancy is unknown
  double waves = 0;
  uint64_t l1Bytes = 0;
  std::optional<RegisterUse> registers = {}; // not in the reports of earlier releases
  std::vector<PathsResult> paths = {};
  std::vector<Diagnostic> findings = {};
  double programNanoseconds = 0; // all its runs, with warm caches; 0 if it is no part of the run
  std::optional<OpenInput> whyUncounted = {};
  bool isInGraph = false;
  bool isLaterIteration = false;
  // One for each caller; none if the order is not known. Steps of a recording compare only with
  // each other.
  std::vector<CountedSpan> spans = {};

  bool isInRun() const { return programNanoseconds > 0; }
  // Over its accesses.
  double sumOf(double CacheFigures::*figure) const;
  // What the profiler calls the transactions of an access, in the plural.
  std::string_view unitOf(const AccessResult &access) const;
  std::string gpuDescription() const;
};

// A copy, fill, allocation or wait of the run. Of the call, a report has all up to `isAssumed`.
struct CallResult {
  HostCall call = {};
  std::string gpu = {};
  std::optional<uint64_t> order = {}; // in the run; the files of one program all have its calls
  double nanoseconds = 0;
  std::optional<RunSpan> span = {}; // null if the order is not known
};

enum class FileStatus : uint8_t { Analyzed, Partial, Failed };
std::string_view nameOf(FileStatus status);

struct LeftOut {
  std::vector<Problem> errors = {}; // each cost the file, a kernel, a device function or a launch
  std::vector<Problem> hostErrors = {}; // these cost no kernel
  std::vector<Problem> notes = {};      // on launches that are not analyzed, or not as written
  std::vector<KernelTemplate> uninstantiated = {};

  FileStatus statusWith(size_t launches) const;
};

// What an analysis has made use of.
struct FileInputs {
  std::set<std::string> userFiles = {};       // that it was parsed from
  std::set<std::string> namesMatched = {};    // of the kernels and values that the user has named
  std::set<std::string> recordedKernels = {}; // of the workload file
  // To offer for a name that matches nothing.
  std::set<std::string> kernelNames = {};
  std::set<std::string> valueNames = {};
  std::string refusal = {};          // of a stated call
  bool mayGainFromExecution = false; // of some launch
};

struct FileResult {
  std::string file = {};
  std::vector<std::string> gpus = {};
  FileStatus status = FileStatus::Analyzed;
  LeftOut leftOut = {};
  std::vector<LaunchResult> launches = {}; // those of each GPU in turn
  bool areCallsKnown = false; // not in the reports of earlier releases, nor of single kernels
  std::vector<CallResult> calls = {};
  std::vector<Diagnostic> findings = {}; // of the run, and of no one launch
  std::vector<Location> checks = {};     // that could end the run, and are taken to pass

  // Not saved.
  FileInputs inputs = {};
  std::set<Location> instantiated = {};      // of the kernel templates that do have code here
  std::set<unsigned> linesWithAccesses = {}; // for `explain`, if it has no launch to show
  double leastProgramShare = Thresholds().ofProgram;
  size_t filesOfRun = 0; // that have launches

  // Why it is not FileStatus::Analyzed.
  const std::string &reason() const {
    return (leftOut.errors.empty() ? leftOut.hostErrors : leftOut.errors).front().message;
  }
  // On the GPU that has most.
  size_t launchCount() const;
  // Its own, and those of each launch.
  std::vector<std::vector<Diagnostic> *> findingLists();
};

using Result = std::vector<FileResult>;

std::vector<const LaunchResult *> launchesOf(const Result &result);
inline std::string firstGpuOf(const Result &result) {
  return result.empty() ? "" : result[0].gpus[0];
}

// Several saved reports as one, such as those of a sharded run, with the files in the order of
// their names. What two reports both have would count twice, so the later one's is left out, and
// named in `repeated`.
Result merged(std::vector<Result> reports, std::vector<std::string> &repeated);

// A header's template is missed only if no file instantiates it, and then by the first alone.
void shareInstantiations(Result &result);
// Leaves what several files say of one run with the first of them.
void shareRuns(Result &result);
std::vector<const CallResult *> callsOf(const Result &result);

// As a share. It is the default of `diff`, which every fix must pass.
inline constexpr double UsualLeastChange = 0.05;

} // namespace warplint
