// Lays stated values out in memory, as libstdc++, PyTorch and DLPack have their types.
#include "analyzer/host/StatedCalls.h"

#include "analyzer/host/library/Tensors.h"
#include "analyzer/host/machine/Arithmetic.h"

namespace warplint::host {
namespace {

using Kind = ParameterSlot::Kind;
using Stated = StatedValue::Kind;

Type integerOf(int64_t bytes) { return {static_cast<uint8_t>(8 * bytes), false}; }

class Writer {
public:
  Writer(Library &library, Machine &machine) : library(library), machine(machine) {}

  // What a structure is not given stays open.
  Value inNewMemory(const ParameterSlot &slot, const StatedValue &value) {
    const Value memory = machine.allocateUnknown();
    write(memory, slot, value);
    return memory;
  }

private:
  void put(const Value &base, int64_t offset, const Value &value) {
    machine.store(offsetBy(machine, base, offset), value);
  }

  void write(const Value &to, const ParameterSlot &slot, const StatedValue &value) {
    switch (slot.kind) {
    case Kind::Integer:
      return put(to, 0,
                 Value::number(enumeratorOf(slot, value.text).value_or(value.integer),
                               integerOf(slot.bytes)));
    case Kind::Real:
      // No address depends on a half or a long double.
      if (slot.bytes == 4 || slot.bytes == 8)
        put(to, 0, Value::of(floatConstant(value.real, slot.bytes == 4 ? Float32 : Float64)));
      return;
    case Kind::Pointer: return put(to, 0, pointerTo(slot, value));
    case Kind::TorchTensor:
      machine.fill(to, Value::number(0, Int8), Value::number(slot.bytes));
      return storeTensor(library, machine, to, statedTensor(machine, value.tensor));
    case Kind::TorchScalar: return writeScalar(to, value);
    case Kind::DlTensor: return writeDlTensor(to, value.tensor);
    case Kind::Optional:
      if (value.kind != Stated::None)
        write(to, slot.parts[0], value);
      return put(to, slot.parts[0].bytes, Value::number(value.kind != Stated::None ? 1 : 0, Int8));
    case Kind::Vector:
    case Kind::Span: return writeList(to, slot, value.items);
    case Kind::String: return setString(machine, to, value.text);
    case Kind::StringView: {
      const bool isLengthFirst = !llvm::StringRef(slot.type).contains("c10::basic_string_view");
      put(to, isLengthFirst ? 0 : 8, Value::number(value.text.size()));
      return put(to, isLengthFirst ? 8 : 0, machine.allocateText(value.text));
    }
    case Kind::Structure:
      for (const auto [member, given] :
           llvm::zip(slot.parts, llvm::cantFail(valuesBySlot(value.items, slot.parts))))
        if (given)
          write(offsetBy(machine, to, member.offset), member, *given);
      return;
    case Kind::Other: return;
    }
  }

  Value pointerTo(const ParameterSlot &slot, const StatedValue &value) {
    if (value.kind == Stated::List ||
        (value.kind == Stated::Tensor && !slot.parts.empty() &&
         (slot.parts[0].kind == Kind::DlTensor || slot.parts[0].kind == Kind::TorchTensor)))
      return inNewMemory(slot.parts[0], value);
    return value.kind == Stated::Tensor ? statedTensor(machine, value.tensor).storage
           : value.kind == Stated::Text ? machine.allocateText(value.text)
                                        : Value();
  }

  void writeList(const Value &to, const ParameterSlot &slot,
                 const std::vector<StatedValue> &items) {
    const ParameterSlot &element = slot.parts[0];
    const Value start = machine.allocateUnknown();
    Value end = start;
    for (const StatedValue &item : items) {
      write(end, element, item);
      end = offsetBy(machine, end, element.bytes);
    }
    put(to, 0, start);
    put(to, 8, slot.kind == Kind::Span ? Value::number(items.size()) : end);
    if (slot.kind == Kind::Vector)
      put(to, 16, end);
  }

  // A tag, 0 for a double and 1 for an integer, and the value where a complex number would fit.
  void writeScalar(const Value &to, const StatedValue &value) {
    const bool isInteger = value.kind == Stated::Integer;
    put(to, 0, Value::number(isInteger ? 1 : 0, Int32));
    put(to, 16,
        isInteger ? Value::number(value.integer) : Value::of(floatConstant(value.real, Float64)));
  }

  void writeDlTensor(const Value &to, const StatedTensor &stated) {
    constexpr uint64_t Cpu = 1;
    constexpr uint64_t Cuda = 2;
    const Tensor tensor = statedTensor(machine, stated);
    const ElementType &type = ElementTypes[stated.type];
    int64_t offset = 0;
    for (const Value &member :
         {tensor.storage, Value::number(stated.isOnDevice ? Cuda : Cpu, Int32),
          /*device_id=*/Value::number(0, Int32), Value::number(stated.sizes.size(), Int32),
          Value::number(static_cast<uint8_t>(type.dlCode), Int8),
          Value::number(8 * type.bytes, Int8), /*lanes=*/Value::number(1, integerOf(2)),
          arrayOf(machine, tensor.layout.sizes), arrayOf(machine, tensor.layout.strides),
          /*byte_offset=*/Value()}) {
      put(to, offset, member);
      offset += bytesOf(member.type);
    }
  }

  Library &library;
  Machine &machine;
};

} // namespace

StatedArguments::StatedArguments(const BoundCall &call, Library &library, Machine &machine)
    : machine(machine) {
  for (const auto [slot, value] : llvm::zip(call.callable->parameters, call.values))
    if (value && !slot.name.empty())
      inMemory[slot.name] = {&slot, Writer(library, machine).inNewMemory(slot, *value)};
}

// Clang names the parameter `x`, or its pieces of eight bytes `x.coerce0` and `x.coerce1`.
std::optional<Value> StatedArguments::operator()(const llvm::Argument &parameter) const {
  const auto [name, suffix] = parameter.getName().split('.');
  const auto found = inMemory.find(name);
  if (found == inMemory.end())
    return std::nullopt;
  const auto &[slot, memory] = found->second;
  llvm::Type *type = parameter.getType();
  if (suffix.starts_with("coerce"))
    return machine.loadPacked(
        offsetBy(machine, memory, suffix == "coerce1" ? 8 : 0),
        static_cast<int64_t>(parameter.getParent()->getDataLayout().getTypeStoreSize(type)));
  if (slot->isReference || (type->isPointerTy() && slot->kind != Kind::Pointer))
    return memory;
  if (type->isIntegerTy(1))
    return Value::number(machine.load(memory, {Int8}).is(0) ? 0 : 1, Bool);
  return machine.load(memory, {scalarTypeOf(*type).value_or(Int64), type->isPointerTy()});
}

} // namespace warplint::host
