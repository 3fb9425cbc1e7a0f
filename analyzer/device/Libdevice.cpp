#include "analyzer/device/Libdevice.h"
#include "analyzer/device/ExprAlgebra.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <numbers>

namespace warplint {
namespace {

constexpr int64_t PolynomialBytes = CoefficientTableBytes / 2;

using llvm::Function;
using llvm::IRBuilder;
using llvm::StringRef;
using llvm::StringSwitch;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

Intrinsic::ID intrinsicFor(StringRef name) {
  return StringSwitch<Intrinsic::ID>(name)
      .Cases({"min", "llmin"}, Intrinsic::smin)
      .Cases({"max", "llmax"}, Intrinsic::smax)
      .Cases({"umin", "ullmin"}, Intrinsic::umin)
      .Cases({"umax", "ullmax"}, Intrinsic::umax)
      .Cases({"abs", "llabs"}, Intrinsic::abs)
      .Cases({"brev", "brevll"}, Intrinsic::bitreverse)
      .Cases({"popc", "popcll"}, Intrinsic::ctpop)
      .Cases({"clz", "clzll"}, Intrinsic::ctlz)
      .Cases({"floor", "floorf"}, Intrinsic::floor)
      .Cases({"ceil", "ceilf"}, Intrinsic::ceil)
      .Cases({"trunc", "truncf"}, Intrinsic::trunc)
      .Cases({"round", "roundf", "llround", "llroundf"}, Intrinsic::round)
      .Cases({"rint", "rintf", "llrint", "llrintf", "nearbyint", "nearbyintf"}, Intrinsic::rint)
      .Cases({"sqrt", "sqrtf"}, Intrinsic::sqrt)
      .Cases({"log2", "log2f"}, Intrinsic::log2)
      .Cases({"pow", "powf"}, Intrinsic::pow)
      .Cases({"fabs", "fabsf"}, Intrinsic::fabs)
      .Cases({"fmin", "fminf"}, Intrinsic::minnum)
      .Cases({"fmax", "fmaxf"}, Intrinsic::maxnum)
      .Cases({"fma", "fmaf"}, Intrinsic::fma)
      .Default(Intrinsic::not_intrinsic);
}

// __float2int_rd and its kin, before the conversion cuts off what is left of a fraction.
Value *buildRounding(IRBuilder<> &builder, StringRef name, Value *value) {
  if (!(name.consume_front("float2") || name.consume_front("double2")) ||
      name.starts_with("float") || name.starts_with("half"))
    return nullptr;
  const Intrinsic::ID rounding = StringSwitch<Intrinsic::ID>(name.split('_').second)
                                     .Case("rd", Intrinsic::floor)
                                     .Case("ru", Intrinsic::ceil)
                                     .Case("rn", Intrinsic::rint)
                                     .Default(Intrinsic::not_intrinsic);
  if (rounding != Intrinsic::not_intrinsic)
    return builder.CreateUnaryIntrinsic(rounding, value);
  return name.ends_with("_rz") ? value : nullptr;
}

// A value that we do not model, but that is made of these.
Value *madeOf(IRBuilder<> &builder, const llvm::Twine &name, llvm::Type *type,
              llvm::ArrayRef<Value *> parts) {
  const auto types = llvm::map_to_vector(parts, std::mem_fn(&Value::getType));
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name.str(), llvm::FunctionType::get(type, types, false));
  auto *function = llvm::cast<Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return builder.CreateCall(callee, parts);
}

// sincos, modf, frexp and remquo store a result through each pointer, and norm reads an array.
bool buildPointerFunction(IRBuilder<> &builder, StringRef name, Function &function) {
  llvm::SmallVector<Value *> numbers(llvm::make_pointer_range(function.args()));
  llvm::erase_if(numbers, [](const Value *each) { return each->getType()->isPointerTy(); });
  llvm::Type *result = function.getReturnType();
  if (name.starts_with("norm") || name.starts_with("rnorm")) {
    llvm::AllocaInst *sum = builder.CreateAlloca(result);
    builder.CreateStore(llvm::Constant::getNullValue(result), sum);
    llvm::LoadInst *total = builder.CreateLoad(result, sum);
    builder.CreateRet(total);
    const auto [body, index] =
        llvm::SplitBlockAndInsertSimpleForLoop(function.getArg(0), total->getIterator());
    builder.SetInsertPoint(body);
    Value *element =
        builder.CreateLoad(result, builder.CreateInBoundsGEP(result, function.getArg(1), index));
    builder.CreateStore(builder.CreateFAdd(builder.CreateLoad(result, sum), element), sum);
    return true;
  }
  const bool givesInteger = name.starts_with("frexp") || name.starts_with("remquo");
  if (!givesInteger && !name.contains("sincos") && !name.starts_with("modf"))
    return false;
  for (llvm::Argument &pointer : llvm::drop_begin(function.args(), numbers.size()))
    builder.CreateStore(madeOf(builder, function.getName() + "." + llvm::Twine(pointer.getArgNo()),
                               givesInteger ? builder.getInt32Ty() : numbers[0]->getType(),
                               numbers),
                        &pointer);
  if (result->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(madeOf(builder, function.getName() + ".result", result, numbers));
  return true;
}

Value *buildResult(IRBuilder<> &builder, StringRef name, Function &function) {
  llvm::SmallVector<Value *> arguments(llvm::make_pointer_range(function.args()));
  llvm::Type *result = function.getReturnType();
  if (const Intrinsic::ID id = intrinsicFor(name); id != Intrinsic::not_intrinsic) {
    if (id == Intrinsic::abs || id == Intrinsic::ctlz)
      arguments.push_back(builder.getFalse());
    Value *value = builder.CreateIntrinsic(id, {arguments[0]->getType()}, arguments);
    if (!result->isIntegerTy())
      return value;
    return value->getType()->isIntegerTy() ? builder.CreateTrunc(value, result)
                                           : builder.CreateFPToSI(value, result);
  }
  // Operands past 24 bits would be a bug in the kernel.
  if (name == "mul24" || name == "umul24")
    return builder.CreateMul(arguments[0], arguments[1]);
  if (name == "mulhi" || name == "umulhi") {
    const auto widen = [&](Value *value) {
      return builder.CreateIntCast(value, builder.getInt64Ty(), name == "mulhi");
    };
    return builder.CreateTrunc(
        builder.CreateLShr(builder.CreateMul(widen(arguments[0]), widen(arguments[1])), 32),
        result);
  }
  if (name == "ffs") {
    Value *zeros = builder.CreateBinaryIntrinsic(Intrinsic::cttz, arguments[0], builder.getFalse());
    return builder.CreateSelect(builder.CreateIsNull(arguments[0]), arguments[0],
                                builder.CreateAdd(zeros, builder.getInt32(1)));
  }
  if (Value *rounded = buildRounding(builder, name, arguments[0]))
    return name.contains("2u") ? builder.CreateFPToUI(rounded, result)
                               : builder.CreateFPToSI(rounded, result);
  return name == "int2float_rn" ? builder.CreateSIToFP(arguments[0], result) : nullptr;
}

} // namespace

void defineLibdevice(llvm::Module &module) {
  for (Function *function : llvm::to_vector(llvm::make_pointer_range(module))) {
    StringRef name = function->getName();
    // Those of the compiler itself, such as __nv_memcpy_async_shared_global_16_impl, may do
    // anything.
    if (!function->isDeclaration() || !name.consume_front("__nv_") || name.ends_with("_impl") ||
        function->arg_empty())
      continue;
    const bool takesPointer =
        !name.starts_with("nan") && llvm::any_of(function->args(), [](const llvm::Argument &a) {
          return a.getType()->isPointerTy();
        });
    function->setMemoryEffects(takesPointer ? llvm::MemoryEffects::argMemOnly()
                                            : llvm::MemoryEffects::none());
    function->setWillReturn();
    function->setNotConvergent();
    for (llvm::User *user : function->users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
        call->setNotConvergent();
    IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", function));
    if (Value *result = takesPointer ? nullptr : buildResult(builder, name, *function))
      builder.CreateRet(result);
    else if (!takesPointer || !buildPointerFunction(builder, name, *function))
      function->deleteBody();
  }
}

void skipHugeAngles(Function &kernel) {
  using namespace llvm::PatternMatch;
  if (llvm::none_of(kernel.getParent()->globals(), [](const llvm::GlobalVariable &table) {
        return table.getName().contains("cudart_i2opi");
      }))
    return;
  for (llvm::Instruction &instruction : llvm::instructions(kernel))
    if (llvm::CmpPredicate comparison;
        match(&instruction, m_FCmp(comparison, m_Value(), m_SpecificFP(105615))) ||
        match(&instruction, m_FCmp(comparison, m_FAbs(m_Value()), m_SpecificFP(0x1p31))))
      instruction.replaceAllUsesWith(llvm::ConstantInt::getBool(
          kernel.getContext(),
          llvm::is_contained({llvm::CmpInst::FCMP_OLT, llvm::CmpInst::FCMP_OLE},
                             llvm::CmpInst::getOrderedPredicate(comparison))));
}

std::optional<Expr> valueOfLibdeviceCall(StringRef name, const std::vector<Expr> &arguments,
                                         Type type) {
  if (!name.consume_front("__nv_") || arguments.empty() || !arguments[0].type().isFloat)
    return std::nullopt;
  // To follow an iteration such as an integrator's would cost more than it could tell.
  if (llvm::any_of(arguments, [](const Expr &each) {
        return each.loops() != 0 && !nodesOf(each, Op::Carried).empty();
      }))
    return std::nullopt;
  name.consume_front("fast_");
  // The two results of sincos are named for the pointers that they are stored through.
  auto [function, result] = name.split('.');
  if (function == "sincos" || function == "sincosf")
    function = result == "1" ? "sin" : "cos";
  const KnownFunction *known = findFunction(function);
  if (known == nullptr || arguments.size() != known->operands)
    return std::nullopt;
  return Semantics(ExprAlgebra()).valueOf(*known, arguments, type);
}

// Read off the PTX that nvcc 13.0 makes of each function of one argument.
bool readsCoefficients(StringRef name) {
  return name.consume_front("__nv_") &&
         llvm::is_contained({"sin", "cos", "sinpi", "cospi", "lgamma", "tgamma", "j0", "j1", "jn",
                             "y0", "y1", "yn"},
                            name);
}

// The table has the sine's and the cosine's polynomial, 64 bytes apart. The nearest multiple of a
// quarter turn picks one.
Expr coefficientOffset(StringRef name, const Expr &argument) {
  const double quarterTurns = name.ends_with("pi") ? 2 : 2 / std::numbers::pi;
  const Expr nearest = unary(
      Op::Floor, binary(Op::FAdd, binary(Op::FMul, argument, floatConstant(quarterTurns, Float64)),
                        floatConstant(0.5, Float64)));
  return remainder(convert(Op::FloatToInt, nearest, Int64) + (name.contains("cos") ? 1 : 0), 2) *
         PolynomialBytes;
}

// Three loads of 16 bytes read a polynomial.
std::vector<Access> coefficientLoads(StringRef name, const Expr &argument, const Expr &table,
                                     unsigned identity) {
  Access load{.bytes = 16, .hint = CacheHint::ReadOnly, .base = table, .address = table};
  name.consume_front("__nv_");
  if (!name.starts_with("sin") && !name.starts_with("cos")) {
    load.unknownReason = {Why::LibraryTable, name.str()};
    return {load};
  }
  // Where the argument cannot be computed, either polynomial is as likely.
  const Expr offset =
      argument.dependsOn(source::Unknowable)
          ? remainder(unknowable(Op::DataFunction, Int64,
                                 {argument.dependsOn(source::Thread) ? laneNumber() : blockIdx(0)},
                                 identity + 1, "quadrant"),
                      2) *
                PolynomialBytes
          : coefficientOffset(name, argument);
  load.doubt = {Why::SharedTableReading};
  std::vector<Access> loads(3, load);
  for (const auto [index, each] : llvm::enumerate(loads)) {
    each.site = {.offset = static_cast<int64_t>(16 * index)};
    each.address = table + offset + static_cast<int64_t>(16 * index);
  }
  return loads;
}

} // namespace warplint
