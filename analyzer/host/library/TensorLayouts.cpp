#include "analyzer/host/library/TensorLayouts.h"

#include <numeric>

namespace warplint::host {
namespace {

Expr number(int64_t value) { return constant(value, Int64); }
bool isMinusOne(const Expr &size) { return size.is(~uint64_t{0}); }
bool isSurelyLess(const Expr &left, const Expr &right) {
  return binary(Op::SLt, left, right).is(1);
}

std::optional<ptrdiff_t> axisAmong(size_t axes, const Expr &axis) {
  const auto count = static_cast<int64_t>(axes);
  if (!axis.isConstant() || axis.signedValue() < -count || axis.signedValue() >= count)
    return std::nullopt;
  return axis.signedValue() + (axis.signedValue() < 0 ? count : 0);
}

// An index that is not known is taken to count from the start.
Expr fromStart(const Expr &index, const Expr &size) {
  return isSurelyLess(index, number(0)) ? index + size : index;
}

// `order` has the axes from the innermost.
TensorLayout packedInOrder(const Extents &sizes, const std::vector<size_t> &order) {
  TensorLayout layout{sizes, sizes};
  Expr stride = number(1);
  for (const size_t axis : order) {
    layout.strides[axis] = stride;
    stride = sizes[axis].is(0) ? stride : stride * sizes[axis];
  }
  return layout;
}

std::vector<size_t> lastAxisFirst(size_t axes) {
  std::vector<size_t> order(axes);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

// The stride of an axis of size 1 leads nowhere.
bool addressesAlike(const TensorLayout &left, const TensorLayout &right) {
  return llvm::all_of(llvm::seq(left.sizes.size()), [&](size_t axis) {
    return left.sizes[axis].is(1) || left.strides[axis] == right.strides[axis];
  });
}

} // namespace

Expr productOf(llvm::ArrayRef<Expr> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), number(1),
                         [](const Expr &left, const Expr &right) { return left * right; });
}

Expr spanOf(const TensorLayout &layout) {
  Expr span = number(1);
  for (const auto [size, stride] : llvm::zip(layout.sizes, layout.strides))
    span = span + (size + -1) * stride;
  return productOf(layout.sizes).is(0) ? number(0) : span;
}

bool isConstant(const TensorLayout &layout) {
  return llvm::all_of(llvm::concat<const Expr>(layout.sizes, layout.strides),
                      std::mem_fn(&Expr::isConstant));
}

View packed(const Extents &sizes, MemoryFormat format) {
  std::vector<size_t> order = lastAxisFirst(sizes.size());
  if (llvm::any_of(sizes, [](const Expr &size) { return isSurelyLess(size, number(0)); }))
    return std::nullopt;
  if (format >= MemoryFormat::ChannelsLast) {
    if (sizes.size() != (format == MemoryFormat::ChannelsLast ? 4U : 5U))
      return std::nullopt;
    std::rotate(order.begin(), order.end() - 2, order.end() - 1); // axis 1 goes innermost
  }
  return packedInOrder(sizes, order);
}

bool isSurelyPacked(const TensorLayout &layout, MemoryFormat format) {
  const View wanted = packed(layout.sizes, format);
  return wanted && (productOf(layout.sizes).is(0) || addressesAlike(layout, *wanted));
}

TensorLayout packedAlike(const TensorLayout &layout) {
  std::vector<size_t> order = lastAxisFirst(layout.sizes.size());
  // An axis that is broadcast says nothing of the order, and keeps its place.
  std::vector<size_t> telling;
  const auto tells = [&](size_t axis) { return isConstant(layout) && !layout.strides[axis].is(0); };
  llvm::copy_if(order, std::back_inserter(telling), tells);
  std::ranges::sort(telling, {}, [&](size_t axis) {
    return std::tuple(layout.strides[axis].bits(), layout.sizes[axis].bits(), ~axis);
  });
  auto next = telling.begin();
  for (size_t &axis : order)
    axis = tells(axis) ? *next++ : axis;
  const TensorLayout tight = packedInOrder(layout.sizes, order);
  return addressesAlike(layout, tight) ? TensorLayout{layout.sizes, layout.strides} : tight;
}

std::optional<Extents> completed(Extents sizes, const Expr &elements) {
  if (const auto open = llvm::find_if(sizes, isMinusOne); open != sizes.end()) {
    *open = number(1);
    const Expr others = productOf(sizes);
    if (others.is(0) || llvm::any_of(sizes, isMinusOne))
      return std::nullopt;
    *open = binary(Op::SDiv, elements, others);
  }
  return binary(Op::Eq, productOf(sizes), elements).is(0) ? std::nullopt : std::optional(sizes);
}

// Neighbouring axes that follow each other without a gap form one run of evenly spaced elements.
// A view may cut each run into axes as it likes, and no axis may span two runs.
View viewed(const TensorLayout &layout, const Extents &sizes) {
  if (View whole = packed(sizes); whole && isSurelyPacked(layout, MemoryFormat::Contiguous)) {
    whole->offset = layout.offset;
    return whole;
  }
  struct Run {
    Expr length, stride;
  };
  std::vector<Run> runs;
  for (const auto [size, stride] : llvm::reverse(llvm::zip(layout.sizes, layout.strides)))
    if (!runs.empty() && (size.is(1) || stride == runs.back().length * runs.back().stride))
      runs.back().length = runs.back().length * size;
    else
      runs.push_back({size, stride});
  TensorLayout view{sizes, sizes, layout.offset};
  size_t left = sizes.size();
  for (const Run &run : runs) {
    Expr taken = number(1);
    while (left > 0 && (taken != run.length || sizes[left - 1].is(1))) {
      view.strides[--left] = taken * run.stride;
      taken = taken * sizes[left];
    }
    if (taken != run.length)
      return std::nullopt;
  }
  return left == 0 ? View(view) : std::nullopt;
}

View permuted(const TensorLayout &layout, const Extents &order) {
  TensorLayout view{.offset = layout.offset};
  std::set<ptrdiff_t> taken;
  for (const Expr &written : order) {
    const std::optional<ptrdiff_t> axis = axisAmong(layout.sizes.size(), written);
    if (!axis || !taken.insert(*axis).second)
      return std::nullopt;
    view.sizes.push_back(layout.sizes[*axis]);
    view.strides.push_back(layout.strides[*axis]);
  }
  return order.size() == layout.sizes.size() ? View(view) : std::nullopt;
}

View transposed(const TensorLayout &layout, const Expr &first, const Expr &second) {
  const std::optional<ptrdiff_t> one = axisAmong(layout.sizes.size(), first);
  const std::optional<ptrdiff_t> other = axisAmong(layout.sizes.size(), second);
  if (!one || !other)
    return layout.sizes.empty() ? View(layout) : std::nullopt;
  TensorLayout view = layout;
  std::swap(view.sizes[*one], view.sizes[*other]);
  std::swap(view.strides[*one], view.strides[*other]);
  return view;
}

View sliced(TensorLayout layout, const Expr &axis, const Expr &start, const Expr &end,
            const Expr &step) {
  const std::optional<ptrdiff_t> along = axisAmong(layout.sizes.size(), axis);
  if (!along || isSurelyLess(step, number(1)))
    return std::nullopt;
  Expr &size = layout.sizes[*along];
  const auto within = [&](const Expr &index, const Expr &least) {
    return binary(Op::SMin, binary(Op::SMax, fromStart(index, size), least), size);
  };
  const Expr from = within(start, number(0));
  size = binary(Op::SDiv, within(end, from) - from + step + -1, step);
  layout.offset = layout.offset + from * layout.strides[*along];
  layout.strides[*along] = layout.strides[*along] * step;
  return layout;
}

View narrowed(TensorLayout layout, const Expr &axis, const Expr &start, const Expr &length) {
  const std::optional<ptrdiff_t> along = axisAmong(layout.sizes.size(), axis);
  if (!along)
    return std::nullopt;
  const Expr from = fromStart(start, layout.sizes[*along]);
  if (isSurelyLess(from, number(0)) || isSurelyLess(length, number(0)) ||
      isSurelyLess(layout.sizes[*along], from + length))
    return std::nullopt;
  layout.sizes[*along] = length;
  layout.offset = layout.offset + from * layout.strides[*along];
  return layout;
}

View selected(TensorLayout layout, const Expr &axis, const Expr &index) {
  const View one = narrowed(std::move(layout), axis, index, number(1));
  return one ? squeezed(*one, axis) : std::nullopt;
}

View squeezed(const TensorLayout &layout, const std::optional<Expr> &axis) {
  const std::optional<ptrdiff_t> only = axis ? axisAmong(layout.sizes.size(), *axis) : std::nullopt;
  if (axis && !only && !layout.sizes.empty())
    return std::nullopt;
  TensorLayout view{.offset = layout.offset};
  for (const auto [index, size, stride] : llvm::enumerate(layout.sizes, layout.strides)) {
    const bool mayGo = !only || std::cmp_equal(*only, index);
    if (mayGo && !size.isConstant())
      return std::nullopt;
    if (mayGo && size.is(1))
      continue;
    view.sizes.push_back(size);
    view.strides.push_back(stride);
  }
  return view;
}

View unsqueezed(TensorLayout layout, const Expr &axis) {
  const std::optional<ptrdiff_t> at = axisAmong(layout.sizes.size() + 1, axis);
  if (!at)
    return std::nullopt;
  const Expr stride =
      *at < std::ssize(layout.sizes) ? layout.sizes[*at] * layout.strides[*at] : number(1);
  layout.sizes.insert(layout.sizes.begin() + *at, number(1));
  layout.strides.insert(layout.strides.begin() + *at, stride);
  return layout;
}

View expanded(const TensorLayout &layout, const Extents &sizes) {
  View view = layout;
  while (view && view->sizes.size() < sizes.size())
    view = unsqueezed(*view, number(0));
  if (!view || view->sizes.size() != sizes.size())
    return std::nullopt;
  for (const auto [size, stride, wanted] : llvm::zip(view->sizes, view->strides, sizes))
    if (!isMinusOne(wanted) && wanted != size) {
      if (!size.is(1))
        return std::nullopt;
      size = wanted;
      stride = number(0);
    }
  return view;
}

std::optional<Extents> flattened(Extents sizes, const Expr &first, const Expr &last) {
  if (sizes.empty())
    sizes = {number(1)};
  const std::optional<ptrdiff_t> from = axisAmong(sizes.size(), first);
  const std::optional<ptrdiff_t> to = axisAmong(sizes.size(), last);
  if (!from || !to || *from > *to)
    return std::nullopt;
  sizes[*to] = productOf(llvm::ArrayRef(sizes).slice(*from, *to - *from + 1));
  sizes.erase(sizes.begin() + *from, sizes.begin() + *to);
  return sizes;
}

std::optional<Extents> unflattened(Extents sizes, const Expr &axis, const Extents &parts) {
  const std::optional<ptrdiff_t> at = axisAmong(sizes.size(), axis);
  const std::optional<Extents> whole = at ? completed(parts, sizes[*at]) : std::nullopt;
  if (!at || !whole)
    return std::nullopt;
  sizes.insert(sizes.erase(sizes.begin() + *at), whole->begin(), whole->end());
  return sizes;
}

} // namespace warplint::host
