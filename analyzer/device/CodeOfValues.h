// The steps that compute an IR value, scalar by scalar, where neither memory nor a call has a part.
#pragma once

#include "analyzer/device/CodeOfCalls.h"
#include "analyzer/device/Values.h"

namespace warplint {

class ValueTranslator {
protected:
  // One scalar of a value. A half is its bits, and a wide integer is cut into words.
  struct Part {
    Type type;
    int64_t offset = 0; // in memory
  };
  using Parts = llvm::SmallVector<Part, 2>;

  ValueTranslator(const llvm::DataLayout &layout, Values &values, Kernel &kernel)
      : layout(layout), values(values), writer(kernel) {}

  Parts partsOf(llvm::Type *type) const;
  Parts partsOf(const llvm::Value &value) const { return partsOf(value.getType()); }
  Register scalar(const llvm::Value *value) { return of(value).front(); }
  Register offsetBy(Register address, int64_t bytes) {
    return bytes == 0 ? address : writer.binary(Op::Add, address, writer.constant(bytes, Int64));
  }

  Registers of(const llvm::Value *value);
  // With no name, it is not a function of its operands.
  Registers opaque(const llvm::Value &value, llvm::StringRef name);
  Register ofElementPointer(const llvm::GEPOperator &element);
  // Element by element.
  std::optional<Registers> computed(const llvm::Instruction &instruction);
  // What only moves scalars and bits around.
  std::optional<Registers> rearranged(const llvm::Instruction &instruction);

  const llvm::DataLayout &layout;
  Values &values;
  CodeWriter writer;
  llvm::DenseMap<const llvm::Value *, Registers> translated;
  llvm::DenseMap<const llvm::Value *, Registers>
      ofBlock; // constants and arguments, whose steps lie in it

private:
  // Where a member begins among the scalars of its structure.
  size_t firstPartOf(llvm::Type *type, llvm::ArrayRef<unsigned> path) const;
  // The same bits, the lowest first, in scalars of another width.
  std::optional<Registers> repacked(const Registers &from, const Parts &to);
};

} // namespace warplint
