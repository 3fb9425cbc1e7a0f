#include "models/execution/ExecutionPlan.h"

#include <set>

namespace warplint {
namespace {

using Kind = CodeStep::Kind;

constexpr Register LivesOn = ~Register{0};

// For each value, the last step that reads it, if all those are in its own block.
std::vector<Register> lastUses(const KernelCode &code, const CodeSlice &slice) {
  std::vector<Register> last(code.steps.size());
  for (Register step = 0; step < last.size(); ++step)
    if (code.steps[step].kind == Kind::Given || code.steps[step].kind == Kind::Merge)
      last[step] = LivesOn;
  for (const CodeBlock &block : code.blocks) {
    last[block.selector] = LivesOn;
    for (const CodeEdge &edge : block.edges)
      for (const auto &[merge, value] : edge.merges)
        last[value] = slice.needs(merge) ? LivesOn : last[value];
    for (Register step = block.first; step < block.end; ++step)
      for (const Register operand : code.steps[step].operands)
        if (slice.needs(step))
          last[operand] = std::max(last[operand], operand < block.first ? LivesOn : step);
  }
  return last;
}

void renumberMerges(const CodeSlice &slice, const std::vector<Register> &numbers, CodeEdge &edge) {
  std::erase_if(edge.merges, [&](const auto &merge) { return !slice.needs(merge.first); });
  for (auto &[merge, value] : edge.merges)
    std::tie(merge, value) = std::pair(numbers[merge], numbers[value]);
}

} // namespace

ExecutionPlan::ExecutionPlan(const KernelCode &code, const CodeSlice &slice) {
  const std::vector<Register> last = lastUses(code, slice);
  std::vector<Register> numbers(code.steps.size());
  for (Register step = 1; step < numbers.size(); ++step)
    if (slice.needs(step) && last[step] == LivesOn) {
      numbers[step] = registers++;
      if (code.steps[step].kind == Kind::Given)
        givens.push_back({code.steps[step], numbers[step]});
    }
  std::vector<Register> spare;
  const auto plan = [&](Register step) {
    if (last[step] != LivesOn && spare.empty())
      spare.push_back(registers++);
    if (last[step] != LivesOn) {
      numbers[step] = spare.back();
      spare.pop_back();
    }
    PlannedStep planned{code.steps[step], numbers[step]};
    if (planned.step.writesMemory())
      planned.areas = slice.areasOf(planned.step);
    for (Register &operand : planned.step.operands) {
      if (last[operand] == step && std::ranges::count(spare, numbers[operand]) == 0)
        spare.push_back(numbers[operand]);
      operand = numbers[operand];
    }
    if (last[step] == NoRegister)
      spare.push_back(numbers[step]);
    return planned;
  };
  for (const CodeBlock &block : code.blocks) {
    PlannedBlock &planned =
        blocks.emplace_back(PlannedBlock{{}, numbers[block.selector], block.edges});
    for (Register step = block.first; step < block.end; ++step)
      if (const Kind kind = code.steps[step].kind; slice.needs(step) && kind == Kind::Merge)
        planned.merges.push_back(numbers[step]);
      else if (slice.needs(step) && kind != Kind::Given)
        planned.steps.push_back(plan(step));
    for (CodeEdge &edge : planned.edges)
      renumberMerges(slice, numbers, edge);
  }
}

// It walks the blocks as lanes would, the first one first, until only one way is left.
const BranchRegion &ExecutionPlan::regionAfter(uint32_t branch) {
  const auto [entry, isNew] = regions.try_emplace(branch);
  BranchRegion &region = entry->second;
  if (!isNew)
    return region;
  const auto end = static_cast<uint32_t>(blocks.size());
  std::set<uint32_t> ahead;
  std::vector<bool> isMet(blocks.size());
  for (uint32_t block = branch;;) {
    if (blocks[block].edges.empty())
      ahead.insert(end);
    for (const CodeEdge &edge : blocks[block].edges)
      if (!isMet[edge.to])
        ahead.insert(edge.to);
    if (ahead.empty() || (ahead.size() == 1 && *ahead.begin() > branch))
      break;
    block = ahead.extract(ahead.begin()).value();
    isMet[block] = true;
    region.blocks.push_back(block);
    for (const PlannedStep &step : blocks[block].steps)
      region.written |= step.areas;
  }
  if (!ahead.empty() && *ahead.begin() != end)
    region.join = *ahead.begin();
  return region;
}

} // namespace warplint
