#include "analyzer/host/launch/ResolveLaunch.h"

#include "analyzer/host/launch/GivenArguments.h"
#include "analyzer/host/launch/Resolver.h"
#include "models/expr/LinearForm.h"

#include <fmt/format.h>

namespace warplint {
namespace {

// A launch that depends on one size only is one-dimensional, and needs this to fill a GPU.
constexpr uint64_t LongSize = UsualSize * UsualSize;
constexpr uint64_t SmallSize = 32;
constexpr uint64_t FewThreads = 65536;

// The size from which the host would compute this grid: a power of two, or else the largest.
std::optional<Choices> choicesForGrid(const OpenLaunch &open, const Dim3 &grid) {
  const auto gridAt = [&](uint64_t size) {
    return resolveWith(open, {.size = size, .usesGivenGrid = false}).launch.grid;
  };
  if (gridAt(UsualSize) == grid && gridAt(LongSize) == grid)
    return std::nullopt;
  uint64_t size = 0;
  for (uint64_t step = uint64_t{1} << 30; step > 0; step /= 2)
    if (const Dim3 present = gridAt(size + step);
        std::ranges::equal(present, grid, std::less_equal()) &&
        (volumeOf(present) > 0 || step <= UsualSize)) {
      size += step;
      if (present == grid && size == step)
        break;
    }
  return size > 0 && gridAt(size) == grid ? std::optional(Choices{.size = size}) : std::nullopt;
}

// A thread that loops over a second size of our choosing makes the launch two-dimensional.
bool hasInventedLoop(const Launch &launch, const Kernel &kernel) {
  return std::ranges::any_of(kernel.loops, [&](const Loop &loop) {
    return !loop.continues.dependsOn(source::Block) &&
           std::ranges::any_of(nodesOf(loop.continues, Op::Parameter), [&](const Expr &parameter) {
             return launch.arguments[parameter.index()].isInvented;
           });
  });
}

// Four sizes of 1,024 would make a tensor of a trillion elements.
bool isPlausible(const Launch &launch, uint64_t size, const Kernel &kernel, const Gpu &gpu) {
  constexpr double MostBytes = 0x1p32;
  return !whyImpossible(launch, kernel, gpu) &&
         (size <= SmallSize || std::ranges::none_of(launch.arguments, &Argument::isInvented) ||
          widestReachBytes(kernel, launch) <= MostBytes);
}

// The largest sizes that give a launch which the GPU would accept.
Choices firstPossible(const OpenLaunch &open) {
  const Kernel &kernel = open.kernel;
  for (const bool usesDefaults : {true, false}) {
    const auto [launch, sizesInGrid] = resolveWith(open, {.usesDefaults = usesDefaults});
    const bool isLong = sizesInGrid == 1 && !hasInventedLoop(launch, kernel) &&
                        volumeOf(launch.grid) * volumeOf(launch.block) < FewThreads;
    for (uint64_t size = isLong ? LongSize : UsualSize; size >= 4;
         size /= size == LongSize ? UsualSize : 2)
      if (const Choices choices{.size = size, .usesDefaults = usesDefaults};
          isPlausible(resolveWith(open, choices).launch, size, kernel, open.gpu))
        return choices;
  }
  return {.repairsShape = true, .usesDefaults = false};
}

// With __block_size__ a launch may give a block of 1, and gives its grid in clusters.
LaunchSite withDeclaredShape(LaunchSite site, const Kernel &kernel) {
  for (size_t axis = 0; kernel.block && axis < site.block.size(); ++axis) {
    site.block[axis] = constant((*kernel.block)[axis], Int32);
    if (kernel.cluster && kernel.isGridInClusters && !unknownIn(site.grid[axis]))
      site.grid[axis] = site.grid[axis] * static_cast<int64_t>((*kernel.cluster)[axis]);
  }
  return site;
}

void addParameters(const Expr &expr, std::set<size_t> &indices) {
  for (const Expr &parameter : nodesOf(expr, Op::Parameter))
    indices.insert(parameter.index());
}

// In a[y*n + x], x takes the steps of one, so n does not.
bool hasIndexWithoutStride(const Access &access) {
  const LinearForm form = linearize(access.address, Overflow::Ignored);
  return form.offset != 0 || std::ranges::any_of(form.terms, [](const LinearForm::Term &term) {
           return !term.value.dependsOn(source::Parameter | source::Object);
         });
}

// Probes for strides that we had to invent. A size that bounds a loop or a guard is surely large,
// but in x[i*s0 + j*s1] either stride may be 1, and equal ones make rows overlap that really lie
// apart.
std::vector<Launch> withOtherStrides(const Kernel &kernel, const Launch &launch) {
  std::set<size_t> bounds;
  std::set<size_t> mayBeOne;
  for (const Loop &loop : kernel.loops)
    addParameters(both(loop.guard, loop.continues), bounds);
  for (const Access &access : kernel.accesses) {
    addParameters(access.guard, bounds);
    if (!hasIndexWithoutStride(access))
      addParameters(access.address, mayBeOne);
  }
  std::vector<Launch> probes(2, launch);
  for (Launch &probe : probes)
    probe.assumptions.clear();
  const auto set = [&](Launch &probe, size_t index, uint64_t value) {
    probe.arguments[index].bits = value;
    probe.assumptions.push_back(fmt::format("{} = {}", kernel.parameters[index].name, value));
  };
  constexpr uint64_t Far = 1 << 14;
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    const Parameter &parameter = kernel.parameters[index];
    if (!launch.arguments[index].isInvented || parameter.isPointer || parameter.type.isFloat ||
        parameter.type.bits < 32 || bounds.contains(index))
      continue;
    if (mayBeOne.contains(index))
      set(probes[0], index, 1);
    set(probes[1], index, Far * (2 * probes[1].assumptions.size() + 3));
  }
  std::erase_if(probes, [](const Launch &probe) { return probe.assumptions.empty(); });
  return probes;
}

std::vector<Launch> probesOf(const OpenLaunch &open, const Choices &chosen, const Launch &launch) {
  std::vector<Launch> probes;
  const auto add = [&](uint64_t size, unsigned blockShape) {
    Launch probe =
        resolveWith(open, {size, blockShape, chosen.repairsShape, chosen.usesDefaults}).launch;
    if (!whyImpossible(probe, open.kernel, open.gpu) && !isEquivalent(probe, launch))
      probes.push_back(std::move(probe));
  };
  // A size that is no power of two, a larger one, and the other usual block shapes.
  add(chosen.size * 1000 / UsualSize, 0);
  add(chosen.size * 4, 0);
  add(chosen.size, 1);
  add(chosen.size, 2);
  if (open.site.hasLostItsCallers)
    add(SmallSize, 0);
  std::ranges::move(withOtherStrides(open.kernel, launch), std::back_inserter(probes));
  return probes;
}

} // namespace

ResolvedLaunch resolveLaunch(const LaunchSite &site, const Kernel &kernel, const Workload &workload,
                             const LaunchOptions &options, const Gpu &gpu, bool areResultsWanted) {
  LaunchSite informed = withDeclaredShape(withFacts(site), kernel);
  if (isRuledOut(site, kernel, workload, options.given))
    informed.count = constant(0, Int64);
  const OpenLaunch open{informed,
                        sizeRolesIn(informed),
                        kernel,
                        rolesOf(kernel),
                        steeringArraysOf(kernel, areResultsWanted),
                        workload,
                        options,
                        gpu};
  const std::optional<Choices> fitted =
      options.grid ? choicesForGrid(open, *options.grid) : std::nullopt;
  const Choices chosen = fitted ? *fitted : firstPossible(open);
  const Launch launch = resolveWith(open, chosen).launch;
  return {launch, [open, chosen, launch] { return probesOf(open, chosen, launch); }};
}

} // namespace warplint
