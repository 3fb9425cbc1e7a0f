// A project's .warplint.yaml. docs/findings.md gives the format.
#pragma once

#include "analyzer/host/workload/StatedCall.h"
#include "analyzer/host/workload/Workload.h"
#include "analyzer/support/source/Exclusions.h"
#include "rules/Rule.h"

namespace warplint {

inline constexpr const char *ConfigName = ".warplint.yaml";

struct Config {
  std::vector<std::string> rules = {};
  std::vector<std::string> warningsAsErrors = {};
  std::vector<std::string> gpus = {};
  Thresholds thresholds = {};
  GivenValues assumed = {};
  std::optional<std::vector<std::string>> arguments = {}; // the program's command line
  Exclusions excluded = {};
  std::optional<std::string> baseline = {};
  std::optional<std::string> workload = {};
  std::vector<StatedCall> calls = {};
};

llvm::Expected<Config> readConfig(const std::string &path);

// The first of `names` that exists in the folder `start` or, failing that, in the nearest above.
std::optional<std::string> findUpwards(const std::string &start,
                                       std::initializer_list<const char *> names);

// Each glob turns rules on or, after `-`, off. A list may hold several, with commas.
llvm::Error applyGlobs(const std::vector<std::string> &lists, std::vector<const Rule *> &rules);

} // namespace warplint
