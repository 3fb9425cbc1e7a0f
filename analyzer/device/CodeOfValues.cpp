#include "analyzer/device/CodeOfValues.h"

#include "analyzer/semantics/Semantics.h"

#include "analyzer/device/ElementOffset.h"
#include <llvm/Support/xxhash.h>

namespace warplint {

using Kind = CodeStep::Kind;
using llvm::dyn_cast;
using llvm::isa;

ValueTranslator::Parts ValueTranslator::partsOf(llvm::Type *type) const {
  Parts parts;
  const auto addEach = [&](llvm::Type *element, uint64_t count, uint64_t first) {
    for (uint64_t index = 0; index < count; ++index)
      for (const Part &part : partsOf(element))
        parts.push_back(
            {part.type,
             static_cast<int64_t>(part.offset + first + index * layout.getTypeAllocSize(element))});
  };
  if (const std::optional<Type> scalar = scalarTypeOf(*type))
    parts.push_back({*scalar});
  else if (type->is16bitFPTy())
    parts.push_back({{16}});
  else if (auto *vector = dyn_cast<llvm::FixedVectorType>(type))
    addEach(vector->getElementType(), vector->getNumElements(), 0);
  else if (type->isArrayTy())
    addEach(type->getArrayElementType(), type->getArrayNumElements(), 0);
  else if (auto *structure = dyn_cast<llvm::StructType>(type))
    for (unsigned field = 0; field < structure->getNumElements(); ++field)
      addEach(structure->getElementType(field), 1,
              layout.getStructLayout(structure)->getElementOffset(field));
  else if (type->isSized())
    addEach(llvm::Type::getInt64Ty(type->getContext()),
            llvm::divideCeil(layout.getTypeStoreSize(type), 8), 0);
  return parts;
}

Registers ValueTranslator::of(const llvm::Value *value) {
  if (const auto found = translated.find(value); found != translated.end())
    return found->second;
  if (const auto found = ofBlock.find(value); found != ofBlock.end())
    return found->second;
  Registers registers;
  const auto *constant = dyn_cast<llvm::Constant>(value);
  if (const auto *real = dyn_cast<llvm::ConstantFP>(value);
      real != nullptr && value->getType()->is16bitFPTy())
    registers = {writer.constant(real->getValue().bitcastToAPInt().getZExtValue(), {16})};
  else if (scalarTypeOf(*value->getType()))
    registers = {writer.write(values.of(value))};
  else
    for (unsigned index = 0; constant != nullptr && constant->getAggregateElement(index) != nullptr;
         ++index)
      registers.append(of(constant->getAggregateElement(index)));
  return ofBlock[value] = registers.empty() ? opaque(*value, "") : registers;
}

Registers ValueTranslator::opaque(const llvm::Value &value, llvm::StringRef name) {
  Registers operands;
  if (!name.empty())
    for (const llvm::Value *operand : llvm::cast<llvm::User>(value).operand_values())
      if (!isa<llvm::Function>(operand))
        operands.append(of(operand));
  Registers results;
  for (const Part &part : partsOf(value))
    results.push_back(
        name.empty()
            ? writer.unknown(part.type)
            : writer.opaque(part.type, scramble(llvm::xxh3_64bits(name) + part.offset), operands));
  return results;
}

Register ValueTranslator::ofElementPointer(const llvm::GEPOperator &element) {
  const ElementOffset offset(element, layout);
  Register address = scalar(element.getPointerOperand());
  for (const auto &[index, scale] : offset.scales) {
    const Register wide = writer.convert(Op::SExt, scalar(index), Int64);
    address = writer.binary(
        Op::Add, address,
        scale.isOne() ? wide
                      : writer.binary(Op::Mul, wide, writer.constant(scale.getSExtValue(), Int64)));
  }
  return offsetBy(address, offset.constant.getSExtValue());
}

std::optional<Registers> ValueTranslator::computed(const llvm::Instruction &instruction) {
  const auto isPlain = [](const llvm::Value *value) {
    return scalarTypeOf(*value->getType()->getScalarType()).has_value();
  };
  const auto *call = dyn_cast<llvm::CallBase>(&instruction);
  const bool isSelect = isa<llvm::SelectInst>(instruction);
  if (call != nullptr || (!isSelect && (!isPlain(&instruction) ||
                                        !llvm::all_of(instruction.operand_values(), isPlain))))
    return std::nullopt;
  Registers results;
  for (const Part &part : partsOf(instruction)) {
    llvm::SmallVector<Register, 3> operands;
    for (const llvm::Value *operand : instruction.operand_values()) {
      const Registers all = of(operand);
      operands.push_back(all[std::min(results.size(), all.size() - 1)]);
    }
    const std::optional<Register> value =
        isSelect ? writer.add(Kind::Select, part.type, operands)
                 : Semantics<CodeWriter &>(writer).valueOf(llvm::cast<llvm::Operator>(instruction),
                                                           operands, part.type);
    if (!value)
      return std::nullopt;
    results.push_back(*value);
  }
  return results;
}

size_t ValueTranslator::firstPartOf(llvm::Type *type, llvm::ArrayRef<unsigned> path) const {
  size_t first = 0;
  for (const unsigned index : path) {
    for (unsigned before = 0; before < index; ++before)
      first += partsOf(llvm::GetElementPtrInst::getTypeAtIndex(type, before)).size();
    type = llvm::GetElementPtrInst::getTypeAtIndex(type, index);
  }
  return first;
}

std::optional<Registers> ValueTranslator::rearranged(const llvm::Instruction &instruction) {
  const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)); };
  const auto *index =
      isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction)
          ? dyn_cast<llvm::ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1))
          : nullptr;
  if (isa<llvm::FreezeInst>(instruction))
    return operand(0);
  if (isa<llvm::BitCastInst>(instruction))
    return repacked(operand(0), partsOf(instruction));
  if (const auto *mixed = dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    Registers both = operand(0);
    both.append(operand(1));
    Registers picked;
    for (const int place : mixed->getShuffleMask())
      picked.push_back(both[std::max(0, place)]);
    return picked;
  }
  const auto *extract = dyn_cast<llvm::ExtractValueInst>(&instruction);
  const auto *insert = dyn_cast<llvm::InsertValueInst>(&instruction);
  if (index == nullptr && extract == nullptr && insert == nullptr)
    return std::nullopt;
  Registers whole = operand(0);
  const size_t first = index != nullptr ? index->getLimitedValue(whole.size() - 1)
                                        : firstPartOf(instruction.getOperand(0)->getType(),
                                                      extract != nullptr ? extract->getIndices()
                                                                         : insert->getIndices());
  if (extract != nullptr || isa<llvm::ExtractElementInst>(instruction))
    return Registers(llvm::ArrayRef(whole).slice(first, partsOf(instruction).size()));
  llvm::copy(operand(1), whole.begin() + first);
  return whole;
}

std::optional<Registers> ValueTranslator::repacked(const Registers &from, const Parts &to) {
  const Type source = {writer.typeOf(from[0]).bits};
  const Type target = {to[0].type.bits};
  if (from.size() * source.bits != to.size() * target.bits ||
      std::max(source.bits, target.bits) % std::min(source.bits, target.bits) != 0)
    return std::nullopt;
  const auto shifted = [&](Op op, Register value, size_t bits) {
    return bits == 0 ? value
                     : writer.binary(op, value, writer.constant(bits, writer.typeOf(value)));
  };
  Registers results;
  for (size_t bit = 0; results.size() < to.size(); bit += target.bits) {
    Register bits =
        shifted(Op::LShr, writer.reinterpret(from[bit / source.bits], source), bit % source.bits);
    for (size_t more = source.bits; more < target.bits; more += source.bits)
      bits = writer.binary(
          Op::Or, writer.reinterpret(bits, target),
          shifted(Op::Shl, writer.reinterpret(from[(bit + more) / source.bits], target), more));
    results.push_back(writer.reinterpret(bits, to[0].type));
  }
  return results;
}

} // namespace warplint
