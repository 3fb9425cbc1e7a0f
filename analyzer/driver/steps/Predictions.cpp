#include "analyzer/driver/steps/Steps.h"

#include "analyzer/support/Figures.h"
#include "analyzer/support/Parallel.h"
#include "models/base/Assert.h"
#include "rules/Verdict.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

constexpr uint64_t LaunchesInFull = 8;

// A file with many launches to run has the budget of a few for all of them, and as much again for
// the first launch of each kernel. The shares are powers of two, so that one more launch seldom
// changes the others' figures.
void shareOutBudget(const Scope &scope, Analysis &analysis) {
  uint64_t launches = 0;
  std::map<size_t, const AnalyzedLaunch *> firstOfKernel;
  for (const AnalyzedLaunch &analyzed : analysis.launches)
    if (analysis.kernels[analyzed.kernel].mayNeedExecution()) {
      ++launches;
      firstOfKernel.try_emplace(analyzed.kernel, &analyzed);
    }
  for (AnalyzedLaunch &analyzed : analysis.launches) {
    const auto first = firstOfKernel.find(analyzed.kernel);
    const uint64_t sharers = first != firstOfKernel.end() && first->second == &analyzed
                                 ? firstOfKernel.size()
                                 : launches;
    analyzed.executionBudget =
        scope.executionBudget / std::bit_ceil(ceilDiv(sharers, LaunchesInFull));
  }
  analysis.inputs.mayGainFromExecution = launches > 0;
}

// A share that does not last for one block buys nothing. Where the share of the kernel's first
// launch did, that goes to a few more, those that run most often. Returns them.
std::vector<AnalyzedLaunch *> raiseShortBudgets(Analysis &analysis) {
  const auto hasOutlasted = [](const AnalyzedLaunch &analyzed) {
    const std::optional<ExecutedLaunch> &executed = analyzed.prediction.caches.executed;
    return executed && executed->observation.blocks == 0 &&
           executed->observation.doubt.why == Why::ExecutionTooLong;
  };
  std::map<size_t, const AnalyzedLaunch *> firstOfKernel;
  std::multimap<uint64_t, AnalyzedLaunch *, std::greater<>> byRuns;
  for (AnalyzedLaunch &analyzed : analysis.launches) {
    const AnalyzedLaunch &first =
        *firstOfKernel.try_emplace(analyzed.kernel, &analyzed).first->second;
    if (hasOutlasted(analyzed) && !hasOutlasted(first) &&
        analyzed.executionBudget < first.executionBudget)
      byRuns.emplace(analyzed.launch.count.value_or(1), &analyzed);
  }
  std::vector<AnalyzedLaunch *> raised;
  for (AnalyzedLaunch *analyzed : llvm::make_second_range(byRuns))
    if (raised.size() < LaunchesInFull) {
      analyzed->executionBudget = firstOfKernel.at(analyzed->kernel)->executionBudget;
      analyzed->prediction = {}; // or its run would be used again
      raised.push_back(analyzed);
    }
  return raised;
}

CacheConditions conditionsOf(const AnalyzedLaunch &launch, L2Contents inL2, ResultMemory &memory,
                             const Analysis &analysis) {
  const std::optional<ExecutedLaunch> &executed = launch.prediction.caches.executed;
  return {{analysis.loadHint},    std::move(inL2),   &memory,
          launch.executionBudget, &analysis.earlier, executed ? &*executed : nullptr};
}

CacheConditions forChangesTo(const AnalyzedLaunch &launch, ResultMemory &memory,
                             const Analysis &analysis) {
  return forChangesTo(analysis.kernels[launch.kernel], launch.launch, analysis.gpu,
                      launch.prediction,
                      conditionsOf(launch, launch.prediction.caches.foundInL2, memory, analysis));
}

void applyPolicy(const Policy &policy, Suppressions &suppressions, std::vector<Finding> &findings) {
  std::erase_if(findings, [&](const Finding &finding) {
    const auto isSilenced = [&](const Location &place) {
      return suppressions.silences(place, finding.rule->name);
    };
    return policy.excluded.contains(finding.location.file) || isSilenced(finding.location) ||
           llvm::any_of(llvm::make_first_range(finding.aliases), isSilenced) ||
           (finding.subject.access != nullptr &&
            policy.excluded.contains(finding.subject.access->location.file));
  });
  for (Finding &finding : findings)
    if (finding.severity == Severity::Warning &&
        llvm::is_contained(policy.errorRules, finding.rule))
      finding.severity = Severity::Error;
}

// One that runs the user's functor has that in its name.
bool isLibrarysOwn(const Kernel &kernel) {
  return !kernel.name.ends_with('>') &&
         std::ranges::any_of(kernel.accesses, &Access::isInLibraryKernel);
}

// A kernel whose accesses never run has not been checked, and must not look clean. One launch that
// does nothing, as to warm up, is no matter if another does something.
void addIdleKernels(Suppressions &suppressions, Analysis &analysis) {
  std::map<size_t, const AnalyzedLaunch *> idle;
  std::set<size_t> checked;
  for (const AnalyzedLaunch &analyzed : analysis.launches)
    if (analyzed.prediction.accesses.empty() || analyzed.launch.standsForLaterOnes ||
        isLibrarysOwn(analysis.kernels[analyzed.kernel]) ||
        llvm::any_of(analyzed.prediction.accesses, [](const SourceAccess &source) {
          return source.total.cost.requests > 0 || !source.total.reasons.empty();
        }))
      checked.insert(analyzed.kernel);
    else if (analyzed.launch.isReached())
      idle.emplace(analyzed.kernel, &analyzed);
  for (const auto &[kernel, analyzed] : idle) {
    const LaunchView view = analysis.view(*analyzed);
    if (checked.contains(kernel) || suppressions.silences(view.place(), "idle-launch"))
      continue;
    analysis.leftOut.errors.push_back(
        {view.place(), fmt::format("'{}' is not checked: with {}{}{}, no thread makes any access",
                                   view.kernel.name, shapeOf(view.launch),
                                   view.launch.assumptions.empty() ? "" : " and ",
                                   fmt::join(view.launch.assumptions, "; "))});
  }
}

} // namespace

// The launches within one outermost loop are its body. Its second round finds in L2 what every
// later one will, and so stands for them all.
void predictInSequence(ResultMemory &memory, Analysis &analysis,
                       llvm::function_ref<void(AnalyzedLaunch &, Prediction)> take) {
  L2Contents contents;
  for (std::span<AnalyzedLaunch> rest = analysis.launches; !rest.empty();) {
    const Launch &first = rest[0].launch;
    const auto isInBody = [&](const AnalyzedLaunch &next) {
      return first.run.outermostLoop ? next.launch.run.outermostLoop == first.run.outermostLoop
                                     : next.launch.count == first.count;
    };
    const std::span<AnalyzedLaunch> body(rest.begin(), llvm::find_if_not(rest, isInBody));
    const bool repeats =
        llvm::any_of(body, [](const AnalyzedLaunch &member) { return member.launch.count > 1; });
    for (unsigned round = 0; round < (repeats ? 2U : 1U); ++round)
      for (AnalyzedLaunch &member : body) {
        Prediction warm = predict(analysis.kernels[member.kernel], member.launch, analysis.gpu,
                                  conditionsOf(member, contents, memory, analysis));
        if (member.launch.isReached() && !member.launch.run.isApart)
          contents = warm.caches.leftInL2;
        take(member, std::move(warm));
      }
    rest = rest.subspan(body.size());
  }
}

void predictLaunches(const Settings &settings, ResultMemory &memory, Analysis &analysis) {
  const auto predictEach = [&](const std::vector<AnalyzedLaunch *> &launches) {
    if (settings.scope.keepsL2Warm && !launches.empty()) {
      predictInSequence(memory, analysis, [](AnalyzedLaunch &launch, Prediction warm) {
        launch.prediction = std::move(warm);
      });
      return;
    }
    forEachInParallel(launches.size(), settings.execution.threads, [&](size_t index) {
      AnalyzedLaunch &analyzed = *launches[index];
      analyzed.prediction = predict(analysis.kernels[analyzed.kernel], analyzed.launch,
                                    analysis.gpu, conditionsOf(analyzed, {}, memory, analysis));
    });
  };
  shareOutBudget(settings.scope, analysis);
  const auto all = llvm::make_pointer_range(analysis.launches);
  predictEach({all.begin(), all.end()});
  predictEach(raiseShortBudgets(analysis));
  if (settings.execution.comparesPaths)
    forEachInParallel(analysis.launches.size(), settings.execution.threads, [&](size_t index) {
      AnalyzedLaunch &analyzed = analysis.launches[index];
      analyzed.paths =
          comparePaths(analysis.kernels[analyzed.kernel], analyzed.launch, analysis.gpu,
                       analyzed.prediction, forChangesTo(analyzed, memory, analysis));
    });
}

void judgeLaunches(const std::vector<Probes> &probes, const MacroUses &macroUses,
                   const Settings &settings, ResultMemory &memory, Analysis &analysis) {
  WARPLINT_ASSERT(probes.size() == analysis.launches.size());
  const Policy &policy = settings.policy;
  forEachInParallel(analysis.launches.size(), settings.execution.threads, [&](size_t index) {
    AnalyzedLaunch &analyzed = analysis.launches[index];
    if (isLibrarysOwn(analysis.kernels[analyzed.kernel]))
      return;
    const CacheConditions conditions = forChangesTo(analyzed, memory, analysis);
    analyzed.findings =
        applyRules(policy.rules,
                   {analysis.kernels[analyzed.kernel], analyzed.launch, analyzed.prediction,
                    analysis.gpu, conditions, policy.thresholds},
                   probes[index]);
  });
  SourceText text(settings.scope.edited);
  Suppressions suppressions(text, macroUses);
  for (AnalyzedLaunch &launch : analysis.launches) {
    for (Finding &finding : launch.findings)
      if (!launch.launch.isReached() &&
          std::exchange(finding.severity, Severity::Remark) != Severity::Remark)
        finding.notes.push_back({Note::Kind::NeverReached});
    applyPolicy(policy, suppressions, launch.findings);
  }
  addIdleKernels(suppressions, analysis);
  llvm::append_range(analysis.leftOut.errors, suppressions.problems);
}

} // namespace warplint
