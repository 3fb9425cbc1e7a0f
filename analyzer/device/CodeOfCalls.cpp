#include "analyzer/device/CodeOfCalls.h"

#include "analyzer/device/Halves.h"
#include "analyzer/device/WarpPrimitives.h"
#include "analyzer/device/ptx/PtxCall.h"
#include "analyzer/semantics/Semantics.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <numbers>

namespace warplint {
namespace {

using Kind = CodeStep::Kind;
using llvm::StringRef;

class CallWriter {
public:
  CallWriter(llvm::ArrayRef<Register> arguments, Type type, CodeWriter &writer)
      : arguments(arguments), type(type), writer(writer) {}

  std::optional<Registers> ofNvvm(StringRef name) {
    if (name.consume_front("read.ptx.sreg.")) {
      const std::optional<Expr> value = specialRegister(name);
      return Registers{value ? writer.write(*value) : writer.unknown(type)};
    }
    if (name.consume_front("shfl.sync."))
      return shuffle(name.split('.').first);
    if (name.consume_front("barrier.cta."))
      return barrier(name);
    if (const std::optional<Register> answer = vote(name))
      return Registers{*answer};
    if (name.starts_with("match.all.sync")) {
      const Register agree = writer.binary(Op::Eq, peers(), members(arguments[0]));
      return Registers{
          writer.add(Kind::Select, Int32, {agree, arguments[0], writer.constant(0, Int32)}), agree};
    }
    return ofMathematics(name.split('.').first,
                         name.contains(".rz") || name.contains(".rm") || name.contains(".rp"));
  }

  // "fast_expf", "fmul_rn", "float_as_int"; the two results of sincos are named for their pointers.
  std::optional<Registers> ofLibdevice(StringRef name) {
    name.consume_front("fast_");
    if (name.starts_with("sincos.") || name.starts_with("sincosf."))
      name = name.ends_with(".1") ? "sin" : "cos";
    if (name.contains("_as_"))
      return Registers{writer.reinterpret(arguments[0], type)};
    if (name == "byte_perm")
      return known("llvm.nvvm.prmt",
                   {arguments[0], arguments[1],
                    writer.binary(Op::And, arguments[2], writer.constant(0x7777, Int32))});
    const auto [function, rounding] = name.split('_');
    if (rounding == "rn" && type.isFloat &&
        (function.ends_with("2float") || function.ends_with("2double")))
      return Registers{writer.convert(writer.typeOf(arguments[0]).isFloat ? Op::FloatToFloat
                                      : function.starts_with("u")         ? Op::UnsignedToFloat
                                                                          : Op::SignedToFloat,
                                      arguments[0], type)};
    return ofMathematics(function, !rounding.empty() && rounding != "rn");
  }

  std::optional<Registers> ofPtx(const PtxOpcode &opcode) {
    const auto leaves =
        llvm::map_to_vector(arguments, [&](Register one) { return writer.leafOf(one); });
    if (const std::optional<Expr> value =
            calculateWithHalves(opcode, {leaves.begin(), leaves.end()}))
      return Registers{writer.reinterpret(writer.write(*value), type)};
    return ofMathematics(opcode.name(), opcode.hasAny({"rz", "rm", "rp", "sat"}));
  }

  std::optional<Registers> known(StringRef name, llvm::ArrayRef<Register> operands) {
    const KnownFunction *function = findFunction(name);
    if (function == nullptr || operands.size() < function->operands ||
        function->takesFloats != writer.typeOf(operands[0]).isFloat)
      return std::nullopt;
    return Registers{Semantics<CodeWriter &>(writer).valueOf(*function, operands, type)};
  }

private:
  Registers shuffle(StringRef mode) {
    const ShuffleSource source =
        shuffleSource(mode, writer.leafOf(arguments[2]), writer.leafOf(arguments[3]));
    const Register lane = writer.write(select(source.isOutside, laneNumber(), source.lane));
    return {writer.add(Kind::Shuffle, type, {arguments[1], lane}),
            writer.write(negation(source.isOutside))};
  }

  Register ballot(Register condition, Register mask) {
    return writer.binary(Op::And, writer.add(Kind::Ballot, Int32, condition), mask);
  }
  Register members(Register mask) { return ballot(writer.constant(1, Bool), mask); }
  Register peers() {
    return writer.binary(Op::And, writer.add(Kind::Match, Int32, arguments[1]), arguments[0]);
  }
  Register isZero(Register value) {
    return writer.binary(Op::Eq, value, writer.constant(0, Int32));
  }

  std::optional<Register> vote(StringRef name) {
    if (name == "activemask")
      return members(writer.constant(~0U, Int32));
    if (name.starts_with("match.any.sync"))
      return peers();
    if (const auto op =
            llvm::StringSwitch<std::optional<Op>>(name.consume_front("redux.sync.") ? name : "")
                .Case("add", Op::Add)
                .Case("min", Op::SMin)
                .Case("max", Op::SMax)
                .Case("umin", Op::UMin)
                .Case("umax", Op::UMax)
                .Case("and", Op::And)
                .Case("or", Op::Or)
                .Case("xor", Op::Xor)
                .Default(std::nullopt))
      return writer.add(Kind::Reduce, type, arguments, 0, *op);
    if (!name.consume_front("vote.") || !name.consume_back(".sync"))
      return std::nullopt;
    const Register holds = ballot(arguments[1], arguments[0]);
    const Register all = writer.binary(Op::Eq, holds, members(arguments[0]));
    return name == "ballot" ? holds
           : name == "all"  ? all
           : name == "any"  ? writer.negation(isZero(holds))
                            : writer.binary(Op::Or, all, isZero(holds));
  }

  // sync.aligned.all(name), arrive.count(name, threads), red.and.aligned.all(name, condition)
  Registers barrier(StringRef name) {
    const bool reduces = name.starts_with("red.");
    const Register condition = !reduces                      ? NoRegister
                               : name.starts_with("red.and") ? writer.negation(arguments.back())
                                                             : arguments.back();
    const Register count =
        writer.add(name.starts_with("arrive") ? Kind::Arrive : Kind::Barrier, Int32,
                   {condition, arguments[0], name.ends_with("count") ? arguments[1] : NoRegister});
    return {!reduces || name.starts_with("red.popc") ? count
            : name.starts_with("red.and")            ? isZero(count)
                                                     : writer.negation(isZero(count))};
  }

  // Those that the table of semantics lacks are spelled out in terms of those that it has.
  std::optional<Registers> ofMathematics(StringRef name, bool roundsOtherwise) {
    if (roundsOtherwise || arguments.empty() || !writer.typeOf(arguments[0]).isFloat)
      return std::nullopt;
    const StringRef usual = llvm::StringSwitch<StringRef>(name)
                                .Case("ex2", "exp2")
                                .Case("lg2", "log2")
                                .Cases({"fsqrt", "dsqrt"}, "sqrt")
                                .Default(name);
    if (std::optional<Registers> value = known(usual, arguments))
      return value;
    name = name == "fdividef" ? "div" : name;
    for (const StringRef bare : {name, name.drop_front(), name.drop_back()})
      if (const std::optional<Expr> value = formulaNamed(bare))
        return Registers{writer.write(*value)};
    return std::nullopt;
  }

  std::optional<Expr> formulaNamed(StringRef name) const {
    const Expr x = writer.leafOf(arguments.front());
    const Expr y = writer.leafOf(arguments.back());
    const auto real = [&](double number) { return floatConstant(number, x.type()); };
    const auto over = [&](double number, const Expr &divisor) {
      return binary(Op::FDiv, real(number), divisor);
    };
    if (const auto op = llvm::StringSwitch<std::optional<Op>>(name)
                            .Case("add", Op::FAdd)
                            .Case("sub", Op::FSub)
                            .Case("mul", Op::FMul)
                            .Case("div", Op::FDiv)
                            .Default(std::nullopt))
      return binary(*op, x, y);
    if (name == "rcp" || name == "rsqrt")
      return over(1, name == "rcp" ? x : unary(Op::Sqrt, x));
    if (name == "saturate")
      return binary(Op::FMin, binary(Op::FMax, x, real(0)), real(1));
    if (name == "hypot")
      return unary(Op::Sqrt, binary(Op::FAdd, binary(Op::FMul, x, x), binary(Op::FMul, y, y)));
    if (name == "exp10")
      return binary(Op::Pow, real(10), x);
    if (name == "sinpi" || name == "cospi")
      return unary(name == "sinpi" ? Op::Sin : Op::Cos,
                   binary(Op::FMul, x, real(std::numbers::pi)));
    if (name == "tanh")
      return binary(Op::FSub, real(1),
                    over(2, binary(Op::FAdd, unary(Op::Exp, binary(Op::FAdd, x, x)), real(1))));
    if (name == "isnan")
      return resize(negation(binary(Op::FEq, x, x)), type, Op::ZExt);
    return std::nullopt;
  }

  llvm::ArrayRef<Register> arguments;
  Type type;
  CodeWriter &writer;
};

} // namespace

std::optional<Registers> codeOfCall(const llvm::CallBase &call, llvm::ArrayRef<Register> arguments,
                                    Type type, CodeWriter &writer) {
  CallWriter calls(arguments, type, writer);
  if (const std::optional<PtxCall> instruction = PtxCall::of(call))
    return calls.ofPtx(instruction->opcode);
  StringRef name = call.getCalledOperand()->getName();
  if (call.getIntrinsicID() == llvm::Intrinsic::ptrmask)
    return Registers{
        writer.binary(Op::And, arguments[0], writer.convert(Op::SExt, arguments[1], Int64))};
  if (std::optional<Registers> value =
          call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic
              ? calls.known(llvm::Intrinsic::getBaseName(call.getIntrinsicID()), arguments)
              : std::nullopt)
    return value;
  if (name.consume_front("llvm.nvvm."))
    return calls.ofNvvm(name);
  return name.consume_front("__nv_") && !arguments.empty() ? calls.ofLibdevice(name) : std::nullopt;
}

bool synchronizesOtherwise(const llvm::CallBase &call) {
  const std::optional<PtxCall> instruction = PtxCall::of(call);
  const StringRef name =
      instruction ? instruction->opcode.text : call.getCalledOperand()->getName();
  return (instruction || call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic) &&
         (name.contains("mbarrier") || name.contains("barrier.cluster") || name.contains("mapa") ||
          (instruction && name.starts_with("bar") && !instruction->opcode.has("warp")));
}

} // namespace warplint
