// warplint sweep: many predictions from one parse. Each GPU and each macro's value needs its
// own.
#include "analyzer/output/Ranking.h"
#include "analyzer/output/wording/Findings.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/tools/cli/Batch.h"
#include "models/kernel/BlockShapes.h"
#include "models/requests/Faults.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

using llvm::StringRef;

constexpr size_t MostCombinations = 1000;

using Combination =
    std::vector<std::pair<std::string, std::string>>; // one for each name that varies

struct Variations {
  std::vector<Combination> parameters = {{}};
  std::vector<Combination> macros = {{}};
  std::vector<Dim3> blocks = {};
  bool triesUsualBlocks = false;
};

llvm::Error multiply(std::vector<Combination> &combinations, StringRef option, bool needsNumbers) {
  const auto [name, list] = option.split('=');
  const std::vector<Combination> before = std::exchange(combinations, {});
  llvm::SmallVector<StringRef> values;
  list.split(values, ',');
  for (const StringRef value : values) {
    if (name.empty() || value.empty() || (needsNumbers && !parseGivenValue(value)))
      return failure("--vary{} needs NAME=VALUE,VALUE, as in n=1000,1024; got '{}'",
                     needsNumbers ? "" : "-macro", option.str());
    for (const Combination &others : before)
      combinations.emplace_back(others).emplace_back(name, value);
    if (combinations.size() > MostCombinations)
      return failure("a sweep takes at most {} combinations of values", MostCombinations);
  }
  return llvm::Error::success();
}

llvm::Expected<Variations> planOf(const CommandLine &line) {
  Variations plan;
  for (const std::string &option : line.variedValues)
    if (llvm::Error error = multiply(plan.parameters, option, true))
      return error;
  for (const std::string &option : line.variedMacros)
    if (llvm::Error error = multiply(plan.macros, option, false))
      return error;
  const bool variesElse =
      !line.variedValues.empty() || !line.variedMacros.empty() || line.request.gpus.size() > 1;
  const std::string blocks = line.blocks.value_or(variesElse ? "" : "auto");
  plan.triesUsualBlocks = blocks == "auto";
  if (!plan.triesUsualBlocks && !blocks.empty())
    for (const StringRef text : llvm::split(blocks, ',')) {
      const std::optional<Dim3> block = parseShape(text);
      if (!block)
        return failure("--blocks needs 'auto' or shapes, as in 32x8,16x16; got '{}'", text.str());
      plan.blocks.push_back(*block);
    }
  return plan;
}

// In a kernel with no guard, a grid that is rounded up does more.
bool doesSameWork(const Prediction &left, const Prediction &right) {
  return std::ranges::equal(
      left.accesses, right.accesses, [](const SourceAccess &one, const SourceAccess &other) {
        const double tolerance =
            one.total.reasons.empty() && other.total.reasons.empty() ? 1e-9 : 0.05;
        return std::abs(one.total.cost.lanes - other.total.cost.lanes) <=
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
  const std::vector<unsigned> others = otherLikelyRegisters(kernel, launch, analysis.gpu);
  for (const unsigned registers : others) {
    kernel.registers = registers;
    sum += predict(kernel, launch, analysis.gpu, {.hints = {analysis.loadHint}})
               .caches.duration.nanoseconds;
  }
  return sum / static_cast<double>(1 + others.size());
}

void tryBlocks(const Variations &plan, const LaunchView &written, const Analysis &analysis,
               const std::string &values, std::vector<SweepRow> &trials) {
  const Gpu &gpu = analysis.gpu;
  const Kernel &kernel = written.kernel;
  const Location &place = written.place();
  const std::string name = fmt::format("{} ({}:{})", kernel.name, place.file, place.line);
  const auto note = [&](std::string text) {
    trials.push_back({.launch = name, .note = std::move(text)});
  };
  const auto add = [&](const Launch &launch, const Prediction &prediction) {
    const AccessPrediction total = prediction.totalThroughL1(kernel);
    const Duration &duration = prediction.caches.duration;
    constexpr double WorthANote = 0.05;
    const double expected = expectedNanoseconds(kernel, launch, prediction, analysis);
    if (std::abs(expected - duration.nanoseconds) > WorthANote * duration.nanoseconds)
      note("its registers are estimated, and decide how many blocks fit; a time is the mean over "
           "the likely counts, and --nvcc takes the real one");
    trials.push_back({name, gpu.name, values, dimensions(launch.block), dimensions(launch.grid),
                      launch.block == written.launch.block, expected,
                      std::string(nameOf(duration.bottleneck())), total.l1HitRate(),
                      total.traffic.l2HitRate(), total.traffic.dramTransactions() * SectorBytes,
                      std::string(nameOf(prediction.caches.basis))});
  };
  if (const std::optional<std::string> fault = whyItFaults(kernel, written.launch, gpu))
    note(fmt::format("{} is left out: {}", values.empty() ? "the launch as written" : values,
                     *fault));
  else
    add(written.launch, written.prediction);
  for (const std::string &assumption : written.launch.assumptions)
    note("assumed: " + assumption);
  const std::vector<Dim3> blocks =
      plan.triesUsualBlocks ? usualBlocks(kernel, written.launch) : plan.blocks;
  if (plan.triesUsualBlocks &&
      llvm::all_of(blocks, [&](const Dim3 &block) { return block == written.launch.block; }))
    note(isPtxFile(analysis.file)
             ? "its block is compiled in; compile each variant, and name all of their modules"
             : "its indexing or its barriers depend on the block, so that is not varied; "
               "--vary-macro can vary a tile size");
  for (const Dim3 &block : blocks) {
    if (block == written.launch.block)
      continue;
    const std::optional<Launch> launch = withBlock(kernel, written.launch, block);
    std::optional<std::string> why =
        launch ? whyImpossible(*launch, kernel, gpu) : "the kernel's indexing does not follow it";
    if (launch && !why)
      why = whyItFaults(kernel, *launch, gpu);
    if (launch && !why) {
      if (const Prediction prediction =
              predict(kernel, *launch, gpu, {.hints = {analysis.loadHint}});
          doesSameWork(written.prediction, prediction))
        add(*launch, prediction);
      else
        why = "no grid of such blocks does the same work";
    }
    if (why && !plan.triesUsualBlocks)
      note(fmt::format("block {} is left out: {}", dimensions(block), *why));
  }
}

std::string labelOf(const Combination &values) {
  std::string text;
  for (const auto &[name, value] : values)
    text += fmt::format(" {}={}", name, value);
  return text;
}

// A macro that the source defines itself, or never uses, would fill the table with false rows.
llvm::Error checkMacrosMatter(const std::map<Combination, std::vector<double>> &times) {
  for (size_t index = 0; index < times.begin()->first.size(); ++index) {
    std::map<Combination, std::set<std::vector<double>>> byOthers;
    for (const auto &[macros, nanoseconds] : times) {
      Combination others = macros;
      others[index].second.clear();
      byOthers[others].insert(nanoseconds);
    }
    if (byOthers.size() < times.size() &&
        llvm::all_of(byOthers, [](const auto &entry) { return entry.second.size() == 1; }))
      return failure("--vary-macro: {0} changes nothing; if the source defines it, put that under "
                     "`#ifndef {0}`",
                     times.begin()->first[index].first);
  }
  return llvm::Error::success();
}

std::vector<SweepRow> sweepFile(const Variations &plan, const Combination &macros, Scope scope,
                                const std::vector<Analysis> &analyses) {
  std::vector<SweepRow> trials;
  for (const Analysis &analysis : analyses)
    for (const Combination &values : plan.parameters) {
      for (const auto &[name, text] : values)
        scope.launch.given[name] = parseGivenValue(text).value_or(GivenValue());
      const std::string label = StringRef(labelOf(macros) + labelOf(values)).ltrim().str();

      for (const AnalyzedLaunch &first : analysis.launches)
        if (llvm::Expected<AnalyzedLaunch> again = predictAgain(analysis, first, scope))
          tryBlocks(plan, analysis.view(*again), analysis, label, trials);
        else
          trials.push_back({.launch = analysis.kernels[first.kernel].name,
                            .note = label + " is left out: " + llvm::toString(again.takeError())});
    }
  return trials;
}

} // namespace

llvm::Expected<int> runSweep(Invocation &call) {
  Request &request = call.line.request;
  llvm::Expected<Variations> plan = planOf(call.line);
  if (!plan)
    return plan.takeError();
  request.files = call.line.operands;
  request.settings.policy.rules.clear();
  for (const auto &[name, text] : plan->parameters[0])
    (request.settings.scope.launch.given[name] = parseGivenValue(text).value_or(GivenValue()))
        .variesLater = true;

  if (!plan->macros[0].empty() && llvm::any_of(request.files, isPtxFile))
    return failure(
        "--vary-macro: PTX has no macros; compile each variant, and name all of their modules");

  std::vector<SweepRow> trials;
  std::map<Combination, std::vector<double>> times;
  ExitStatus status = Clean;
  for (const Combination &macros : plan->macros) {
    request.macros.clear();
    for (const auto &[name, value] : macros)
      request.macros.push_back(fmt::format("-D{}={}", name, value));
    const auto sweep = [&](const Job &job, const std::vector<Analysis> &analyses) {
      return sweepFile(*plan, macros, job.settings.scope, analyses);
    };
    const size_t earlier = trials.size();
    llvm::Expected<Batch> batch = studyAll(call, sweep, trials);
    if (!batch)
      return batch.takeError();
    for (const SweepRow &trial : llvm::drop_begin(trials, earlier))
      times[macros].push_back(trial.nanoseconds);
    status = std::max(status, closeWithoutFindings(call, *batch));
  }
  if (llvm::Error error = times.empty() ? llvm::Error::success() : checkMacrosMatter(times))
    return error;
  if (llvm::Error error = call.write([&](llvm::raw_ostream &out) {
        printRanking(trials, call.line.format, call.width(), out);
      }))
    return error;
  std::set<std::string> printed;
  for (const SweepRow &trial : trials)
    if (const std::string text = trial.launch + ": note: " + trial.note + "\n";
        !trial.note.empty() && printed.insert(text).second)
      Terminal(call.errors).print(text);
  return status;
}

} // namespace warplint
