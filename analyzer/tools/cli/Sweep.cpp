// warplint sweep: many predictions from one parse. Each GPU, and each value of a macro or of a
// template's parameter, needs its own.
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/tools/cli/Batch.h"
#include "analyzer/tools/cli/SweepTrials.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

using llvm::StringRef;

constexpr size_t MostCombinations = 1000;

struct Variations {
  Trials trials = {};
  std::vector<Combination> sources = {{}}; // the macros, and then the template arguments
};

llvm::Error multiply(std::vector<Combination> &combinations, StringRef flag,
                     const std::vector<std::string> &options) {
  for (const StringRef option : options) {
    const auto [name, list] = option.split('=');
    const std::vector<Combination> before = std::exchange(combinations, {});
    llvm::SmallVector<StringRef> values;
    list.split(values, ',');
    for (const StringRef value : values) {
      if (name.empty() || value.empty() || (flag == "--vary" && !parseGivenValue(value)))
        return failure("{} needs NAME=VALUE,VALUE, as in n=1000,1024; got '{}'", flag.str(),
                       option.str());
      for (const Combination &others : before)
        combinations.emplace_back(others).emplace_back(name, value);
      if (combinations.size() > MostCombinations)
        return failure("a sweep takes at most {} combinations of values", MostCombinations);
    }
  }
  return llvm::Error::success();
}

llvm::Expected<Variations> planOf(const CommandLine &line) {
  Variations plan;
  if (llvm::Error error = multiply(plan.trials.parameters, "--vary", line.variedValues))
    return error;
  if (llvm::Error error = multiply(plan.sources, "--vary-macro", line.variedMacros))
    return error;
  if (llvm::Error error = multiply(plan.sources, "--vary-template", line.variedTemplateArguments))
    return error;
  const bool variesSource = !plan.sources[0].empty();
  if (variesSource && llvm::any_of(line.operands, isPtxFile))
    return failure(
        "PTX has no macros or templates; compile each variant, and name all of their modules");
  if (!line.variedTemplateArguments.empty() && line.request.settings.scope.usesNvcc)
    return failure(
        "--nvcc reads the saved file, which --vary-template leaves as it is; use --vary-macro");
  const bool variesElse =
      variesSource || !line.variedValues.empty() || line.request.gpus.size() > 1;
  const std::string blocks = line.blocks.value_or(variesElse ? "" : "auto");
  plan.trials.triesUsualBlocks = blocks == "auto";
  if (!plan.trials.triesUsualBlocks && !blocks.empty())
    for (const StringRef text : llvm::split(blocks, ',')) {
      const std::optional<Dim3> block = parseShape(text);
      if (!block)
        return failure("--blocks needs 'auto' or shapes, as in 32x8,16x16; got '{}'", text.str());
      plan.trials.blocks.push_back(*block);
    }
  return plan;
}

// What a variant's rows say.
using Outcome = std::vector<std::tuple<std::string, Dim3, double>>;

// A macro that the source defines itself, or never uses, would fill the table with false rows.
llvm::Error checkMacrosMatter(const std::map<Combination, Outcome> &outcomes, size_t macros) {
  for (size_t index = 0; index < macros && !outcomes.empty(); ++index) {
    std::map<Combination, std::set<Outcome>> byOthers;
    for (const auto &[values, outcome] : outcomes) {
      Combination others = values;
      others[index].second.clear();
      byOthers[others].insert(outcome);
    }
    if (byOthers.size() < outcomes.size() &&
        llvm::all_of(byOthers, [](const auto &entry) { return entry.second.size() == 1; }))
      return failure("--vary-macro: {0} changes nothing; if the source defines it, put that under "
                     "`#ifndef {0}`",
                     outcomes.begin()->first[index].first);
  }
  return llvm::Error::success();
}

// A value of --vary is a size of the problem, unless it changes the block or the instantiation and
// none of the numbers that the kernel is passed.
void markSizes(std::vector<SweepRow> &rows, size_t firstVaried, size_t end) {
  for (size_t index = firstVaried; index < end; ++index) {
    using Others = std::tuple<Location, size_t, std::string, Combination>;
    std::map<Others, const SweepRow *> firsts;
    std::set<Location> tuned;
    std::set<Location> resized;
    for (const SweepRow &row : rows) {
      Others others = {row.site, row.problem, row.gpu, row.values};
      std::get<Combination>(others)[index].second.clear();
      const SweepRow &first = row.isAsWritten ? *firsts.emplace(others, &row).first->second : row;
      if (row.numbersPassed != first.numbersPassed)
        resized.insert(row.site);
      else if (row.block != first.block || row.kernel != first.kernel)
        tuned.insert(row.site);
    }
    for (SweepRow &row : rows)
      if (resized.contains(row.site) || !tuned.contains(row.site))
        row.sizes.push_back(row.values[index]);
  }
}

} // namespace

llvm::Expected<int> runSweep(Invocation &call) {
  Request &request = call.line.request;
  llvm::Expected<Variations> plan = planOf(call.line);
  if (!plan)
    return plan.takeError();
  request.files = call.line.operands;
  request.settings.policy.rules.clear();
  for (const auto &[name, text] : plan->trials.parameters[0])
    (request.settings.scope.launch.given[name] = parseGivenValue(text).value_or(GivenValue()))
        .variesLater = true;

  const size_t macros = call.line.variedMacros.size();
  std::vector<SweepRow> rows;
  std::map<Combination, Outcome> outcomes;
  ExitStatus status = Clean;
  for (const Combination &values : plan->sources) {
    request.macros.clear();
    for (const auto &[name, value] : llvm::ArrayRef(values).take_front(macros))
      request.macros.push_back(fmt::format("-D{}={}", name, value));
    for (const auto &[name, value] : llvm::drop_begin(values, macros))
      request.settings.scope.templateArguments[name] = value;
    const auto sweep = [&](const Job &job, const std::vector<Analysis> &analyses) {
      return runTrials(plan->trials, values, job.settings.scope, analyses);
    };
    const size_t earlier = rows.size();
    llvm::Expected<Batch> batch = studyAll(call, sweep, rows);
    if (!batch)
      return batch.takeError();
    for (const SweepRow &row : llvm::drop_begin(rows, earlier))
      outcomes[values].emplace_back(row.kernel, row.block, row.nanoseconds);
    status = std::max(status, closeWithoutFindings(call, *batch));
  }
  if (llvm::Error error = checkMacrosMatter(outcomes, macros))
    return error;
  const size_t ofSource = plan->sources[0].size();
  markSizes(rows, ofSource, ofSource + call.line.variedValues.size());
  if (llvm::Error error = call.write(
          [&](llvm::raw_ostream &out) { printRanking(rows, call.line.format, call.width(), out); }))
    return error;
  std::set<std::string> printed;
  for (const SweepRow &row : rows)
    if (const std::string text = titleOf(row.kernel, row) + ": note: " + row.note + "\n";
        !row.note.empty() && printed.insert(text).second)
      Terminal(call.errors).print(text);
  return status;
}

} // namespace warplint
