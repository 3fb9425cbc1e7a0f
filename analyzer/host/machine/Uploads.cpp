// Machine: what is known of memory beyond its values, and how that reaches a launch.
//
// A filled array is unknown to the host program, as no cell holds its elements. Its patch keeps a
// History all the same, which copies carry along, and from which a launch gets its contents.
#include "analyzer/host/machine/Machine.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::host {

void Machine::remember(ObjectId object, Range range, Likely likely, History history) {
  if ((*this)[object].kind == HostObject::Kind::Constant || range.from >= range.to)
    return;
  forget(object, range, likely);
  const Cell *cell = cellAt(cellsOf(object, state), range.from);
  if (cell != nullptr && (*this)[object].aliases.empty())
    patches[cell->patch].history = std::make_shared<const History>(std::move(history));
}

// In a pass over a loop, at an offset that depends on the counter.
void Machine::noteFill(const Value &address, int64_t bytes, const Cells &cells) {
  constexpr size_t MostFields = 16;
  const bool isPlain = cells.size() <= MostFields && llvm::all_of(cells, [](const Cell &cell) {
                         return cell.kind == Cell::Kind::Scalar;
                       });
  const auto add = [&](int64_t offset, uint64_t size, std::optional<Expr> formula) {
    fills.add(
        {address.object,
         address.reach,
         {.start = address.offset() + offset, .elementBytes = size, .formula = std::move(formula)},
         state.path.steps()});
  };
  if (!isPlain)
    return add(0, bytes, std::nullopt);
  for (const Cell &cell : cells)
    add(cell.offset, cell.size, formulaOf(cell.value));
}

Cell Machine::untouchedCell(ObjectId variable) {
  const Cell cell = unknownCell(Everything);
  patches.back().history =
      std::make_shared<const History>(History{.owner = variable, .isOfVariable = true});
  return cell;
}

void Machine::keepFills(ObjectId object, const std::vector<Fill> &all, const State &before) {
  Range range = all[0].reach;
  History history;
  for (const Fill &fill : all) {
    range = {std::min(range.from, fill.reach.from), std::max(range.to, fill.reach.to)};
    history.fills.push_back(fill.layer);
  }
  history.under = slice(cellsOf(object, before), range);
  const llvm::SaveAndRestore pause(fills.isPaused, true); // a loop around this one has them already
  remember(object, range, Likely::None, std::move(history));
}

void Machine::writeUpTo(const Value &to, const Value &bytes, const Cells &cells) {
  const Value address = decided(to);
  if (!address.isFixedPointer())
    return forget(to, bytes);
  // How far it goes matters only if something lies there already.
  const Range range = {address.signedValue(), Everything.to};
  const bool isWhole = (*this)[address.object].bytes == bytes.offset() ||
                       slice(cellsOf(address.object, state), range).empty();
  if (!isWhole)
    return forget(to, bytes);
  remember(address.object, range, Likely::None,
           {.under = slice(cells, {0, range.to - std::max<int64_t>(range.from, 0)}, range.from)});
}

void Machine::passToKernel(ObjectId object, const std::set<Visitor> &visitors) {
  const bool isReadByHost = (*this)[object].kind != HostObject::Kind::Device;
  const Cells &cells = cellsOf(object, state);
  const Cell *only = cells.size() == 1 && cells[0].kind == Cell::Kind::Unknown &&
                             cells[0].offset == Everything.from && cells[0].end() == Everything.to
                         ? cells.data()
                         : nullptr;
  const History *earlier = only != nullptr ? patches[only->patch].history.get() : nullptr;
  // Values that the host has read since the last launch must not be found again.
  const auto read = only != nullptr ? patchValues.lower_bound({only->patch, Everything.from, {}})
                                    : patchValues.end();
  const bool wasRead = read != patchValues.end() && std::get<0>(read->first) == only->patch;
  const bool isNews = earlier != nullptr ? earlier->owner != object ||
                                               !std::ranges::includes(earlier->visitors, visitors)
                                         : only == nullptr;
  if (!wasRead && !isNews)
    return;
  History history = earlier != nullptr && earlier->owner == object && !earlier->visitors.empty()
                        ? *earlier
                        : History{cells};
  history.visitors.insert(visitors.begin(), visitors.end());
  // Each launch gets a copy of the set, so a long one gives way to a kernel that may write
  // anything.
  constexpr size_t MostVisitors = 128;
  if (history.visitors.size() > MostVisitors)
    history.visitors = {Visitor()};
  history.owner = object;
  history.isOfVariable =
      (*this)[object].kind == HostObject::Kind::Unified && (*this)[object].global != nullptr;
  work += history.under.size() + history.visitors.size();
  remember(object, Everything, isReadByHost ? Likely::Unchanged : Likely::None, std::move(history));
}

} // namespace warplint::host
