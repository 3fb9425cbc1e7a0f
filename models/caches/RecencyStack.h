// Reuse distances: how many distinct lines were touched since a moment, and the room that they
// take.
//
// Each line is counted at the moment of its last use, so the distance is the sum of the counts from
// that moment on. A few lines share a moment, which keeps the stack small.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace warplint {

struct Distance {
  double lines = 0;
  double room = 0; // in L2, where a line may have two copies, and several SMs to share them

  Distance operator+(const Distance &other) const {
    return {lines + other.lines, room + other.room};
  }
  Distance operator-(const Distance &other) const { return *this + other * -1; }
  Distance operator*(double factor) const { return {lines * factor, room * factor}; }
};

class RecencyStack {
public:
  using Moment = uint32_t;

  Moment now() const { return counts.size() - 1; }
  // Everything touched from here on is later than everything before.
  Moment mark();
  // Touches a line that was last used at `from`, or never. Returns its new moment.
  Moment moveToTop(std::optional<Moment> from, double room = 0);
  // Counts lines that are touched in work which the sample skips.
  void addUnseen(Distance distance);
  Distance since(Moment moment) const { return total - prefix(moment - 1); }

private:
  Distance prefix(Moment end) const;
  void change(Moment moment, Distance distance);

  std::vector<Distance> counts = {{}, {}}; // a Fenwick tree from index 1
  Distance total;
  unsigned linesAtTop = 0;
};

} // namespace warplint
