#include "models/caches/WriteOrder.h"

#include "models/expr/LinearForm.h"

#include <algorithm>

namespace warplint {
namespace {

LinearForm formOf(size_t access, const BoundKernel &bound) {
  return linearize(bound.accesses[access].pointer.offset, Overflow::Ignored);
}

// Positive if later blocks have higher addresses. The last axis that moves them is the slowest.
int64_t directionOf(const LinearForm &form) {
  for (unsigned axis = 3; axis-- > 0;)
    if (const int64_t factor = form.factorOf(blockIdx(axis)); factor != 0)
      return factor > 0 ? 1 : -1;
  return 0;
}

} // namespace

bool writesComeFirst(const Stream &writes, const Stream &reads, const BoundKernel &bound,
                     bool isOneWave) {
  if (writes.isRandom)
    return false;
  const size_t first = writes.accesses.front();
  if (isOneWave && first < reads.accesses.front())
    return true;
  const LinearForm written = formOf(first, bound);
  return std::ranges::all_of(reads.accesses, [&](size_t access) {
    const LinearForm read = formOf(access, bound);
    return read.variablePart() == written.variablePart() &&
           (written.offset - read.offset) * directionOf(written) > 0;
  });
}

} // namespace warplint
