#include "analyzer/frontend/TemplateArguments.h"

#include "analyzer/frontend/Declarations.h"
#include "analyzer/frontend/Parse.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/NearestNames.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

namespace warplint {
namespace {

class ArgumentFinder : public clang::DynamicRecursiveASTVisitor {
public:
  bool TraverseDecl(clang::Decl *declaration) override {
    return (declaration != nullptr && isInLibrary(*declaration)) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr *reference) override {
    if (const clang::FunctionDecl *function = reference->getDecl()->getAsFunction())
      addAll(function->getPrimaryTemplate(), reference->template_arguments());
    return true;
  }

  bool VisitUnresolvedLookupExpr(clang::UnresolvedLookupExpr *lookup) override {
    for (const clang::NamedDecl *found : lookup->decls())
      addAll(llvm::dyn_cast<clang::TemplateDecl>(found), lookup->template_arguments());
    return true;
  }

  bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc type) override {
    std::vector<clang::TemplateArgumentLoc> written;
    written.reserve(type.getNumArgs());
    for (unsigned index = 0; index < type.getNumArgs(); ++index)
      written.push_back(type.getArgLoc(index));
    addAll(type.getTypePtr()->getTemplateName().getAsTemplateDecl(), written);
    return true;
  }

  bool VisitNonTypeTemplateParmDecl(clang::NonTypeTemplateParmDecl *parameter) override {
    if (parameter->hasDefaultArgument())
      add(*parameter, parameter->getDefaultArgument());
    return true;
  }

  std::multimap<std::string, clang::SourceRange> places; // by the name of their parameter

private:
  void addAll(const clang::TemplateDecl *pattern,
              llvm::ArrayRef<clang::TemplateArgumentLoc> written) {
    if (pattern != nullptr && isUserCode(*pattern))
      for (const auto [parameter, argument] : llvm::zip(*pattern->getTemplateParameters(), written))
        add(*parameter, argument);
  }

  // One that is passed on from another template follows that.
  void add(const clang::NamedDecl &parameter, const clang::TemplateArgumentLoc &argument) {
    if (argument.getArgument().isDependent())
      return;
    clang::SourceRange range = argument.getSourceRange();
    const clang::Expr *value =
        argument.getArgument().getKind() == clang::TemplateArgument::Expression
            ? argument.getSourceExpression()
            : nullptr;
    while (value != nullptr) {
      range = value->getSourceRange();
      const clang::VarDecl *constant = variableUsedBy(*value->IgnoreParenImpCasts());
      value = constant != nullptr && isUserCode(*constant) ? constant->getInit() : nullptr;
    }
    places.emplace(parameter.getNameAsString(), range);
  }
};

// In a macro's definition if it lies within one, and else where the macros are used.
clang::CharSourceRange textOf(clang::SourceRange range, const clang::ASTContext &context) {
  const clang::SourceManager &sources = context.getSourceManager();
  const clang::SourceRange spelled = {sources.getSpellingLoc(range.getBegin()),
                                      sources.getSpellingLoc(range.getEnd())};
  const bool isWithinOne =
      sources.getFileID(range.getBegin()) == sources.getFileID(range.getEnd()) &&
      sources.getFileEntryRefForID(sources.getFileID(spelled.getBegin())) &&
      !sources.isInSystemHeader(spelled.getBegin());
  return clang::Lexer::getAsCharRange(isWithinOne ? clang::CharSourceRange::getTokenRange(spelled)
                                                  : sources.getExpansionRange(range),
                                      sources, context.getLangOpts());
}

} // namespace

llvm::Error replaceTemplateArguments(const ClangCommand &command,
                                     const std::map<std::string, std::string> &arguments,
                                     EditedFiles &edited) {
  ClangCommand outline = command;
  outline.keepsPreamble = false;
  llvm::Expected<Parse> parse = parseFile(
      outline, edited, [](const clang::FunctionDecl &, const TextParts &) { return true; });
  if (!parse)
    return parse.takeError();
  const clang::SourceManager &sources = parse->context().getSourceManager();
  ArgumentFinder finder;
  for (clang::Decl *declaration : parse->context().getTranslationUnitDecl()->noload_decls())
    finder.TraverseDecl(declaration);

  using Place = std::pair<clang::FileID, unsigned>;
  std::map<Place, std::pair<unsigned, std::string>, std::greater<>> lastFirst;
  for (const auto &[name, value] : arguments) {
    if (!finder.places.contains(name)) {
      const auto names = llvm::make_first_range(finder.places);
      return failure("--vary-template: no template is given an argument for '{}'{}", name,
                     nearestNames(name, {names.begin(), names.end()}));
    }
    for (const auto &[parameter, range] : llvm::make_range(finder.places.equal_range(name))) {
      const clang::CharSourceRange text = textOf(range, parse->context());
      lastFirst[sources.getDecomposedLoc(text.getBegin())] = {sources.getFileOffset(text.getEnd()),
                                                              value};
    }
  }
  std::map<clang::FileID, std::string> texts;
  for (const auto &[place, change] : lastFirst)
    texts.try_emplace(place.first, sources.getBufferData(place.first))
        .first->second.replace(place.second, change.first - place.second, change.second);
  for (auto &[file, text] : texts)
    if (const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file))
      edited[canonicalPath(entry->getName().str())] = std::move(text);
  return llvm::Error::success();
}

} // namespace warplint
