// An asm statement is lifted in place, with its operands as registers. The statements of a function
// share their scopes, as one may declare a register that a later one uses.
#include "analyzer/device/ptx/BodyLifter.h"
#include "analyzer/device/ptx/Lift.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InlineAsm.h>

namespace warplint {
namespace {

using llvm::StringRef;
using llvm::Value;

class ModuleOfKernel : public PtxSurroundings {
public:
  explicit ModuleOfKernel(llvm::Module &module) : module(module) {}
  llvm::Constant *find(StringRef name) override { return module.getNamedValue(name); }
  llvm::Constant *define(const PtxVariable &variable) override {
    return defineVariable(variable, module);
  }

private:
  llvm::Module &module;
};

// LLVM writes an operand as `$0` or `${0:modifier}`, CUDA's `%=` as `${:uid}`, and a dollar twice.
std::string withOperands(StringRef text, llvm::ArrayRef<std::string> operands) {
  std::string result;
  while (true) {
    const StringRef plain = text.take_until([](char letter) { return letter == '$'; });
    result += plain;
    text = text.drop_front(plain.size());
    if (!text.consume_front("$"))
      return result;
    const bool isBraced = text.consume_front("{");
    if (size_t index = 0; !text.consumeInteger(10, index) && index < operands.size())
      result += operands[index];
    else if (!isBraced)
      result += text.consume_front("$") ? "$" : "";
    if (isBraced)
      text = text.split('}').second;
  }
}

class StatementLifter {
public:
  StatementLifter(llvm::CallInst &call, PtxFrame &frame)
      : call(call), assembly(*llvm::cast<llvm::InlineAsm>(call.getCalledOperand())), frame(frame),
        builder(frame.builder) {}

  void lift() {
    llvm::BasicBlock *before = call.getParent();
    llvm::BasicBlock *after = before->splitBasicBlock(&call);
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    builder.SetCurrentDebugLocation(call.getDebugLoc());

    bindOperands();
    // The last semicolon of a statement may be left to the next one.
    const std::string text = withOperands(assembly.getAsmString(), operands) + "\n;";
    if (const auto parsed = parsePtxStatements(text);
        const auto *statements = std::get_if<0>(&parsed))
      liftBody(*statements, PtxBody::OfAsm, frame);
    else
      liftUnreadable(text);
    replaceResults();
    builder.CreateBr(after);
    call.eraseFromParent();
  }

private:
  // A register holds a pointer, a half or a vector as its bits.
  PtxSymbol newOperand(llvm::Type *type) {
    if (!type->isFloatTy() && !type->isDoubleTy())
      type = builder.getIntNTy(
          type->isIntegerTy(1)
              ? 1
              : llvm::PowerOf2Ceil(call.getDataLayout().getTypeStoreSizeInBits(type)));
    const PtxSymbol symbol{frame.symbols.allocate(type), type};
    // Each statement has names of its own, as another's scope may still be open.
    operands.push_back("%asm" + llvm::utostr(frame.asmOperands++) + "_");
    frame.symbols.bind(operands.back(), symbol);
    return symbol;
  }

  void bindOperands() {
    if (call.getType()->isStructTy())
      llvm::append_range(resultTypes, call.getType()->subtypes());
    else if (!call.getType()->isVoidTy())
      resultTypes.push_back(call.getType());
    for (llvm::Type *type : resultTypes)
      results.push_back(newOperand(type));

    const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
    for (const auto [argument, constraint] :
         llvm::zip(call.args(), llvm::drop_begin(constraints, results.size()))) {
      const StringRef code = constraint.Codes.empty() ? "" : StringRef(constraint.Codes[0]);
      // A constant is put into the text, where it may be part of an opcode.
      if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(argument);
          number != nullptr && (code == "n" || code == "i")) {
        operands.push_back(llvm::itostr(number->getBitWidth() == 1 ? number->getZExtValue()
                                                                   : number->getSExtValue()));
        continue;
      }
      // A "+r" is a result, and an input that names it.
      size_t tied = 0;
      const bool isTied = !code.getAsInteger(10, tied) && tied < results.size();
      const PtxSymbol target = isTied ? results[tied] : newOperand(argument->getType());
      if (isTied)
        operands.push_back(operands[tied]);
      builder.CreateStore(reinterpreted(builder, argument, target.registerType), target.address);
    }
  }

  void liftUnreadable(StringRef text) {
    const StringRef first = text.drop_until(llvm::isAlpha).take_while([](char letter) {
      return llvm::isAlnum(letter) || letter == '.';
    });
    liftAsUnreadable(first, builder);
    for (const PtxSymbol &result : results)
      builder.CreateStore(
          PtxCall::create(builder, "read.ptx.asm", {result.registerType}, {}, /*isPure=*/false),
          result.address);
  }

  void replaceResults() {
    Value *whole =
        llvm::PoisonValue::get(call.getType()->isVoidTy() ? builder.getInt1Ty() : call.getType());
    for (const auto [index, result, type] : llvm::enumerate(results, resultTypes)) {
      Value *value =
          reinterpreted(builder, builder.CreateLoad(result.registerType, result.address), type);
      whole = call.getType()->isStructTy() ? builder.CreateInsertValue(whole, value, index) : value;
      // LLVM would search the whole chain for each part.
      for (llvm::User *user : llvm::make_early_inc_range(call.users()))
        if (auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(user);
            part != nullptr && part->getIndices()[0] == index) {
          part->replaceAllUsesWith(value);
          part->eraseFromParent();
        }
    }
    if (!results.empty())
      call.replaceAllUsesWith(whole);
  }

  llvm::CallInst &call;
  const llvm::InlineAsm &assembly;
  PtxFrame &frame;
  llvm::IRBuilder<> &builder;
  std::vector<std::string> operands; // what stands for each in the text
  std::vector<PtxSymbol> results;
  std::vector<llvm::Type *> resultTypes;
};

} // namespace

bool liftInlineAssembly(llvm::Function &kernel) {
  std::vector<llvm::CallInst *> statements;
  for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&kernel))
    for (llvm::Instruction &instruction : *block)
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
          call != nullptr && call->isInlineAsm())
        statements.push_back(call);
  // From the last, each split moves only the instructions up to the next statement.
  for (llvm::CallInst *call : llvm::reverse(statements))
    call->getParent()->splitBasicBlock(call->getNextNode());
  ModuleOfKernel module(*kernel.getParent());
  PtxFrame frame(kernel, module);
  for (llvm::CallInst *call : statements)
    StatementLifter(*call, frame).lift();
  return !statements.empty();
}

} // namespace warplint
