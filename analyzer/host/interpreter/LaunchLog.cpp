#include "analyzer/host/interpreter/LaunchLog.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/GlobalValue.h>

#include <ranges>

namespace warplint::host {
namespace {

// A loop gives a launch for each shape of block. One grid stands for the others with that block.
constexpr size_t MostShapes = 64;
constexpr size_t MostSites = 20'000;

bool isRepeatOf(const LaunchEvent &first, const LaunchEvent &later) {
  const auto factsOf = [](const CallSite &site) {
    return std::tie(site.call.kind, site.call.redundancy, site.bytes, site.visitors);
  };
  return first.calls == later.calls && first.path == later.path && first.times && later.times &&
         first.site.identity == later.site.identity && first.site.grid == later.site.grid &&
         first.site.block == later.site.block && first.site.arguments == later.site.arguments &&
         (first.call && later.call ? factsOf(*first.call) == factsOf(*later.call)
                                   : !first.call && !later.call);
}

// Each condition costs at every choice of a size. Of a long way, those on the launch's own values
// matter, which are mostly checked at the start or just before it.
std::vector<Expr> tellingConditions(LaunchEvent &event) {
  constexpr size_t AlwaysKept = 16;
  constexpr size_t LookedAt = 128;
  std::vector<Expr> values;
  forEachValue(event.site, [&](Expr &value) { values.push_back(value); });
  const std::vector<Expr> unknowns = nodesOf(values, Op::Parameter);
  const auto isOwn = [&](const Expr &unknown) { return llvm::is_contained(unknowns, unknown); };
  std::vector<Expr> conditions;
  for (const auto [index, step] : llvm::enumerate(event.path))
    if (const size_t left = event.path.size() - index;
        left <= AlwaysKept || (!unknowns.empty() && std::min(index, left) < LookedAt &&
                               llvm::any_of(nodesOf(step.condition, Op::Parameter), isOwn)))
      conditions.push_back(step.condition);
  return conditions;
}

void noteRepeats(ContentsSite &first, const ContentsSite &latest) {
  for (const LayerSite &layer : latest.layers)
    first.laterVisitors.insert(layer.visitors.begin(), layer.visitors.end());
  const auto byHost =
      std::views::filter([](const LayerSite &layer) { return layer.visitors.empty(); });
  if (!std::ranges::equal(first.layers | byHost, latest.layers | byHost))
    first.doubt = {Why::DataChangesBetweenLaunches};
}

// A size may be guessed where evaluation stopped short, but data may not.
void dropWhatWasNotFollowed(LayerSite &layer, const std::vector<Unknown> &unknowns,
                            Machine &machine) {
  const auto isLost = [&](const Expr &value) {
    return llvm::any_of(nodesOf(value, Op::Parameter), [&](const Expr &leaf) {
      const Unknown &unknown = unknowns[leaf.index()];
      return !unknown.cause.empty() || !(unknown.isVariable || unknown.likely);
    });
  };
  const std::optional<size_t> target = layer.target();
  const bool isOfPointers = target && machine[*target].isAllocationForKernels();
  if (layer.formula &&
      (isLost(*layer.formula) || (layer.formula->dependsOn(source::Allocation) && !isOfPointers)))
    layer.formula.reset();
  if (isLost(layer.isWritten) || layer.isWritten.dependsOn(source::Allocation))
    layer = LayerSite::unknown(layer.window);
}

// Two files may each have a variable of one name, and a kernel has that of its own file. Another
// file's is the same one only if that file merely declares it.
void addVariable(LaunchSite &site, const llvm::GlobalVariable &variable, const Program &program,
                 ContentsSite contents) {
  const auto definesIt = [&](const Unit *unit) {
    const llvm::GlobalVariable *own = unit->module->getNamedGlobal(variable.getName());
    return unit->facts->file == site.file && own != nullptr && own != &variable &&
           !own->isDeclaration();
  };
  if (!variable.isDeclaration() && llvm::any_of(program.units(), definesIt))
    return;
  const auto [entry, isNew] = site.variables.try_emplace(llvm::demangle(variable.getName()));
  entry->second = isNew && !contents.layers.empty() ? std::move(contents)
                                                    : ContentsSite{{LayerSite::unknown()}};
}

// A kernel that is passed the address of a variable may find there what any other wrote by its
// name.
ContentsSite afterAnyKernel(ContentsSite contents) {
  for (LayerSite &layer : contents.layers)
    if (!layer.visitors.empty())
      layer.visitors = {Visitor()};
  if (!contents.laterVisitors.empty())
    contents.laterVisitors = {Visitor()};
  return contents;
}

} // namespace

void LaunchLog::add(LaunchEvent event) {
  if (event.call) {
    const CallKind kind = event.call->call.kind;
    readbacks += kind == CallKind::ToHost || kind == CallKind::Wait ? 1 : 0;
  } else {
    ++events;
  }
  const bool isNode = capture && capture->depth == held.size();
  if (!capture && (event.call ? !wantsCalls || isWanted : isWanted && !isWanted(event.place)))
    return;
  if (held.empty() && !isNode)
    return event.call ? recordCall(event, *event.call) : record(std::move(event));
  // A long loop would else hold one event for each of its iterations.
  std::vector<LaunchEvent> &earlier = isNode ? capture->nodes : held.back().events;
  const auto same =
      llvm::find_if(earlier, [&](const LaunchEvent &other) { return isRepeatOf(other, event); });
  if (same != earlier.end()) {
    same->times =
        same->times.value_or(constant(0, Int64)) + event.times.value_or(constant(0, Int64));
    return;
  }
  newEvents += !event.call && llvm::none_of(earlier,
                                            [&](const LaunchEvent &other) {
                                              return other.calls == event.calls;
                                            })
                   ? 1
                   : 0;
  earlier.push_back(std::move(event));
}

std::vector<LaunchEvent> LaunchLog::endCapture() {
  return std::exchange(capture, {}).value_or(Capture()).nodes;
}

std::vector<LaunchEvent> LaunchLog::release() {
  std::vector<LaunchEvent> released = std::move(held.back().events);
  newEvents = held.back().newsBefore;
  held.pop_back();
  if (capture)
    capture->depth = std::min(capture->depth, held.size());
  return released;
}

// Where only some places are wanted, what comes between them is not seen.
void LaunchLog::addStep(std::optional<RunSpan> &span) {
  if (!isWanted)
    span = {entryName, span ? span->first : steps + 1, ++steps};
}

void LaunchLog::record(LaunchEvent event) {
  LaunchSite &met = event.site;
  met.run.followsLaunch = std::exchange(wasLaunchLast, true);
  met.firstTurn = ++turns;
  if (event.isOfLaterIterations || !event.times || !event.times->is(1))
    met.secondTurn = turns;
  if (const std::optional<size_t> wait = std::exchange(lastWait, {}))
    calls[*wait].call.precedesLaunch = true;
  std::vector<size_t> &known = sitesByKey[{event.calls, met.identity}];
  const auto hasBlock = [&](size_t index) { return sites[index].block == met.block; };
  auto same = llvm::find_if(
      known, [&](size_t index) { return hasBlock(index) && sites[index].grid == met.grid; });
  const bool isFull =
      known.size() >= MostShapes || llvm::any_of(known, hasBlock) || event.isOfLaterIterations;
  if (same == known.end() && isFull && !known.empty()) {
    const auto last = llvm::find_if(llvm::reverse(known), hasBlock);
    same = (last != known.rend() ? last.base() : known.end()) - 1;
  }
  if (same != known.end()) {
    LaunchSite &site = sites[*same];
    site.secondTurn = site.secondTurn.value_or(turns);
    site.shapeVaries |=
        site.grid != met.grid || site.block != met.block || site.sharedBytes != met.sharedBytes;
    for (const auto [index, first, later] : llvm::enumerate(site.arguments, met.arguments)) {
      if (!isSameArgument(first, later))
        site.varyingArguments.insert(index);
      site.buffersVary |= nodesOf(first, Op::Allocation) != nodesOf(later, Op::Allocation);
    }
    memories[*same].latest = std::move(event.memory);
    site.run.endsOnResults |= met.run.endsOnResults;
    site.run.loop = event.isOfLaterIterations ? met.run.loop : site.run.loop;
    site.run.whyUncounted =
        site.run.whyUncounted.cause.empty() ? met.run.whyUncounted : site.run.whyUncounted;
    addStep(site.span);
    addIteration(site, event);
    return addCount(site.count, event);
  }
  if (sites.size() >= MostSites)
    return;
  met.conditions = tellingConditions(event);
  met.count = constant(0, Int64);
  addStep(met.span);
  addCount(met.count, event);
  reached.insert(places.emplace_back(event.place));
  known.push_back(sites.size());
  sites.push_back(std::move(met));
  memories.push_back({std::move(event.memory)});
  ++newEvents;
}

void LaunchLog::recordCall(const LaunchEvent &event, const CallSite &met) {
  constexpr size_t KeptConditions = 16;
  const CallKind kind = met.call.kind;
  const Key key = {event.calls, std::string(nameOf(kind)) +
                                    (met.call.isPageable ? " pageable " : " ") + met.call.name};
  if (calls.size() >= MostSites && !callsByKey.contains(key))
    return;
  const auto [entry, isNew] = callsByKey.try_emplace(key, calls.size());
  if (isNew) {
    calls.emplace_back(met).count = constant(0, Int64);
    meetings.push_back(0);
    for (const PathCondition::Step &step : llvm::ArrayRef(event.path).take_back(KeptConditions))
      calls.back().conditions.push_back(step.condition);
  }
  CallSite &site = calls[entry->second];
  addStep(site.span);
  site.call.loop = event.isOfLaterIterations ? met.call.loop : site.call.loop;
  addCount(site.count, event);
  if (std::optional<Expr> extra = site.extraBytes; met.bytes != site.bytes) {
    addCount(extra, event, met.bytes - site.bytes);
    site.extraBytes = extra.value_or(site.extraBytes);
    site.call.isAssumed |= !extra;
  }
  // The first of a loop's copies is needed, so it is the later ones that must agree.
  const bool agrees = ++meetings[entry->second] <= 2 || site.call.redundancy == met.call.redundancy;
  site.call.redundancy = agrees ? met.call.redundancy : Redundancy::None;
  site.visitors.insert(met.visitors.begin(), met.visitors.end());
  if (std::optional<Expr> all = site.bufferBytes;
      std::exchange(site.buffer, met.buffer) != met.buffer) {
    addCount(all, event, met.bufferBytes);
    site.bufferBytes = all.value_or(site.bufferBytes);
  }
  site.call.heldBytes = std::max(site.call.heldBytes, met.call.heldBytes);
  wasLaunchLast &= kind == CallKind::Wait;
  if (const std::optional<size_t> wait = std::exchange(lastWait, {});
      wait && isTransfer(kind) && !met.call.isQueued)
    calls[*wait].call.precedesLaunch = true;
  if (kind == CallKind::Wait)
    lastWait = entry->second;
}

void LaunchLog::addContents(const Program &program, Machine &machine,
                            const std::vector<Unknown> &unknowns, Rewriter &renumber) {
  // The host may first set a variable between two runs of a site.
  for (auto &[first, latest] : memories)
    for (const ObjectId object : llvm::make_first_range(latest))
      first.try_emplace(object);
  for (const auto [site, snapshots] : llvm::zip_equal(sites, memories))
    for (const auto &[object, cells] : snapshots.first) {
      const HostObject &described = machine[object];
      if (described.kind == HostObject::Kind::Foreign)
        continue;
      ContentsSite contents = describeContents(machine, object, cells);
      contents.mayBeKept = described.mayBeKept;
      if (const auto latest = snapshots.latest.find(object); !snapshots.latest.empty())
        noteRepeats(contents, latest != snapshots.latest.end()
                                  ? describeContents(machine, object, latest->second)
                                  : ContentsSite());
      for (LayerSite &layer : contents.layers) {
        dropWhatWasNotFollowed(layer, unknowns, machine);
        layer.forEachValue([&](Expr &value) { value = renumber(value); });
      }
      const Expr start = Value::pointer(object).expr();
      const auto *variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(described.global);
      const bool isSymbol = variable != nullptr && described.kind == HostObject::Kind::Unified;
      if (isSymbol)
        addVariable(site, *variable, program, contents);
      if (!contents.layers.empty() &&
          (!isSymbol || llvm::is_contained(nodesOf(site.arguments, Op::Allocation), start)))
        site.contents[renumber(start).index()] =
            isSymbol ? afterAnyKernel(std::move(contents)) : std::move(contents);
    }
}

void LaunchLog::finish(const Program &program, Machine &machine,
                       const std::vector<Unknown> &unknowns, Workload &workload) {
  Rewriter renumber([&](const Expr &node, Rewriter &rewrite) -> std::optional<Expr> {
    const auto rewriteIfSet = [&](std::optional<Expr> &value) {
      value = value ? std::optional(rewrite(*value)) : value;
    };
    if (node.op() == Op::Parameter) {
      Unknown unknown = unknowns[node.index()];
      rewriteIfSet(unknown.likely);
      return workload.addUnknown(std::move(unknown));
    }
    if (node.op() != Op::Allocation)
      return std::nullopt;
    const HostObject &object = machine[node.index()];
    HostAllocation allocation{object.bytes, object.kind == HostObject::Kind::Foreign,
                              object.texture, object.tensorMaps};
    allocation.isPinned = object.isPinned;
    rewriteIfSet(allocation.bytes);
    if (allocation.texture)
      allocation.texture = allocation.texture->converted(rewrite, rewrite);
    for (auto &[offset, map] : allocation.tensorMaps)
      map = map.converted(rewrite, rewrite);
    return workload.addAllocation(std::move(allocation));
  });
  addContents(program, machine, unknowns, renumber);
  for (LaunchSite &site : sites) {
    forEachValue(site, [&](Expr &value) { value = renumber(value); });
    site.count = site.count ? std::optional(renumber(*site.count)) : std::nullopt;
    workload.sites.push_back(std::move(site));
  }
  for (CallSite &site : calls) {
    for (Expr *value : {&site.bytes, &site.extraBytes, &site.bufferBytes})
      *value = renumber(*value);
    for (Expr &condition : site.conditions)
      condition = renumber(condition);
    if (std::optional<Expr> &count = site.count)
      count = renumber(*count);
    workload.calls.push_back(std::move(site));
  }
  workload.checks.merge(checks);
}

} // namespace warplint::host
