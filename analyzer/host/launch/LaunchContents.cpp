#include "analyzer/host/launch/LaunchContents.h"
#include "analyzer/host/launch/GivenArguments.h"

#include <llvm/ADT/STLExtras.h>

#include "models/expr/LinearForm.h"
#include "models/kernel/CodeSlice.h"
#include <numeric>

namespace warplint {
namespace {

class LayerResolver {
public:
  explicit LayerResolver(Valuation &values) : values(values) {}

  Contents resolve(const ContentsSite &site) {
    Contents contents{.doubt = site.doubt};
    for (LayerSite layer : site.layers) {
      isInvented = false;
      const std::optional<size_t> target = layer.target();
      if (target && layer.formula)
        layer.formula = difference(*layer.formula, leaf(Op::Allocation, Int64, *target));
      layer.forEachValue([&](Expr &value) { value = withNumbers(value); });
      if (layer.isWritten.is(0) && !isInvented)
        continue;
      if (std::optional<Layer> resolved =
              isInvented ? unknownIn(layer.window) : inOrderOfStrides(layer)) {
        resolved->target = resolved->formula ? target : std::nullopt;
        contents.layers.push_back(*std::move(resolved));
      }
    }
    if (isAssumed && !contents.doubt)
      contents.doubt = {Why::DataFromAssumptions};
    const auto tellsAnything = [](const Layer &layer) { return layer.isKnown() || layer.writer; };
    return llvm::any_of(contents.layers, tellsAnything) ? contents : Contents();
  }

private:
  static Layer unknownIn(Layer::Window window) {
    return {.start = window.from,
            .axes = {{1, static_cast<uint64_t>(window.to - window.from)}},
            .window = window};
  }

  // Data must not rest on a size that is chosen for its sake alone.
  Expr withNumbers(const Expr &value) {
    return Rewriter([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
      if (!node.dependsOn(source::Parameter))
        return node;
      if (node.loops() != 0 || node.dependsOn(source::Random))
        return std::nullopt;
      const Valuation::Aside aside = values.aside(node);
      isInvented |= aside.choseSize;
      isAssumed |= aside.isAssumed;
      return aside.number;
    })(value);
  }

  // Null if it has no elements.
  static std::optional<Layer> inOrderOfStrides(const LayerSite &site) {
    const auto strideOf = [&](size_t axis) { return site.axes[axis].strideBytes.signedValue(); };
    std::vector<size_t> order(site.axes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(),
                      [&](size_t axis) { return std::pair(std::abs(strideOf(axis)), axis); });
    Layer layer{.start = site.start.signedValue(),
                .elementBytes = site.elementBytes,
                .bytes = site.bytes,
                .window = site.window,
                .stretchBytes = site.stretchBytes,
                .keptBytes = site.keptBytes,
                .writer = site.writer};
    ExprMap<Expr> positions;
    for (const size_t axis : order) {
      const int64_t stride = strideOf(axis);
      const int64_t count = site.axes[axis].count.signedValue();
      if (count <= 0)
        return std::nullopt;
      // Of several stores to one place, the last stays.
      const Expr last = constant(count - 1, Int64);
      const Expr position = iteration(layer.axes.size());
      const bool isAxis = stride != 0 && count > 1;
      positions.emplace(iteration(axis), !isAxis ? last : stride > 0 ? position : last - position);
      if (!isAxis)
        continue;
      layer.start += std::min<int64_t>(stride, 0) * (count - 1);
      layer.axes.push_back({static_cast<uint64_t>(std::abs(stride)), static_cast<uint64_t>(count)});
    }
    if (site.elementBytes == 0)
      return Layer{.elementBytes = 0, .formula = site.formula};
    if (hasOverlaps(layer))
      return unknownIn(site.window);
    if (site.formula)
      layer.formula = substitute(*site.formula, positions);
    layer.isWritten = substitute(site.isWritten, positions);
    return layer;
  }

  static bool hasOverlaps(const Layer &layer) {
    constexpr double MostBytes = 0x1p61;
    auto inner = static_cast<double>(layer.elementBytes);
    for (const Layer::Axis &axis : llvm::reverse(layer.axes)) {
      if (static_cast<double>(axis.strideBytes) < inner)
        return true;
      inner += static_cast<double>(axis.strideBytes) * static_cast<double>(axis.count - 1);
    }
    return inner > MostBytes;
  }

  Valuation &values;
  bool isInvented = false;
  bool isAssumed = false;
};

std::optional<Contents> usersContents(const GivenValues::value_type *entry) {
  if (entry == nullptr)
    return std::nullopt;
  return Contents{{{.elementBytes = 0, .formula = entry->second.contents}}};
}

Contents contentsOfVariable(const Object &object, const LaunchSite &site, Valuation &values) {
  auto set = site.variables.find(object.qualifiedName());
  // A workload may leave out its namespace.
  if (set == site.variables.end() && site.isRecorded)
    set = site.variables.find(object.name);
  ContentsSite contents = set != site.variables.end() ? set->second : ContentsSite();
  if (!object.initializer.empty())
    contents.layers.insert(contents.layers.begin(),
                           LayerSite::of(object.initializer, 0, object.initializer.view().size()));
  // One that nothing here sets is more likely filled out of our sight than left as zeros.
  else if (object.startsAsZeros && set != site.variables.end() && !site.isRecorded)
    contents.layers.insert(contents.layers.begin(),
                           LayerSite::of(Bytes(std::string(1, 0)), 0, object.bytes.value_or(0)));
  return LayerResolver(values).resolve(contents);
}

// The arrays that no argument leads to directly.
void addWhatPointersReach(const LaunchSite &site, Valuation &values, Launch &launch) {
  for (const auto &[identity, hosts] : site.contents) {
    const auto entry = std::ranges::find(launch.allocations, identity, &Allocation::identity);
    if (entry != launch.allocations.end() && !entry->contents.layers.empty())
      continue;
    Contents contents = LayerResolver(values).resolve(hosts);
    if (entry != launch.allocations.end())
      entry->contents = std::move(contents);
    else if (!contents.layers.empty())
      launch.allocations.push_back({.identity = identity, .contents = std::move(contents)});
  }
}

} // namespace

SteeringArrays steeringArraysOf(const Kernel &kernel, bool areResultsWanted) {
  std::vector<Expr> addresses;
  for (const Expr &load : nodesOf(kernel.expressions(), Op::Loaded))
    addresses.push_back(load[0]);
  SteeringArrays arrays;
  for (const Expr &parameter : nodesOf(addresses, Op::Parameter))
    arrays.parameters.insert(parameter.index());
  for (const Expr &object : nodesOf(addresses, Op::Object))
    if (const Space space = kernel.objects[object.index()].space;
        space == Space::Global || space == Space::Constant)
      arrays.objects.insert(object.index());
  if (!areResultsWanted && !kernel.mayNeedExecution())
    return arrays;
  const CodeSlice slice(kernel, areResultsWanted ? ~Areas() : Areas());
  arrays.followsPointers = slice.read.all();
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    if (slice.parameters[index])
      arrays.numbers.insert(index);
    // What is not written again stays as it was.
    if (kernel.parameters[index].isPointer &&
        (areResultsWanted || (slice.read & areaOfParameter(index)).any()))
      arrays.parameters.insert(index);
  }
  for (const auto [index, object] : llvm::enumerate(kernel.objects))
    if ((object.space == Space::Global || object.space == Space::Constant) &&
        (areResultsWanted || (slice.read & areaOfObject(kernel, index)).any()))
      arrays.objects.insert(index);
  return arrays;
}

void addContents(const LaunchSite &site, const Kernel &kernel, const SteeringArrays &steering,
                 const GivenValues &given, Valuation &values, Launch &launch) {
  for (const size_t parameter : steering.parameters) {
    const Argument &argument = launch.arguments[parameter];
    if (!argument.allocation)
      continue;
    Allocation &allocation = launch.allocations[*argument.allocation];
    if (std::optional<Contents> users =
            usersContents(findGivenContents(given, kernel, kernel.parameters[parameter]))) {
      users->layers[0].start = static_cast<int64_t>(argument.bits);
      allocation.contents = *std::move(users);
    } else if (const auto hosts = site.contents.find(allocation.identity);
               hosts != site.contents.end() && allocation.contents.layers.empty()) {
      allocation.contents = LayerResolver(values).resolve(hosts->second);
    }
  }
  for (const size_t index : steering.objects) {
    const Object &object = kernel.objects[index];
    const std::optional<Contents> users = usersContents(findGivenContents(given, object));
    if (Contents contents = users ? *users : contentsOfVariable(object, site, values);
        !contents.layers.empty())
      launch.variables[index] = std::move(contents);
  }
  if (steering.followsPointers)
    addWhatPointersReach(site, values, launch);
}

} // namespace warplint
