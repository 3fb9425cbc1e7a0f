// Comparison and selection: section 9.7.6 of the PTX ISA.
#include "analyzer/device/ptx/InstructionLifter.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint {
namespace {

using llvm::CmpInst;
using llvm::Value;

std::optional<CmpInst::Predicate> comparisonNamed(llvm::StringRef word, PtxType type) {
  using Choice = llvm::StringSwitch<std::optional<CmpInst::Predicate>>;
  if (type.isFloat()) {
    // With a `u` behind it, it also holds if either operand is a NaN.
    const bool isUnordered = word.consume_back("u");
    const std::optional<CmpInst::Predicate> ordered = Choice(word)
                                                          .Case("eq", CmpInst::FCMP_OEQ)
                                                          .Case("ne", CmpInst::FCMP_ONE)
                                                          .Case("lt", CmpInst::FCMP_OLT)
                                                          .Case("le", CmpInst::FCMP_OLE)
                                                          .Case("gt", CmpInst::FCMP_OGT)
                                                          .Case("ge", CmpInst::FCMP_OGE)
                                                          .Case("num", CmpInst::FCMP_ORD)
                                                          .Case("nan", CmpInst::FCMP_UNO)
                                                          .Default(std::nullopt);
    return ordered && isUnordered ? CmpInst::getUnorderedPredicate(*ordered) : ordered;
  }
  const std::optional<CmpInst::Predicate> ofUnsigned = Choice(word)
                                                           .Case("eq", CmpInst::ICMP_EQ)
                                                           .Case("ne", CmpInst::ICMP_NE)
                                                           .Cases({"lt", "lo"}, CmpInst::ICMP_ULT)
                                                           .Cases({"le", "ls"}, CmpInst::ICMP_ULE)
                                                           .Cases({"gt", "hi"}, CmpInst::ICMP_UGT)
                                                           .Cases({"ge", "hs"}, CmpInst::ICMP_UGE)
                                                           .Default(std::nullopt);
  return ofUnsigned && type.isSigned() ? llvm::ICmpInst::getSignedPredicate(*ofUnsigned)
                                       : ofUnsigned;
}

} // namespace

bool InstructionLifter::liftComparison() {
  const llvm::SmallVector<PtxType, 2> types = opcode.types();
  if (name == "selp") {
    write(operandAt(0), builder.CreateSelect(in(3, PtxPredicate), in(1), in(2)));
    return true;
  }
  if (name == "slct" && types.size() == 2) {
    Value *chooser = in(3);
    Value *isFirst = builder.CreateCmp(type.isFloat() ? CmpInst::FCMP_OGE : CmpInst::ICMP_SGE,
                                       chooser, llvm::Constant::getNullValue(chooser->getType()));
    write(operandAt(0), builder.CreateSelect(isFirst, in(1, types[0]), in(2, types[0])));
    return true;
  }

  const std::optional<CmpInst::Predicate> comparison =
      (name == "setp" || name == "set") && !types.empty() ? comparisonNamed(opcode.words[1], type)
                                                          : std::nullopt;
  if (!comparison)
    return false;
  // setp.lt.and p|q, a, b, c gives (a < b) & c and !(a < b) & c.
  const auto combined = [&](Value *holds) {
    if (!opcode.hasAny({"and", "or", "xor"}))
      return holds;
    return builder.CreateBinOp(opcode.has("and")  ? llvm::Instruction::And
                               : opcode.has("or") ? llvm::Instruction::Or
                                                  : llvm::Instruction::Xor,
                               holds, in(3, PtxPredicate));
  };
  Value *holds = builder.CreateCmp(*comparison, in(1), in(2));
  if (name == "setp")
    writeResults(combined(holds), combined(builder.CreateNot(holds)));
  else
    write(operandAt(0), types[0].isFloat() ? builder.CreateUIToFP(combined(holds), typeOf(types[0]))
                                           : builder.CreateSExt(combined(holds), typeOf(types[0])));
  return true;
}

} // namespace warplint
