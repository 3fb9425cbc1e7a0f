#include "analyzer/output/wording/AccessText.h"

#include "models/expr/LinearForm.h"
#include "models/expr/Print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint {
namespace {

// Warps are cut from the block along x first.
bool isLaneNumber(const Expr &node, const Dim3 &block) {
  const bool takesRemainder = (node.op() == Op::URem && node[1].is(WarpSize)) ||
                              (node.op() == Op::And && node[1].is(WarpSize - 1));
  return takesRemainder && node.type() == Int32 && node[0] == threadIdx(0) &&
         (block[0] % WarpSize == 0 || block[0] == volumeOf(block));
}

class Describer {
public:
  explicit Describer(const LaunchView &view)
      : kernel(view.kernel), loopsAround(kernel.loopsAround(Step::Kind::Access)),
        withShape([&launch = view.launch](const Expr &node, Rewriter &) -> std::optional<Expr> {
          if (std::optional<Expr> size = launch.sizeFor(node))
            return size;
          if (isLaneNumber(node, launch.block))
            return laneNumber();
          // An axis that the launch lacks would only be noise, but x is what a reader looks for.
          const bool isIndex =
              (node.op() == Op::ThreadIdx || node.op() == Op::BlockIdx) && node.index() > 0;
          if (isIndex &&
              (node.op() == Op::ThreadIdx ? launch.block : launch.grid)[node.index()] == 1)
            return constant(0, Int32);
          return std::nullopt;
        }) {}

  void describe(const SourceAccess &source, AccessResult &result) {
    result.address = addressOf(source);
    for (const size_t index : loopsAround[source.copies[0]])
      result.loops.push_back(describe(kernel.loops[index]));
    // Such a guard would list every level of the recursion, or every other target.
    const Access &first = kernel.accesses[source.copies[0]];
    if (first.isBehindCall && (source.copies.size() > 1 || !first.isDescribed()))
      return;
    if (const Expr guard = withShape(first.guard); !guard.is(1))
      result.guard = toString(guard);
  }

private:
  std::string describe(const Loop &loop) {
    const std::string condition = toString(withShape(loop.continuesByName));
    const Expr guard = withShape(loop.guard);
    const std::string entry = guard.is(1) ? "" : fmt::format("if {}, ", toString(guard));
    if (!loop.variable)
      return entry + "repeat while " + condition;
    return entry + fmt::format("for {} = {}, then {} while {}", loop.variable->name,
                               toString(withShape(loop.variable->start)),
                               toString(withShape(loop.variable->next)), condition);
  }

  // Copies that lie evenly apart are rolled up again, with `copy` counting from 0.
  std::string addressOf(const SourceAccess &source) {
    const Access &first = kernel.accesses[source.copies[0]];
    if (!first.coordinates().empty()) {
      const auto coordinates = llvm::map_to_vector(
          first.coordinates(), [&](const Expr &value) { return toString(withShape(value)); });
      return fmt::format("{}({})", first.objectName(), fmt::join(coordinates, ", "));
    }
    if (!first.isDescribed())
      return "?";
    const auto addressAt = [&](size_t copy) {
      return withShape(kernel.accesses[source.copies[copy]].address);
    };
    const size_t count = source.copies.size();
    const std::optional<Expr> base =
        first.base ? std::optional(withShape(*first.base)) : std::nullopt;
    if (count == 1)
      return addressToString(addressAt(0), base);
    const Expr step = difference(addressAt(1), addressAt(0));
    for (size_t copy = 2; copy <= count; ++copy)
      if (step.dependsOn(source::Thread | source::Unknowable) ||
          (copy < count &&
           !difference(difference(addressAt(copy), addressAt(copy - 1)), step).is(0)))
        return addressToString(addressAt(0), base) + fmt::format(" (first of {} copies)", count);
    return addressToString(addressAt(0) +
                               step * leaf(Op::Parameter, Int64, kernel.parameters.size(), "copy"),
                           base) +
           fmt::format(" ({} copies)", count);
  }

  const Kernel &kernel;
  std::vector<std::vector<size_t>> loopsAround;
  Rewriter withShape;
};

} // namespace

void describeAccesses(const LaunchView &view, std::vector<AccessResult> &results) {
  Describer describer(view);
  for (auto [source, result] : llvm::zip(view.prediction.accesses, results))
    describer.describe(source, result);
}

} // namespace warplint
