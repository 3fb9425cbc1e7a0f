#include "analyzer/tools/cli/Batch.h"

#include "analyzer/result/ResultJson.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/source/NearestNames.h"

namespace warplint {
namespace {

bool isSavedReport(llvm::StringRef path) { return path.ends_with_insensitive(".json"); }

llvm::Error checkOnlyShows(const CommandLine &line) {
  if (const auto source = llvm::find_if_not(line.operands, isSavedReport);
      source != line.operands.end())
    return failure("'{}' is no saved report; save its report too, and name them all", *source);
  if (line.analysisOption)
    return failure("{} needs the sources, and a saved report is not analyzed again",
                   *line.analysisOption);
  return llvm::Error::success();
}

llvm::Error keepKernels(const std::vector<std::string> &names, Result &result) {
  const auto matches = [](const std::string &name, const LaunchResult &launch) {
    return selectsKernel(name, launch.facts.kernel, launch.spelling);
  };
  std::set<std::string> known;
  for (const LaunchResult *launch : launchesOf(result))
    known.insert(llvm::StringRef(launch->facts.kernel).split('<').first.str());
  for (const std::string &name : names)
    if (llvm::none_of(launchesOf(result),
                      [&](const LaunchResult *launch) { return matches(name, *launch); }))
      return failure("--kernel: there is no kernel named '{}'{}", name, nearestNames(name, known));
  for (FileResult &file : names.empty() ? std::span<FileResult>() : result) {
    std::erase_if(file.launches, [&](const LaunchResult &launch) {
      return llvm::none_of(names, [&](const std::string &name) { return matches(name, launch); });
    });
    file.areCallsKnown = false;
    file.calls.clear();
    file.findings.clear();
    file.checks.clear();
  }
  return llvm::Error::success();
}

void applyPolicy(const Policy &policy, std::vector<Diagnostic> &findings) {
  const auto has = [](const std::vector<const Rule *> &rules, const Diagnostic &finding) {
    return std::ranges::count(rules, finding.rule, &Rule::name) != 0;
  };
  std::erase_if(findings, [&](const Diagnostic &finding) {
    return has(allRules(), finding) && !has(policy.rules, finding);
  });
  for (Diagnostic &finding : findings)
    if (finding.severity == Severity::Warning && has(policy.errorRules, finding))
      finding.severity = Severity::Error;
}

// Each file has the configuration that it would have as a source.
llvm::Error applyPolicies(const CommandLine &line, Batch &batch) {
  for (FileResult &file : batch.result) {
    llvm::Expected<Config> config = configFor(file.file, line.request);
    llvm::Expected<Policy> policy = config ? policyOf(*config, line.request) : config.takeError();
    if (!policy)
      return policy.takeError();
    if (const std::optional<std::string> &baseline =
            line.baseline ? line.baseline : config->baseline)
      batch.baselines.insert(*baseline);
    file.leastProgramShare = policy->thresholds.ofProgram;
    for (std::vector<Diagnostic> *findings : file.findingLists())
      applyPolicy(*policy, *findings);
  }
  return llvm::Error::success();
}

llvm::Expected<Batch> readSavedReports(const Invocation &call) {
  const CommandLine &line = call.line;
  if (llvm::Error error = checkOnlyShows(line))
    return error;
  std::vector<Result> reports;
  for (const std::string &path : line.operands) {
    if (llvm::Error error = call.checkIsNotOutput(path))
      return error;
    if (llvm::Error error = readReport(path).moveInto(reports.emplace_back()))
      return error;
  }
  std::vector<std::string> repeated;
  Batch batch{merged(std::move(reports), repeated), {}};
  for (const std::string &file : repeated)
    call.note(file + " is in several reports; the first is taken");
  if (llvm::Error error = keepKernels(line.request.settings.scope.kernels, batch.result))
    return error;
  if (llvm::Error error = applyPolicies(line, batch))
    return error;
  demoteNegligible(batch.result);
  shareInstantiations(batch.result);
  return batch;
}

} // namespace

llvm::Expected<Batch> batchOfOperands(Invocation &call, Detail detail) {
  call.line.request.files = call.line.operands;
  return llvm::any_of(call.line.operands, isSavedReport) ? readSavedReports(call)
                                                         : analyzeAll(call, detail);
}

} // namespace warplint
