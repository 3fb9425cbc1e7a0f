#include "analyzer/driver/steps/AnalyzeFile.h"

#include "analyzer/driver/fixes/Trial.h"
#include "analyzer/driver/steps/RememberedResults.h"
#include "analyzer/driver/steps/Steps.h"
#include "analyzer/frontend/TemplateArguments.h"
#include "analyzer/host/launch/LaunchContents.h"
#include "analyzer/support/Parallel.h"
#include "analyzer/support/source/TextFile.h"

#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace warplint {
namespace {

// Those of the program. A file beside this one may be linked with it too, unless it has its own
// main.
std::vector<std::string> otherFilesOf(const std::string &source, const Scope &scope) {
  const std::filesystem::path path = canonicalPath(source);
  std::set<std::string> files;
  for (const ProgramSource &other : scope.program->sources)
    files.insert(canonicalPath(other.file));
  SourceText text;
  std::error_code error;
  for (const auto &entry : std::filesystem::directory_iterator(path.parent_path(), error))
    if (isCudaSource(entry.path().native()) && entry.is_regular_file(error) &&
        !text.contentsOf(entry.path()).contains(" main("))
      files.insert(canonicalPath(entry.path()));
  files.erase(path);
  return {files.begin(), files.end()};
}

// A fix is tried on text that only Clang sees, and so must be compared with Clang's view of the
// original.
Settings withClangAlone(Settings settings) {
  settings.scope.usesNvcc = false;
  settings.scope.built = {};
  return settings;
}

void takeFixes(const Analysis &ofClang, Analysis &analysis) {
  std::map<std::tuple<size_t, const Rule *, std::string, unsigned>, Fix> fixes;
  const auto keyOf = [](const AnalyzedLaunch &launch, const Finding &finding) {
    return std::tuple(launch.kernel, finding.rule, finding.location.file, finding.location.line);
  };
  for (const AnalyzedLaunch &launch : ofClang.launches)
    for (const auto &[finding, fix] : launch.fixes)
      fixes.emplace(keyOf(launch, launch.findings[finding]), fix);
  for (AnalyzedLaunch &launch : analysis.launches)
    for (const auto [index, finding] : llvm::enumerate(launch.findings))
      if (const auto fix = fixes.find(keyOf(launch, finding)); fix != fixes.end())
        launch.fixes.emplace(index, fix->second);
}

// What Clang is given.
std::string sourceOf(const Analysis &analysis, const Scope &scope) {
  return scope.embedded.value_or(analysis.includer.value_or(analysis.file));
}

// The two sides are independent, unless calls choose the kernels.
llvm::Expected<Inventory> readBothSides(const std::string &source, const Settings &settings,
                                        std::shared_ptr<const ProgramWorkload> &program) {
  const Scope &scope = settings.scope;
  if (isPtxFile(source))
    return derivePtxFile(source, settings);
  if (!scope.calls.empty())
    return deriveDeviceSide(source, settings, *(program = recoverWorkload(source, scope)));
  std::optional<llvm::Expected<Inventory>> kernels;
  sideBySide(
      settings.execution.threads, [&] { kernels.emplace(deriveDeviceSide(source, settings, {})); },
      [&] { program = recoverWorkload(source, scope); });
  return std::move(*kernels); // NOLINT(bugprone-unchecked-optional-access)
}

// A program's files share its calls, and the one with the first launch speaks for them.
void addCallsMade(const ProgramWorkload &program, const std::string &source, Analysis &analysis) {
  const std::optional<CallsMade> &made = program.rest.callsMade;
  if (made && !made->refusal.empty()) {
    analysis.inputs.refusal = made->refusal;
    analysis.leftOut.errors.push_back({{analysis.file}, made->refusal});
  } else if (made && isSameFile(program.sites.front().file, source)) {
    for (const std::string &note : made->notes)
      analysis.leftOut.notes.push_back({{analysis.file}, note});
  }
}

// Adds the kernels and their launches, and returns the probes of each launch.
std::vector<Probes> addLaunches(const Inventory &inventory, const ProgramWorkload &program,
                                const Scope &scope, Analysis &analysis) {
  addKernels(inventory, scope, analysis);
  Workload workload = workloadOfFile(inventory, sourceOf(analysis, scope), program);
  if (scope.recording != nullptr)
    adoptRecording(*scope.recording, *scope.program, inventory, workload, analysis);
  forgetOverwrittenContents(inventory, sourceOf(analysis, scope), program, analysis, workload);
  keepLibraryLaunchesOfRun(inventory, program, workload);
  splitIterations(analysis, workload);
  findWriters(analysis.kernels, workload);
  analysis.workload = std::make_unique<Workload>(std::move(workload));
  return resolveLaunches(*analysis.workload, scope, analysis);
}

Analysis analyze(const std::string &file, const std::optional<std::string> &includer,
                 const Settings &settings) {
  const Scope &scope = settings.scope;
  Analysis analysis{file, scope.gpu, scope.flags.loadHint, includer};
  const std::string source = sourceOf(analysis, scope);
  auto program = std::make_shared<const ProgramWorkload>();
  Inventory inventory;
  if (llvm::Error error = readBothSides(source, settings, program).moveInto(inventory))
    return failedAnalysis(file, scope.gpu, llvm::toString(std::move(error)));
  if (llvm::Error error = addOtherWriters(source, settings, *program, inventory))
    return failedAnalysis(file, scope.gpu, llvm::toString(std::move(error)));
  program = withHostData(std::move(program), inventory, source, scope);
  const auto launchesOf = [&](const Inventory &reading) {
    Analysis resolved{file, scope.gpu, scope.flags.loadHint, includer};
    addLaunches(reading, *program, scope, resolved);
    return resolved;
  };
  bool hasCompilersWord = false;
  if (llvm::Error error = isPtxFile(file)
                              ? llvm::Error::success()
                              : takeCompilersWord(source, settings, launchesOf, inventory)
                                    .moveInto(hasCompilersWord))
    return failedAnalysis(file, scope.gpu, llvm::toString(std::move(error)));

  matchKernelNames(inventory, scope, analysis.inputs);
  const std::vector<Probes> probes = addLaunches(inventory, *program, scope, analysis);
  addCallsMade(*program, source, analysis);
  llvm::append_range(analysis.leftOut.errors, scope.unchecked);
  const Workload &workload = *analysis.workload;
  RememberedResults memory(analysis);
  predictLaunches(settings, memory, analysis);
  judgeLaunches(probes, inventory.macroUses, settings, memory, analysis);
  if (scope.kernels.empty() && !scope.line && !isPtxFile(file))
    addCalls(workload, *program, scope, analysis);
  timeRun(workload, settings, memory, analysis);
  judgeRun(inventory.macroUses, settings, analysis);
  memory.store();

  const auto analyzeEdited = [&](const EditedFiles &edited) {
    Settings trial{
        scope, settings.policy, {.isTrial = true, .threads = settings.execution.threads}};
    trial.scope.edited = edited;
    return analyze(file, includer, trial);
  };
  if (settings.execution.findsFixes && hasCompilersWord)
    takeFixes(analyze(file, includer, withClangAlone(settings)), analysis);
  else if (settings.execution.findsFixes && !isPtxFile(file) && !scope.embedded)
    tryFixes({analysis, inventory, otherFilesOf(source, scope)},
             settings.policy.thresholds.ofLaunch, scope.edited, analyzeEdited, analysis.launches);
  dumpSteps(analysis);
  return analysis;
}

// An includer may leave a header out under an #if.
bool isGoodEnough(const Analysis &analysis, bool isSource) {
  return isSource ? analysis.status() == FileStatus::Analyzed
                  : !analysis.launches.empty() || !analysis.leftOut.uninstantiated.empty();
}

bool isBetter(const Analysis &second, const Analysis &first) {
  return second.status() < first.status() ||
         (!second.launches.empty() && second.leftOut.errors.size() <= first.leftOut.errors.size());
}

} // namespace

Analysis analyzeFile(const std::string &file, Settings settings) {
  Scope &scope = settings.scope;
  if (scope.program == nullptr)
    scope.program = isPtxFile(file) || scope.embedded
                        ? std::make_shared<HostProgram>()
                        : recallProgram(scope.includer.value_or(file), scope);
  if (std::error_code error; std::filesystem::is_other(file, error))
    return failedAnalysis(
        file, scope.gpu,
        "it is a pipe or a device, and a source must be read more than once; save it to a file");
  if (const std::error_code error =
          llvm::MemoryBuffer::getFile(file, /*IsText=*/false, /*RequiresNullTerminator=*/false)
              .getError();
      error && !scope.edited.contains(canonicalPath(file)))
    return failedAnalysis(file, scope.gpu, "cannot read it: " + error.message());
  if (llvm::Error error =
          scope.templateArguments.empty()
              ? llvm::Error::success()
              : replaceTemplateArguments(
                    commandFor({scope.embedded.value_or(scope.includer.value_or(file)),
                                Side::Device, scope.flags, scope.toolkit},
                               scope),
                    scope.templateArguments, scope.edited))
    return failedAnalysis(file, scope.gpu, llvm::toString(std::move(error)));
  const bool isSource = isCudaSource(file);
  Analysis first = analyze(file, isSource ? std::nullopt : scope.includer, settings);
  if (!scope.includer || isGoodEnough(first, isSource))
    return first;
  Analysis second = analyze(file, isSource ? scope.includer : std::nullopt, settings);
  return isBetter(second, first) ? std::move(second) : std::move(first);
}

llvm::Expected<AnalyzedLaunch> predictAgain(const Analysis &analysis, const AnalyzedLaunch &earlier,
                                            const Scope &scope) {
  AnalyzedLaunch again{earlier.kernel, earlier.site};
  if (llvm::Error error = resolveAgain(earlier.site, scope, analysis).moveInto(again.launch))
    return error;
  again.prediction =
      predict(analysis.kernels[again.kernel], again.launch, analysis.gpu,
              {.hints = {analysis.loadHint}, .executionBudget = scope.executionBudget});
  return again;
}

} // namespace warplint
