#include "analyzer/host/machine/FillLog.h"

#include "models/expr/LinearForm.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::host {
namespace {

constexpr size_t MostFills = 64; // in one pass

// Puts a position in place of the loop's counter. What is drawn within the loop is drawn anew at
// each position.
Expr atPosition(const Expr &value, const Pass &pass, const Expr &position, const Draws &draws) {
  return Rewriter([&](const Expr &node, Rewriter &rewrite) -> std::optional<Expr> {
    if (node == pass.counter)
      return position;
    if (node.op() == Op::Random) {
      std::vector<Expr> keys = node.operands();
      keys.push_back(position);
      return randomBits(std::move(keys), node.bits());
    }
    const auto drawn = node.op() == Op::Parameter && node.index() > pass.counter.index()
                           ? draws.find(node)
                           : draws.end();
    return drawn != draws.end() ? std::optional(rewrite(drawn->second)) : std::nullopt;
  })(value);
}

// Returns whether the stores of all iterations still make a layer.
bool addAxis(Fill &fill, const Pass &pass, const Draws &draws) {
  LayerSite &layer = fill.layer;
  const auto varies = [&](const Expr &value) {
    return usesUnknownsFrom(value, pass.counter.index()) ||
           llvm::any_of(nodesOf(value, Op::Allocation),
                        [&](const Expr &object) { return object.index() >= pass.firstOwnObject; });
  };
  const auto startAt = [&](const Expr &count) {
    return substitute(layer.start, {{pass.counter, count}});
  };
  const Expr stride = difference(startAt(pass.counter + 1), layer.start);
  const Expr first = startAt(constant(0, Int64));
  if (!pass.last || varies(stride) || varies(first) ||
      llvm::any_of(layer.axes, [&](const LayerSite::Axis &axis) {
        return varies(axis.strideBytes) || varies(axis.count);
      }))
    return false;
  bool isBehindTest = false;
  for (; fill.path.size() > pass.pathLength; fill.path.pop_back()) {
    const PathCondition::Step &step = fill.path.back();
    isBehindTest |= step.condition == pass.continues;
    if (!step.isSure && step.condition != pass.continues)
      layer.isWritten = both(step.condition, layer.isWritten);
  }
  const Expr position = iteration(layer.axes.size());
  layer.start = first;
  layer.axes.push_back({resize(stride, Int64, Op::SExt), *pass.last + (isBehindTest ? 0 : 1)});
  layer.isWritten = atPosition(layer.isWritten, pass, position, draws);
  if (layer.formula)
    layer.formula = atPosition(*layer.formula, pass, position, draws);
  if (varies(layer.isWritten) || (layer.formula && varies(*layer.formula))) {
    layer.formula.reset();
    layer.isWritten = boolean(true);
  }
  return true;
}

// Layers lie in the order of their statements. That is wrong if one statement stores where another
// stored an iteration before, as `a[i]` and `a[i + 1]` do.
bool takeTurns(const LayerSite &left, const LayerSite &right) {
  const Expr distance = difference(left.start, right.start);
  const auto &[stride, count] = left.axes.back();
  if (!distance.isConstant() || distance.is(0) || !stride.isConstant() || stride.is(0) ||
      distance.signedValue() % stride.signedValue() != 0)
    return false;
  return !count.isConstant() ||
         std::abs(distance.signedValue() / stride.signedValue()) < count.signedValue();
}

// The two arms of an `if` together write every element.
bool join(LayerSite &earlier, const LayerSite &later) {
  if (earlier.start != later.start || earlier.axes != later.axes || !earlier.formula ||
      !later.formula || earlier.formula->type() != later.formula->type())
    return false;
  earlier.formula = select(later.isWritten, *later.formula, *earlier.formula);
  earlier.isWritten = either(earlier.isWritten, later.isWritten);
  return true;
}

} // namespace

bool usesUnknownsFrom(const Expr &value, size_t first) {
  return llvm::any_of(nodesOf(value, Op::Parameter),
                      [&](const Expr &unknown) { return unknown.index() >= first; });
}

void FillLog::add(Fill fill) {
  if (passes.back().fills.size() < MostFills)
    passes.back().fills.push_back(std::move(fill));
  else
    spoil(fill.object);
}

std::map<ObjectId, std::vector<Fill>> FillLog::close(const Pass &pass, const Draws &draws) {
  Stores stores = std::move(passes.back());
  passes.pop_back();
  std::map<ObjectId, std::vector<Fill>> byObject;
  for (Fill &fill : stores.fills) {
    if (stores.spoilt.contains(fill.object))
      continue;
    std::vector<Fill> &earlier = byObject[fill.object];
    if (!addAxis(fill, pass, draws) || llvm::any_of(earlier, [&](const Fill &other) {
          return takeTurns(other.layer, fill.layer);
        }))
      stores.spoilt.insert(fill.object);
    else if (earlier.empty() || !join(earlier.back().layer, fill.layer))
      earlier.push_back(std::move(fill));
  }
  for (const ObjectId object : stores.spoilt) {
    byObject.erase(object);
    spoil(object);
  }
  for (const auto &[object, fills] : byObject)
    for (const Fill &fill : isOn() ? fills : std::vector<Fill>())
      add(fill);
  return byObject;
}

} // namespace warplint::host
