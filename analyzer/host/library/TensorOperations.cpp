// Summaries of the operators that make tensors and views. A method, at::NAME and torch::NAME all
// end in at::_ops::NAME_OVERLOAD::call, whose arguments are those of the operator's schema.
#include "analyzer/host/library/TensorOperands.h"

#include <fmt/format.h>

namespace warplint::host {
namespace {

using Operands = TensorOperands;
using Options = TensorOptions;

llvm::StringRef operatorOf(const LibraryCall &call) {
  return llvm::StringRef(call.routine.name).rsplit("::").first.rsplit("::").second;
}

// As it is written: `add_` of `add__Tensor`, and `sum` of `sum_dim_IntList`.
std::string nameOfOperator(const LibraryCall &call) {
  const std::string written = call.interpreter.nameOfResult(call.site);
  const llvm::StringRef function = llvm::StringRef(written).split('(').first;
  const llvm::StringRef name = function.substr(function.rfind('.') + 1);
  return "at::" +
         (!name.empty() && operatorOf(call).starts_with(name) ? name : operatorOf(call)).str();
}

void noteKernel(LibraryCall &call, const std::string &name) {
  call.interpreter.noteCall({{.kind = CallKind::Unpriced, .name = name}});
}

// An operator in place returns its first operand.
Answer give(LibraryCall &call, Tensor tensor) {
  if (tensor.isShapeSure)
    tensor.axes = constant(tensor.layout.sizes.size(), Int64);
  storeTensor(call.library, call.machine, call[0], std::move(tensor));
  return call.routine.function->hasStructRetAttr() ? Value() : call[0];
}

Answer refuseShape(LibraryCall &call, const Tensor &self) {
  const auto sizes = llvm::map_range(self.layout.sizes, std::mem_fn(&Expr::signedValue));
  const auto strides = llvm::map_range(self.layout.strides, std::mem_fn(&Expr::signedValue));
  return refuse(call, fmt::format("{} does not fit a tensor of [{}][{}]", nameOfOperator(call),
                                  fmt::join(sizes, ","), fmt::join(strides, ",")));
}

// `change` gives the view's layout, from that of the tensor and the further operands.
template <View (*Change)(const TensorLayout &, Operands &)> Answer view(LibraryCall &call) {
  Operands operands(call);
  Tensor self = operands.tensor();

  const View layout = Change(self.layout, operands);
  if (!operands.areKnown || !self.axes.isConstant())
    return call.leaveUnseen();
  if (!layout)
    return self.isShapeSure && isConstant(self.layout) && operands.areConstant
               ? refuseShape(call, self)
               : call.leaveUnseen();
  self.layout = *layout;
  self.isShapeSure = true;
  return give(call, std::move(self));
}

Answer create(Operands &operands, Tensor model, const Options &options) {
  LibraryCall &call = operands.call;
  const View layout = options.format == MemoryFormat::Preserve
                          ? packedAlike(model.layout)
                          : packed(model.layout.sizes, options.format);
  if (!operands.areKnown || !layout)
    return runUnknownOperator(call);
  model.isShapeSure = model.axes.isConstant();
  model.layout = model.isShapeSure ? *layout : contiguousWithin(model);
  setType(call.machine, model, options.type.value_or(model.type));
  model.isOnDevice = options.isOnDevice ? options.isOnDevice : model.isOnDevice;
  return give(call, newTensor(call.machine, std::move(model)));
}

// A kernel of PyTorch's fills all but an empty one.
Answer createFilled(Operands &operands, const Tensor &model, const Options &options) {
  LibraryCall &call = operands.call;
  const Answer made = create(operands, model, options);
  const Tensor *tensor = operands.areKnown ? tensorAt(call, 0) : nullptr;
  if (tensor == nullptr || !tensor->isOnDevice.value_or(true) || operatorOf(call).contains("empty"))
    return made;
  if (const std::optional<Expr> bytes = call.machine[tensor->storage.object].bytes;
      bytes && operatorOf(call).contains("zeros"))
    fillBytes(call, tensor->storage, Value::number(0, Int32), Value::of(*bytes));
  else
    noteKernel(call, nameOfOperator(call));
  return made;
}

// empty(sizes, ...), self.new_empty(sizes, ...) and empty_like(self, ...), and their kin.
Answer manufacture(LibraryCall &call) {
  const llvm::StringRef name = operatorOf(call);
  Operands operands(call);
  Tensor model{.isOnDevice = false};
  setType(call.machine, model, Value::number(ElementTypes[0].scalarType, Int8));
  if (name.starts_with("new_") || name.ends_with("_like"))
    model = operands.tensor();
  if (!name.ends_with("_like")) {
    model.layout = packed(operands.list()).value_or(TensorLayout());
    model.axes = constant(model.layout.sizes.size(), Int64);
  }
  if (name.contains("full"))
    operands.plain();
  Options options = operands.options();
  options.format = operands.hasMore() ? operands.format() : options.format;
  // Its type would follow from that of the value.
  operands.areKnown &= name != "full" || options.type;
  return createFilled(operands, model, options);
}

Answer createStrided(LibraryCall &call) {
  Operands operands(call);
  Tensor tensor{.layout = {operands.list(), operands.list()}};
  const Options options = operands.options();
  if (!operands.areKnown || tensor.layout.sizes.size() != tensor.layout.strides.size())
    return call.leaveUnseen();
  tensor.isOnDevice = options.isOnDevice.value_or(false);
  setType(call.machine, tensor,
          options.type.value_or(Value::number(ElementTypes[0].scalarType, Int8)));
  return give(call, newTensor(call.machine, std::move(tensor)));
}

// The tensor itself if it is as the options want it, and else a copy.
Answer convert(Operands &operands, const Tensor &self, const Options &options, bool mustCopy) {
  LibraryCall &call = operands.call;
  const bool isAsWanted = !mustCopy && options.type.value_or(self.type) == self.type &&
                          options.isOnDevice.value_or(self.isOnDevice.value_or(true)) ==
                              self.isOnDevice.value_or(true) &&
                          (options.format == MemoryFormat::Preserve ||
                           (self.axes.isConstant() && isSurelyPacked(self.layout, options.format)));
  if (operands.areKnown && isAsWanted)
    return give(call, *tensorAt(call, 1));
  if (operands.areKnown && (mustCopy || (self.isShapeSure && isConstant(self.layout))))
    noteKernel(call, "a copy of a tensor");
  return create(operands, self, options);
}

// The overloads of `to`, which end in non_blocking, copy and memory_format.
template <Options (*Read)(Operands &)> Answer to(LibraryCall &call) {
  Operands operands(call);
  const Tensor self = operands.tensor();
  Options options = Read(operands);
  operands.plain();
  const bool mustCopy = !operands.plain().is(0);
  options.format = operands.format();
  return convert(operands, self, options, mustCopy);
}

Options toType(Operands &operands) { return {operands.plain()}; }
Options toAnything(Operands &operands) { return operands.options(); }
Options toDevice(Operands &operands) {
  const Value device = operands.plain();
  operands.areKnown &= device.isNumber();
  return {operands.plain(), (device.bits & 0xff) != 0};
}
Options toMatch(Operands &operands) {
  const Tensor other = operands.tensor();
  return {other.type, other.isOnDevice};
}

// A view if there is one, and else a view of a contiguous copy.
template <std::optional<Extents> (*SizesOf)(const Extents &, Operands &)>
Answer reshape(LibraryCall &call) {
  Operands operands(call);
  Tensor self = operands.tensor();
  const std::optional<Extents> sizes = SizesOf(self.layout.sizes, operands);
  const bool isSettled = self.isShapeSure && isConstant(self.layout) && operands.areConstant;
  if (!operands.areKnown || !self.axes.isConstant() || (!sizes && !isSettled))
    return call.leaveUnseen();
  const View layout = sizes ? viewed(self.layout, *sizes) : std::nullopt;
  const View ofCopy = sizes && !layout ? packed(*sizes) : std::nullopt;
  const bool mayCopy = !operatorOf(call).starts_with("view") && operatorOf(call) != "unflatten_int";
  self.isShapeSure = true;
  if (layout) {
    self.layout = *layout;
    return give(call, std::move(self));
  }
  if (!isSettled)
    return call.leaveUnseen();
  if (!ofCopy || !mayCopy)
    return refuseShape(call, self);
  noteKernel(call, "a copy of a tensor");
  self.layout = *ofCopy;
  return give(call, newTensor(call.machine, std::move(self)));
}

std::optional<Extents> listedSizes(const Extents &sizes, Operands &operands) {
  return completed(operands.list(), productOf(sizes));
}
std::optional<Extents> othersSizes(const Extents &sizes, Operands &operands) {
  const Tensor other = operands.tensor();
  operands.areKnown &= other.axes.isConstant();
  return completed(other.layout.sizes, productOf(sizes));
}
std::optional<Extents> flatSizes(const Extents &sizes, Operands &operands) {
  const Expr first = operands.integer();
  return flattened(sizes, first, operands.integer());
}
std::optional<Extents> splitSizes(const Extents &sizes, Operands &operands) {
  const Expr axis = operands.integer();
  return unflattened(sizes, axis, operands.list());
}

// The last axis takes the change in the size of an element.
Answer reinterpret(LibraryCall &call) {
  Operands operands(call);
  const Tensor self = operands.tensor();
  Tensor other = self;
  setType(call.machine, other, operands.plain());
  if (!operands.areKnown || !self.axes.isConstant())
    return call.leaveUnseen();
  const auto rescale = [&](Expr &elements) {
    elements = binary(Op::SDiv, elements * self.elementBytes, other.elementBytes);
  };
  if (TensorLayout &layout = other.layout;
      self.elementBytes != other.elementBytes && !layout.sizes.empty()) {
    std::for_each(layout.strides.begin(), layout.strides.end() - 1, rescale);
    rescale(layout.sizes.back());
    rescale(layout.offset);
  }
  other.isShapeSure = true;
  return give(call, std::move(other));
}

Answer resizeInPlace(LibraryCall &call) {
  Operands operands(call);
  Tensor self = operands.tensor();
  self.layout = packed(operands.list()).value_or(TensorLayout());
  self.axes = constant(self.layout.sizes.size(), Int64);
  return create(operands, std::move(self), {.format = operands.format()});
}

Expr axisNumbered(int64_t axis) { return constant(axis, Int64); }

View swapFirstTwo(const TensorLayout &layout, Operands & /*operands*/) {
  return layout.sizes.size() > 2 ? std::nullopt
                                 : transposed(layout, axisNumbered(0), axisNumbered(-1));
}
View swapLastTwo(const TensorLayout &layout, Operands & /*operands*/) {
  return transposed(layout, axisNumbered(-2), axisNumbered(-1));
}
View swapTwo(const TensorLayout &layout, Operands &operands) {
  const Expr first = operands.integer();
  return transposed(layout, first, operands.integer());
}
View permute(const TensorLayout &layout, Operands &operands) {
  return permuted(layout, operands.list());
}
View slice(const TensorLayout &layout, Operands &operands) {
  const Expr axis = operands.integer();
  const Expr start = operands.integerOr(Expr());
  const Expr end = operands.integerOr(constant(INT64_MAX, Int64));
  return sliced(layout, axis, start, end, operands.integer());
}
View narrow(const TensorLayout &layout, Operands &operands) {
  const Expr axis = operands.integer();
  const Expr start = operands.integer();
  return narrowed(layout, axis, start, operands.integer());
}
View selectOne(const TensorLayout &layout, Operands &operands) {
  const Expr axis = operands.integer();
  return selected(layout, axis, operands.integer());
}
View squeeze(const TensorLayout &layout, Operands &operands) {
  return squeezed(layout, operands.hasMore() ? std::optional(operands.integer()) : std::nullopt);
}
View unsqueeze(const TensorLayout &layout, Operands &operands) {
  return unsqueezed(layout, operands.integer());
}
View expand(const TensorLayout &layout, Operands &operands) {
  return expanded(layout, operands.list());
}
View expandAs(const TensorLayout &layout, Operands &operands) {
  const Tensor other = operands.tensor();
  operands.areKnown &= other.axes.isConstant();
  return expanded(layout, other.layout.sizes);
}
View restride(const TensorLayout &layout, Operands &operands) {
  const TensorLayout view{operands.list(), operands.list(), operands.integerOr(layout.offset)};
  return view.sizes.size() == view.strides.size() ? View(view) : std::nullopt;
}

Answer sameTensor(LibraryCall &call) {
  call.machine.store(call[0], call.machine.loadPointer(call[1]));
  return Value();
}

} // namespace

// It may write to any of its tensors, or give a view through which a kernel will.
Answer runUnknownOperator(LibraryCall &call) {
  bool isOnDevice = false;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const auto tensor =
        call[index].isFixedPointer()
            ? call.library.tensors.find(call.machine.loadPointer(call[index]).object)
            : call.library.tensors.end();
    if (tensor == call.library.tensors.end() || !tensor->second.storage.isFixedPointer())
      continue;
    isOnDevice |= tensor->second.isOnDevice.value_or(true);
    call.machine.forget(tensor->second.storage.object, Everything, Likely::None);
  }
  if (isOnDevice)
    noteKernel(call, nameOfOperator(call));
  // One that works in place keeps the shape.
  if (const llvm::StringRef name = operatorOf(call);
      call.routine.function->getReturnType()->isPointerTy() &&
      (name.ends_with("_") || name.contains("__")) && !name.starts_with("resize") &&
      !name.starts_with("set_"))
    return call[0];
  return call.leaveUnseen();
}

void addTensorOperations(Summaries &summaries) {
  const auto add = [&](std::initializer_list<const char *> names, Summary summary) {
    for (const char *name : names)
      summaries[fmt::format("at::_ops::{}::call", name)] = summary;
  };
  add({"empty_memory_format", "zeros", "ones", "full", "rand", "randn", "empty_like", "zeros_like",
       "ones_like", "full_like", "rand_like", "randn_like", "new_empty", "new_zeros", "new_ones",
       "new_full"},
      manufacture);
  add({"empty_strided"}, createStrided);
  add({"resize_"}, resizeInPlace);

  add({"t", "t_"}, view<swapFirstTwo>);
  add({"mT"}, view<swapLastTwo>);
  add({"transpose_int", "transpose_", "swapaxes", "swapdims"}, view<swapTwo>);
  add({"permute"}, view<permute>);
  add({"slice_Tensor"}, view<slice>);
  add({"narrow"}, view<narrow>);
  add({"select_int"}, view<selectOne>);
  add({"squeeze", "squeeze_", "squeeze_dim", "squeeze__dim"}, view<squeeze>);
  add({"unsqueeze", "unsqueeze_"}, view<unsqueeze>);
  add({"expand", "broadcast_to"}, view<expand>);
  add({"expand_as"}, view<expandAs>);
  add({"as_strided", "as_strided_"}, view<restride>);
  add({"view", "reshape"}, reshape<listedSizes>);
  add({"view_as", "reshape_as"}, reshape<othersSizes>);
  add({"flatten_using_ints"}, reshape<flatSizes>);
  add({"unflatten_int"}, reshape<splitSizes>);
  add({"view_dtype"}, reinterpret);
  add({"detach", "alias"}, sameTensor);
  summaries["torch::autograd::make_variable"] = sameTensor;

  add({"to_dtype"}, to<toType>);
  add({"to_dtype_layout"}, to<toAnything>);
  add({"to_device"}, to<toDevice>);
  add({"to_other"}, to<toMatch>);
  add({"type_as"}, [](LibraryCall &call) {
    Operands operands(call);
    const Tensor self = operands.tensor();
    return convert(operands, self, toMatch(operands), /*mustCopy=*/false);
  });
  add({"clone"}, [](LibraryCall &call) {
    Operands operands(call);
    const Tensor self = operands.tensor();
    return convert(operands, self, {.format = operands.format()}, /*mustCopy=*/true);
  });
  addAll(
      summaries, {"at::TensorBase::contiguous", "at::Tensor::contiguous"}, [](LibraryCall &call) {
        Operands operands(call);
        const Tensor self = operands.tensor();
        return convert(operands, self, {.format = static_cast<MemoryFormat>(operands.plain().bits)},
                       /*mustCopy=*/false);
      });
}

} // namespace warplint::host
