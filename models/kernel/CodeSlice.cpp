#include "models/kernel/CodeSlice.h"

namespace warplint {

using Kind = CodeStep::Kind;

Areas areaOfParameter(size_t parameter) { return Areas().set(parameter % Areas().size()); }

Areas areaOfObject(const Kernel &kernel, size_t object) {
  return areaOfParameter(kernel.parameters.size() + object);
}

CodeSlice::CodeSlice(const Kernel &kernel, Areas outputs, std::vector<Areas> aliases)
    : parameters(kernel.parameters.size()), kernel(kernel), aliases(std::move(aliases)),
      merged(kernel.code.steps.size()), roots(merged.size()), needed(merged.size()) {
  const KernelCode &code = kernel.code;
  Areas &dynamicShared = this->aliases.emplace_back();
  for (size_t object = 0; object < kernel.objects.size(); ++object)
    if (!kernel.objects[object].bytes)
      dynamicShared |= areaOfObject(kernel, object);
  for (const CodeBlock &block : code.blocks)
    for (const CodeEdge &edge : block.edges)
      for (const auto &[merge, value] : edge.merges)
        merged[merge].push_back(value);
  findRoots();

  for (const CodeBlock &block : code.blocks)
    need(block.selector);
  std::vector<Register> writes;
  for (Register step = 0; step < code.steps.size(); ++step) {
    const Kind kind = code.steps[step].kind;
    if (kind == Kind::Request || kind == Kind::Barrier || kind == Kind::Arrive)
      need(step);
    if (code.steps[step].writesMemory())
      writes.push_back(step);
  }
  for (std::optional<Areas> before; before != read;) {
    before = read;
    for (const Register step : writes)
      if (!needed[step] && (areasOf(code.steps[step]) & (read | outputs)).any())
        need(step);
  }
}

CodeSlice::Roots CodeSlice::rootsOf(Register step) const {
  const CodeStep &made = kernel.code.steps[step];
  const auto &[first, second, third] = made.operands;
  const auto either = [&](std::span<const Register> values) {
    Roots all;
    for (const Register value : values)
      all = {all.named | roots[value].named, all.mayBeLoaded || roots[value].mayBeLoaded};
    return all;
  };
  if (made.type.isFloat || made.type.bits < 32)
    return {};
  switch (made.kind) {
  case Kind::Given:
    if (made.op == Op::Object)
      return {areaOfObject(kernel, made.number)};
    if (made.op == Op::Parameter && kernel.parameters[made.number].isPointer)
      return {areaOfParameter(made.number)};
    return {.mayBeLoaded = made.op == Op::Parameter && made.type == Int64};
  case Kind::Merge: return either(merged[step]);
  case Kind::Select: return either(std::array{second, third});
  case Kind::Shuffle: return roots[first];
  case Kind::Compute: break;
  default: return {.mayBeLoaded = true};
  }
  if (made.op == Op::Sub && roots[second].named.any())
    return {};
  // Beside a pointer that has a name, a loaded number is an index. So is one that is scaled.
  if (roots[first].named.any() != roots[second].named.any())
    return roots[roots[first].named.any() ? first : second];
  Roots all = either(std::array{first, second});
  all.mayBeLoaded &=
      all.named.any() || (made.op != Op::Mul && made.op != Op::Shl && made.op != Op::SExt);
  return all;
}

// Only a loop's merges need another round. Names only grow, and doubts come once those are settled.
void CodeSlice::findRoots() {
  for (const bool withDoubts : {false, true})
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
      for (Register step = 0; step < roots.size(); ++step) {
        const Roots found = rootsOf(step);
        const Roots grown = {roots[step].named | found.named,
                             roots[step].mayBeLoaded || (withDoubts && found.mayBeLoaded)};
        hasChanged |= std::exchange(roots[step], grown) != grown;
      }
}

Areas CodeSlice::areasOf(const CodeStep &step) const {
  auto [areas, mayBeLoaded] = roots[step.operands[0]];
  if (mayBeLoaded || areas.none() || step.kind == Kind::Fetch)
    return ~Areas();
  for (const Areas &same : aliases)
    if ((areas & same).any())
      areas |= same;
  return areas;
}

void CodeSlice::need(Register first) {
  for (std::vector<Register> pending = {first}; !pending.empty();) {
    const Register next = pending.back();
    pending.pop_back();
    if (needed[next])
      continue;
    needed[next] = true;
    const CodeStep &step = kernel.code.steps[next];
    pending.insert(pending.end(), step.operands.begin(), step.operands.end());
    pending.insert(pending.end(), merged[next].begin(), merged[next].end());
    if (step.readsMemory())
      read |= areasOf(step);
    if (step.writesMemory())
      written |= areasOf(step);
    if (step.kind == Kind::Given && step.op == Op::Parameter)
      parameters[step.number] = true;
  }
}

} // namespace warplint
