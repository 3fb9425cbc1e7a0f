#include "analyzer/output/Formats.h"

#include "analyzer/output/HtmlData.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

// The kernel down to its closing brace, and a little around accesses elsewhere.
ShownLines linesOf(const LaunchResult &launch, SourceText &text) {
  constexpr unsigned Context = 2;
  constexpr unsigned LongestKernel = 400;
  ShownLines shown;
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
  const ShownLines body = shown;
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
  ShownLines everyLine;
  LaunchIndices indices;
  for (const LaunchResult *launch : launchesOf(result))
    indices.emplace(launch, std::ssize(indices));
  json.object([&] {
    json.objects("overviews", overviewsOf(result), [&](const Overview &overview) {
      const Timeline timeline = timelineOf(result, overview.name);
      writeOverview(json, overview, timeline, indices);
      writeTimeline(json, timeline, overview, indices);
    });
    json.texts("left_out", leftOutOf(result));
    json.objects("launches", launchesOf(result), [&](const LaunchResult *launch) {
      const ShownLines lines = linesOf(*launch, text);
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
