#include "models/execution/SameResults.h"

#include "models/execution/LaunchOutput.h"

namespace warplint {
namespace {

constexpr uint64_t BudgetOfArray = 2'000'000;
constexpr size_t MostWords = 4096;
constexpr double Tolerance = 1e-3;

// Floats lie around 1, so that products stay in range. An integer is its own position: as an index
// it lets no two threads race, and as a list of offsets it ascends.
Layer seededLayer(Type type, uint64_t seed) {
  constexpr uint64_t Elements = uint64_t{1} << 40;
  const uint64_t bytes = (type.bits + 7) / 8;
  const Expr real =
      binary(Op::FAdd, fractionOf(randomBits({iteration(0)}, seed)), floatConstant(0.5, Float64));
  return {.elementBytes = bytes,
          .axes = {{bytes, Elements}},
          .formula = type.isFloat
                         ? convert(Op::FloatToFloat, real, type)
                         : resize(iteration(0), {static_cast<uint8_t>(8 * bytes)}, Op::ZExt)};
}

// With the type of its first load.
void seed(const Kernel &kernel, const CodeSlice &slice, Areas areas, uint64_t number,
          Contents &contents) {
  std::erase_if(contents.layers, std::not_fn(&Layer::isKnown));
  for (const CodeStep &step : kernel.code.steps)
    if (step.readsMemory() && (slice.areasOf(step) & areas).any()) {
      contents.layers.insert(contents.layers.begin(), seededLayer(step.type, number));
      return;
    }
}

Launch seeded(const Kernel &kernel, Launch launch) {
  const std::vector<Areas> areas = areasOfAllocations(launch);
  const CodeSlice slice(kernel, {}, areas);
  for (size_t index = 0; index < areas.size(); ++index)
    seed(kernel, slice, areas[index], index, launch.allocations[index].contents);
  for (size_t index = 0; index < kernel.objects.size(); ++index)
    seed(kernel, slice, areaOfObject(kernel, index), ~index, launch.variables[index]);
  for (size_t index = 0; index < kernel.parameters.size(); ++index)
    if (Argument &argument = launch.arguments[index];
        !argument.matters && !argument.bitsForExecution) {
      const Type type = kernel.parameters[index].type;
      argument.bitsForExecution = type.isFloat ? encodeFloat(0.75, type) : lowBits(3, type.bits);
    }
  return launch;
}

// The edited launch with the other's data. An edit may change a launch's shape, but not its
// arguments.
Launch withDataOf(const Kernel &original, const Launch &data, KernelLaunch edited) {
  Launch launch = edited.launch;
  std::tie(launch.arguments, launch.allocations) = std::tie(data.arguments, data.allocations);
  launch.variables.clear();
  for (size_t index = 0; index < edited.kernel.objects.size(); ++index)
    for (const auto &[object, contents] : data.variables)
      if (original.objects[object].qualifiedName() == edited.kernel.objects[index].qualifiedName())
        launch.variables[index] = contents;
  return launch;
}

bool differAt(uint64_t offset, LaunchOutput &first, LaunchOutput &second) {
  const ByteState state = std::max(first.piece().written.read(offset, 1).state,
                                   second.piece().written.read(offset, 1).state);
  const Type type = state == ByteState::Double  ? Float64
                    : state == ByteState::Float ? Float32
                                                : Type{8};
  if (offset % (type.bits / 8) != 0)
    return false;
  const std::optional<uint64_t> left = first.valueAt(offset, type);
  const std::optional<uint64_t> right = second.valueAt(offset, type);
  if (!left || !right || *left == *right)
    return false;
  const double x = decodeFloat(*left);
  const double y = decodeFloat(*right);
  return !type.isFloat || std::isnan(x) != std::isnan(y) ||
         std::abs(x - y) > Tolerance * std::max({1.0, std::abs(x), std::abs(y)});
}

// `haveSameBlocks` if both have run all that could write there; else the second finds its writer.
bool differInWritesOf(LaunchOutput &first, LaunchOutput &second, bool haveSameBlocks) {
  const std::vector<std::pair<uint64_t, uint64_t>> stretches = first.piece().written.stretches();
  const uint64_t step = ceilDiv(stretches.size(), MostWords);
  for (size_t index = 0; index < stretches.size(); index += step)
    for (uint64_t offset = stretches[index].first; offset < stretches[index].second; ++offset)
      if ((haveSameBlocks || second.runWriterOf(offset)) && differAt(offset, first, second))
        return true;
  return false;
}

bool runEndsAndMiddle(LaunchOutput &output, const Launch &launch) {
  const uint64_t last = volumeOf(launch.grid) - 1;
  return output.run(0) && output.run(last / 2) && output.run(last);
}

} // namespace

bool writeOtherValues(KernelLaunch before, KernelLaunch after, bool mayRoundOtherwise) {
  if (before.kernel.code.blocks.empty() || after.kernel.code.blocks.empty() ||
      !std::ranges::equal(before.kernel.parameters, after.kernel.parameters, {}, &Parameter::type,
                          &Parameter::type))
    return false;
  const Launch old = seeded(before.kernel, before.launch);
  const Launch now = withDataOf(before.kernel, old, after);
  const std::vector<Areas> areas = areasOfAllocations(old);
  const Areas written = CodeSlice(before.kernel, ~Areas(), areas).written |
                        CodeSlice(after.kernel, ~Areas(), areas).written;
  for (size_t allocation = 0; allocation < areas.size(); ++allocation) {
    if ((written & areas[allocation]).none())
      continue;
    ExecutionState state{.budget = BudgetOfArray, .inventsFunctions = !mayRoundOtherwise};
    LaunchOutput first(before.kernel, old, allocation, state);
    LaunchOutput second(after.kernel, now, allocation, state);
    if (!runEndsAndMiddle(first, old) || !runEndsAndMiddle(second, now) || first.dependsOnOrder())
      continue;
    const bool haveSameBlocks =
        (old.grid == now.grid && old.block == now.block) || (first.runAll() && second.runAll());
    if ((haveSameBlocks || (first.isWrittenApart() && second.isWrittenApart())) &&
        (differInWritesOf(first, second, haveSameBlocks) ||
         differInWritesOf(second, first, haveSameBlocks)))
      return true;
  }
  return false;
}

} // namespace warplint
