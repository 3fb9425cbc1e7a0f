#include "analyzer/driver/steps/Launches.h"

#include "analyzer/driver/steps/Steps.h"
#include "analyzer/frontend/compiler/Resources.h"
#include "analyzer/host/launch/GivenArguments.h"
#include "analyzer/host/launch/Iterations.h"
#include "analyzer/host/launch/LaunchContents.h"
#include "analyzer/host/launch/ResolveLaunch.h"
#include "analyzer/host/launch/WrittenVariables.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "models/base/Assert.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

// Whether a place is in one file, by whatever path that is named.
class FileFilter {
public:
  explicit FileFilter(const std::string &file) : path(canonicalPath(file)) {}

  bool operator()(const Location &place) {
    const auto [entry, isNew] = answers.try_emplace(place.file);
    if (isNew)
      entry->second = canonicalPath(place.file) == path;
    return entry->second;
  }

private:
  std::string path;
  std::map<std::string, bool> answers;
};

bool isInScope(const Kernel &kernel, const Scope &scope, const Analysis &analysis,
               FileFilter &isInFile) {
  return (!scope.line && (!analysis.includer || isInFile(kernel.location))) ||
         llvm::any_of(kernel.accesses, [&](const Access &access) {
           return llvm::any_of(access.allPlaces(), [&](const Location &place) {
             return (isPtxFile(analysis.file) || isInFile(place)) &&
                    place.line == scope.line.value_or(place.line);
           });
         });
}

// The entries that give contents to an array of the kernel.
std::set<std::string> givenArraysOf(const Kernel &kernel, const GivenValues &given) {
  std::set<std::string> names;
  const auto add = [&](const GivenValues::value_type *entry) {
    if (entry != nullptr)
      names.insert(entry->first);
  };
  for (const Parameter &parameter : kernel.parameters)
    if (parameter.isPointer)
      add(findGivenContents(given, kernel, parameter));
  for (const Object &object : kernel.objects)
    if (object.space == Space::Global || object.space == Space::Constant)
      add(findGivenContents(given, object));
  return names;
}

std::optional<std::string> whyNotOptedIn(const LaunchSite &site, const Launch &launch,
                                         const Kernel &kernel) {
  constexpr uint64_t BytesWithoutOptingIn = 48 * KiB;
  const uint64_t bytes = launch.dynamicSharedBytes;
  if (!site.optedInBytes || bytes <= *site.optedInBytes ||
      bytes + kernel.bytesIn(Space::Shared) <= BytesWithoutOptingIn)
    return std::nullopt;
  return fmt::format(
      "{} bytes of dynamic shared memory are impossible: past 48 KiB in all, a kernel must "
      "opt in with cudaFuncAttributeMaxDynamicSharedMemorySize, and this one has{}",
      bytes, *site.optedInBytes == 0 ? " not" : fmt::format(" for {}", *site.optedInBytes));
}

// Host code may have asked for it, as in a query of occupancy.
void putInStaticSharedBytes(const std::map<std::string_view, size_t> &kernels,
                            const Inventory &inventory, Workload &workload) {
  Rewriter putIn([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
    const auto kernel = node.op() == Op::Parameter
                            ? kernels.find(workload.unknowns[node.index()].sharedBytesOf)
                            : kernels.end();
    if (kernel == kernels.end())
      return std::nullopt;
    return constant(inventory.kernels[kernel->second].kernel.bytesIn(Space::Shared), Int64);
  });
  for (Unknown &unknown : workload.unknowns)
    if (unknown.likely)
      unknown.likely = putIn(*unknown.likely);
}

// Resolves sites under the command line, the comments and the configuration, in that order.
class SiteResolver {
public:
  SiteResolver(const Workload &workload, const Scope &scope, const Analysis &analysis)
      : workload(workload), scope(scope), analysis(analysis), text(scope.edited) {}

  llvm::Expected<ResolvedLaunch> resolve(const LaunchSite &site, bool areResultsWanted = false) {
    WARPLINT_ASSERT(site.kernel < analysis.kernels.size());
    const Kernel &kernel = analysis.kernels[site.kernel];
    LaunchOptions options = optionsFor(site, kernel);
    if (llvm::Error misfit = workload.declared.settle(options.given))
      return failure("launch of '{}': {}", kernel.name, llvm::toString(std::move(misfit)));
    if (const std::optional<std::string> why = misfitAmong(options.given, kernel))
      return failure("launch of '{}': {}", kernel.name, *why);
    ResolvedLaunch resolved =
        resolveLaunch(site, kernel, workload, options, analysis.gpu, areResultsWanted);
    std::optional<std::string> why = whyImpossible(resolved.launch, kernel, analysis.gpu);
    // What never runs may well be impossible, and is shown with a shape that is not.
    if (why && !resolved.launch.isReached()) {
      LaunchSite open = site;
      open.grid = open.block = unitShape();
      open.cluster = unitShape();
      open.sharedBytes = constant(0, Int64);
      resolved = resolveLaunch(open, kernel, workload, options, analysis.gpu);
      resolved.launch.gridOrigin = resolved.launch.blockOrigin = Origin::Assumed;
      resolved.launch.assumptions.push_back("one thread, in place of its own shape: " + *why);
      return resolved;
    }
    if (!why && resolved.launch.isReached() && resolved.launch.sharedOrigin == Origin::Source)
      why = whyNotOptedIn(site, resolved.launch, kernel);
    impossibleLaunches += why ? 1 : 0;
    if (why)
      return failure("launch of '{}': {}", kernel.name, *why);
    return resolved;
  }

  size_t impossibleLaunches = 0;
  std::set<Problem> mistakes; // in comments

private:
  bool isOpen(const GivenValues &given, const Kernel &kernel) const {
    const auto isGiven = [&](const std::string &name) { return findGiven(given, name) != nullptr; };
    return !givenArraysOf(kernel, given).empty() ||
           llvm::any_of(kernel.parameters,
                        [&](const Parameter &parameter) {
                          return findGivenArgument(given, kernel, parameter) != nullptr;
                        }) ||
           std::ranges::any_of(workload.openNames, isGiven) ||
           std::ranges::any_of(workload.unknowns, isGiven, &Unknown::name);
  }

  // A comment speaks of its own launch, so it is the kernel's parameter that it means.
  GivenValues withMeanings(GivenValues given) const {
    for (auto &[name, value] : given)
      value.isForHostAlone = workload.givenToHost.contains(name);
    return given;
  }

  LaunchOptions optionsFor(const LaunchSite &site, const Kernel &kernel) {
    LaunchOptions options = scope.launch;
    options.given = withMeanings(std::move(options.given));
    for (const Location &place : {site.location.value_or(kernel.location), kernel.location})
      for (const Annotation &annotation : annotationsAt(place, text)) {
        options.fillFrom(annotation.options);
        if (!annotation.mistake.empty())
          mistakes.insert({annotation.location, annotation.mistake});
        for (const auto &[name, value] : annotation.options.given)
          if (!isOpen({{name, value}}, kernel))
            mistakes.insert(
                {annotation.location, fmt::format("'{}' is neither a parameter of the kernel nor a "
                                                  "host value that the source leaves open",
                                                  name)});
      }
    options.fillFrom({.given = withMeanings(scope.configured)});
    return options;
  }

  const Workload &workload;
  const Scope &scope;
  const Analysis &analysis;
  SourceText text;
};

// Those whose results it reads, and theirs in turn. One that rests on an assumption is left out.
void addEarlierLaunches(const Launch &reader, const Workload &workload, SiteResolver &resolver,
                        unsigned depthLeft, Analysis &analysis) {
  for (const size_t writer : depthLeft > 0 ? writersOf(reader) : std::set<size_t>()) {
    const LaunchSite &site = workload.sites[writer];
    const std::optional<ResolvedLaunch> resolved =
        analysis.earlier.contains(writer)
            ? std::nullopt
            : llvm::expectedToOptional(resolver.resolve(site, /*areResultsWanted=*/true));
    if (!resolved || llvm::any_of(resolved->launch.openInputs, [&](const OpenInput &input) {
          return std::ranges::count(reader.openInputs, input.name, &OpenInput::name) == 0;
        }))
      continue;
    analysis.earlier[writer] = {&analysis.kernels[site.kernel], resolved->launch};
    addEarlierLaunches(resolved->launch, workload, resolver, depthLeft - 1, analysis);
  }
}

void addCountOfSite(size_t site, const Launch &launch, AnalyzedLaunch &analyzed) {
  if (launch.isReached() && !launch.run.isApart)
    analyzed.countsBySite[site] = launch.count;
}

} // namespace

void addKernels(const Inventory &inventory, const Scope &scope, Analysis &analysis) {
  FileFilter isInFile(analysis.file);
  const auto concernsFile = [&](const auto &item) {
    return !analysis.includer || isInFile(item.location);
  };
  llvm::copy_if(inventory.deviceErrors, std::back_inserter(analysis.leftOut.errors), concernsFile);
  llvm::copy_if(inventory.hostErrors, std::back_inserter(analysis.leftOut.hostErrors),
                concernsFile);
  llvm::copy_if(inventory.uninstantiated, std::back_inserter(analysis.leftOut.uninstantiated),
                concernsFile);
  analysis.inputs.userFiles = inventory.userFiles;
  analysis.leftOut.notes = inventory.notes;
  for (const ParsedKernel &parsed : inventory.kernels) {
    Kernel &kernel = analysis.kernels.emplace_back(parsed.kernel);
    analysis.symbols.push_back(parsed.symbol);
    // The flag is for kernels that say nothing themselves.
    if (!kernel.maxRegisters && !kernel.maxThreads)
      kernel.maxRegisters = scope.flags.maxRegisters;
    if (!kernel.registers)
      estimateSpills(kernel, scope.gpu);
    if (parsed.isWanted && parsed.failure && !parsed.isLibrarysOwn && concernsFile(kernel))
      analysis.leftOut.errors.push_back(
          {parsed.failure->location,
           fmt::format("{} is not analyzed: {}",
                       kernel.name.empty() ? "this kernel" : "kernel '" + kernel.name + "'",
                       parsed.failure->message)});
    for (const GivenValues *values : {&scope.launch.given, &scope.configured}) {
      analysis.inputs.namesMatched.merge(givenArraysOf(kernel, *values));
      for (const Parameter &parameter : kernel.parameters)
        if (const auto *given = findGivenArgument(*values, kernel, parameter))
          analysis.inputs.namesMatched.insert(given->first);
    }
  }
}

Workload workloadOfFile(const Inventory &inventory, const std::string &source,
                        const ProgramWorkload &program) {
  const std::string path = canonicalPath(source);
  std::map<std::string_view, size_t> kernels;
  for (const auto [index, parsed] : llvm::enumerate(inventory.kernels))
    if (parsed.isAnalyzed())
      kernels[parsed.identity] = index;
  Workload workload = program.rest;
  putInStaticSharedBytes(kernels, inventory, workload);
  // A header's kernel is in each file that includes it, and is shown with the one that launches it.
  std::set<size_t> launched;
  for (const LaunchSite &site : program.sites) {
    const auto kernel = kernels.find(site.identity);
    if (kernel == kernels.end() || inventory.kernels[kernel->second].kernel.storesPointers)
      for (const Expr &passed : nodesOf(site.arguments, Op::Allocation))
        workload.allocations[passed.index()].mayBeKept = true;
    if (kernel == kernels.end())
      continue;
    launched.insert(kernel->second);
    if (site.file != path)
      continue;
    LaunchSite &own = workload.sites.emplace_back(site);
    own.kernel = kernel->second;
    // The two sides may disagree on a structure that depends on __CUDA_ARCH__.
    if (const std::vector<Parameter> &parameters = inventory.kernels[own.kernel].kernel.parameters;
        !std::ranges::equal(own.arguments, parameters, {}, &Expr::type, &Parameter::type)) {
      own.arguments = openSite(parameters, workload).arguments;
      own.varyingArguments.clear();
      own.later.clear();
    }
  }
  for (const auto [index, parsed] : llvm::enumerate(inventory.kernels))
    if (parsed.isAnalyzed() && !launched.contains(index)) {
      LaunchSite &open = workload.sites.emplace_back(openSite(parsed.kernel.parameters, workload));
      open.kernel = index;
      open.sharedBytes = constant(parsed.dynamicSharedBytes, Int64);
      open.run.isApart = workload.isWholeProgram && workload.launchesOfUnknownKernels.empty() &&
                         !program.sites.empty();
    }
  return workload;
}

void keepLibraryLaunchesOfRun(const Inventory &inventory, const ProgramWorkload &program,
                              Workload &workload) {
  const auto isOfRun = [](const LaunchSite &site) {
    return site.isRecorded ||
           (site.location && !site.run.isApart && !(site.count && site.count->is(0)));
  };
  std::erase_if(workload.sites, [&](const LaunchSite &site) {
    return inventory.kernels[site.kernel].isLibrarysOwn && !isOfRun(site);
  });
  for (const ParsedKernel &parsed : inventory.kernels)
    if (const auto site = llvm::find_if(program.sites,
                                        [&](const LaunchSite &site) {
                                          return parsed.isLibrarysOwn && !parsed.isAnalyzed() &&
                                                 site.identity == parsed.identity && isOfRun(site);
                                        });
        site != program.sites.end())
      workload.calls.push_back({{.kind = CallKind::Unpriced,
                                 .site = site->location,
                                 .name = parsed.kernel.name,
                                 .program = site->program}});
}

void forgetOverwrittenContents(const Inventory &inventory, const std::string &source,
                               const ProgramWorkload &program, const Analysis &analysis,
                               Workload &workload) {
  KernelsOfFile file{canonicalPath(source)};
  for (const ParsedKernel &parsed : inventory.kernels)
    if (parsed.isAnalyzed())
      file.analyzed[parsed.identity] = &parsed.kernel;
    else if (parsed.isLibrarysOwn)
      file.ofLibraries.insert(parsed.identity);
    else
      file.hasOthers = true;
  addWritersOfVariables(file, program.sites, analysis.kernels, workload);
  forgetWhatKernelsWrite(file.analyzed, workload);
}

void splitIterations(const Analysis &analysis, Workload &workload) {
  for (LaunchSite &site : std::exchange(workload.sites, {})) {
    const Kernel &kernel = analysis.kernels[site.kernel];
    std::ranges::move(sitesOfIterations(std::move(site), kernel),
                      std::back_inserter(workload.sites));
  }
}

std::vector<Probes> resolveLaunches(const Workload &workload, const Scope &scope,
                                    Analysis &analysis) {
  analysis.inputs.namesMatched.insert(workload.givenNamesUsed.begin(),
                                      workload.givenNamesUsed.end());
  if (!scope.launch.given.empty()) {
    analysis.inputs.valueNames = workload.openNames;
    for (const Kernel &kernel : analysis.kernels)
      for (const Parameter &parameter : kernel.parameters)
        analysis.inputs.valueNames.insert(parameter.name);
  }
  for (const std::string &misfit : workload.misfits)
    analysis.leftOut.errors.push_back({{analysis.file}, misfit});
  if (!workload.misfits.empty())
    return {};
  if (const auto unknown = workload.launchesOfUnknownKernels.find(canonicalPath(analysis.file));
      unknown != workload.launchesOfUnknownKernels.end() && scope.kernels.empty() && !scope.line)
    llvm::append_range(analysis.leftOut.notes, unknown->second);
  FileFilter isInFile(analysis.file);
  SiteResolver resolver(workload, scope, analysis);
  std::map<std::pair<size_t, std::optional<Location>>, std::vector<size_t>> launchesAt;
  std::vector<Probes> probes;
  for (const auto [index, site] : llvm::enumerate(workload.sites)) {
    const Kernel &kernel = analysis.kernels[site.kernel];
    if (!isSelected(kernel, scope) || !isInScope(kernel, scope, analysis, isInFile))
      continue;
    llvm::Expected<ResolvedLaunch> resolved = resolver.resolve(site);
    if (!resolved) {
      analysis.leftOut.errors.push_back(
          {site.location.value_or(kernel.location), llvm::toString(resolved.takeError())});
      continue;
    }
    // A repeat differs from the first only if it finds L2 warm.
    std::vector<size_t> &earlier = launchesAt[{site.kernel, resolved->launch.site}];
    const auto same = llvm::find_if(earlier, [&](size_t other) {
      return !scope.keepsL2Warm && isEquivalent(analysis.launches[other].launch, resolved->launch);
    });
    if (same != earlier.end()) {
      addCountOfSite(index, resolved->launch, analysis.launches[*same]);
      std::optional<uint64_t> &count = analysis.launches[*same].launch.count;
      const std::optional<uint64_t> more = resolved->launch.count;
      PlaceInRun &run = analysis.launches[*same].launch.run;
      const PlaceInRun &other = resolved->launch.run;
      run.whyUncounted = count && !other.isApart ? other.whyUncounted : run.whyUncounted;
      if (run.isApart && !other.isApart)
        std::tie(count, run) = std::tie(more, other);
      else if (run.isApart == other.isApart)
        count = count && more ? std::optional(*count + *more) : std::nullopt;
      continue;
    }
    earlier.push_back(analysis.launches.size());
    analysis.launches.push_back({site.kernel, index, std::move(resolved->launch)});
    addCountOfSite(index, analysis.launches.back().launch, analysis.launches.back());
    probes.push_back(std::move(resolved->probes));
  }
  llvm::append_range(analysis.leftOut.errors, resolver.mistakes);
  analysis.impossibleLaunches = resolver.impossibleLaunches;
  constexpr unsigned LongestChain = 16;
  for (const AnalyzedLaunch &analyzed : analysis.launches)
    addEarlierLaunches(analyzed.launch, workload, resolver, LongestChain, analysis);
  return probes;
}

llvm::Expected<Launch> resolveAgain(size_t site, const Scope &scope, const Analysis &analysis) {
  llvm::Expected<ResolvedLaunch> resolved =
      SiteResolver(*analysis.workload, scope, analysis).resolve(analysis.workload->sites[site]);
  if (!resolved)
    return resolved.takeError();
  return std::move(resolved->launch);
}

} // namespace warplint
