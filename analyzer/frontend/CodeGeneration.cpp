#include "analyzer/frontend/CodeGeneration.h"

#include "analyzer/frontend/ErrorLog.h"

#include <clang/AST/ASTDiagnostic.h>
#include <clang/AST/DeclGroup.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>

namespace warplint {
namespace {

// Tells the generator of the sound declarations, and it defers most of them until they are used.
struct LazyDeclarer {
  void operator()(clang::Decl &declaration) const {
    if (declaration.isInvalidDecl())
      return;
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
      for (clang::Decl *inner : llvm::cast<clang::DeclContext>(declaration).noload_decls())
        (*this)(*inner);
    } else if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration);
               record != nullptr && !record->isDependentContext()) {
      for (clang::Decl *member : record->noload_decls())
        if (llvm::isa<clang::VarDecl>(member))
          (*this)(*member);
    } else if (isNeeded(declaration)) {
      generator.HandleTopLevelDecl(clang::DeclGroupRef(&declaration));
    }
  }

  bool isNeeded(const clang::Decl &declaration) const {
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration))
      return !spoilt.contains(function) && !isUnwanted(*function) &&
             (log.errors().empty() || function->doesThisDeclarationHaveABody());
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    return variable != nullptr && hasLayout(variable->getType()) &&
           (!variable->hasInit() || !variable->getInit()->containsErrors());
  }

  clang::CodeGenerator &generator;
  const ErrorLog &log;
  const SpoiltFunctions &spoilt;
  llvm::function_ref<bool(const clang::FunctionDecl &)> isUnwanted;
};

} // namespace

llvm::Expected<GeneratedCode>
generateCode(Parse &parse, llvm::ArrayRef<clang::GlobalDecl> roots, const SpoiltFunctions &spoilt,
             llvm::function_ref<bool(const clang::FunctionDecl &)> isUnwanted,
             SpoiltFunctions *refused) {
  // Generating code for a function with an error would crash Clang.
  for (const auto &[function, problem] : spoilt)
    const_cast<clang::FunctionDecl *>(function)->setBody(nullptr);

  clang::CompilerInstance &compiler = parse.compiler();
  clang::CodeGenOptions &options = compiler.getCodeGenOpts();
  options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  options.DebugColumnInfo = true;
  // Nothing reads a function's template arguments there, and CuTe's are pages long.
  options.setDebugSimpleTemplateNames(llvm::codegenoptions::DebugTemplateNamesKind::Simple);
  options.DiscardValueNames = false;
  options.DebugCompilationDir = "."; // keeps file names as they were written
  // With the parser's own engine, which has seen errors, the generator would discard the module.
  ErrorLog generatorLog;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), compiler.getDiagnosticOpts(),
                                       &generatorLog, false);
  diagnostics.setSourceManager(&compiler.getSourceManager());
  diagnostics.SetArgToStringFn(&clang::FormatASTNodeDiagnosticArgument, &parse.context());

  GeneratedCode code;
  const std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(
      diagnostics, "warplint", compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
      compiler.getPreprocessorOpts(), options, *code.context);
  generator->Initialize(parse.context());
  parse.replayDeclarations(LazyDeclarer{*generator, parse.log(), spoilt, isUnwanted}, [&] {
    for (const clang::GlobalDecl root : roots)
      code.symbols.push_back(generator->GetAddrOfGlobal(root, false)->getName().str());
    for (clang::Decl *late : parse.lateDefinitions())
      if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(late);
          record != nullptr && !record->isInvalidDecl() &&
          !parse.context().getLangOpts().CUDAIsDevice)
        generator->HandleVTable(record);
      else if (record == nullptr && !late->isInvalidDecl())
        generator->CompleteTentativeDefinition(llvm::cast<clang::VarDecl>(late));
    generator->HandleTranslationUnit(parse.context());
  });
  code.module = std::unique_ptr<llvm::Module>(generator->ReleaseModule());
  if (refused != nullptr)
    *refused = generatorLog.spoiltFunctions(llvm::map_to_vector(
        roots, [](clang::GlobalDecl root) { return root.getDecl()->getAsFunction(); }));
  if (code.module == nullptr)
    return llvm::createStringError("Clang could not generate its code: " +
                                   generatorLog.errors().front().message);
  for (const llvm::GlobalValue &global : code.module->global_values())
    if (const clang::Decl *origin = generator->GetDeclForMangledName(global.getName()))
      code.origins.emplace_back(&global, origin);
  return code;
}

std::string bitcodeOf(const llvm::Module &module, bool keepsOrderOfUses) {
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(module, out, keepsOrderOfUses);
  return bitcode;
}

} // namespace warplint
