#include "analyzer/output/Formats.h"

#include "analyzer/output/Account.h"
#include "analyzer/output/LaunchText.h"
#include "analyzer/output/Table.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

using Launches = llvm::ArrayRef<LaunchResult>;

std::string nvprofLine(std::vector<Metric> metrics) {
  std::ranges::sort(metrics, {}, &Metric::name);
  std::vector<std::string> parts;
  for (const Metric &metric : metrics)
    if (metric.unit() == Metric::Unit::PerRequest && metric.value > 0)
      parts.push_back(metric.name + " " + perRequest(metric.value, 1));
    else if (metric.isPercentage() && !metric.isOfNsightCompute() &&
             (metric.value > 0 || metric.unit() == Metric::Unit::HitRate))
      parts.push_back(metric.name + " " + percentText(metric.value));
  return parts.empty() ? "" : fmt::format("  nvprof: {}\n", fmt::join(parts, ", "));
}

std::string registersOf(const LaunchResult &launch) {
  if (!launch.registers)
    return "";
  const auto [count, spillBytes, isEstimate] = *launch.registers;
  return fmt::format("registers {}{}{}, ", isEstimate ? "~" : "", count,
                     spillBytes > 0 ? fmt::format(" (spills {} bytes)", spillBytes) : "");
}

std::string occupancyOf(const LaunchResult &launch) {
  const std::string limit =
      launch.account
          ? fmt::format(" (limit: {})", std::string(nameOf(launch.account->occupancyLimit)))
          : "";
  return launch.blocksPerSm == 0
             ? ""
             : fmt::format("; {}blocks per SM {}{}, waves {:.3g}, L1 size {}", registersOf(launch),
                           launch.blocksPerSm, limit, launch.waves,
                           bytesText(static_cast<double>(launch.l1Bytes)));
}

std::string totalsOf(const LaunchResult &launch) {
  const CacheFigures &traffic = launch.caches;
  double transactions = 0;
  double ideal = 0;
  for (const AccessResult &access : launch.accesses)
    if (access.caches && !access.isTile) {
      transactions += access.transactions;
      ideal += access.ideal;
    }
  const double overfetched = launch.sumOf(&CacheFigures::overfetchBytes);
  const bool overfetches = overfetched > 0.05 * traffic.dramReadBytes();
  return fmt::format("  {}: {}, bound by {}; L1 hits {}, L2 hits {}; DRAM reads {}{}, writes {}\n",
                     launch.basis == Basis::Unknown ? "without the unknown accesses"
                                                    : nameOf(launch.basis),
                     timeText(launch.nanoseconds), std::string(nameOf(launch.bottleneck)),
                     transactions > 0 ? percentText(traffic.l1HitRate) : "-",
                     percentText(traffic.l2HitRate), bytesText(traffic.dramReadBytes()),
                     overfetches ? fmt::format(" ({} overfetched)", bytesText(overfetched)) : "",
                     bytesText(traffic.dramWriteBytes())) +
         fmt::format("  transactions: L1 {} (ideal {}), L2 {}, DRAM {}{}\n",
                     groupedCount(transactions), groupedCount(ideal),
                     groupedCount(launch.sumOf(&CacheFigures::l2Transactions)),
                     groupedCount(traffic.dramBytes() / SectorBytes), occupancyOf(launch)) +
         (launch.account
              ? fmt::format("  {}\n  {}\n", ratesText(*launch.account), partsText(*launch.account))
              : "") +
         nvprofLine(traffic.metrics);
}

std::string transactionsPerRequest(const AccessResult &access, const LaunchResult &launch) {
  const std::string text = counted(access.transactions / access.requests, launch.unitOf(access));
  return std::string(4 - std::min<size_t>(4, text.find(' ')), ' ') + text;
}

std::vector<std::string> rowOf(const AccessResult &access, const LaunchResult &launch) {
  const bool runs = access.requests > 0;
  const bool isDescribed = access.space.has_value();
  std::vector<std::string> row = {lineText(access.place(), launch.facts.definition),
                                  isDescribed ? access.kind() : "?",
                                  !isDescribed    ? "?"
                                  : access.isTile ? "tile"
                                                  : std::to_string(access.bytes),
                                  access.basis != Basis::Unknown ? groupedCount(access.requests)
                                                                 : "?",
                                  runs ? transactionsPerRequest(access, launch) : "-",
                                  runs ? perRequest(access.ideal, access.requests) : "-",
                                  std::string(nameOf(access.basis))};
  // The tilde keeps these apart from the basis of the counts beside them.
  const auto rate = [](std::optional<double> value) {
    return (value ? "~" : "") + percentText(value);
  };
  const CacheFigures traffic = access.caches.value_or(CacheFigures());
  row.insert(row.end(), {rate(traffic.l1HitRate), rate(traffic.l2HitRate),
                         access.caches ? "~" + bytesText(traffic.dramBytes()) : "-"});
  return row;
}

// Its helper, and the call that tells it from another access at the same place.
std::string callsOf(const AccessResult &access, const LaunchResult &launch) {
  const auto &[calls, helpers] = access.inlined;
  const std::string text = helpers > 0 ? ", in " + calls[helpers - 1].callee + "()" : "";
  for (const AccessResult &other :
       calls.size() > helpers ? llvm::ArrayRef(launch.accesses) : llvm::ArrayRef<AccessResult>())
    if (other.place() == access.place() && other.location == access.location)
      if (const auto own = std::ranges::mismatch(calls, other.inlined.calls).in1;
          own != calls.end())
        return text + ", from line " + lineText(own->location, launch.facts.definition);
  return text;
}

// A reason stands once, below the table, and its rows have its number.
std::string accessTable(const LaunchResult &launch, size_t width) {
  Table table("><>><><>>>");
  table.mayLeaveOut({2, 3, 8, 7, 9});
  table.add({"line", "access", "bytes", "requests", "per request", "ideal", "basis", "L1 hit",
             "L2 hit", "DRAM", "address"});
  std::vector<std::string> open;
  std::vector<std::string> reasons;
  for (const AccessResult &access : launch.accesses) {
    std::vector<std::string> context = access.loops;
    if (!access.guard.empty())
      context.push_back("if " + access.guard);
    // Loops and guards head the addresses that they govern, as in the source.
    const size_t shared = std::ranges::mismatch(context, open).in1 - context.begin();
    for (size_t depth = shared; depth < context.size(); ++depth)
      table.addLast(std::string(2 * depth, ' ') + context[depth] + ":");
    open = std::move(context);
    const std::string indent(2 * open.size(), ' ');
    std::vector<std::string> row = rowOf(access, launch);
    if (!access.reason.empty()) {
      if (!llvm::is_contained(reasons, access.reason))
        reasons.push_back(access.reason);
      row.at(6) += fmt::format(" [{}]", llvm::find(reasons, access.reason) - reasons.begin() + 1);
    }
    row.push_back(indent + access.address + callsOf(access, launch));
    table.add(row);
    if (const auto bounds = access.boundsInUnits; bounds && access.units > 0)
      table.addLast(fmt::format(
          "{}  (at best {}, at worst {})", indent,
          perRequest(bounds->best * access.transactions / access.units, access.requests),
          perRequest(bounds->worst * access.transactions / access.units, access.requests)));
  }
  std::string text = table.text("  ", width);
  for (const auto [index, reason] : llvm::enumerate(reasons))
    text += fmt::format("  [{}] {}\n", index + 1, reason);
  return text;
}

void printLaunch(const LaunchResult &launch, Terminal &out) {
  const std::string heading = headingOf(launch.facts);
  out.print("\n" + heading, Style::Heading, llvm::StringRef(heading).split("  (").first);
  out.print(launch.accesses.empty() ? "  no memory accesses\n"
                                    : totalsOf(launch) + accessTable(launch, out.width()));
  for (const PathsResult &array : launch.paths)
    out.print(pathTable(array, out.width()));
  for (const Diagnostic &finding : launch.findings)
    out.print("  " + findingLine(finding, launch.facts.definition), styleOf(finding.severity),
              nameOf(finding.severity));
}

// The launches that would only repeat others of their kernel, by its family's name.
std::map<std::string, std::vector<const LaunchResult *>> repetitionsIn(Launches launches) {
  constexpr size_t ManyLaunches = 32;
  constexpr size_t SlowestShown = 3;
  std::map<std::string, std::multimap<double, const LaunchResult *, std::greater<>>> families;
  for (const LaunchResult &launch : launches)
    if (holderOfLambda(launch.facts.kernel).empty())
      families[familyName(launch.facts.kernel)].emplace(launch.nanoseconds, &launch);
  std::map<std::string, std::vector<const LaunchResult *>> repetitions;
  for (const auto &[name, slowestFirst] : families) {
    std::set<std::pair<Location, std::string>> told;
    for (const auto [rank, launch] : llvm::enumerate(llvm::make_second_range(slowestFirst))) {
      const size_t before = told.size();
      for (const Diagnostic &finding : launch->findings)
        if (finding.severity != Severity::Remark)
          told.emplace(finding.location, finding.rule);
      if (slowestFirst.size() > ManyLaunches && rank >= SlowestShown && told.size() == before)
        repetitions[name].push_back(launch);
    }
  }
  return repetitions;
}

void printBriefly(const std::string &family, const std::vector<const LaunchResult *> &launches,
                  Terminal &out) {
  Table table("<>><<");
  table.mayLeaveOut({3, 2});
  table.add({"kernel", "line", "time", "bound by", "basis", "launch"});
  for (const LaunchResult *launch : launches)
    table.add({shortName(launch->facts.kernel), std::to_string(launch->facts.place().line),
               timeText(launch->nanoseconds), std::string(nameOf(launch->bottleneck)),
               std::string(nameOf(launch->basis)),
               launch->facts.shape() + (launch->facts.isReached() ? "" : "; never reached")});
  out.print(
      fmt::format("\n{} more launches of {} have no other warnings; --kernel gives their tables\n",
                  launches.size(), family),
      Style::Heading, family);
  out.print(table.text("  ", out.width()));
}

void printFile(const FileResult &file, Tables tables, Terminal &out) {
  const Launches launches = file.launches;
  out.print(fmt::format("{} on {}", file.file, launches[0].gpuDescription()), Style::Heading);
  const auto repetitions = repetitionsIn(tables == Tables::ForEachLaunch ? Launches() : launches);
  std::set<const LaunchResult *> brief;
  for (const auto &[family, repeated] : repetitions)
    brief.insert(repeated.begin(), repeated.end());
  for (const LaunchResult &launch : launches)
    if (!brief.contains(&launch))
      printLaunch(launch, out);
  for (const auto &[family, repeated] : repetitions)
    printBriefly(family, repeated, out);
}

} // namespace

void printTextReport(const Result &result, Tables tables, Terminal &out) {
  for (const FileResult &file : result) {
    if (file.launches.empty())
      continue;
    if (file.gpus.size() > 1)
      printSideBySide(file, out);
    else
      printFile(file, tables, out);
    for (const Diagnostic &finding : file.findings)
      out.print(fmt::format("\n{}in the run, {}",
                            file.gpus.size() > 1 ? "on " + finding.gpu + ", " : "",
                            findingLine(finding, {file.file})),
                styleOf(finding.severity), nameOf(finding.severity));
    out.print("\n");
  }
}

} // namespace warplint
