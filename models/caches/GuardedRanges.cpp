#include "models/caches/GuardedRanges.h"

#include <algorithm>
#include <cmath>

namespace warplint {
namespace {

constexpr unsigned DeepestGuard = 6;

// `low < high`, or `low >= high` if it does not hold.
std::optional<GuardedRange> rangeOf(const Expr &test, bool holds, const LinearForm &address) {
  const LinearForm form = linearize(test[0] - test[1], Overflow::Ignored);
  if (form.terms.empty())
    return std::nullopt;
  GuardedRange range{form.terms};
  const int64_t sign = form.terms[0].factor > 0 ? 1 : -1;
  for (LinearForm::Term &term : range.terms)
    term.factor *= sign;
  std::ranges::sort(range.terms, {}, &LinearForm::Term::factor);
  range.factor = address.factorOf(range.terms[0].value);
  if (range.terms[0].factor != 1 || range.factor <= 0 ||
      std::ranges::any_of(range.terms, [&](const LinearForm::Term &term) {
        return address.factorOf(term.value) != range.factor * term.factor;
      }))
    return std::nullopt;
  // sign * sum + offset is at most -1, or at least 0.
  const auto edge = static_cast<double>(sign * ((holds ? -1 : 0) - form.offset));
  range.allowed = holds == (sign > 0) ? Interval{-INFINITY, edge} : Interval{edge, INFINITY};
  return range;
}

void add(GuardedRange range, std::vector<GuardedRange> &ranges) {
  const auto value = &LinearForm::Term::value;
  for (GuardedRange &other : ranges) {
    if (std::ranges::equal(other.terms, range.terms, {}, value, value))
      other.allowed = {std::max(other.allowed.low, range.allowed.low),
                       std::min(other.allowed.high, range.allowed.high)};
    if (std::ranges::find_first_of(other.terms, range.terms, {}, value, value) != other.terms.end())
      return;
  }
  ranges.push_back(std::move(range));
}

struct Comparison {
  Expr test; // of the form `low < high`
  bool holds;
};

void collect(const Expr &test, bool holds, unsigned depth, std::vector<Comparison> &comparisons) {
  if (isNegation(test))
    return collect(test[0], !holds, depth, comparisons);
  if (test.op() == (holds ? Op::And : Op::Or) && depth < DeepestGuard)
    for (const Expr &part : test.operands())
      collect(part, holds, depth + 1, comparisons);
  // A negative number fails an unsigned test too, as in `x - 1 < 30u`.
  if (test.op() == Op::SLt || (test.op() == Op::ULt && (holds || !test[1].isConstant())))
    comparisons.push_back({test, holds});
}

// Those that must all come out as they say, for the guard to hold.
std::vector<Comparison> comparisonsIn(const Expr &guard) {
  std::vector<Comparison> comparisons;
  collect(guard, true, 0, comparisons);
  return comparisons;
}

} // namespace

std::optional<Interval> GuardedRange::valuesIn(IntervalAnalysis &intervals) const {
  Interval sum;
  for (const LinearForm::Term &term : terms) {
    const Interval values = intervals.of(term.value);
    const auto step = static_cast<double>(term.factor);
    if (values.count() > 1 && step > sum.count())
      return std::nullopt;
    sum = {sum.low + step * values.low, sum.high + step * values.high};
  }
  const Interval passing = {std::max(sum.low, allowed.low), std::min(sum.high, allowed.high)};
  return passing.count() >= 1 && passing.count() < sum.count() ? std::optional(passing)
                                                               : std::nullopt;
}

std::vector<GuardedRange> guardedRangesOf(const LinearForm &address, const Expr &guard) {
  std::vector<GuardedRange> ranges;
  for (const auto &[test, holds] : comparisonsIn(guard))
    if (std::optional<GuardedRange> range = rangeOf(test, holds, address))
      add(*std::move(range), ranges);
  return ranges;
}

// factor * block + rest <= -1 has a solution only up to block = (-1 - least rest) / factor.
std::array<uint64_t, 3> blocksThatPass(const Expr &guard, std::array<uint64_t, 3> grid,
                                       IntervalAnalysis &intervals) {
  for (const auto &[test, holds] : comparisonsIn(guard)) {
    if (test.dependsOn(source::Unknowable | source::Contents))
      continue;
    const LinearForm form = linearize(test[0] - test[1], Overflow::Ignored);
    const double sign = holds ? 1 : -1; // `sum >= 0` is `-sum - 1 <= -1`
    double least = sign * static_cast<double>(form.offset) - (holds ? 0 : 1);
    for (const LinearForm::Term &term : form.terms) {
      const double factor = sign * static_cast<double>(term.factor);
      least += factor * (factor > 0 ? intervals.of(term.value).low : intervals.of(term.value).high);
    }
    for (unsigned axis = 0; axis < 3 && least < 0; ++axis)
      if (const double factor = sign * static_cast<double>(form.factorOf(blockIdx(axis)));
          factor > 0)
        grid[axis] = static_cast<uint64_t>(
            std::min(static_cast<double>(grid[axis]), std::floor((-1 - least) / factor) + 1));
  }
  return grid;
}

} // namespace warplint
