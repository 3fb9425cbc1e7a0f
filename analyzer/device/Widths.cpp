#include "analyzer/device/Widths.h"

#include "models/expr/LinearForm.h"
#include "models/expr/TripCount.h"

#include <algorithm>
#include <llvm/Support/MathExtras.h>
#include <map>
#include <set>

namespace warplint {
namespace {

constexpr int64_t UnrollFactor = 4;

struct Item {
  Step step;
  Access access = {};
  CompilerFacts facts = {};
  LinearForm form = {};
  bool isDropped = false;

  bool isAccess() const { return step.kind == Step::Kind::Access; }
};

// Shared addresses are 32 bits wide, so there no cast stands between an index and its address.
LinearForm formOf(const Access &access) {
  return linearize(access.address,
                   access.space == Space::Global ? Overflow::Respected : Overflow::Ignored);
}

class Fuser {
public:
  Fuser(const Kernel &kernel, std::vector<Item> &items, uint64_t widestGlobal = UsualWidestAccess)
      : kernel(kernel), items(items), widestGlobal(widestGlobal) {}

  // Returns whether anything was fused.
  bool run() {
    for (size_t index = 0; index < items.size(); ++index) {
      const Item &item = items[index];
      std::erase_if(groups, [&](const Group &group) {
        const bool ends = interrupts(item, group);
        if (ends)
          fuse(group);
        return ends;
      });
      if (item.isAccess() && item.facts.mayFuse)
        join(index);
    }
    for (const Group &group : groups)
      fuse(group);
    return std::erase_if(items, [](const Item &item) { return item.isDropped; }) != 0;
  }

private:
  struct Group {
    Expr::Fingerprint variablePart;
    std::vector<size_t> members;
    bool isOveraligned = false; // its type promises more alignment than its elements need
  };

  void join(size_t index) {
    const Item &item = items[index];
    const Expr::Fingerprint variablePart = item.form.variablePart();
    auto group = std::ranges::find_if(groups, [&](const Group &candidate) {
      const Access &other = items[candidate.members[0]].access;
      return candidate.variablePart == variablePart && other.operation == item.access.operation &&
             other.bytes == item.access.bytes && other.hint == item.access.hint &&
             other.guard == item.access.guard &&
             items[candidate.members[0]].facts.stretch == item.facts.stretch;
    });
    if (group == groups.end())
      group = groups.insert(group, {variablePart, {}});
    group->members.push_back(index);
    group->isOveraligned |= item.facts.alignment > item.access.bytes;
  }

  bool interrupts(const Item &item, const Group &group) const {
    if (!item.isAccess() || item.access.unknownReason)
      return true;
    const Item &member = items[group.members[0]];
    if (item.access.space != member.access.space ||
        (item.access.operation == Operation::Load && member.access.operation == Operation::Load))
      return false;
    // At one address the optimizer has forwarded the value already, so these two do not overlap.
    if (item.form.variablePart() == group.variablePart)
      return false;
    if (item.access.base == member.access.base)
      return true;
    // ptxas, which fuses plain shared arrays, no longer knows one from another.
    return item.access.space == Space::Shared ? !group.isOveraligned
                                              : !item.facts.isRestrict && !member.facts.isRestrict;
  }

  // An offset at which the group's address is known to be aligned, and to what.
  std::pair<int64_t, int64_t> knownAlignment(const Group &group) const {
    std::pair<int64_t, int64_t> best = {0, 1};
    for (const size_t member : group.members)
      if (const auto alignment = static_cast<int64_t>(items[member].facts.alignment);
          alignment > best.second)
        best = {items[member].form.offset, alignment};
    const Item &first = items[group.members[0]];
    const std::optional<Expr> &base = first.access.base;
    if (first.access.space == Space::Shared && first.access.bytes >= 4 && first.form.terms.empty())
      return {0, UsualWidestAccess};
    if (first.access.space != Space::Shared || first.access.bytes < 4 || !base ||
        base->op() != Op::Object || first.form.factorOf(*base) != 1)
      return best;
    LinearForm index = first.form;
    std::erase_if(index.terms, [&](const LinearForm::Term &term) { return term.value == *base; });
    // nvcc does not see that tile[m - x][x] moves by 16 words, if a row has 17.
    for (LinearForm::Term &term : index.terms)
      term.factor = term.writtenBits;
    const auto alignment = static_cast<int64_t>(index.alignmentOfTerms(UsualWidestAccess));
    return alignment > best.second
               ? std::pair(-static_cast<int64_t>(kernel.objects[base->index()].address), alignment)
               : best;
  }

  void fuse(const Group &group) {
    const auto [alignedOffset, alignment] = knownAlignment(group);
    const Access &first = items[group.members[0]].access;
    const int64_t bytes = first.bytes;
    const bool isLoad = first.operation == Operation::Load;
    const auto widest =
        static_cast<int64_t>(first.space == Space::Global ? widestGlobal : UsualWidestAccess);
    for (int64_t width = std::min(alignment, widest); width > bytes; width /= 2) {
      std::map<int64_t, std::map<int64_t, size_t>> windows;
      for (const size_t member : group.members)
        if (const Item &item = items[member];
            !item.isDropped && std::cmp_equal(item.access.bytes, bytes))
          windows[item.form.offset - llvm::mod(item.form.offset - alignedOffset, width)].emplace(
              item.form.offset, member);
      // A load of three elements out of four takes the fourth along.
      for (const auto &[start, members] : windows)
        if (std::ssize(members) * bytes == width ||
            (isLoad && members.size() == 3 && width == 4 * bytes))
          widen(members, start, width);
    }
  }

  void widen(const std::map<int64_t, size_t> &members, int64_t start, int64_t width) {
    std::set<size_t> inOrder;
    for (const auto &[offset, member] : members) {
      items[member].isDropped = true;
      inOrder.insert(member);
    }
    const bool isLoad = items[*inOrder.begin()].access.operation == Operation::Load;
    Item &kept = items[isLoad ? *inOrder.begin() : *inOrder.rbegin()];
    kept.isDropped = false;
    kept.access.address = kept.access.address + (start - kept.form.offset);
    kept.access.bytes = width;
    if (std::optional<AccessSite> &site = kept.access.site)
      site->offset += start - kept.form.offset;
    kept.form.offset = start;
  }

  const Kernel &kernel;
  std::vector<Item> &items;
  uint64_t widestGlobal;
  std::vector<Group> groups;
};

std::optional<unsigned> localArrayOf(const Access &access) {
  return access.space == Space::Local && access.base ? std::optional(access.base->index())
                                                     : std::nullopt;
}

// nvcc holds an array in registers if all of its indices are constant. It does the same, with a
// chain of selects, for up to 16 words that are only read by a variable index, or 4 that are
// written.
std::set<unsigned> arraysInMemory(const Kernel &kernel, const std::vector<CompilerFacts> &facts) {
  std::set<unsigned> inMemory;
  for (const auto [access, known] : llvm::zip(kernel.accesses, facts)) {
    const std::optional<unsigned> array = localArrayOf(access);
    if (!array || formOf(access).terms.size() == 1)
      continue;
    const uint64_t mostWords = access.operation == Operation::Load ? 16 : 4;
    if (known.isOfPtx || access.bytes != 4 || kernel.objects[*array].bytes > 4 * mostWords)
      inMemory.insert(*array);
  }
  return inMemory;
}

class WidthSettler {
public:
  WidthSettler(Kernel &kernel, const std::vector<CompilerFacts> &facts, uint64_t widestGlobal)
      : kernel(kernel), facts(facts), widestGlobal(widestGlobal),
        inMemory(arraysInMemory(kernel, facts)), original(std::exchange(kernel.accesses, {})) {}

  void settle(std::vector<Step> &steps, std::optional<size_t> loop) {
    std::vector<Item> items;
    for (const Step &step : steps)
      if (step.kind != Step::Kind::Access)
        items.push_back({step});
      else if (!isInRegisters(original[step.index]))
        items.push_back(
            {step, original[step.index], facts[step.index], placeOf(original[step.index])});
    Fuser(kernel, items, widestGlobal).run();
    if (loop && kernel.loops[*loop].isUnrolledByFour)
      fuseAcrossIterations(items, kernel.loops[*loop]);
    steps.clear();
    for (Item &item : items) {
      if (item.isAccess()) {
        item.step.index = kernel.accesses.size();
        kernel.accesses.push_back(std::move(item.access));
      } else if (item.step.kind == Step::Kind::Loop) {
        settle(kernel.loops[item.step.index].body, item.step.index);
      }
      steps.push_back(item.step);
    }
  }

private:
  // ptxas sees shared scalars by their addresses, and so fuses the loads of two that are
  // neighbours.
  LinearForm placeOf(const Access &access) const {
    LinearForm form = formOf(access);
    if (const std::optional<size_t> variable = access.variable();
        variable && access.space == Space::Shared && form.terms.size() == 1 &&
        kernel.objects[*variable].bytes == access.bytes)
      return {form.offset + static_cast<int64_t>(kernel.objects[*variable].address), {}};
    return form;
  }

  bool isInRegisters(const Access &access) const {
    const std::optional<unsigned> array = localArrayOf(access);
    return array && !access.unknownReason && !inMemory.contains(*array);
  }

  // Unrolling puts the shared loads of four iterations side by side. Where they then fuse, every
  // fourth iteration does the wide loads, and the last few iterations do the narrow ones.
  void fuseAcrossIterations(std::vector<Item> &items, const Loop &loop) const {
    const auto blocks = [](const Item &item) {
      return !item.isAccess() ||
             (item.access.space == Space::Shared && item.access.operation != Operation::Load);
    };
    if (std::ranges::any_of(items, blocks))
      return;
    const Expr number = iteration(loop.depth, loop.variable ? loop.variable->name : "");
    const Expr roundStart = quotient(number, UnrollFactor) * UnrollFactor;
    const Expr isRemainder =
        binary(Op::ULt, lastIteration(loop.continues, loop.depth), roundStart + (UnrollFactor - 1));
    const Expr startsRound = both(
        binary(Op::Eq, remainder(number, UnrollFactor), constant(0, Int64)), negation(isRemainder));
    std::map<Expr::Fingerprint, std::vector<size_t>> rows;
    for (size_t index = 0; index < items.size(); ++index) {
      const Access &access = items[index].access;
      if (access.space == Space::Shared && items[index].facts.mayFuse && access.guard.is(1) &&
          stridePerIteration(access.address, loop.depth).value_or(0) != 0)
        rows[items[index].form.variablePart()].push_back(index);
    }
    std::vector<Item> wide;
    for (const auto &[variablePart, members] : rows) {
      std::vector<Item> round;
      for (int64_t copy = 0; copy < UnrollFactor; ++copy)
        for (const size_t member : members) {
          Item &item = round.emplace_back(items[member]);
          item.access.address = atIteration(item.access.address, loop.depth, roundStart + copy);
          item.access.guard = startsRound;
          item.access.site.reset();
          item.form = formOf(item.access);
        }
      if (!Fuser(kernel, round).run())
        continue;
      wide.insert(wide.end(), round.begin(), round.end());
      for (const size_t member : members) {
        items[member].access.guard = isRemainder;
        items[member].access.site.reset();
      }
    }
    items.insert(items.begin(), wide.begin(), wide.end());
  }

  Kernel &kernel;
  const std::vector<CompilerFacts> &facts;
  uint64_t widestGlobal;
  std::set<unsigned> inMemory;
  std::vector<Access> original;
};

} // namespace

void settleWidths(Kernel &kernel, const std::vector<CompilerFacts> &facts, uint64_t widestGlobal) {
  WidthSettler(kernel, facts, widestGlobal).settle(kernel.body, std::nullopt);
}

} // namespace warplint
