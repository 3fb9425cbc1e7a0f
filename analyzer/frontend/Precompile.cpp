#include "analyzer/frontend/Precompile.h"

#include "analyzer/frontend/Dialect.h"
#include "analyzer/frontend/KernelNames.h"
#include "analyzer/frontend/SourceMarks.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Serialization/ASTWriter.h>
#include <clang/Tooling/Tooling.h>

namespace warplint {
namespace {

// A missing header is the one error that leaves a sound AST. Outside a preamble, the file's own
// parse may or may not read a header again, so there only the source's own includes may be missing.
class ErrorWatcher : public clang::DiagnosticConsumer {
public:
  explicit ErrorWatcher(bool isOfPreamble) : isOfPreamble(isOfPreamble) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || NumErrors > 0)
      return;
    clang::SourceLocation place = diagnostic.getLocation();
    if (place.isInvalid()) {
      ++NumErrors;
      return;
    }
    const clang::SourceManager &sources = diagnostic.getSourceManager();
    const bool isInSource = sources.isWrittenInMainFile(sources.getExpansionLoc(place));
    const bool isMissingHeader = diagnostic.getID() == clang::diag::err_pp_file_not_found;
    if (isMissingHeader && isOfPreamble) {
      Location location = locationIn(sources, place);
      if (isInSource)
        location.file.clear();
      missingHeaders.emplace_back(location, diagnostic.getArgStdStr(0));
    }
    if (isMissingHeader && (isOfPreamble || isInSource))
      return;
    ++NumErrors;
    for (place = sources.getExpansionLoc(place);
         place.isValid() && !sources.isWrittenInMainFile(place);)
      place = sources.getIncludeLoc(sources.getFileID(place));
    if (place.isValid())
      soundBytes = sources.getFileOffset(place) + 1 - sources.getSpellingColumnNumber(place);
  }

  std::vector<std::pair<Location, std::string>> missingHeaders;
  size_t soundBytes = 0;

private:
  bool isOfPreamble;
};

class Generator : public clang::PCHGenerator {
public:
  using PCHGenerator::PCHGenerator;

  // A kernel that a library instantiates for a functor is found only as it is made, so such a
  // header is not written, and is left to the file's own parse. One without a functor is not worth
  // that, and is then listed as unpriced.
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl *declaration : group)
      if (const auto *kernel = llvm::dyn_cast<clang::FunctionDecl>(declaration))
        hasLibraryKernel |= isLibraryKernel(*kernel) && !functorsOf(*kernel).empty();
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    if (hasLibraryKernel || context.getDiagnostics().getClient()->getNumErrors() > 0)
      return;
    context.getDiagnostics().Reset(/*soft=*/true);
    PCHGenerator::HandleTranslationUnit(context);
  }

  bool shouldSkipFunctionBody(clang::Decl *declaration) override {
    return isSkippedOnHost(*declaration);
  }

private:
  bool hasLibraryKernel = false;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(std::shared_ptr<clang::PCHBuffer> result, HeaderFacts &facts, std::optional<Side> side)
      : result(std::move(result)), facts(facts), side(side) {}

  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }

protected:
  bool BeginInvocation(clang::CompilerInstance &compiler) override {
    compiler.getLangOpts().CompilingPCH = true;
    compiler.getLangOpts().PCHInstantiateTemplates = true;
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getDiagnostics().setFatalsAsError(true);
    compiler.getFrontendOpts().SkipFunctionBodies = side == Side::Host;
    if (side && compiler.getLangOpts().CUDA)
      poseAsNvcc(compiler.getPreprocessor());
    if (side)
      collectMarks(compiler.getPreprocessor(), marks);
    // The user's files go by their contents, as an editor's buffers have no times.
    return std::make_unique<Generator>(
        compiler.getPreprocessor(), compiler.getModuleCache(), "", "", result,
        compiler.getCodeGenOpts(), llvm::ArrayRef<std::shared_ptr<clang::ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/!side);
  }

  void EndSourceFileAction() override {
    const clang::SourceManager &sources = getCompilerInstance().getSourceManager();
    if (side)
      facts = {userFilesOf(sources), macroUsesOf(marks, sources)};
    facts.userFiles.erase(getCurrentFile().str());
  }

private:
  std::shared_ptr<clang::PCHBuffer> result;
  HeaderFacts &facts;
  std::optional<Side> side;
  SourceMarks marks;
};

} // namespace

Precompiled precompile(std::vector<std::string> words, const std::string &source,
                       const ClangFiles &files, std::optional<Side> side) {
  words.push_back(source);
  const auto result = std::make_shared<clang::PCHBuffer>();
  HeaderFacts facts;
  const auto manager =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), files.all);
  clang::tooling::ToolInvocation invocation(words, std::make_unique<Action>(result, facts, side),
                                            manager.get());
  ErrorWatcher errors(side.has_value());
  invocation.setDiagnosticConsumer(&errors);
  if (!invocation.run() || !result->IsComplete)
    return {"", errors.soundBytes};
  facts.missingHeaders = std::move(errors.missingHeaders);
  return {{result->Data.begin(), result->Data.end()}, 0, std::move(facts)};
}

} // namespace warplint
