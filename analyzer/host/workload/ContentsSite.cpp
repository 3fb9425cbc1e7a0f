#include "analyzer/host/workload/ContentsSite.h"
#include "analyzer/host/workload/Workload.h"
#include "models/expr/LinearForm.h"

namespace warplint {

LayerSite LayerSite::of(Bytes bytes, int64_t start, uint64_t length) {
  return {.start = constant(start, Int64),
          .axes = {{constant(1, Int64), constant(length, Int64)}},
          .bytes = std::move(bytes)};
}

LayerSite LayerSite::unknown(Layer::Window window) {
  LayerSite layer = of({}, window.from, window.to - window.from);
  layer.window = window;
  return layer;
}

LayerSite LayerSite::visitedBy(std::set<Visitor> visitors, Layer::Window window) {
  LayerSite layer = unknown(window);
  layer.visitors = std::move(visitors);
  return layer;
}

std::optional<size_t> LayerSite::target() const {
  const std::optional<size_t> allocation = formula ? allocationIn(*formula) : std::nullopt;
  return allocation && !difference(*formula, leaf(Op::Allocation, Int64, *allocation))
                            .dependsOn(source::Allocation)
             ? allocation
             : std::nullopt;
}

void LayerSite::forEachValue(llvm::function_ref<void(Expr &)> change) {
  change(start);
  for (Axis &axis : axes) {
    change(axis.strideBytes);
    change(axis.count);
  }
  if (formula)
    change(*formula);
  change(isWritten);
}

} // namespace warplint
