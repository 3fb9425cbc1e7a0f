#include "analyzer/device/ptx/BodyLifter.h"

#include "analyzer/device/ptx/InstructionTable.h"

namespace warplint {
namespace {

using llvm::BasicBlock;
using llvm::Value;

// Labels are known throughout their scope, and so are found before any statement is lifted.
class Labels {
public:
  struct Label {
    const PtxLabel *written;
    BasicBlock *block;
  };

  Labels(llvm::ArrayRef<PtxStatement> statements, llvm::Function &function) {
    size_t scope = 0;
    for (const PtxStatement &statement : statements) {
      if (const auto *label = std::get_if<PtxLabel>(&statement.what)) {
        if (!all.contains({scope, label->name}))
          all[{scope, label->name}] = {label,
                                       BasicBlock::Create(function.getContext(), "", &function)};
      } else if (const auto *mark = std::get_if<PtxMark>(&statement.what);
                 mark != nullptr && *mark == PtxMark::OpenScope) {
        outerScopes.push_back(std::exchange(scope, outerScopes.size()));
      } else if (mark != nullptr && *mark == PtxMark::CloseScope) {
        scope = outerScopes[scope];
      }
      scopeOfStatement.push_back(scope);
    }
  }

  const Label *find(llvm::StringRef name, size_t statement) const {
    for (size_t scope = scopeOfStatement[statement];; scope = outerScopes[scope]) {
      if (const auto label = all.find({scope, name}); label != all.end())
        return &label->second;
      if (scope == 0)
        return nullptr;
    }
  }

private:
  llvm::DenseMap<std::pair<size_t, llvm::StringRef>, Label> all;
  std::vector<size_t> outerScopes = {0};
  std::vector<size_t> scopeOfStatement;
};

class BodyLifter {
public:
  BodyLifter(llvm::ArrayRef<PtxStatement> statements, PtxBody kind, PtxFrame &frame)
      : kind(kind), frame(frame), builder(frame.builder),
        function(*builder.GetInsertBlock()->getParent()), labels(statements, function) {}

  void operator()(const PtxLoc & /*loc*/) {}
  void operator()(const PtxVariable &variable) { frame.symbols.declare(variable); }

  void operator()(PtxMark mark) {
    if (mark == PtxMark::OpenScope)
      frame.symbols.openScope();
    else if (mark == PtxMark::CloseScope)
      frame.symbols.closeScope();
    else
      keptLoops.insert(builder.GetInsertBlock());
  }

  void operator()(const PtxLabel &label) {
    const Labels::Label &known = *labels.find(label.name, position);
    if (known.written != &label) {
      frame.mistake = "the label '" + label.name.str() + "' is defined twice";
      return;
    }
    builder.CreateBr(known.block);
    continueIn(known.block);
  }

  void operator()(const PtxInstruction &instruction) {
    InstructionLifter lifter(instruction, frame);
    Value *predicate =
        instruction.predicate ? lifter.read(*instruction.predicate, PtxPredicate) : nullptr;
    const llvm::StringRef name = lifter.opcode.name();
    if (name == "bra") {
      liftBranch(targetOf(lifter.operandAt(0), lifter), predicate);
    } else if (predicate == nullptr) {
      liftAlone(lifter);
    } else if (effectOfInstruction(instruction.opcode) == Effect::None && name != "st" &&
               !endsLanes(name)) {
      lifter.lift(predicate);
    } else {
      BasicBlock *arm = newBlock();
      BasicBlock *rest = newBlock();
      llvm::BranchInst *branch = builder.CreateCondBr(predicate, arm, rest);
      continueIn(arm);
      liftAlone(lifter);
      if (builder.GetInsertBlock() == arm)
        markAsPredicate(*branch);
      builder.CreateBr(rest);
      continueIn(rest);
    }
    if (kind == PtxBody::OfAsm && !std::exchange(frame.mistake, "").empty())
      liftAsUnreadable(instruction.opcode, builder);
  }

  size_t position = 0;

private:
  static bool endsLanes(llvm::StringRef name) {
    return name == "ret" || name == "exit" || name == "trap";
  }

  BasicBlock *newBlock() const { return BasicBlock::Create(function.getContext(), "", &function); }

  // Blocks keep the order of the text.
  void continueIn(BasicBlock *block) {
    block->moveAfter(builder.GetInsertBlock());
    builder.SetInsertPoint(block);
  }

  BasicBlock *targetOf(const PtxOperand &operand, InstructionLifter &lifter) const {
    const Labels::Label *label = labels.find(operand.name, position);
    if (label == nullptr)
      lifter.fail("there is no label '" + operand.name + "'");
    return label != nullptr ? label->block : nullptr;
  }

  void liftBranch(BasicBlock *target, Value *predicate) {
    if (target == nullptr)
      return;
    BasicBlock *next = newBlock();
    llvm::BranchInst *branch = predicate != nullptr ? builder.CreateCondBr(predicate, target, next)
                                                    : builder.CreateBr(target);
    if (keptLoops.contains(target)) {
      llvm::LLVMContext &context = function.getContext();
      llvm::MDNode *loop = llvm::MDNode::getDistinct(
          context,
          {nullptr,
           llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
      loop->replaceOperandWith(0, loop);
      branch->setMetadata(llvm::LLVMContext::MD_loop, loop);
    }
    continueIn(next);
  }

  // brx.idx index, list. An index past the list is undefined, so the last label takes those too.
  void liftTableBranch(InstructionLifter &lifter) {
    const Labels::Label *list = labels.find(lifter.operandAt(1).name, position);
    if (list == nullptr || list->written->targets.empty() ||
        !llvm::all_of(list->written->targets,
                      [&](const PtxOperand &name) { return targetOf(name, lifter) != nullptr; }))
      return lifter.fail("'brx' needs a list of labels");
    const std::vector<PtxOperand> &targets = list->written->targets;
    llvm::SwitchInst *choice = builder.CreateSwitch(lifter.read(lifter.operandAt(0), PtxWord),
                                                    targetOf(targets.back(), lifter));
    for (const auto [index, target] : llvm::enumerate(llvm::drop_end(targets)))
      choice->addCase(builder.getInt32(index), targetOf(target, lifter));
    continueIn(newBlock());
  }

  // `exit` ends the kernel, and so stays a call until its function is inlined.
  void liftAlone(InstructionLifter &lifter) {
    const llvm::StringRef name = lifter.opcode.name();
    if (name == "brx")
      return liftTableBranch(lifter);
    if (!endsLanes(name))
      return lifter.lift();
    if (name != "ret")
      PtxCall::create(builder, name, {}, {}, /*isPure=*/false);
    if (name == "trap")
      builder.CreateUnreachable();
    else
      builder.CreateRetVoid();
    continueIn(newBlock());
  }

  PtxBody kind;
  PtxFrame &frame;
  llvm::IRBuilder<> &builder;
  llvm::Function &function;
  Labels labels;
  llvm::DenseSet<const BasicBlock *> keptLoops; // the headers of those that ptxas must not unroll
};

} // namespace

void liftAsUnreadable(llvm::StringRef opcode, llvm::IRBuilder<> &builder) {
  PtxCall::create(builder, (UnreadablePrefix + opcode).str(), {}, {}, /*isPure=*/false);
}

std::optional<PtxError> liftBody(llvm::ArrayRef<PtxStatement> statements, PtxBody kind,
                                 PtxFrame &frame,
                                 llvm::function_ref<void(const PtxStatement &)> place) {
  BodyLifter lifter(statements, kind, frame);
  for (const PtxStatement &statement : statements) {
    if (place)
      place(statement);
    std::visit(lifter, statement.what);
    if (std::string mistake = std::exchange(frame.mistake, "");
        !mistake.empty() && kind == PtxBody::OfFunction)
      return PtxError{statement.line, std::move(mistake)};
    ++lifter.position;
  }
  if (kind == PtxBody::OfFunction)
    frame.builder.CreateRetVoid();
  return std::nullopt;
}

} // namespace warplint
