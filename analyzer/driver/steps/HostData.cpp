// A second evaluation of the host code, for arrays that steer a kernel and that the first has lost.
//
// It follows long loops, such as sorts and running sums, and draws the random numbers that cannot
// be told. So nothing but those arrays is taken from it.
#include "analyzer/driver/steps/Steps.h"

#include "analyzer/host/launch/LaunchContents.h"

namespace warplint {
namespace {

bool isLost(const LayerSite &layer) {
  return !layer.formula && layer.bytes.empty() && layer.visitors.empty();
}
bool isPartlyLost(const ContentsSite &contents) { return llvm::any_of(contents.layers, isLost); }

class DataNeeds {
public:
  DataNeeds(const Inventory &inventory, const ProgramWorkload &program) : program(program) {
    for (const ParsedKernel &parsed : inventory.kernels)
      if (parsed.isAnalyzed())
        kernels[parsed.identity] = &parsed.kernel;
  }

  // Of the last launch that needs what is lost; or 0.
  uint64_t latestTurn() {
    uint64_t turn = 0;
    for (const LaunchSite &site : program.sites)
      if (site.firstTurn > turn && lacksData(site, /*areResultsWanted=*/false))
        turn = site.firstTurn;
    return turn;
  }

private:
  bool lacksData(const LaunchSite &site, bool areResultsWanted) {
    const auto kernel = kernels.find(site.identity);
    if (kernel == kernels.end() || (areResultsWanted && !producers.insert(&site).second) ||
        site.arguments.size() != kernel->second->parameters.size())
      return false;
    const auto [entry, isNew] = steering.try_emplace({kernel->second, areResultsWanted});
    if (isNew && (areResultsWanted || kernel->second->mayNeedExecution()))
      entry->second = steeringArraysOf(*kernel->second, areResultsWanted);
    const auto isOfVariable = [&](size_t object) {
      const auto contents = site.variables.find(kernel->second->objects[object].qualifiedName());
      return contents != site.variables.end() &&
             kernel->second->objects[object].initializer.empty() && isPartlyLost(contents->second);
    };
    return llvm::any_of(entry->second.objects, isOfVariable) ||
           (entry->second.followsPointers &&
            llvm::any_of(llvm::make_second_range(site.contents), isPartlyLost)) ||
           llvm::any_of(entry->second.parameters, [&](size_t parameter) {
             const std::optional<size_t> allocation = allocationIn(site.arguments[parameter]);
             const auto contents =
                 allocation ? site.contents.find(*allocation) : site.contents.end();
             return contents != site.contents.end() &&
                    (isPartlyLost(contents->second) || writerLacksData(site, contents->first));
           });
  }

  bool writerLacksData(const LaunchSite &reader, size_t allocation) {
    return llvm::any_of(program.sites, [&](const LaunchSite &site) {
      const auto kernel =
          site.firstTurn < reader.firstTurn ? kernels.find(site.identity) : kernels.end();
      return kernel != kernels.end() &&
             llvm::any_of(kernel->second->accesses,
                          [&](const Access &access) {
                            return access.writes() && access.base &&
                                   access.base->op() == Op::Parameter &&
                                   access.base->index() < site.arguments.size() &&
                                   allocationIn(site.arguments[access.base->index()]) == allocation;
                          }) &&
             lacksData(site, /*areResultsWanted=*/true);
    });
  }

  const ProgramWorkload &program;
  std::map<std::string_view, const Kernel *> kernels;
  std::map<std::pair<const Kernel *, bool>, SteeringArrays> steering;
  std::set<const LaunchSite *> producers; // that have been looked at
};

bool isSameLaunch(const LaunchSite &first, const LaunchSite &second) {
  const auto agree = [](const Expr &left, const Expr &right) {
    return !left.isConstant() || left == right;
  };
  return first.identity == second.identity && first.location == second.location &&
         first.program == second.program && llvm::equal(first.grid, second.grid, agree) &&
         llvm::equal(first.block, second.block, agree) &&
         llvm::equal(first.arguments, second.arguments, agree);
}

// Gives a site the contents that it has lost, from the same site of another evaluation. That has
// unknowns and allocations of its own, so arrays are paired by the pointers that lead to them.
class ContentsTaker {
public:
  ContentsTaker(const LaunchSite &found, LaunchSite &site) : found(found), site(site) {}

  void takeAll() {
    for (const auto [own, other] : llvm::zip(site.arguments, found.arguments))
      takeArray(allocationIn(other), allocationIn(own));
    for (auto &[name, contents] : site.variables)
      if (found.variables.contains(name))
        takeIfLost(found.variables.at(name), contents);
  }

private:
  void takeArray(std::optional<size_t> there, std::optional<size_t> here) {
    if (here && there && site.contents.contains(*here) && found.contents.contains(*there) &&
        taken.insert(*here).second)
      takeIfLost(found.contents.at(*there), site.contents.at(*here));
  }

  void takeIfLost(ContentsSite richer, ContentsSite &contents) {
    bool isOpen = false;
    for (LayerSite &layer : richer.layers) {
      if (const std::optional<size_t> target = layer.target()) {
        const auto own = std::ranges::find(contents.layers, layer.start, &LayerSite::start);
        takeArray(target, own != contents.layers.end() ? own->target() : std::nullopt);
        layer.formula.reset();
      }
      layer.forEachValue([&](Expr &value) { isOpen |= value.dependsOn(source::Parameter); });
    }
    if (isPartlyLost(contents) && !isOpen)
      contents = std::move(richer);
  }

  const LaunchSite &found;
  LaunchSite &site;
  std::set<size_t> taken;
};

} // namespace

std::shared_ptr<const ProgramWorkload> withHostData(std::shared_ptr<const ProgramWorkload> program,
                                                    const Inventory &inventory,
                                                    const std::string &source, Scope scope) {
  scope.turnOfData = scope.executionBudget > 0 && scope.recording == nullptr
                         ? DataNeeds(inventory, *program).latestTurn()
                         : 0;
  if (scope.turnOfData == 0)
    return program;
  const std::shared_ptr<const ProgramWorkload> again = recoverWorkload(source, scope);
  std::multimap<uint64_t, const LaunchSite *> byTurn;
  for (const LaunchSite &site : again->sites)
    byTurn.emplace(site.firstTurn, &site);
  auto richer = std::make_shared<ProgramWorkload>(*program);
  for (LaunchSite &site : richer->sites)
    for (const auto &[turn, found] : llvm::make_range(byTurn.equal_range(site.firstTurn)))
      if (turn <= scope.turnOfData && isSameLaunch(site, *found))
        ContentsTaker(*found, site).takeAll();
  return richer;
}

} // namespace warplint
