// Summaries of what a program asks of PyTorch's tensors. One that the user has not stated is its
// open sizes, `x.size(0)` and so on, and its strides are taken to be those of a contiguous one.
#include "analyzer/host/library/Tensors.h"

#include "analyzer/host/machine/Arithmetic.h"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>

namespace warplint::host {
namespace {

constexpr Type Int16{16, false};

const ElementType *elementTypeOf(const Value &type) {
  const auto *found = llvm::find_if(
      ElementTypes, [&](const ElementType &known) { return type.is(known.scalarType); });
  return found != ElementTypes.end() ? found : nullptr;
}

// `x` of the user's `x.size(0)` or `x.t()`, and of `empty_like(x)`.
std::string nameOfTensor(const LibraryCall &call, size_t argument, const Value &implementation) {
  const std::string asked = call.interpreter.nameOfResult(call.site);
  const size_t method = asked.rfind('.', asked.find('('));
  const bool isSubject = argument == (call.routine.function->hasStructRetAttr() ? 1U : 0U);
  for (const std::string &name :
       {isSubject && method != std::string::npos ? asked.substr(0, method) : "",
        call.nameOfArgument(argument), call.machine[implementation.object].name})
    if (!name.empty())
      return name;
  return "tensor";
}

// The product of the sizes from an axis on.
Expr elementsFrom(const Tensor &tensor, int64_t first) {
  Expr product = constant(1, Int64);
  for (int64_t axis = first; axis < std::ssize(tensor.layout.sizes); ++axis)
    product = product * select(binary(Op::SLt, constant(axis, Int64), tensor.axes),
                               tensor.layout.sizes[axis], constant(1, Int64));
  return product;
}

// Those of a contiguous one. To give its sizes is to give its shape, and so to settle them.
void openStrides(Unknowns &unknowns, Tensor &tensor) {
  const bool hasGivenSizes = llvm::any_of(llvm::seq(MostTensorAxes), [&](int64_t axis) {
    return unknowns.isGiven(fmt::format("{}.size({})", tensor.name, axis));
  });
  tensor.layout = contiguousWithin(tensor);
  for (const auto [axis, stride] : llvm::enumerate(tensor.layout.strides))
    if (const std::string name = fmt::format("{}.stride({})", tensor.name, axis);
        !hasGivenSizes || !tensor.axes.isConstant() || unknowns.isGiven(name))
      stride = unknowns.add(Int64, name, true, stride).expr();
}

Tensor openTensor(Machine &machine, const std::string &name) {
  Unknowns &unknowns = machine.unknowns;
  Tensor tensor{.isShapeSure = false,
                .storage = machine.allocate({.kind = HostObject::Kind::Device}),
                .name = name};
  setType(machine, tensor, unknowns.add(Int8, name + ".scalar_type()", true));
  int64_t givenAxes = 0;
  for (int64_t axis = 0; axis < MostTensorAxes; ++axis) {
    const std::string size = fmt::format("{}.size({})", name, axis);
    givenAxes = unknowns.isGiven(size) ? axis + 1 : givenAxes;
    tensor.layout.sizes.push_back(unknowns.add(Int64, size, true).expr());
  }
  tensor.axes = givenAxes > 0 && givenAxes < MostTensorAxes && !unknowns.isGiven(name + ".dim()")
                    ? constant(givenAxes, Int64)
                    : unknowns.add(Int64, name + ".dim()", true, constant(1, Int64)).expr();
  openStrides(unknowns, tensor);
  return tensor;
}

// accessor<float, 3>() says how many axes there are. Its own code then runs.
Answer settleAxes(LibraryCall &call) {
  const size_t self = call.routine.function->hasStructRetAttr() ? 1 : 0;
  const std::string signature = llvm::demangle(call.routine.function->getName());
  llvm::StringRef number = llvm::StringRef(signature).split("ccessor<").second.split(", ").second;
  if (uint64_t axes = 0; tensorAt(call, self) != nullptr && !number.consumeInteger(10, axes))
    if (Tensor &tensor = call.library.tensors[call.machine.loadPointer(call[self]).object];
        !tensor.isShapeSure && !tensor.name.empty() && !tensor.axes.is(axes)) {
      tensor.axes = constant(axes, Int64);
      openStrides(call.machine.unknowns, tensor);
    }
  return std::nullopt;
}

template <Answer (*Ask)(LibraryCall &, const Tensor &)> Answer about(LibraryCall &call) {
  const Tensor *tensor = tensorAt(call, 0);
  return tensor != nullptr ? Ask(call, *tensor) : call.leaveUnseen();
}

// One whose shape is not sure has at least the axes that the program asks about.
template <Extents TensorLayout::*Numbers>
Answer alongAxis(LibraryCall &call, const Tensor &tensor) {
  const int64_t axis = call[1].signedValue();
  const int64_t most = std::ssize(tensor.layout.sizes);
  if (call[1].isNumber() && (axis < -most || axis >= most))
    return tensor.isShapeSure
               ? refuse(call,
                        fmt::format("it asks for axis {} of a tensor that has {}", axis, most))
               : call.unknownResult();
  if (!call[1].isNumber())
    return call.unknownResult();
  call.machine.unknowns.raiseLikely(Value::of(tensor.axes), axis < 0 ? -axis : axis + 1);
  const Expr index = axis < 0 ? tensor.axes + axis : call[1].expr();
  return call.machine.load(apply(call.machine, Op::Add,
                                 arrayOf(call.machine, tensor.layout.*Numbers),
                                 Value::of(index * 8)),
                           {});
}

// An IntArrayRef is a pointer and a length.
template <Extents TensorLayout::*Numbers> Answer allAxes(LibraryCall &call, const Tensor &tensor) {
  return Value::packing({{.size = 8, .value = arrayOf(call.machine, tensor.layout.*Numbers)},
                         {.offset = 8, .size = 8, .value = Value::of(tensor.axes)}});
}

template <Expr Tensor::*Number> Answer numberOf(LibraryCall & /*call*/, const Tensor &tensor) {
  return Value::of(tensor.*Number);
}

Answer offsetOf(LibraryCall & /*call*/, const Tensor &tensor) {
  return Value::of(tensor.layout.offset);
}

Answer countElements(LibraryCall &call, const Tensor &tensor) {
  return call.machine.unknowns.isGiven(call.interpreter.nameOfResult(call.site))
             ? call.unknownResult()
             : Value::of(elementsFrom(tensor, 0));
}

Answer countBytes(LibraryCall & /*call*/, const Tensor &tensor) {
  return Value::of(elementsFrom(tensor, 0) * tensor.elementBytes);
}

// A ScalarType, or a TypeMeta, which holds the same number in 16 bits.
Answer typeOf(LibraryCall &call, const Tensor &tensor) {
  return Value::of(resize(tensor.type.expr(), call.resultType(), Op::ZExt));
}

// data_ptr<T>() insists on the tensor's own type.
Answer dataOf(LibraryCall &call) {
  const Tensor *tensor = tensorAt(call, 0);
  if (tensor == nullptr)
    return call.machine.standIn({});
  const std::string signature = llvm::demangle(call.routine.function->getName());
  const ElementType *own = elementTypeOf(tensor->type);
  for (const ElementType &asked : ElementTypes)
    if (own != nullptr && own != &asked &&
        signature.find(fmt::format("data_ptr<{}>", asked.cxxName)) != std::string::npos)
      return refuse(call, fmt::format("it reads a tensor of {} as {}", own->name, asked.name));
  return firstElementOf(call.machine, *tensor);
}

template <bool OnDevice> Answer liesOn(LibraryCall &call, const Tensor &tensor) {
  return tensor.isOnDevice ? call.result(tensor.isOnDevice == OnDevice ? 1 : 0)
                           : call.unknownResult(boolean(OnDevice));
}

// A c10::Device is its type and its index, a byte each: cuda:0 is (1, 0), and cpu is (0, -1).
Answer deviceOf(LibraryCall & /*call*/, const Tensor &tensor) {
  return Value::number(tensor.isOnDevice.value_or(true) ? 0x0001 : 0xff00, Int16);
}

Answer deviceIndexOf(LibraryCall &call, const Tensor &tensor) {
  return call.result(tensor.isOnDevice.value_or(true) ? 0 : -1);
}

Answer isContiguous(LibraryCall &call, const Tensor &tensor) {
  const auto format = static_cast<MemoryFormat>(call[1].bits);
  if (!tensor.isShapeSure || !call[1].isNumber())
    return call.unknownResult(boolean(true));
  const bool is = isSurelyPacked(tensor.layout, format);
  return is || isConstant(tensor.layout) ? call.result(is ? 1 : 0)
                                         : call.unknownResult(boolean(true));
}

Answer suggestFormat(LibraryCall &call, const Tensor &tensor) {
  if (!tensor.isShapeSure)
    return call.unknownResult(constant(0, call.resultType()));
  const TensorLayout alike = packedAlike(tensor.layout);
  for (const MemoryFormat format :
       {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast, MemoryFormat::ChannelsLast3d})
    if (isSurelyPacked(alike, format))
      return call.result(static_cast<uint64_t>(format));
  return call.result(0);
}

// One that is not defined points to a global, UndefinedTensorImpl's singleton.
Answer isDefined(LibraryCall &call) {
  const Value implementation = call.machine.loadPointer(call[0]);
  if (implementation.is(0) ||
      (implementation.isFixedPointer() && call.machine[implementation.object].global != nullptr))
    return call.result(0);
  const Tensor *tensor = tensorAt(call, 0);
  return tensor != nullptr && tensor->isShapeSure ? call.result(1)
                                                  : call.unknownResult(boolean(true));
}

} // namespace

Value arrayOf(Machine &machine, const Extents &numbers) {
  Cells cells;
  for (const Expr &number : numbers)
    cells.push_back({.offset = 8 * std::ssize(cells), .size = 8, .value = Value::of(number)});
  return machine.allocate({.kind = HostObject::Kind::Constant, .initial = std::move(cells)});
}

Answer refuse(LibraryCall &call, std::string why) {
  call.library.lastRefusal = std::move(why);
  ++call.library.deliberateEnds;
  return call.endAs(call.library.throwUnknown());
}

// A handle holds a pointer to its TensorImpl, which its copies share.
const Tensor *tensorAt(LibraryCall &call, size_t argument) {
  const Value implementation = call.machine.loadPointer(call[argument]);
  if (!implementation.isFixedPointer())
    return nullptr;
  const auto [entry, isNew] = call.library.tensors.try_emplace(implementation.object);
  if (isNew && call.machine[implementation.object].global != nullptr)
    entry->second = {.layout = {{Expr()}, {constant(1, Int64)}},
                     .axes = constant(1, Int64),
                     .type = Value::number(ElementTypes[0].scalarType, Int8),
                     .isOnDevice = false};
  else if (isNew)
    entry->second = openTensor(call.machine, nameOfTensor(call, argument, implementation));
  return &entry->second;
}

void setType(Machine &machine, Tensor &tensor, const Value &type) {
  if (type == tensor.type)
    return;
  const ElementType *known = elementTypeOf(type);
  tensor.type = type;
  tensor.elementBytes =
      known != nullptr
          ? constant(known->bytes, Int64)
          : machine.unknowns
                .add(Int64, (tensor.name.empty() ? "tensor" : tensor.name) + ".element_size()",
                     true, constant(4, Int64))
                .expr();
}

Tensor newTensor(Machine &machine, Tensor tensor) {
  tensor.name.clear();
  const Expr bytes = spanOf(tensor.layout) * tensor.elementBytes;
  tensor.storage =
      tensor.isOnDevice.value_or(true)
          ? machine.allocate({.kind = HostObject::Kind::Device,
                              .bytes = bytes.isConstant() ? std::optional(bytes) : std::nullopt})
          : machine.allocateUnknown();
  return tensor;
}

Tensor statedTensor(Machine &machine, const StatedTensor &stated) {
  Tensor tensor{.axes = constant(stated.sizes.size(), Int64), .isOnDevice = stated.isOnDevice};
  for (const auto [size, stride] : llvm::zip(stated.sizes, stated.strides)) {
    tensor.layout.sizes.push_back(constant(size, Int64));
    tensor.layout.strides.push_back(constant(stride, Int64));
  }
  setType(machine, tensor, Value::number(ElementTypes[stated.type].scalarType, Int8));
  return newTensor(machine, std::move(tensor));
}

void storeTensor(Library &library, Machine &machine, const Value &handle, Tensor tensor) {
  const Value implementation = machine.allocateUnknown();
  library.tensors[implementation.object] = std::move(tensor);
  machine.store(handle, implementation);
}

TensorLayout contiguousWithin(const Tensor &tensor) {
  TensorLayout layout{tensor.layout.sizes};
  for (int64_t axis = 0; axis < std::ssize(layout.sizes); ++axis)
    layout.strides.push_back(elementsFrom(tensor, axis + 1));
  return layout;
}

Value firstElementOf(Machine &machine, const Tensor &tensor) {
  return apply(machine, Op::Add, tensor.storage,
               Value::of(tensor.layout.offset * tensor.elementBytes));
}

void addTensors(Summaries &summaries) {
  const auto add = [&](std::initializer_list<const char *> names, Summary summary) {
    for (const std::string scope : {"at::TensorBase::", "at::Tensor::", "torch::stable::Tensor::"})
      for (const char *name : names)
        summaries[scope + name] = summary;
  };
  add({"size"}, about<alongAxis<&TensorLayout::sizes>>);
  add({"stride"}, about<alongAxis<&TensorLayout::strides>>);
  add({"sizes", "sym_sizes"}, about<allAxes<&TensorLayout::sizes>>);
  add({"strides", "sym_strides"}, about<allAxes<&TensorLayout::strides>>);
  add({"dim", "ndimension"}, about<numberOf<&Tensor::axes>>);
  add({"element_size", "itemsize"}, about<numberOf<&Tensor::elementBytes>>);
  add({"storage_offset"}, about<offsetOf>);
  add({"numel"}, about<countElements>);
  add({"nbytes"}, about<countBytes>);
  add({"scalar_type", "dtype"}, about<typeOf>);
  add({"data_ptr", "const_data_ptr", "mutable_data_ptr"}, dataOf);
  add({"data"}, [](LibraryCall &call) {
    return call.routine.function->hasStructRetAttr() ? std::nullopt : dataOf(call);
  });
  add({"is_cuda"}, about<liesOn<true>>);
  add({"is_cpu"}, about<liesOn<false>>);
  add({"get_device", "get_device_index"}, about<deviceIndexOf>);
  summaries["at::TensorBase::device"] = about<deviceOf>;
  add({"is_contiguous", "is_contiguous_or_false"}, about<isContiguous>);
  add({"suggest_memory_format"}, about<suggestFormat>);
  add({"accessor", "generic_packed_accessor"}, settleAxes);
  add({"defined"}, isDefined);
  // It is an ordinary one, whose layout is kStrided.
  add({"layout", "is_sparse", "is_sparse_csr", "is_quantized", "is_meta", "is_nested", "is_conj",
       "is_neg", "has_names"},
      returnOnly<0>);
  summaries["c10::TensorImpl::numel"] = [](LibraryCall &call) -> Answer {
    const auto tensor = call.library.tensors.find(call[0].object);
    return tensor != call.library.tensors.end() ? Value::of(elementsFrom(tensor->second, 0))
                                                : call.unknownResult();
  };
  // No size is symbolic in PyTorch's sense.
  summaries["c10::SymInt::is_heap_allocated"] = returnOnly<0>;
  summaries["c10::SymInt::check_range"] = returnOnly<1>;
  // Reference counts, and which of several like GPUs is current, are of no interest.
  addAll(summaries, {"c10::intrusive_ptr::retain_", "c10::intrusive_ptr::reset_"}, doNothing);
  for (const llvm::StringRef guard :
       {"c10::DeviceGuard", "c10::OptionalDeviceGuard", "c10::cuda::CUDAGuard",
        "c10::cuda::OptionalCUDAGuard", "at::AutoDispatchBelowADInplaceOrView"})
    for (const char *special : {"::", "::~"})
      summaries[(guard + special + guard.rsplit(':').second).str()] = doNothing;
}

} // namespace warplint::host
