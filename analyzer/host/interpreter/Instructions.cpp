// Interpreter: constants, and the instructions that neither call nor branch.
#include "analyzer/host/interpreter/Interpreter.h"
#include "analyzer/host/interpreter/Library.h"
#include "analyzer/host/interpreter/Names.h"
#include "analyzer/host/machine/Arithmetic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace warplint::host {
namespace {

// Of one call. Were a huge function to fill the stack, no variable of its callees would be freed.
constexpr unsigned MostStackVariables = 2048;

using llvm::dyn_cast;
using llvm::Instruction;

// A larger table is data, and not a description of launches.
constexpr uint64_t MostInitializedElements = 1 << 14;

int64_t sizeOf(llvm::Type *type, const llvm::DataLayout &layout) {
  return type->isSized() ? static_cast<int64_t>(layout.getTypeStoreSize(type).getKnownMinValue())
                         : 0;
}

Cells cellsOf(const Value &value) {
  return value.packed ? *value.packed : Cells{{.size = bytesOf(value.type), .value = value}};
}

// Clang passes and returns a small structure as one or two scalars, whatever its members are.
bool movesStructure(const llvm::LoadInst &load) {
  const llvm::Value *address = load.getPointerOperand();
  const auto *variable = dyn_cast<llvm::AllocaInst>(address);
  const auto *part = dyn_cast<llvm::GetElementPtrInst>(address);
  const auto *pair =
      part != nullptr ? dyn_cast<llvm::StructType>(part->getSourceElementType()) : nullptr;
  return (variable != nullptr && variable->getAllocatedType()->isAggregateType()) ||
         (pair != nullptr && pair->isLiteral()) || address->getName().contains("coerce");
}

// Whether a value is computed from the variable of this name.
bool reads(const llvm::Value &value, const std::string &name, const HostModule &facts,
           int &partsLeft) {
  const auto *instruction = dyn_cast<Instruction>(&value);
  if (instruction == nullptr || --partsLeft < 0)
    return false;
  const auto *load = dyn_cast<llvm::LoadInst>(instruction);
  const llvm::Value &place = load != nullptr ? *load->getPointerOperand() : value;
  if (place.getType()->isPointerTy() && nameOfPlace(place, facts) == name)
    return true;
  // The arms of `?:` meet in a temporary.
  if (llvm::isa<llvm::AllocaInst>(place) && nameOfPlace(place, facts).empty())
    return llvm::any_of(place.users(), [&](const llvm::User *user) {
      return llvm::isa<llvm::StoreInst>(user) &&
             reads(*user->getOperand(0), name, facts, partsLeft);
    });
  return llvm::any_of(instruction->operand_values(), [&](const llvm::Value *operand) {
    return reads(*operand, name, facts, partsLeft);
  });
}

// A given value replaces what a variable is set to, and the program then works with it: `n *= 2`
// and `if (n > 64) n = 64` still apply. A parameter has its value from its caller.
bool setsAfresh(const llvm::StoreInst &store, const std::string &name, const HostModule &facts) {
  int partsLeft = 64;
  const llvm::BasicBlock *before = store.getParent()->getSinglePredecessor();
  const auto *test =
      before != nullptr ? dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
  return !llvm::isa<llvm::Argument>(store.getValueOperand()->stripPointerCasts()) &&
         store.getDebugLoc() && !reads(*store.getValueOperand(), name, facts, partsLeft) &&
         (test == nullptr || !test->isConditional() ||
          !reads(*test->getCondition(), name, facts, partsLeft));
}

// Clang folds a constant into its uses, so the frontend has made a variable of it.
Value givenConstant(Machine &machine, llvm::StringRef label, Type type) {
  const llvm::SmallVector<llvm::StringRef> parts(llvm::split(label, ';'));
  uint64_t bits = 0;
  parts[2].getAsInteger(10, bits);
  return machine.unknowns.overridden(
      Value::number(type.isFloat ? encodeFloat(std::bit_cast<double>(bits), type) : bits, type),
      {parts[1].str(), parts[0].str()});
}

} // namespace

Value Interpreter::unknownOf(llvm::Type &type, const llvm::DataLayout &layout,
                             llvm::function_ref<std::string()> name,
                             std::vector<ObjectId> targets) {
  if (type.isPointerTy())
    return machine.standIn(std::move(targets), name ? name() : "");
  if (const std::optional<Type> scalar = scalarTypeOf(type))
    return machine.unknown({*scalar, false, name});
  return type.isSized()
             ? Value::packing({machine.unknownCell({0, sizeOf(&type, layout)}, std::move(targets))})
             : Value();
}

Value Interpreter::addressOf(const llvm::GlobalValue &reference) {
  if (const ObjectId known = globals.lookup(&reference); known != NoObject)
    return Value::pointer(known);
  if (const llvm::GlobalValue *global = program.resolve(reference); global != &reference) {
    const Value address = addressOf(*global);
    globals[&reference] = address.object;
    return address;
  }
  const auto *variable = dyn_cast<llvm::GlobalVariable>(&reference);
  const GlobalFacts *facts = variable != nullptr ? program.factsOf(*variable) : nullptr;
  const bool isOnDevice = facts != nullptr && facts->isOnDevice;
  using Kind = HostObject::Kind;
  const ObjectId object = globals[&reference] =
      machine.add({.kind = isOnDevice                                      ? Kind::Unified
                           : variable == nullptr || variable->isConstant() ? Kind::Constant
                                                                           : Kind::Variable,
                   .global = &reference,
                   .isVirtualTable = reference.getName().starts_with("_ZTV")});
  if (variable == nullptr)
    return Value::pointer(object);
  Cells cells;
  if (llvm::StringRef name = variable->getName(); name.consume_front(GivenConstantPrefix)) {
    const Value value =
        givenConstant(machine, name, scalarTypeOf(*variable->getValueType()).value_or(Int64));
    cells = {{.size = bytesOf(value.type), .value = value}};
    machine[object].kind = Kind::Constant;
  } else if (variable->hasInitializer() && !isOnDevice) {
    addCells(*variable->getInitializer(), 0, variable->getDataLayout(), cells);
  } else if (variable->getName() == "optind") {
    cells = {{.size = 4, .value = Value::number(1, Int32)}}; // as POSIX has it
  } else {
    cells = {isOnDevice ? machine.untouchedCell(object) : machine.unknownCell(Everything)};
  }
  if (facts != nullptr && machine.unknowns.hasGivenValues() && cells.size() == 1 &&
      !variable->getValueType()->isPointerTy() && cells[0].kind == Cell::Kind::Scalar &&
      !variable->getValueType()->isAggregateType())
    cells[0].value = machine.unknowns.overridden(
        cells[0].value,
        {nameOfPlace(*variable, program.factsOfUnit(*variable)), scopeOf(*variable)});
  machine[object].initial = std::move(cells);
  if (isOnDevice)
    library.symbols.insert(object);
  return Value::pointer(object);
}

void Interpreter::addCells(const llvm::Constant &constant, int64_t offset,
                           const llvm::DataLayout &layout, Cells &cells) {
  llvm::Type *type = constant.getType();
  const int64_t size = sizeOf(type, layout);
  if (llvm::isa<llvm::UndefValue>(constant) || size == 0)
    return;
  ++machine.work;
  const uint64_t elements = type->isArrayTy() ? type->getArrayNumElements() : 0;
  if (scalarTypeOf(*type)) {
    cells.push_back({.offset = offset, .size = size, .value = valueOfConstant(constant, layout)});
  } else if (constant.isNullValue()) {
    cells.push_back({.offset = offset,
                     .size = size,
                     .kind = Cell::Kind::Fill,
                     .value = Value::number(0, Int8)});
  } else if (auto *structure = dyn_cast<llvm::StructType>(type)) {
    for (unsigned index = 0; index < structure->getNumElements(); ++index)
      addCells(*constant.getAggregateElement(index),
               offset +
                   static_cast<int64_t>(layout.getStructLayout(structure)->getElementOffset(index)),
               layout, cells);
  } else if (elements > 0 && elements <= MostInitializedElements) {
    for (unsigned index = 0; index < elements; ++index)
      addCells(*constant.getAggregateElement(index),
               offset + index * size / static_cast<int64_t>(elements), layout, cells);
  } else {
    cells.push_back(machine.unknownCell({offset, offset + size}));
  }
}

Value Interpreter::valueOfConstant(const llvm::Constant &constant, const llvm::DataLayout &layout) {
  const std::optional<Type> type = scalarTypeOf(*constant.getType());
  if (!type) {
    Cells cells;
    addCells(constant, 0, layout, cells);
    return Value::packing(std::move(cells));
  }
  if (const auto *integer = dyn_cast<llvm::ConstantInt>(&constant))
    return Value::number(integer->getZExtValue(), *type);
  if (const auto *real = dyn_cast<llvm::ConstantFP>(&constant))
    return Value::number(encodeFloat(real->getValueAPF().convertToDouble(), *type), *type);
  if (const auto *global = dyn_cast<llvm::GlobalValue>(&constant))
    return addressOf(*global);
  const auto *expression = dyn_cast<llvm::ConstantExpr>(&constant);
  if (expression == nullptr)
    return Value::number(0, *type);
  const Value first = valueOfConstant(*expression->getOperand(0), layout);
  if (llvm::APInt offset(64, 0);
      llvm::isa<llvm::GEPOperator>(expression) &&
      llvm::cast<llvm::GEPOperator>(expression)->accumulateConstantOffset(layout, offset))
    return offsetBy(machine, first, offset.getSExtValue());
  return expression->isCast() && first.type == *type
             ? first
             : machine.unknown({*type, constant.getType()->isPointerTy()});
}

Value Interpreter::valueOf(Frame &frame, const llvm::Value *operand) {
  if (const auto *constant = dyn_cast<llvm::Constant>(operand))
    return valueOfConstant(*constant, frame.routine.function->getDataLayout());
  return llvm::isa<Instruction, llvm::Argument>(operand)
             ? frame.registers[frame.code.registerOf(operand)]
             : Value();
}

Value Interpreter::scalarOf(Frame &frame, const llvm::Value *operand) {
  Value value = valueOf(frame, operand);
  if (!value.packed)
    return value;
  return machine.unpack(value, {scalarTypeOf(*operand->getType()).value_or(Int64),
                                operand->getType()->isPointerTy()});
}

const std::string &Interpreter::nameOf(Frame &frame, const llvm::Value &address) {
  const auto [entry, isNew] = names.try_emplace(&address);
  if (isNew)
    entry->second = nameOfPlace(address, *frame.routine.unit->facts);
  return entry->second;
}

Value Interpreter::load(Frame &frame, const llvm::LoadInst &instruction) {
  const llvm::Value &place = *instruction.getPointerOperand();
  if (instruction.isVolatile() || instruction.isAtomic())
    noteSharedAccess(frame, instruction);
  // A global is one variable, whichever function reads it.
  const bool isGlobal = llvm::isa<llvm::GlobalVariable>(place) && machine.unknowns.hasGivenValues();
  const llvm::SaveAndRestore naming(machine.unknowns.areNamesLocal,
                                    isGlobal || llvm::isa<llvm::AllocaInst>(place));
  const Value address = scalarOf(frame, &place);
  const std::optional<Type> type = scalarTypeOf(*instruction.getType());
  if (!type || movesStructure(instruction))
    return machine.loadPacked(address, sizeOf(instruction.getType(), instruction.getDataLayout()));
  // A constructor sets bit-fields one by one, and each time keeps the bits that nothing has
  // written.
  if (instruction.getName().starts_with("bf.load") && address.isFixedPointer() &&
      slice(machine.cellsOf(address.object, machine.state),
            {address.signedValue(), address.signedValue() + bytesOf(*type)})
          .empty())
    return Value::number(0, *type);
  const std::string namespaces = isGlobal ? scopeOf(place) : "";
  const llvm::SaveAndRestore scoping(machine.unknowns.scope,
                                     isGlobal ? &namespaces : machine.unknowns.scope);
  // A library's own names mean nothing to the user.
  const auto name = [&] {
    return frame.routine.isUser ? nameOf(frame, place) : nameOfResult(nullptr);
  };
  Value value = machine.load(address, {*type, instruction.getType()->isPointerTy(), name});
  return value.term && frame.routine.isUser && frame.routine.kernel == nullptr &&
                 (machine.unknowns.hasGivenValues() || value.term->op() == Op::Select) &&
                 !instruction.getType()->isPointerTy()
             ? machine.unknowns.named(value, nameOf(frame, place))
             : value;
}

void Interpreter::store(Frame &frame, const llvm::StoreInst &instruction) {
  const llvm::Value &place = *instruction.getPointerOperand();
  llvm::Type *type = instruction.getValueOperand()->getType();
  Value value = valueOf(frame, instruction.getValueOperand());
  // A kernel's parameter is given later, so that the grid can follow the value that it is passed.
  if (frame.routine.isUser && frame.routine.kernel == nullptr && !type->isPointerTy() &&
      (value.term || machine.unknowns.hasGivenValues()))
    if (const std::string &name = nameOf(frame, place); !name.empty()) {
      const bool isLocal = llvm::isa<llvm::AllocaInst>(place);
      const llvm::SaveAndRestore naming(machine.unknowns.areNamesLocal, isLocal);
      const Value named = machine.unknowns.named(value, name);
      const auto *global = dyn_cast<llvm::GlobalVariable>(&place);
      const GivenNames::Variable variable{name,
                                          global != nullptr ? scopeOf(*global) : frame.routine.name,
                                          isLocal || global != nullptr};
      value = named == value && machine.unknowns.isGiven(variable) &&
                      setsAfresh(instruction, name, *frame.routine.unit->facts)
                  ? machine.unknowns.overridden(value, variable)
                  : named;
    }
  machine.store(scalarOf(frame, &place), value,
                value.packed ? sizeOf(type, instruction.getDataLayout()) : 0);
}

Value Interpreter::elementAddress(Frame &frame, const llvm::GetElementPtrInst &instruction) {
  const llvm::DataLayout &layout = instruction.getDataLayout();
  Value address = scalarOf(frame, instruction.getPointerOperand());
  for (auto step = llvm::gep_type_begin(instruction); step != llvm::gep_type_end(instruction);
       ++step) {
    const Value index = scalarOf(frame, step.getOperand());
    if (llvm::StructType *structure = step.getStructTypeOrNull()) {
      address = offsetBy(
          machine, address,
          static_cast<int64_t>(layout.getStructLayout(structure)->getElementOffset(index.bits)));
      continue;
    }
    const auto stride =
        static_cast<int64_t>(step.getSequentialElementStride(layout).getKnownMinValue());
    const Value array = address;
    address = apply(machine, Op::Add, address,
                    apply(machine, Op::Mul,
                          index.type == Int64 ? index : cast(machine, Op::SExt, index, Int64),
                          Value::number(stride)));
    // An index stays within its array, so the members beside that keep their values. An array of
    // one or no element is C's way to say that it goes on.
    if (const auto *bounded = dyn_cast<llvm::ArrayType>(instruction.getSourceElementType());
        bounded != nullptr && bounded->getNumElements() > 1 && array.isFixedPointer() &&
        address.term && step != llvm::gep_type_begin(instruction))
      address.reach = {array.signedValue(),
                       array.signedValue() + sizeOf(instruction.getSourceElementType(), layout)};
  }
  return address;
}

// The library's own atomics count references, and tell a thread nothing of the user's data.
void Interpreter::noteSharedAccess(Frame &frame, const Instruction &access) {
  const auto *load = dyn_cast<llvm::LoadInst>(&access);
  const bool isStaticGuard =
      load != nullptr && load->getPointerOperand()->getName().starts_with("_ZGV");
  if (frame.routine.isUser && !isStaticGuard)
    library.awaitOthers(*this);
}

// One thread runs at a time, so these are a load and a store.
Value Interpreter::evaluateAtomic(Frame &frame, const Instruction &instruction) {
  noteSharedAccess(frame, instruction);
  const Value address = scalarOf(frame, instruction.getOperand(0));
  const Value operand = scalarOf(frame, instruction.getOperand(1));
  Value old =
      machine.load(address, {operand.type, instruction.getOperand(1)->getType()->isPointerTy()});
  if (const auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    using Update = llvm::AtomicRMWInst;
    const Update::BinOp kind = update->getOperation();
    machine.store(address,
                  kind == Update::Xchg ? operand
                  : kind == Update::Add || kind == Update::Sub
                      ? apply(machine, kind == Update::Add ? Op::Add : Op::Sub, old, operand)
                      : machine.unknown({operand.type}));
    return old;
  }
  const Value isEqual = apply(machine, Op::Eq, old, operand);
  machine.store(address,
                machine.choose(isEqual.expr(), scalarOf(frame, instruction.getOperand(2)), old));
  return Value::packing({{.size = bytesOf(old.type), .value = old},
                         {.offset = bytesOf(old.type), .size = 1, .value = isEqual}});
}

Value Interpreter::evaluatePart(Frame &frame, const Instruction &instruction) {
  const llvm::DataLayout &layout = instruction.getDataLayout();
  const auto *insertion = dyn_cast<llvm::InsertValueInst>(&instruction);
  llvm::Type *type = instruction.getOperand(0)->getType();
  int64_t offset = 0;
  for (const unsigned index : insertion != nullptr
                                  ? insertion->getIndices()
                                  : llvm::cast<llvm::ExtractValueInst>(instruction).getIndices()) {
    auto *structure = dyn_cast<llvm::StructType>(type);
    type = llvm::GetElementPtrInst::getTypeAtIndex(type, index);
    offset += structure != nullptr
                  ? static_cast<int64_t>(layout.getStructLayout(structure)->getElementOffset(index))
                  : index * sizeOf(type, layout);
  }
  const Range range = {offset, offset + sizeOf(type, layout)};
  Cells cells = cellsOf(valueOf(frame, instruction.getOperand(0)));
  if (insertion == nullptr)
    return Value::packing(slice(cells, range, -offset));
  overwrite(
      cells, range,
      slice(cellsOf(valueOf(frame, instruction.getOperand(1))), {0, range.to - offset}, offset));
  return Value::packing(std::move(cells));
}

Value Interpreter::evaluate(Frame &frame, const Instruction &instruction) {
  const auto operand = [&](unsigned index) {
    return scalarOf(frame, instruction.getOperand(index));
  };
  switch (instruction.getOpcode()) {
  case Instruction::Alloca:
    return llvm::cast<llvm::AllocaInst>(instruction).isStaticAlloca() &&
                   frame.code.registerOf(&instruction) < MostStackVariables
               ? machine.push()
               : machine.allocate();
  case Instruction::Load: return load(frame, llvm::cast<llvm::LoadInst>(instruction));
  case Instruction::GetElementPtr:
    return elementAddress(frame, llvm::cast<llvm::GetElementPtrInst>(instruction));

  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg: return evaluateAtomic(frame, instruction);
  case Instruction::ExtractValue:
  case Instruction::InsertValue: return evaluatePart(frame, instruction);
  case Instruction::LandingPad:
    return library.land(*this, llvm::cast<llvm::LandingPadInst>(instruction));
  case Instruction::Freeze: return valueOf(frame, instruction.getOperand(0));
  default: break;
  }
  const std::optional<Type> type = scalarTypeOf(*instruction.getType());
  const bool isScalar =
      type && llvm::all_of(instruction.operand_values(), [](const llvm::Value *input) {
        return scalarTypeOf(*input->getType()).has_value();
      });
  if (isScalar && llvm::isa<llvm::SelectInst>(instruction)) {
    machine.presumptions.relyOn(operand(0));
    return machine.choose(machine.decide(operand(0).expr()), operand(1), operand(2));
  }
  if (llvm::isa<llvm::BitCastInst>(instruction))
    return Value::packing(cellsOf(valueOf(frame, instruction.getOperand(0))));
  if (type && isScalar) {
    llvm::SmallVector<Value, 2> operands;
    for (unsigned index = 0; index < instruction.getNumOperands(); ++index)
      operands.push_back(operand(index));
    if (std::optional<Value> value =
            Semantics(ValueAlgebra{machine})
                .valueOf(llvm::cast<llvm::Operator>(instruction), operands, *type))
      return *std::move(value);
  }
  return unknownOf(*instruction.getType(), instruction.getDataLayout(), nullptr);
}

} // namespace warplint::host
