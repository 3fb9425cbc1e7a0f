#include "analyzer/output/Timeline.h"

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
      track.turnTakers.emplace_back(first, next - 1);
  }
}

} // namespace

Timeline timelineOf(const Result &result, const std::string &gpu) {
  Timeline timeline;
  std::multimap<Location, const Diagnostic *> runFindings;
  for (const FileResult &file : result)
    for (const Diagnostic &finding : file.findings)
      if (finding.gpu == gpu)
        runFindings.emplace(finding.location, &finding);

  std::map<std::tuple<std::string, std::string, bool>, Track> ordered;
  Track leftOver{.isOrdered = false};
  const auto add = [&](Timeline::Step step, const std::optional<RunSpan> &span,
                       const std::string &program, bool isRecorded) {
    if (step.site)
      llvm::append_range(step.runFindings, llvm::make_second_range(llvm::make_range(
                                               runFindings.equal_range(*step.site))));
    if (!span)
      return leftOver.steps.push_back(std::move(step));
    step.span = *span;
    ordered.try_emplace({program, span->entry, isRecorded}, program, span->entry, isRecorded)
        .first->second.steps.push_back(std::move(step));
  };
  for (const auto [index, file] : llvm::enumerate(result)) {
    std::set<std::optional<Location>> recordedSites;
    for (const LaunchResult &launch : file.launches) {
      if (launch.gpu != gpu)
        continue;
      timeline.areCallsKnown &= file.areCallsKnown;
      if (launch.isRecorded)
        recordedSites.insert(launch.facts.site);
      if (launch.isInRun())
        add({.launch = &launch,
             .file = index,
             .site = launch.facts.site,
             .nanoseconds = launch.programNanoseconds},
            launch.span, launch.program, launch.isRecorded);
      else
        timeline.absent.push_back(&launch);
    }
    // The gaps after a launch have its span, and so belong to its track.
    for (const CallResult &made : file.calls)
      if (const HostCall &call = made.call; made.gpu == gpu)
        add({.call = &made, .file = index, .site = call.site, .nanoseconds = made.nanoseconds},
            made.span, call.program,
            call.kind == CallKind::Launching && recordedSites.contains(call.site));
  }

  for (Track &track : llvm::make_second_range(ordered)) {
    if (!holdsSeveralRuns(track)) {
      timeline.tracks.push_back(std::move(track));
      continue;
    }
    for (Track &part : byFile(std::move(track))) {
      part.program = result[part.steps[0].file].file;
      timeline.tracks.push_back(std::move(part));
    }
  }
  if (!leftOver.steps.empty())
    timeline.tracks.push_back(std::move(leftOver));
  llvm::for_each(timeline.tracks, arrange);
  sortBy(timeline.tracks, [](const Track &track) {
    return std::tuple(!track.isOrdered, !track.entry.empty(), -track.nanoseconds);
  });
  return timeline;
}

} // namespace warplint
