// Special registers, and what the lanes of a warp or the warps of a block do together: chapter 10
// and section 9.7.13 of the PTX ISA. They become the intrinsics that Clang makes of CUDA's
// functions.
#include "analyzer/device/ptx/InstructionLifter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace warplint {
namespace {

using llvm::Value;

// Null if LLVM has no such intrinsic.
llvm::CallInst *callNvvm(llvm::IRBuilder<> &builder, const llvm::Twine &name,
                         llvm::ArrayRef<Value *> arguments = {}) {
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(("llvm.nvvm." + name).str());
  if (id == llvm::Intrinsic::not_intrinsic || llvm::Intrinsic::isOverloaded(id) ||
      !llvm::equal(llvm::Intrinsic::getType(builder.getContext(), id)->params(),
                   llvm::map_range(arguments, std::mem_fn(&Value::getType))))
    return nullptr;
  return builder.CreateIntrinsic(id, arguments);
}

llvm::StringRef firstOf(const PtxOpcode &opcode, std::initializer_list<llvm::StringRef> words) {
  const auto *found = llvm::find_if(words, [&](llvm::StringRef word) { return opcode.has(word); });
  return found != words.end() ? *found : "";
}

} // namespace

Value *InstructionLifter::specialRegister(llvm::StringRef written) {
  if (!written.consume_front("%"))
    return nullptr;
  // LLVM writes a dot for most underscores.
  llvm::CallInst *value =
      callNvvm(builder, "read.ptx.sreg." + llvm::join(llvm::split(written, '_'), "."));
  if (value == nullptr &&
      (written.contains("smem") || written.starts_with("globaltimer") ||
       written.starts_with("pm") ||
       llvm::is_contained({"clock_hi", "current_graph_exec", "is_explicit_cluster"}, written)))
    return PtxCall::create(builder, "read.ptx." + written.str(), {builder.getInt64Ty()}, {},
                           /*isPure=*/false);
  // That lets LLVM drop a mask, and see that an `or` with the thread's index adds to it.
  if (const size_t axis = llvm::StringRef("xyz").find(written.take_back());
      value != nullptr && written.starts_with("tid.") && axis < frame.mostThreads.size())
    value->addRangeRetAttr(
        llvm::ConstantRange(llvm::APInt(32, 0), llvm::APInt(32, frame.mostThreads[axis])));
  return value;
}

bool InstructionLifter::liftWarpOperation() {
  // Before Volta these had no mask.
  const auto members = [&](size_t position) {
    return opcode.has("sync") ? in(position, PtxWord) : builder.getInt32(~0U);
  };
  Value *result = nullptr;
  if (name == "shfl") {
    const bool tellsRange = operandAt(0).parts.size() == 2;
    result = callNvvm(builder,
                      "shfl.sync." + firstOf(opcode, {"up", "down", "bfly", "idx"}) +
                          (tellsRange ? ".i32p" : ".i32"),
                      {members(4), in(1, PtxWord), in(2, PtxWord), in(3, PtxWord)});
  } else if (name == "vote") {
    result = callNvvm(builder, "vote." + firstOf(opcode, {"all", "any", "uni", "ballot"}) + ".sync",
                      {members(2), in(1, PtxPredicate)});
  } else if (name == "match") {
    result = callNvvm(builder,
                      "match." + firstOf(opcode, {"any", "all"}) + ".sync.i" +
                          llvm::Twine(type.bits) + (opcode.has("all") ? "p" : ""),
                      {members(2), in(1)});
  } else if (name == "redux") {
    const llvm::StringRef operation = firstOf(opcode, {"add", "min", "max", "and", "or", "xor"});
    result = callNvvm(builder,
                      llvm::Twine("redux.sync.") +
                          (operation.starts_with("m") && !type.isSigned() ? "u" : "") + operation,
                      {in(1), members(2)});
  } else if (name == "activemask") {
    result = callNvvm(builder, "activemask");
  } else if (name == "elect") {
    // The hardware elects the lowest lane of the mask.
    Value *leader =
        builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, members(1), builder.getFalse());
    writeResults(leader, builder.CreateICmpEQ(specialRegister("%laneid"), leader));
    return true;
  }
  if (result != nullptr && result->getType()->isStructTy())
    writeResults(builder.CreateExtractValue(result, 0), builder.CreateExtractValue(result, 1));
  else if (result != nullptr)
    write(operandAt(0), result);
  return result != nullptr;
}

// Those that the whole block takes part in.
bool InstructionLifter::liftBarrier() {
  if ((name != "bar" && name != "barrier") || opcode.hasAny({"warp", "cluster"}))
    return false;
  if (opcode.has("sync") && instruction.operands.size() == 1)
    return callNvvm(builder, "barrier.cta.sync.aligned.all", {in(0, PtxWord)}) != nullptr;
  Value *result =
      opcode.has("red") && instruction.operands.size() == 3
          ? callNvvm(builder,
                     "barrier.cta.red." + firstOf(opcode, {"popc", "and", "or"}) + ".aligned.all",
                     {in(1, PtxWord), in(2, PtxPredicate)})
          : nullptr;
  if (result != nullptr)
    write(operandAt(0), result);
  return result != nullptr;
}

} // namespace warplint
