#include "analyzer/output/wording/ResultOf.h"

#include "analyzer/output/wording/AccessText.h"
#include "analyzer/output/wording/Findings.h"
#include "analyzer/support/source/TextFile.h"
#include "models/ProfilerMetrics.h"
#include "models/expr/Print.h"
#include "models/requests/LaneGroups.h"
#include "models/requests/SampleRequests.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

using std::round;

CacheFigures cacheFiguresOf(const AccessPrediction &total, std::vector<Metric> metrics) {
  const auto rate = [](std::optional<double> percent) {
    return percent ? std::optional(inThousandths(*percent)) : std::nullopt;
  };
  for (Metric &metric : metrics)
    metric.value = metric.unit() <= Metric::Unit::Nanoseconds ? round(metric.value)
                                                              : inThousandths(metric.value);
  const Traffic &traffic = total.traffic;
  return {rate(total.l1HitRate()),         rate(traffic.l2HitRate()),
          round(traffic.l2Transactions()), round(traffic.dramTransactions()),
          round(traffic.overfetchBytes),   std::move(metrics)};
}

void addFigures(const Access &access, const AccessPrediction &total, Basis cacheBasis,
                const Gpu &gpu, AccessResult &result) {
  const RequestCost &cost = total.cost;
  const double unitsPerTransaction =
      access.passesL1() && !gpu.l1.countsSectors && cost.transactions > 0
          ? cost.bytesMoved / SectorBytes / cost.transactions
          : 1;
  result.requests = round(cost.requests);
  result.transactions = round(cost.transactions);
  result.ideal = round(cost.ideal);
  result.transactionsPerRequest = inThousandths(ratio(cost.transactions, cost.requests));
  result.units = round(cost.transactions * unitsPerTransaction);
  // Where a transaction is no sector, the ideal is the lanes' bytes packed into sectors, and at
  // least one for each request.
  result.idealUnits =
      unitsPerTransaction == 1
          ? result.ideal
          : std::min(result.units,
                     round(std::max(cost.requests, cost.lanes * access.bytes / SectorBytes)));
  if (total.bounds)
    result.boundsInUnits = {round(total.bounds->best * unitsPerTransaction),
                            round(total.bounds->worst * unitsPerTransaction)};
  if (access.passesL1() && cost.requests > 0) {
    result.bytesMoved = round(cost.bytesMoved);
    result.caches = cacheFiguresOf(total, cacheMetrics(total, cacheBasis, gpu));
  }
}

// From the start of the allocation that it leads into, or of shared memory.
int64_t lowestOffsetOf(const LaneAddresses &lanes) {
  constexpr uint64_t Room = addressOf({});
  int64_t lowest = INT64_MAX;
  forEachBit(lanes.active, [&](unsigned lane) {
    lowest =
        std::min(lowest, static_cast<int64_t>((lanes.address[lane] + Room / 2) % Room - Room / 2));
  });
  return lowest;
}

// Outermost first. Loops over variables of one name are told apart by their lines.
std::vector<std::string> namesOfLoops(llvm::ArrayRef<size_t> indices, const Kernel &kernel) {
  std::vector<std::string> names;
  for (const size_t index : indices) {
    const Loop &loop = kernel.loops[index];
    const std::string line = "line " + std::to_string(loop.location.line);
    if (!loop.variable) {
      names.push_back(line);
      continue;
    }
    const std::string &name = loop.variable->name;
    const auto namesakes = llvm::count_if(indices, [&](size_t other) {
      const auto &variable = kernel.loops[other].variable;
      return variable && variable->name == name;
    });
    names.push_back(namesakes > 1 ? fmt::format("{} at {}", name, line) : name);
  }
  return names;
}

// The typical request comes first. With `bound`, a few warps' requests in a few iterations follow.
void addDrawings(const SourceAccess &source, const LaunchView &view, const Gpu &gpu,
                 const BoundKernel *bound, AccessResult &result) {
  const Access access = accessAsRun(source, view);
  if (source.total.example.active == 0 || access.tile() != nullptr)
    return;
  // Most requests of an access look alike, so each drawing is kept once.
  const RequestRules rules(gpu, view.launch.preferences);
  const auto indexOf = [&](const LaneAddresses &lanes) {
    Drawing drawn = drawLanes(access, lanes, source.total.cost, rules);
    const size_t index = llvm::find(result.drawings, drawn) - result.drawings.begin();
    if (index == result.drawings.size())
      result.drawings.push_back(std::move(drawn));
    return index;
  };
  indexOf(source.total.example);
  if (bound == nullptr)
    return;
  result.loopNames = namesOfLoops(bound->accesses[source.copies[0]].loops, view.kernel);
  std::vector<DrawnWarp> &warps = result.warps.emplace();
  for (const SampleWarp &warp : sampleRequests(*bound, source, OuterLoops::Sampled)) {
    warps.push_back({warp.block, warp.number});
    for (const SampleRequest &request : warp.requests)
      if (request.iterations.size() == result.loopNames.size())
        warps.back().requests.push_back({request.iterations, request.copy, indexOf(request.lanes),
                                         lowestOffsetOf(request.lanes)});
  }
}

AccessResult outlineOf(const SourceAccess &source, const Kernel &kernel) {
  const Access &access = kernel.accesses[source.copies[0]];
  const AccessPrediction &total = source.total;
  AccessResult result{.location = access.location,
                      .inlined = access.inlined,
                      .instruction = access.instruction,
                      .isTile = access.tile() != nullptr,
                      .object = access.objectName(),
                      .copies = source.copies.size(),
                      .basis = total.basis,
                      .reason = textOf(total.reasons, kernel),
                      .wantedContents = {total.wantedContents.begin(), total.wantedContents.end()}};
  if (access.isDescribed()) {
    result.space = access.space;
    result.operation = access.isAtomic() ? Operation::Atomic : access.operation;
    result.bytes = access.bytes;
  }
  return result;
}

std::vector<AccessResult> accessesOf(const LaunchView &view, const Analysis &analysis,
                                     Detail detail) {
  const Gpu &gpu = analysis.gpu;
  std::vector<AccessResult> results;
  for (const SourceAccess &source : view.prediction.accesses)
    if (detail >= Detail::Figures || source.total.basis == Basis::Unknown)
      results.push_back(outlineOf(source, view.kernel));
  if (detail == Detail::Findings)
    return results;
  describeAccesses(view, results);
  const auto bound = detail >= Detail::Requests
                         ? std::make_unique<const BoundKernel>(view.kernel, view.launch, gpu,
                                                               LoadHints{analysis.loadHint})
                         : nullptr;
  for (auto [source, result] : llvm::zip(view.prediction.accesses, results)) {
    if (source.total.basis != Basis::Unknown)
      addFigures(view.kernel.accesses[source.copies[0]], source.total, view.prediction.caches.basis,
                 gpu, result);
    if (detail >= Detail::Drawings) {
      result.explanation = explanationOf(source, view, gpu);
      addDrawings(source, view, gpu, bound.get(), result);
    }
    if (detail >= Detail::Levels)
      result.levels = levelsOf(source, view, gpu);
  }
  return results;
}

PathsResult pathsOf(const PathComparison &array, const Kernel &kernel, const Gpu &gpu) {
  PathsResult paths{.object = kernel.accesses[array.access].objectName(), .accesses = array.loads};
  for (const auto &[hint, isCurrent, loads, duration] : array.choices)
    paths.choices.push_back({.path = std::string(nameOfPath(hint, gpu)),
                             .isAsWritten = isCurrent,
                             .bytesMoved = round(loads.cost.bytesMoved),
                             .bytesPerRequest = inThousandths(
                                 loads.cost.bytesMoved / std::max(1.0, loads.cost.instructions)),
                             .hitRate = inThousandths(loads.l1HitRate().value_or(0)),
                             .l2Transactions = round(loads.traffic.l2Transactions()),
                             .nanoseconds = round(duration.nanoseconds)});
  return paths;
}

TimeAccount accountOf(const CachePrediction &caches, const Gpu &gpu) {
  TimeAccount account{efficiencyOf(caches.demand, caches.duration, gpu), caches.duration.busy,
                      caches.occupancy.limit};
  Efficiency &figures = account.efficiency;
  figures.floorNanoseconds = round(figures.floorNanoseconds);
  for (double *figure : {&figures.activeLanes, &figures.dramBytesRate, &figures.peakDramBytesRate,
                         &figures.operationsRate, &figures.peakOperationsRate})
    *figure = inThousandths(*figure);
  for (double &nanoseconds : account.partNanoseconds)
    nanoseconds = round(nanoseconds);
  return account;
}

std::vector<CountedSpan> spansOf(const AnalyzedLaunch &analyzed, const Analysis &analysis) {
  if (analysis.workload == nullptr || analyzed.launch.run.isApart)
    return {};
  std::vector<CountedSpan> spans;
  for (const auto &[index, count] : analyzed.countsBySite) {
    const LaunchSite &site = analysis.workload->sites[index];
    // A recording keeps only when a launch first ran.
    const std::optional<RunSpan> span =
        site.isRecorded ? RunSpan{.first = site.firstTurn, .last = site.firstTurn} : site.span;
    if (!span || site.program != analyzed.launch.program)
      return {};
    spans.push_back({*span, count});
  }
  return spans;
}

LaunchResult launchOf(const AnalyzedLaunch &analyzed, const Analysis &analysis, Detail detail) {
  const LaunchView view = analysis.view(analyzed);
  const Gpu &gpu = analysis.gpu;
  const Launch &launch = view.launch;
  const CachePrediction &caches = view.prediction.caches;
  LaunchResult result{.facts = factsOf(view),
                      .spelling =
                          view.kernel.spelling != view.kernel.name ? view.kernel.spelling : "",
                      .gpu = gpu.name,
                      .standing = gpu.standing,
                      .computeCapability = gpu.computeCapability,
                      .program = launch.program.empty() ? "" : shortPath(launch.program),
                      .isRecorded = launch.isRecorded,
                      .openInputs = launch.openInputs,
                      .accesses = accessesOf(view, analysis, detail),
                      .nanoseconds = round(caches.duration.nanoseconds),
                      .bottleneck = caches.duration.bottleneck(),
                      .account = accountOf(caches, gpu),
                      .basis = caches.basis,
                      .blocksPerSm = caches.occupancy.blocksPerSm,
                      .waves = std::stod(fmt::format("{:.4g}", caches.occupancy.waves)),
                      .l1Bytes = caches.occupancy.l1Bytes,
                      .registers = RegisterUse{caches.occupancy.registersPerThread,
                                               view.kernel.spillBytes, !view.kernel.registers}};
  if (launch.isReached() && !launch.run.isApart)
    result.programNanoseconds =
        static_cast<double>(launch.count.value_or(1)) * round(analyzed.nanosecondsInRun);
  if (!launch.count || !launch.run.whyUncounted.cause.empty())
    result.whyUncounted = launch.run.whyUncounted;
  result.spans = spansOf(analyzed, analysis);
  result.isInGraph = launch.run.isInGraph;
  result.isLaterIteration = launch.run.isLaterIteration;
  if (detail >= Detail::Figures)
    result.caches =
        cacheFiguresOf(view.prediction.totalThroughL1(view.kernel), view.prediction.metrics);
  for (const PathComparison &array : view.paths)
    result.paths.push_back(pathsOf(array, view.kernel, gpu));
  for (const Finding &finding : view.findings)
    result.findings.push_back(diagnosticOf(finding, view, gpu));
  for (const auto &[finding, fix] : analyzed.fixes)
    result.findings[finding].fix = fix;
  return result;
}

// Transfers come first, as they do in a report.
void addRun(const Analysis &analysis, FileResult &result) {
  const Gpu &gpu = analysis.gpu;
  result.areCallsKnown = analysis.areCallsKnown;
  result.filesOfRun = analysis.filesOfRun;
  if (analysis.workload != nullptr && analysis.areCallsKnown)
    result.checks.assign(analysis.workload->checks.begin(), analysis.workload->checks.end());
  for (auto [order, call] : analysis.calls) {
    call.program = call.program.empty() ? "" : shortPath(call.program);
    result.calls.push_back(
        {call, gpu.name, order, round(nanosecondsOf(call, gpu)),
         analysis.workload != nullptr ? analysis.workload->calls[order].span : std::nullopt});
  }
  // Only a launch that is repeated shows the host's pace. It goes by the time with cold caches,
  // which every command has.
  for (const LaunchView &view : analysis.views())
    if (const Launch &launch = view.launch;
        analysis.areCallsKnown && launch.count > 1 && !launch.run.isApart)
      if (const double gap = gapAfter(view.prediction.caches.duration.nanoseconds, launch, gpu);
          gap > 0)
        result.calls.push_back({{.kind = CallKind::Launching,
                                 .site = launch.site,
                                 .name = view.kernel.name,
                                 .program = launch.program.empty() ? "" : shortPath(launch.program),
                                 .count = launch.count},
                                gpu.name,
                                std::nullopt,
                                round(gap * static_cast<double>(launch.count.value_or(1)))});
  // As a saved report has them.
  std::vector<CallResult> others;
  for (CallResult &made : std::exchange(result.calls, {}))
    (isTransfer(made.call.kind) ? result.calls : others).push_back(std::move(made));
  llvm::append_range(result.calls, others);
  for (const RunFinding &finding : analysis.runFindings)
    result.findings.push_back(diagnosticOf(finding, gpu));
}

void addNew(std::vector<Problem> &problems, const std::vector<Problem> &more) {
  const std::set<Problem> known(problems.begin(), problems.end());
  llvm::copy_if(more, std::back_inserter(problems),
                [&](const Problem &problem) { return !known.contains(problem); });
}

std::set<unsigned> linesWithAccesses(const Analysis &analysis) {
  std::set<unsigned> lines;
  for (const Kernel &kernel : analysis.kernels)
    for (const Access &access : kernel.accesses)
      for (const Location &place : access.allPlaces())
        if (!lines.contains(place.line) &&
            (isPtxFile(analysis.file) || isSameFile(place.file, analysis.file)))
          lines.insert(place.line);
  return lines;
}

} // namespace

LaunchFacts factsOf(const LaunchView &view) {
  const Launch &launch = view.launch;
  LaunchFacts facts{.kernel = view.kernel.name,
                    .definition = view.kernel.location,
                    .site = launch.site,
                    .count = launch.count,
                    .grid = launch.grid,
                    .block = launch.block,
                    .cluster = launch.cluster,
                    .dynamicSharedBytes = launch.dynamicSharedBytes,
                    .assumptions = launch.assumptions};
  for (const auto [parameter, argument] : llvm::zip(view.kernel.parameters, launch.arguments))
    if (argument.matters && !parameter.isPointer && !argument.allocation)
      facts.arguments[parameter.name] = toString(constant(argument.bits, parameter.type));
  return facts;
}

FileResult resultOf(const std::vector<Analysis> &analyses, Detail detail) {
  FileResult result{.file = analyses.front().file, .inputs = analyses.front().inputs};
  for (const Analysis &analysis : analyses) {
    result.gpus.push_back(analysis.gpu.name);
    addNew(result.leftOut.errors, analysis.leftOut.errors);
    addNew(result.leftOut.hostErrors, analysis.leftOut.hostErrors);
    addNew(result.leftOut.notes, analysis.leftOut.notes);
    result.leftOut.uninstantiated = analysis.leftOut.uninstantiated;
    result.inputs.userFiles.insert(analysis.inputs.userFiles.begin(),
                                   analysis.inputs.userFiles.end());
    result.inputs.namesMatched.insert(analysis.inputs.namesMatched.begin(),
                                      analysis.inputs.namesMatched.end());
    for (const Kernel &kernel : analysis.kernels)
      if (kernel.name.ends_with('>'))
        result.instantiated.insert(kernel.location);
    for (const AnalyzedLaunch &launch : analysis.launches)
      result.launches.push_back(launchOf(launch, analysis, detail));
    addRun(analysis, result);
  }
  result.status = result.leftOut.statusWith(result.launches.size());
  if (result.launches.empty() && detail == Detail::Levels)
    result.linesWithAccesses = linesWithAccesses(analyses.front());
  return result;
}

} // namespace warplint
