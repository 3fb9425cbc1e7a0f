// The name of a PTX instruction, such as `ld.global.v2.f32`. An NVVM intrinsic has the same words,
// at times in another order.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace warplint {

struct PtxType {
  enum class Kind : uint8_t {
    Predicate,
    Bits,
    Signed,
    Unsigned,
    Float,
    Packed, // two values in one register, or a float of another format than IEEE's 32 or 64 bits
  };
  Kind kind = Kind::Bits;
  unsigned bits = 32;

  bool isSigned() const { return kind == Kind::Signed; }
  bool isFloat() const { return kind == Kind::Float; }
};

// Null unless the word names a type, as `u32` and `bf16x2` do.
std::optional<PtxType> ptxTypeNamed(llvm::StringRef word);

// It points into the text that it is made from.
struct PtxOpcode {
  explicit PtxOpcode(llvm::StringRef text);

  llvm::StringRef name() const { return words[0]; }
  // `shared` is also found in `shared::cta`.
  bool has(llvm::StringRef word) const;
  bool hasAny(std::initializer_list<llvm::StringRef> wanted) const;
  // In their order. A conversion names its result's first.
  llvm::SmallVector<PtxType, 2> types() const;
  PtxType lastType() const;
  unsigned vectorLength() const;
  unsigned accessBytes() const { return vectorLength() * lastType().bits / 8; }

  llvm::StringRef text;
  llvm::SmallVector<llvm::StringRef, 8> words;
};

} // namespace warplint
