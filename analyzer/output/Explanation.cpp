#include "analyzer/output/Formats.h"

#include "analyzer/output/LaunchText.h"
#include "analyzer/output/Table.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/TextFile.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

std::string paragraph(const std::string &text, size_t width) {
  constexpr size_t Readable = 100;
  return wrapped("  " + text, std::min(width, Readable), 2);
}

std::string inGroups(const std::string &cells, size_t size) {
  std::string text;
  for (size_t at = 0; at < cells.size(); at += size)
    text += (at == 0 ? "" : " ") + cells.substr(at, size);
  return text;
}

// The first line says how to read the rest.
std::vector<std::string> linesOf(const Drawing &drawing) {
  constexpr size_t MostNamed = 4;
  std::vector<std::string> all = {drawing.cellMeaning + ": lanes 0-9 and a-v, " +
                                  (drawing.isOnBanks
                                       ? "* several that share a word, - idle"
                                       : "* several, . moved but unused, - not moved")};
  const auto add = [&](llvm::StringRef label, const std::string &marks) {
    all.push_back(fmt::format("{:<{}}  {}", label.str(), drawing.rows.back().rfind(':'),
                              inGroups(marks, drawing.groupCells)));
  };
  if (drawing.isOnBanks) {
    std::string tens;
    std::string units;
    for (size_t bank = 0; bank < llvm::StringRef(drawing.rows[0]).rsplit(':').second.size();
         ++bank) {
      tens += bank < 10 ? " " : std::to_string(bank / 10);
      units += std::to_string(bank % 10);
    }
    add("", tens);
    add("bank", units);
  }
  llvm::ArrayRef<std::string> sharing = drawing.sharing;
  for (const llvm::StringRef row : drawing.rows) {
    const auto [label, marks] = row.rsplit(':');
    add(label, marks.str());
    llvm::SetVector<llvm::StringRef> several;
    several.insert_range(sharing.take_front(marks.count('*')));
    sharing = sharing.drop_front(marks.count('*'));
    for (const auto [index, lanes] : llvm::enumerate(several.getArrayRef().take_front(MostNamed)))
      all.back() += (index == 0 ? "  * lanes " : "; ") + lanes.str();
    all.back() += several.size() > MostNamed ? "; ..." : "";
  }
  return all;
}

std::string figuresOf(const AccessResult &access, size_t width) {
  Table table("<");
  table.add({"address", access.address});
  for (const auto [index, call] : llvm::enumerate(access.inlined.calls))
    table.add(
        {index == 0 ? "inlined from" : "", fmt::format("the call of '{}' at {}:{}", call.callee,
                                                       call.location.file, call.location.line)});
  for (const std::string &loop : access.loops)
    table.add({"loop", loop});
  if (!access.guard.empty())
    table.add({"only if", access.guard});
  for (const auto &[term, figures] : access.levels)
    table.add({term, figures});
  return table.text("  ", width);
}

// Its own place, or that of a call which leads to it.
const Location *placeOnLine(const AccessResult &access, const std::string &file, unsigned line) {
  const auto isThere = [&](const Location &place) {
    return place.line == line && (isPtxFile(file) || isSameFile(place.file, file));
  };
  const auto call = std::ranges::find_if(access.inlined.calls, isThere, &Call::location);
  return isThere(access.location)             ? &access.location
         : call != access.inlined.calls.end() ? &call->location
                                              : nullptr;
}

} // namespace

std::string explainAccess(const AccessResult &access, const LaunchResult &launch, size_t width) {
  std::string all = figuresOf(access, width);
  if (!access.drawings.empty() && !access.drawings[0].rows.empty())
    all += fmt::format("\n  one request; {}\n{}", fmt::join(linesOf(access.drawings[0]), "\n    "),
                       paragraph(access.drawings[0].caption, width));
  all += "\n" + paragraph(llvm::join(access.explanation, " "), width);
  const size_t index = &access - launch.accesses.data();
  for (const PathsResult &array : launch.paths)
    if (llvm::is_contained(array.accesses, index))
      all += "\n" + pathTable(array, width);
  for (const Diagnostic &finding : launch.findings)
    if (llvm::is_contained(finding.accesses, index))
      all += "\n" + paragraph(findingLine(finding, launch.facts.definition), width);
  return all;
}

void explainLine(const FileResult &file, unsigned line, Terminal &out) {
  SourceText text;
  for (const LaunchResult &launch : file.launches) {
    out.print(fmt::format("on {}\n{}", launch.gpuDescription(), headingOf(launch.facts)));
    for (const Diagnostic &finding : launch.findings)
      if (finding.subject.empty())
        out.print(paragraph(findingLine(finding, launch.facts.definition), out.width()));
    for (const AccessResult &access : launch.accesses) {
      const Location *place = placeOnLine(access, file.file, line);
      if (place == nullptr)
        continue;
      const std::string size = !access.space   ? ""
                               : access.isTile ? ", a tile at a time"
                                               : ", " + counted(access.bytes, "bytes") + " a lane";
      out.print("\n");
      out.print(
          fmt::format("{}:{}:{}: {}{}", place->file, line, place->column, titleOf(access), size),
          Style::Heading);
      printSourceLine(out, *place, text);
      out.print(explainAccess(access, launch, out.width()));
    }
    out.print("\n");
  }
}

} // namespace warplint
