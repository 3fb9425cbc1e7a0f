#include "analyzer/tools/cli/SweepTrials.h"

#include "analyzer/output/wording/Findings.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/source/TextFile.h"
#include "models/kernel/BlockShapes.h"
#include "models/requests/Faults.h"

namespace warplint {
namespace {

// In a kernel with no guard, a grid that is rounded up does more. Where a block shares out a loop,
// each of its threads also reads what all need, and hands on its part of a sum.
bool doesSameWork(const Kernel &kernel, bool sharesOut, const Prediction &left,
                  const Prediction &right) {
  return std::ranges::equal(
      left.accesses, right.accesses, [&](const SourceAccess &one, const SourceAccess &other) {
        const Access &access = kernel.accesses[one.copies[0]];
        const double tolerance =
            one.total.reasons.empty() && other.total.reasons.empty() ? 1e-9 : 0.05;
        return (sharesOut &&
                (access.space != Space::Global || !access.address.dependsOn(source::ThreadX))) ||
               std::abs(one.total.cost.lanes - other.total.cost.lanes) <=
                   tolerance * one.total.cost.lanes;
      });
}

std::optional<std::string> whyItFaults(const Kernel &kernel, const Launch &launch, const Gpu &gpu) {
  const std::vector<Fault> faults = findFaults(kernel, launch, gpu);
  if (faults.empty())
    return std::nullopt;
  const Fault &fault = faults[0];
  const bool isOutside = fault.kind == Fault::Kind::Outside;
  const Access &access = kernel.accesses[fault.access];
  return fmt::format(
      "its {} at line {} is {}: {}", subjectName(access), access.location.line,
      isOutside ? "outside its allocation" : "misaligned",
      textOf(cause::FirstFault{fault.block, fault.thread, fault.offset,
                               isOutside ? std::optional(fault.allocationBytes) : std::nullopt}));
}

// An estimate of the registers cannot tell on which side of a step in occupancy a variant is. So
// its time is the mean over the counts that it may have.
double expectedNanoseconds(Kernel kernel, const Launch &launch, const Prediction &prediction,
                           const Analysis &analysis) {
  double sum = prediction.caches.duration.nanoseconds;
  const std::optional<ExecutedLaunch> &executed = prediction.caches.executed;
  const std::vector<unsigned> others = otherLikelyRegisters(kernel, launch, analysis.gpu);
  for (const unsigned registers : others) {
    kernel.registers = registers;
    sum += predict(kernel, launch, analysis.gpu,
                   {.hints = {analysis.loadHint}, .executed = executed ? &*executed : nullptr})
               .caches.duration.nanoseconds;
  }
  return sum / static_cast<double>(1 + others.size());
}

// The numbers that the kernel is passed, which tell one problem from another.
std::string numbersPassedBy(const LaunchView &view) {
  std::string text;
  for (const auto [parameter, argument] : llvm::zip(view.kernel.parameters, view.launch.arguments))
    if (!parameter.isPointer && !parameter.type.isFloat)
      text += fmt::format("{} ", argument.value());
  return text;
}

// Launches at one site solve the same problem if they are of other instantiations, and are passed
// the same numbers.
class Problems {
public:
  size_t numberOf(const LaunchView &view) {
    auto &known = bySite[{view.place(), familyName(view.kernel.name)}];
    const std::string numbers = numbersPassedBy(view);
    auto same = llvm::find_if(known, [&](const auto &problem) {
      return problem.first == numbers && !problem.second.contains(view.kernel.name);
    });
    if (same == known.end())
      same = known.insert(same, {numbers, {}});
    same->second.insert(view.kernel.name);
    return same - known.begin();
  }

private:
  std::map<std::pair<Location, std::string>,
           std::vector<std::pair<std::string, std::set<std::string>>>>
      bySite;
};

class BlockTrials {
public:
  BlockTrials(const LaunchView &written, const Analysis &analysis, uint64_t executionBudget,
              SweepRow shared, std::vector<SweepRow> &rows)
      : written(written), kernel(written.kernel), analysis(analysis),
        executionBudget(executionBudget), shared(std::move(shared)), rows(rows) {}

  void run(const Trials &trials) {
    if (const std::optional<std::string> fault = whyItFaults(kernel, written.launch, analysis.gpu))
      note(fmt::format("{} is left out: {}",
                       shared.values.empty() ? "the launch as written" : labelOf(shared.values),
                       *fault));
    else
      add(written.launch, written.prediction);
    for (const std::string &assumption : written.launch.assumptions)
      note("assumed: " + assumption);
    std::vector<Dim3> blocks =
        trials.triesUsualBlocks ? usualBlocks(kernel, written.launch) : trials.blocks;
    std::erase(blocks, written.launch.block);
    if (trials.triesUsualBlocks && blocks.empty())
      note(isPtxFile(analysis.file)
               ? "its block is compiled in; compile each variant, and name all of their modules"
               : "its indexing or its barriers depend on the block, so that is not varied; "
                 "--vary-macro or --vary-template can vary a tile size");
    for (const Dim3 &block : blocks)
      if (const std::optional<std::string> why = whyLeftOut(block); why && !trials.triesUsualBlocks)
        note(fmt::format("block {} is left out: {}", dimensions(block), *why));
  }

private:
  void note(std::string text) { rows.emplace_back(shared).note = std::move(text); }

  void add(const Launch &launch, const Prediction &prediction) {
    constexpr double WorthANote = 0.05;
    const AccessPrediction total = prediction.totalThroughL1(kernel);
    const Duration &duration = prediction.caches.duration;
    SweepRow row = shared;
    row.block = launch.block;
    row.grid = launch.grid;
    row.isAsWritten = launch.block == written.launch.block;
    row.nanoseconds = expectedNanoseconds(kernel, launch, prediction, analysis);
    row.bottleneck = nameOf(duration.bottleneck());
    row.l1HitRate = total.l1HitRate();
    row.l2HitRate = total.traffic.l2HitRate();
    row.dramBytes = total.traffic.dramTransactions() * SectorBytes;
    row.basis = nameOf(prediction.caches.basis);
    if (std::abs(row.nanoseconds - duration.nanoseconds) > WorthANote * duration.nanoseconds)
      note("its registers are estimated, and decide how many blocks fit; a time is the mean over "
           "the likely counts, and --nvcc takes the real one");
    rows.push_back(std::move(row));
  }

  // Adds the block's row if there is no reason against it.
  std::optional<std::string> whyLeftOut(const Dim3 &block) {
    const std::optional<Launch> launch = withBlock(kernel, written.launch, block);
    if (!launch)
      return "the kernel's indexing does not follow it";
    if (std::optional<std::string> why = whyImpossible(*launch, kernel, analysis.gpu))
      return why;
    if (std::optional<std::string> why = whyItFaults(kernel, *launch, analysis.gpu))
      return why;
    const Prediction prediction = predict(kernel, *launch, analysis.gpu,
                                          {.hints = {analysis.loadHint},
                                           .executionBudget = executionBudget,
                                           .earlier = &analysis.earlier});
    const bool sharesOut = stepsByBlock(kernel, written.launch);
    if (!doesSameWork(kernel, sharesOut, written.prediction, prediction))
      return "no grid of such blocks does the same work";
    if (sharesOut && kernel.bytesIn(Space::Shared) + launch->dynamicSharedBytes > 0)
      note("its threads meet in shared memory, so test the block that you choose");
    add(*launch, prediction);
    return std::nullopt;
  }

  const LaunchView &written;
  const Kernel &kernel;
  const Analysis &analysis;
  uint64_t executionBudget;
  SweepRow shared; // what all its rows have
  std::vector<SweepRow> &rows;
};

} // namespace

std::vector<SweepRow> runTrials(const Trials &trials, const Combination &ofSource, Scope scope,
                                const std::vector<Analysis> &analyses) {
  std::vector<SweepRow> rows;
  for (const Analysis &analysis : analyses) {
    Problems problems;
    for (const AnalyzedLaunch &first : analysis.launches) {
      const LaunchView view = analysis.view(first);
      const size_t problem = problems.numberOf(view);
      for (const Combination &values : trials.parameters) {
        for (const auto &[name, text] : values)
          scope.launch.given[name] = parseGivenValue(text).value_or(GivenValue());
        SweepRow shared{view.kernel.name, view.place(), problem, analysis.gpu.name, ofSource};
        llvm::append_range(shared.values, values);
        if (llvm::Expected<AnalyzedLaunch> again = predictAgain(analysis, first, scope)) {
          shared.numbersPassed = numbersPassedBy(analysis.view(*again));
          BlockTrials(analysis.view(*again), analysis, first.executionBudget, std::move(shared),
                      rows)
              .run(trials);
        } else {
          rows.emplace_back(shared).note =
              labelOf(shared.values) + " is left out: " + llvm::toString(again.takeError());
        }
      }
    }
  }
  return rows;
}

} // namespace warplint
