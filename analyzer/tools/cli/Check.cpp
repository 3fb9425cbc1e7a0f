// warplint check: findings, with their baseline and their fixes.
#include "analyzer/driver/project/Baseline.h"
#include "analyzer/output/Formats.h"
#include "analyzer/result/ResultJson.h"
#include "analyzer/support/Failure.h"
#include "analyzer/tools/cli/Batch.h"

namespace warplint {
namespace {

// Takes the findings that it fixes out of the totals, unless it only shows the fixes.
llvm::Error fix(const Invocation &call, Totals &totals) {
  const Fixing fixing = call.line.fixing;
  EditSet edits;
  std::string notes;
  const auto takes = [&](const Diagnostic &finding) {
    return finding.fix && (fixing != Fixing::Safe || finding.fix->isSafe) &&
           edits.add(*finding.fix);
  };
  // Of two that overlap, the one that saves more is taken. To add it again changes nothing.
  std::vector<MergedFinding> byGain = totals.findings;
  std::ranges::sort(byGain, {}, [](const Diagnostic &finding) {
    return std::tuple(-finding.savedNanoseconds, finding.location, finding.rule);
  });
  llvm::for_each(byGain, takes);
  std::erase_if(totals.findings, [&](const Diagnostic &finding) {
    if (!takes(finding))
      return false;
    notes += fmt::format("{}:{}: {}: {} [{}]\n", finding.location.file, finding.location.line,
                         fixing != Fixing::Diff ? "fixed"
                         : finding.fix->isSafe  ? "safe fix"
                                                : "unsafe fix",
                         finding.fix->description, finding.rule);
    totals.warnings -= fixing != Fixing::Diff && finding.severity != Severity::Remark ? 1 : 0;
    return fixing != Fixing::Diff;
  });
  SourceText text;
  llvm::Expected<EditedFiles> files = edits.appliedTo(text);
  if (!files)
    return files.takeError();
  const auto printPatch = [&](llvm::raw_ostream &out) { edits.printAsPatch(text, out); };
  if (llvm::Error error = fixing == Fixing::Diff ? call.write(printPatch) : saveFiles(*files))
    return error;
  Terminal(call.errors).print(notes);
  if (notes.empty() && fixing == Fixing::Diff && !totals.findings.empty())
    call.note("no finding has an edit that can be made for you");
  return llvm::Error::success();
}

llvm::Error renewBaseline(const std::string &path, Batch &batch) {
  for (const FileResult &file : batch.result)
    if (!file.leftOut.errors.empty())
      return failure("the baseline is not written, because {} has an error: {}", file.file,
                     file.reason());
  batch.baselines = {path};
  return writeBaseline(path, batch.result);
}

} // namespace

llvm::Expected<int> runCheck(Invocation &call) {
  CommandLine &line = call.line;
  if (line.fixing == Fixing::Diff && line.format != "text")
    return failure("--diff prints a patch, and takes no --format");

  llvm::Expected<Batch> batch = batchOfOperands(call, Detail::Findings);
  if (!batch)
    return batch.takeError();
  if (llvm::Error error =
          line.newBaseline ? renewBaseline(*line.newBaseline, *batch) : llvm::Error::success())
    return error;
  llvm::Expected<Totals> totals = totalsBeyondBaselines(*batch);
  if (!totals)
    return totals.takeError();
  if (llvm::Error error = line.fixing != Fixing::None ? fix(call, *totals) : llvm::Error::success())
    return error;

  const auto print = [&](llvm::raw_ostream &out) {
    if (line.format == "json")
      printJsonFindings(batch->result, {totals->findings.begin(), totals->findings.end()}, out);
    else if (line.format == "sarif")
      printSarif(batch->result, *totals, line.remarks, out);
    else
      printFindings(*totals, line.remarks, out);
  };
  if (llvm::Error error = line.fixing != Fixing::Diff ? call.write(print) : llvm::Error::success())
    return error;
  return std::max(closeBatch(call, *batch, *totals), totals->warnings > 0 ? Warnings : Clean);
}

} // namespace warplint
