#include "analyzer/frontend/Declarations.h"
#include "analyzer/frontend/KernelNames.h"
#include "analyzer/frontend/SourceMarks.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>

namespace warplint {
namespace {

using llvm::dyn_cast;

class DefinitionFinder : public clang::DynamicRecursiveASTVisitor {
public:
  DefinitionFinder() { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(clang::Decl *declaration) override {
    const bool isLibrary = declaration != nullptr && isInLibrary(*declaration);
    return isLibrary || clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitFunctionDecl(clang::FunctionDecl *function) override {
    // An instantiation that failed has lost its body.
    if (function->doesThisDeclarationHaveABody() || function->hasSkippedBody() ||
        (function->isInvalidDecl() && function->hasAttr<clang::CUDAGlobalAttr>()))
      definitions.insert(function);
    if (const auto *mark = function->getAttr<clang::CUDAGlobalAttr>())
      kernelMarks.insert(
          function->getASTContext().getSourceManager().getExpansionLoc(mark->getLocation()));
    return true;
  }

  bool VisitVarDecl(clang::VarDecl *variable) override {
    variables.push_back(variable);
    return true;
  }

  bool VisitFieldDecl(clang::FieldDecl *field) override {
    variables.push_back(field);
    return true;
  }

  bool VisitEnumDecl(clang::EnumDecl *enumeration) override {
    enumerations.push_back(enumeration);
    return true;
  }

  llvm::SetVector<clang::FunctionDecl *> definitions;
  llvm::DenseSet<clang::SourceLocation> kernelMarks;
  std::vector<const clang::ValueDecl *> variables;
  std::vector<const clang::EnumDecl *> enumerations;
};

// It is visited with the expression that makes it.
bool isClosure(const clang::Decl &declaration) {
  const auto *record = dyn_cast<clang::CXXRecordDecl>(&declaration);
  return record != nullptr && record->isLambda();
}

// The arm of an `if` that a compile-time constant rules out.
const clang::Stmt *armNeverTaken(const clang::Stmt &statement, const clang::ASTContext &context) {
  const auto *test = dyn_cast<clang::IfStmt>(&statement);
  bool holds = false;
  if (test == nullptr || test->getCond() == nullptr || test->getCond()->isValueDependent() ||
      !test->getCond()->EvaluateAsBooleanCondition(holds, context))
    return nullptr;
  return holds ? test->getElse() : test->getThen();
}

void addFields(clang::QualType type, const std::string &path, int64_t offset,
               const clang::ASTContext &context, std::vector<ScalarField> &fields) {
  constexpr size_t MostFields = 512;
  constexpr int64_t MostElements = 32;
  if (!hasLayout(type) || fields.size() >= MostFields)
    return;
  if (const std::optional<Type> scalar = scalarTypeOf(type, context)) {
    fields.push_back({path, offset, type, *scalar});
  } else if (const clang::ConstantArrayType *array = context.getAsConstantArrayType(type)) {
    const int64_t stride = context.getTypeSizeInChars(array->getElementType()).getQuantity();
    for (int64_t index = 0; index < std::min(array->getSExtSize(), MostElements); ++index)
      addFields(array->getElementType(), path + "[" + std::to_string(index) + "]",
                offset + index * stride, context, fields);
  } else if (const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl()) {
    const clang::ASTRecordLayout &layout = context.getASTRecordLayout(record);
    for (const clang::CXXBaseSpecifier &base : record->bases())
      if (!base.isVirtual())
        addFields(base.getType(), path,
                  offset +
                      layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(),
                  context, fields);
    std::vector<std::string> captured;
    if (record->isLambda())
      for (const clang::LambdaCapture &capture : record->captures())
        captured.push_back(capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString()
                                                      : "this");
    for (const clang::FieldDecl *field : record->fields()) {
      const unsigned index = field->getFieldIndex();
      const std::string name = index < captured.size() ? captured[index] : field->getNameAsString();
      if (!field->isBitField())
        addFields(field->getType(), name.empty() ? path : (llvm::Twine(path) + "." + name).str(),
                  offset + static_cast<int64_t>(layout.getFieldOffset(index) / 8), context, fields);
    }
  }
}

void addLaunchAttributes(const clang::FunctionDecl &kernel, Kernel &outline) {
  const auto positive = [&](const clang::Expr *value) -> std::optional<unsigned> {
    const std::optional<llvm::APSInt> number =
        value != nullptr && !value->isValueDependent()
            ? value->getIntegerConstantExpr(kernel.getASTContext())
            : std::nullopt;
    return number && *number > 0 ? std::optional<unsigned>(number->getLimitedValue(1024))
                                 : std::nullopt;
  };
  if (const auto *bounds = kernel.getAttr<clang::CUDALaunchBoundsAttr>()) {
    outline.maxThreads = positive(bounds->getMaxThreads());
    outline.leastBlocks = positive(bounds->getMinBlocks()).value_or(1);
  }
  for (const auto *mark : kernel.specific_attrs<clang::AnnotateAttr>()) {
    const auto argument = [&](unsigned index) {
      return index < mark->args_size() ? positive(mark->args_begin()[index]) : std::nullopt;
    };
    if (mark->getAnnotation() == "maxnreg")
      outline.maxRegisters = argument(0);
    if (mark->getAnnotation() == "cluster_dims" && argument(0))
      outline.cluster = {argument(0).value_or(1), argument(1).value_or(1), argument(2).value_or(1)};
    if (mark->getAnnotation() == "block_size" && argument(0))
      outline.block = {argument(0).value_or(1), argument(1).value_or(1), argument(2).value_or(1)};
    outline.isGridInClusters = outline.block.has_value();
    if (mark->getAnnotation() == "block_size" && argument(3))
      outline.cluster = {argument(3).value_or(1), argument(4).value_or(1), argument(5).value_or(1)};
  }
}

} // namespace

bool hasLayout(clang::QualType type) {
  if (type.isNull() || type->isDependentType() || type->containsErrors() ||
      type->isIncompleteType() || type->isFunctionType() || type->isPlaceholderType() ||
      type->isUndeducedType() || !type->isConstantSizeType())
    return false;
  const clang::TagDecl *tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  return tag == nullptr || !tag->isInvalidDecl();
}

std::optional<Type> scalarTypeOf(clang::QualType type, const clang::ASTContext &context) {
  if (type->isAnyPointerType() || type->isReferenceType() || type->isNullPtrType())
    return Int64;
  if (!hasLayout(type))
    return std::nullopt;
  if (type->isRealFloatingType())
    return context.getTypeSize(type) > 32 ? Float64 : Float32;
  if (type->isIntegralOrEnumerationType())
    return Type{static_cast<uint8_t>(std::min(64U, context.getIntWidth(type)))};
  return std::nullopt;
}

void forEachStatement(const clang::Stmt *statement,
                      llvm::function_ref<void(const clang::Stmt &)> visit) {
  if (statement == nullptr)
    return;
  visit(*statement);
  if (const auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(statement))
    forEachStatement(argument->getExpr(), visit);
  if (const auto *region = dyn_cast<clang::CapturedStmt>(statement))
    forEachStatement(region->getCapturedStmt(), visit);
  for (const clang::Stmt *child : statement->children())
    forEachStatement(child, visit);
}

const clang::ValueDecl *declarationUsedBy(const clang::Stmt &statement) {
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&statement))
    return reference->getDecl();
  if (const auto *member = dyn_cast<clang::MemberExpr>(&statement))
    return member->getMemberDecl();
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(&statement);
  return construction != nullptr ? construction->getConstructor() : nullptr;
}

const clang::VarDecl *variableUsedBy(const clang::Stmt &statement) {
  return llvm::dyn_cast_or_null<clang::VarDecl>(declarationUsedBy(statement));
}

const clang::FunctionDecl *definitionUsedBy(const clang::Stmt &statement) {
  const auto *function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declarationUsedBy(statement));
  return function != nullptr ? function->getDefinition() : nullptr;
}

llvm::StringRef calleeNameOf(const clang::CallExpr &call) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  return callee != nullptr && callee->getIdentifier() != nullptr ? callee->getName() : "";
}

clang::Expr *referenceTo(clang::ValueDecl &declaration, clang::SourceLocation place) {
  const clang::ASTContext &context = declaration.getASTContext();
  return new (context)
      clang::DeclRefExpr(context, &declaration, false, declaration.getType().getNonReferenceType(),
                         clang::VK_LValue, place);
}

clang::Expr *unaryOperation(clang::UnaryOperatorKind kind, clang::Expr *operand,
                            clang::QualType type, const clang::ASTContext &context) {
  return clang::UnaryOperator::Create(
      context, operand, kind, type, kind == clang::UO_Deref ? clang::VK_LValue : clang::VK_PRValue,
      clang::OK_Ordinary, operand->getExprLoc(), false, {});
}

clang::GlobalDecl globalDeclarationOf(const clang::FunctionDecl &function,
                                      clang::KernelReferenceKind kind) {
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    return {constructor, clang::Ctor_Complete};
  if (const auto *destructor = dyn_cast<clang::CXXDestructorDecl>(&function))
    return {destructor, clang::Dtor_Complete};
  return function.hasAttr<clang::CUDAGlobalAttr>() ? clang::GlobalDecl(&function, kind)
                                                   : clang::GlobalDecl(&function);
}

const clang::FunctionDecl &asWritten(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the AST owns every declaration
  return pattern != nullptr ? *pattern : function;
}

bool isInLibrary(const clang::Decl &declaration) {
  return declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation());
}

bool isUserCode(const clang::Decl &declaration) {
  return declaration.getLocation().isValid() && !isInLibrary(declaration);
}

bool isDeviceOnly(const clang::FunctionDecl &function) {
  return function.hasAttr<clang::CUDAGlobalAttr>() ||
         (function.hasAttr<clang::CUDADeviceAttr>() && !function.hasAttr<clang::CUDAHostAttr>());
}

bool isLibraryKernel(const clang::FunctionDecl &function) {
  return function.hasAttr<clang::CUDAGlobalAttr>() &&
         (function.doesThisDeclarationHaveABody() || function.hasSkippedBody()) &&
         isInLibrary(function) && !function.isDependentContext() && function.getNumParams() > 0;
}

bool isSkippedOnHost(const clang::Decl &declaration) {
  const clang::FunctionDecl *function = declaration.getAsFunction();
  return function != nullptr && isDeviceOnly(*function);
}

Declarations::Declarations(clang::ASTContext &context, const std::vector<clang::Decl *> &topLevel,
                           bool hasPreamble)
    : context(context) {
  DefinitionFinder finder;
  // What is precompiled is slow to load, and only a preamble has any of the user's.
  const clang::TranslationUnitDecl &unit = *context.getTranslationUnitDecl();
  for (clang::Decl *declaration : hasPreamble ? unit.decls() : unit.noload_decls())
    if ((hasPreamble || !declaration->isFromASTFile()) &&
        !llvm::isa<clang::BlockDecl, clang::CapturedDecl>(declaration) && !isClosure(*declaration))
      finder.TraverseDecl(declaration);
  allVariables = std::move(finder.variables);
  allEnumerations = std::move(finder.enumerations);
  for (const clang::ValueDecl *variable : allVariables)
    names.insert(variable->getNameAsString());
  kernelMarks = std::move(finder.kernelMarks);
  // A copy, as the list grows with each declaration that is loaded.
  for (clang::Decl *declaration : std::vector(topLevel))
    if (auto *kernel = dyn_cast<clang::FunctionDecl>(declaration);
        kernel != nullptr && isLibraryKernel(*kernel))
      finder.definitions.insert(kernel);
  allDefinitions.assign(finder.definitions.begin(), finder.definitions.end());
  for (clang::FunctionDecl *definition : allDefinitions)
    add(*definition);
  findLaunchers();
}

bool Declarations::isLaunch(const clang::CallExpr &call) {
  const llvm::StringRef name = calleeNameOf(call);
  return !call.isTypeDependent() &&
         (llvm::isa<clang::CUDAKernelCallExpr>(call) || name.starts_with("cudaLaunchKernel") ||
          name == "cudaLaunchCooperativeKernel");
}

void Declarations::add(clang::FunctionDecl &definition) {
  const bool isKernel = definition.hasAttr<clang::CUDAGlobalAttr>();
  if (definition.isDependentContext()) {
    if (isKernel)
      templates.push_back(&definition);
    if (isKernel || definition.hasAttr<clang::CUDADeviceAttr>())
      forEachStatement(definition.getBody(), [&](const clang::Stmt &statement) {
        isLaunchInDeviceTemplate |= llvm::isa<clang::CUDAKernelCallExpr>(statement);
      });
  } else if (isKernel) {
    kernelDefinitions.push_back(&definition);
  } else if (definition.hasAttr<clang::CUDADeviceAttr>()) {
    deviceDefinitions.push_back(&definition);
  } else {
    HostFunction &function = hostDefinitions.emplace_back(&definition);
    llvm::DenseSet<const clang::Stmt *> dead;
    forEachStatement(definition.getBody(), [&](const clang::Stmt &statement) {
      if (dead.contains(&statement))
        return;
      forEachStatement(armNeverTaken(statement, context),
                       [&](const clang::Stmt &inner) { dead.insert(&inner); });
      if (const auto *callee =
              llvm::dyn_cast_or_null<clang::FunctionDecl>(declarationUsedBy(statement)))
        function.callees.push_back(callee->getCanonicalDecl());
      if (const auto *call = dyn_cast<clang::CallExpr>(&statement);
          call != nullptr && isLaunch(*call))
        function.launches.push_back(call);
    });
  }
}

void Declarations::findLaunchers() {
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<const clang::FunctionDecl *>> callers;
  llvm::SmallVector<const clang::FunctionDecl *> pending;
  for (const HostFunction &function : hostDefinitions) {
    const clang::FunctionDecl *self = function.definition->getCanonicalDecl();
    for (const clang::FunctionDecl *callee : function.callees)
      if (callee != self)
        callers[callee].push_back(self);
    if (!function.launches.empty())
      pending.push_back(self);
  }
  while (!pending.empty()) {
    const clang::FunctionDecl *function = pending.pop_back_val();
    if (launching.insert(function).second)
      llvm::append_range(pending, callers.lookup(function));
  }
}

const std::vector<ScalarField> &Declarations::scalarFieldsOf(clang::QualType type) const {
  const auto [entry, isNew] = fields.try_emplace(type.getCanonicalType().getTypePtr());
  if (isNew)
    addFields(type, "", 0, context, entry->second);
  return entry->second;
}

Location Declarations::locationOf(clang::SourceLocation place) const {
  return locationIn(context.getSourceManager(), place);
}

Location Declarations::locationOfLaunch(const clang::CallExpr &launch) const {
  const auto *chevrons = dyn_cast<clang::CUDAKernelCallExpr>(&launch);
  return locationOf(chevrons != nullptr ? chevrons->getConfig()->getBeginLoc()
                                        : launch.getBeginLoc());
}

Kernel Declarations::outlineOf(const clang::FunctionDecl &kernel) const {
  // A library's kernel is shown where the user has written what it runs.
  const std::vector<const clang::CXXRecordDecl *> functors =
      isUserCode(kernel) ? std::vector<const clang::CXXRecordDecl *>() : functorsOf(kernel);
  Kernel outline{.name = nameOfKernel(kernel),
                 .spelling = spellingOfKernel(kernel),
                 .location = locationOf(!functors.empty() ? functors[0]->getLocation()
                                                          : asWritten(kernel).getLocation())};
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  for (const clang::ParmVarDecl *parameter : kernel.parameters()) {
    for (const ScalarField &field : scalarFieldsOf(parameter->getType())) {
      outline.parameters.push_back(
          {llvm::StringRef(parameter->getNameAsString() + field.path).ltrim('.').str(),
           field.scalar, field.type->isAnyPointerType() || field.type->isReferenceType(),
           parameter->getFunctionScopeIndex(), static_cast<unsigned>(field.offset)});
      if (const clang::QualType element = field.type->getPointeeType();
          hasLayout(element) && element->isRecordType()) {
        outline.parameters.back().structure =
            clang::QualType(element.getCanonicalType().getTypePtr(), 0).getAsString(policy);
        outline.parameters.back().structureBytes =
            context.getTypeSizeInChars(element).getQuantity();
      }
    }
    const clang::QualType type =
        parameter->getType()->isReferenceType() ? context.VoidPtrTy : parameter->getType();
    outline.argumentBytes.push_back(hasLayout(type) ? context.getTypeSizeInChars(type).getQuantity()
                                                    : 0);
  }
  addLaunchAttributes(kernel, outline);
  return outline;
}

} // namespace warplint
