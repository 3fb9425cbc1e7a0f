#include "analyzer/frontend/HostCode.h"

#include "analyzer/frontend/ErrorLog.h"
#include "analyzer/frontend/HostPasses.h"
#include "analyzer/frontend/KernelNames.h"
#include "analyzer/support/storage/DiskCache.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/TargetInfo.h>

namespace warplint {
namespace {

using llvm::dyn_cast;

std::vector<FieldPlace> fieldsIn(clang::QualType type, const Declarations &declarations) {
  std::vector<FieldPlace> fields;
  if (hasLayout(type) && type->isRecordType())
    for (const ScalarField &field : declarations.scalarFieldsOf(type))
      fields.push_back({field.path, field.offset, field.scalar, field.type->isPointerType()});
  return fields;
}

ParameterFacts factsOfParameter(clang::QualType type, bool isOfRuntime,
                                const Declarations &declarations) {
  const clang::QualType pointee = type->getPointeeType();
  const clang::CXXRecordDecl *record = pointee.isNull() ? nullptr : pointee->getAsCXXRecordDecl();
  // An empty class shares its address with its neighbour.
  ParameterFacts facts{!pointee.isNull() &&
                       (pointee.isConstQualified() ||
                        (record != nullptr && record->hasDefinition() && record->isEmpty()))};
  if (!isOfRuntime)
    return facts;
  facts.pointee = fieldsIn(pointee, declarations);
  if (const clang::EnumDecl *enumeration = type->getAsEnumDecl())
    for (const clang::EnumConstantDecl *enumerator : enumeration->enumerators())
      facts.enumerators.emplace(enumerator->getInitVal().getExtValue(), enumerator->getName());
  return facts;
}

FunctionFacts factsOfFunction(const clang::FunctionDecl &function, bool isDefined,
                              const Declarations &declarations) {
  const clang::FunctionDecl &written = asWritten(function);
  FunctionFacts facts{isUserCode(isDefined ? written : *written.getFirstDecl()) &&
                          function.getBuiltinID() == 0,
                      function.getReturnType()->isEnumeralType()};
  if (isDefined)
    return facts;
  if (const clang::CXXRecordDecl *result = function.getReturnType()->getPointeeCXXRecordDecl();
      result != nullptr && result->getNameAsString() == "cudaDeviceProp")
    facts.properties = fieldsIn(function.getReturnType()->getPointeeType(), declarations);
  // pkg-config names an installed library's headers with -I.
  const std::string header = declarations.locationOf(written.getFirstDecl()->getLocation()).file;
  facts.isUser &=
      !header.starts_with("/usr/include/") && !header.starts_with("/usr/local/include/");
  const bool isOfRuntime =
      function.getIdentifier() != nullptr && function.getName().starts_with("cuda");
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
      method != nullptr && method->isImplicitObjectMemberFunction())
    facts.parameters.push_back(factsOfParameter(method->getThisType(), false, declarations));
  for (const clang::ParmVarDecl *parameter : function.parameters())
    facts.parameters.push_back(factsOfParameter(parameter->getType(), isOfRuntime, declarations));
  return facts;
}

void describeSymbols(const GeneratedCode &code, const Declarations &declarations,
                     HostModule &module) {
  llvm::DenseMap<const clang::Decl *, const clang::FunctionDecl *> kernels;
  for (const clang::FunctionDecl *kernel : declarations.kernels())
    kernels[kernel->getCanonicalDecl()] = kernel;
  for (const auto &[global, origin] : code.origins) {
    const std::string symbol = global->getName().str();
    if (const auto *function = dyn_cast<clang::FunctionDecl>(origin))
      if (FunctionFacts facts = factsOfFunction(*function, !global->isDeclaration(), declarations);
          facts.isUser || global->isDeclaration())
        module.functions[symbol] = std::move(facts);
    if (const clang::FunctionDecl *kernel = kernels.lookup(origin->getCanonicalDecl()))
      module.kernels[symbol] = {identityOf(*kernel), declarations.outlineOf(*kernel).parameters};
    if (const auto *variable = dyn_cast<clang::VarDecl>(origin);
        variable != nullptr && isUserCode(*variable))
      module.userGlobals[symbol] = {(variable->hasAttr<clang::CUDADeviceAttr>() ||
                                     variable->hasAttr<clang::CUDAConstantAttr>()) &&
                                        !variable->getType().isConstQualified(),
                                    fieldsIn(variable->getType(), declarations)};
  }
  // The parts of a function that OpenMP takes out of it have no declaration.
  for (const llvm::Function &function : *code.module)
    if (function.getName().contains(".omp_"))
      module.functions[function.getName().str()].isUser = true;
  // Clang does not tell which declaration a static local came from, but its name holds its
  // function's.
  const auto isInKnownFunction = [&](const llvm::User *user) {
    const auto *instruction = dyn_cast<llvm::Instruction>(user);
    return instruction != nullptr &&
           module.functions.contains(instruction->getFunction()->getName().str());
  };
  for (const llvm::GlobalVariable &variable : code.module->globals())
    if (!variable.isConstant() && !variable.isDeclaration() &&
        (variable.hasLocalLinkage() || variable.getName().starts_with("_ZZ")) &&
        llvm::any_of(variable.users(), isInKnownFunction))
      module.userGlobals.try_emplace(variable.getName().str());
  for (const clang::FunctionDecl *function : declarations.deviceFunctions())
    if (function->isExternallyVisible() && !function->isInlined() && !function->isInvalidDecl())
      module.deviceFunctions.insert(deviceSymbolOf(*function));
  module.names = declarations.variableNames();
  for (const clang::ValueDecl *variable : declarations.variables())
    if (llvm::isa<clang::FieldDecl>(variable))
      module.fieldNames.insert(variable->getNameAsString());
}

// Returns the functions that no repair makes sound.
SpoiltFunctions prepareFunctions(const Parse &parse, const GivenValues &given, HostModule &module) {
  const bool hasErrors = !parse.log().errors().empty();
  llvm::DenseSet<const clang::FunctionDecl *> repaired;
  std::vector<const clang::FunctionDecl *> roots;
  for (clang::FunctionDecl *function : parse.declarations().definitions()) {
    if (function->isDependentContext())
      continue;
    if (function->hasAttr<clang::CUDAGlobalAttr>()) {
      // A stub is made for each kernel that has a body, whatever is in it.
      function->setHasSkippedBody(false);
      function->setBody(clang::CompoundStmt::Create(
          parse.context(), {}, {}, function->getLocation(), function->getLocation()));
    } else if (isDeviceOnly(*function)) {
      continue;
    }
    roots.push_back(function);
    if (hasErrors && !replaceBrokenStatements(*function, parse.log()))
      continue;
    repaired.insert(function);
    exposeGivenConstants(*function, given, module);
    if (hasErrors)
      forEachStatement(function->getBody(), [&](const clang::Stmt &statement) {
        if (const clang::FunctionDecl *callee = definitionUsedBy(statement))
          roots.push_back(callee);
      });
  }
  SpoiltFunctions spoilt = parse.log().spoiltFunctions(roots);
  spoilt.remove_if([&](const auto &entry) { return repaired.contains(entry.first); });
  return spoilt;
}

using CachedModule = std::pair<HostModule, InputLog>;

HostModule compile(const ClangCommand &command, const EditedFiles &edited, const GivenValues &given,
                   InputLog &inputs) {
  HostModule module{.file = canonicalPath(command.file), .cacheKey = cacheKeyOf(command)};
  llvm::Expected<Parse> parse = parseFile(command, edited);
  if (!parse) {
    module.firstError = {{command.file}, llvm::toString(parse.takeError())};
    return module;
  }
  const Declarations &declarations = parse->declarations();
  if (const auto &errors = parse->log().errors(); !errors.empty())
    module.firstError = {declarations.locationOf(errors[0].place), errors[0].message};
  inputs = parse->inputs();
  std::vector<const clang::FunctionDecl *> launching;
  module.launches = writtenLaunches(declarations, launching);
  module.declared = declaredTypes(declarations);
  module.bindings = bindingsOf(declarations);
  const SpoiltFunctions spoilt = prepareFunctions(*parse, given, module);
  if (!command.isHostCompilerClang() && parse->context().getTargetInfo().getTriple().isX86())
    for (const HostFunction &function : declarations.hostFunctions())
      if (!spoilt.contains(function.definition))
        evaluateArgumentsFromTheRight(*const_cast<clang::FunctionDecl *>(function.definition));
  // Clang would leave out a static or inline function that nothing calls.
  for (const HostFunction &function : declarations.hostFunctions())
    if (declarations.leadsToLaunch(*function.definition))
      launching.push_back(function.definition);
  std::vector<clang::GlobalDecl> roots;
  for (const clang::FunctionDecl *function : launching)
    if (!spoilt.contains(function))
      roots.push_back(globalDeclarationOf(*function, clang::KernelReferenceKind::Stub));
  llvm::Expected<GeneratedCode> code =
      generateCode(*parse, roots, spoilt, [](const clang::FunctionDecl &function) {
        return isDeviceOnly(function) && !function.hasAttr<clang::CUDAGlobalAttr>();
      });
  if (!code) {
    module.firstError = {{command.file}, llvm::toString(code.takeError())};
    return module;
  }
  describeSymbols(*code, declarations, module);
  module.callables = callablesOf(*code, module.bindings);
  markCompiled(*code, module);
  nameCaptures(*code);
  module.bitcode = bitcodeOf(*code->module);
  return module;
}

} // namespace

std::optional<HostModule> cachedHostCode(const std::string &key, InputChecker &inputs,
                                         const GivenValues &given) {
  std::optional<CachedModule> entry = cached<CachedModule>(DiskCache::open(), key);
  const auto isAsGiven = [&](const auto &constant) {
    return (findGiven(given, constant.first.second, constant.first.first) != nullptr) ==
           constant.second;
  };
  return entry && llvm::all_of(entry->first.constants, isAsGiven) &&
                 inputs.areCurrent(entry->second)
             ? std::optional(std::move(entry->first))
             : std::nullopt;
}

HostModule hostCodeThroughCache(const ClangCommand &command, const EditedFiles &edited,
                                const GivenValues &given) {
  InputChecker checker(edited);
  if (std::optional<HostModule> module = cachedHostCode(cacheKeyOf(command), checker, given))
    return *std::move(module);
  InputLog inputs;
  HostModule module = compile(command, edited, given, inputs);
  if (const std::optional<DiskCache> cache =
          inputs.empty() || !edited.empty() ? std::nullopt : DiskCache::open())
    cache->store(module.cacheKey, save(CachedModule(module, inputs)));
  return module;
}

} // namespace warplint
