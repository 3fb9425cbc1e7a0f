#include "analyzer/output/Overview.h"

#include "analyzer/output/Account.h"
#include "analyzer/output/OpenInputs.h"
#include "analyzer/output/Totals.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

using Launches = std::vector<const LaunchResult *>;

// Below these a gain is within the time model's error: of a launch, and of the program.
constexpr double LeastGain = 0.03;
constexpr double LeastRemarkShare = 0.001;

double runsOf(const LaunchResult &launch) {
  return static_cast<double>(launch.facts.count.value_or(1));
}
double timeOf(const LaunchResult &launch) { return launch.programNanoseconds; }

std::string countOf(size_t count, std::string_view plural) {
  return counted(static_cast<double>(count), plural);
}

bool restsOnAssumptions(const LaunchResult *launch) {
  return launch->basis == Basis::Assumed || !launch->facts.assumptions.empty();
}

bool isCertain(const LaunchResult &launch) {
  return launch.basis <= Basis::Estimated && !restsOnAssumptions(&launch) && !launch.whyUncounted &&
         launch.facts.count && unknownArraysOf({&launch}).launches == 0;
}

std::vector<Overview::KernelGroup> kernelsOf(const Launches &launches) {
  std::map<std::pair<std::string, Location>, Overview::KernelGroup> groups;
  for (const LaunchResult *launch : launches) {
    const std::string family = familyName(launch->facts.kernel);
    const Location place =
        holderOfLambda(launch->facts.kernel).empty() ? launch->facts.definition : Location();
    Overview::KernelGroup &group =
        groups.try_emplace({family, place}, family, launch).first->second;
    group.slowest = timeOf(*launch) > timeOf(*group.slowest) ? launch : group.slowest;
    group.nanoseconds += timeOf(*launch);
    group.runs += runsOf(*launch);
    group.areRunsKnown &= launch->facts.count.has_value();
    group.variants.insert(launch->facts.kernel);
    group.basis = std::max(group.basis, launch->basis);
  }
  std::multimap<double, Overview::KernelGroup, std::greater<>> byTime;
  for (auto &[key, group] : groups) {
    if (const std::string &kernel = *group.variants.begin(); group.variants.size() == 1)
      group.name =
          holderOfLambda(kernel).empty() ? kernel : "lambda in " + holderOfLambda(kernel).str();
    byTime.emplace(group.nanoseconds, std::move(group));
  }
  const auto ranked = llvm::make_second_range(byTime);
  return {ranked.begin(), ranked.end()};
}

// To stand for its change. Of findings that share their gain, that of the costliest line does.
std::pair<double, bool> claimOf(const Diagnostic &finding) {
  return {finding.savedNanoseconds,
          finding.lines.empty() || finding.lines[0].line == finding.location.line};
}

std::vector<Overview::Change> changesOf(const Launches &launches,
                                        const std::vector<const Diagnostic *> &ofRun,
                                        double programNanoseconds) {
  std::map<std::array<std::string, 4>, Overview::Change> changes;
  for (const Diagnostic *finding : ofRun)
    changes[{finding->location.file, finding->rule, finding->subject,
             std::to_string(finding->location.line)}] = {
        nullptr,
        finding,
        finding->savedNanoseconds,
        {{finding->location.file, finding->location.line}},
        {finding->severity != Severity::Remark || !finding->gain, finding->savedNanoseconds}};
  for (const LaunchResult *launch : launches) {
    // Findings with one gain were priced together, and save it once. Of others in one change the
    // largest counts, as their gains do not add up.
    std::map<std::pair<std::string, double>, Overview::Change *> byGain;
    std::map<Overview::Change *, const Diagnostic *> largest;
    for (const Diagnostic &finding : launch->findings) {
      if (finding.gain < LeastGain && finding.severity == Severity::Remark)
        continue;
      Overview::Change *&change = byGain[{finding.rule, finding.savedNanoseconds}];
      if (change == nullptr)
        change = &changes[{launch->facts.definition.file + familyName(finding.kernel), finding.rule,
                           finding.subject, finding.remedy}];
      change->lines.emplace(finding.location.file, finding.location.line);
      for (const Location &place : finding.lines)
        change->lines.emplace(place.file, place.line);
      const Diagnostic *&best = largest[change];
      best = best == nullptr || claimOf(finding) > claimOf(*best) ? &finding : best;
    }
    for (const auto &[change, finding] : largest) {
      const std::pair weight(finding->severity != Severity::Remark,
                             timeOf(*launch) * finding->savedNanoseconds / launch->nanoseconds);
      change->nanoseconds += weight.second;
      if (change->finding == nullptr || weight > change->weightOfShown)
        std::tie(change->launch, change->finding, change->weightOfShown) =
            std::tuple(launch, finding, weight);
    }
  }
  // An invalid access has no gain, and comes before all.
  std::multimap<std::pair<bool, double>, Overview::Change, std::greater<>> ranked;
  for (const auto &[key, change] : changes)
    if (change.isWarning() || change.nanoseconds >= LeastRemarkShare * programNanoseconds)
      ranked.emplace(std::pair(!change.finding->gain, change.nanoseconds), change);
  const auto values = llvm::make_second_range(ranked);
  return {values.begin(), values.end()};
}

std::vector<std::string> namesOf(const OpenInputs &open) {
  std::vector<std::string> names;
  names.reserve(open.ranked.size());
  for (const OpenInputs::Use &use : open.ranked)
    names.push_back(nameForUser(use.input));
  return names;
}

std::string leftOutOf(const Result &result, size_t unreached, size_t apart) {
  const Totals totals(result);
  std::vector<std::string> parts;
  const auto add = [&](size_t count, std::string_view plural, std::string_view rest) {
    if (count > 0)
      parts.push_back(countOf(count, plural) + std::string(rest));
  };
  add(std::ranges::count(result, FileStatus::Failed, &FileResult::status), "files", " that failed");
  add(totals.errors, "errors", "");
  add(totals.unknownAccesses.size(), "unknown accesses", "");
  add(totals.uninstantiated, "uninstantiated templates", "");
  add(totals.hostErrors, "errors", " in host code");
  add(totals.notes, "notes", " on launches");
  add(unreached, "launches", " never reached");
  add(apart, "launches", " that this run does not make");
  return parts.empty() ? "" : fmt::format("left out: {}", fmt::join(parts, ", "));
}

// With `wantsInput`, of those whose loop the user can give a count.
std::optional<OpenInput> costliestUncounted(const Launches &launches, bool wantsInput) {
  const LaunchResult *costliest = nullptr;
  for (const LaunchResult *launch : launches)
    if (launch->whyUncounted && !launch->facts.count &&
        (!wantsInput || launch->whyUncounted->name.starts_with("iterations(")) &&
        (costliest == nullptr || timeOf(*launch) > timeOf(*costliest)))
      costliest = launch;
  return costliest != nullptr ? costliest->whyUncounted : std::nullopt;
}

std::vector<Overview::Gap> gapsOf(const Launches &launches, const Result &result, size_t unreached,
                                  size_t apart) {
  using Gap = Overview::Gap;
  std::vector<Gap> gaps;
  const auto assumed = static_cast<size_t>(llvm::count_if(launches, restsOnAssumptions));
  if (const OpenInputs values = assumedValuesOf(launches); values.launches > 0)
    gaps.push_back(
        Gap::listing(fmt::format("assumed in {}; --assume settles ",
                                 countOf(std::max(assumed, values.launches), "launches")),
                     namesOf(values)));
  else if (assumed > 0)
    gaps.push_back(
        {fmt::format("assumed in {}; `warplint report` says what", countOf(assumed, "launches"))});
  if (const OpenInputs arrays = unknownArraysOf(launches); arrays.launches > 0)
    gaps.push_back(Gap::listing(fmt::format("unknown data in {}; a workload settles ",
                                            countOf(arrays.launches, "launches")),
                                namesOf(arrays)));
  if (const size_t uncounted = llvm::count_if(
          launches, [](const LaunchResult *launch) { return !launch->facts.count; })) {
    const OpenInput why = costliestUncounted(launches, /*wantsInput=*/false).value_or(OpenInput());
    gaps.push_back({fmt::format("no count for {}{}; {}", countOf(uncounted, "launches"),
                                why.cause.empty() ? "" : ", as " + why.cause,
                                why.name.empty()     ? "`warplint record` counts them"
                                : why.name == "argc" ? "--args settles that"
                                                     : "--assume settles that")});
  }
  if (const std::string leftOut = leftOutOf(result, unreached, apart); !leftOut.empty())
    gaps.push_back({leftOut});
  std::set<std::string> programs;
  for (const LaunchResult *launch : launches)
    programs.insert(launch->program);
  if (programs.erase(""); programs.size() > 1)
    gaps.push_back({fmt::format("these are {} programs, added up", programs.size())});
  return gaps;
}

Overview overviewOf(const Result &result, const std::string &gpu) {
  Overview overview{gpu, gpu};
  const Launches all = launchesOf(result);
  Launches launches;
  size_t unreached = 0;
  size_t apart = 0;
  for (const LaunchResult &launch : llvm::make_pointee_range(all)) {
    if (launch.gpu != gpu)
      continue;
    overview.gpu = fmt::format("{} ({})", gpu, nameOf(launch.standing));
    if (!launch.isInRun()) {
      ++(launch.facts.isReached() ? apart : unreached);
      continue;
    }
    launches.push_back(&launch);
    overview.nanoseconds += timeOf(launch);
    overview.areRunsKnown &= launch.facts.count.has_value();
    overview.certainLaunches += isCertain(launch) ? 1 : 0;
    overview.certainNanoseconds += isCertain(launch) ? timeOf(launch) : 0;
  }
  overview.launches = launches.size();
  overview.kernels = kernelsOf(launches);
  overview.gaps = gapsOf(launches, result, unreached, apart);
  overview.kernelNanoseconds = overview.nanoseconds;
  addCalls(result, gpu, overview);
  std::vector<const Diagnostic *> ofRun;
  for (const FileResult &file : result)
    for (const Diagnostic &finding : file.findings)
      if (finding.gpu == gpu)
        ofRun.push_back(&finding);
  overview.changes = changesOf(launches, ofRun, overview.nanoseconds);
  if (const std::optional<OpenInput> why = costliestUncounted(launches, /*wantsInput=*/true))
    overview.openCount = fmt::format("This ranking may be far off: {}, and is taken to run once. "
                                     "Give its count with --assume '{}=N'.",
                                     why->cause, why->name);
  for (const LaunchResult *launch : launches)
    if (const std::optional<OpenInput> &doubt = launch->whyUncounted;
        doubt && launch->facts.count && overview.openCount.empty())
      overview.openCount = fmt::format(
          "This ranking may be far off: {}. Record where there is a GPU.", doubt->cause);
  return overview;
}

} // namespace

Overview::Gap Overview::Gap::listing(const std::string &start, std::vector<std::string> names) {
  constexpr size_t MostNamed = 3;
  const std::string text =
      fmt::format("{}{}", start, fmt::join(llvm::ArrayRef(names).take_front(MostNamed), ", "));
  if (names.size() <= MostNamed)
    return {text};
  return {fmt::format("{} and {} more", text, names.size() - MostNamed), std::move(names)};
}

std::string Overview::headline() const {
  if (kernels.empty())
    return "No launch was analyzed";
  return fmt::format("{} on {}: about {}{}{}", countOf(kernels.size(), "kernels"), gpu,
                     timeText(nanoseconds),
                     calls.empty() ? "" : ", " + shareText(kernelNanoseconds) + " in kernels",
                     areRunsKnown ? "" : ", with one run of each uncounted launch");
}

std::string Overview::coverage() const {
  if (launches == 0)
    return "Nothing was checked";
  return fmt::format("Checked with nothing assumed or unknown: {} of {}, {} of the time{}",
                     certainLaunches, countOf(launches, "launches"), shareText(certainNanoseconds),
                     hasUnpriced ? " that is priced" : "");
}

std::string Overview::adviceWithoutChanges() const {
  constexpr double Worthwhile = 0.02;
  if (kernels.empty() || (!changes.empty() && (!changes[0].finding->gain ||
                                               changes[0].nanoseconds >= Worthwhile * nanoseconds)))
    return "";
  if (2 * kernelNanoseconds < nanoseconds && !calls.empty())
    return fmt::format(
        "No one change would save {:.0f}%. The kernels take {} of the time, and {} take {}.",
        100 * Worthwhile, shareText(kernelNanoseconds), calls[0].name,
        shareText(calls[0].nanoseconds));
  if (const llvm::StringRef slowest = kernels[0].name;
      (slowest.starts_with("cub::") || slowest.starts_with("thrust::")) && !slowest.contains('<'))
    return fmt::format("No one change would save {:.0f}%. {} of the time is in a library's {}, so "
                       "call it less often, or on fewer or narrower elements.",
                       100 * Worthwhile, shareText(kernels[0].nanoseconds),
                       slowest.rsplit(':').second.str());
  const KernelGroup &first = kernels[0];
  if (!isNearFloor(*first.slowest))
    return fmt::format("No change that warplint knows would save {:.0f}%.", 100 * Worthwhile);
  return fmt::format(
      "No one change would save {:.0f}%. {} takes {} of the time and is near its floor, so {}.",
      100 * Worthwhile, shortName(first.name), shareText(first.nanoseconds),
      first.slowest->bottleneck == Bottleneck::Dram
          ? "move fewer bytes: fuse kernels that pass arrays to each other, or use narrower types"
          : "only less work, or fewer launches, would help");
}

// Of the kernels that matter, lie well above their floors, and have no change that closes much of
// the gap.
std::vector<std::string> Overview::accounts() const {
  constexpr double LeastShare = 0.1;
  constexpr double Explained = 0.25;
  constexpr size_t MostTold = 2;
  std::vector<std::string> told;
  for (const KernelGroup &kernel : kernels)
    if (kernel.nanoseconds >= LeastShare * nanoseconds && !isNearFloor(*kernel.slowest) &&
        told.size() < MostTold &&
        llvm::none_of(kernel.slowest->findings,
                      [&](const Diagnostic &finding) { return finding.gain >= Explained; }))
      told.push_back(
          fmt::format("{} {}.", shortName(kernel.name), distanceFromFloor(*kernel.slowest)));
  return told;
}

std::string Overview::shareText(double part) const {
  const double percent = nanoseconds > 0 ? 100 * part / nanoseconds : 0;
  return percent == 0 || percent >= 9.95 ? percentText(percent)
         : percent < 0.1                 ? "<0.1%"
                                         : fmt::format("{:.1f}%", percent);
}

std::vector<std::string> Overview::figuresOf(const KernelGroup &kernel) const {
  return {timeText(kernel.nanoseconds), shareText(kernel.nanoseconds),
          groupedCount(kernel.runs) + (kernel.areRunsKnown ? "" : "?"),
          std::string(nameOf(kernel.slowest->bottleneck)),
          kernel.basis == Basis::Unknown ? "partial" : std::string(nameOf(kernel.basis))};
}

std::vector<Overview> overviewsOf(const Result &result) {
  std::vector<std::string> gpus;
  for (const LaunchResult *launch : launchesOf(result))
    if (!llvm::is_contained(gpus, launch->gpu))
      gpus.push_back(launch->gpu);
  std::vector<Overview> overviews;
  for (const std::string &gpu : gpus.empty() ? std::vector{firstGpuOf(result)} : gpus)
    overviews.push_back(overviewOf(result, gpu));
  return overviews;
}

} // namespace warplint
