#include "analyzer/result/ResultJson.h"

#include "analyzer/result/FindingJson.h"
#include "analyzer/result/Migration.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/support/storage/JsonField.h"

// JsonMapping finds each `map` by its argument, so these are in the namespace of their types.
// NOLINTBEGIN(misc-use-anonymous-namespace)
namespace warplint {

template <> inline constexpr Bottleneck LastOf<Bottleneck> = Bottleneck::BlockStarts;
template <> inline constexpr OccupancyLimit LastOf<OccupancyLimit> = OccupancyLimit::Grid;
template <> inline constexpr CallKind LastOf<CallKind> = CallKind::Unpriced;
template <> inline constexpr FileStatus LastOf<FileStatus> = FileStatus::Failed;
template <> inline constexpr Operation LastOf<Operation> = Operation::Atomic;
template <> inline constexpr Space LastOf<Space> = Space::Surface;
template <> inline constexpr Standing LastOf<Standing> = Standing::User;

constexpr unsigned Schema = 1;

static void map(JsonMapping &json, Problem &problem) {
  map(json, problem.location);
  json.field("message", problem.message);
}

static void map(JsonMapping &json, KernelTemplate &kernel) {
  json.field("kernel", kernel.name);
  map(json, kernel.location);
  json.field("instantiation", kernel.instantiation);
}

static void map(JsonMapping &json, FileResult &file) {
  json.field("file", file.file);
  json.field("gpus", file.gpus);
  json.field("status", file.status);
  if (json.isWriting() && file.status != FileStatus::Analyzed)
    json.derived("reason", file.reason());
  json.field("errors", file.leftOut.errors);
  json.field("host_errors", file.leftOut.hostErrors);
  json.fieldIf(!file.leftOut.notes.empty(), "notes", file.leftOut.notes);
  json.field("uninstantiated", file.leftOut.uninstantiated);
  json.fieldIf(file.areCallsKnown, "calls_known", file.areCallsKnown);
  json.fieldIf(!file.checks.empty(), "checks_taken_to_pass", file.checks);
}

static void map(JsonMapping &json, Drawing &drawing) {
  json.field("banks", drawing.isOnBanks);
  json.field("caption", drawing.caption);
  json.field("cells", drawing.cellMeaning);
  json.field("group", drawing.groupCells);
  json.field("rows", drawing.rows);
  json.field("sharing", drawing.sharing);
}

static void mapHitRates(JsonMapping &json, CacheFigures &caches) {
  json.fieldIf(caches.l1HitRate.has_value(), "l1_hit_rate", caches.l1HitRate);
  json.fieldIf(caches.l2HitRate.has_value(), "l2_hit_rate", caches.l2HitRate);
}

static void mapMetrics(JsonMapping &json, std::vector<Metric> &metrics) {
  json.object("metrics", [&](JsonMapping &values) {
    for (const llvm::StringRef name : values.keys())
      metrics.push_back({name.str()});
    for (Metric &metric : metrics)
      values.field(metric.name, metric.value);
  });
}

static void mapFigures(JsonMapping &json, AccessResult &access) {
  using Keys = std::array<const char *, 4>;
  const auto [units, ideal, best, worst] =
      access.space == Space::Shared
          ? Keys{"wavefronts", "ideal_wavefronts", "best_wavefronts", "worst_wavefronts"}
      : access.space == Space::Constant
          ? Keys{"addresses", "ideal_addresses", "best_addresses", "worst_addresses"}
          : Keys{"sectors", "ideal_sectors", "best_sectors", "worst_sectors"};
  json.field("requests", access.requests);
  json.field("transactions", access.transactions);
  json.field("ideal_transactions", access.ideal);
  json.field(units, access.units);
  json.field(ideal, access.idealUnits);
  if (json.has(best, access.boundsInUnits.has_value())) {
    Bounds &bounds = access.boundsInUnits ? *access.boundsInUnits : access.boundsInUnits.emplace();
    json.field(best, bounds.best);
    json.field(worst, bounds.worst);
  }
  json.fieldIf(access.transactionsPerRequest > 0 || access.requests > 0, "transactions_per_request",
               access.transactionsPerRequest);
  if (!json.has("l2_transactions", access.caches.has_value()))
    return;
  CacheFigures &caches = access.caches ? *access.caches : access.caches.emplace();
  json.field("bytes_moved", access.bytesMoved);
  mapHitRates(json, caches);
  json.field("l2_transactions", caches.l2Transactions);
  json.field("dram_transactions", caches.dramTransactions);
  json.field("overfetch_bytes", caches.overfetchBytes);
  mapMetrics(json, caches.metrics);
  Basis basis = caches.metrics.empty() ? Basis::Estimated : caches.metrics[0].basis;
  json.field("metrics_basis", basis);
  for (Metric &metric : caches.metrics)
    metric.basis = basis;
}

// What is not known is written as "unknown".
template <class Enum>
static void mapKnown(JsonMapping &json, const char *key, std::optional<Enum> &value) {
  std::string name(value ? nameOf(*value) : "unknown");
  json.field(key, name);
  if (!json.isWriting() && name != "unknown")
    json.field(key, value);
}

static void map(JsonMapping &json, AccessResult &access) {
  map(json, access.location);
  mapCalls(json, access.inlined.calls, access.inlined.helpers);
  mapKnown(json, "space", access.space);
  mapKnown(json, "operation", access.operation);
  json.field("bytes", access.bytes);
  json.fieldIf(!access.instruction.empty(), "instruction", access.instruction);
  json.fieldIf(access.isTile, "tile", access.isTile);
  json.field("object", access.object);
  json.field("address", access.address);
  json.fieldIf(!access.guard.empty(), "guard", access.guard);
  json.field("loops", access.loops);
  json.field("copies", access.copies);
  json.field("basis", access.basis);
  json.fieldIf(!access.reason.empty(), "reason", access.reason);
  json.fieldIf(!access.wantedContents.empty(), "needs_contents", access.wantedContents);
  if (access.basis != Basis::Unknown)
    mapFigures(json, access);
  json.fieldIf(true, "explanation", access.explanation);
  json.fieldIf(!access.drawings.empty(), "drawings", access.drawings);
}

static void map(JsonMapping &json, PathsResult::Choice &choice) {
  json.field("path", choice.path);
  json.field("as_written", choice.isAsWritten);
  json.field("bytes_moved", choice.bytesMoved);
  json.fieldIf(choice.bytesPerRequest.has_value(), "bytes_per_request", choice.bytesPerRequest);
  json.field("hit_rate", choice.hitRate);
  json.field("l2_transactions", choice.l2Transactions);
  json.field("nanoseconds", choice.nanoseconds);
}

static void map(JsonMapping &json, PathsResult &array) {
  json.field("object", array.object);
  json.field("choices", array.choices);
}

static void map(JsonMapping &json, OpenInput &input) {
  json.field("name", input.name);
  json.fieldIf(!input.cause.empty(), "cause", input.cause);
}

static void map(JsonMapping &json, RunSpan &span) {
  json.fieldIf(!span.entry.empty(), "entry", span.entry);
  json.field("first", span.first);
  json.field("last", span.last);
}

static void map(JsonMapping &json, CountedSpan &runs) {
  map(json, runs.span);
  json.field("count", runs.count);
}

static void mapFacts(JsonMapping &json, LaunchResult &launch) {
  LaunchFacts &facts = launch.facts;
  json.field("kernel", facts.kernel);
  json.fieldIf(!launch.spelling.empty(), "spelling", launch.spelling);
  json.field("gpu", launch.gpu);
  json.field("gpu_standing", launch.standing);
  json.fieldIf(launch.computeCapability > 0, "compute_capability", launch.computeCapability);
  json.fieldIf(!launch.program.empty(), "program", launch.program);
  json.field("definition", facts.definition);
  json.field("site", facts.site);
  json.field("count", facts.count);
  json.derived("reached", facts.isReached());
  json.fieldIf(launch.whyUncounted.has_value(), "open_count", launch.whyUncounted);
  json.field("program_nanoseconds", launch.programNanoseconds);
  json.fieldIf(!launch.spans.empty(), "spans", launch.spans);
  json.fieldIf(launch.isInGraph, "in_graph", launch.isInGraph);
  json.fieldIf(launch.isLaterIteration, "later_iteration", launch.isLaterIteration);
  json.fieldIf(launch.isRecorded, "recorded", launch.isRecorded);
  json.field("grid", facts.grid);
  json.field("block", facts.block);
  json.fieldIf(volumeOf(facts.cluster) > 1, "cluster", facts.cluster);
  json.field("dynamic_shared_bytes", facts.dynamicSharedBytes);
  json.object("arguments", [&](JsonMapping &values) {
    for (const llvm::StringRef name : values.keys())
      facts.arguments[name.str()];
    for (auto &[name, value] : facts.arguments)
      values.field(name, value);
  });
  json.field("assumptions", facts.assumptions);
  json.field("open_inputs", launch.openInputs);
}

static void map(JsonMapping &json, CallResult &made) {
  HostCall &call = made.call;
  json.field(json.has("direction", isTransfer(call.kind)) ? "direction" : "kind", call.kind);
  json.field("site", call.site);
  json.field("name", call.name);
  json.field("pageable", call.isPageable);
  json.field("count", call.count);
  json.field("program_bytes", call.bytes);
  json.field("program_nanoseconds", made.nanoseconds);
  json.field("assumed", call.isAssumed);
  json.field("gpu", made.gpu);
  json.fieldIf(!call.program.empty(), "program", call.program);
  json.field("order", made.order);
  json.fieldIf(made.span.has_value(), "span", made.span);
}

static void map(JsonMapping &json, TimeAccount &account) {
  Efficiency &figures = account.efficiency;
  json.field("floor_nanoseconds", figures.floorNanoseconds);
  json.object("part_nanoseconds", [&](JsonMapping &parts) {
    for (size_t part = 0; part < BottleneckCount; ++part)
      parts.field(nameOf(static_cast<Bottleneck>(part)), account.partNanoseconds[part]);
  });
  json.field("active_lanes", figures.activeLanes);
  json.field("occupancy_limit", account.occupancyLimit);
  json.field("dram_gb_per_second", figures.dramBytesRate);
  json.field("peak_dram_gb_per_second", figures.peakDramBytesRate);
  json.field("giga_operations_per_second", figures.operationsRate);
  json.field("peak_giga_operations_per_second", figures.peakOperationsRate);
}

static void map(JsonMapping &json, RegisterUse &registers) {
  std::string source = registers.isEstimate ? "estimate" : "compiler";
  json.field("count", registers.count);
  json.field("spill_bytes", registers.spillBytes);
  json.field("source", source);
  registers.isEstimate = source != "compiler";
}

static void map(JsonMapping &json, LaunchResult &launch) {
  mapFacts(json, launch);
  json.field("accesses", launch.accesses);
  json.fieldIf(launch.areCallsTogether, "calls_together", launch.areCallsTogether);
  json.field("nanoseconds", launch.nanoseconds);
  json.field("bottleneck", launch.bottleneck);
  if (json.has("floor_nanoseconds", launch.account.has_value()))
    map(json, launch.account ? *launch.account : launch.account.emplace());
  json.field("basis", launch.basis);
  mapHitRates(json, launch.caches);
  if (json.has("waves", launch.blocksPerSm > 0)) {
    json.field("blocks_per_sm", launch.blocksPerSm);
    json.field("waves", launch.waves);
    json.field("l1_bytes", launch.l1Bytes);
  }
  json.fieldIf(launch.registers.has_value(), "registers", launch.registers);
  mapMetrics(json, launch.caches.metrics);
  json.object("metric_basis", [&](JsonMapping &bases) {
    for (Metric &metric : launch.caches.metrics)
      bases.field(metric.name, metric.basis);
  });
  json.fieldIf(!launch.paths.empty(), "paths", launch.paths);
  json.field("findings", launch.findings);
}

// A report has the launches of all files in one list, and so their calls and findings.
// NOLINTNEXTLINE(misc-use-internal-linkage): `map` is found in its type's namespace
template <class Item> struct OfFile {
  Item item = {};
  size_t file = 0;
};

template <class Item> static void map(JsonMapping &json, OfFile<Item> &stored) {
  map(json, stored.item);
  json.field("file_index", stored.file);
}

// Returns whether each item is of a file.
template <class Item>
static bool mapList(JsonMapping &json, const char *key, Result &result,
                    std::vector<Item> FileResult::*member,
                    bool (*belongs)(const Item &) = nullptr) {
  std::vector<OfFile<Item>> all;
  for (size_t file = 0; file < result.size() && json.isWriting(); ++file)
    for (const Item &item : result[file].*member)
      if (belongs == nullptr || belongs(item))
        all.push_back({item, file});
  json.fieldIf(true, key, all);
  for (size_t index = 0; index < all.size() && !json.isWriting(); ++index) {
    if (all[index].file >= result.size())
      return false;
    (result[all[index].file].*member).push_back(std::move(all[index].item));
  }
  return true;
}

static bool mapLists(JsonMapping &json, Result &result) {
  return mapList(json, "launches", result, &FileResult::launches) &&
         mapList(
             json, "transfers", result, &FileResult::calls,
             +[](const CallResult &made) { return isTransfer(made.call.kind); }) &&
         mapList(
             json, "calls", result, &FileResult::calls,
             +[](const CallResult &made) { return !isTransfer(made.call.kind); }) &&
         mapList(json, "findings", result, &FileResult::findings);
}

// Writing changes nothing, though one description serves both ways.
static void printDocument(const Result &result, llvm::raw_ostream &out,
                          llvm::function_ref<void(JsonMapping &, Result &)> mapRest) {
  JsonWriter writer(out, 1);
  JsonMapping json(writer);
  writer.object([&] {
    json.derived("schema", Schema);
    json.derived("gpu", firstGpuOf(result));
    auto &files = const_cast<Result &>(result);
    json.field("files", files);
    mapRest(json, files);
  });
  out << '\n';
}

void printJsonReport(const Result &result, llvm::raw_ostream &out) {
  printDocument(result, out, mapLists);
}

void printJsonFindings(const Result &result, std::vector<Diagnostic> findings,
                       llvm::raw_ostream &out) {
  printDocument(result, out,
                [&](JsonMapping &json, Result & /*files*/) { json.field("findings", findings); });
}

void writeDrawings(const std::vector<Drawing> &drawings, JsonWriter &out) {
  JsonMapping(out).derived("drawings", drawings);
}

llvm::Expected<Result> readReport(const std::string &path) {
  const auto file = readTextFile(path);
  if (!file)
    return failure("cannot read '{}': {}", path, file.getError().message());
  return parseReport(*file, path);
}

llvm::Expected<Result> parseReport(llvm::StringRef text, const std::string &path) {
  llvm::Expected<llvm::json::Value> document = parseJson(text);
  if (!document)
    return failure("{} is not JSON: {}", path, llvm::toString(document.takeError()));
  llvm::json::Object *whole = document->getAsObject();
  const auto notOurs = [&](const std::string &detail) {
    return failure("{} is not from `warplint report --format json`, with schema 1{}", path, detail);
  };
  if (whole == nullptr || whole->getInteger("schema") != Schema ||
      whole->getArray("launches") == nullptr)
    return notOurs("");
  migrateReport(*whole);
  Result result;

  llvm::json::Path::Root root("report");
  bool isSound = true;
  JsonMapping json(*whole, root, isSound);
  json.field("files", result);
  const bool areAllOfFiles = mapLists(json, result);
  if (!isSound)
    return notOurs(": " + llvm::toString(root.getError()));
  for (const FileResult &file : result)
    if (file.gpus.empty() ||
        (file.status != FileStatus::Analyzed && file.leftOut.statusWith(1) == FileStatus::Analyzed))
      return notOurs(": " + file.file + " lacks its GPU or its errors");
  if (!areAllOfFiles)
    return notOurs(": a launch or a call is of no file");
  for (FileResult &file : result)
    for (const LaunchResult &launch : file.launches)
      if (launch.facts.kernel.ends_with('>'))
        file.instantiated.insert(launch.facts.definition);
  return result;
}

} // namespace warplint
// NOLINTEND(misc-use-anonymous-namespace)
