#include "analyzer/output/HtmlData.h"

#include "analyzer/output/LaunchText.h"
#include "analyzer/support/source/KernelName.h"

#include <llvm/Support/Path.h>

namespace warplint {
namespace {

std::string estimatedShare(const Overview &overview, double nanoseconds) {
  const std::string share = overview.shareText(nanoseconds);
  return share.starts_with('<') ? share : "~" + share;
}

template <class Group>
void writeFigures(JsonWriter &json, const Overview &overview, const Group &group) {
  std::vector<std::string> figures = overview.figuresOf(group);
  figures[0] = estimateText(group.nanoseconds);
  figures[1] = estimatedShare(overview, group.nanoseconds);
  json.texts("figures", figures);
}

// The first that has the finding, among those of all tracks. -1 if none has.
int64_t stepOf(const Diagnostic &finding, const Timeline &timeline) {
  int64_t index = 0;
  for (const Timeline::Track &track : timeline.tracks)
    for (const Timeline::Step &step : track.steps) {
      if (llvm::is_contained(step.runFindings, &finding))
        return index;
      ++index;
    }
  return -1;
}

void writeChange(JsonWriter &json, const Overview::Change &change, const Overview &overview) {
  const Diagnostic &finding = *change.finding;
  json.text("saves", finding.gain ? estimateText(change.nanoseconds) : "a fault");
  json.text("share", finding.gain ? estimatedShare(overview, change.nanoseconds) : "");
  json.text("severity", nameOf(finding.severity));
  json.text("place", shortPlaceText(finding.location) +
                         (finding.kernel.empty() ? "" : ", in " + shortName(finding.kernel)));
  json.text("problem", finding.problem);
  json.text("remedy", finding.remedy);
  std::vector<Location> lines;
  lines.reserve(change.lines.size());
  for (const auto &[file, line] : change.lines)
    lines.push_back({file, line});
  json.text("other_lines", finding.gain ? otherLinesText(lines, finding.location) : "");
  if (change.launch != nullptr)
    writeDoubts(json, *change.launch);
  else
    writeDoubts(json, finding.basis == Basis::Assumed ? std::vector<Doubt>{{"assumed", ""}}
                                                      : std::vector<Doubt>());
}

// "pageable copy to the device: in"
std::string titleOf(const HostCall &call) {
  constexpr std::array<const char *, CallKindCount> Names = {
      "copy to the device",          "copy to the host",
      "copy on the device",          "fill",
      "migration of managed memory", "allocation",
      "allocation of pinned memory", "wait",
      "gap after a short kernel",    "call"};
  return fmt::format("{}{}{}{}", call.isPageable && isTransfer(call.kind) ? "pageable " : "",
                     Names[static_cast<size_t>(call.kind)], call.name.empty() ? "" : ": ",
                     shortName(call.name));
}

void writeCall(JsonWriter &json, const HostCall &call) {
  const bool isPriced = call.kind != CallKind::Unpriced;
  json.text("lane", !isPriced ? "unpriced" : call.kind <= CallKind::Migration ? "copies" : "host");
  json.text("name", titleOf(call));
  json.text("size",
            call.bytes > 0 ? bytesText(call.bytes) + (call.runs() > 1 ? " in all" : "") : "");
  std::vector<Doubt> doubts;
  if (!isPriced)
    doubts.push_back({"not priced", "its time is in no figure here"});
  else if (!call.count)
    doubts.push_back({"open count", "its count is taken as 1"});
  if (call.isAssumed)
    doubts.push_back({"assumed", "its count or its size"});
  writeDoubts(json, doubts);
}

void writeStep(JsonWriter &json, const Timeline::Step &step, const Overview &overview,
               const LaunchIndices &indices) {
  const LaunchResult *launch = step.launch;
  const std::optional<uint64_t> count = step.count;
  const bool isPriced = launch != nullptr || step.call->call.kind != CallKind::Unpriced;
  json.figure("nanoseconds", step.nanoseconds);
  json.text("time", isPriced ? estimateText(step.nanoseconds) : "?");
  json.text("share", isPriced ? estimatedShare(overview, step.nanoseconds) : "?");
  json.text("runs", runsText(count));
  json.attribute("is_counted", count.has_value());
  json.text("each", isPriced && count > 1
                        ? estimateText(step.nanoseconds / static_cast<double>(count.value_or(1)))
                        : "");
  json.text("place", step.site ? shortPlaceText(*step.site) : "");
  json.objects("run_findings", step.runFindings, [&](const Diagnostic *finding) {
    json.text("severity", nameOf(finding->severity));
    json.text("message", fmt::format("{} [{}]", finding->message, finding->rule));
  });
  if (launch == nullptr)
    return writeCall(json, step.call->call);
  json.attribute("launch", indices.at(launch));
  json.text("lane", "kernels");
  json.text("name", shortName(launch->facts.kernel));
  json.text("size", launch->facts.shape() + (launch->isInGraph ? ", in a graph" : "") +
                        (launch->isLaterIteration ? ", later iterations" : ""));
  writeDoubts(json, *launch);
}

std::string titleOf(const Timeline::Track &track) {
  if (!track.isOrdered)
    return "In no known order";
  if (!track.entry.empty())
    return "One call of " + shortName(llvm::StringRef(track.entry).rsplit('(').first);
  const std::string program = llvm::sys::path::filename(track.program).str();
  return track.isRecorded ? "The recorded launches" : program.empty() ? "The program" : program;
}

} // namespace

void writeOverview(JsonWriter &json, const Overview &overview, const Timeline &timeline,
                   const LaunchIndices &indices) {
  json.text("headline", overview.headline());
  json.text("advice", overview.adviceWithoutChanges());
  json.texts("accounts", overview.accounts());
  json.text("coverage", overview.coverage());
  json.objects("gaps", overview.gaps, [&](const Overview::Gap &gap) {
    json.text("text", gap.text);
    json.texts("names", gap.names);
  });
  json.text("open_count", overview.openCount);
  json.objects("calls", overview.calls, [&](const Overview::CallGroup &group) {
    json.text("name", group.name);
    writeFigures(json, overview, group);
  });
  json.objects("changes", overview.changes, [&](const Overview::Change &change) {
    writeChange(json, change, overview);
    if (change.launch == nullptr)
      return json.attribute("step", stepOf(*change.finding, timeline));
    json.attribute("launch", indices.at(change.launch));
    json.attribute("access", accessOf(*change.finding, *change.launch));
  });
  json.objects("kernels", overview.kernels, [&](const Overview::KernelGroup &kernel) {
    json.text("name",
              shortName(kernel.name) +
                  (kernel.variants.size() > 1 ? fmt::format(" ({})", kernel.variants.size()) : ""));
    writeFigures(json, overview, kernel);
    json.attribute("launch", indices.at(kernel.slowest));
  });
}

void writeTimeline(JsonWriter &json, const Timeline &timeline, const Overview &overview,
                   const LaunchIndices &indices) {
  json.attribute("calls_known", timeline.areCallsKnown);
  json.attributeArray("absent", [&] {
    for (const LaunchResult *launch : timeline.absent)
      json.value(indices.at(launch));
  });
  json.objects("tracks", timeline.tracks, [&](const Timeline::Track &track) {
    json.text("title", titleOf(track));
    json.text("time", estimateText(track.nanoseconds));
    json.attribute("is_ordered", track.isOrdered);
    json.attributeArray("interleaved", [&] {
      for (const auto &[first, last] : track.interleaved)
        json.value(llvm::json::Array{first, last});
    });
    json.objects("steps", track.steps,
                 [&](const Timeline::Step &step) { writeStep(json, step, overview, indices); });
  });
}

} // namespace warplint
