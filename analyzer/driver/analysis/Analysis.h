// What the steps find out about one file on one GPU. It stays in the file's worker, where
// output/wording/ResultOf.h makes a result of it.
#pragma once

#include "analyzer/host/workload/Workload.h"
#include "analyzer/result/Result.h"
#include "models/Paths.h"
#include "rules/Rule.h"

namespace warplint {

struct AnalyzedLaunch {
  size_t kernel = 0; // into Analysis::kernels
  size_t site = 0;   // into Workload::sites
  Launch launch = {};
  Prediction prediction = {};
  std::vector<PathComparison> paths = {}; // if the settings ask for them
  std::vector<Finding> findings = {};
  std::map<size_t, Fix> fixes = {}; // by index into `findings`, if the settings ask for them
  double nanosecondsInRun = 0;      // of one of its runs, with what the launches before leave in L2
  // Equal launches from several callers are one. These are the sites in the run, with their counts.
  std::map<size_t, std::optional<uint64_t>> countsBySite = {};
  uint64_t executionBudget = 0;
};

// A launch with its kernel looked up, for code that reads an Analysis.
struct LaunchView {
  const Kernel &kernel;
  const Launch &launch;
  const Prediction &prediction;
  const std::vector<PathComparison> &paths;
  const std::vector<Finding> &findings;

  const Location &place() const { return launch.site ? *launch.site : kernel.location; }
};

// Its findings point into its kernels and predictions, so it is moved and never copied.
struct Analysis {
  std::string file;
  Gpu gpu = {};
  CacheHint loadHint = CacheHint::None;     // of loads that have none, from the compiler's flags
  std::optional<std::string> includer = {}; // if it was parsed as part of that
  std::vector<Kernel> kernels = {};         // one that failed or is not wanted has no accesses
  std::vector<std::string> symbols = {};    // one for each kernel; profilers demangle these
  std::vector<AnalyzedLaunch> launches = {};
  // With the kernels, it is all that another prediction needs.
  std::unique_ptr<const Workload> workload = nullptr;
  FileInputs inputs = {};
  LeftOut leftOut = {};
  size_t impossibleLaunches = 0;         // among the errors
  std::map<size_t, HostCall> calls = {}; // by their places in the run, which all its files agree on
  bool areCallsKnown = false;
  size_t filesOfRun = 0; // that have launches
  std::vector<RunFinding> runFindings = {};
  EarlierLaunches earlier = {}; // whose results some launch reads, by their sites

  FileStatus status() const { return leftOut.statusWith(launches.size()); }
  LaunchView view(const AnalyzedLaunch &launch) const;
  std::vector<LaunchView> views() const;
};

Analysis failedAnalysis(const std::string &file, const Gpu &gpu, std::string why);

} // namespace warplint
