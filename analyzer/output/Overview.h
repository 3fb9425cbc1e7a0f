// A whole program on one GPU, at a glance: where its time goes, what to fix first, and how much of
// it was really checked. `summary` prints it, and the page opens on it.
#pragma once

#include "analyzer/result/Result.h"

namespace warplint {

struct Overview {
  // The instantiations and the launches of one kernel, or of one function's lambdas.
  struct KernelGroup {
    std::string name;
    const LaunchResult *slowest = nullptr;
    double nanoseconds = 0;
    double runs = 0;
    bool areRunsKnown = true;
    std::set<std::string> variants = {};
    Basis basis = Basis::Exact;
  };
  // The calls of one kind.
  struct CallGroup {
    std::string name = {}; // with their bytes
    double nanoseconds = 0;
    double runs = 0;
    bool areRunsKnown = true;
    bool isAssumed = false;
  };
  // One remedy for one array of a kernel, on all of its lines and in all of its launches.
  struct Change {
    const LaunchResult *launch = nullptr; // where it warns and saves most; null if it is the run's
    const Diagnostic *finding = nullptr;
    double nanoseconds = 0;
    std::set<std::pair<std::string, unsigned>> lines = {};
    std::pair<bool, double> weightOfShown = {}; // whether it warns, and what it saves

    bool isWarning() const { return weightOfShown.first; }
  };

  // What is assumed, unknown or not reached, in a sentence.
  struct Gap {
    std::string text;
    std::vector<std::string> names = {}; // all of them, if the text ends in only the first few

    // "not priced: a, b, c and 2 more"
    static Gap listing(const std::string &start, std::vector<std::string> names);
  };

  std::string gpu; // with its standing
  std::string name;
  double nanoseconds = 0;                // a launch whose count is unknown is taken once
  std::vector<KernelGroup> kernels = {}; // the slowest first
  std::vector<Change> changes = {};      // faults, and then by what they save
  std::vector<Gap> gaps = {};
  size_t launches = 0;
  size_t certainLaunches = 0; // that rest on nothing assumed or unknown
  double certainNanoseconds = 0;
  bool areRunsKnown = true;
  std::vector<CallGroup> calls = {}; // the slowest first
  double kernelNanoseconds = 0;
  bool hasUnpriced = false;
  std::string openCount = {}; // a sentence, if the ranking hangs on a loop's count

  // "12 kernels take about 3.1 ms"
  std::string headline() const;
  // "Checked: 10 of 12 launches ..."
  std::string coverage() const;
  // What to do where no change stands out. Empty if one does.
  std::string adviceWithoutChanges() const;
  std::vector<std::string> accounts() const;
  // "12%", "0.4%"
  std::string shareText(double part) const;
  // Its time, share, runs, bottleneck and basis.
  std::vector<std::string> figuresOf(const KernelGroup &kernel) const;
  std::vector<std::string> figuresOf(const CallGroup &group) const;
};

// One for each GPU, and at least one. They point into the result.
std::vector<Overview> overviewsOf(const Result &result);

// OverviewCalls.cpp. Adds the calls of the run, their time, and what is left out of them.
void addCalls(const Result &result, const std::string &gpu, Overview &overview);

} // namespace warplint
