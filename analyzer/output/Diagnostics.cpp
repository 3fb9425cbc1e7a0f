#include "analyzer/output/Diagnostics.h"

#include "analyzer/output/LaunchText.h"
#include "analyzer/support/source/TextFile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warplint {
namespace {

constexpr size_t HostErrorsShown = 3;

void printLine(Terminal &out, const Location &place, std::string_view label, Style style,
               const std::string &message) {
  const std::string part = std::string(label) + ":";
  out.print(fmt::format("{}{}: {} {}", place.file,
                        place.line == 0 ? "" : fmt::format(":{}:{}", place.line, place.column),
                        part, message),
            style, part);
}

void printNote(Terminal &out, const Location &place, const std::string &message) {
  printLine(out, place, "note", Style::Note, message);
}

std::string countOf(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string assumedNote(const Diagnostic &finding) {
  return fmt::format("assumed: {}", fmt::join(finding.assumptions, "; "));
}

// "lines 12, 14, tile.cuh:7"
std::string otherLinesOf(const Diagnostic &finding) {
  std::vector<std::string> others;
  for (const Location &place : finding.lines)
    if (place.file != finding.location.file)
      others.push_back(fmt::format("{}:{}", place.file, place.line));
    else if (place.line != finding.location.line)
      others.push_back(std::to_string(place.line));
  return others.empty()
             ? ""
             : fmt::format("line{} {}", others.size() > 1 ? "s" : "", fmt::join(others, ", "));
}

// What follows a finding's message, but for the place of its launch.
std::vector<std::string> notesOf(const Diagnostic &finding) {
  std::vector<std::string> notes = finding.notes;
  if (const std::string others = otherLinesOf(finding); !others.empty())
    notes.push_back(fmt::format("the same holds at {}{}", others,
                                finding.gain ? ", and the gain is for all of them" : ""));
  if (finding.basis == Basis::Estimated)
    notes.emplace_back("these figures are estimated");
  if (finding.basis == Basis::Assumed && !finding.assumptions.empty())
    notes.push_back(assumedNote(finding));
  return notes;
}

void printErrorsOf(const FileResult &file, Terminal &out) {
  SourceText text;
  for (const Problem &error : file.leftOut.errors) {
    printLine(out, error.location, "error", Style::Error, error.message);
    printSourceLine(out, error.location, text);
  }
  for (const Problem &note : file.leftOut.notes)
    printNote(out, note.location, note.message);
}

void printFileProblems(const FileResult &file, bool isAlone, Terminal &out) {
  printErrorsOf(file, out);
  for (const Problem &error : llvm::ArrayRef(file.leftOut.hostErrors).take_front(HostErrorsShown))
    printNote(out, error.location, "skipped outside device code: " + error.message);
  if (file.leftOut.hostErrors.size() > HostErrorsShown)
    printNote(out, {file.file},
              fmt::format("and {} more outside device code",
                          file.leftOut.hostErrors.size() - HostErrorsShown));
  for (const KernelTemplate &kernel : file.leftOut.uninstantiated)
    printNote(
        out, kernel.location,
        fmt::format(
            "template '{}' is never instantiated, so it is not analyzed; add a line such as `{}`",
            kernel.name, kernel.instantiation));
  if (isAlone && file.launches.empty() && file.leftOut.errors.empty() &&
      file.leftOut.uninstantiated.empty() && file.leftOut.notes.empty())
    printNote(out, {file.file}, "no kernel to analyze");
}

// One note for each reason in each file.
void printUnknownAccesses(llvm::ArrayRef<Problem> accesses, Terminal &out) {
  std::map<std::pair<std::string, std::string>, std::set<unsigned>> lines;
  for (const auto &[place, reason] : accesses)
    lines[{place.file, reason}].insert(place.line);
  for (const auto &[place, reason] : accesses)
    if (auto others = std::exchange(lines[{place.file, reason}], {}); others.erase(place.line) != 0)
      printNote(
          out, place,
          "unknown access: " + reason +
              (others.empty() ? "" : fmt::format(" (also at line {})", fmt::join(others, ", "))));
}

void printFileCounts(const Result &result, Terminal &out) {
  const auto count = [&](FileStatus status) {
    return std::ranges::count(result, status, &FileResult::status);
  };
  out.print(fmt::format("{} files: {} analyzed, {} partial, {} failed", result.size(),
                        count(FileStatus::Analyzed), count(FileStatus::Partial),
                        count(FileStatus::Failed)));
  for (const FileStatus status : {FileStatus::Failed, FileStatus::Partial})
    for (const FileResult &file : result)
      if (file.status == status)
        out.print(fmt::format("  {} {}: {}", nameOf(status), file.file, file.reason()));
}

} // namespace

void printSourceLine(Terminal &out, const Location &place, SourceText &text) {
  constexpr size_t Margin = 8;
  std::string line = text.lineAt(place).str();
  if (line.empty())
    return;
  // Tabs and control characters become blanks, so that the caret lines up and the terminal is safe.
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  const size_t room = out.width() - Margin;
  std::string before = printable(llvm::StringRef(line).take_front(place.column - 1));
  const std::string rest = printable(llvm::StringRef(line).substr(place.column - 1));
  if (columnsOf(line) > room && columnsOf(before) > room / 2) {
    const llvm::StringRef end = llvm::StringRef(before).take_back(room / 3);
    before = "..." + end.drop_while([](char byte) { return (byte & 0xc0) == 0x80; }).str();
  }
  out.print(fmt::format("{:5} | {}", place.line, truncated(before + rest, room)));
  out.print("      | " + std::string(columnsOf(before), ' ') + "^", Style::Good, "^");
}

void printHostProblems(const std::vector<Problem> &problems, llvm::raw_ostream &stream) {
  Terminal out(stream);
  for (const Problem &problem : llvm::ArrayRef(problems).take_front(HostErrorsShown))
    printNote(out, problem.location, "host code is followed only in part: " + problem.message);
  if (problems.size() > HostErrorsShown)
    printNote(out, {"warplint"},
              fmt::format("and so it is in {}",
                          countOf(problems.size() - HostErrorsShown, "more file", "more files")));
}

std::string messageWithNotes(const Diagnostic &finding, bool namesGpu) {
  std::string text = (namesGpu ? "on " + finding.gpu + ", " : "") + finding.message;
  for (const std::string &note : notesOf(finding))
    text += "\n" + note;
  return text;
}

std::vector<Problem> inliningNotesOf(const Diagnostic &finding) {
  const auto own = std::ranges::find(finding.calls, finding.location, &Call::location);
  const bool isAtCall = own != finding.calls.end() && finding.instruction != finding.location;
  std::vector<Problem> notes;
  if (isAtCall)
    notes.push_back({finding.instruction, fmt::format("the access is inlined from '{}', here",
                                                      finding.calls[0].callee)});
  for (const Call &call :
       std::span(isAtCall ? own + 1 : finding.calls.begin(), finding.calls.end()))
    notes.push_back(
        {call.location, fmt::format("inlined from the call of '{}' here", call.callee)});
  return notes;
}

void printFindings(const Totals &totals, Remarks remarks, llvm::raw_ostream &stream) {
  Terminal out(stream);
  SourceText text;
  // What is said of a launch or a call holds for all of its findings.
  std::set<std::pair<Problem, std::string>> told;
  for (const MergedFinding &finding : totals.findings) {
    if (finding.severity == Severity::Remark && remarks == Remarks::Hidden)
      continue;
    printLine(out, finding.location, nameOf(finding.severity), styleOf(finding.severity),
              fmt::format("{}{} [{}]", totals.hasSeveralGpus ? "on " + finding.gpu + ", " : "",
                          finding.message, finding.rule));
    printSourceLine(out, finding.location, text);
    for (const Problem &note : inliningNotesOf(finding))
      if (note.location == finding.instruction || told.emplace(note, finding.kernel).second)
        printNote(out, note.location, note.message);
    for (const std::string &note : notesOf(finding))
      if (note != assumedNote(finding) || told.emplace(finding.launch, note).second)
        printNote(out, finding.location, note);
    if (const std::string others =
            finding.otherLaunches == 0
                ? ""
                : fmt::format(" (also in {})",
                              countOf(finding.otherLaunches, "other launch", "other launches"));
        !finding.launch.message.empty() && told.emplace(finding.launch, others).second)
      printNote(out, finding.launch.location, finding.launch.message + others);
    if (const std::optional<Fix> &fix = finding.fix)
      printNote(
          out, fix->edits[0].old.location,
          fmt::format("{} can {}", fix->isSafe ? "--fix" : "--unsafe-fixes", fix->description));
  }
}

void printErrors(const Result &result, llvm::raw_ostream &stream) {
  Terminal out(stream);
  for (const FileResult &file : result)
    printErrorsOf(file, out);
}

void printProblems(const Result &result, const Totals &totals, llvm::raw_ostream &stream) {
  Terminal out(stream);
  for (const FileResult &file : result)
    printFileProblems(file, result.size() == 1, out);
  printUnknownAccesses(totals.unknownAccesses, out);
  if (result.size() != 1)
    printFileCounts(result, out);
  // After a failure that left nothing to count, the error is the whole story.
  if (totals.launches == 0 && totals.errors > 0)
    return;
  std::vector<std::string> counts = {countOf(totals.warnings, "warning", "warnings")};
  const auto add = [&](size_t count, std::string_view one, std::string_view many) {
    if (count > 0)
      counts.push_back(countOf(count, one, many));
  };
  add(std::ranges::count(totals.findings, Severity::Error, &Diagnostic::severity),
      "treated as an error", "treated as errors");
  add(totals.findings.size() - totals.warnings, "remark", "remarks");
  add(totals.inBaseline, "in the baseline", "in the baseline");
  add(totals.errors, "error", "errors");
  add(totals.unknownAccesses.size(), "unknown access", "unknown accesses");
  add(totals.uninstantiated, "uninstantiated template", "uninstantiated templates");
  add(totals.hostErrors, "error outside device code", "errors outside device code");
  add(totals.notes, "note", "notes");
  out.print(fmt::format("{} analyzed: {}", countOf(totals.launches, "launch", "launches"),
                        fmt::join(counts, ", ")));
}

} // namespace warplint
