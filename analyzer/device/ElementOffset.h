#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Operator.h>

namespace warplint {

// What an element pointer adds to its base, in bytes: each index times its scale, and a constant.
struct ElementOffset {
  ElementOffset(const llvm::GEPOperator &element, const llvm::DataLayout &layout)
      : constant(layout.getIndexTypeSizeInBits(element.getType()), 0) {
    element.collectOffset(layout, constant.getBitWidth(), scales, constant);
  }

  llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> scales;
  llvm::APInt constant;
};

} // namespace warplint
