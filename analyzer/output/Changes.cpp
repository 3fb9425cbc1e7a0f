#include "analyzer/output/Changes.h"

#include "analyzer/output/LaunchText.h"
#include "analyzer/result/Migration.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/Figures.h"

#include <llvm/ADT/ArrayRef.h>
#include <set>

namespace warplint {
namespace {

// Pairs items that agree in each key in turn, in their order. Those left over are paired with null.
template <class Item>
std::vector<std::pair<const Item *, const Item *>>
pairUp(const std::vector<Item> &before, const std::vector<Item> &after,
       std::initializer_list<std::string (*)(const Item &)> keys) {
  std::vector<std::pair<const Item *, const Item *>> pairs;
  pairs.reserve(after.size());
  for (const Item &item : after)
    pairs.emplace_back(nullptr, &item);
  std::set<const Item *> taken;
  for (const auto keyOf : keys) {
    std::multimap<std::string, const Item *> free;
    for (const Item &item : before)
      if (!taken.contains(&item))
        free.emplace(keyOf(item), &item);
    for (auto &[old, now] : pairs)
      if (const auto [first, end] = free.equal_range(keyOf(*now)); old == nullptr && first != end) {
        old = first->second;
        taken.insert(old);
        free.erase(first);
      }
  }
  for (const Item &item : before)
    if (!taken.contains(&item))
      pairs.emplace_back(&item, nullptr);
  return pairs;
}

std::string subjectOf(const AccessResult &access) {
  return fmt::format("{} {} of '{}'", access.spaceName(), access.operationName(), access.object);
}

std::string placeText(const Location &place) {
  return fmt::format("{}:{}", place.file, place.line);
}
std::string placeOf(const AccessResult &access) { return placeText(access.place()); }
std::string placeOf(const LaunchResult &launch) { return placeText(launch.facts.place()); }

std::string argumentsOf(const LaunchResult &launch) {
  std::string text;
  for (const auto &[name, value] : launch.facts.arguments)
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, value);
  return text;
}

std::multimap<std::string, std::string> failuresOf(const Result &result) {
  std::multimap<std::string, std::string> failures;
  for (const FileResult &file : result)
    for (const Problem &error : file.leftOut.errors)
      failures.emplace(file.file, error.message);
  return failures;
}

std::string costOf(const AccessResult *access) {
  return access == nullptr                 ? "none"
         : access->basis == Basis::Unknown ? "unknown"
         : access->requests == 0 ? "never runs"
                                 : fmt::format("{} per request, ideal {}",
                                               perRequest(access->transactions, access->requests),
                                               perRequest(access->ideal, access->requests));
}

// Transactions over the ideal, of all accesses to the array of this one.
double excessOfArray(const AccessResult &access, const std::vector<AccessResult> &all) {
  double transactions = 0;
  double ideal = 0;
  for (const AccessResult &other : all)
    if (other.object == access.object && other.space == access.space) {
      transactions += other.transactions;
      ideal += other.ideal;
    }
  return ideal > 0 ? transactions / ideal : 1;
}

struct RunTotal {
  double count = 0;
  double bytes = 0;
  bool isOpen = false;
};
// By GPU and kind of call; the launches have none.
using RunTotals = std::map<std::pair<std::string, std::optional<CallKind>>, RunTotal>;

RunTotals runTotalsOf(const Result &result) {
  RunTotals totals;
  const auto add = [&](const std::string &gpu, std::optional<CallKind> kind,
                       std::optional<uint64_t> count, double bytes) {
    RunTotal &total = totals[{gpu, kind}];
    total = {total.count + static_cast<double>(count.value_or(0)), total.bytes + bytes,
             total.isOpen || !count};
  };
  for (const LaunchResult *launch : launchesOf(result))
    if (launch->isInRun())
      add(launch->gpu, std::nullopt, launch->facts.count, 0);
  for (const CallResult *made : callsOf(result))
    if (isTransfer(made->call.kind))
      add(made->gpu, made->call.kind, made->call.count, made->call.bytes);
  return totals;
}

class Differ {
public:
  explicit Differ(double threshold) : threshold(threshold) {}

  void compare(const LaunchResult *old, const LaunchResult *now) {
    const LaunchResult &any = now != nullptr ? *now : *old;
    launch = any.facts.kernel + " on " + any.gpu;
    if (old == nullptr || now == nullptr) {
      changes.push_back({Direction::Neither, launch, placeOf(any), "launch",
                         old != nullptr ? timeText(old->nanoseconds) : "none",
                         now != nullptr ? timeText(now->nanoseconds) : "none"});
      for (const AccessResult &access :
           now != nullptr ? llvm::ArrayRef(now->accesses) : llvm::ArrayRef<AccessResult>())
        compare(nullptr, &access);
      return;
    }
    // Totals say nothing of a kernel if its problem has grown.
    if (argumentsOf(*old) != argumentsOf(*now)) {
      hasGrown = true;
      changes.push_back({Direction::Neither, launch, placeOf(any), "arguments", argumentsOf(*old),
                         argumentsOf(*now)});
    } else {
      add(directionOf(old->nanoseconds, now->nanoseconds), placeOf(any), "time",
          timeText(old->nanoseconds), timeText(now->nanoseconds));
      add(directionOf(old->caches.dramBytes(), now->caches.dramBytes()), placeOf(any),
          "DRAM traffic", bytesText(old->caches.dramBytes()), bytesText(now->caches.dramBytes()));
    }
    for (const auto &[before, after] : pairUp<AccessResult>(
             old->accesses, now->accesses,
             {[](const AccessResult &access) { return subjectOf(access) + access.address; },
              subjectOf,
              [](const AccessResult &access) {
                return fmt::format("{} {}", access.spaceName(), access.operationName());
              }}))
      compare(before, after,
              before != nullptr && after != nullptr &&
                  directionOf(excessOfArray(*before, old->accesses),
                              excessOfArray(*after, now->accesses)) == Direction::Better);
  }

  // Totals say nothing of a problem that has grown, so they are then left out.
  void compareRuns(const RunTotals &old, const RunTotals &now) {

    std::set<RunTotals::key_type> keys;
    for (const RunTotals *totals : {&old, &now})
      keys.insert(llvm::make_first_range(*totals).begin(), llvm::make_first_range(*totals).end());
    for (const RunTotals::key_type &key : keys) {
      const RunTotal before = old.contains(key) ? old.at(key) : RunTotal();
      const RunTotal after = now.contains(key) ? now.at(key) : RunTotal();
      if (before.isOpen || after.isOpen || hasGrown)
        continue;
      launch = "the run on " + key.first;
      const std::string subject = key.second ? std::string(pluralOf(*key.second)) : "launches";
      const auto textOf = [](const RunTotal &total) {
        return groupedCount(total.count) + (total.bytes > 0 ? ", " + bytesText(total.bytes) : "");
      };
      const Direction byBytes = directionOf(before.bytes, after.bytes);
      add(byBytes != Direction::Neither ? byBytes : directionOf(before.count, after.count), "",
          subject, textOf(before), textOf(after));
    }
  }

  std::vector<Change> changes;

private:
  Direction directionOf(double before, double after) const {
    return after > before * (1 + threshold)   ? Direction::Worse
           : before > after * (1 + threshold) ? Direction::Better
                                              : Direction::Neither;
  }

  void add(Direction direction, std::string place, std::string subject, std::string before,
           std::string after) {
    if (direction != Direction::Neither)
      changes.push_back({direction, launch, std::move(place), std::move(subject), std::move(before),
                         std::move(after)});
  }

  // By transactions over the ideal, so that wider loads are no worse for moving more. An access
  // that comes or goes is measured against the ideal. A new layout may cost one access a little to
  // save its array more, which is no regression.
  void compare(const AccessResult *old, const AccessResult *now, bool arrayGains = false) {
    const auto excess = [](const AccessResult *access) {
      return access != nullptr && access->ideal > 0 ? access->transactions / access->ideal : 1;
    };
    const auto isUnknown = [](const AccessResult *access) {
      return access != nullptr && access->basis == Basis::Unknown;
    };
    const AccessResult &any = now != nullptr ? *now : *old;
    const bool isTraded =
        arrayGains && !isUnknown(now) && directionOf(excess(old), excess(now)) == Direction::Worse;
    if (isTraded || (isUnknown(old) && !isUnknown(now)))
      changes.push_back(
          {Direction::Neither, launch, placeOf(any), subjectOf(any), costOf(old), costOf(now)});
    else
      add(isUnknown(now) && !isUnknown(old) ? Direction::Worse
                                            : directionOf(excess(old), excess(now)),
          placeOf(any), subjectOf(any), costOf(old), costOf(now));
  }

  double threshold;
  std::string launch;
  bool hasGrown = false; // the arguments of a launch have changed
};

std::vector<LaunchResult> takeLaunches(Result &result) {
  std::vector<LaunchResult> launches;
  for (FileResult &file : result)
    std::ranges::move(file.launches, std::back_inserter(launches));
  return launches;
}

std::string nameOf(const LaunchResult &launch) { return launch.facts.kernel + " " + launch.gpu; }

} // namespace

llvm::Expected<std::vector<Change>> changesBetween(Result old, Result now, double threshold) {
  if (firstGpuOf(old) != firstGpuOf(now))
    return failure("the reports are for different GPUs, {} and {}", firstGpuOf(old),
                   firstGpuOf(now));
  makeComparable(old, now);
  const auto oldFailures = failuresOf(old);
  const auto newFailures = failuresOf(now);
  Differ differ(threshold);
  // Kernels that no longer parse must not pass for removed ones.
  if (llvm::any_of(newFailures,
                   [&](const auto &failure) { return oldFailures.count(failure.first) > 0; }) ||
      newFailures.size() > oldFailures.size())
    for (const auto &[file, reason] : newFailures)
      if (oldFailures.count(file) < newFailures.count(file) &&
          !llvm::is_contained(oldFailures, std::pair<const std::string, std::string>(file, reason)))
        differ.changes.push_back({Direction::Worse, "files", file, "analysis",
                                  oldFailures.contains(file) ? "partial" : "whole", reason});
  const bool areRunsKnown =
      llvm::all_of(llvm::concat<FileResult>(old, now), std::mem_fn(&FileResult::areCallsKnown));
  const std::array runs = {runTotalsOf(old), runTotalsOf(now)};
  const std::vector<LaunchResult> earlier = takeLaunches(old);
  const std::vector<LaunchResult> later = takeLaunches(now);
  for (const auto &[before, after] : pairUp<LaunchResult>(
           earlier, later,
           {[](const LaunchResult &launch) {
              return nameOf(launch) + launch.facts.definition.file + launch.facts.shape() +
                     argumentsOf(launch);
            },
            [](const LaunchResult &launch) { return nameOf(launch) + argumentsOf(launch); }, nameOf,
            [](const LaunchResult &launch) {
              return launch.gpu + launch.facts.definition.file + launch.facts.shape() +
                     argumentsOf(launch);
            }}))
    differ.compare(before, after);
  if (areRunsKnown)
    differ.compareRuns(runs[0], runs[1]);
  // An access changes alike in each launch of its kernel.
  std::vector<Change> changes;
  std::set<Change> seen;
  llvm::copy_if(differ.changes, std::back_inserter(changes),
                [&](const Change &change) { return seen.insert(change).second; });
  return changes;
}

} // namespace warplint
