#include "models/kernel/Contents.h"

#include "models/expr/LinearForm.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace warplint {
namespace {

constexpr uint64_t UsualElementCount = 1 << 20;

// The places that a load may read: `first` plus any multiple of `step`, or `first` alone.
struct Load {
  Expr offset;
  Type type;
  int64_t first = 0;
  uint64_t step = 0;

  uint64_t bytes() const { return (type.bits + 7) / 8; }
};

Load describe(const Expr &offset, Type type) {
  const LinearForm form = linearize(offset, Overflow::Ignored);
  Load load{offset, type, form.offset};
  for (const LinearForm::Term &term : form.terms)
    load.step = std::gcd(load.step, static_cast<uint64_t>(std::abs(term.factor)));
  return load;
}

uint64_t modulo(int64_t value, uint64_t period) {
  const auto divisor = static_cast<int64_t>(period);
  return (value % divisor + divisor) % divisor;
}

// Where in an element of the layer the load begins. Both repeat with the greatest common divisor of
// their strides, so that is the same for each place that it reads. Null if it never touches one.
std::optional<int64_t> phaseIn(const Layer &layer, const Load &load) {
  const int64_t distance = load.first - layer.start;
  uint64_t period = load.step;
  for (const Layer::Axis &axis : layer.axes)
    period = std::gcd(period, axis.strideBytes);
  if (period == 0)
    return distance;
  const uint64_t phase = modulo(distance, period);
  if (phase < layer.elementBytes)
    return phase;
  return phase + load.bytes() > period ? std::optional<int64_t>(phase - period) : std::nullopt;
}

// Whether each place that the load reads within the layer's span is one of its elements.
bool hasNoGaps(const Layer &layer, const Load &load) {
  uint64_t spanned = layer.axes.empty() ? layer.elementBytes : layer.axes.back().strideBytes;
  if (load.step % spanned != 0)
    return false;
  for (const Layer::Axis &axis : std::views::reverse(layer.axes)) {
    if (axis.strideBytes != spanned)
      return false;
    spanned *= axis.count;
  }
  return true;
}

Expr isBelow(const Expr &value, uint64_t limit) {
  return binary(Op::ULt, value, constant(limit, Int64));
}

// The stretches of an allocation in which a load has not found a layer yet.
class Uncovered {
public:
  Uncovered(const Load &load, std::optional<uint64_t> bytes) : load(load) {
    if (load.step == 0)
      stretches = {{load.first, load.first + 1}};
    else
      stretches = {{0, bytes ? static_cast<int64_t>(*bytes) : Layer::Window().to}};
  }

  bool isReadIn(Layer::Window span) const {
    return std::ranges::any_of(stretches, [&](Layer::Window stretch) {
      return hasPlaceIn({std::max(stretch.from, span.from + 1 - static_cast<int64_t>(load.bytes())),
                         std::min(stretch.to, span.to)});
    });
  }

  void remove(Layer::Window span) {
    for (const Layer::Window stretch : std::exchange(stretches, {}))
      for (const Layer::Window rest : {Layer::Window{stretch.from, std::min(stretch.to, span.from)},
                                       Layer::Window{std::max(stretch.from, span.to), stretch.to}})
        if (hasPlaceIn(rest))
          stretches.push_back(rest);
  }

private:
  bool hasPlaceIn(Layer::Window part) const {
    const uint64_t lead = load.step == 0 ? 0 : modulo(load.first - part.from, load.step);
    return part.from + static_cast<int64_t>(lead) < part.to;
  }

  const Load &load;
  std::vector<Layer::Window> stretches;
};

// The part of an element that a load of `type` reads, `phase` bytes into it.
Expr partOf(const Expr &element, uint64_t phase, Type type) {
  const Expr bits = convert(Op::Reinterpret, element, {element.type().bits});
  return convert(Op::Reinterpret,
                 resize(quotient(bits, uint64_t{1} << 8 * phase), {type.bits}, Op::ZExt), type);
}

Expr placeInBytes(const Layer &layer, const Expr &offset) {
  if (layer.stretchBytes == 0)
    return offset;
  return quotient(offset, layer.stretchBytes) * static_cast<int64_t>(layer.keptBytes) +
         remainder(remainder(offset, layer.stretchBytes), layer.keptBytes);
}

struct LayerReading {
  Expr isCovered;
  Expr value;
};

std::optional<LayerReading> read(const Layer &layer, const Load &load, int64_t phase) {
  const auto [from, to] = layer.span();
  Expr isCovered = isBelow(load.offset + -from, to - from);
  if (!layer.bytes.empty())
    return LayerReading{
        both(isCovered, layer.isWritten),
        stored(layer.bytes, placeInBytes(layer, load.offset + -layer.start), load.type)};
  // A formula has no number for a pointer. Only running the kernel follows one.
  if (!layer.formula || layer.target || phase < 0 || phase + load.bytes() > layer.elementBytes)
    return std::nullopt;
  Expr rest = load.offset + -(layer.start + phase);
  Expr isElement = boolean(true);
  ExprMap<Expr> positions;
  for (const Layer::Axis &axis : layer.axes) {
    const Expr position = quotient(rest, axis.strideBytes);
    isElement = both(isElement, isBelow(position, axis.count));
    rest = remainder(rest, axis.strideBytes);
    positions.emplace(iteration(positions.size()), position);
  }
  if (!hasNoGaps(layer, load))
    isCovered = both(isCovered, both(isElement, isBelow(rest, 1)));
  return LayerReading{both(isCovered, substitute(layer.isWritten, positions)),
                      partOf(substitute(*layer.formula, positions), phase, load.type)};
}

} // namespace

// The user's formulas are over doubles or 64-bit integers, and convert as C would.
Expr valueFromUser(const Layer &layer, const Expr &offset, Type type,
                   std::optional<uint64_t> bytes) {
  const uint64_t width = (type.bits + 7) / 8;
  const uint64_t count =
      bytes ? std::max<uint64_t>(1, (*bytes - layer.start) / width) : UsualElementCount;
  const Expr value = substitute(layer.formula.value_or(Expr()),
                                {{iteration(0), quotient(offset + -layer.start, width)},
                                 {elementCount(), constant(count, Int64)}});
  if (value.type().isFloat)
    return convert(type.isFloat ? Op::FloatToFloat : Op::FloatToInt, value, type);
  return type.isFloat ? convert(Op::SignedToFloat, value, type) : resize(value, type, Op::SExt);
}

Layer::Window Layer::span() const {
  return {std::max(start, window.from),
          std::min(start + static_cast<int64_t>(extent()), window.to)};
}

uint64_t Layer::extent() const {
  uint64_t length = elementBytes;
  for (const Axis &axis : axes)
    length += axis.strideBytes * (axis.count - 1);
  return length;
}

Expr elementCount() { return iteration(1); }

std::optional<Expr> Contents::valueAt(const Expr &offset, Type type,
                                      std::optional<uint64_t> bytes) const {
  const Load load = describe(offset, type);
  std::vector<LayerReading> readings; // the newest first
  Uncovered uncovered(load, bytes);
  for (const Layer &layer : std::views::reverse(layers)) {
    if (layer.formula && layer.elementBytes == 0) {
      readings.push_back({boolean(true), valueFromUser(layer, offset, type, bytes)});
      break;
    }
    const Layer::Window span = layer.span();
    const std::optional<int64_t> phase =
        span.from < span.to && uncovered.isReadIn(span) ? phaseIn(layer, load) : std::nullopt;
    if (!phase)
      continue;
    const std::optional<LayerReading> reading = read(layer, load, *phase);
    if (!reading)
      return std::nullopt;
    if (!reading->isCovered.is(0))
      readings.push_back(*reading);
    if (reading->isCovered.is(1) || (hasNoGaps(layer, load) && layer.isWritten.is(1)))
      uncovered.remove(span);
  }
  std::optional<Expr> value;
  for (const LayerReading &reading : std::views::reverse(readings))
    value = value ? select(reading.isCovered, reading.value, *value) : reading.value;
  return value;
}

} // namespace warplint
