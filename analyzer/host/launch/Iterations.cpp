#include "analyzer/host/launch/Iterations.h"

#include "analyzer/host/launch/KernelHints.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

// Each costs a prediction.
constexpr size_t MostApart = 5;
constexpr uint64_t MiddleParts = 3;

struct Part {
  LaterIterations iterations;
  bool standsForOthers = false;
};

uint64_t countOf(llvm::ArrayRef<LaterIterations> all) {
  uint64_t count = 0;
  for (const LaterIterations &iterations : all)
    count += iterations.count;
  return count;
}

// Those that differ only in what the kernel's accesses do not depend on are one.
std::vector<LaterIterations> distinctAmong(std::vector<LaterIterations> all,
                                           llvm::function_ref<bool(size_t)> matters) {
  std::vector<LaterIterations> distinct;
  for (LaterIterations &iterations : all) {
    std::erase_if(iterations.changes, [&](const auto &change) { return !matters(change.first); });
    if (const auto same =
            std::ranges::find(distinct, iterations.changes, &LaterIterations::changes);
        same != distinct.end())
      same->count += iterations.count;
    else if (!iterations.changes.empty())
      distinct.push_back(std::move(iterations));
  }
  return distinct;
}

// The last stands alone. The others are cut into parts that run about equally often, and the one in
// the middle of each stands for it.
std::vector<Part> partsOf(llvm::ArrayRef<LaterIterations> distinct) {
  std::vector<Part> parts;
  llvm::ArrayRef<LaterIterations> rest = distinct.drop_back();
  for (uint64_t left = MiddleParts; !rest.empty(); --left) {
    const auto reaching = [&](uint64_t count) {
      size_t taken = 1;
      for (uint64_t sum = rest[0].count; sum < count && taken < rest.size(); ++taken)
        sum += rest[taken].count;
      return taken;
    };
    const size_t taken = distinct.size() <= MostApart ? 1
                         : left == 1                  ? rest.size()
                                                      : reaching(countOf(rest) / left);
    const uint64_t count = countOf(rest.take_front(taken));
    parts.push_back({{rest[reaching((count + 1) / 2) - 1].changes, count}, taken > 1});
    rest = rest.drop_front(taken);
  }
  parts.push_back({distinct.back()});
  return parts;
}

} // namespace

std::vector<LaunchSite> sitesOfIterations(LaunchSite site, const Kernel &kernel) {
  const std::vector<LaterIterations> later = std::exchange(site.later, {});
  if (later.empty() || !site.count || !site.count->isConstant() ||
      countOf(later) >= site.count->bits())
    return {std::move(site)};
  const std::vector<bool> parameters = rolesOf(kernel).matters;
  const auto matters = [&](size_t number) {
    return number < FirstArgument || parameters[number - FirstArgument];
  };
  const std::vector<LaterIterations> distinct = distinctAmong(later, matters);
  const std::vector<Expr *> firsts = numbersOf(site);
  const auto isOpen = [&](const auto &change) {
    return !firsts[change.first]->isConstant() && !allocationIn(*firsts[change.first]);
  };
  if (distinct.empty() || llvm::any_of(site.openLater, matters) ||
      llvm::any_of(distinct, [&](const LaterIterations &iterations) {
        return llvm::any_of(iterations.changes, isOpen);
      }))
    return {std::move(site)};

  site.count = constant(site.count->bits() - countOf(distinct), Int64);
  site.shapeVaries = false;
  site.hasLaterIterations = true;
  site.varyingArguments.clear();
  std::vector<LaunchSite> sites = {site};
  for (const auto &[iterations, standsForOthers] : partsOf(distinct)) {
    LaunchSite &part = sites.emplace_back(site);
    part.count = constant(iterations.count, Int64);
    part.shapeVaries = standsForOthers;
    part.run.isLaterIteration = true;
    part.run.followsLaunch = false;
    const std::vector<Expr *> numbers = numbersOf(part);
    for (const auto &[index, change] : iterations.changes)
      *numbers[index] = numbers[index]->isConstant() ? change : *numbers[index] + change;
  }
  return sites;
}

} // namespace warplint
