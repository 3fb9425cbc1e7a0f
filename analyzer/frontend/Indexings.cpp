#include "analyzer/frontend/Indexings.h"

#include "analyzer/frontend/Declarations.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetVector.h>

namespace warplint {
namespace {

using llvm::dyn_cast;

std::optional<Indexing> indexingOf(const clang::Expr &row, const clang::Expr &column,
                                   uint64_t rowElements, const clang::ASTContext &context) {
  const std::optional<Span> rowText = spanOf(row.getSourceRange(), context);
  const std::optional<Span> columnText = spanOf(column.getSourceRange(), context);
  if (!rowText || !columnText)
    return std::nullopt;
  return Indexing{columnText->location, "", rowText->text, columnText->text, rowElements};
}

// To Clang, threadIdx.x is a call too.
bool mayHaveEffects(const clang::Expr &index, const clang::ASTContext &context) {
  bool calls = false;
  forEachStatement(&index, [&](const clang::Stmt &part) {
    const auto *call = dyn_cast<clang::CallExpr>(&part);
    calls |= call != nullptr && !calleeNameOf(*call).starts_with("__fetch_builtin");
  });
  return calls || index.HasSideEffects(context, /*IncludePossibleEffects=*/false);
}

// tile[...][row][column]
std::optional<Indexing> fromSubscripts(const clang::ArraySubscriptExpr &last,
                                       const clang::ASTContext &context) {
  const auto *before = dyn_cast<clang::ArraySubscriptExpr>(last.getBase()->IgnoreParenImpCasts());
  const clang::ConstantArrayType *row =
      before != nullptr ? context.getAsConstantArrayType(before->getType()) : nullptr;
  if (row == nullptr || last.getType()->isArrayType())
    return std::nullopt;
  const clang::Expr *whole = before;
  while (const auto *outer = dyn_cast<clang::ArraySubscriptExpr>(whole))
    whole = outer->getBase()->IgnoreParenImpCasts();
  const clang::ValueDecl *array = declarationUsedBy(*whole);
  std::optional<Indexing> found =
      indexingOf(*before->getIdx(), *last.getIdx(), row->getZExtSize(), context);
  if (found && array != nullptr && array->hasAttr<clang::CUDASharedAttr>() &&
      !isInMacroBody(last.getRBracketLoc(), context) &&
      !mayHaveEffects(*before->getIdx(), context) && !mayHaveEffects(*last.getIdx(), context))
    found->array = array->getNameAsString();
  return found;
}

// row * 64 + column, in either order
std::optional<Indexing> fromSum(const clang::BinaryOperator &sum,
                                const clang::ASTContext &context) {
  for (const auto &[scaled, column] :
       {std::pair{sum.getLHS(), sum.getRHS()}, {sum.getRHS(), sum.getLHS()}}) {
    const auto *product = dyn_cast<clang::BinaryOperator>(scaled->IgnoreParenImpCasts());
    if (product == nullptr || product->getOpcode() != clang::BO_Mul)
      continue;
    for (const auto &[row, length] :
         {std::pair{product->getLHS(), product->getRHS()}, {product->getRHS(), product->getLHS()}})
      if (clang::Expr::EvalResult elements;
          !length->isValueDependent() && length->EvaluateAsInt(elements, context))
        return indexingOf(*row, *column, elements.Val.getInt().getLimitedValue(), context);
  }
  return std::nullopt;
}

} // namespace

std::optional<Span> spanOf(clang::SourceRange range, const clang::ASTContext &context) {
  const clang::SourceManager &sources = context.getSourceManager();
  const clang::CharSourceRange inFile = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(range), sources, context.getLangOpts());
  const llvm::StringRef text = clang::Lexer::getSourceText(inFile, sources, context.getLangOpts());
  if (inFile.isInvalid() || text.empty() || text.contains('\n') ||
      sources.isInSystemHeader(inFile.getBegin()))
    return std::nullopt;
  const clang::PresumedLoc place =
      sources.getPresumedLoc(inFile.getBegin(), /*UseLineDirectives=*/false);
  return Span{{place.getFilename(), place.getLine(), place.getColumn()}, text.str()};
}

bool isInMacroBody(clang::SourceLocation place, const clang::ASTContext &context) {
  const clang::SourceManager &sources = context.getSourceManager();
  while (sources.isMacroArgExpansion(place))
    place = sources.getImmediateSpellingLoc(place);
  return place.isMacroID();
}

std::vector<const clang::FunctionDecl *> functionsRunBy(const clang::FunctionDecl &kernel) {
  llvm::SetVector<const clang::FunctionDecl *> functions;
  functions.insert(&kernel);
  for (size_t index = 0; index < functions.size(); ++index)
    forEachStatement(functions[index]->getBody(), [&](const clang::Stmt &statement) {
      if (const auto *callee =
              llvm::dyn_cast_or_null<clang::FunctionDecl>(declarationUsedBy(statement));
          callee != nullptr && callee->getDefinition() != nullptr && isUserCode(*callee))
        functions.insert(callee->getDefinition());
    });
  return {functions.begin(), functions.end()};
}

std::vector<Indexing> indexingsIn(llvm::ArrayRef<const clang::FunctionDecl *> functions) {
  const clang::ASTContext &context = functions.front()->getASTContext();
  std::vector<Indexing> all;
  for (const clang::FunctionDecl *function : functions)
    forEachStatement(function->getBody(), [&](const clang::Stmt &statement) {
      std::optional<Indexing> found;
      if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(&statement))
        found = fromSubscripts(*subscript, context);
      else if (const auto *sum = dyn_cast<clang::BinaryOperator>(&statement);
               sum != nullptr && sum->getOpcode() == clang::BO_Add &&
               sum->getType()->isIntegerType())
        found = fromSum(*sum, context);
      if (found)
        all.push_back(*std::move(found));
    });
  return all;
}

} // namespace warplint
