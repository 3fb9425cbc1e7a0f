#include "analyzer/output/Formats.h"
#include "analyzer/support/storage/JsonWriter.h"

namespace warplint {
namespace {

void writeTime(JsonWriter &json, const auto &group) {
  json.text("name", group.name);
  json.figure("nanoseconds", std::round(group.nanoseconds));
  json.attribute("count",
                 group.areRunsKnown ? llvm::json::Value(std::llround(group.runs)) : nullptr);
}

void writeOverview(JsonWriter &json, const Overview &overview, size_t mostChanges) {
  json.text("gpu", overview.name);
  json.text("headline", overview.headline());
  if (!overview.openCount.empty())
    json.text("open_count", overview.openCount);
  json.figure("nanoseconds", std::round(overview.nanoseconds));
  json.figure("kernel_nanoseconds", std::round(overview.kernelNanoseconds));
  json.figure("checked_nanoseconds", std::round(overview.certainNanoseconds));
  json.objects("changes", llvm::ArrayRef(overview.changes).take_front(mostChanges),
               [&](const Overview::Change &change) {
                 const Diagnostic &finding = *change.finding;
                 json.text("rule", finding.rule);
                 json.text("severity", nameOf(finding.severity));
                 json.location(finding.location);
                 json.text("kernel", finding.kernel);
                 json.text("problem", finding.problem);
                 json.text("remedy", finding.remedy);
                 json.figure("gain_nanoseconds", std::round(change.nanoseconds));
               });
  json.objects("kernels", overview.kernels, [&](const Overview::KernelGroup &kernel) {
    writeTime(json, kernel);
    json.text("bottleneck", nameOf(kernel.slowest->bottleneck));
    json.text("basis", nameOf(kernel.basis));
  });
  json.objects("calls", overview.calls,
               [&](const Overview::CallGroup &group) { writeTime(json, group); });
  json.attributeArray("gaps", [&] {
    for (const Overview::Gap &gap : overview.gaps)
      json.value(validUtf8(gap.text));
  });
}

} // namespace

void printJsonOverviews(const Result &result, size_t mostChanges, llvm::raw_ostream &out) {
  JsonWriter json(out, 1);
  json.object([&] {
    json.attribute("schema", 1);
    json.objects("gpus", overviewsOf(result),
                 [&](const Overview &overview) { writeOverview(json, overview, mostChanges); });
  });
  out << '\n';
}

} // namespace warplint
