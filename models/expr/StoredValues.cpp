#include "models/expr/Interval.h"

#include "models/expr/LinearForm.h"

#include <algorithm>
#include <cmath>

namespace warplint {
namespace {

constexpr int Samples = 256;

// The entries that a load can reach.
class Entries {
public:
  Entries(const Expr &load, Interval offsets)
      : table(load.parts().table), type(load.type()),
        step(static_cast<double>(std::max<uint64_t>(
            type.bits / 8, linearize(load[0], Overflow::Ignored).alignmentOfTerms(type.bits * 2)))),
        first(offsets.low - std::min(0.0, std::floor(offsets.low / step)) * step) {
    const double end = std::min(offsets.high, static_cast<double>(table.view().size() - 1));
    last = std::max(0.0, std::floor((end - first) / step));
  }

  double count() const { return last + 1; }
  double indexOfSample(int sample) const { return std::round(last * sample / Samples); }

  double operator[](double index) const {
    const uint64_t bits = table.read(static_cast<uint64_t>(first + step * index), type);
    return type.isFloat     ? decodeFloat(bits)
           : type.bits < 32 ? static_cast<double>(bits)
                            : static_cast<double>(signExtend(bits, type.bits));
  }

private:
  const Bytes &table;
  Type type;
  double step;
  double first;
  double last = 0;
};

} // namespace

Interval rangeOfStored(const Expr &load, Interval offsets) {
  const Entries entries(load, offsets);
  Interval values = {INFINITY, -INFINITY};
  for (int sample = 0; sample <= Samples; ++sample)
    if (const double value = entries[entries.indexOfSample(sample)]; std::isfinite(value))
      values = {std::min(values.low, value), std::max(values.high, value)};
  return values.low <= values.high ? values : Interval{};
}

double distinctStored(const Expr &load, Interval offsets) {
  constexpr double MostEntries = 1 << 18;
  const Entries entries(load, offsets);
  if (load.type().isFloat || entries.count() > MostEntries)
    return INFINITY;
  std::vector<double> values(static_cast<size_t>(entries.count()));
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = entries[static_cast<double>(index)];
  // Indices mostly lie close together, and to tick those off is far quicker than a sort.
  if (const auto [low, high] = std::ranges::minmax(values); high - low < 16 * entries.count()) {
    std::vector<char> isMet(static_cast<size_t>(high - low) + 1);
    for (const double value : values)
      isMet[static_cast<size_t>(value - low)] = 1;
    return static_cast<double>(std::ranges::count(isMet, 1));
  }
  std::ranges::sort(values);
  return static_cast<double>(std::ranges::unique(values).begin() - values.begin());
}

bool isShuffled(const Expr &load) {
  const Entries entries(load, {0, INFINITY});
  int rises = 0;
  int falls = 0;
  for (int sample = 0; sample < Samples; ++sample) {
    const double index = entries.indexOfSample(sample);
    rises += entries[index + 1] > entries[index] ? 1 : 0;
    falls += entries[index + 1] < entries[index] ? 1 : 0;
  }
  return std::min(rises, falls) > Samples / 4;
}

} // namespace warplint
