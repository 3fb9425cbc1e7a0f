// The parameters of the user's host functions, for the calls that the user may state.
#include "analyzer/frontend/HostPasses.h"
#include "analyzer/frontend/KernelNames.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint {
namespace {

using Kind = ParameterSlot::Kind;

// For one parameter. Structures may hold ever more of them, and may point to themselves.
constexpr int MostParts = 256;
constexpr int DeepestPart = 4;

Kind kindOfLibrarys(const clang::CXXRecordDecl &record) {
  const std::string name =
      record.isInStdNamespace() ? "std::" + record.getNameAsString()
      : record.getTypedefNameForAnonDecl() != nullptr
          ? record.getTypedefNameForAnonDecl()->getNameAsString()
          : llvm::StringRef(record.getQualifiedNameAsString()).split('<').first.str();
  return llvm::StringSwitch<Kind>(name)
      .Cases({"at::Tensor", "at::TensorBase", "torch::stable::Tensor"}, Kind::TorchTensor)
      .Case("c10::Scalar", Kind::TorchScalar)
      .Cases({"DLTensor", "tvm::ffi::TensorView"}, Kind::DlTensor)
      .Case("std::optional", Kind::Optional)
      .Case("std::vector", Kind::Vector)
      .Cases({"c10::ArrayRef", "c10::HeaderOnlyArrayRef"}, Kind::Span)
      .Case("std::basic_string", Kind::String)
      .Cases({"std::basic_string_view", "c10::basic_string_view"}, Kind::StringView)
      .Cases({"__half", "__nv_bfloat16", "c10::Half", "c10::BFloat16"}, Kind::Real)
      .Default(Kind::Other);
}

class SlotMaker {
public:
  explicit SlotMaker(const clang::ASTContext &context) : context(context) {}

  ParameterSlot slotOf(clang::QualType written, int depth = 0) {
    const clang::QualType type = written.getNonReferenceType();
    ParameterSlot slot{.type = type.getUnqualifiedType().getAsString(context.getPrintingPolicy())};
    if (!hasLayout(type) || depth > DeepestPart || --partsLeft < 0)
      return slot;
    slot.bytes = context.getTypeSizeInChars(type).getQuantity();
    if (type->isIntegralOrEnumerationType() && slot.bytes <= 8) {
      slot.kind = Kind::Integer;
      slot.isUnsigned = !type->isSignedIntegerOrEnumerationType();
      if (const clang::EnumDecl *enumeration = type->getAsEnumDecl())
        for (const clang::EnumConstantDecl *enumerator : enumeration->enumerators())
          slot.enumerators.emplace(enumerator->getName(),
                                   enumerator->getInitVal().tryExtValue().value_or(0));
    } else if (type->isRealFloatingType()) {
      slot.kind = Kind::Real;
    } else if (type->isPointerType()) {
      slot.kind = Kind::Pointer;
      if (type->getPointeeType()->isRecordType())
        slot.parts = {slotOf(type->getPointeeType(), depth + 1)};
    } else if (const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl()) {
      describeRecord(*record, depth, slot);
    }
    slot.isReference = written->isReferenceType();
    return slot;
  }

private:
  void describeRecord(const clang::CXXRecordDecl &record, int depth, ParameterSlot &slot) {
    slot.kind = kindOfLibrarys(record);
    const auto *instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
    if (llvm::is_contained({Kind::Optional, Kind::Vector, Kind::Span}, slot.kind)) {
      const clang::QualType element = instance->getTemplateArgs()[0].getAsType();
      slot.parts = {slotOf(element, depth + 1)};
      // A vector of bools holds bits.
      slot.kind = slot.kind == Kind::Vector && element->isBooleanType() ? Kind::Other : slot.kind;
    }
    if (slot.kind != Kind::Other || record.isDynamicClass())
      return;
    addMembers(record, 0, depth, slot.parts);
    // A library's wrapper of one value, such as c10::SymInt or TVM's Optional, is that value.
    if (isInLibrary(record) && slot.parts.size() == 1 && slot.parts[0].bytes == slot.bytes) {
      ParameterSlot only = std::move(slot.parts[0]);
      only.type = std::move(slot.type);
      slot = std::move(only);
    } else if (record.isAggregate() || record.isTriviallyCopyable()) {
      slot.kind = Kind::Structure;
    } else {
      slot.parts.clear();
    }
  }

  void addMembers(const clang::CXXRecordDecl &record, int64_t offset, int depth,
                  std::vector<ParameterSlot> &members) {
    const clang::ASTRecordLayout &layout = context.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier &base : record.bases())
      if (const clang::CXXRecordDecl *inherited = base.getType()->getAsCXXRecordDecl())
        addMembers(*inherited, offset + layout.getBaseClassOffset(inherited).getQuantity(), depth,
                   members);
    for (const clang::FieldDecl *field : record.fields()) {
      const bool isPlain = !field->isBitField() && !field->getType()->isReferenceType();
      ParameterSlot &member =
          members.emplace_back(isPlain ? slotOf(field->getType(), depth + 1) : ParameterSlot());
      member.name = field->getNameAsString();
      member.offset =
          offset + static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8);
    }
  }

  const clang::ASTContext &context;
  int partsLeft = MostParts;
};

} // namespace

std::string statedFormOf(const clang::Expr &written, const clang::ASTContext &context) {
  const clang::Expr &value = *written.IgnoreUnlessSpelledInSource();
  if (value.isValueDependent() || value.containsErrors())
    return "";
  if (const auto *text = llvm::dyn_cast<clang::StringLiteral>(&value))
    return text->isOrdinary() ? "\"" + text->getString().str() + "\"" : "";
  const clang::CXXRecordDecl *record = value.getType()->getAsCXXRecordDecl();
  const auto *construction = llvm::dyn_cast<clang::CXXConstructExpr>(&value);
  if (value.getType()->isNullPtrType() ||
      (record != nullptr && record->getIdentifier() != nullptr &&
       (record->getName() == "nullopt_t" || record->getName() == "none" ||
        (record->getName() == "optional" && construction != nullptr &&
         construction->getNumArgs() == 0))))
    return "None";
  clang::Expr::EvalResult result;
  if (!value.EvaluateAsRValue(result, context))
    return "";
  return result.Val.isInt() ? llvm::toString(result.Val.getInt(), 10)
         : result.Val.isFloat() && context.getTypeSize(value.getType()) <= 64
             ? fmt::format("{}", result.Val.getFloat().convertToDouble())
             : "";
}

std::vector<Callable> callablesOf(const GeneratedCode &code, const std::vector<Binding> &bindings) {
  std::vector<Callable> callables;
  for (const auto &[global, origin] : code.origins) {
    const auto *declared = llvm::dyn_cast<clang::FunctionDecl>(origin);
    const clang::FunctionDecl *function = declared != nullptr ? declared->getDefinition() : nullptr;
    if (function == nullptr || global->isDeclaration() || !isUserCode(asWritten(*function)) ||
        isDeviceOnly(*function) ||
        (function->getIdentifier() == nullptr &&
         std::ranges::count(bindings, global->getName(), &Binding::symbol) == 0))
      continue;
    Callable &callable = callables.emplace_back(
        function->getIdentifier() != nullptr ? spellingOfKernel(*function) : "",
        global->getName().str());
    for (const clang::ParmVarDecl *parameter : function->parameters()) {
      const clang::ASTContext &context = function->getASTContext();
      ParameterSlot &slot =
          callable.parameters.emplace_back(SlotMaker(context).slotOf(parameter->getType()));
      slot.name = parameter->getNameAsString();
      if (parameter->hasDefaultArg() && !parameter->hasUnparsedDefaultArg())
        slot.usual = statedFormOf(parameter->hasUninstantiatedDefaultArg()
                                      ? *parameter->getUninstantiatedDefaultArg()
                                      : *parameter->getDefaultArg(),
                                  context);
    }
  }
  return callables;
}

} // namespace warplint
