// Every figure is made into text here, by the functions that the terminal's are.
#include "analyzer/output/Formats.h"

#include "analyzer/output/Account.h"
#include "analyzer/output/LaunchText.h"
#include "analyzer/result/ResultJson.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/storage/JsonWriter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace {

using Lines = std::map<std::string, std::set<unsigned>>;

std::string placeText(const Location &place) {
  return fmt::format("{}:{}", llvm::sys::path::filename(place.file).str(), place.line);
}

std::string rateText(std::optional<double> rate) { return rate ? "~" + percentText(rate) : ""; }

// The kernel down to its closing brace, and a little around accesses elsewhere.
Lines linesOf(const LaunchResult &launch, SourceText &text) {
  constexpr unsigned Context = 2;
  constexpr unsigned LongestKernel = 400;
  Lines shown;
  const Location &start = launch.facts.definition;
  int depth = 0;
  for (Location place = start;
       place.line - start.line < LongestKernel && place.line <= text.linesOf(start.file).size();
       ++place.line) {
    const llvm::StringRef line = text.lineAt(place);
    shown[place.file].insert(place.line);
    depth += static_cast<int>(line.count('{') - line.count('}'));
    if (depth <= 0 && line.contains('}'))
      break;
  }
  const Lines body = shown;
  for (const AccessResult &access : launch.accesses)
    for (const auto &[file, line, column] : {access.place(), access.location}) {
      const bool isInBody = body.contains(file) && body.at(file).contains(line);
      shown[file].insert(line);
      for (unsigned near = std::max(line, Context + 1) - Context;
           !isInBody && near <= std::min<size_t>(line + size_t{Context}, text.linesOf(file).size());
           ++near)
        shown[file].insert(near);
    }
  return shown;
}

// -1 if it is about the whole launch.
int64_t accessOf(const Diagnostic &finding, const LaunchResult &launch) {
  const auto access = llvm::find_if(launch.accesses, [&](const AccessResult &other) {
    return other.location == finding.instruction && other.inlined.calls == finding.calls &&
           subjectName(other.operationName(), other.object) == finding.subject;
  });
  return access != launch.accesses.end() ? access - launch.accesses.begin() : -1;
}

void writeRequests(JsonWriter &json, const AccessResult &access) {
  using llvm::json::Array;
  json.texts("explanation", access.explanation);
  if (!access.drawings.empty())
    writeDrawings(access.drawings, json);
  if (!access.warps)
    return;
  json.texts("loop_names", access.loopNames);
  json.objects("warps", *access.warps, [&](const DrawnWarp &warp) {
    json.attribute("block", Array(warp.block));
    json.attribute("warp", warp.number);
    json.attributeArray("requests", [&] {
      for (const auto &[iterations, copy, drawing] : warp.requests)
        json.value(Array{Array(iterations), copy, drawing});
    });
  });
}

void writeAccess(JsonWriter &json, const AccessResult &access, const LaunchResult &launch) {
  json.attributeObject("place", [&] { json.location(access.place()); });
  json.attributeObject("own", [&] { json.location(access.location); });
  json.text("title", titleOf(access));
  json.text("cost", access.requests > 0
                        ? counted(access.transactions / access.requests, launch.unitOf(access))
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
          fmt::format("the call of '{}' at {}", call.callee, placeText(call.location)));
    if (access.requests > 0) {
      add("requests", groupedCount(access.requests));
      add(std::string(launch.unitOf(access)),
          fmt::format("{}, ideal {}", groupedCount(access.transactions),
                      groupedCount(access.ideal)));
    }
    add("basis",
        std::string(nameOf(access.basis)) + (access.reason.empty() ? "" : ": " + access.reason));
    if (const std::optional<CacheFigures> &traffic = access.caches) {
      add("L1 hits", rateText(traffic->l1HitRate));
      add("L2 hits", rateText(traffic->l2HitRate));
      add("DRAM", "~" + bytesText(traffic->dramBytes()));
    }
  });
  writeRequests(json, access);
}

// The bytes between the SM, L1, L2 and DRAM, each way.
void writeFlow(JsonWriter &json, const LaunchResult &launch) {
  struct Pipe {
    double reads = 0;
    double writes = 0;
    bool isEstimated = true;
  };
  std::array<Pipe, 3> pipes = {{{.isEstimated = false},
                                {},
                                {launch.caches.dramReadBytes(), launch.caches.dramWriteBytes()}}};
  for (const AccessResult &access : launch.accesses)
    if (access.caches) {
      const auto direction = access.operation == Operation::Load ? &Pipe::reads : &Pipe::writes;
      pipes[0].*direction += access.isTile ? 0 : access.bytesMoved;
      pipes[0].isEstimated |= access.basis != Basis::Exact;
      pipes[1].*direction += access.caches->l2Transactions * SectorBytes;
    }
  json.texts("hits", {rateText(launch.caches.l1HitRate), rateText(launch.caches.l2HitRate)});
  json.objects("flows", pipes, [&](const Pipe &pipe) {
    for (const auto &[key, bytes] : {std::pair{"reads", pipe.reads}, {"writes", pipe.writes}})
      json.attribute(key, llvm::json::Array{std::round(bytes),
                                            (pipe.isEstimated ? "~" : "") + bytesText(bytes)});
  });
}

void writeLaunch(JsonWriter &json, const LaunchResult &launch, const Lines &lines) {
  const LaunchFacts &facts = launch.facts;
  json.text("kernel", facts.kernel);
  json.text("name", shortName(facts.kernel));
  json.text("place", facts.site
                         ? placeText(*facts.site)
                         : placeText(facts.definition) + (facts.count ? "" : ", not launched"));
  json.text("shape", facts.shape() + (facts.isReached() ? "" : "; never reached"));
  json.text("sizes", sizesOf(facts));
  json.text("gpu", launch.gpu);
  json.text("gpu_description", launch.gpuDescription());
  json.text("time", "~" + timeText(launch.nanoseconds));
  json.figure("weight", launch.programNanoseconds);
  json.text("bottleneck", std::string(nameOf(launch.bottleneck)));
  if (const std::optional<TimeAccount> &account = launch.account) {
    const Efficiency &figures = account->efficiency;
    json.texts("account",
               std::vector{ratesText(*account), partsText(*account),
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
              fmt::format("{}, ~{}", percentText(std::min(99.0, 100 * best->gain.value_or(0))),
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
    json.text("place", placeText(finding.location));
    json.text("message", fmt::format("{} [{}]", finding.message, finding.rule));
    json.texts("notes", finding.notes);
    json.attribute("access", accessOf(finding, launch));
  });
}

void writeOverview(JsonWriter &json, const Overview &overview, const Result &result) {
  constexpr size_t MostChanges = 10;
  const std::vector<const LaunchResult *> launches = launchesOf(result);
  json.text("headline", overview.headline());
  json.text("advice", overview.adviceWithoutChanges());
  json.texts("accounts", overview.accounts());
  json.text("coverage", overview.coverage());
  json.texts("gaps", overview.gaps);
  json.text("open_count", overview.openCount);
  json.objects("calls", overview.calls, [&](const Overview::CallGroup &group) {
    json.text("name", group.name);
    json.texts("figures", overview.figuresOf(group));
  });
  json.objects(
      "changes", llvm::ArrayRef(overview.changes).take_front(MostChanges),
      [&](const Overview::Change &change) {
        const Diagnostic &finding = *change.finding;
        json.text("saves", finding.gain ? timeText(change.nanoseconds) : "a fault");
        json.text("share", finding.gain ? overview.shareText(change.nanoseconds) : "");
        json.text("severity", nameOf(finding.severity));
        json.text("place", placeText(finding.location) +
                               (finding.kernel.empty() ? "" : ", in " + shortName(finding.kernel)));
        json.text("problem", finding.problem);
        json.text("remedy", finding.remedy);
        json.attribute("launch", change.launch != nullptr
                                     ? llvm::find(launches, change.launch) - launches.begin()
                                     : -1);
        json.attribute("access", change.launch != nullptr ? accessOf(finding, *change.launch) : -1);
      });
  json.objects("kernels", overview.kernels, [&](const Overview::KernelGroup &kernel) {
    json.text("name",
              shortName(kernel.name) +
                  (kernel.variants.size() > 1 ? fmt::format(" ({})", kernel.variants.size()) : ""));
    json.texts("figures", overview.figuresOf(kernel));
    json.attribute("launch", llvm::find(launches, kernel.slowest) - launches.begin());
  });
}

std::vector<std::string> leftOutOf(const Result &result) {
  std::vector<std::string> all;
  const auto add = [&](const Location &place, const std::string &why) {
    all.push_back(fmt::format("{}{}: {}", place.file,
                              place.line == 0 ? "" : fmt::format(":{}", place.line), why));
  };
  for (const FileResult &file : result) {
    for (const Problem &error : file.leftOut.errors)
      add(error.location, error.message);
    for (const Problem &error : file.leftOut.hostErrors)
      add(error.location, "skipped outside device code: " + error.message);
    for (const Problem &note : file.leftOut.notes)
      add(note.location, note.message);
    for (const KernelTemplate &kernel : file.leftOut.uninstantiated)
      add(kernel.location, fmt::format("template '{}' is never instantiated", kernel.name));
  }
  for (const Totals totals(result); const Problem &access : totals.unknownAccesses)
    add(access.location, "unknown access: " + access.message);
  return all;
}

std::string dataOf(const Result &result) {
  std::string data;
  llvm::raw_string_ostream stream(data);
  JsonWriter json(stream);
  SourceText text;
  Lines everyLine;
  json.object([&] {
    json.objects("overviews", overviewsOf(result),
                 [&](const Overview &overview) { writeOverview(json, overview, result); });
    json.texts("left_out", leftOutOf(result));
    json.objects("launches", launchesOf(result), [&](const LaunchResult *launch) {
      const Lines lines = linesOf(*launch, text);
      for (const auto &[file, numbers] : lines)
        everyLine[file].insert(numbers.begin(), numbers.end());
      writeLaunch(json, *launch, lines);
    });
    json.objects("sources", everyLine, [&](const auto &file) {
      json.text("file", file.first);
      json.attributeArray("lines", [&] {
        for (const unsigned line : file.second)
          if (line <= text.linesOf(file.first).size())
            json.value(llvm::json::Array{line, validUtf8(text.lineAt({file.first, line}))});
      });
    });
  });
  return data;
}

} // namespace

void printHtmlReport(const Result &result, llvm::raw_ostream &out) {
  std::map<std::string, std::string> parts;
  const auto add = [&](const char *name, const char *part) { parts[name] = part; };
#include "Page.inc"
  // With no `<` in it, nothing that a user wrote can end the element that holds it.
  parts["report.json"] = llvm::join(llvm::split(dataOf(result), '<'), "\\u003c");
  // index.html names each part between two @.
  bool isName = false;
  for (const llvm::StringRef piece : llvm::split(parts["index.html"], '@'))
    out << (std::exchange(isName, !isName) ? parts[piece.str()] : piece);
}

} // namespace warplint
