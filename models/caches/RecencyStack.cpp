#include "models/caches/RecencyStack.h"

#include "models/base/Assert.h"

namespace warplint {

Distance RecencyStack::prefix(Moment end) const {
  Distance sum;
  for (; end > 0; end &= end - 1)
    sum = sum + counts[end];
  return sum;
}

void RecencyStack::change(Moment moment, Distance distance) {
  total = total + distance;
  for (; moment < counts.size(); moment += moment & -moment)
    counts[moment] = counts[moment] + distance;
}

// A node holds the sum from its number with the lowest bit cleared up to itself.
RecencyStack::Moment RecencyStack::mark() {
  const Moment next = counts.size();
  counts.push_back(prefix(next - 1) - prefix(next & (next - 1)));
  linesAtTop = 0;
  return next;
}

RecencyStack::Moment RecencyStack::moveToTop(std::optional<Moment> from, double room) {
  constexpr unsigned LinesPerMoment = 16; // a hundredth of an H100's L1
  WARPLINT_ASSERT(!from || (*from >= 1 && *from <= now()));
  if (from == now())
    return now();
  if (from)
    change(*from, {-1, -room});
  if (++linesAtTop > LinesPerMoment)
    mark();
  change(now(), {1, room});
  return now();
}

void RecencyStack::addUnseen(Distance distance) {
  change(mark(), distance);
  mark();
}

} // namespace warplint
