// What PyTorch's views do to a tensor's sizes and strides. An axis may count from the end.
//
// A result is null where PyTorch would throw, or where that depends on a size that is not known.
#pragma once

#include "analyzer/host/interpreter/Library.h"

namespace warplint::host {

enum class MemoryFormat : uint8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d }; // c10's

using Extents = std::vector<Expr>;
using View = std::optional<TensorLayout>;

Expr productOf(llvm::ArrayRef<Expr> sizes);
// From its first element to just past its last.
Expr spanOf(const TensorLayout &layout);
bool isConstant(const TensorLayout &layout);

View packed(const Extents &sizes, MemoryFormat format = MemoryFormat::Contiguous);
bool isSurelyPacked(const TensorLayout &layout, MemoryFormat format);
// Without gaps, and with its axes in the same order in memory: torch.preserve_format.
TensorLayout packedAlike(const TensorLayout &layout);

// With a number for the one size that is -1.
std::optional<Extents> completed(Extents sizes, const Expr &elements);
View viewed(const TensorLayout &layout, const Extents &sizes);
View permuted(const TensorLayout &layout, const Extents &order);
View transposed(const TensorLayout &layout, const Expr &first, const Expr &second);
View sliced(TensorLayout layout, const Expr &axis, const Expr &start, const Expr &end,
            const Expr &step);
View narrowed(TensorLayout layout, const Expr &axis, const Expr &start, const Expr &length);
View selected(TensorLayout layout, const Expr &axis, const Expr &index);
// All axes of size 1, or that one if it has that size.
View squeezed(const TensorLayout &layout, const std::optional<Expr> &axis);
View unsqueezed(TensorLayout layout, const Expr &axis);
View expanded(const TensorLayout &layout, const Extents &sizes);
// The sizes with those from `first` to `last` as one, and with the one at `axis` as several.
std::optional<Extents> flattened(Extents sizes, const Expr &first, const Expr &last);
std::optional<Extents> unflattened(Extents sizes, const Expr &axis, const Extents &parts);

} // namespace warplint::host
