#include "analyzer/driver/steps/Steps.h"

#include "analyzer/recording/RecordedSites.h"
#include "analyzer/support/Figures.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace warplint {
namespace {

// An edit may change a kernel's parameters, so the whole signature only decides among overloads.
class KernelFinder {
public:
  explicit KernelFinder(const Inventory &inventory) : inventory(inventory) {}

  const std::vector<size_t> &operator()(const std::string &recorded) {
    const auto [entry, isNew] = found.try_emplace(recorded);
    return isNew ? entry->second = find(recorded) : entry->second;
  }

private:
  std::vector<size_t> find(const std::string &recorded) const {
    std::vector<size_t> named;
    std::optional<std::string> name; // a library's long names are slow to compare
    for (const auto [index, parsed] : llvm::enumerate(inventory.kernels)) {
      const llvm::StringRef qualified = llvm::StringRef(parsed.kernel.spelling).split('<').first;
      if (!llvm::StringRef(recorded).contains(qualified.substr(qualified.rfind(':') + 1)))
        continue;
      if (llvm::demangle(parsed.symbol) == recorded)
        return {index};
      name = name ? name : comparableName(recorded);
      if (name == comparableName(parsed.symbol) ||
          namesKernel(*name, comparableName(parsed.kernel.spelling)))
        named.push_back(index);
    }
    return named;
  }

  const Inventory &inventory;
  std::map<std::string, std::vector<size_t>> found;
};

std::set<Visitor> visitorsFor(const RecordedVisitor &skipped, const Inventory &inventory,
                              KernelFinder &findKernels) {
  std::set<Visitor> visitors;
  for (const size_t index : findKernels(skipped.kernel)) {
    const ParsedKernel &parsed = inventory.kernels[index];
    for (const auto [position, parameter] : llvm::enumerate(parsed.kernel.parameters))
      if (skipped.argument == parameter.argument + 1 && skipped.offset == parameter.offset)
        visitors.insert({parsed.identity, position});
    if (!skipped.argument)
      visitors.insert({parsed.identity});
  }
  return visitors.empty() ? std::set{Visitor()} : visitors; // an unknown kernel may write anything
}

// Of those whose kernel may have to be run; or else the first launch.
const RecordedLaunch *lastReaderOfSkippedResults(const Recording &recording,
                                                 const Inventory &inventory,
                                                 KernelFinder &findKernels) {
  const auto isAfterSkipped = [](const RecordedContents &contents) {
    return !contents.skipped.empty();
  };
  for (const RecordedLaunch &launch : llvm::reverse(recording.launches))
    if (llvm::any_of(launch.contents, isAfterSkipped) &&
        llvm::any_of(findKernels(launch.kernel), [&](size_t index) {
          return inventory.kernels[index].kernel.mayNeedExecution();
        }))
      return &launch;
  return recording.launches.data();
}

// A recording has no places. The likeliest is where the source has a launch most like it.
const LaunchSite &likeliestOf(const std::vector<const LaunchSite *> &sources,
                              const LaunchSite &site) {
  return **std::ranges::max_element(sources, {}, [&](const LaunchSite *source) {
    size_t equalArguments = 0;
    for (const auto [left, right] : llvm::zip(source->arguments, site.arguments))
      equalArguments += left == right ? 1 : 0;
    return std::tuple(!source->count || !source->count->is(0), source->block == site.block,
                      source->grid == site.grid, equalArguments);
  });
}

// The numbers that all launches in the source pass, in each of their runs.
std::map<size_t, Expr> fixedArgumentsOf(const std::vector<const LaunchSite *> &sources) {
  std::map<size_t, Expr> fixed;
  for (const auto [index, value] : llvm::enumerate(sources[0]->arguments))
    if (value.isConstant() && llvm::all_of(sources, [&](const LaunchSite *source) {
          return source->arguments[index] == value && !source->varyingArguments.contains(index) &&
                 !source->presumesNoArguments;
        }))
      fixed.emplace(index, value);
  return fixed;
}

// A recording counts the repeats of a launch, and does not say when they come. The source may show
// that the first runs of the next kernels come before them.
void postponeRepeats(const std::map<size_t, std::vector<const LaunchSite *>> &sourcesOf,
                     std::vector<LaunchSite> &recorded) {
  std::set<size_t> kernels;
  std::vector<const LaunchSite *> sources; // of each that is its kernel's first launch, if clear
  for (const LaunchSite &site : recorded) {
    const std::vector<const LaunchSite *> &all = sourcesOf.at(site.kernel);
    sources.push_back(
        kernels.insert(site.kernel).second && all.size() == 1 && all[0]->span ? all[0] : nullptr);
  }
  for (size_t own = 0; own < recorded.size(); ++own)
    for (size_t next = own + 1;
         recorded[own].secondTurn && sources[own] != nullptr && next < recorded.size() &&
         sources[next] != nullptr && sources[next]->firstTurn < sources[own]->secondTurn;
         ++next)
      recorded[own].secondTurn = recorded[next].firstTurn;
}

bool isSettled(LaunchSite source) {
  bool isOpen = false;
  forEachValue(source, [&](Expr &value) { isOpen |= value.dependsOn(source::Parameter); });
  return !isOpen;
}

void addCaveat(LaunchSite &site, const std::string &caveat) {
  site.caveat += (site.caveat.empty() ? "" : "; ") + caveat;
}

// "block 128, and app.workload has 256", if no launch in the source can have the recorded shape.
std::optional<std::string> shapeDifference(const std::vector<const LaunchSite *> &sources,
                                           const LaunchSite &site, const Recording &recording) {
  const auto sizeOf = [](const Shape &shape) {
    return Dim3{shape[0].bits(), shape[1].bits(), shape[2].bits()};
  };
  for (const auto &[name, shape] :
       {std::pair("block", &LaunchSite::block), std::pair("grid", &LaunchSite::grid)}) {
    const auto differs = [&](const LaunchSite *source) {
      return source->caveat.empty() && !source->shapeVaries && !source->presumesNoArguments &&
             llvm::all_of(source->*shape, std::mem_fn(&Expr::isConstant)) &&
             sizeOf(source->*shape) != sizeOf(site.*shape);
    };
    if (llvm::all_of(sources, differs))
      return fmt::format("{} {}, and {} has {}", name,
                         dimensions(sizeOf(likeliestOf(sources, site).*shape)), recording.path,
                         dimensions(sizeOf(site.*shape)));
  }
  return std::nullopt;
}

void completeFrom(LaunchSite source, const RecordedLaunch &launch, LaunchSite &site) {
  site.identity = source.identity;
  site.file = source.file;
  site.kernel = source.kernel;
  site.location = source.location;
  site.run = {source.run.loop, source.run.outermostLoop, source.run.isInGraph};
  site.variables.merge(source.variables);
  // With neither a count nor an input that would settle it, the way there was not followed.
  if (launch.followsSkippedResults && !source.count && source.run.whyUncounted.name.empty())
    site.run.whyUncounted.cause =
        "the recording ran no kernel, and a loop may have ended on what they left";
  source.conditions.clear();
  if (launch.followsSkippedResults && !isSettled(source))
    addCaveat(site, "it does not depend on the results of earlier kernels, which were not run");
}

// The source knows better how often a kernel runs if the user has given a count, or if a loop has
// ended on results that a recording without a GPU did not have. Returns whether it does.
bool adoptCounts(const std::vector<const LaunchSite *> &sources, const Recording &recording,
                 const std::vector<LaunchSite *> &recorded) {
  const bool wereKernelsSkipped = recording.run && !recording.run->gpu.empty();
  const auto open = llvm::find_if(sources, [&](const LaunchSite *source) {
    return wereKernelsSkipped && source->run.endsOnResults;
  });
  if (open == sources.end() &&
      llvm::none_of(sources, [](const LaunchSite *source) { return source->run.isCountGiven; }))
    return false;
  const auto sumOf = [](const auto &sites) {
    std::optional<uint64_t> sum = 0;
    for (const LaunchSite *site : sites)
      if (!site->run.isApart)
        sum = sum && site->count && site->count->isConstant()
                  ? std::optional(*sum + site->count->bits())
                  : std::nullopt;
    return sum;
  };
  std::optional<uint64_t> left = sumOf(sources);
  uint64_t recordedLeft = sumOf(recorded).value_or(recorded.size());
  for (LaunchSite *site : recorded) {
    const uint64_t own = site->count ? site->count->bits() : 1;
    site->count.reset();
    if (!left) {
      site->run.whyUncounted =
          open != sources.end()
              ? (*open)->run.whyUncounted
              : OpenInput{
                    "",
                    "a count was given, but the source does not say how often the host gets there"};
      continue;
    }
    // Each keeps its share.
    const auto count =
        static_cast<uint64_t>(std::round(static_cast<double>(*left) * static_cast<double>(own) /
                                         static_cast<double>(std::max<uint64_t>(1, recordedLeft))));
    site->count = constant(count, Int64);
    *left -= count;
    recordedLeft -= own;
  }
  return true;
}

// Kernels of Thrust and CUB that the sources do not instantiate are listed as unpriced.
void adoptCalls(const Recording &recording, const std::set<std::string> &knownKernels,
                bool keepsOwn, Workload &workload) {
  if (recording.calls && !keepsOwn) {
    std::erase_if(workload.calls, [](const CallSite &site) {
      return site.call.kind == CallKind::Unpriced ? site.call.isUsersOwn
                                                  : site.call.kind != CallKind::Migration;
    });
    for (const auto &[kind, isPageable, count, bytes] : *recording.calls)
      workload.calls.push_back({.call = {.kind = kind, .isPageable = isPageable},
                                .extraBytes = constant(bytes, Int64),
                                .count = constant(count, Int64)});
  }
  std::map<std::string, uint64_t> others;
  for (const RecordedLaunch &launch : recording.launches)
    if (const llvm::StringRef kernel = launch.kernel;
        !knownKernels.contains(launch.kernel) &&
        (kernel.contains("cub::") || kernel.contains("thrust::"))) {
      const llvm::StringRef qualified =
          kernel.take_until([](char letter) { return letter == '<' || letter == '('; });
      others[qualified.substr(qualified.rfind(':') + 1).str()] += launch.count;
    }
  std::erase_if(workload.calls,
                [&](const CallSite &site) { return others.contains(site.call.name); });
  for (const auto &[name, count] : others)
    workload.calls.push_back(
        {.call = {.kind = CallKind::Unpriced, .name = name}, .count = constant(count, Int64)});
}

bool isOfProgram(const Recording &recording, const HostProgram &program) {
  std::set<std::string> kernels;
  for (const HostModule &module : program.modules)
    for (const KernelSignature &kernel : llvm::make_second_range(module.kernels))
      kernels.insert(llvm::demangle(llvm::StringRef(kernel.identity).split(' ').first));
  return llvm::any_of(recording.launches, [&](const RecordedLaunch &launch) {
    return kernels.contains(launch.kernel);
  });
}

} // namespace

void adoptRecording(const Recording &recording, const HostProgram &program,
                    const Inventory &inventory, Workload &workload, Analysis &analysis) {
  const std::vector<LaunchSite> sources = std::exchange(workload.sites, {});
  std::map<size_t, std::vector<const LaunchSite *>> sourcesOf;
  for (const LaunchSite &site : sources)
    sourcesOf[site.kernel].push_back(&site);
  KernelFinder findKernels(inventory);
  SiteMaker maker(recording, workload, [&](const RecordedVisitor &skipped) {
    return visitorsFor(skipped, inventory, findKernels);
  });
  const RecordedLaunch *lastReader = lastReaderOfSkippedResults(recording, inventory, findKernels);
  std::set<size_t> launched;
  std::set<size_t> stale;
  std::map<size_t, std::string> mismatches;
  for (const RecordedLaunch &launch : recording.launches)
    for (const size_t index : findKernels(launch.kernel)) {
      analysis.inputs.recordedKernels.insert(launch.kernel);
      if (!sourcesOf.contains(index))
        continue;
      const Kernel &kernel = inventory.kernels[index].kernel;
      if (std::optional<std::string> why = maker.mismatch(launch, kernel)) {
        mismatches.emplace(index, *std::move(why));
        continue;
      }
      LaunchSite site =
          maker.siteOf(launch, kernel, fixedArgumentsOf(sourcesOf[index]), &launch < lastReader);
      site.firstTurn = &launch - recording.launches.data();
      if (launch.count > 1)
        site.secondTurn = site.firstTurn;
      completeFrom(likeliestOf(sourcesOf[index], site), launch, site);
      if (const std::optional<std::string> difference =
              shapeDifference(sourcesOf[index], site, recording)) {
        site.mayBeStale = true;
        if (stale.insert(index).second)
          analysis.leftOut.notes.push_back(
              {site.location.value_or(kernel.location),
               fmt::format("the workload may be stale: the source launches '{}' "
                           "with {}, which is taken; record it again",
                           kernel.name, *difference)});
      }
      workload.sites.push_back(std::move(site));
      launched.insert(index);
    }
  postponeRepeats(sourcesOf, workload.sites);
  // Where one launch fits, those that do not are another file's kernel of the same name.
  for (const auto &[index, why] : mismatches)
    if (const Kernel &kernel = inventory.kernels[index].kernel;
        !launched.contains(index) && !inventory.kernels[index].isLibrarysOwn)
      analysis.leftOut.errors.push_back(
          {kernel.location, fmt::format("'{}' does not match {}: {}; record it again, or edit it",
                                        kernel.name, recording.path, why)});
  std::map<size_t, std::vector<LaunchSite *>> recordedOf;
  for (LaunchSite &site : workload.sites)
    recordedOf[site.kernel].push_back(&site);
  bool areCountsOfSource = false;
  for (const auto &[kernel, recorded] : recordedOf)
    areCountsOfSource |= adoptCounts(sourcesOf[kernel], recording, recorded);
  adoptCalls(recording, analysis.inputs.recordedKernels, areCountsOfSource, workload);
  const bool isWhole = recording.run && recording.run->stopped.empty() &&
                       (!launched.empty() || isOfProgram(recording, program));
  for (const LaunchSite &site : sources)
    if (!launched.contains(site.kernel)) {
      LaunchSite &kept = workload.sites.emplace_back(site);
      addCaveat(kept, "the source's launch, as the workload has none for it");
      // Without a GPU, a loop may have ended before it got there.
      kept.run.isApart |= isWhole && !site.run.isCountGiven &&
                          (!site.run.endsOnResults || recording.run->gpu.empty());
    }
}

} // namespace warplint
