#include "analyzer/device/Objects.h"

#include "analyzer/device/Calls.h"
#include "analyzer/device/ControlFlow.h"
#include "analyzer/device/Libdevice.h"

#include "models/expr/LinearForm.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace warplint {
namespace {

void collectVariables(const llvm::User &user, llvm::SmallPtrSetImpl<const llvm::Value *> &found) {
  for (const llvm::Value *operand : user.operand_values())
    if (llvm::isa<llvm::GlobalVariable>(operand))
      found.insert(operand);
    else if (const auto *nested = llvm::dyn_cast<llvm::ConstantExpr>(operand))
      collectVariables(*nested, found);
}

Space spaceOfVariable(const llvm::GlobalVariable &variable) {
  switch (variable.getAddressSpace()) {
  case llvm::NVPTXAS::ADDRESS_SPACE_SHARED: return Space::Shared;
  // Clang puts every const variable there, and nvcc only those that ask for it.
  case llvm::NVPTXAS::ADDRESS_SPACE_CONST:
    return variable.hasMetadata(ConstantMark) ? Space::Constant : Space::Global;
  default: return Space::Global;
  }
}

Object::Writable writabilityOf(const llvm::GlobalVariable &variable) {
  if (spaceOfVariable(variable) != Space::Global || variable.isConstant() ||
      variable.getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST)
    return Object::Writable::ByNobody;
  return variable.hasMetadata(ExternMark) ? Object::Writable::ByAnyFile
                                          : Object::Writable::ByItsFile;
}

std::string nameOfVariable(const llvm::GlobalVariable &variable) {
  const llvm::MDNode *name = variable.getMetadata(SourceNameMark);
  return name != nullptr ? llvm::cast<llvm::MDString>(name->getOperand(0))->getString().str()
                         : shortNameOf(variable.getName());
}

// Clang makes a static variable's name unique behind a dot, or behind `__static__`.
std::string scopeOfVariable(const llvm::GlobalVariable &variable) {
  const std::string full =
      llvm::demangle(variable.getName().split('.').first.split("__static__").first);
  return full.substr(0, full.rfind("::") != std::string::npos ? full.rfind("::") : 0);
}

// As that of a function or of a virtual table.
bool isNullOrReadOnly(const llvm::Value &pointer) {
  const llvm::Value *start = llvm::getUnderlyingObject(&pointer);
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(start);
  return llvm::isa<llvm::ConstantPointerNull, llvm::Function>(start) ||
         (variable != nullptr && variable->isConstant());
}

// Whether a value may hold an address in global memory, be it as an integer or as a part of a
// vector.
bool mayHoldPointer(const llvm::Value &value, int depthLeft = 6) {
  if (value.getType()->isPtrOrPtrVectorTy())
    return !isNullOrReadOnly(value);
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&value);
  if (load != nullptr) {
    const auto *holder =
        llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(load->getPointerOperand()));
    return holder != nullptr && holder->hasByValAttr() &&
           load->getType()->getPrimitiveSizeInBits() >= 64 && load->getType()->isIntOrIntVectorTy();
  }
  const auto *made = llvm::dyn_cast<llvm::Operator>(&value);
  return made != nullptr && depthLeft > 0 && !llvm::isa<llvm::CmpInst, llvm::CallBase>(made) &&
         made->getOpcode() != llvm::Instruction::Sub &&
         llvm::any_of(made->operand_values(), [&](const llvm::Value *operand) {
           return mayHoldPointer(*operand, depthLeft - 1);
         });
}

bool storesPointer(const llvm::Instruction &instruction) {
  if (const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
    const llvm::Value *source = llvm::getUnderlyingObject(copy->getRawSource());
    const auto *argument = llvm::dyn_cast<llvm::Argument>(source);
    return argument != nullptr && argument->hasByValAttr();
  }
  if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return mayHoldPointer(*store->getValueOperand());
  return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) &&
         mayHoldPointer(*instruction.getOperand(instruction.getNumOperands() - 1));
}

void noteRows(Object &object, llvm::Type *type, const llvm::DataLayout &layout) {
  for (unsigned depth = 0; type->isArrayTy(); type = type->getArrayElementType())
    object.rowBytes = depth++ > 0 ? layout.getTypeAllocSize(type).getFixedValue() : 0;
  object.elementBytes = std::max<uint64_t>(1, layout.getTypeAllocSize(type));
}

// Of a pointer that is null or leads to a function.
std::optional<uint64_t> addressAt(uint64_t offset, llvm::Constant &initializer,
                                  const llvm::DataLayout &layout) {
  const llvm::Constant *pointer = llvm::ConstantFoldLoadFromConst(
      &initializer, llvm::PointerType::get(initializer.getContext(), 0), llvm::APInt(64, offset),
      layout);
  if (pointer == nullptr)
    return std::nullopt;
  if (const auto *function = llvm::dyn_cast<llvm::Function>(pointer->stripPointerCasts()))
    return addressOfFunction(*function);
  return pointer->isNullValue() ? std::optional<uint64_t>(0) : std::nullopt;
}

// A variable that the source does not initialize is there for the host or a kernel to fill.
Bytes initializerOf(const llvm::GlobalVariable &variable, const llvm::DataLayout &layout) {
  constexpr uint64_t MostBytes = 1 << 20;
  const uint64_t size = layout.getTypeAllocSize(variable.getValueType());
  if (!variable.hasInitializer() || size > MostBytes)
    return {};
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): folding changes nothing
  auto *initializer = const_cast<llvm::Constant *>(variable.getInitializer());
  if ((initializer->isNullValue() && !variable.hasMetadata(InitializedMark)) ||
      llvm::isa<llvm::UndefValue>(initializer))
    return {};
  std::string bytes(size, 0);
  for (uint64_t offset = 0; offset < size; ++offset) {
    const llvm::Constant *byte = llvm::ConstantFoldLoadFromConst(
        initializer, llvm::Type::getInt8Ty(variable.getContext()), llvm::APInt(64, offset), layout);
    if (const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(byte))
      bytes[offset] = static_cast<char>(number->getZExtValue());
    else if (const std::optional<uint64_t> address =
                 addressAt(offset - offset % 8, *initializer, layout))
      bytes[offset] = static_cast<char>(*address >> 8 * (offset % 8));
    else if (!llvm::isa_and_nonnull<llvm::UndefValue>(byte))
      return {};
  }
  return Bytes(std::move(bytes));
}

bool isOnChipAddress(const llvm::Value *value) {
  if (const auto *aggregate = llvm::dyn_cast<llvm::ConstantAggregate>(value))
    return llvm::any_of(aggregate->operand_values(), isOnChipAddress);
  const llvm::Value *object =
      value->getType()->isPointerTy() ? llvm::getUnderlyingObject(value, 0) : nullptr;
  return object != nullptr &&
         (llvm::isa<llvm::AllocaInst>(object) ||
          object->getType()->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED);
}

} // namespace

Objects::Objects(const llvm::Function &function, Kernel &kernel) : kernel(kernel) {
  const llvm::DataLayout &layout = function.getDataLayout();
  llvm::SmallPtrSet<const llvm::Value *, 16> used;
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    collectVariables(instruction, used);
    kernel.storesPointers |= storesPointer(instruction);
    if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      storesVariableAddress |= isOnChipAddress(store->getValueOperand());
    if (const auto *array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      add(*array, sourceNameOf(*array), Space::Local,
          array->getAllocationSize(layout).value_or(llvm::TypeSize::getZero()), array->getAlign());
      kernel.objects.back().copiesParameter = array->hasMetadata(ParameterCopyMark);
      kernel.objects.back().copiesInitializer = array->hasMetadata(InitializedMark);
    }
  }
  // Static variables lie in the order of their declarations, and dynamic shared memory behind them.
  for (const bool wantsDynamic : {false, true})
    for (const llvm::GlobalVariable &variable : function.getParent()->globals()) {
      const Space space = spaceOfVariable(variable);
      const bool isDynamic = space == Space::Shared && variable.isDeclaration() &&
                             layout.getTypeAllocSize(variable.getValueType()) == 0;
      if (!used.contains(&variable) || isDynamic != wantsDynamic)
        continue;
      storesVariableAddress |=
          variable.hasInitializer() && isOnChipAddress(variable.getInitializer());
      if (space == Space::Global && writabilityOf(variable) == Object::Writable::ByNobody)
        readOnlyTables.insert(kernel.objects.size());
      add(variable, nameOfVariable(variable), space,
          isDynamic ? std::nullopt
                    : std::optional<uint64_t>(layout.getTypeAllocSize(variable.getValueType())),
          isDynamic ? llvm::Align(16) : variable.getAlign().valueOrOne());
      kernel.objects.back().writable = writabilityOf(variable);
      kernel.objects.back().scope = scopeOfVariable(variable);
      noteRows(kernel.objects.back(), variable.getValueType(), layout);
      kernel.objects.back().initializer = initializerOf(variable, layout);
      kernel.objects.back().startsAsZeros =
          variable.hasInitializer() && variable.getInitializer()->isNullValue();
    }
  for (const llvm::Argument &argument : function.args())
    if (argument.hasByValAttr()) {
      argumentOfObject[kernel.objects.size()] = argument.getArgNo();
      add(argument, sourceNameOf(argument), Space::Constant,
          argument.getPassPointeeByValueCopySize(layout), llvm::Align(16));
    }
}

void Objects::add(const llvm::Value &variable, std::string name, Space space,
                  std::optional<uint64_t> bytes, llvm::Align alignment) {
  uint64_t &used = usedBytes[static_cast<size_t>(space)];
  used = llvm::alignTo(used, alignment);
  indices[&variable] = kernel.objects.size();
  kernel.objects.push_back({std::move(name), space, space == Space::Global ? 0 : used, bytes});
  used += bytes.value_or(0);
}

std::optional<Expr> Objects::addressOf(const llvm::Value *variable) const {
  const auto found = indices.find(variable);
  if (found == indices.end())
    return std::nullopt;
  return leaf(Op::Object, Int64, found->second, kernel.objects[found->second].name);
}

bool Objects::isParameterField(const Expr &address) const {
  const LinearForm form = linearize(address, Overflow::Respected);
  return form.terms.size() == 1 && form.terms[0].value.op() == Op::Object &&
         argumentOfObject.contains(form.terms[0].value.index());
}

std::optional<Expr> Objects::parameterAt(const Expr &address, Type type) const {
  if (!isParameterField(address))
    return std::nullopt;
  const LinearForm form = linearize(address, Overflow::Respected);
  const unsigned argument = argumentOfObject.lookup(form.terms[0].value.index());
  // One read may take several small fields, a part of one, or a float's bits.
  const Type bits{type.bits};
  std::optional<Expr> packed;
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    const Parameter &field = kernel.parameters[index];
    const int64_t shift = 8 * (field.offset - form.offset);
    if (field.argument != argument || shift <= -int64_t{field.type.bits} ||
        std::cmp_greater_equal(shift, type.bits))
      continue;
    if (shift == 0 && field.type.bits == type.bits)
      return convert(Op::Reinterpret, kernel.parameter(index), type);
    const Expr whole = convert(Op::Reinterpret, kernel.parameter(index), {field.type.bits});
    const Expr part =
        resize(quotient(whole, uint64_t{1} << std::max<int64_t>(0, -shift)), bits, Op::ZExt);
    packed = packed.value_or(constant(0, bits)) +
             binary(Op::Shl, part, constant(std::max<int64_t>(0, shift), bits));
  }
  return packed ? std::optional(convert(Op::Reinterpret, *packed, type)) : std::nullopt;
}

void Objects::notePointer(const Expr &value) {
  bool isNew = isData(value.op()) && loadedPointers.insert(value.index()).second;
  if (value.op() == Op::Parameter && value.type() == Int64 && areParametersUntyped)
    isNew = !std::exchange(kernel.parameters[value.index()].isPointer, true);
  if (isNew)
    std::erase_if(bases, [](const auto &entry) { return !entry.second; });
}

void Objects::presumePointerIn(const Expr &address) {
  const auto isNoParameter = [](const Expr &term) { return term.op() != Op::Parameter; };
  std::vector<Expr> terms;
  for (const LinearForm::Term &term : linearize(address, Overflow::Ignored).terms)
    if (term.factor == 1 && term.value.type() == Int64)
      terms.insert(term.value.op() == Op::Parameter ? llvm::find_if(terms, isNoParameter)
                                                    : terms.end(),
                   term.value);
  for (const Expr &term : terms) {
    if (baseOf(address))
      return;
    if (term.op() == Op::Select || term.op() == Op::Recurrence)
      presumePointerIn(term[1]);
    if (term.op() == Op::Select)
      presumePointerIn(term[2]);
    notePointer(term);
  }
}

std::optional<Expr> Objects::findBase(const Expr &address) {
  switch (address.op()) {
  case Op::Object: return address;
  case Op::Parameter:
    return kernel.parameters[address.index()].isPointer ? std::optional(address) : std::nullopt;
  case Op::Add:
  case Op::Xor:
  case Op::Or: return baseOf(address[0]) ? baseOf(address[0]) : baseOf(address[1]);
  case Op::Select: {
    const std::optional<Expr> ifTrue = baseOf(address[1]);
    const std::optional<Expr> ifFalse = baseOf(address[2]);
    if (ifTrue && ifFalse && spaceOf(*ifTrue) != spaceOf(*ifFalse))
      return std::nullopt;
    return ifTrue ? ifTrue : ifFalse;
  }
  case Op::Recurrence: return baseOf(address[1]);
  case Op::Sub:
  case Op::Mul: // these two round a pointer up
  case Op::UDiv:
  case Op::Trunc:
  case Op::ZExt:
  case Op::SExt:
  case Op::Named:
  case Op::Shuffle: return baseOf(address[0]);
  default:
    return isData(address.op()) && loadedPointers.contains(address.index()) ? std::optional(address)
                                                                            : std::nullopt;
  }
}

std::optional<Expr> Objects::baseOf(const Expr &address) {
  if (const auto found = bases.find(address); found != bases.end())
    return found->second;
  return bases[address] = findBase(address);
}

bool Objects::mayLeadToVariable(const Expr &base) {
  const std::optional<Expr> holder =
      storesVariableAddress && base.op() == Op::Loaded ? baseOf(base[0]) : std::nullopt;
  return holder && holder->op() == Op::Object && !argumentOfObject.contains(holder->index());
}

bool Objects::mayFollowPointer(const Expr &address) const {
  bool follows = false;
  Rewriter([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
    follows |= isData(node.op()) && loadedPointers.contains(node.index());
    // Where an index was loaded from is no place that is written.
    return node.op() == Op::Loaded || !node.dependsOn(source::Data) ? std::optional(node)
                                                                    : std::nullopt;
  })(address);
  return follows;
}

Expr Objects::coefficientTable() {
  if (!coefficients) {
    kernel.objects.push_back({"libdevice_sin_cos_table", Space::Global, 0, CoefficientTableBytes});
    coefficients = leaf(Op::Object, Int64, kernel.objects.size() - 1, kernel.objects.back().name);
  }
  return *coefficients;
}

Expr Objects::callStack() {
  if (!stack) {
    kernel.objects.push_back({"stack", Space::Local, 0, 0});
    stack = leaf(Op::Object, Int64, kernel.objects.size() - 1, kernel.objects.back().name);
  }
  return *stack;
}

Space Objects::spaceOf(const Expr &base) const {
  return base.op() == Op::Object ? kernel.objects[base.index()].space : Space::Global;
}

} // namespace warplint
