// The names that Python knows host functions by:
//
//   m.def("scale", &scale, py::arg("x"), py::arg("by") = 2);          pybind11
//   m.def("scale(Tensor x, float by=2) -> Tensor");                   TORCH_LIBRARY
//   m.impl("scale", torch::kCUDA, TORCH_FN(scale));
//   TVM_FFI_DLL_EXPORT_TYPED_FUNC(scale, scale);                      defines __tvm_ffi_scale
#include "analyzer/frontend/HostPasses.h"
#include "analyzer/frontend/KernelNames.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace warplint {
namespace {

using llvm::dyn_cast;
using llvm::StringRef;

template <class Node> const Node *firstIn(const clang::Stmt *statement) {
  const Node *first = nullptr;
  forEachStatement(statement, [&](const clang::Stmt &part) {
    first = first != nullptr ? first : dyn_cast<Node>(&part);
  });
  return first;
}

StringRef firstTextIn(const clang::Stmt *statement) {
  const auto *text = firstIn<clang::StringLiteral>(statement);
  return text != nullptr && text->isOrdinary() ? text->getString() : "";
}

// The user's function that an expression names: itself, as a lambda, or as a template argument.
const clang::FunctionDecl *functionIn(const clang::Stmt &part) {
  if (const auto *lambda = dyn_cast<clang::LambdaExpr>(&part))
    return lambda->getCallOperator();
  const auto *function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declarationUsedBy(part));
  if (function == nullptr)
    return nullptr;
  if (llvm::isa<clang::DeclRefExpr>(part) && isUserCode(*function) &&
      !StringRef(function->getQualifiedNameAsString()).starts_with("torch::"))
    return function;
  const auto *holder = dyn_cast<clang::ClassTemplateSpecializationDecl>(function->getParent());
  if (holder != nullptr)
    for (const clang::TemplateArgument &argument : holder->getTemplateArgs().asArray())
      if (argument.getKind() == clang::TemplateArgument::Declaration)
        return argument.getAsDecl()->getAsFunction();
  return nullptr;
}

std::string firstSymbolIn(const clang::Stmt *statement) {
  const clang::FunctionDecl *first = nullptr;
  forEachStatement(statement, [&](const clang::Stmt &part) {
    first = first != nullptr ? first : functionIn(part);
  });
  return first != nullptr && !first->isDependentContext() && !first->isInvalidDecl()
             ? deviceSymbolOf(*first)
             : "";
}

// From `Tensor(a!) out, *, int[2] window=[1, 1]) -> ()`.
std::vector<Binding::Parameter> parametersOfSchema(StringRef rest) {
  std::vector<Binding::Parameter> parameters;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < rest.size() && depth >= 0; ++at) {
    depth += StringRef("([").contains(rest[at]) ? 1 : StringRef(")]").contains(rest[at]) ? -1 : 0;
    if (depth >= 0 && (depth > 0 || rest[at] != ','))
      continue;
    const auto [declaration, usual] = rest.slice(std::exchange(start, at + 1), at).split('=');
    if (const StringRef name = declaration.trim().rsplit(' ').second; !name.empty())
      parameters.push_back({name.str(), usual.trim().str()});
  }
  return parameters;
}

std::optional<Binding> bindingOf(const clang::CXXMemberCallExpr &call,
                                 const clang::ASTContext &context) {
  const auto [name, schema] =
      (llvm::is_contained({"def", "impl", "def_static"}, calleeNameOf(call)) &&
               call.getNumArgs() > 0
           ? firstTextIn(call.getArg(0))
           : "")
          .split('(');
  if (name.empty())
    return std::nullopt;
  // Without its namespace, and without the name of its overload.
  Binding binding{name.substr(name.rfind(':') + 1).split('.').first.trim().str(), "",
                  parametersOfSchema(schema)};
  for (const clang::Expr *argument : llvm::drop_begin(call.arguments())) {
    const clang::CXXRecordDecl *record = argument->getType()->getAsCXXRecordDecl();
    const std::string type = record != nullptr ? record->getQualifiedNameAsString() : "";
    const auto *assignment = firstIn<clang::CXXOperatorCallExpr>(argument);
    if (type == "pybind11::arg" || type == "pybind11::arg_v")
      binding.parameters.push_back(
          {firstTextIn(argument).str(), assignment != nullptr && assignment->isAssignmentOp()
                                            ? statedFormOf(*assignment->getArg(1), context)
                                            : ""});
    else if (binding.symbol.empty())
      binding.symbol = firstSymbolIn(argument);
  }
  return binding;
}

} // namespace

std::vector<Binding> bindingsOf(const Declarations &declarations) {
  std::vector<Binding> bindings;
  for (const HostFunction &function : declarations.hostFunctions()) {
    const clang::FunctionDecl &definition = *function.definition;
    if (StringRef name = definition.getIdentifier() != nullptr ? definition.getName() : "";
        name.consume_front("__tvm_ffi_"))
      bindings.push_back({name.str(), firstSymbolIn(definition.getBody())});
    forEachStatement(definition.getBody(), [&](const clang::Stmt &statement) {
      if (const auto *call = dyn_cast<clang::CXXMemberCallExpr>(&statement))
        if (std::optional<Binding> binding = bindingOf(*call, definition.getASTContext()))
          bindings.push_back(*std::move(binding));
    });
  }
  return bindings;
}

} // namespace warplint
