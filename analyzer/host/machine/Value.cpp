#include "analyzer/host/machine/Value.h"
#include "models/base/Assert.h"

#include <algorithm>
#include <bit>

namespace warplint::host {
namespace {

Cells::const_iterator firstEndingAfter(const Cells &cells, int64_t offset) {
  return std::ranges::upper_bound(cells, offset, {}, &Cell::end);
}

Cell partOf(const Cell &cell, Range range) {
  Cell part = cell;
  part.offset = std::max(cell.offset, range.from);
  part.size = std::min(cell.end(), range.to) - part.offset;
  if (cell.kind != Cell::Kind::Scalar || part.size == cell.size)
    return part;
  const Type type{static_cast<uint8_t>(8 * part.size)};
  const int64_t shift = 8 * (part.offset - cell.offset);
  if (cell.value.isNumber())
    part.value = Value::number(storedBits(cell.value) >> shift, type);
  else if (!cell.value.holdsPointer() && !cell.value.type.isFloat)
    part.value =
        Value::of(resize(quotient(cell.value.expr(), uint64_t{1} << shift), type, Op::ZExt));
  else
    return Cell::unknown({part.offset, part.end()}, NoPatch);
  return part;
}

} // namespace

Value Value::of(const Expr &expr) {
  if (expr.isConstant())
    return number(expr.bits(), expr.type());
  if (expr.op() == Op::Allocation)
    return pointer(expr.index());
  if (expr.op() != Op::Add || expr[0].op() != Op::Allocation)
    return {.type = expr.type(), .term = expr};
  Value value = of(expr[1]);
  value.object = expr[0].index();
  return value;
}

Value Value::packing(Cells cells) {
  return {.packed = std::make_shared<const Cells>(std::move(cells))};
}

Expr Value::expr() const {
  return object == NoObject ? offset() : leaf(Op::Allocation, Int64, object) + offset();
}

uint64_t storedBits(const Value &number) {
  return number.type == Float32
             ? std::bit_cast<uint32_t>(static_cast<float>(decodeFloat(number.bits)))
             : number.bits;
}

Value fromStoredBits(uint64_t bits, Type type) {
  return Value::number(
      type == Float32 ? encodeFloat(std::bit_cast<float>(static_cast<uint32_t>(bits)), type) : bits,
      type);
}

std::optional<Expr> formulaOf(const Value &value) {
  const Expr formula = value.expr();
  if (formula.dependsOn(source::Allocation) &&
      (value.type != Int64 || nodesOf(formula, Op::Allocation).size() > 1))
    return std::nullopt;
  return value.type == Bool ? resize(formula, Int8, Op::ZExt) : formula;
}

const Cell *cellAt(const Cells &cells, int64_t offset) {
  const auto cell = firstEndingAfter(cells, offset);
  return cell != cells.end() && cell->offset <= offset ? &*cell : nullptr;
}

Cells slice(const Cells &cells, Range range, int64_t shift) {
  Cells parts;
  for (auto cell = firstEndingAfter(cells, range.from);
       cell != cells.end() && cell->offset < range.to && range.from < range.to; ++cell) {
    Cell &part = parts.emplace_back(partOf(*cell, range));
    part.offset += shift;
    part.moved += part.kind == Cell::Kind::Unknown ? shift : 0;
  }
  return parts;
}

void overwrite(Cells &cells, Range range, const Cells &replacement) {
  WARPLINT_ASSERT(std::ranges::adjacent_find(replacement, [](const Cell &first, const Cell &next) {
                    return first.end() > next.offset;
                  }) == replacement.end());
  if (range.from >= range.to)
    return;
  const auto first = firstEndingAfter(cells, range.from);
  const auto last = std::ranges::lower_bound(first, cells.cend(), range.to, {}, &Cell::offset);
  Cells all;
  if (first != last && first->offset < range.from)
    all.push_back(partOf(*first, {first->offset, range.from}));
  all.insert(all.end(), replacement.begin(), replacement.end());
  if (first != last && last[-1].end() > range.to)
    all.push_back(partOf(last[-1], {range.to, last[-1].end()}));
  cells.insert(cells.erase(first, last), all.begin(), all.end());
}

// A stretch ends wherever either version has the edge of a cell, unless that would cut a scalar.
void forEachDifference(const Cells &left, const Cells &right,
                       llvm::function_ref<void(Range, const Cells &, const Cells &)> visit) {
  const auto [leftFirst, rightFirst] = std::ranges::mismatch(left, right);
  std::vector<int64_t> edges;
  const auto addEdges = [&](Cells::const_iterator cell, const Cells &cells, const Cells &others) {
    for (; cell != cells.end(); ++cell)
      for (const int64_t edge : {cell->offset, cell->end()})
        if (const Cell *other = cellAt(others, edge);
            other == nullptr || other->kind != Cell::Kind::Scalar || other->offset == edge)
          edges.push_back(edge);
  };
  addEdges(leftFirst, left, right);
  addEdges(rightFirst, right, left);
  std::ranges::sort(edges);
  for (size_t index = 0; index + 1 < edges.size(); ++index) {
    const Range range = {edges[index], edges[index + 1]};
    const Cells leftPart = slice(left, range);
    if (const Cells rightPart = slice(right, range); leftPart != rightPart)
      visit(range, leftPart, rightPart);
  }
}

void forEachAlternative(const Value &value, llvm::function_ref<void(const Value &)> visit) {
  if (!value.isPointerChoice())
    return visit(value);
  forEachAlternative(Value::of(value.offset()[1]), visit);
  forEachAlternative(Value::of(value.offset()[2]), visit);
}

} // namespace warplint::host
