// How one file is analyzed: what to look at, what to make of it, and how to go about it.
#pragma once

#include "analyzer/driver/steps/HostProgram.h"

#include "analyzer/host/workload/InputFiles.h"
#include "analyzer/host/workload/LaunchOptions.h"
#include "analyzer/host/workload/StatedCall.h"
#include "analyzer/recording/Recording.h"
#include "analyzer/support/source/Exclusions.h"
#include "rules/Rule.h"

namespace warplint {

// What the user's own build makes of a file.
struct Built {
  std::string object = {};      // or the program, if it is linked at once
  std::string ptxasReport = {}; // what -Xptxas -v has printed
  int compiler = -1; // while that still runs, a descriptor that is readable once it has ended
};

// What to analyze. The predictions depend on nothing else.
struct Scope {
  Gpu gpu = {};
  Toolkit toolkit = {};
  CompilerFlags flags = {};
  EditedFiles edited = {};
  // A file that includes this one. A header is parsed as part of it; a .cu file only if it fails
  // alone.
  std::optional<std::string> includer = {};
  // For a Python file: the file among `edited` that is made of one of its strings.
  std::optional<std::string> embedded = {};
  std::vector<Problem> unchecked = {}; // its other strings, which cannot be read
  // In place of those that the source gives to the template parameters of these names.
  std::map<std::string, std::string> templateArguments = {};
  // By name, with or without namespace and template arguments.
  std::vector<std::string> kernels = {};
  std::optional<unsigned> line = {}; // only the kernels that have an access on it
  LaunchOptions launch = {};         // from the command line, which comments do not override
  GivenValues configured = {};       // which they do
  std::optional<std::vector<std::string>> arguments = {}; // the program's command line
  InputFiles inputFiles = {};                             // that it reads
  std::vector<StatedCall> calls = {};                     // which are then the whole run
  // The program that the file is part of. Without one it stands alone, or joins what is cached.
  std::shared_ptr<const HostProgram> program = nullptr;
  std::shared_ptr<const Recording> recording = nullptr; // its launches replace the source's
  Built built = {};
  bool usesNvcc = false;    // for the device code
  bool isGpuNamed = false;  // by the user, and not inferred from the flags
  bool keepsL2Warm = false; // from each launch to the next; the profiler flushes it
  uint64_t executionBudget = UsualExecutionBudget; // in operations, for each launch
  uint64_t turnOfData = 0;                         // as in ProgramInput
  // The canonical path of the one file that the user is working on. It changes no result: its
  // own headers are precompiled, which for every file of a project would flood the cache.
  std::string fileInHand = {};
};

// Which findings are wanted, and how severe they are.
struct Policy {
  std::vector<const Rule *> rules = allRules();
  std::vector<const Rule *> errorRules = {}; // their warnings are errors
  Thresholds thresholds = {};
  Exclusions excluded = {};
};

// The optional steps, and the threads. They change no launch's prediction or findings.
struct Execution {
  bool comparesPaths = false;
  bool findsFixes = false;
  // Predicts libraries' own kernels too, and all launches again with what earlier ones leave in L2.
  bool warmsRun = false;
  bool isTrial = false; // of a fix, whose kernels are not worth keeping
  unsigned threads = 1; // that take launches side by side
};

struct Settings {
  Scope scope = {};
  Policy policy = {};
  Execution execution = {};
};

} // namespace warplint
