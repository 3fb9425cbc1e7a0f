#include "analyzer/frontend/compiler/Resources.h"
#include "models/base/Ratio.h"
#include "models/caches/Occupancy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <cmath>
#include <numeric>

namespace warplint {
namespace {

Expr addLocalObject(Object object, Kernel &kernel) {
  object.space = Space::Local;
  object.address = llvm::alignTo(kernel.bytesIn(Space::Local), 16);
  kernel.objects.push_back(std::move(object));
  return leaf(Op::Object, Int64, kernel.objects.size() - 1, kernel.objects.back().name);
}

std::vector<Step> &bodyOf(std::optional<size_t> loop, Kernel &kernel) {
  return loop ? kernel.loops[*loop].body : kernel.body;
}

// The stores of a body come first, so that its loads find them in L1.
void addAccess(Access access, std::optional<size_t> loop, Kernel &kernel) {
  std::vector<Step> &body = bodyOf(loop, kernel);
  access.space = Space::Local;
  body.insert(access.writes() && !loop ? body.begin() : body.end(),
              {Step::Kind::Access, kernel.accesses.size()});
  kernel.accesses.push_back(std::move(access));
}

// A loop of the kernel, as its machine code would look.
MachineLoop outlineOf(const Loop &loop, const Kernel &kernel) {
  MachineLoop outline{.lines = {loop.location.line}};
  for (const Step &step : loop.body)
    if (const Access *access =
            step.kind == Step::Kind::Access ? &kernel.accesses[step.index] : nullptr) {
      for (const Location &place : access->allPlaces())
        outline.lines.insert(place.line);
      if (access->is<payload::Plain>() && access->isDescribed() &&
          (access->space == Space::Global || access->space == Space::Shared))
        outline.traffic[(access->space == Space::Shared ? 2 : 0) + (access->writes() ? 1 : 0)] +=
            access->bytes;
    }
  return outline;
}

double totalOf(const LoopTraffic &traffic) {
  return std::accumulate(traffic.begin(), traffic.end(), 0.0);
}

// Where a loop of machine code stands among the kernel's.
struct Counterpart {
  std::optional<size_t> loop = {};
  uint64_t iterations = 1; // that one of its own stands for
};

// 0 for a loop that has the same lines and the same traffic. Unrolling multiplies all of that
// alike.
double distanceBetween(const MachineLoop &machine, const MachineLoop &own) {
  double distance = 0;
  for (const auto [theirs, ours] : llvm::zip(machine.traffic, own.traffic))
    distance +=
        std::abs(ratio(theirs, totalOf(machine.traffic)) - ratio(ours, totalOf(own.traffic)));
  const auto isMissing = [&](unsigned line) {
    return !machine.lines.empty() && !machine.lines.contains(line);
  };
  distance += 2 * ratio(static_cast<double>(llvm::count_if(own.lines, isMissing)),
                        static_cast<double>(own.lines.size()));
  const double doublings = std::log2((totalOf(machine.traffic) + 1) / (totalOf(own.traffic) + 1));
  return distance + (doublings > 0 ? doublings / 16 : -doublings / 2);
}

// A loop is looked for within the counterpart of the one around it. Of several that are one loop's,
// the most unrolled is its body, and the others do the few iterations that are left.
std::vector<Counterpart> counterpartsOf(const std::vector<MachineLoop> &machine,
                                        const Kernel &kernel) {
  constexpr double MostDistance = 1.5;
  std::vector<Counterpart> found;
  std::map<size_t, size_t> bodies; // the machine's loop for each of the kernel's
  std::vector<bool> isRest(machine.size());
  for (const MachineLoop &loop : machine) {
    const Counterpart outer = loop.outer ? found[*loop.outer] : Counterpart();
    Counterpart &best = found.emplace_back(outer);
    double least = MostDistance;
    for (const Step &step : outer.loop ? kernel.loops[*outer.loop].body : kernel.body)
      if (step.kind == Step::Kind::Loop) {
        const MachineLoop own = outlineOf(kernel.loops[step.index], kernel);
        // Of loops that are alike, each takes the first that is free.
        if (const double distance =
                distanceBetween(loop, own) + (bodies.contains(step.index) ? 0.01 : 0);
            distance < least) {
          least = distance;
          best = {step.index, std::max<uint64_t>(1, std::llround(ratio(totalOf(loop.traffic),
                                                                       totalOf(own.traffic))))};
        }
      }
    if (!best.loop || best.loop == outer.loop)
      continue;
    size_t &body = bodies.try_emplace(*best.loop, found.size() - 1).first->second;
    if (found[body].iterations != best.iterations)
      isRest[found[body].iterations < best.iterations ? std::exchange(body, found.size() - 1)
                                                      : found.size() - 1] = true;
  }
  for (size_t index = 0; index < machine.size(); ++index)
    if (const std::optional<size_t> outer = machine[index].outer;
        isRest[index] || (outer && isRest[*outer])) {
      isRest[index] = true;
      found[index] = outer ? found[*outer] : Counterpart();
    }
  return found;
}

// It runs when the accesses on its line do, if they agree.
Expr guardAt(const Location &place, const std::vector<Step> &body, const Kernel &kernel) {
  std::optional<Expr> guard;
  for (const Step &step : body)
    if (step.kind == Step::Kind::Access && kernel.accesses[step.index].space != Space::Local &&
        kernel.accesses[step.index].location.line == place.line) {
      if (guard && *guard != kernel.accesses[step.index].guard)
        return boolean(true);
      guard = kernel.accesses[step.index].guard;
    }
  return guard.value_or(boolean(true));
}

void addSpills(Kernel &kernel, const Resources &resources) {
  const std::vector<Counterpart> counterparts = counterpartsOf(resources.loops, kernel);
  const unsigned first = std::ranges::min(resources.spills, {}, &Spill::offset).offset / 16 * 16;
  const Spill last = std::ranges::max(resources.spills, {}, &Spill::offset);
  const Expr base = addLocalObject(
      {.name = "spilled registers", .bytes = last.offset + last.bytes - first, .holdsSpills = true},
      kernel);
  const std::string ownFile = llvm::sys::path::filename(kernel.location.file).str();
  for (const Spill &spill : resources.spills) {
    const auto [loop, iterations] = spill.loop ? counterparts[*spill.loop] : Counterpart();
    const auto line = spill.lines.find(ownFile);
    Access access{.location = line != spill.lines.end()
                                  ? Location{kernel.location.file, line->second, 1}
                              : loop ? kernel.loops[*loop].location
                                     : kernel.location,
                  .operation = spill.operation,
                  .bytes = spill.bytes,
                  .base = base,
                  .address = base + (spill.offset - first),
                  .doubt = {Why::SpillsCounted}};
    if (line != spill.lines.end())
      access.guard = guardAt(access.location, bodyOf(loop, kernel), kernel);
    if (loop)
      access.guard = both(
          access.guard, binary(Op::Eq, remainder(iteration(kernel.loops[*loop].depth), iterations),
                               constant(0, Int64)));
    kernel.spillBytes += access.writes() ? access.bytes : 0;
    addAccess(std::move(access), loop, kernel);
  }
}

// All that is known of it is its size, so each word is taken to be written once.
void addRestOfFrame(uint64_t bytes, Kernel &kernel) {
  const Expr base =
      addLocalObject({.name = "the stack frame that ptxas reports", .bytes = bytes}, kernel);
  kernel.body.push_back({Step::Kind::Loop, kernel.loops.size()});
  kernel.loops.push_back(
      {.location = kernel.location,
       .continues = binary(Op::ULt, iteration(0) + 1, constant(bytes / BankBytes, Int64)),
       .isUnrolledByFour = true});
  addAccess({.location = kernel.location,
             .operation = Operation::Store,
             .base = base,
             .address = base + iteration(0) * BankBytes},
            kernel.loops.size() - 1, kernel);
}

} // namespace

void adoptResources(Kernel &kernel, const Resources &resources) {
  kernel.registers = resources.registers;
  // With no stack, what was left in local memory is in registers.
  for (Access &access : kernel.accesses)
    if (access.space == Space::Local && resources.stackBytes == 0 && !resources.mayCallOtherFrames)
      access.guard = boolean(false);
  if (!resources.spills.empty())
    addSpills(kernel, resources);
  // The slow path of a sine, and the arguments of a printf, take a little stack and hardly use it.
  constexpr uint64_t IdleStackBytes = 128;
  if (const uint64_t known = kernel.bytesIn(Space::Local);
      resources.stackBytes > known + IdleStackBytes)
    addRestOfFrame(resources.stackBytes - known, kernel);
}

// ptxas can compute other values again, or order their instructions in another way, but it must
// keep these. Each that has no register is loaded and stored in each iteration.
void estimateSpills(Kernel &kernel, const Gpu &gpu) {
  const auto fullest = std::ranges::max_element(kernel.loops, {}, &Loop::carriedWords);
  const unsigned most = mostRegistersOf(kernel, gpu);
  const unsigned spare = gpu.calibration.occupancy.spareRegisters;
  if (fullest == kernel.loops.end() || fullest->carriedWords + spare <= most)
    return;
  const unsigned words = std::min(
      fullest->carriedWords, std::max(kernel.mostLiveWords, fullest->carriedWords) + spare - most);
  kernel.spillBytes = words * BankBytes;
  const Expr base = addLocalObject(
      {.name = "spilled registers", .bytes = kernel.spillBytes, .holdsSpills = true}, kernel);
  for (const Operation operation : {Operation::Load, Operation::Store})
    for (unsigned offset = 0; offset < kernel.spillBytes; offset += BankBytes)
      addAccess({.location = fullest->location,
                 .operation = operation,
                 .base = base,
                 .address = base + offset,
                 .doubt = {Why::SpillsEstimated}},
                fullest - kernel.loops.begin(), kernel);
}

} // namespace warplint
