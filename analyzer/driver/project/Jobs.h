// Decides what to analyze and how: files from the command line, folders and compile databases, each
// with its flags, its configuration and its GPUs.
#pragma once

#include "analyzer/driver/project/Config.h"
#include "analyzer/driver/steps/AnalyzeFile.h"

namespace warplint {

inline constexpr const char *DefaultGpu = "h100";

// What the user asked for. It overrides the configuration.
struct Request {
  std::vector<std::string> files = {}; // or folders
  std::optional<std::string> database = {};
  std::optional<std::vector<std::string>> compilerFlags = {};
  std::vector<std::string> macros = {};     // as -DNAME=VALUE, after all other flags
  std::optional<std::string> compiler = {}; // that `wrap` runs; its toolkit is preferred
  std::optional<std::string> config = {};
  std::optional<std::string> workload = {};
  std::string cudaPath = {};
  std::vector<std::string> gpus = {};
  std::vector<std::string> checks = {};
  std::vector<std::string> warningsAsErrors = {};
  unsigned shard = 0; // from 0
  unsigned shards = 1;
  Settings settings = {}; // what is the same for all files
};

struct Job {
  std::string file;
  std::vector<Gpu> gpus = {}; // at least one
  Settings settings = {};     // with the first GPU
  Config config = {};
  std::optional<std::string> failure = {}; // its command could not be read
  bool isGpuInferred = false;              // from the compiler's flags, or the default
};

struct Plan {
  std::vector<Job> jobs = {};
  // All files of the program, with those that are only host code, excluded or in another shard.
  std::vector<ProgramSource> sources = {};
  bool isWholeDatabase = false;
  std::optional<std::string> missingPackage = {}; // how to get headers that the files lack
};

llvm::Expected<Plan> planJobs(const Request &request);

// PythonJobs.cpp. One for each CUDA string of a Python file; or, if it has none, one that says why.
std::vector<Job> jobsOfStrings(const Job &ofFile);

// Empty if none applies to the file.
llvm::Expected<Config> configFor(const std::string &file, const Request &request);
llvm::Expected<Policy> policyOf(const Config &config, const Request &request);

// The database and the configuration that apply to a file now. Either may be empty.
std::vector<std::string> filesThatPlan(const std::string &file, const Request &request);

// One for each GPU.
std::vector<Analysis> analyzeJob(const Job &job);
// What a worker has sent or, if it has failed, a result that says why.
FileResult resultOrFailure(const Job &job, llvm::Expected<FileResult> sent);

// WholeProgram.cpp. The first pass over a program of several files: their host code is compiled
// side by side and evaluated once, so that each file's own analysis then finds its launches ready.
//
// Gives each job the program. Returns the first error of each file whose host code is followed only
// in part and that no job will report on.
std::vector<Problem> evaluateWholeProgram(Plan &plan, unsigned atOnce, unsigned timeoutSeconds);

} // namespace warplint
