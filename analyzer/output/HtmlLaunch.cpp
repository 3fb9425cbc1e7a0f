#include "analyzer/output/HtmlData.h"

#include "analyzer/output/Account.h"
#include "analyzer/output/LaunchText.h"
#include "analyzer/output/OpenInputs.h"
#include "analyzer/result/ResultJson.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

void writeRequests(JsonWriter &json, const AccessResult &access) {
  using llvm::json::Array;
  json.texts("explanation", access.explanation);
  if (!access.drawings.empty())
    writeDrawings(access.drawings, json);
  if (!access.warps)
    return;
  json.attribute("is_interleaved", access.space == Space::Local);
  json.texts("loop_names", access.loopNames);
  json.objects("warps", *access.warps, [&](const DrawnWarp &warp) {
    json.attribute("block", Array(warp.block));
    json.attribute("warp", warp.number);
    json.attributeArray("requests", [&] {
      for (const auto &[iterations, copy, drawing, lowestOffset] : warp.requests)
        json.value(Array{Array(iterations), copy, drawing, lowestOffset});
    });
  });
}

void writeAccess(JsonWriter &json, const AccessResult &access, const LaunchResult &launch) {
  json.attributeObject("place", [&] { json.location(access.place()); });
  json.attributeObject("own", [&] { json.location(access.location); });
  json.text("title", titleOf(access));
  const std::string mark = access.basis == Basis::Exact ? "" : "~";
  json.text("cost", access.requests > 0 ? mark + counted(access.transactions / access.requests,
                                                         launch.unitOf(access))
                    : access.basis == Basis::Unknown ? "unknown"
                                                     : "never runs");
  json.figure("transactions", access.transactions);
  json.figure("ideal", access.ideal);
  json.attributeArray("figures", [&] {
    const auto add = [&](const std::string &term, const std::string &value, bool isCode = false) {
      if (!value.empty())
        json.value(llvm::json::Array{term, validUtf8(value), isCode});
    };
    add("address", access.address, true);
    for (const std::string &loop : access.loops)
      add("loop", loop, true);
    add("only if", access.guard, true);
    for (const Call &call : access.inlined.calls)
      add("inlined from",
          fmt::format("the call of '{}' at {}", call.callee, shortPlaceText(call.location)), true);
    if (access.requests > 0) {
      add("requests", mark + groupedCount(access.requests));
      add(std::string(launch.unitOf(access)),
          fmt::format("{0}{1}, ideal {0}{2}", mark, groupedCount(access.transactions),
                      groupedCount(access.ideal)));
    }
    add("basis",
        std::string(nameOf(access.basis)) + (access.reason.empty() ? "" : ": " + access.reason));
    if (const std::optional<CacheFigures> &traffic = access.caches) {
      add("L1 hits", rateText(traffic->l1HitRate));
      add("L2 hits", rateText(traffic->l2HitRate));
      add("DRAM", "~" + volumeText(traffic->dramBytes()));
    }
  });
  writeRequests(json, access);
}

// Why it adds nothing to the run. Empty if it is a part of that.
std::string absenceOf(const LaunchResult &launch) {
  return launch.isInRun()            ? ""
         : !launch.facts.isReached() ? "never reached"
         : launch.facts.site         ? "not made in this run"
                                     : "not launched";
}

} // namespace

int64_t accessOf(const Diagnostic &finding, const LaunchResult &launch) {
  const auto access = llvm::find_if(launch.accesses, [&](const AccessResult &other) {
    return other.location == finding.instruction && other.inlined.calls == finding.calls &&
           subjectName(other.operationName(), other.object) == finding.subject;
  });
  return access != launch.accesses.end() ? access - launch.accesses.begin() : -1;
}

void writeDoubts(JsonWriter &json, const LaunchResult &launch) {
  std::vector<Doubt> doubts;
  if (const OpenInput why = launch.whyUncounted.value_or(OpenInput()); !launch.isInRun())
    doubts.push_back({absenceOf(launch), ""});
  else if (!launch.facts.count)
    doubts.push_back({why.name.starts_with("iterations(") ? "open count" : "may not run",
                      why.cause + (why.cause.empty() ? "" : "; ") + "its count is taken as 1"});
  else if (launch.whyUncounted)
    doubts.push_back({"may run more often", why.cause});
  std::vector<std::string> names;
  llvm::append_range(names, llvm::map_range(launch.openInputs, nameForUser));
  if (launch.basis == Basis::Assumed || !names.empty())
    doubts.push_back({"assumed", fmt::format("{}", fmt::join(names, ", "))});
  if (launch.basis == Basis::Unknown)
    doubts.push_back({"partial", "without the unknown accesses"});
  writeDoubts(json, doubts);
}

void writeDoubts(JsonWriter &json, const std::vector<Doubt> &doubts) {
  json.objects("doubts", doubts, [&](const Doubt &doubt) {
    json.text("mark", doubt.mark);
    json.text("cause", doubt.cause);
  });
}

std::string otherLinesText(const std::vector<Location> &lines, const Location &own) {
  std::set<Location> others;
  for (const Location &place : lines)
    if (place.file != own.file || place.line != own.line)
      others.insert({place.file, place.line});
  const auto texts =
      llvm::map_range(others, [&](const Location &place) { return lineText(place, own); });
  return others.empty()
             ? ""
             : fmt::format("the same holds at line{} {}, and the gain is for all of them",
                           others.size() > 1 ? "s" : "", llvm::join(texts, ", "));
}

void writeLaunch(JsonWriter &json, const LaunchResult &launch, const ShownLines &lines) {
  const LaunchFacts &facts = launch.facts;
  json.text("kernel", facts.kernel);
  json.text("name", shortName(facts.kernel));
  json.text("place",
            facts.site ? shortPlaceText(*facts.site)
                       : shortPlaceText(facts.definition) + (facts.count ? "" : ", not launched"));
  json.text("shape", facts.shape());
  if (facts.site)
    json.attributeObject("site", [&] { json.location(*facts.site); });
  json.text("sizes", sizesOf(facts));
  json.text("gpu", launch.gpu);
  json.text("gpu_description", launch.gpuDescription());
  json.text("time", estimateText(launch.nanoseconds));
  json.text("runs", launch.isInRun() ? runsText(facts.count) : "");
  json.text("time_in_run", launch.isInRun() ? estimateText(launch.programNanoseconds) : "");
  writeDoubts(json, launch);
  json.figure("weight", launch.programNanoseconds);
  json.text("bottleneck", std::string(nameOf(launch.bottleneck)));
  if (const std::optional<TimeAccount> &account = launch.account) {
    const Efficiency &figures = account->efficiency;
    json.texts("account",
               std::vector{ratesText(*account, "~"), partsText(*account, "~"),
                           "occupancy limit: " + std::string(nameOf(account->occupancyLimit))});
    json.attribute("rates", llvm::json::Array{figures.dramBytesRate, figures.peakDramBytesRate,
                                              figures.operationsRate, figures.peakOperationsRate});
  }
  json.text("basis",
            launch.basis == Basis::Unknown ? "without the unknown accesses" : nameOf(launch.basis));
  json.texts("assumptions", facts.assumptions);
  const Diagnostic *best = nullptr;
  for (const Diagnostic &finding : launch.findings)
    if (finding.severity != Severity::Remark && finding.gain &&
        (best == nullptr || finding.gain > best->gain))
      best = &finding;
  if (best != nullptr)
    json.text("saves",
              fmt::format("~{}, ~{}", percentText(std::min(99.0, 100 * best->gain.value_or(0))),
                          timeText(best->savedNanoseconds)));
  writeFlow(json, launch);
  json.objects("source", lines, [&](const auto &file) {
    json.text("file", file.first);
    json.attribute("lines", llvm::json::Array(file.second));
  });
  json.objects("accesses", launch.accesses,
               [&](const AccessResult &access) { writeAccess(json, access, launch); });
  json.objects("findings", launch.findings, [&](const Diagnostic &finding) {
    json.text("severity", nameOf(finding.severity));
    json.text("place", shortPlaceText(finding.location));
    json.text("message", fmt::format("{} [{}]", finding.message, finding.rule));
    json.text("problem", finding.problem);
    json.texts("notes", finding.notes);
    json.text("other_lines", finding.gain ? otherLinesText(finding.lines, finding.location) : "");
    json.attribute("access", accessOf(finding, launch));
  });
}

} // namespace warplint
