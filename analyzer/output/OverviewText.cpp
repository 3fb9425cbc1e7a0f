#include "analyzer/output/Formats.h"

#include "analyzer/output/Table.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace {

constexpr size_t Widest = 100;

// A narrower terminal than the one that the screen is made for gets more lines, and loses no text.
std::string withinOneLine(const std::string &line, size_t width, size_t indent) {
  return width < Widest ? wrapped(line, width, indent) : truncated(line, width);
}

// Where a problem is too long, its figures go first, and then the end of a name in it.
std::string fitted(const std::string &start, llvm::StringRef problem, size_t width, size_t indent) {
  if (const std::string whole = start + problem.str(); columnsOf(whole) <= width)
    return whole;
  constexpr size_t ShortestName = 12;
  const llvm::StringRef plain = problem.split(" (").first;
  const auto [before, rest] = plain.split(" '");
  const auto [name, after] = rest.split('\'');
  const size_t besideName = columnsOf(start + plain.str()) - columnsOf(name.str());
  if (name.empty() || width < Widest || besideName + ShortestName > width)
    return withinOneLine(start + plain.str(), width, indent);
  return fmt::format("{}{} '{}'{}", start, before.str(), truncated(name.str(), width - besideName),
                     after.str());
}

void printChange(const Overview &overview, const Overview::Change &change, size_t rank,
                 size_t width, Terminal &out) {
  constexpr size_t LongestName = 24;
  const Diagnostic &finding = *change.finding;
  const std::string saving = finding.gain ? fmt::format("{:>7} {:>5}", timeText(change.nanoseconds),
                                                        overview.shareText(change.nanoseconds))
                                          : fmt::format("{:>13}", "a fault");
  const std::string start = fmt::format("{:>2}. {}  ", rank, saving);
  const std::string place = fmt::format(
      "{}:{}{}", llvm::sys::path::filename(finding.location.file).str(), finding.location.line,
      change.lines.size() > 1 ? fmt::format(" (+{})", change.lines.size() - 1) : "");
  out.print(fitted(start + place + ": ", finding.problem, width, start.size()),
            change.isWarning() ? Style::Warning : Style::Remark, saving);
  // The remedy is the point, so the rest makes way for it.
  const std::string tag = !change.isWarning()               ? "remark"
                          : finding.basis == Basis::Assumed ? "assumed"
                                                            : "";
  std::string line = fmt::format("{:>{}}  {}", tag, start.size() - 2, finding.remedy);
  for (const std::string &more :
       {finding.kernel.empty() ? "" : " (in " + shortName(finding.kernel, LongestName) + ")",
        " [" + finding.rule + "]"})
    line += columnsOf(line + more) <= width ? more : "";
  out.print(withinOneLine(line, width, start.size()));
}

// Returns the lines that it takes.
size_t printChanges(const Overview &overview, size_t most, size_t width, Terminal &out) {
  const std::string advice = overview.adviceWithoutChanges();
  const std::string paragraph = advice.empty() ? "" : wrapped("  " + advice, width, 2);
  // Beside that advice, the remarks have less room.
  const size_t room = most == UsualChanges && !advice.empty() ? most - 1 : most;
  const auto shown = llvm::ArrayRef(overview.changes).take_front(room);
  const size_t more = overview.changes.size() - shown.size();
  out.print(shown.empty() ? "Fix first"
                          : "Fix first: the time that each change would save" +
                                (more > 0 ? fmt::format(" (--top shows {} more)", more) : ""),
            Style::Heading, "Fix first");
  out.print(paragraph);
  for (const auto [index, change] : llvm::enumerate(shown))
    printChange(overview, change, index + 1, width, out);
  std::string accounts;
  for (const std::string &account : overview.accounts())
    accounts += wrapped("  " + account, width, 4);
  out.print(accounts);
  return 2 * shown.size() + llvm::count(paragraph + accounts, '\n');
}

// Those that take a hundredth of the run or more.
llvm::ArrayRef<Overview::CallGroup> callsShown(const Overview &overview) {
  constexpr size_t MostShown = 4;
  return llvm::ArrayRef(overview.calls)
      .take_while([&](const Overview::CallGroup &group) {
        return 100 * group.nanoseconds >= overview.nanoseconds;
      })
      .take_front(MostShown);
}

void printKernels(const Overview &overview, size_t rows, size_t width, Terminal &out) {
  constexpr size_t OtherColumns = 58;
  constexpr size_t ShortestName = 24;
  Table table(">>><<");
  table.mayLeaveOut({3, 2});
  table.add({"time", "share", "runs", "bound by", "basis",
             callsShown(overview).empty() ? "kernel" : "kernel or call"});
  const llvm::ArrayRef all = overview.kernels;
  const auto shown = all.take_front(all.size() <= rows ? rows : rows - 1);
  for (const Overview::KernelGroup &kernel : shown) {
    const std::string variants =
        kernel.variants.size() > 1 ? fmt::format(" ({})", kernel.variants.size()) : "";
    const size_t room = std::max(ShortestName, width - std::min(width, OtherColumns));
    std::vector<std::string> row = overview.figuresOf(kernel);
    row.push_back(truncated(shortName(kernel.name, room), room) + variants);
    table.add(std::move(row));
  }
  double rest = 0;
  for (const Overview::KernelGroup &kernel : all.drop_front(shown.size()))
    rest += kernel.nanoseconds;
  if (shown.size() < all.size())
    table.add({timeText(rest), overview.shareText(rest), "", "", "",
               fmt::format("{} others", all.size() - shown.size())});
  for (const Overview::CallGroup &group : callsShown(overview)) {
    std::vector<std::string> row = overview.figuresOf(group);
    row.push_back(group.name);
    table.add(std::move(row));
  }
  out.print(table.text("  ", width), Style::Heading);
}

void printOverview(const Overview &overview, size_t mostChanges, Terminal &out) {
  // The screen has 40 lines, of which the command, the prompt, headings and blanks take some.
  constexpr size_t FreeLines = 31;
  constexpr size_t FewestKernels = 5;
  const size_t width = std::min(Widest, out.width());
  const std::string caution =
      overview.openCount.empty() ? "" : wrapped(overview.openCount, width, 2) + "\n";
  out.print(caution, Style::Warning);
  out.print(wrapped(overview.headline(), width, 2) + "\n", Style::Heading);
  std::string gaps;
  for (const Overview::Gap &gap : overview.gaps)
    gaps += wrapped("  " + gap.text, width, 4);
  if (!overview.kernels.empty()) {
    const size_t used = printChanges(overview, mostChanges, width, out) +
                        llvm::count(gaps + caution, '\n') + callsShown(overview).size();
    out.print("\n");
    const size_t room = std::max(FewestKernels, FreeLines - std::min(FreeLines, used));
    printKernels(overview,
                 mostChanges == UsualChanges ? std::min(room, UsualChanges + 1) : mostChanges + 1,
                 width, out);
    out.print("\n");
  }
  out.print(overview.coverage(), Style::Heading);
  out.print(gaps);
}

void printGpus(std::vector<Overview> overviews, Terminal &out) {
  constexpr size_t LongestName = 32;
  std::ranges::sort(overviews, {}, [](const Overview &overview) {
    return std::tuple(overview.kernels.empty(), overview.nanoseconds, overview.name);
  });
  Table table("<>>><");
  table.mayLeaveOut({3});
  table.add({"GPU", "run", "kernels", "first change", "slowest kernel"});
  for (const Overview &overview : overviews) {
    const Overview::Change *first = overview.changes.empty() ? nullptr : overview.changes.data();
    table.add({overview.name, timeText(overview.nanoseconds), timeText(overview.kernelNanoseconds),
               first == nullptr       ? ""
               : first->finding->gain ? overview.shareText(first->nanoseconds)
                                      : first->finding->rule,
               overview.kernels.empty() ? "" : shortName(overview.kernels[0].name, LongestName)});
  }
  out.print("\n" + table.text("  ", out.width()), Style::Heading);
}

} // namespace

void printOverviews(const Result &result, size_t mostChanges, Terminal &out) {
  const std::vector<Overview> overviews = overviewsOf(result);
  printOverview(overviews[0], mostChanges, out);
  if (overviews.size() > 1)
    printGpus(overviews, out);
}

} // namespace warplint
