#include "analyzer/device/ptx/PtxCall.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace warplint {
namespace {

constexpr llvm::StringLiteral CalleePrefix = "ptx ";
constexpr const char *AccessMark = "warplint.ptx";
constexpr const char *PredicateMark = "warplint.predicate";

char letterOf(const llvm::Type *type) {
  if (type->isFloatingPointTy())
    return type->isDoubleTy() ? 'd' : 'f';
  switch (type->getIntegerBitWidth()) {
  case 1: return 'b';
  case 8: return 'c';
  case 16: return 'h';
  case 32: return 'r';
  case 64: return 'l';
  default: return 'q';
  }
}

} // namespace

std::optional<PtxCall> PtxCall::of(const llvm::Value &value) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&value);
  llvm::StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
  if (!name.consume_front(CalleePrefix))
    return std::nullopt;
  return PtxCall(*call, name.split(' ').first, name.rsplit(' ').second);
}

llvm::CallInst *PtxCall::create(llvm::IRBuilder<> &builder, llvm::StringRef opcode,
                                llvm::ArrayRef<llvm::Type *> results,
                                llvm::ArrayRef<Operand> operands, bool isPure) {
  std::string name = (CalleePrefix + opcode + " ").str();
  llvm::transform(results, std::back_inserter(name), letterOf);
  name += ' ';
  llvm::SmallVector<llvm::Value *> values;
  llvm::SmallVector<llvm::Type *> valueTypes;
  for (const Operand &operand : operands) {
    name += &operand == operands.begin() ? "" : ",";
    for (llvm::Value *value : operand) {
      name += letterOf(value->getType());
      values.push_back(value);
      valueTypes.push_back(value->getType());
    }
  }
  llvm::Type *result = results.empty()       ? builder.getVoidTy()
                       : results.size() == 1 ? results[0]
                                             : llvm::StructType::get(builder.getContext(), results);
  llvm::CallInst *call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                             name, llvm::FunctionType::get(result, valueTypes, false)),
                         values);
  call->setDoesNotThrow();
  if (isPure) {
    call->setDoesNotAccessMemory();
    call->addFnAttr(llvm::Attribute::WillReturn);
  }
  return call;
}

llvm::ArrayRef<llvm::Use> PtxCall::operand(size_t position) const {
  const llvm::Use *first = call.arg_begin();
  for (const llvm::StringRef letters : llvm::split(types, ',')) {
    if (position-- == 0)
      return {first, letters.size()};
    first += letters.size();
  }
  return {};
}

void markAsPtxAccess(llvm::Instruction &access, llvm::StringRef opcode) {
  llvm::LLVMContext &context = access.getContext();
  access.setMetadata(AccessMark, llvm::MDNode::get(context, llvm::MDString::get(context, opcode)));
}

std::optional<PtxOpcode> opcodeOfAccess(const llvm::Instruction &access) {
  const llvm::MDNode *mark = access.getMetadata(AccessMark);
  if (mark == nullptr)
    return std::nullopt;
  return PtxOpcode(llvm::cast<llvm::MDString>(mark->getOperand(0))->getString());
}

void markAsPredicate(llvm::Instruction &branch) {
  branch.setMetadata(PredicateMark, llvm::MDNode::get(branch.getContext(), {}));
}

bool isPredicate(const llvm::Instruction &branch) { return branch.hasMetadata(PredicateMark); }

} // namespace warplint
