// The JSON that the page draws; page/report.d.ts has its shape. Every figure is made into text
// here, by the functions that the terminal's are. An estimate has a ~, and a figure has its unit.
#pragma once

#include "analyzer/output/Overview.h"
#include "analyzer/output/Timeline.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/storage/JsonWriter.h"

namespace warplint {

using ShownLines = std::map<std::string, std::set<unsigned>>;
// The page refers to a launch by its place among all.
using LaunchIndices = std::map<const LaunchResult *, int64_t>;

// A reason not to take a figure at its word.
struct Doubt {
  std::string mark;
  std::string cause;
};

inline std::string estimateText(double nanoseconds) { return "~" + timeText(nanoseconds); }
inline std::string rateText(std::optional<double> rate) {
  return rate ? "~" + percentText(rate) : "";
}
inline std::string volumeText(double bytes) { return bytes < 1 ? "0 B" : bytesText(bytes); }
inline std::string runsText(std::optional<uint64_t> count) {
  return count ? groupedCount(static_cast<double>(*count)) : "1?";
}

// HtmlLaunch.cpp
void writeLaunch(JsonWriter &json, const LaunchResult &launch, const ShownLines &lines);
void writeDoubts(JsonWriter &json, const LaunchResult &launch);
void writeDoubts(JsonWriter &json, const std::vector<Doubt> &doubts);
// The access that a finding is about. -1 if it is about the whole launch.
int64_t accessOf(const Diagnostic &finding, const LaunchResult &launch);
// Names the lines that must change with `own`. Empty if there are none.
std::string otherLinesText(const std::vector<Location> &lines, const Location &own);

// HtmlFlow.cpp. The bytes between the SM, L1, L2 and DRAM, and why they differ from one to the
// next.
void writeFlow(JsonWriter &json, const LaunchResult &launch);

// HtmlOverview.cpp
void writeOverview(JsonWriter &json, const Overview &overview, const Timeline &timeline,
                   const LaunchIndices &indices);
void writeTimeline(JsonWriter &json, const Timeline &timeline, const Overview &overview,
                   const LaunchIndices &indices);

} // namespace warplint
