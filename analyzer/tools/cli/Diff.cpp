// warplint diff: a gate against regressions, from two reports.
#include "analyzer/output/Changes.h"
#include "analyzer/output/Table.h"
#include "analyzer/result/ResultJson.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/tools/cli/Batch.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace warplint {
namespace {

std::string nameOf(Direction direction) {
  constexpr std::array Names = {"worse", "better", "changed"};
  return Names[static_cast<size_t>(direction)];
}

std::string asText(const std::vector<Change> &changes, size_t width) {
  Table table("<<<");
  std::string launch;
  for (const Change &change : changes) {
    if (std::exchange(launch, change.launch) != change.launch)
      table.addHeading(launch);
    table.add({"  " + nameOf(change.direction), change.place, change.subject,
               change.before + " -> " + change.after});
  }
  return table.text("", width);
}

// Names and paths must not be read as Markdown, HTML or mentions.
std::string escaped(llvm::StringRef text) {
  std::string all;
  for (const char c : text)
    all += llvm::StringRef("\\`*_[]<>|&~#@$!").contains(c)
               ? std::string{'\\', c}
               : std::string{c == '\n' || c == '\r' ? ' ' : c};
  return all;
}

std::string asMarkdown(const std::vector<Change> &changes) {
  std::string text = "| | Launch | Where | What | Before | After |\n|---|---|---|---|---|---|\n";
  for (const Change &change : changes)
    text +=
        fmt::format("| {} | {} | {} | {} | {} | {} |\n",
                    change.direction == Direction::Worse ? "**worse**" : nameOf(change.direction),
                    escaped(change.launch), escaped(change.place), escaped(change.subject),
                    escaped(change.before), escaped(change.after));
  return changes.empty() ? "" : text + "\n";
}

bool isSource(const std::string &operand) {
  return isCudaSource(operand) || isPtxFile(operand) || llvm::sys::fs::is_directory(operand);
}

llvm::Expected<Result> reportOf(const std::string &operand, Invocation call) {
  if (llvm::Error error = call.checkIsNotOutput(operand))
    return error;
  if (!isSource(operand))
    return readReport(operand);
  call.line.request.files = {operand};

  llvm::Expected<Batch> batch = analyzeAll(call, Detail::Figures);
  if (!batch)
    return batch.takeError();
  if (closeWithoutFindings(call, *batch) != Clean)
    return failure("'{}' is not fully analyzed, so it is not compared", operand);
  return std::move(batch->result);
}

} // namespace

llvm::Expected<int> runDiff(Invocation &call) {
  const CommandLine &line = call.line;
  if (line.operands.size() != 2)
    return failure("`diff` needs two reports, as in `warplint diff old.json new.json`");
  if (line.request.workload && llvm::none_of(line.operands, isSource))
    call.note("saved reports keep the launches that they were made with; --workload is for a "
              "source, as in `warplint diff old.json new.cu`");
  call.line.request.settings.execution.warmsRun = true;
  llvm::Expected<Result> old = reportOf(line.operands[0], call);
  llvm::Expected<Result> now = old ? reportOf(line.operands[1], call) : old.takeError();
  if (!now)
    return now.takeError();
  llvm::Expected<std::vector<Change>> changes =
      changesBetween(std::move(*old), std::move(*now), line.thresholdPercent / 100);
  if (!changes)
    return changes.takeError();
  const auto count = [&](Direction direction) {
    return std::ranges::count(*changes, direction, &Change::direction);
  };
  if (llvm::Error error = call.write([&](llvm::raw_ostream &out) {
        out << (line.format == "markdown" ? asMarkdown(*changes) : asText(*changes, call.width()))
            << fmt::format("{} worse and {} better by more than {}%\n", count(Direction::Worse),
                           count(Direction::Better), line.thresholdPercent);
      }))
    return error;
  return count(Direction::Worse) > 0 ? Warnings : Clean;
}

} // namespace warplint
