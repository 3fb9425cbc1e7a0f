// The stores of a loop that is summarized, as layers of contents.
//
//   for (int i = 0; i < n; ++i)     in the pass over the body:  4 bytes at 4*k get 2*k
//     index[i] = 2 * i;             after it:                   n elements, 4 bytes apart, of 2*p
//
// The counter k of each loop around a store becomes the position p along one axis of its layer.
#pragma once

#include "analyzer/host/machine/State.h"
#include "analyzer/host/workload/ContentsSite.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

namespace warplint::host {

struct Fill {
  ObjectId object = NoObject;
  Range reach = Everything;
  LayerSite layer = {};
  std::vector<PathCondition::Step> path = {};
};

// What is known of the pass that proved a loop's summary.
struct Pass {
  Expr counter; // the unknowns from this one on differ from iteration to iteration

  size_t pathLength = 0;
  ObjectId firstOwnObject = NoObject; // from this one on, each iteration has made its own
  std::optional<Expr> continues = {};
  std::optional<Expr> last = {}; // the iteration in which the loop is left
};

bool usesUnknownsFrom(const Expr &value, size_t first);

// The unknowns that are random numbers, each with a formula over an Op::Random without keys.
using Draws = ExprMap<Expr>;

class FillLog {
public:
  bool isOn() const { return !passes.empty() && !isPaused; }
  // One pass over a loop's body begins, or begins again.
  void open() { passes.emplace_back(); }
  void restart() { passes.back() = {}; }

  void add(Fill fill);
  // The object has changed in a way that no layer describes.
  void spoil(ObjectId object) {
    if (isOn())
      passes.back().spoilt.insert(object);
  }

  // The fills of the whole loop, for each object that has nothing else. Those are also what the
  // loop does within a pass over a loop around it.
  std::map<ObjectId, std::vector<Fill>> close(const Pass &pass, const Draws &draws);

  bool isPaused = false; // meanwhile, what is forgotten spoils nothing

private:
  struct Stores {
    std::vector<Fill> fills;
    llvm::SmallDenseSet<ObjectId, 16> spoilt;
  };
  std::vector<Stores> passes;
};

} // namespace warplint::host
