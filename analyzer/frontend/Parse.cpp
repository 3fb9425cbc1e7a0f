#include "analyzer/frontend/Parse.h"

#include "analyzer/frontend/Dialect.h"
#include "analyzer/frontend/KernelNames.h"
#include "analyzer/frontend/Prefix.h"
#include "analyzer/frontend/SourceMarks.h"
#include "analyzer/frontend/TextParts.h"
#include "analyzer/support/storage/DiskCache.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/Stack.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Sema.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {

struct Parse::State {
  ~State() {
    declarations.reset();
    if (hasBegun)
      action->EndSourceFile();
  }

  const TextParts &text() {
    return parts ? *parts : parts.emplace(compiler->getASTContext(), marks, *inputs);
  }

  // Clang takes a function with a skipped body for one that is instantiated already.
  void chooseWhetherToSkip(clang::FunctionDecl &kernel) {
    kernel.setHasSkippedBody(!kernel.isInvalidDecl() && isNeedless(kernel, text()));
    // Nothing else would tell of it. One that is instantiated keeps the same place in the list.
    if (isInLibrary(kernel))
      topLevel.push_back(&kernel);
  }

  Side side = Side::Device;
  IsKernelNeedless isNeedless;
  // Until all text is read, the kernels that wait for that choice.
  std::optional<std::vector<clang::FunctionDecl *>> undecided =
      std::vector<clang::FunctionDecl *>();
  std::optional<TextParts> parts;
  ErrorLog log;
  std::vector<clang::Decl *> topLevel;
  std::vector<clang::Decl *> lateDefinitions;
  llvm::function_ref<void(clang::Decl &)> declare; // takes the place of `topLevel` in a replay
  SourceMarks marks;
  PrefixedCommand command;
  std::shared_ptr<InputLog> inputs;
  std::unique_ptr<clang::CompilerInstance> compiler;
  std::unique_ptr<clang::FrontendAction> action;
  bool hasBegun = false;
  bool reachedEnd = false; // of the file
  std::optional<Declarations> declarations;
  std::optional<SpoiltFunctions> spoiltDeviceCode;
};

namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance): both are Clang's interfaces
class Consumer : public clang::ASTConsumer, public clang::ASTMutationListener {
public:
  explicit Consumer(Parse::State &state) : state(state) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group)
      add(declaration);
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *variable) override { add(variable); }

  void HandleVTable(clang::CXXRecordDecl *record) override {
    state.lateDefinitions.push_back(record);
  }
  void CompleteTentativeDefinition(clang::VarDecl *variable) override {
    state.lateDefinitions.push_back(variable);
  }
  bool shouldSkipFunctionBody(clang::Decl *declaration) override {
    return isSkippedOnHost(*declaration);
  }
  void HandleTranslationUnit(clang::ASTContext & /*context*/) override { state.reachedEnd = true; }

  clang::ASTMutationListener *GetASTMutationListener() override { return this; }
  void InstantiationRequested(const clang::ValueDecl *declaration) override {
    auto *kernel = llvm::dyn_cast<clang::FunctionDecl>(const_cast<clang::ValueDecl *>(declaration));
    if (!state.isNeedless || kernel == nullptr || !kernel->hasAttr<clang::CUDAGlobalAttr>() ||
        kernel->isDefined())
      return;
    if (!state.undecided)
      return state.chooseWhetherToSkip(*kernel);
    kernel->setHasSkippedBody();
    state.undecided->push_back(kernel);
  }

private:
  void add(clang::Decl *declaration) {
    if (state.declare)
      state.declare(*declaration);
    else
      state.topLevel.push_back(declaration);
  }

  Parse::State &state;
};

// Sema asks it for more to instantiate, between the end of the text and the first instantiation.
class EndOfText : public clang::ExternalSemaSource {
public:
  explicit EndOfText(Parse::State &state) : state(state) {}

  void ReadPendingInstantiations(
      llvm::SmallVectorImpl<std::pair<clang::ValueDecl *, clang::SourceLocation>> &pending)
      override {
    for (clang::FunctionDecl *kernel : std::exchange(state.undecided, std::nullopt)
                                           .value_or(std::vector<clang::FunctionDecl *>())) {
      kernel->setHasSkippedBody(false);
      state.chooseWhetherToSkip(*kernel);
      pending.emplace_back(kernel, kernel->getPointOfInstantiation());
    }
  }

private:
  Parse::State &state;
};

class Action : public clang::ASTFrontendAction {
public:
  explicit Action(Parse::State &state) : state(state) {}

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef /*file*/) override {
    // Or one missing header would end everything after it.
    compiler.getDiagnostics().setFatalsAsError(true);
    compiler.getFrontendOpts().SkipFunctionBodies = state.side == Side::Host;
    if (compiler.getLangOpts().CUDA)
      poseAsNvcc(compiler.getPreprocessor());
    collectMarks(compiler.getPreprocessor(), state.marks);
    if (state.marks.hasPreamble)
      compiler.getPreprocessor().setSkipMainFilePreamble(state.command.preambleBytes,
                                                         /*StartOfLine=*/true);
    return std::make_unique<Consumer>(state);
  }

  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    compiler.createSema(getTranslationUnitKind(), nullptr);
    if (state.isNeedless)
      compiler.getSema().addExternalSource(llvm::makeIntrusiveRefCnt<EndOfText>(state));
    const llvm::SaveAndRestore parsing(state.log.sema, &compiler.getSema());
    reportMissingHeaders();
    ASTFrontendAction::ExecuteAction();
  }

private:
  void reportMissingHeaders() {
    const clang::CompilerInstance &compiler = getCompilerInstance();
    const clang::SourceManager &sources = compiler.getSourceManager();
    for (const auto &[place, header] : state.command.preamble.missingHeaders) {
      const clang::OptionalFileEntryRef file =
          compiler.getFileManager().getOptionalFileRef(place.file);
      const clang::FileID includer =
          place.file.empty() || !file ? sources.getMainFileID() : sources.translateFile(*file);
      compiler.getDiagnostics().Report(sources.translateLineCol(includer, place.line, place.column),
                                       clang::diag::err_pp_file_not_found)
          << header;
    }
  }

  Parse::State &state;
};

// Does what CompilerInstance::ExecuteAction does, short of ending the file, which frees the AST.
class OpenEndedRun : public clang::tooling::ToolAction {
public:
  explicit OpenEndedRun(Parse::State &state) : state(state) {}

  bool runInvocation(std::shared_ptr<clang::CompilerInvocation> invocation,
                     clang::FileManager *files,
                     std::shared_ptr<clang::PCHContainerOperations> containers,
                     clang::DiagnosticConsumer *diagnostics) override {
    state.compiler =
        std::make_unique<clang::CompilerInstance>(std::move(invocation), std::move(containers));
    clang::CompilerInstance &compiler = *state.compiler;
    compiler.setVirtualFileSystem(files->getVirtualFileSystemPtr());
    compiler.setFileManager(files);
    compiler.createDiagnostics(diagnostics, /*ShouldOwnClient=*/false);
    compiler.createSourceManager();
    clang::noteBottomOfStack();
    state.action = std::make_unique<Action>(state);
    state.hasBegun = compiler.createTarget() &&
                     state.action->BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs[0]);
    return state.hasBegun && !llvm::errorToBool(state.action->Execute());
  }

private:
  Parse::State &state;
};

std::unique_ptr<Parse::State> parseOnce(const ClangCommand &command, const EditedFiles &edited,
                                        CacheUse use, IsKernelNeedless isNeedless) {
  auto state = std::make_unique<Parse::State>();
  state->side = command.side;
  state->isNeedless = isNeedless;
  ClangFiles files(edited);
  state->inputs = files.inputs;
  state->command = commandWithPrefix(command, files, use);
  state->marks.hasPreamble = state->command.preambleBytes > 0;
  const auto manager =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), files.all);
  OpenEndedRun run(*state);
  clang::tooling::ToolInvocation invocation(state->command.words, &run, manager.get(),
                                            std::make_shared<clang::PCHContainerOperations>());
  invocation.setDiagnosticConsumer(&state->log);
  invocation.run();
  state->isNeedless = nullptr;
  return state;
}

} // namespace

Parse::Parse(std::unique_ptr<State> state) : state(std::move(state)) {}
Parse::Parse(Parse &&other) noexcept = default;
Parse::~Parse() = default;

clang::CompilerInstance &Parse::compiler() const { return *state->compiler; }
clang::ASTContext &Parse::context() const { return state->compiler->getASTContext(); }
const ErrorLog &Parse::log() const { return state->log; }
const SourceMarks &Parse::marks() const { return state->marks; }
const InputLog &Parse::inputs() const { return *state->inputs; }

const TextParts &Parse::text() const { return state->text(); }

std::set<std::string> Parse::userFiles() const {
  std::set<std::string> files = state->command.preamble.userFiles;
  files.merge(userFilesOf(context().getSourceManager()));
  return files;
}

MacroUses Parse::macroUses() const {
  MacroUses uses = state->command.preamble.macroUses;
  uses.merge(macroUsesOf(state->marks, context().getSourceManager()));
  return uses;
}

const std::vector<clang::Decl *> &Parse::lateDefinitions() const { return state->lateDefinitions; }

const Declarations &Parse::declarations() const {
  std::optional<Declarations> &known = state->declarations;
  return known ? *known : known.emplace(context(), state->topLevel, state->marks.hasPreamble);
}

const SpoiltFunctions &Parse::spoiltDeviceCode() const {
  std::optional<SpoiltFunctions> &known = state->spoiltDeviceCode;
  if (known)
    return *known;
  std::vector<const clang::FunctionDecl *> roots = declarations().kernels();
  llvm::append_range(roots, declarations().deviceFunctions());
  return known.emplace(log().spoiltFunctions(roots));
}

void Parse::replayDeclarations(llvm::function_ref<void(clang::Decl &)> declare,
                               llvm::function_ref<void()> work) {
  const llvm::SaveAndRestore replaying(state->declare, declare);
  for (clang::Decl *declaration : state->topLevel)
    declare(*declaration);
  // A preamble does not hand over a kernel whose body it has skipped.
  for (const clang::FunctionDecl *kernel : declarations().kernels())
    if (kernel->isFromASTFile() && state->side == Side::Host)
      declare(*const_cast<clang::FunctionDecl *>(kernel));
  work();
}

std::string cacheKeyOf(const ClangCommand &command) {
  return llvm::join_items("\n", "parse", buildStamp(), canonicalPath("."), command.file,
                          searchPathsFromEnvironment(), llvm::join(command.options, "\n"),
                          llvm::join(command.forcedIncludes, "\n"), save(command.lateMacros));
}

llvm::Expected<Parse> parseFile(const ClangCommand &command, const EditedFiles &given,
                                IsKernelNeedless isNeedless) {
  EditedFiles edited = given;
  std::unique_ptr<Parse::State> state;
  // Clang refuses a precompiled header once a file in it has changed.
  for (const CacheUse use : {CacheUse::Read, CacheUse::Renew, CacheUse::None})
    if (state == nullptr || !state->reachedEnd)
      state = parseOnce(command, edited, use, isNeedless);

  // Errors that are none to nvcc are worth one more parse.
  if (state->reachedEnd && state->compiler->getLangOpts().CUDA &&
      (rewriteForClang(state->log, state->compiler->getSourceManager(), edited) ||
       missesReferences(state->log))) {
    ClangCommand second = command;
    if (missesReferences(state->log))
      second.forcedIncludes.insert(second.forcedIncludes.begin(),
                                   std::string(BuiltInHeaderRoot) + "/nvcc/references.h");
    const InputLog written = *state->inputs;
    state.reset();
    state = parseOnce(second, edited, CacheUse::Read, isNeedless);
    // What we have rewritten goes by what the user wrote.
    for (const auto &[path, stamp] : written)
      if (stamp.use == InputUse::Read && edited.contains(canonicalPath(path)))
        (*state->inputs)[path] = stamp;
  }

  const std::vector<ErrorLog::Error> &errors = state->log.errors();
  // An error with no place in the source is one in the flags.
  for (const ErrorLog::Error &error : errors)
    if (error.place.isInvalid())
      return llvm::createStringError(error.message);
  if (!state->reachedEnd)
    return llvm::createStringError(errors.empty() ? "Clang did not parse it"
                                                  : errors.front().message);
  Parse parse(std::move(state));
  // A kernel that device code launches may be instantiated only with one that was skipped.
  if (isNeedless && parse.declarations().hasLaunchInDeviceTemplate())
    return parseFile(command, given);
  return parse;
}

} // namespace warplint
