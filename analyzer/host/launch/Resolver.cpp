#include "analyzer/host/launch/Resolver.h"

#include "analyzer/host/launch/GivenArguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warplint {
namespace {

class Resolver {
public:
  Resolver(const OpenLaunch &open, Choices choices)
      : site(open.site), kernel(open.kernel), roles(open.roles), steering(open.steering),
        workload(open.workload), options(open.options), gpu(open.gpu), choices(choices),
        values(site, open.sizes, workload, options.given, choices) {
    if (!choices.usesGivenGrid)
      options.grid.reset();
  }

  Attempt resolve() {
    launch.site = site.location;
    launch.isRecorded = site.isRecorded;
    launch.mayBeStale = site.mayBeStale;
    launch.program = site.program;
    launch.run = site.run;
    if (!site.caveat.empty())
      values.note(site.caveat);
    noteVariation();
    takeFacts();
    takeGivenArguments();
    chooseStarts();
    takeGivenShape(options.block, site.block);
    takeGivenShape(options.grid, site.grid);
    chooseBlock();
    launch.blockOrigin = readShape(site.block, options.block, launch.block);
    chooseGrid();
    launch.gridOrigin = readShape(site.grid, options.grid, launch.grid);
    chooseExtents();
    readCluster();
    launch.preferences = site.preferences;
    launch.dynamicSharedBytes = options.sharedBytes ? *options.sharedBytes
                                : unknownIn(site.sharedBytes)
                                    ? 0
                                    : values.valueOf(site.sharedBytes).bits();
    const Origin sharedOrigin = values.account();
    launch.sharedOrigin = options.sharedBytes           ? Origin::User
                          : unknownIn(site.sharedBytes) ? Origin::Assumed
                                                        : sharedOrigin;
    if (choices.repairsShape)
      repairShape(sharedOrigin);
    chooseStrides();
    readArguments();
    readMemory();
    addContents(site, kernel, steering, options.given, values, launch);
    readCount();
    if (site.presumesNoArguments)
      markAsDefaults();
    launch.assumptions = std::move(values.assumptions);
    launch.openInputs = std::move(values.openInputs);
    return {std::move(launch), sizesInGrid};
  }

private:
  void noteVariation() {
    const auto matters = [&](size_t index) { return roles.matters[index]; };
    launch.standsForLaterOnes =
        site.shapeVaries || std::ranges::any_of(site.varyingArguments, matters);
    if (launch.standsForLaterOnes)
      values.note(
          site.run.isLaterIteration
              ? "one iteration of its host loop stands for those around it, which differ"
              : "the first iteration of its host loop stands for the later ones, which differ");
  }

  void markAsDefaults() {
    values.note(NoArguments);
    values.openInputs.push_back({"argc"});
    const auto doubt = [](Origin &origin) {
      origin = origin == Origin::Source ? Origin::Assumed : origin;
    };
    doubt(launch.gridOrigin);
    for (Argument &argument : launch.arguments)
      if (!argument.allocation)
        doubt(argument.origin);
  }

  // They hold inside the likely values too, which withFacts does not see.
  void takeFacts() {
    for (const Expr &condition : site.conditions)
      if (const std::optional<unsigned> unknown =
              condition.op() == Op::Eq && condition[1].isConstant() ? unknownIn(condition[0])
                                                                    : std::nullopt;
          unknown && values.givenFor(*unknown) == nullptr) {
        values.bind(*unknown, condition[1].bits(), Origin::Source);
        facts.insert(*unknown);
      }
  }

  // A range that begins at 0 is not empty, whatever its end is taken to be. Nor is one less a
  // margin.
  void chooseStarts() {
    for (const size_t parameter : roles.starts)
      if (const std::optional<unsigned> unknown = values.freeUnknownIn(site.arguments[parameter]))
        values.bind(*unknown, 0, Origin::Assumed);
    for (const size_t parameter : roles.margins)
      if (const std::optional<unsigned> unknown = values.freeUnknownIn(site.arguments[parameter]))
        values.invent(*unknown, UsualMargin);
  }

  void chooseStrides() {
    std::set<size_t> open;
    for (const size_t parameter : roles.strides)
      if (values.freeUnknownIn(site.arguments[parameter]))
        open.insert(parameter);
    Launch known{.grid = launch.grid,
                 .block = launch.block,
                 .arguments = std::vector<Argument>(kernel.parameters.size())};
    for (size_t index = 0; !open.empty() && index < kernel.parameters.size(); ++index)
      if (roles.matters[index] && !open.contains(index) && !kernel.parameters[index].isPointer)
        known.arguments[index].bits = values.valueOf(site.arguments[index]).bits();
    values.leaveUnaccounted();
    for (const auto &[parameter, stride] : contiguousStrides(kernel, known, open))
      if (const std::optional<unsigned> unknown = values.freeUnknownIn(site.arguments[parameter]))
        values.invent(*unknown, stride);
  }

  void takeGivenArguments() {
    for (size_t index = 0; index < kernel.parameters.size(); ++index) {
      const Parameter &parameter = kernel.parameters[index];
      const auto *given = findGivenArgument(options.given, kernel, parameter);
      Expr &argument = site.arguments[index];
      const std::optional<unsigned> unknown = unknownIn(argument);
      // What the host has made of the value stands.
      if (given == nullptr || (given->second.isForHostAlone && !unknown && !site.isRecorded))
        continue;
      givenArguments.insert(index);
      const Expr value = given->second.as(parameter.type);
      if (parameter.isPointer) {
        const std::optional<size_t> allocation = allocationIn(argument);
        argument = allocation ? leaf(Op::Allocation, Int64, *allocation) + value : argument + value;
        continue;
      }
      if (unknown)
        values.bind(*unknown, given->second.as(workload.unknowns[*unknown].type), Origin::User);
      if (argument.isConstant() && argument != value && !options.grid)
        values.note(fmt::format("the source's grid suits the given {} too", given->first));
      argument = value;
    }
  }

  void takeGivenShape(const std::optional<Dim3> &given, const std::array<Expr, 3> &shape) {
    for (size_t axis = 0; given && axis < shape.size(); ++axis)
      if (const std::optional<unsigned> unknown = unknownIn(shape[axis]))
        values.bind(*unknown, (*given)[axis], Origin::User);
  }

  void chooseBlock() {
    const Dim3 usual = usualBlock(kernel, choices.blockShape);
    for (size_t axis = 0; axis < usual.size(); ++axis)
      if (const std::optional<unsigned> unknown = values.freeUnknownIn(site.block[axis])) {
        const bool isSquare = site.block[0] == site.block[1];
        const uint64_t usualSquareSide = choices.blockShape % 2 == 0 ? 16 : 32;
        values.bind(*unknown, isSquare ? usualSquareSide : usual[axis], Origin::Assumed);
      }
  }

  void chooseGrid() {
    bool isChosen = false;
    for (size_t axis = 0; axis < site.grid.size(); ++axis)
      if (const std::optional<unsigned> unknown = values.freeUnknownIn(site.grid[axis])) {
        values.bind(*unknown, usualGridSize(kernel, axis, launch.block), Origin::Assumed);
        isChosen = true;
      }
    if (!options.grid && !isChosen) {
      const size_t chosenBefore = values.sizesChosen;
      for (const Expr &size : site.grid)
        values.valueOf(size);
      sizesInGrid = values.sizesChosen - chosenBefore;
    }
  }

  // A bound that the kernel checks its global index against is taken to fit the grid.
  void chooseExtents() {
    for (const auto &[parameter, extent] : extentsOfParameters(kernel, launch.grid, launch.block))
      if (const std::optional<unsigned> unknown = values.freeUnknownIn(site.arguments[parameter]))
        values.bind(*unknown,
                    extent - (choices.size % WarpSize == 0
                                  ? 0
                                  : std::min<uint64_t>(extent / 2, UsualSize - 1000)),
                    Origin::Assumed);
  }

  // Gives the allocation, if there is one, an entry in the launch's table.
  Argument argumentOf(const Expr &value) {
    const Expr whole = values.settled(value);
    const std::optional<size_t> allocation = allocationIn(whole);
    if (!allocation)
      return {.bits = values.valueOf(whole).bits()};
    const auto entry = std::ranges::find(launch.allocations, *allocation, &Allocation::identity);
    const size_t index = entry - launch.allocations.begin();
    if (entry == launch.allocations.end())
      launch.allocations.push_back({.identity = *allocation});
    return {.bits = values.valueOf(whole - leaf(Op::Allocation, Int64, *allocation)).bits(),
            .allocation = index};
  }

  Origin readShape(const std::array<Expr, 3> &shape, const std::optional<Dim3> &given,
                   Dim3 &result) {
    if (given) {
      result = *given;
      return Origin::User;
    }
    for (size_t axis = 0; axis < shape.size(); ++axis)
      result[axis] = values.valueOf(shape[axis]).bits();
    if (site.location || site.isRecorded || (kernel.block && &shape == &site.block))
      return values.account();
    values.leaveUnaccounted();
    values.note(
        fmt::format("{} = {}", &shape == &site.grid ? "grid" : "block", fmt::join(result, ",")));
    return Origin::Assumed;
  }

  // An open size is taken to be 1.
  void readCluster() {
    for (size_t axis = 0; axis < site.cluster.size(); ++axis) {
      if (const std::optional<unsigned> unknown = values.freeUnknownIn(site.cluster[axis]))
        values.bind(*unknown, 1, Origin::Assumed);
      launch.cluster[axis] = std::max<uint64_t>(1, values.valueOf(site.cluster[axis]).bits());
    }
    values.account();
    launch.cluster = kernel.cluster.value_or(launch.cluster);
  }

  // No number could stand in for it.
  bool isUnknownTensorMap(size_t index) const {
    return !allocationIn(site.arguments[index]) &&
           std::ranges::any_of(kernel.accesses, [&](const Access &access) {
             return access.tile() != nullptr && access.tile()->map == kernel.parameter(index);
           });
  }

  // What only our own assumptions have made impossible is no error of the user's.
  void repairShape(Origin sharedOrigin) {
    if (launch.blockOrigin == Origin::Assumed &&
        whyImpossible({.block = launch.block}, kernel, gpu)) {
      launch.block = usualBlock(kernel, choices.blockShape);
      values.note(fmt::format("block = {}", fmt::join(launch.block, ",")));
    }
    if (launch.gridOrigin == Origin::Assumed &&
        whyOutOfRange("grid", launch.grid, gpu.limits.grid)) {
      for (unsigned axis = 0; axis < 3; ++axis)
        if (launch.grid[axis] - 1 >= gpu.limits.grid[axis])
          launch.grid[axis] = usualGridSize(kernel, axis, launch.block);
      values.note(fmt::format("grid = {}", fmt::join(launch.grid, ",")));
    }
    if (sharedOrigin == Origin::Assumed && whyImpossible(launch, kernel, gpu))
      launch.dynamicSharedBytes = 0;
  }

  // Nothing is assumed for the sake of running the kernel.
  std::optional<uint64_t> bitsForExecution(size_t index) {
    if (!steering.numbers.contains(index) || site.arguments[index].dependsOn(source::Allocation))
      return std::nullopt;
    const Valuation::Aside value = values.aside(site.arguments[index]);
    return value.isAssumed ? std::nullopt : std::optional(value.number.bits());
  }

  void readArguments() {
    std::vector<std::string> foreign;
    for (size_t index = 0; index < kernel.parameters.size(); ++index) {
      if (!roles.matters[index] || isUnknownTensorMap(index)) {
        launch.arguments.push_back({.matters = false, .bitsForExecution = bitsForExecution(index)});
        continue;
      }
      const Parameter &parameter = kernel.parameters[index];
      Argument argument = argumentOf(site.arguments[index]);
      argument.isInvented = values.hasUsedInvented();
      const Origin origin = values.account();
      const bool isForeign =
          parameter.isPointer && argument.allocation &&
          workload.allocations[launch.allocations[*argument.allocation].identity].isForeign;
      if (isForeign && findGivenArgument(options.given, kernel, parameter) == nullptr &&
          argument.bits % SectorBytes == 0)
        foreign.push_back(parameter.name);
      // How a pointer from elsewhere is aligned is noted, but hardly in doubt.
      argument.origin = givenArguments.contains(index) ? Origin::User : origin;
      launch.arguments.push_back(argument);
    }
    if (!foreign.empty())
      values.note(fmt::format("{} {} aligned as cudaMalloc leaves {}", fmt::join(foreign, ", "),
                              foreign.size() == 1 ? "is" : "are",
                              foreign.size() == 1 ? "it" : "them"));
  }

  // That it never runs must not rest even on a default.
  void readCount() {
    OpenInput &why = launch.run.whyUncounted;
    if (!site.count) {
      if (why.cause.empty())
        why.cause = !site.caveat.empty() ? site.caveat
                    : site.location      ? "the way to it was not followed to the end"
                                         : "no launch of it was found";
      return;
    }
    // What holds if the host gets here does not say that it does.
    const std::vector<Expr> unknowns = nodesOf(*site.count, Op::Parameter);
    const auto fact = llvm::find_if(
        unknowns, [&](const Expr &unknown) { return facts.contains(unknown.index()); });
    const Valuation::Aside count = values.aside(*site.count);
    if (fact == unknowns.end() && !count.isGuessed && !(count.number.is(0) && count.isAssumed)) {
      launch.count = count.number.bits();
      why = site.isRecorded ? why : OpenInput();
      return;
    }
    launch.run.isApart |= count.number.is(0) && !count.lacksDefault;
    const Unknown &open =
        workload.unknowns[fact != unknowns.end() ? fact->index() : count.firstAssumed.value_or(0)];
    if (why.cause.empty())
      why = {open.isVariable ? open.name : "",
             "it depends on " + open.name + (open.cause.empty() ? "" : ", and " + open.cause)};
  }

  // One that leads nowhere is taken to lead to the allocation of its handle.
  template <class Site> auto resolved(const Site &descriptor, size_t handle) {
    return descriptor.converted(
        [&](const Expr &address) {
          const Argument start = argumentOf(address);
          return Pointer{start.allocation.value_or(handle), static_cast<int64_t>(start.bits)};
        },
        [&](const Expr &value) { return std::max<uint64_t>(1, values.valueOf(value).bits()); });
  }

  void readMemory() {
    // A texture or a tensor map adds the allocation that it reads.
    for (size_t index = 0; index < launch.allocations.size(); ++index) {
      const HostAllocation &allocation = workload.allocations[launch.allocations[index].identity];
      launch.allocations[index].isOnHost = allocation.isPinned;
      // A size that would need an assumption of its own need not fit the launch, and is better left
      // open. Nor need that of the first iteration's buffer fit a later one's.
      if (const auto size =
              allocation.bytes ? std::optional(values.aside(*allocation.bytes)) : std::nullopt;
          size && allocation.bytes && !size->choseSize &&
          !(site.run.isLaterIteration && site.buffersVary)) {
        launch.allocations[index].bytes = values.valueOf(*allocation.bytes).bits();
        launch.allocations[index].isSizeAssumed = size->isAssumed;
      }
      for (const auto &[offset, map] : allocation.tensorMaps)
        if (map.rank > 0) {
          values.leaveUnaccounted();
          TensorMap &added = launch.tensorMaps[{index, offset}] = resolved(map, index);
          added.isAssumed = values.account() == Origin::Assumed;
        }
      if (allocation.texture) {
        constexpr uint64_t WidestTexel = 16;
        Texture &added = launch.textures[index] = resolved(*allocation.texture, index);
        added.texelBytes = std::min(WidestTexel, added.texelBytes);
      }
    }
  }

  LaunchSite site;
  const Kernel &kernel;
  const ParameterRoles &roles;
  const SteeringArrays &steering;
  const Workload &workload;
  LaunchOptions options;
  const Gpu &gpu;
  Choices choices;
  Valuation values;
  size_t sizesInGrid = 0;
  std::set<size_t> givenArguments;
  std::set<unsigned> facts; // the unknowns that the way to the launch settles
  Launch launch;
};

} // namespace

Attempt resolveWith(const OpenLaunch &open, Choices choices) {
  return Resolver(open, choices).resolve();
}

} // namespace warplint
