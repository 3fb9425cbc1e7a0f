#include "tests/models/RandomGridKernel.h"

#include "models/expr/Print.h"
#include "tests/models/Random.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warplint::test {
namespace {

struct Domain2d {
  int64_t width;
  int64_t height;
  Expr x = globalIndex(0);
  Expr y = globalIndex(1);
  Expr guard = boolean(true);
};

// By tiles, or by one flat index in a grid that may be too large.
Launch coverDomain(Domain2d &domain, Random &random) {
  const auto along = [](int64_t elements, uint64_t threads) { return ceilDiv(elements, threads); };
  if (random.between(0, 2) == 0) {
    const int64_t elements = domain.width * domain.height;
    domain.x = remainder(globalIndex(), domain.width);
    domain.y = quotient(globalIndex(), domain.width);
    domain.guard = less(globalIndex(), number(elements));
    return {.grid = {along(elements, 64) * random.pick<uint64_t>({1, 1, 2}), 1, 1},
            .block = {64, 1, 1}};
  }
  const auto block = random.pick<Dim3>({{64, 1, 1}, {32, 2, 1}, {16, 4, 1}, {8, 8, 1}});
  domain.guard = both(less(domain.x, number(domain.width)), less(domain.y, number(domain.height)));
  return {.grid = {along(domain.width, block[0]), along(domain.height, block[1]), 1},
          .block = block};
}

Expr someGuard(const Domain2d &domain, Random &random) {
  switch (random.between(0, 9)) {
  case 0: return less(domain.x, number(domain.width / random.between(2, 4)));
  case 1: return less(domain.y, number(domain.height / random.between(2, 4)));
  case 2: return both(less(number(0), domain.x), less(number(0), domain.y));
  case 3: return less(domain.x, domain.y);
  case 4: return binary(Op::Eq, remainder(domain.y, random.between(2, 4)), number(0));
  default: return boolean(true);
  }
}

// A coordinate as filters, resamplings and borders change it.
Expr moved(const Expr &place, int64_t size, const Expr &step, Random &random) {
  const Expr near = place + random.between(-2, 2);
  switch (random.between(0, 11)) {
  case 0: return binary(Op::SMin, binary(Op::SMax, near, number(0)), number(size - 1));
  case 1: return select(less(place + 1, number(size)), place + 1, number(0));
  case 2: return remainder(place + random.between(1, size - 1), size);
  case 3: return number(size - 1) - place;
  case 4: return quotient(place, random.between(2, 4));
  case 5: return place + step;
  case 6:
  case 7: return near;
  default: return place;
  }
}

} // namespace

RandomGridKernel::RandomGridKernel(unsigned seed) {
  Random random(seed);
  Domain2d domain{random.pick<int64_t>({64, 100, 128, 250, 256}), random.between(90, 160)};
  launch = coverDomain(domain, random);
  const auto trips = random.pick<int64_t>({1, 1, 2, 3});
  made.loop(less(counter(0) + 1, number(trips)), domain.guard);
  description = fmt::format("{} by {}, grid {}, block {}, {} trips", domain.width, domain.height,
                            launch.grid, launch.block, trips);
  const int64_t plane = 2 * 256 * 256;
  for (auto array = static_cast<unsigned>(random.between(1, 3)); array > 0; --array) {
    const int64_t layout = random.between(0, 7);
    const auto fields = random.pick<int64_t>({1, 1, 1, 2, 3, 16});
    const Expr guard = someGuard(domain, random);
    for (int64_t taps = random.between(1, 3); taps > 0; --taps) {
      const Expr x = moved(domain.x, domain.width, counter(0), random);
      const Expr y = moved(domain.y, domain.height, counter(0), random);
      const Expr place = layout == 0   ? x * domain.height + y
                         : layout == 1 ? x
                         : layout == 2 ? y * domain.width + x + counter(0) * plane
                                       : y * domain.width + x;
      const Expr index = place * fields + random.between(0, fields - 1) + plane;
      made.add(element(index, 4, Space::Global, array), guard);
      description += fmt::format("\n  if {}: a{}[{}]", toString(guard), array, toString(index));
    }
  }
  if (random.between(0, 1) == 0) {
    const auto array = random.pick<unsigned>({1, 4, 4});
    made.add(stored(element(domain.y * domain.width + domain.x + plane, 4, Space::Global, array)));
    description += fmt::format("\n  stores to a{}", array);
  }
}

} // namespace warplint::test
