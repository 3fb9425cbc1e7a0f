// PTX as it is written, after chapters 4 to 7 and 11 of the PTX ISA 9.0. Names point into the text.
#pragma once

#include "analyzer/device/ptx/Opcode.h"

#include <llvm/ADT/StringMap.h>

#include <array>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace warplint {

struct PtxOperand {
  enum class Kind : uint8_t {
    Name,    // %r1, tile+16, !%p
    Integer, // with its constant expression worked out
    Single,  // 0f3F800000
    Double,  // 0d3FF0000000000000, or 1.0
    Address, // [%rd1+8], [texture, {%f1, %f2}]
    Group,   // {%r1, %r2}, (param0, param1), %r1|%p1
  };
  Kind kind = Kind::Integer;
  bool isNegated = false;
  uint64_t bits = 0; // of a number, or of the offset from a name
  llvm::StringRef name = {};
  std::vector<PtxOperand> parts = {};
};

struct PtxInstruction {
  std::string opcode = {};
  std::optional<PtxOperand> predicate = {};
  std::vector<PtxOperand> operands = {};
};

struct PtxVariable {
  enum class Storage : uint8_t { Register, Parameter, Local, Shared, Constant, Global };
  Storage storage = Storage::Register;
  llvm::StringRef name = {};
  PtxType type = {};
  unsigned vectorLength = 1;
  uint64_t alignment = 0;                // 0 for that of its type
  uint64_t numbered = 0;                 // %r<8> declares %r0 to %r7
  std::optional<uint64_t> elements = {}; // of an array; 0 if the launch or another module says
  bool isPointer = false;
  std::optional<std::string> initializer = {}; // its first bytes, unless it has addresses in it
  unsigned line = 0;

  uint64_t bytes() const { return elements.value_or(1) * vectorLength * ((type.bits + 7) / 8); }
};

// The number of a `.file`, a line and a column.
using PtxPlace = std::array<uint64_t, 3>;

struct PtxLoc {
  PtxPlace place = {};
  std::optional<PtxPlace> inlinedAt = {};
  llvm::StringRef function = {}; // the label of its name, if it is inlined
};

struct PtxLabel {
  llvm::StringRef name;
  std::vector<PtxOperand> targets = {}; // if it names a list of them, for brx.idx
};

enum class PtxMark : uint8_t { OpenScope, CloseScope, NoUnroll };

struct PtxStatement {
  unsigned line = 0;
  std::variant<PtxInstruction, PtxVariable, PtxLoc, PtxLabel, PtxMark> what = {};
};

struct PtxFunction {
  llvm::StringRef name = {};
  unsigned line = 0;
  bool isKernel = false;
  std::vector<PtxVariable> results = {};
  std::vector<PtxVariable> parameters = {};
  std::map<llvm::StringRef, std::vector<uint64_t>> directives = {}; // .maxntid 256, 1, 1
  std::optional<std::vector<PtxStatement>> body = {};
};

struct PtxModule {
  llvm::StringRef target = {}; // sm_90a
  std::map<uint64_t, std::string> files = {};
  llvm::StringMap<std::string> debugStrings = {}; // by their labels
  llvm::StringMap<PtxVariable> variables = {};
  llvm::StringMap<PtxFunction> functions = {};

  // In the order of the text.
  std::vector<const PtxFunction *> kernels() const;
};

struct PtxError {
  unsigned line = 0;
  std::string message;
};

// The parser stops at the first error.
std::variant<PtxModule, PtxError> parsePtxModule(llvm::StringRef text);
// Those of an asm statement, whose braces need not pair up.
std::variant<std::vector<PtxStatement>, PtxError> parsePtxStatements(llvm::StringRef text);

} // namespace warplint
