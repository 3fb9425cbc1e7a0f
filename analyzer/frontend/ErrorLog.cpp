#include "analyzer/frontend/ErrorLog.h"

#include "analyzer/frontend/SourceMarks.h"
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Sema/Sema.h>

namespace warplint {

namespace {

// Clang takes a typedef that it has rejected to be `int`, and goes on.
bool usesRejectedTypedef(clang::QualType type) {
  for (; !type.isNull(); type = type->isArrayType()
                                    ? type->castAsArrayTypeUnsafe()->getElementType()
                                    : type->getPointeeType())
    for (const auto *name = type->getAs<clang::TypedefType>(); name != nullptr;
         name = name->desugar()->getAs<clang::TypedefType>())
      if (name->getDecl()->isInvalidDecl())
        return true;
  return false;
}

} // namespace

bool showsError(const clang::Stmt &statement) {
  const auto *expr = llvm::dyn_cast<clang::Expr>(&statement);
  const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&statement);
  const clang::VarDecl *variable = variableUsedBy(statement);
  return (expr != nullptr && expr->containsErrors()) ||
         (variable != nullptr &&
          (variable->isInvalidDecl() ||
           (variable->hasInit() && variable->getInit()->containsErrors()))) ||
         (declarations != nullptr &&
          llvm::any_of(declarations->decls(), std::mem_fn(&clang::Decl::isInvalidDecl)));
}

void ErrorLog::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                const clang::Diagnostic &diagnostic) {
  if (level < clang::DiagnosticsEngine::Error)
    return;
  const clang::FunctionDecl *function =
      sema != nullptr && sema->CurContext != nullptr ? sema->getCurFunctionDecl() : nullptr;
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  logged.push_back({diagnostic.getLocation(), message.str().str(), function, diagnostic.getID(),
                    sema != nullptr && sema->inTemplateInstantiation()});
}

bool ErrorLog::Error::hidesTheRest() const {
  return id == clang::diag::err_unterminated_block_comment ||
         id == clang::diag::err_pp_unterminated_conditional;
}

bool ErrorLog::Error::isMissingHeader() const { return id == clang::diag::err_pp_file_not_found; }

bool ErrorLog::Error::isErrorDirective() const { return id == clang::diag::err_pp_hash_error; }

bool ErrorLog::isWithin(const Error &error, const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  // An error in one instantiation of a template leaves the others whole.
  if (error.function != nullptr && error.function->isTemplateInstantiation() && pattern != nullptr)
    return error.function->getCanonicalDecl() == function.getCanonicalDecl();
  const clang::SourceManager &sources = function.getASTContext().getSourceManager();
  return liesWithin(error.place, (pattern != nullptr ? pattern : &function)->getSourceRange(),
                    sources);
}

std::optional<Problem> ErrorLog::firstErrorIn(const clang::FunctionDecl &function) const {
  const clang::SourceManager &sources = function.getASTContext().getSourceManager();
  for (const Error &error : logged)
    if (isWithin(error, function))
      return Problem{locationIn(sources, error.place), error.message};
  // Clang says nothing at the use of a declaration that it has rejected already.
  std::optional<clang::SourceLocation> broken;
  if (function.isInvalidDecl() ||
      !llvm::all_of(function.parameters(), [](const clang::ParmVarDecl *parameter) {
        return (parameter->getType()->isDependentType() || hasLayout(parameter->getType())) &&
               !usesRejectedTypedef(parameter->getType());
      }))
    broken = function.getLocation();
  // A body that runs into the end of the file has no closing brace.
  if (const clang::Stmt *body = function.getBody();
      body != nullptr && llvm::isa<clang::CompoundStmt>(body) && body->getEndLoc().isFileID() &&
      body->getEndLoc().isValid() && *sources.getCharacterData(body->getEndLoc()) != '}')
    for (const Error &error : logged)
      if (error.function == &function)
        return Problem{locationIn(sources, error.place), error.message};
  const auto inspect = [&](const clang::Stmt &statement) {
    const auto *expr = llvm::dyn_cast<clang::Expr>(&statement);
    if (!broken &&
        (showsError(statement) || (expr != nullptr && usesRejectedTypedef(expr->getType()))))
      broken = statement.getBeginLoc();
  };
  forEachStatement(function.getBody(), inspect);
  if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      forEachStatement(initializer->getInit(), inspect);
  if (!broken)
    return std::nullopt;
  const Location cause = locationIn(sources, logged.front().place);
  return Problem{locationIn(sources, *broken),
                 "it uses a declaration that has errors; the file's first is at " + cause.file +
                     ":" + std::to_string(cause.line) + ": " + logged.front().message};
}

SpoiltFunctions ErrorLog::spoiltFunctions(llvm::ArrayRef<const clang::FunctionDecl *> roots) const {
  SpoiltFunctions spoilt;
  if (logged.empty())
    return spoilt;
  llvm::SetVector<const clang::FunctionDecl *> functions;
  functions.insert_range(roots);
  for (size_t index = 0; index < functions.size(); ++index) {
    const clang::FunctionDecl &function = *functions[index];
    if (const std::optional<Problem> problem = firstErrorIn(function)) {
      spoilt.insert({&function, *problem});
      continue;
    }
    forEachStatement(function.getBody(), [&](const clang::Stmt &statement) {
      if (const clang::FunctionDecl *callee = definitionUsedBy(statement))
        functions.insert(callee);
    });
  }
  return spoilt;
}

} // namespace warplint
