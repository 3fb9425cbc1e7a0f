#include "analyzer/tools/lsp/Document.h"

#include "analyzer/driver/project/Baseline.h"
#include "analyzer/output/wording/ResultOf.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>

namespace warplint {

namespace {

template <class Files> std::string stampOf(const Files &files) {
  std::string all;
  for (const std::string &file : files) {
    llvm::sys::fs::file_status status;
    all += llvm::sys::fs::status(file, status)
               ? "none\n"
               : fmt::format("{} {} {}\n", file, status.getSize(),
                             status.getLastModificationTime().time_since_epoch().count());
  }
  return all;
}

} // namespace

void Document::invalidate() {
  worker.reset();
  analyzed.reset();
  wantsFixes = false;
  hasFirstAnswer = false;
}

std::string Document::stampNow(const Request &request) const {
  std::vector<std::string> files = filesThatPlan(path, request);
  files.push_back(job.config.baseline.value_or(""));
  files.push_back(request.workload.value_or(job.config.workload.value_or("")));
  return stampOf(files);
}

bool Document::areHeadersStale() const { return headersStamp != stampOf(headers); }

void Document::edit(std::string newText) {
  const auto linesIn = [](auto first, auto last) {
    return static_cast<unsigned>(std::count(first, last, '\n'));
  };
  const unsigned line = 1 + linesIn(text.begin(), std::ranges::mismatch(text, newText).in1);
  const unsigned growth =
      linesIn(newText.begin(), newText.end()) - linesIn(text.begin(), text.end());
  const auto moved = [&](unsigned old) { return old > line ? old + growth : old; };
  std::map<unsigned, std::string> kernels;
  for (auto &[start, name] : earlier.kernels)
    kernels[moved(start)] = std::move(name);
  earlier.kernels = std::move(kernels);
  for (LaunchResult &launch : earlier.launches)
    for (Diagnostic &finding : launch.findings)
      if (canonicalPath(finding.location.file) == path)
        finding.location.line = moved(finding.location.line);
  editedLine = line;
  text = std::move(newText);
}

std::optional<std::string> Document::kernelInHand() const {
  const auto next = earlier.kernels.upper_bound(editedLine.value_or(0));
  return earlier.wasSlow && !wantsFixes && earlier.kernels.size() > 1 &&
                 next != earlier.kernels.begin()
             ? std::optional(std::prev(next)->second)
             : std::nullopt;
}

void Document::start(const Request &request, EditedFiles buffers, unsigned timeoutSeconds) {
  if (isPlanStale(request)) {
    Request single = request;
    single.files = {path};
    llvm::Expected<Plan> plan = planJobs(single);
    isExcluded = plan && plan->jobs.empty();
    job = !plan ? Job{.file = path, .gpus = {Gpu()}, .failure = llvm::toString(plan.takeError())}
          : isExcluded ? Job{.file = path, .gpus = {Gpu()}, .failure = ""}
                       : std::move(plan->jobs.front());
    stamp = stampNow(request);
  }
  headersStamp = stampOf(headers);
  job.settings.scope.edited = std::move(buffers);
  job.settings.execution.findsFixes = wantsFixes;
  firstKernel = kernelInHand();
  editedLine.reset();
  started = std::chrono::steady_clock::now();
  worker.emplace(
      [&] {
        // In the worker's own copy of the job.
        if (firstKernel)
          job.settings.scope.kernels = {*firstKernel};
        if (!hasFirstAnswer && !wantsFixes)
          job.settings.scope.executionBudget = 0;
        return save(resultOf(analyzeJob(job), Detail::Levels));
      },
      timeoutSeconds);
}

std::optional<AnalyzedDocument> Document::finish(const std::optional<std::string> &baseline,
                                                 Remarks remarks) {
  constexpr std::chrono::seconds Slow(1);
  if (!worker)
    return std::nullopt;
  Result result = {resultOrFailure(job, received<FileResult>(worker->result()))};
  FileResult &own = result[0];
  worker.reset();
  demoteNegligible(result);
  std::set<std::string> parsed;
  for (const std::string &file : own.inputs.userFiles)
    parsed.insert(canonicalPath(file));
  parsed.erase(path);
  if (std::exchange(headers, parsed) != parsed)
    headersStamp = stampOf(headers);
  if (isExcluded)
    own.leftOut.errors.clear();
  if (const std::optional<std::string> &accepted = baseline ? baseline : job.config.baseline)
    if (llvm::Error error = applyBaseline(*accepted, result, job.settings.scope.edited).takeError())
      own.leftOut.errors.push_back({{path, 1, 1}, llvm::toString(std::move(error))});
  for (const LaunchResult &launch : earlier.launches)
    if (firstKernel && !namesKernel(*firstKernel, launch.facts.kernel))
      own.launches.push_back(launch);
  AnalyzedDocument document{own, findingsToShow(result, remarks),
                            SourceText(job.settings.scope.edited)};
  const bool wasExecuted = std::exchange(hasFirstAnswer, true) || wantsFixes;
  if (firstKernel ||
      (!wasExecuted && own.inputs.mayGainFromExecution && job.settings.scope.executionBudget > 0))
    return document;
  earlier = {{}, std::move(own.launches), std::chrono::steady_clock::now() - started > Slow};
  for (LaunchResult &launch : earlier.launches) {
    launch.accesses = {};
    if (const LaunchFacts &facts = launch.facts; canonicalPath(facts.definition.file) == path)
      earlier.kernels[facts.definition.line] = facts.kernel.substr(0, facts.kernel.find('<'));
  }
  analyzed = std::move(document);
  return std::nullopt;
}

} // namespace warplint
