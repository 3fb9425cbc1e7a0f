#include "models/execution/InitialContents.h"

#include <ranges>

namespace warplint {
namespace {

constexpr uint64_t WorkOfLayer = 6;

int64_t bytesIn(Type type) { return (type.bits + 7) / 8; }

} // namespace

void InitialContents::read(const LaneValues &offsets, LaneMask lanes, Type type, Lanes &bits) {
  if (const Reason &doubt = allocation.contents.doubt)
    state->addDoubt({doubt.why, allocation.name, doubt.number});
  const LaneMask wanted = lanes;
  for (const Layer &layer : std::views::reverse(allocation.contents.layers))
    if (lanes != 0)
      lanes = readLayer(layer, offsets, lanes, type, bits);
  bits.unknown |= lanes;
  if (!std::exchange(wasRead, true) && (bits.unknown & wanted) != 0)
    state->lacking.insert(allocation.name);
}

InitialContents::Placing InitialContents::place(const Layer &layer, const LaneValues &offsets,
                                                LaneMask lanes, Type type) {
  const auto [from, to] = layer.span();
  const int64_t width = bytesIn(type);
  const bool hasElements = layer.formula || layer.elementBytes > 1 || layer.axes.size() > 1 ||
                           !layer.isWritten.isConstant() ||
                           (!layer.axes.empty() && layer.axes[0].strideBytes > 1);
  Placing placing;
  forEachBit(lanes, [&](unsigned lane) {
    const auto offset = static_cast<int64_t>(offsets[lane]);
    if (offset + width <= from || offset >= to)
      return;
    bool isAcross = offset < from || offset + width > to;
    bool isInElement = true;
    if (hasElements && !isAcross) {
      placing.positions.resize(layer.axes.size());
      uint64_t rest = offset - layer.start;
      for (size_t axis = 0; axis < layer.axes.size(); ++axis) {
        const auto [stride, count] = layer.axes[axis];
        isInElement &= (placing.positions[axis][lane] = rest / stride) < count;
        rest %= stride;
        isAcross |= rest + width > stride;
      }
      isInElement &= rest < layer.elementBytes;
      isAcross |= isInElement && rest + width > layer.elementBytes;
      placing.phases[lane] = rest;
    }
    (isAcross ? placing.across : placing.within) |= (isAcross || isInElement ? 1U : 0U) << lane;
  });
  return placing;
}

LaneMask InitialContents::readLayer(const Layer &layer, const LaneValues &offsets, LaneMask lanes,
                                    Type type, Lanes &bits) {
  state->work += WorkOfLayer;
  if (layer.formula && layer.elementBytes == 0) {
    const auto [entry, isNew] = usersFormulas.try_emplace({type.bits, type.isFloat});
    if (isNew)
      entry->second = valueFromUser(layer, iteration(0), type, allocation.bytes);
    readFormula(entry->second, {.within = lanes, .positions = {offsets}}, bits);
    return 0;
  }
  Placing placing = place(layer, offsets, lanes, type);
  if (placing.across != 0)
    readInHalves(offsets, placing.across, type, bits);
  if (placing.within != 0 && !layer.isWritten.is(1)) {
    const LaneValues *isWritten = evaluate(layer.isWritten, placing.positions);
    if (isWritten == nullptr) {
      bits.unknown |= placing.within;
      return lanes & ~(placing.within | placing.across);
    }
    placing.within &= ~Lanes{.isUniform = false, .values = *isWritten}.whereEqual(0);
  }
  if (placing.within == 0)
    return lanes & ~placing.across;
  if (layer.formula && layer.target)
    readFormula(*layer.formula + static_cast<int64_t>(slotOfAllocation(*layer.target) * SlotBytes),
                placing, bits);
  else if (layer.formula)
    readFormula(*layer.formula, placing, bits);
  else if (!layer.bytes.empty())
    forEachBit(placing.within, [&](unsigned lane) {
      uint64_t at = offsets[lane] - layer.start;
      if (layer.stretchBytes != 0)
        at = at / layer.stretchBytes * layer.keptBytes + at % layer.stretchBytes % layer.keptBytes;
      bits.values[lane] = layer.bytes.read(at, {type.bits});
    });
  else if (layer.writer && state->readEarlier)
    state->readEarlier(*layer.writer, allocation.identity, offsets, placing.within, type, bits);
  else
    bits.unknown |= placing.within;
  return lanes & ~(placing.within | placing.across);
}

void InitialContents::readInHalves(const LaneValues &offsets, LaneMask lanes, Type type,
                                   Lanes &bits) {
  const int64_t half = bytesIn(type) / 2;
  const Type part = {static_cast<uint8_t>(8 * half)};
  LaneValues later = offsets;
  for (uint64_t &offset : later)
    offset += half;
  Lanes upper{.isUniform = false};
  read(offsets, lanes, part, bits);
  read(later, lanes, part, upper);
  bits.unknown |= upper.unknown;
  forEachBit(lanes, [&](unsigned lane) {
    bits.values[lane] = lowBits(bits.values[lane], part.bits) | upper.values[lane] << part.bits;
  });
}

void InitialContents::readFormula(const Expr &formula, const Placing &placing, Lanes &bits) {
  const LaneValues *elements = evaluate(formula, placing.positions);
  if (elements == nullptr) {
    bits.unknown |= placing.within;
    return;
  }
  const Type type = formula.type();
  forEachBit(placing.within, [&](unsigned lane) {
    const uint64_t element = (*elements)[lane];
    bits.values[lane] =
        (type.isFloat ? compute(Op::Reinterpret, {type.bits}, type, element, 0) : element) >>
        8 * placing.phases[lane];
  });
}

const LaneValues *InitialContents::evaluate(const Expr &formula,
                                            std::span<const LaneValues> inputs) {
  if (formula.dependsOn(source::Random))
    state->addDoubt({Why::RandomData});
  LaneFormula &compiled = formulas.try_emplace(formula, formula).first->second;
  state->work += compiled.size();
  return compiled.evaluate(inputs);
}

} // namespace warplint
