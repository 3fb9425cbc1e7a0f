#include "analyzer/frontend/Dialect.h"
#include "analyzer/frontend/command/ClangCommand.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

namespace warplint {
namespace {

using llvm::StringRef;

class NvccMacro : public clang::PPCallbacks {
public:
  explicit NvccMacro(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  // CUDA's writable headers would go on to use builtins that only nvcc has.
  void FileChanged(clang::SourceLocation place, FileChangeReason /*reason*/,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/) override {
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    const clang::FileID file = sources.getFileID(place);
    const StringRef text = sources.getBufferData(file);
    const bool isBuiltByClang = preprocessor.isMacroDefined(ClangHostMacro);
    const bool isMainFile = file == sources.getMainFileID() && !isBuiltByClang;
    const bool isWanted =
        !clang::SrcMgr::isSystem(kind) && (isMainFile || !text.contains("__CUDA__"));
    // A header that asks for compilers' versions needs the truth, to get past this one.
    const bool hidesClang =
        isWanted && !isBuiltByClang && !sources.isWrittenInBuiltinFile(place) &&
        !sources.isWrittenInCommandLineFile(place) &&
        (isMainFile || (!text.contains("__GNUC__") && !text.contains("__clang_m")));
    for (const char *macro : {"__clang__", "__CUDA__"})
      if (clang::IdentifierInfo *own = preprocessor.getIdentifierInfo(macro);
          own->hadMacroDefinition())
        own->setHasMacroDefinition(!hidesClang);
    if (isWanted && !preprocessor.isMacroDefined("__NVCC__"))
      define("__NVCC__", "1", place);
    preprocessor.getIdentifierInfo("__NVCC__")->setHasMacroDefinition(isWanted);
    // Clang calls itself GCC 4, and the system's headers must go on believing it. The user's files
    // get the version of the GCC whose library this is.
    const std::string gcc =
        !clang::SrcMgr::isSystem(kind) && !isBuiltByClang ? valueOf("_GLIBCXX_RELEASE") : "4";
    if (const std::string now = valueOf("__GNUC__"); !gcc.empty() && !now.empty() && now != gcc)
      define("__GNUC__", gcc, place);
  }

private:
  // Empty unless it is one token.
  std::string valueOf(StringRef name) const {
    const clang::MacroInfo *macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
    return macro != nullptr && macro->getNumTokens() == 1
               ? preprocessor.getSpelling(macro->getReplacementToken(0))
               : "";
  }

  void define(StringRef name, StringRef number, clang::SourceLocation place) {
    clang::Token token;
    token.startToken();
    token.setKind(clang::tok::numeric_constant);
    preprocessor.CreateString(number, token);
    clang::MacroInfo *macro = preprocessor.AllocateMacroInfo(place);
    macro->setTokens(token, preprocessor.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(place);
    preprocessor.appendDefMacroDirective(preprocessor.getIdentifierInfo(name), macro);
  }

  clang::Preprocessor &preprocessor;
};

// `<< <` becomes `<<< `, and `>> >` becomes `>>> `.
void joinChevrons(std::string &text) {
  static const llvm::Regex spaced("<< +<|< +<<|(>> +>|> +>>) *\\(");
  llvm::SmallVector<StringRef, 1> found;
  for (StringRef rest = text; spaced.match(rest, &found);
       rest = rest.substr(found[0].end() - rest.begin())) {
    const auto start = text.begin() + (found[0].begin() - text.data());
    std::ranges::sort(start, start + static_cast<ptrdiff_t>(found[0].rtrim('(').size()),
                      std::greater());
  }
}

// In an asm statement with operands, nvcc needs no second % before a register's name.
void escapeRegisters(std::string &text) {
  static const llvm::Regex statement(R"(asm_* *(_*volatile_*)?[[:space:]\]*\(()"
                                     R"("([^"\]|\\.)*"|//[^)"
                                     "\n"
                                     R"(]*|[^":;])*:)");
  llvm::SmallVector<StringRef> found;
  for (size_t from = 0; statement.match(StringRef(text).substr(from), &found);) {
    const size_t start = found[0].data() - text.data();
    from = start + found[0].size();
    for (size_t place = start; (place = text.find('%', place)) < from; place += 2)
      if (llvm::isAlpha(text[place + 1]) || text[place + 1] == '_') {
        text.insert(place, "%");
        ++from;
      }
  }
}

// Nor does it need a comma between operands.
void separateOperands(std::string &text) {
  static const llvm::Regex pair(R"(("[=+]?[hrlfdn]" ?\([^()]*\)) ("[=+]?[hrlfdn]" ?\())");
  while (pair.match(text))
    text = pair.sub(R"(\1,\2)", text);
}

// To nvcc `pair = {}` assigns a new value of the same type. Clang finds half2's operators
// ambiguous.
bool nameEmptyBraces(const ErrorLog &log, const clang::SourceManager &sources,
                     EditedFiles &edited) {
  static const llvm::Regex ambiguous("operator '=' is ambiguous .with operand types '([^']*)'");
  std::map<std::pair<clang::FileID, unsigned>, std::string, std::greater<>> lastFirst;
  for (const ErrorLog::Error &error : log.errors())
    if (llvm::SmallVector<StringRef> parts; ambiguous.match(error.message, &parts))
      lastFirst.emplace(sources.getDecomposedSpellingLoc(error.place), parts[1]);
  for (const auto &[place, type] : lastFirst)
    if (const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(place.first)) {
      std::string &text = edited
                              .try_emplace(canonicalPath(entry->getName().str()),
                                           sources.getBufferData(place.first))
                              .first->second;
      if (const size_t value = text.find_first_not_of("= ", place.second);
          StringRef(text).substr(value).starts_with("{}"))
        text.insert(value, type);
    }
  return !lastFirst.empty();
}

// nvcc trusts a cast to a wider type, as in *(float4 *)&tile[i]. Clang keeps the alignment that it
// knows of the operand, unless it cannot see through to it.
clang::Expr *opaquePointer(clang::Expr *pointer, const clang::ASTContext &context) {
  return unaryOperation(clang::UO_Plus, pointer, pointer->getType(), context);
}

bool raisesAlignment(clang::QualType from, clang::QualType to, const clang::ASTContext &context) {
  return hasLayout(to) &&
         (!hasLayout(from) || context.getTypeAlign(to) > context.getTypeAlign(from));
}

void trustCast(clang::ExplicitCastExpr &cast, const clang::ASTContext &context) {
  clang::Expr *operand = cast.getSubExpr();
  if (cast.getCastKind() == clang::CK_BitCast && cast.getType()->isPointerType() &&
      operand->getType()->isPointerType() &&
      raisesAlignment(operand->getType()->getPointeeType(), cast.getType()->getPointeeType(),
                      context)) {
    cast.setSubExpr(opaquePointer(operand, context));
  } else if (cast.getCastKind() == clang::CK_LValueBitCast && operand->isLValue() &&
             raisesAlignment(operand->getType(), cast.getType(), context)) {
    clang::Expr *address = clang::ImplicitCastExpr::Create(
        context, context.getPointerType(cast.getType()), clang::CK_BitCast,
        unaryOperation(clang::UO_AddrOf, operand, context.getPointerType(operand->getType()),
                       context),
        nullptr, clang::VK_PRValue, {});
    cast.setSubExpr(
        unaryOperation(clang::UO_Deref, opaquePointer(address, context), cast.getType(), context));
  }
}

void restoreShared(clang::VarDecl &variable) {
  if (const auto *mark = variable.getAttr<clang::AnnotateAttr>();
      mark == nullptr || mark->getAnnotation() != "shared")
    return;
  variable.dropAttr<clang::AnnotateAttr>();
  variable.addAttr(clang::CUDASharedAttr::CreateImplicit(variable.getASTContext()));
  variable.setStorageClass(clang::SC_Static);
  variable.setInit(nullptr);
}

} // namespace

void poseAsNvcc(clang::Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<NvccMacro>(preprocessor));
}

bool rewriteForClang(const ErrorLog &log, const clang::SourceManager &sources,
                     EditedFiles &edited) {
  bool isChanged = false;
  std::set<clang::FileID> joined;
  for (const ErrorLog::Error &error : log.errors()) {
    const auto [file, offset] = sources.getDecomposedSpellingLoc(error.place);
    const clang::OptionalFileEntryRef entry =
        file.isValid() ? sources.getFileEntryRefForID(file) : std::nullopt;
    const bool hasHostConstructor = error.id == clang::diag::err_ovl_no_viable_function_in_init;
    const bool isInitializer = error.id == clang::diag::err_shared_var_init || hasHostConstructor;
    if (!entry || (!isInitializer && !joined.insert(file).second))
      continue;
    const std::string path = canonicalPath(entry->getName().str());
    const std::string before =
        edited.contains(path) ? edited.at(path) : sources.getBufferData(file).str();
    std::string text = before;
    if (!isInitializer && !sources.isInSystemHeader(error.place)) {
      joinChevrons(text);
      escapeRegisters(text);
      separateOperands(text);
    }
    constexpr StringRef Shared = "__shared__";
    if (const size_t word = text.rfind(Shared, offset);
        isInitializer && word != std::string::npos && text.find(';', word) > offset &&
        text.find('=', word) > text.find(';', word))
      text.replace(word, Shared.size(), hasHostConstructor ? "__XSHARE__" : "__SHARED__");
    isChanged |= text != before;
    if (text != before)
      edited[path] = std::move(text);
  }
  return nameEmptyBraces(log, sources, edited) || isChanged;
}

bool missesReferences(const ErrorLog &log) {
  static const llvm::Regex missing("^(no template named|use of undeclared identifier|unknown type "
                                   "name) '(texture|surface|textureReference)'");
  return llvm::any_of(log.errors(),
                      [](const ErrorLog::Error &error) { return missing.match(error.message); });
}

void adjustToNvcc(clang::FunctionDecl &function) {
  forEachStatement(function.getBody(), [&](const clang::Stmt &statement) {
    auto &writable = const_cast<clang::Stmt &>(statement);
    if (auto *cast = llvm::dyn_cast<clang::ExplicitCastExpr>(&writable);
        cast != nullptr && !cast->isInstantiationDependent())
      trustCast(*cast, function.getASTContext());
    if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&writable))
      for (clang::Decl *declaration : declarations->decls())
        if (auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration))
          restoreShared(*variable);
  });
}

} // namespace warplint
