#include "analyzer/output/Ranking.h"

#include "analyzer/output/Table.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/source/SourceText.h"
#include "analyzer/support/storage/JsonWriter.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

// Within this ratio of predicted times, the order on the GPU is little better than a guess.
// docs/accuracy.md has the measurement.
constexpr double TooClose = 1.10;

struct Place {
  const SweepRow *row = nullptr;
  size_t rank = 0;
  double ofBest = 1;
  bool isTooClose = false; // to the best or, if it is that, to the second
};
using Ranking = std::vector<Place>;

// One table.
struct Site {
  std::string kernel = {};   // or the family of several
  bool namesKernels = false; // as nothing else tells its rows apart
  std::vector<Ranking> rankings = {};

  std::string title() const { return titleOf(kernel, *rankings[0][0].row); }
  auto places() const { return rankings | std::views::join; }
  std::string valuesOf(const SweepRow &row) const {
    const std::string instance = namesKernels ? shortName(row.kernel) + " " : "";
    return llvm::StringRef(instance + labelOf(row.values)).rtrim().str();
  }
};

Ranking ranked(std::vector<const SweepRow *> rows) {
  std::ranges::sort(rows, {}, [](const SweepRow *row) { return std::pair(row->nanoseconds, row); });
  Ranking ranking;
  for (const SweepRow *row : rows) {
    const double ofBest = row->nanoseconds / rows[0]->nanoseconds;
    ranking.push_back({row, ranking.size() + 1, ofBest, ofBest < TooClose});
  }
  ranking[0].isTooClose = ranking.size() > 1 && ranking[1].isTooClose;
  return ranking;
}

template <class Key, class Value>
using InOrder = llvm::MapVector<Key, Value, std::map<Key, unsigned>>;

std::vector<Site> sitesOf(const std::vector<SweepRow> &rows) {
  InOrder<std::tuple<Location, std::string, size_t>,
          InOrder<std::pair<std::string, Combination>, std::vector<const SweepRow *>>>
      groups;
  for (const SweepRow &row : rows)
    if (row.note.empty())
      groups[{row.site, familyName(row.kernel), row.problem}][{row.gpu, row.sizes}].push_back(&row);
  std::vector<Site> sites;
  for (const auto &[key, rivalries] : groups) {
    Site &site = sites.emplace_back(rivalries.front().second[0]->kernel);
    std::map<Combination, std::string> kernels;
    for (const auto &[size, rivals] : rivalries) {
      site.rankings.push_back(ranked(rivals));
      for (const SweepRow *row : rivals) {
        site.kernel = row->kernel == site.kernel ? site.kernel : familyName(row->kernel);
        site.namesKernels |= kernels.emplace(row->values, row->kernel).first->second != row->kernel;
      }
    }
  }
  return sites;
}

void printTables(const std::vector<Site> &sites, size_t width, llvm::raw_ostream &out) {
  for (const Site &site : sites) {
    Table table("><<<<>><>>>");
    table.mayLeaveOut({9, 8, 10, 4, 7});
    table.add({"rank", "gpu", "values", "block", "grid", "time", "of best", "bound by", "L1 hit",
               "L2 hit", "DRAM", "basis"});
    bool hasTie = false;
    for (const auto &[row, rank, ofBest, isTooClose] : site.places()) {
      const std::string values = site.valuesOf(*row);
      hasTie |= isTooClose;
      table.add({(isTooClose ? "~" : "") + std::to_string(rank), row->gpu,
                 values.empty() ? "-" : values,
                 dimensions(row->block) + (row->isAsWritten ? " *" : ""), dimensions(row->grid),
                 timeText(row->nanoseconds), fmt::format("{:.2f}x", ofBest), row->bottleneck,
                 percentText(row->l1HitRate), percentText(row->l2HitRate),
                 bytesText(row->dramBytes), row->basis});
    }
    out << site.title() << "  (* the block as written)\n"
        << table.text("  ", width)
        << (hasTie ? "  ~ too close to call: time these on the GPU\n" : "") << '\n';
  }
}

// A spreadsheet would run a cell that begins as a formula does.
std::string csvCell(llvm::StringRef text) {
  return std::string("\"") + (text.find_first_of("=+-@") == 0 ? "'" : "") +
         llvm::join(llvm::split(text, '"'), "\"\"") + '"';
}

void printCsv(const std::vector<Site> &sites, llvm::raw_ostream &out) {
  const auto rate = [](std::optional<double> value) {
    return value ? fmt::format("{:.1f}", *value) : "";
  };
  out << "launch,rank,gpu,values,block,grid,as_written,nanoseconds,bottleneck,l1_hit_percent,l2_"
         "hit_percent,dram_bytes,basis,too_close\n";
  for (const Site &site : sites)
    for (const auto &[row, rank, ofBest, isTooClose] : site.places())
      out << fmt::format("{},{},{},{},{},{},{},{:.0f},{},{},{},{:.0f},{},{}\n",
                         csvCell(titleOf(row->kernel, *row)), rank, csvCell(row->gpu),
                         csvCell(labelOf(row->values)), dimensions(row->block),
                         dimensions(row->grid), row->isAsWritten, row->nanoseconds, row->bottleneck,
                         rate(row->l1HitRate), rate(row->l2HitRate), row->dramBytes, row->basis,
                         isTooClose);
}

void writeValues(JsonWriter &json, llvm::StringRef key, const Combination &values) {
  json.attributeObject(key, [&] {
    for (const auto &[name, value] : values)
      json.text(name, value);
  });
}

void writeVariant(JsonWriter &json, const Place &place) {
  const SweepRow &row = *place.row;
  json.attribute("rank", static_cast<int64_t>(place.rank));
  json.attribute("too_close", place.isTooClose);
  json.text("kernel", row.kernel);
  writeValues(json, "values", row.values);
  json.attribute("block", llvm::json::Array(row.block));
  json.attribute("grid", llvm::json::Array(row.grid));
  json.attribute("as_written", row.isAsWritten);
  json.figure("nanoseconds", std::round(row.nanoseconds));
  json.figure("of_best", std::round(100 * place.ofBest) / 100);
  json.text("bottleneck", row.bottleneck);
  json.figure("l1_hit_rate", std::round(10 * row.l1HitRate.value_or(NAN)) / 10);
  json.figure("l2_hit_rate", std::round(10 * row.l2HitRate.value_or(NAN)) / 10);
  json.figure("dram_bytes", std::round(row.dramBytes));
  json.text("basis", row.basis);
}

void printJson(const std::vector<Site> &sites, const std::vector<SweepRow> &rows,
               llvm::raw_ostream &out) {
  std::set<std::tuple<Location, std::string, std::string>> notes;
  for (const SweepRow &row : rows)
    if (!row.note.empty())
      notes.emplace(row.site, row.kernel, row.note);
  JsonWriter json(out, 2);
  json.object([&] {
    json.attribute("schema", 1);
    json.attributeArray("rankings", [&] {
      for (const Site &site : sites)
        for (const Ranking &ranking : site.rankings)
          json.object([&] {
            json.text("kernel", site.kernel);
            json.attributeObject("site", [&] { json.location(ranking[0].row->site); });
            json.text("gpu", ranking[0].row->gpu);
            writeValues(json, "sizes", ranking[0].row->sizes);
            json.objects("variants", ranking,
                         [&](const Place &place) { writeVariant(json, place); });
          });
    });
    json.objects("notes", notes, [&](const auto &note) {
      json.location(std::get<0>(note));
      json.text("kernel", std::get<1>(note));
      json.text("message", std::get<2>(note));
    });
  });
  out << '\n';
}

std::string svgText(double x, int y, std::string_view attributes, llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(validUtf8(text), stream);
  return fmt::format(R"(<text x="{:.0f}" y="{}" {}>{}</text>)"
                     "\n",
                     x, y, attributes, escaped);
}

// What the variants of one ranking have in common: "h100, n=4096".
std::string headingOf(const Ranking &ranking) {
  const SweepRow &row = *ranking[0].row;
  return row.gpu + (row.sizes.empty() ? "" : ", " + labelOf(row.sizes));
}

std::string captionOf(const Site &site, const SweepRow &row) {
  const std::string values = site.valuesOf(row);
  return fmt::format("{}{}block {}", values, values.empty() ? "" : ", ", dimensions(row.block));
}

std::string figuresOf(const Place &place, const Ranking &ranking) {
  const SweepRow &row = *place.row;
  const char *verdict = place.rank > 1       ? (place.isTooClose ? "; too close to call" : "")
                        : ranking.size() > 1 ? "; best"
                                             : "";
  return fmt::format("~{}, {}, {}{}{}", timeText(row.nanoseconds), row.bottleneck, row.basis,
                     row.isAsWritten ? " (as written)" : "", verdict);
}

// The font is monospaced, so that the room for each text is known.
void printPlot(const std::vector<Site> &sites, llvm::raw_ostream &out) {
  constexpr int Row = 20;
  constexpr int Longest = 420;
  constexpr double Margin = 10;
  const auto widthOf = [](const std::string &text) {
    constexpr double Letter = 8; // at 13 px
    return Letter * static_cast<double>(columnsOf(text)) + 2 * Margin;
  };
  double left = 0;
  for (const Site &site : sites)
    for (const Place &place : site.places())
      left = std::max(left, Margin + widthOf(captionOf(site, *place.row)));
  std::string body;
  double right = 0;
  int y = 0;
  for (const Site &site : sites) {
    double slowest = 0;
    for (const Ranking &ranking : site.rankings)
      slowest = std::max(slowest, ranking.back().row->nanoseconds);
    y += Row * 3 / 2;
    const std::string title = site.title() + ": predicted time";
    body += svgText(Margin, y, R"(font-weight="bold")", title);
    right = std::max(right, widthOf(title));
    // The groups of a site share one scale, so that GPUs can be compared too.
    for (const Ranking &ranking : site.rankings) {
      y += Row * 5 / 4;
      body += "<g>\n" + svgText(Margin, y, R"(font-style="italic")", headingOf(ranking));
      right = std::max(right, widthOf(headingOf(ranking)));
      for (const Place &place : ranking) {
        const SweepRow &trial = *place.row;
        y += Row;
        const double width = Longest * trial.nanoseconds / slowest;
        const bool isBest = place.rank == 1 && ranking.size() > 1;
        const char *colour = isBest ? "#1660b5" : trial.isAsWritten ? "#c8690a" : "#9aa7b8";
        const std::string figures = figuresOf(place, ranking);
        body += svgText(left - Margin, y, R"(text-anchor="end")", captionOf(site, trial));
        body += fmt::format(R"(<rect x="{:.0f}" y="{}" width="{:.1f}" height="14" fill="{}"/>)",
                            left, y - 12, width, colour);
        body += svgText(left + width + Margin, y, isBest ? R"(font-weight="bold")" : "", figures);
        right = std::max(right, left + width + widthOf(figures));
      }
      body += "</g>\n";
    }
  }
  out << fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{:.0f}" height="{}" font-family="monospace" font-size="13">)"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{}</svg>\n",
      right, y + Row, body);
}

} // namespace

std::string labelOf(const Combination &values) {
  std::string text;
  for (const auto &[name, value] : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::string titleOf(const std::string &kernel, const SweepRow &row) {
  return fmt::format("{} ({}:{}{})", kernel, row.site.file, row.site.line,
                     row.problem > 0 ? fmt::format(", launch {}", row.problem + 1) : "");
}

void printRanking(const std::vector<SweepRow> &rows, std::string_view format, size_t width,
                  llvm::raw_ostream &out) {
  const std::vector<Site> sites = sitesOf(rows);
  if (format == "text")
    return printTables(sites, width, out);
  if (format == "json")
    return printJson(sites, rows, out);
  (format == "csv" ? printCsv : printPlot)(sites, out);
}

} // namespace warplint
