// The arguments of one of PyTorch's operators.
#pragma once

#include "analyzer/host/library/Tensors.h"
#include "analyzer/host/machine/Arithmetic.h"

namespace warplint::host {

// What a new tensor is to be like, where the caller has said so.
struct TensorOptions {
  std::optional<Value> type = {};
  std::optional<bool> isOnDevice = {};
  MemoryFormat format = MemoryFormat::Preserve;
};

// Reads an operator's arguments in order, from registers or from memory as the ABI has them.
class TensorOperands {
public:
  explicit TensorOperands(LibraryCall &call)
      : call(call), next(call.routine.function->hasStructRetAttr() ? 1 : 0) {}

  // With only the axes that it has, if their number is known.
  Tensor tensor() {
    const Tensor *found = tensorAt(call, next++);
    areKnown &= found != nullptr;
    Tensor tensor = found != nullptr ? *found : Tensor();
    if (tensor.axes.isConstant() && tensor.axes.bits() <= tensor.layout.sizes.size()) {
      tensor.layout.sizes.resize(tensor.axes.bits());
      tensor.layout.strides.resize(tensor.axes.bits());
    }
    return tensor;
  }

  Value plain() { return call[next++]; }
  // An int64_t, or a SymInt, which holds one.
  Expr integer() { return noted(isInMemory() ? call.machine.loadAt(plain(), 0) : plain()); }

  Extents list() {
    const Value span = isInMemory() && call.site->isByValArgument(next) ? plain() : gather(16);
    const Value length = call.machine.loadAt(span, 8);
    areKnown &= length.isNumber() && length.bits <= MostTensorAxes;
    Extents numbers;
    for (int64_t index = 0; areKnown && index < length.signedValue(); ++index)
      numbers.push_back(noted(call.machine.loadAt(call.machine.loadPointer(span), 8 * index)));
    return numbers;
  }

  // A std::optional is its value and then a flag. Of a device, this gives the type alone.
  std::optional<Value> optional(Type type, int64_t bytes) {
    const Value both = isInMemory() ? plain() : gather(bytes + 1);
    const Value isSet = call.machine.loadAt(both, bytes, {Int8});
    areKnown &= isSet.isNumber();
    return isSet.is(0) ? std::nullopt : std::optional(call.machine.loadAt(both, 0, {type}));
  }

  Expr integerOr(const Expr &usual) {
    const std::optional<Value> given = optional(Int64, 8);
    return given ? noted(*given) : usual;
  }

  MemoryFormat format() {
    const Value given = optional(Int8, 1).value_or(Value::number(1, Int8));
    areKnown &= given.isNumber();
    return static_cast<MemoryFormat>(given.bits);
  }

  // dtype, layout, device and pin_memory
  TensorOptions options() {
    TensorOptions read{optional(Int8, 1)};
    optional(Int8, 1);
    if (const std::optional<Value> device = optional(Int8, 2))
      read.isOnDevice = !device->is(0);
    optional(Int8, 1);
    return read;
  }

  bool hasMore() const { return next < call.arguments.size(); }

  LibraryCall &call;
  bool areKnown = true;
  bool areConstant = true; // its numbers

private:
  Expr noted(const Value &number) {
    areConstant &= number.isNumber();
    return number.expr();
  }

  bool isInMemory() const {
    return hasMore() && call.site->getArgOperand(next)->getType()->isPointerTy();
  }

  Value gather(int64_t bytes) {
    const Value memory = call.machine.allocate();
    for (int64_t offset = 0; offset < bytes && hasMore(); ++next) {
      const auto size = static_cast<int64_t>(
          call.site->getDataLayout().getTypeStoreSize(call.site->getArgOperand(next)->getType()));
      call.machine.store(offsetBy(call.machine, memory, offset), call.arguments[next], size);
      offset += size;
    }
    return memory;
  }

  size_t next;
};

} // namespace warplint::host
