#include "analyzer/frontend/Inventory.h"

#include "analyzer/frontend/ErrorLog.h"
#include "analyzer/frontend/KernelNames.h"
#include "analyzer/frontend/SourceMarks.h"

#include "analyzer/support/source/KernelName.h"
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

std::string instantiationOf(const clang::FunctionDecl &pattern, const std::string &name) {
  std::vector<std::string> arguments;
  if (const clang::FunctionTemplateDecl *declaration = pattern.getDescribedFunctionTemplate())
    for (const clang::NamedDecl *parameter : *declaration->getTemplateParameters()) {
      const auto *value = llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(parameter);
      arguments.push_back(value == nullptr                    ? "float"
                          : value->getType()->isBooleanType() ? "true"
                          : value->getType()->isIntegralType(pattern.getASTContext())
                              ? "32"
                              : parameter->getNameAsString());
    }
  return "auto *instance = &" + name + "<" + llvm::join(arguments, ", ") + ">;";
}

bool isLibrarysOwn(const clang::FunctionDecl &kernel) {
  return isInLibrary(kernel) && functorsOf(kernel).empty();
}

std::string withAdvice(const ErrorLog::Error &error) {
  if (error.isErrorDirective())
    return "#error " + error.message + "; give the build's flags after --, or with -p";
  return error.message + (error.isMissingHeader()
                              ? "; give its folder with -- -I, or the build's flags with -p"
                              : "");
}

class InventoryBuilder {
public:
  InventoryBuilder(const Parse &parse, const KernelChoice &choice)
      : parse(parse), declarations(parse.declarations()), log(parse.log()),
        sources(parse.context().getSourceManager()), spoilt(parse.spoiltDeviceCode()),
        choice(choice) {}

  Inventory build(EditPointFinder findEditPoints) {
    for (const clang::FunctionDecl *kernel : declarations.kernels()) {
      ParsedKernel &parsed = result.kernels.emplace_back(declarations.outlineOf(*kernel));
      parsed.isLibrarysOwn = isLibrarysOwn(*kernel);
      parsed.isWanted = choice.takes(*kernel) && !(parsed.isLibrarysOwn && spoilt.contains(kernel));
      if (const auto *problem = spoilt.find(kernel); problem != spoilt.end())
        parsed.failure = problem->second;
      else if (findEditPoints != nullptr && parsed.isWanted)
        parsed.editPoints = findEditPoints(*kernel, declarations);
      if (!parsed.failure)
        parsed.identity = identityOf(*kernel);
    }
    addTemplates();
    addLostKernels();
    sortErrors();
    addLostLaunches();
    putCausesFirst();
    result.macroUses = parse.macroUses();
    result.userFiles = parse.userFiles();
    return std::move(result);
  }

private:
  void addTemplates() {
    for (const clang::FunctionDecl *pattern : declarations.kernelTemplates()) {
      Kernel outline = declarations.outlineOf(*pattern);
      if (!choice.takesName(outline) ||
          llvm::any_of(declarations.kernels(), [&](const clang::FunctionDecl *kernel) {
            return kernel->getTemplateInstantiationPattern() == pattern;
          }))
        continue;
      if (std::optional<Problem> problem =
              log.errors().empty() ? std::nullopt : log.firstErrorIn(*pattern))
        result.kernels.push_back({.kernel = std::move(outline), .failure = std::move(problem)});
      else
        result.uninstantiated.push_back(
            {outline.name, outline.location, instantiationOf(*pattern, outline.name)});
    }
  }

  // The last error up to the line of such a `__global__` is the likely cause.
  void addLostKernels() {
    for (const clang::SourceLocation mark : parse.marks().kernels) {
      if (log.errors().empty() || declarations.knowsKernelAt(mark) ||
          sources.isInSystemHeader(mark))
        continue;
      const Location place = declarations.locationOf(mark);
      const ErrorLog::Error *cause = &log.errors().front();
      for (const ErrorLog::Error &error : log.errors())
        if (const Location errorPlace = declarations.locationOf(error.place);
            errorPlace.file == place.file && errorPlace.line <= place.line)
          cause = &error;
      result.kernels.push_back({.kernel = {.name = "", .location = place},
                                .isWanted = choice.takesName({}),
                                .failure = Problem{place, cause->message}});
    }
  }

  // By where their `<<<` is written.
  llvm::DenseSet<clang::SourceLocation> soundLaunches() const {
    llvm::DenseSet<clang::SourceLocation> places;
    for (const clang::FunctionDecl *function : declarations.definitions())
      forEachStatement(function->getBody(), [&](const clang::Stmt &statement) {
        if (const auto *launch = llvm::dyn_cast<clang::CUDAKernelCallExpr>(&statement);
            launch != nullptr && !launch->containsErrors())
          places.insert(launch->getConfig()->getBeginLoc());
      });
    return places;
  }

  bool hasFailedKernel() const {
    return llvm::any_of(result.kernels, [](const ParsedKernel &parsed) {
      return parsed.isWanted && parsed.failure;
    });
  }

  // A launch of a kernel that has failed needs no error of its own.
  void addLostLaunches() {
    if (result.hostErrors.empty() || hasFailedKernel())
      return;
    const llvm::DenseSet<clang::SourceLocation> sound = soundLaunches();
    std::set<Location> lost;
    for (const clang::SourceLocation mark : parse.marks().launches)
      if (!sound.contains(mark) && !sources.isInSystemHeader(sources.getExpansionLoc(mark)))
        lost.insert(declarations.locationOf(mark));
    const Problem &first = result.hostErrors.front();
    for (const Location &place : lost)
      result.deviceErrors.push_back(
          {place,
           "this launch is not analyzed, as it does not parse; the file's first error is at " +
               first.location.file + ":" + std::to_string(first.location.line) + ": " +
               first.message});
  }

  bool isInKernel(const ErrorLog::Error &error) const {
    const auto holdsError = [&](const clang::FunctionDecl *kernel) {
      return ErrorLog::isWithin(error, *kernel);
    };
    return llvm::any_of(declarations.kernels(), holdsError) ||
           llvm::any_of(declarations.kernelTemplates(), holdsError);
  }

  void sortErrors() {
    for (const auto &[function, problem] : spoilt)
      if (!function->hasAttr<clang::CUDAGlobalAttr>())
        result.deviceErrors.push_back(problem);
    for (const ErrorLog::Error &error : log.errors()) {
      const Location place = declarations.locationOf(error.place);
      const bool isReported =
          isInKernel(error) ||
          llvm::any_of(
              spoilt, [&](const auto &entry) { return ErrorLog::isWithin(error, *entry.first); }) ||
          llvm::any_of(result.kernels, [&](const ParsedKernel &parsed) {
            return parsed.failure && parsed.failure->location.line == place.line &&
                   parsed.failure->location.file == place.file;
          });
      if (!isReported)
        (error.hidesTheRest() ? result.deviceErrors : result.hostErrors)
            .push_back({place, error.message});
    }
    // With not one function understood, this is no source file with a few errors in it.
    if (result.kernels.empty() && result.uninstantiated.empty() &&
        declarations.hostFunctions().empty() && declarations.deviceFunctions().empty() &&
        result.deviceErrors.empty() && !result.hostErrors.empty())
      result.deviceErrors = {std::exchange(result.hostErrors, {}).front()};
  }

  // A missing header explains what fails after it, and so may a first error outside all functions.
  // The user's #error stops the compiler, so what is parsed here is no program that was ever built.
  void putCausesFirst() {
    const bool hasFailed = !result.deviceErrors.empty() || hasFailedKernel();
    std::vector<Problem> causes;
    for (const ErrorLog::Error &error : log.errors()) {
      const bool stopsCompiler = error.isErrorDirective() && !sources.isInSystemHeader(error.place);
      const Problem problem{declarations.locationOf(error.place), error.message};
      const bool isFirstDeclaration = &error == log.errors().data() && error.function == nullptr &&
                                      llvm::is_contained(result.hostErrors, problem);
      if (!stopsCompiler && !(hasFailed && (error.isMissingHeader() || isFirstDeclaration)))
        continue;
      std::erase(result.hostErrors, problem);
      std::erase(result.deviceErrors, problem);
      causes.push_back({problem.location, withAdvice(error)});
    }
    result.deviceErrors.insert(result.deviceErrors.begin(), causes.begin(), causes.end());
  }

  const Parse &parse;
  const Declarations &declarations;
  const ErrorLog &log;
  const clang::SourceManager &sources;
  const SpoiltFunctions &spoilt;
  const KernelChoice &choice;
  Inventory result;
};

} // namespace

bool KernelChoice::takesName(const Kernel &outline) const {
  return names.empty() || llvm::any_of(names, [&](const std::string &name) {
           return selectsKernel(name, outline.name, outline.spelling);
         });
}

bool KernelChoice::takes(const clang::FunctionDecl &kernel) const {
  return (takesLibrarysOwn || !isLibrarysOwn(kernel)) &&
         (!symbols || kernel.isInvalidDecl() || symbols->contains(deviceSymbolOf(kernel))) &&
         (names.empty() ||
          takesName({.name = nameOfKernel(kernel), .spelling = spellingOfKernel(kernel)}));
}

Inventory takeInventory(const Parse &parse, const KernelChoice &choice,
                        EditPointFinder findEditPoints) {
  return InventoryBuilder(parse, choice).build(findEditPoints);
}

} // namespace warplint
