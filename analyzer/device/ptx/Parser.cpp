// Modules, functions, declarations and statements.
#include "analyzer/device/ptx/Tokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <bit>

namespace warplint {
namespace {

using llvm::StringRef;
using Storage = PtxVariable::Storage;

constexpr unsigned DeepestScope = 256;
constexpr uint64_t MostElements = uint64_t{1} << 40;
constexpr uint64_t LargestAlignment = 1 << 24;

std::optional<Storage> storageNamed(StringRef directive) {
  return llvm::StringSwitch<std::optional<Storage>>(directive.split("::").first)
      .Case(".reg", Storage::Register)
      .Case(".param", Storage::Parameter)
      .Case(".local", Storage::Local)
      .Case(".shared", Storage::Shared)
      .Case(".const", Storage::Constant)
      .Cases({".global", ".tex"}, Storage::Global)
      .Default(std::nullopt);
}

class Parser {
public:
  explicit Parser(StringRef text) : tokens(text) {}

  PtxModule module() {
    PtxModule whole;
    if (tokens.peek() != ".version")
      tokens.failExpecting("'.version', with which a module of PTX begins");
    while (!tokens.isAtEnd())
      addTo(whole);
    if (whole.target.empty())
      tokens.fail("the module has no '.target'");
    return whole;
  }

  // Up to the brace that closes a function's body, or to the end of an asm statement.
  std::vector<PtxStatement> statements(bool isBody) {
    std::vector<PtxStatement> all;
    for (int depth = 0; !tokens.isAtEnd() && (!isBody || depth != 0 || tokens.peek() != "}");) {
      depth += tokens.peek() == "{" ? 1 : tokens.peek() == "}" ? -1 : 0;
      if (std::cmp_greater(depth, DeepestScope))
        tokens.fail("its braces are nested too deeply");
      addStatement(all);
    }
    return all;
  }

  PtxTokens tokens;

private:
  void addTo(PtxModule &whole) {
    skipLinkage();
    if (tokens.takes(".version")) {
      parseExpression(tokens);
    } else if (tokens.takes(".target")) {
      do
        if (const StringRef name = tokens.takeName();
            name.starts_with("sm_") || name.starts_with("compute_"))
          whole.target = name;
      while (tokens.takes(","));
    } else if (tokens.takes(".address_size")) {
      if (tokens.peek() != "64")
        tokens.fail("only PTX with addresses of 64 bits can be read");
      tokens.take();
    } else if (tokens.takes(".file")) {
      addFile(whole);
    } else if (tokens.takes(".section")) {
      addSection(whole);
    } else if (tokens.takes(".pragma") || tokens.takes(".alias")) {
      skipPast(";");
    } else if (tokens.peek() == ".entry" || tokens.peek() == ".func") {
      PtxFunction read = function();
      if (PtxFunction &known = whole.functions[read.name]; !known.body)
        known = std::move(read);
    } else if (storageNamed(tokens.peek())) {
      for (PtxVariable &variable : declaration())
        whole.variables[variable.name] = std::move(variable);
    } else {
      tokens.failExpecting("a function, a variable or a directive");
    }
  }

  void skipLinkage() {
    while (llvm::is_contained({".visible", ".extern", ".weak", ".common"}, tokens.peek()))
      tokens.take();
  }

  void skipPast(StringRef end) {
    while (!tokens.isAtEnd() && tokens.peek() != end)
      tokens.take();
    tokens.expect(end);
  }

  // .file 1 "name", with a time and a size or with the folder as a string of its own
  void addFile(PtxModule &whole) {
    std::string &path = whole.files[tokens.takeInteger()];
    path = tokens.takeString();
    if (tokens.peek().starts_with("\"")) {
      const std::string name = tokens.takeString();
      path = name.starts_with('/') ? name : path + "/" + name;
    }
    while (tokens.takes(","))
      tokens.takeInteger();
  }

  // Of the debugger's sections, only the names of inlined functions are of use.
  void addSection(PtxModule &whole) {
    if (tokens.take() != ".debug_str")
      return skipPast("}");
    tokens.expect("{");
    for (std::string *text = nullptr; !tokens.isAtEnd() && tokens.peek() != "}";)
      if (tokens.isAtName())
        text = &whole.debugStrings[tokens.take()];
      else if (text == nullptr || !tokens.isAtNumber())
        tokens.take();
      else if (const uint64_t letter = tokens.takeInteger(); letter != 0)
        *text += static_cast<char>(letter);
      else
        text = nullptr;
    tokens.expect("}");
  }

  PtxFunction function() {
    PtxFunction read{.line = tokens.line()};
    read.isKernel = tokens.take() == ".entry";
    if (tokens.takes(".attribute"))
      skipAttribute();
    read.results = parameterList();
    read.name = tokens.takeName();
    read.parameters = parameterList();
    while (tokens.isAtDirective())
      addDirective(read);
    if (tokens.takes(";"))
      return read;
    tokens.expect("{");
    read.body = statements(/*isBody=*/true);
    tokens.expect("}");
    return read;
  }

  void addDirective(PtxFunction &read) {
    if (tokens.takes(".pragma"))
      return skipPast(";");
    std::vector<uint64_t> &numbers = read.directives[tokens.take()];
    if (tokens.isAtNumber())
      do
        numbers.push_back(tokens.takeInteger());
      while (tokens.takes(","));
  }

  std::vector<PtxVariable> parameterList() {
    std::vector<PtxVariable> parameters;
    if (!tokens.takes("(") || tokens.takes(")"))
      return parameters;
    do
      parameters.push_back(named(variableHead()));
    while (tokens.takes(","));
    tokens.expect(")");
    return parameters;
  }

  // As in `.attribute(.unified(1, 2))`.
  void skipAttribute() {
    tokens.expect("(");
    for (int depth = 1; depth > 0 && !tokens.isAtEnd(); tokens.take())
      depth += tokens.peek() == "(" ? 1 : tokens.peek() == ")" ? -1 : 0;
  }

  // All before the name: `.param .u64 .ptr .global .align 16`.
  PtxVariable variableHead() {
    const std::optional<Storage> storage = storageNamed(tokens.peek());
    if (!storage)
      tokens.failExpecting("a state space, such as '.param'");
    PtxVariable head{.storage = storage.value_or(Storage::Register), .line = tokens.line()};
    for (tokens.take(); tokens.isAtDirective();) {
      const StringRef word = tokens.take().drop_front();
      if (word == "align") {
        const uint64_t alignment = tokens.takeInteger();
        if (!std::has_single_bit(alignment) || alignment > LargestAlignment)
          tokens.fail("an alignment must be a power of two");
        // That of a pointer is of what it points to.
        head.alignment = head.isPointer ? head.alignment : alignment;
      } else if (word == "attribute") {
        skipAttribute();
      } else if (word == "texref" || word == "surfref" || word == "samplerref") {
        head.type.bits = 64;
      } else {
        head.isPointer |= word == "ptr";
        head.vectorLength = std::max(head.vectorLength, PtxOpcode(word).vectorLength());
        head.type = ptxTypeNamed(word).value_or(head.type);
      }
    }
    return head;
  }

  PtxVariable named(PtxVariable variable) {
    variable.name = tokens.takeName();
    if (tokens.takes("<")) {
      variable.numbered = tokens.takeInteger();
      tokens.expect(">");
    }
    while (tokens.takes("[")) {
      const uint64_t extent = tokens.peek() == "]" ? 0 : parseExpression(tokens).bits;
      variable.elements = llvm::SaturatingMultiply(variable.elements.value_or(1), extent);
      if (variable.elements > MostElements)
        tokens.fail("'" + variable.name.str() + "' is larger than any GPU's memory");
      tokens.expect("]");
    }
    return variable;
  }

  std::vector<PtxVariable> declaration() {
    const PtxVariable head = variableHead();
    std::vector<PtxVariable> variables;
    do {
      variables.push_back(named(head));
      if (tokens.takes("="))
        readInitializer(variables.back());
    } while (tokens.takes(","));
    tokens.expect(";");
    return variables;
  }

  // A list within a list may leave its last elements out, so those give no bytes either.
  void readInitializer(PtxVariable &variable) {
    std::string bytes;
    uint64_t count = 0;
    bool isPlain = true;
    int depth = 0;
    do {
      for (; tokens.takes("{"); ++depth)
        isPlain &= depth == 0;
      const PtxOperand value = parseExpression(tokens);
      // generic(table)+4, a byte of an address as in 0xFF(table), or a sampler's field
      isPlain &= value.name.empty() && tokens.peek() != "(";
      while (!tokens.isAtEnd() && !llvm::is_contained({",", "}", ";"}, tokens.peek()))
        tokens.take();
      for (unsigned shift = 0; shift < std::min(64U, variable.type.bits); shift += 8)
        bytes += static_cast<char>(bitsAs(variable.type, value) >> shift);
      ++count;
      while (depth > 0 && tokens.takes("}"))
        --depth;
    } while (depth > 0 && tokens.takes(","));
    if (variable.elements == 0)
      variable.elements = count;
    if (isPlain)
      variable.initializer = std::move(bytes);
  }

  PtxPlace place() { return {tokens.takeInteger(), tokens.takeInteger(), tokens.takeInteger()}; }

  // .loc 2 152 3, function_name $L__info_string1, inlined_at 1 14 1
  PtxLoc loc() {
    PtxLoc read{place()};
    while (tokens.takes(","))
      if (tokens.takeName() == "inlined_at")
        read.inlinedAt = place();
      else
        read.function = parseExpression(tokens).name;
    return read;
  }

  PtxLabel label(StringRef name) {
    PtxLabel read{name};
    if (tokens.takes(".branchtargets"))
      read.targets = operandsOfStatement();
    else if (tokens.takes(".callprototype") || tokens.takes(".calltargets"))
      skipPast(";");
    return read;
  }

  std::vector<PtxOperand> operandsOfStatement() {
    std::vector<PtxOperand> operands;
    if (tokens.peek() != ";")
      do
        operands.push_back(parseOperand(tokens));
      while (tokens.takes(","));
    tokens.expect(";");
    return operands;
  }

  void addStatement(std::vector<PtxStatement> &all) {
    const unsigned line = tokens.line();
    skipLinkage();
    if (tokens.peek() == "{" || tokens.peek() == "}") {
      all.push_back({line, tokens.take() == "{" ? PtxMark::OpenScope : PtxMark::CloseScope});
    } else if (tokens.takes(".loc")) {
      all.push_back({line, loc()});
    } else if (tokens.takes(".pragma")) {
      if (tokens.takeString() == "nounroll")
        all.push_back({line, PtxMark::NoUnroll});
      skipPast(";");
    } else if (storageNamed(tokens.peek())) {
      for (PtxVariable &variable : declaration())
        all.push_back({line, std::move(variable)});
    } else if (!tokens.takes(";")) {
      addInstructionOrLabel(all.emplace_back(line));
    }
  }

  void addInstructionOrLabel(PtxStatement &statement) {
    PtxInstruction instruction;
    if (tokens.takes("@"))
      instruction.predicate = {.kind = PtxOperand::Kind::Name,
                               .isNegated = tokens.takes("!"),
                               .name = tokens.takeName()};
    if (!tokens.isAtName() || tokens.peek().starts_with("%"))
      tokens.failExpecting("an instruction");
    const StringRef name = tokens.take();
    if (!instruction.predicate && tokens.takes(":")) {
      statement.what = label(name);
      return;
    }
    instruction.opcode = name;
    while (tokens.peek().starts_with("."))
      instruction.opcode += tokens.take();
    instruction.operands = operandsOfStatement();
    statement.what = std::move(instruction);
  }
};

} // namespace

std::vector<const PtxFunction *> PtxModule::kernels() const {
  std::vector<const PtxFunction *> found;
  for (const auto &entry : functions)
    if (entry.second.isKernel && entry.second.body)
      found.push_back(&entry.second);
  std::ranges::sort(found, {}, [](const PtxFunction *kernel) { return kernel->name.begin(); });
  return found;
}

std::variant<PtxModule, PtxError> parsePtxModule(StringRef text) {
  Parser parser(text);
  PtxModule module = parser.module();
  if (parser.tokens.error)
    return *parser.tokens.error;
  return module;
}

std::variant<std::vector<PtxStatement>, PtxError> parsePtxStatements(StringRef text) {
  Parser parser(text);
  std::vector<PtxStatement> statements = parser.statements(/*isBody=*/false);
  if (parser.tokens.error)
    return *parser.tokens.error;
  return statements;
}

} // namespace warplint
