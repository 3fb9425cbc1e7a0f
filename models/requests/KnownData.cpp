#include "models/requests/KnownData.h"

namespace warplint {

void DataUse::add(const DataUse &other) {
  known.insert(other.known.begin(), other.known.end());
  unknown.insert(other.unknown.begin(), other.unknown.end());
  if (!doubt)
    doubt = other.doubt;
}

std::optional<Expr> KnownData::valueOfLoad(const Expr &load, Rewriter &bind) {
  if (allocations.isLoadedPointer(load))
    return std::nullopt;
  const std::optional<BoundPointer> place = allocations.pointerOf(load[0], bind);
  if (!place || !allocations.isDescribed(place->allocation))
    return std::nullopt;
  const Allocation &array = allocations[place->allocation];
  if (array.space != Space::Global && array.space != Space::Constant)
    return std::nullopt;
  std::optional<Expr> value;
  // What threads update atomically is soon other than it was.
  if (!array.contents.layers.empty() && changeTo(place->allocation, bind) < Operation::Atomic)
    value = array.contents.valueAt(place->offset, load.type(), array.bytes);
  sources[load] = {place->allocation, value.has_value()};
  // At an unknown place, it is as unknown as any other load.
  return value && !value->dependsOn(source::Unknowable) ? value : std::nullopt;
}

Operation KnownData::changeTo(size_t allocation, Rewriter &bind) {
  if (!changes) {
    changes.emplace();
    for (const Access &access : kernel.accesses)
      if (access.writes() && access.base && access.space == Space::Global &&
          !isData(access.base->op()))
        if (const std::optional<BoundPointer> base = allocations.pointerOf(*access.base, bind))
          (*changes)[base->allocation] = std::max((*changes)[base->allocation], access.operation);
  }
  return (*changes)[allocation];
}

DataUse KnownData::useIn(const Expr &expr, Rewriter &bind) {
  if (!expr.dependsOn(source::Data))
    return {};
  if (const auto found = uses.find(expr); found != uses.end())
    return found->second;
  DataUse use;
  for (const Expr &load : nodesOf(expr, Op::Loaded)) {
    const auto found = sources.find(load);
    if (found == sources.end())
      continue;
    const auto [allocation, isKnown] = found->second;
    const std::string name = load.name().substr(0, load.name().rfind('['));
    if (!isKnown) {
      use.unknown.insert(name);
      continue;
    }
    use.known.insert(allocation);
    use.lanesFollowKnown |= load.dependsOn(source::Thread) && !bind(load).isConstant();
    if (changeTo(allocation, bind) != Operation::Load)
      use.doubt = {Why::KernelChangesData, name};
    else if (const Reason &doubt = allocations[allocation].contents.doubt)
      use.doubt = {doubt.why, name, doubt.number};
  }
  return uses[expr] = use;
}

} // namespace warplint
