#include "analyzer/frontend/DeviceCode.h"

#include "analyzer/device/Objects.h"
#include "analyzer/frontend/CodeGeneration.h"
#include "analyzer/frontend/Dialect.h"
#include "analyzer/frontend/Indexings.h"
#include "analyzer/support/Parallel.h"

#include "analyzer/frontend/ErrorLog.h"
#include "analyzer/frontend/TypeArithmetic.h"
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>

namespace warplint {
namespace {

// With what their symbols and address spaces do not tell.
void markVariables(const GeneratedCode &code) {
  for (const auto &[global, origin] : code.origins) {
    auto *variable =
        const_cast<llvm::GlobalVariable *>(llvm::dyn_cast<llvm::GlobalVariable>(global));
    const auto *declaration = llvm::dyn_cast<clang::VarDecl>(origin);
    if (variable == nullptr || declaration == nullptr)
      continue;
    llvm::LLVMContext &context = *code.context;
    variable->setMetadata(
        SourceNameMark,
        llvm::MDNode::get(context, llvm::MDString::get(context, declaration->getNameAsString())));
    if (llvm::any_of(declaration->specific_attrs<clang::CUDAConstantAttr>(),
                     std::not_fn(&clang::Attr::isImplicit)))
      variable->setMetadata(ConstantMark, llvm::MDNode::get(context, {}));
    if (llvm::any_of(declaration->redecls(), std::mem_fn(&clang::VarDecl::hasExternalStorage)))
      variable->setMetadata(ExternMark, llvm::MDNode::get(context, {}));
    if (const clang::Expr *value = declaration->getInit();
        value != nullptr && !llvm::isa<clang::CXXConstructExpr>(value))
      variable->setMetadata(InitializedMark, llvm::MDNode::get(context, {}));
  }
}

// LLVM calls a function's second `i` something like `i13`. A dot keeps such a suffix apart.
void restoreVariableNames(const GeneratedCode &code) {
  for (const auto &[global, origin] : code.origins) {
    auto *function = const_cast<llvm::Function *>(llvm::dyn_cast<llvm::Function>(global));
    const auto *declaration = llvm::dyn_cast<clang::FunctionDecl>(origin);
    if (function == nullptr || function->isDeclaration() || declaration == nullptr)
      continue;
    llvm::StringSet<> names;
    if (const clang::FunctionDecl *definition = declaration->getDefinition();
        definition != nullptr && isUserCode(*definition))
      for (const clang::Decl *inner : definition->decls())
        if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(inner);
            variable != nullptr && !variable->isImplicit())
          names.insert(variable->getName());
    for (llvm::Instruction &instruction : function->getEntryBlock()) {
      if (!llvm::isa<llvm::AllocaInst>(instruction))
        continue;
      std::string name = instruction.getName().str();
      while (!name.empty() && llvm::isDigit(name.back()) && !names.contains(name))
        name.pop_back();
      instruction.setName(name + ".");
    }
  }
}

// The roots and what they use. Without roots, all device functions and no kernel. `refused` gets
// the functions whose errors only the generator finds, such as a structure that is given to printf.
llvm::Expected<GeneratedCode> generateDeviceCode(Parse &parse,
                                                 llvm::ArrayRef<clang::GlobalDecl> roots,
                                                 SourceFacts &source, SpoiltFunctions &refused) {
  const Declarations &declarations = parse.declarations();
  SpoiltFunctions spoilt = parse.spoiltDeviceCode();
  for (const clang::FunctionDecl *function : llvm::concat<const clang::FunctionDecl *>(
           declarations.kernels(), declarations.deviceFunctions()))
    if (!spoilt.contains(function))
      adjustToNvcc(*const_cast<clang::FunctionDecl *>(function));
  // Clang generates an inline function only if it is used, and so cannot fail on any other.
  if (!roots.empty())
    for (clang::FunctionDecl *function : declarations.deviceFunctions())
      function->setImplicitlyInline();
  source.userFiles.merge(parse.userFiles());
  source.variableNames.insert(declarations.variableNames().begin(),
                              declarations.variableNames().end());
  llvm::DenseSet<const clang::Decl *> wanted;
  for (const clang::GlobalDecl root : roots)
    wanted.insert(root.getDecl());
  TypeArithmetic arithmetic;
  const auto isUnwanted = [&](const clang::FunctionDecl &function) {
    return function.hasAttr<clang::CUDAGlobalAttr>() ? !wanted.contains(&function)
                                                     : arithmetic.includes(function);
  };
  SpoiltFunctions found;
  llvm::Expected<GeneratedCode> code = generateCode(parse, roots, spoilt, isUnwanted, &found);
  // The generator may stop at its first error.
  constexpr int MostAttempts = 16;
  for (int attempt = 1; !code && attempt < MostAttempts; ++attempt) {
    const size_t known = refused.size();
    for (const auto &entry : found)
      if (spoilt.insert(entry).second)
        refused.insert(entry);
    if (refused.size() == known)
      break;
    llvm::consumeError(code.takeError());
    code = generateCode(parse, roots, spoilt, isUnwanted, &found);
  }
  if (code) {
    arithmetic.defineIn(*code);
    markVariables(*code);
    restoreVariableNames(*code);
  }
  return code;
}

struct Reach {
  std::vector<const clang::FunctionDecl *> functions; // of the user's
  // It launches no kernel, and calls nothing that is defined in another file.
  bool isSelfContained = true;
};

// Through calls, function pointers and virtual tables.
std::vector<Reach> reachOfEachRoot(const GeneratedCode &code) {
  const llvm::DenseMap<const llvm::Value *, const clang::Decl *> origins(code.origins.begin(),
                                                                         code.origins.end());
  llvm::DenseMap<const llvm::Constant *, llvm::SmallSetVector<const llvm::Constant *, 4>> uses;
  const auto usesOf = [&](const llvm::Constant &user) -> llvm::ArrayRef<const llvm::Constant *> {
    const auto [entry, isNew] = uses.try_emplace(&user);
    const auto addOperands = [&](const llvm::User &inner) {
      for (const llvm::Value *operand : inner.operand_values())
        if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand))
          entry->second.insert(llvm::cast<llvm::Constant>(operand));
    };
    if (const auto *function = llvm::dyn_cast<llvm::Function>(&user); isNew && function != nullptr)
      llvm::for_each(llvm::instructions(*function), addOperands);
    else if (isNew)
      addOperands(user);
    return entry->second.getArrayRef();
  };
  std::vector<Reach> reaches;
  for (const std::string &symbol : code.symbols) {
    Reach &reach = reaches.emplace_back();
    llvm::SmallSetVector<const llvm::Constant *, 16> reached;
    if (const llvm::Function *root = code.module->getFunction(symbol))
      reached.insert(root);
    for (size_t index = 0; index < reached.size(); ++index) {
      reached.insert_range(usesOf(*reached[index]));
      const auto *function =
          llvm::dyn_cast_or_null<clang::FunctionDecl>(origins.lookup(reached[index]));
      if (function == nullptr || !isUserCode(asWritten(*function)))
        continue;
      reach.functions.push_back(function);
      reach.isSelfContained &= !llvm::cast<llvm::GlobalValue>(reached[index])->isDeclaration() &&
                               (index == 0 || !function->hasAttr<clang::CUDAGlobalAttr>());
    }
  }
  return reaches;
}

// As nvlink does under -rdc. A function whose file fails stays undefined, and its calls unknown.
void linkOtherFiles(llvm::Module &module, FindDefinition findDefinition, const EditedFiles &edited,
                    SourceFacts &source) {
  std::set<std::string> linked;
  const auto nextFile = [&]() -> std::optional<ClangCommand> {
    for (const llvm::Function &function : module)
      if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty())
        if (std::optional<ClangCommand> command = findDefinition(function.getName().str());
            command && linked.insert(command->file).second)
          return command;
    return std::nullopt;
  };
  while (const std::optional<ClangCommand> command = nextFile()) {
    std::optional<Parse> parse = llvm::expectedToOptional(parseFile(*command, edited));
    SpoiltFunctions refused;
    const std::optional<GeneratedCode> code =
        parse ? llvm::expectedToOptional(generateDeviceCode(*parse, {}, source, refused))
              : std::nullopt;
    // Bitcode takes it into the kernels' context.
    const std::string bitcode = code ? bitcodeOf(*code->module) : "";
    if (auto other = llvm::expectedToOptional(
            llvm::parseBitcodeFile({bitcode, command->file}, module.getContext())))
      llvm::Linker::linkModules(module, *std::move(other), llvm::Linker::OverrideFromSrc);
  }
}

// A context serves one thread, so each further one reads its own copy of the module. That pays
// only for many kernels.
void deriveAll(const GeneratedCode &code, const std::vector<ParsedKernel *> &kernels,
               const std::string &architecture, const SourceFacts &source,
               const DeriveOptions &options, unsigned threads) {
  constexpr size_t KernelsForAThread = 32;
  constexpr size_t MostShares = 8;
  const size_t shares = std::clamp<size_t>(kernels.size() / KernelsForAThread, 1,
                                           std::min<size_t>(threads, MostShares));
  const std::string bitcode = shares > 1 ? bitcodeOf(*code.module, /*keepsOrderOfUses=*/true) : "";
  forEachInParallel(shares, threads, [&](size_t share) {
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> copy =
        share > 0 ? llvm::cantFail(llvm::parseBitcodeFile({bitcode, ""}, context)) : nullptr;
    llvm::Module &module = share > 0 ? *copy : *code.module;
    std::vector<std::pair<llvm::Function *, Kernel *>> generated;
    for (size_t index = share; index < kernels.size(); index += shares)
      if (llvm::Function *function = module.getFunction(code.symbols[index]);
          function != nullptr && !function->isDeclaration())
        generated.emplace_back(function, &kernels[index]->kernel);
      else
        kernels[index]->failure = {kernels[index]->kernel.location,
                                   "Clang generated no code for it"};
    deriveFromIr(module, generated, architecture, source, options);
  });
}

} // namespace

llvm::Error deriveKernels(Parse &parse, Inventory &inventory, KnownKernels &known,
                          FindDefinition findDefinition, const EditedFiles &edited,
                          const DeriveOptions &options, unsigned threads) {
  std::vector<ParsedKernel *> wanted;
  std::vector<clang::GlobalDecl> roots;
  for (const auto [kernel, parsed] : llvm::zip(parse.declarations().kernels(), inventory.kernels))
    if (parsed.isAnalyzed() && !known.recall(*kernel, parse.text(), parsed)) {
      wanted.push_back(&parsed);
      roots.emplace_back(kernel, clang::KernelReferenceKind::Kernel);
    }
  if (wanted.empty())
    return llvm::Error::success();

  SourceFacts source;
  SpoiltFunctions refused;
  llvm::Expected<GeneratedCode> code = generateDeviceCode(parse, roots, source, refused);
  if (!code)
    return code.takeError();

  const std::vector<Reach> reaches = reachOfEachRoot(*code);
  linkOtherFiles(*code->module, findDefinition, edited, source);
  deriveAll(*code, wanted, parse.context().getTargetInfo().getTargetOpts().CPU, source, options,
            threads);
  for (const auto &[function, problem] : refused)
    if (const auto root = std::ranges::find(roots, function, &clang::GlobalDecl::getDecl);
        root != roots.end())
      wanted[root - roots.begin()]->failure = problem;
    else
      inventory.deviceErrors.push_back(problem);
  // A kernel that is not instantiated again would not show them again.
  const bool hasErrors =
      !refused.empty() || !parse.spoiltDeviceCode().empty() ||
      llvm::any_of(parse.log().errors(), std::mem_fn(&ErrorLog::Error::isOfInstantiation));
  for (const auto [parsed, root, symbol, reach] :
       llvm::zip(wanted, roots, code->symbols, reaches)) {
    const clang::FunctionDecl &kernel = *root.getDecl()->getAsFunction();
    // Clang makes the name of a file's own kernel unique, and nvcc does not.
    parsed->symbol = llvm::StringRef(symbol).split("__intern__").first;
    std::vector<const clang::FunctionDecl *> functions = functionsRunBy(kernel);
    if (std::ranges::count(parsed->kernel.objects, Space::Shared, &Object::space) > 0)
      parsed->kernel.indexings = indexingsIn(functions);
    if (!reach.isSelfContained || parsed->failure || hasErrors)
      continue;
    // The IR lacks what a constant has ruled out, which may yet get an error.
    llvm::append_range(functions, reach.functions);
    known.remember(kernel, functions, parse.text(), *parsed);
  }
  return llvm::Error::success();
}

} // namespace warplint
