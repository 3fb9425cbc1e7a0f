#include "analyzer/output/Timeline.h"

#include "models/base/Ratio.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

using Track = Timeline::Track;

// Equal ones keep their order.
template <class Item, class KeyOf> void sortBy(std::vector<Item> &items, KeyOf keyOf) {
  std::multimap<std::invoke_result_t<KeyOf, const Item &>, Item> sorted;
  for (Item &item : std::exchange(items, {})) {
    const auto key = keyOf(item);
    sorted.emplace(key, std::move(item));
  }
  for (Item &item : llvm::make_second_range(sorted))
    items.push_back(std::move(item));
}

// Reports that were made apart, and then merged, each number their steps from the start.
bool holdsSeveralRuns(const Track &track) {
  std::map<uint64_t, const Timeline::Step *> byNumber;
  return llvm::any_of(track.steps, [&](const Timeline::Step &step) {
    return llvm::any_of(std::array{step.span.first, step.span.last}, [&](uint64_t number) {
      const Timeline::Step &other = *byNumber.emplace(number, &step).first->second;
      return other.file != step.file && other.site != step.site;
    });
  });
}

std::vector<Track> byFile(Track track) {
  std::map<size_t, Track> parts;
  for (Timeline::Step &step : std::exchange(track.steps, {}))
    parts.try_emplace(step.file, track).first->second.steps.push_back(std::move(step));
  const auto values = llvm::make_second_range(parts);
  return {values.begin(), values.end()};
}

void arrange(Track &track) {
  std::vector<Timeline::Step> &steps = track.steps;
  for (const Timeline::Step &step : steps)
    track.nanoseconds += step.nanoseconds;
  if (!track.isOrdered)
    return sortBy(steps, [](const Timeline::Step &step) { return -step.nanoseconds; });
  // Where spans are equal, a launch stays before its later iterations and its gaps.
  sortBy(steps, [](const Timeline::Step &step) { return step.span.first; });
  for (size_t first = 0, next = 0; first < steps.size(); first = next) {
    uint64_t end = steps[first].span.last;
    for (next = first + 1; next < steps.size() && steps[next].span.first <= end; ++next)
      end = std::max(end, steps[next].span.last);
    if (next > first + 1)
      track.interleaved.emplace_back(first, next - 1);
  }
}

// A launch with an open count is timed as one run, which cannot be shared out among its callers.
std::vector<CountedSpan> partsOf(const LaunchResult &launch) {
  if (launch.facts.count || launch.spans.empty())
    return launch.spans;
  RunSpan whole = launch.spans[0].span;
  for (const CountedSpan &part : launch.spans) {
    if (part.span.entry != whole.entry)
      return {};
    whole.first = std::min(whole.first, part.span.first);
    whole.last = std::max(whole.last, part.span.last);
  }
  return {{whole}};
}

// Puts each step on its track.
class Tracks {
public:
  void add(Timeline::Step step, const std::optional<RunSpan> &span, const std::string &program,
           bool isRecorded) {
    if (!span)
      return leftOver.steps.push_back(std::move(step));
    step.span = *span;
    // A loop of open length has a step for its later iterations, even if there turn out to be none.
    if (step.count == 1 && (step.launch == nullptr || !step.launch->isLaterIteration))
      step.span.last = span->first;
    ordered.try_emplace({program, span->entry, isRecorded}, program, span->entry, isRecorded)
        .first->second.steps.push_back(std::move(step));
  }

  // The step is the launch itself, or the gaps after it.
  void addWith(const LaunchResult &launch, const Timeline::Step &whole) {
    const std::vector<CountedSpan> parts = partsOf(launch);
    if (parts.empty())
      add(whole, std::nullopt, launch.program, launch.isRecorded);
    for (const auto &[span, count] : parts) {
      Timeline::Step step = whole;
      step.count = count;
      step.nanoseconds *= ratio(static_cast<double>(count.value_or(1)),
                                static_cast<double>(whole.count.value_or(1)));
      add(std::move(step), span, launch.program, launch.isRecorded);
    }
  }

  std::vector<Track> arranged(const Result &result) && {
    std::vector<Track> tracks;
    for (Track &track : llvm::make_second_range(ordered)) {
      if (!holdsSeveralRuns(track)) {
        tracks.push_back(std::move(track));
        continue;
      }
      for (Track &part : byFile(std::move(track))) {
        part.program = result[part.steps[0].file].file;
        tracks.push_back(std::move(part));
      }
    }
    if (!leftOver.steps.empty())
      tracks.push_back(std::move(leftOver));
    llvm::for_each(tracks, arrange);
    sortBy(tracks, [](const Track &track) {
      return std::tuple(!track.isOrdered, !track.entry.empty(), -track.nanoseconds);
    });
    return tracks;
  }

private:
  std::map<std::tuple<std::string, std::string, bool>, Track> ordered;
  Track leftOver = {.isOrdered = false};
};

void addFile(const FileResult &file, size_t index, const std::string &gpu, Tracks &tracks) {
  // The gaps after a launch repeat its facts.
  using Facts = std::tuple<std::optional<Location>, std::string, std::optional<uint64_t>>;
  std::multimap<Facts, const LaunchResult *> launches;
  for (const LaunchResult &launch : file.launches)
    if (const LaunchFacts &facts = launch.facts; launch.gpu == gpu && launch.isInRun()) {
      launches.emplace(Facts(facts.site, facts.kernel, facts.count), &launch);
      tracks.addWith(launch, {.launch = &launch,
                              .file = index,
                              .site = facts.site,
                              .count = facts.count,
                              .nanoseconds = launch.programNanoseconds});
    }
  for (const CallResult &made : file.calls) {
    if (made.gpu != gpu)
      continue;
    const HostCall &call = made.call;
    const Timeline::Step step{.call = &made,
                              .file = index,
                              .site = call.site,
                              .count = call.count,
                              .nanoseconds = made.nanoseconds};
    const auto [first, end] = launches.equal_range({call.site, call.name, call.count});
    if (call.kind != CallKind::Launching || first == end) {
      tracks.add(step, made.span, call.program, /*isRecorded=*/false);
      continue;
    }
    // Only the short ones have gaps.
    const auto shortest = std::ranges::min_element(
        first, end, {}, [](const auto &entry) { return entry.second->nanoseconds; });
    tracks.addWith(*launches.extract(shortest).mapped(), step);
  }
}

} // namespace

Timeline timelineOf(const Result &result, const std::string &gpu) {
  Timeline timeline;
  Tracks tracks;
  std::multimap<std::optional<Location>, const Diagnostic *> runFindings;
  for (const auto [index, file] : llvm::enumerate(result)) {
    addFile(file, index, gpu, tracks);
    timeline.areCallsKnown &= file.areCallsKnown || file.launches.empty();
    for (const LaunchResult &launch : file.launches)
      if (launch.gpu == gpu && !launch.isInRun())
        timeline.absent.push_back(&launch);
    for (const Diagnostic &finding : file.findings)
      if (finding.gpu == gpu)
        runFindings.emplace(finding.location, &finding);
  }
  timeline.tracks = std::move(tracks).arranged(result);
  for (Track &track : timeline.tracks)
    for (Timeline::Step &step : track.steps)
      llvm::append_range(step.runFindings, llvm::make_second_range(llvm::make_range(
                                               runFindings.equal_range(step.site))));
  return timeline;
}

} // namespace warplint
