#include "analyzer/result/FindingJson.h"

// JsonMapping finds each `map` by its argument, so these are in the namespace of their types.
// NOLINTBEGIN(misc-use-anonymous-namespace)
namespace warplint {

void map(JsonMapping &json, Location &place) {
  json.field("file", place.file);
  json.field("line", place.line);
  json.field("column", place.column);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): `map` is found in its type's namespace
struct StoredCall {
  Call call = {};
  bool isHelper = false;
};

static void map(JsonMapping &json, StoredCall &stored) {
  map(json, stored.call.location);
  json.field("callee", stored.call.callee);
  json.fieldIf(stored.isHelper, "helper", stored.isHelper);
}

void mapCalls(JsonMapping &json, std::vector<Call> &calls, size_t &helpers) {
  std::vector<StoredCall> stored;
  for (Call &call : std::exchange(calls, {}))
    stored.push_back({std::move(call), stored.size() < helpers});
  json.fieldIf(!stored.empty(), "inlined_from", stored);
  for (auto &[call, isHelper] : stored) {
    calls.push_back(std::move(call));
    helpers = isHelper ? calls.size() : std::min(helpers, stored.size());
  }
}

static void map(JsonMapping &json, Alias &alias) {
  map(json, alias.location);
  json.field("subject", alias.subject);
}

static void map(JsonMapping &json, Edit &edit) {
  map(json, edit.old.location);
  json.field("old", edit.old.text);
  json.field("new", edit.replacement);
}

static void map(JsonMapping &json, Fix &fix) {
  json.field("description", fix.description);
  json.field("safe", fix.isSafe);
  json.field("edits", fix.edits);
}

void map(JsonMapping &json, Diagnostic &finding) {
  json.field("rule", finding.rule);
  json.field("severity", finding.severity);
  map(json, finding.location);
  json.field("message", finding.message);
  json.field("notes", finding.notes);
  json.field("kernel", finding.kernel);
  json.field("gpu", finding.gpu);
  json.field("basis", finding.basis);
  if (json.has("gain", finding.gain.has_value())) {
    json.field("gain", finding.gain);
    json.field("gain_nanoseconds", finding.savedNanoseconds);
  }
  json.fieldIf(finding.gainRange.has_value(), "gain_range", finding.gainRange);
  json.field("assumptions", finding.assumptions);
  json.field("subject", finding.subject);
  json.field("problem", finding.problem);
  json.field("remedy", finding.remedy);
  size_t helpers = 0;
  mapCalls(json, finding.calls, helpers);
  if (json.has("access", finding.instruction != finding.location))
    json.field("access", finding.instruction);
  else
    finding.instruction = finding.location;
  json.fieldIf(!finding.lines.empty(), "lines", finding.lines);
  json.fieldIf(!finding.aliases.empty(), "aliases", finding.aliases);
  if (json.isWriting() && finding.fix)
    json.field("fix", finding.fix);
}

} // namespace warplint
// NOLINTEND(misc-use-anonymous-namespace)
