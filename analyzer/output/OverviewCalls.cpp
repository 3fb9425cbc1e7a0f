#include "analyzer/output/LaunchText.h"
#include "analyzer/output/Overview.h"
#include "analyzer/support/Figures.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint {

void addCalls(const Result &result, const std::string &gpu, Overview &overview) {
  std::map<std::pair<CallKind, bool>, std::pair<Overview::CallGroup, double>>
      groups; // with their bytes
  std::set<std::string> unpriced;
  for (const CallResult *made : callsOf(result)) {
    const HostCall &call = made->call;
    if (made->gpu != gpu)
      continue;
    if (call.kind == CallKind::Unpriced) {
      unpriced.insert(call.name);
      continue;
    }
    auto &[group, bytes] = groups[{call.kind, call.isPageable && isTransfer(call.kind)}];
    group.nanoseconds += made->nanoseconds;
    group.runs += call.runs();
    group.areRunsKnown &= call.count.has_value();
    group.isAssumed |= call.isAssumed;
    bytes += call.kind <= CallKind::Migration ? call.bytes : 0;
    overview.nanoseconds += made->nanoseconds;
    overview.certainNanoseconds += call.count && !call.isAssumed ? made->nanoseconds : 0;
  }
  std::multimap<double, Overview::CallGroup, std::greater<>> byTime;
  for (auto &[key, entry] : groups) {
    auto &[group, bytes] = entry;
    group.name = fmt::format("{}{}{}", key.second ? "pageable " : "", pluralOf(key.first),
                             bytes > 0 ? " (" + bytesText(bytes) + ")" : "");
    byTime.emplace(group.nanoseconds, group);
  }
  llvm::append_range(overview.calls, llvm::make_second_range(byTime));

  overview.hasUnpriced = !unpriced.empty();
  if (overview.hasUnpriced)
    overview.gaps.insert(
        overview.gaps.begin(),
        Overview::Gap::listing("not priced: ", {unpriced.begin(), unpriced.end()}));
  std::set<std::string> checks;
  for (const FileResult &file : result)
    for (const Location &check : file.checks)
      checks.insert(shortPlaceText(check));
  if (!checks.empty())
    overview.gaps.push_back(
        Overview::Gap::listing("taken to pass: the tests at ", {checks.begin(), checks.end()}));
}

std::vector<std::string> Overview::figuresOf(const CallGroup &group) const {
  return {timeText(group.nanoseconds), shareText(group.nanoseconds),
          groupedCount(group.runs) + (group.areRunsKnown ? "" : "?"), "",
          std::string(nameOf(group.isAssumed ? Basis::Assumed : Basis::Estimated))};
}

} // namespace warplint
