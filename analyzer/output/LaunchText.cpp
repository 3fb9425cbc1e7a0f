#include "analyzer/output/LaunchText.h"

#include "analyzer/output/Table.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/Path.h>

namespace warplint {

std::string sizesOf(const LaunchFacts &launch) {
  std::string text = launch.shape();
  for (const auto &[name, value] : launch.arguments)
    text += fmt::format(", {} = {}", name, value);
  if (launch.dynamicSharedBytes != 0)
    text += fmt::format(", {} bytes of dynamic shared memory", launch.dynamicSharedBytes);
  if (const uint64_t count = launch.count.value_or(1); count != 1)
    text += count > 0 ? fmt::format("; runs {} times", groupedCount(static_cast<double>(count)))
                      : "; never reached";
  return text;
}

std::string headingOf(const LaunchFacts &launch) {
  constexpr size_t LongestName = 80;
  return fmt::format("{}  ({}{}:{})  {}\n{}", shortName(launch.kernel, LongestName),
                     launch.site || launch.count ? "" : "not launched; ", launch.place().file,
                     launch.place().line, sizesOf(launch),
                     launch.assumptions.empty()
                         ? ""
                         : fmt::format("  assumed: {}\n", fmt::join(launch.assumptions, "; ")));
}

std::string pathTable(const PathsResult &array, size_t width) {
  Table table("<>>>>");
  table.mayLeaveOut({1, 3});
  table.add({fmt::format("path for '{}'", array.object), "bytes moved per request", "hits",
             "L2 transactions", "launch"});
  for (const PathsResult::Choice &choice : array.choices)
    table.add({choice.path, choice.bytesPerRequest ? groupedCount(*choice.bytesPerRequest) : "?",
               "~" + percentText(choice.hitRate), "~" + groupedCount(choice.l2Transactions),
               "~" + timeText(choice.nanoseconds), choice.isAsWritten ? "as written" : ""});
  return table.text("  ", width);
}

std::string titleOf(const AccessResult &access) {
  return access.space ? subjectName(access.kind(), access.object) : "unknown access";
}

std::string_view pluralOf(CallKind kind) {
  constexpr std::array<const char *, CallKindCount> Names = {
      "copies to the device",         "copies to the host", "copies on the device",         "fills",
      "migrations of managed memory", "allocations",        "allocations of pinned memory", "waits",
      "gaps between short kernels",   "unpriced calls"};
  return Names[static_cast<size_t>(kind)];
}

std::string shortPlaceText(const Location &place) {
  return fmt::format("{}:{}", llvm::sys::path::filename(place.file).str(), place.line);
}

std::string lineText(const Location &place, const Location &kernel) {
  return (place.file != kernel.file ? llvm::sys::path::filename(place.file).str() + ":" : "") +
         std::to_string(place.line);
}

std::string findingLine(const Diagnostic &finding, const Location &kernel) {
  return fmt::format("{} at {}{}: {} [{}]", nameOf(finding.severity),
                     finding.location.file == kernel.file ? "line " : "",
                     lineText(finding.location, kernel), finding.message, finding.rule);
}

Style styleOf(Severity severity) {
  constexpr std::array Styles = {Style::Remark, Style::Warning, Style::Error};
  return Styles[static_cast<size_t>(severity)];
}

} // namespace warplint
