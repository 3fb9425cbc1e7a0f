#include "analyzer/device/ptx/Opcode.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint {

std::optional<PtxType> ptxTypeNamed(llvm::StringRef word) {
  using enum PtxType::Kind;
  if (const auto special =
          llvm::StringSwitch<std::optional<PtxType>>(word)
              .Case("pred", PtxType{Predicate, 1})
              .Cases({"e2m1x2"}, PtxType{Packed, 8})
              .Cases({"f16", "bf16", "e4m3x2", "e5m2x2", "e2m3x2", "e3m2x2", "ue8m0x2"},
                     PtxType{Packed, 16})
              .Cases({"f16x2", "bf16x2", "tf32", "s16x2", "u16x2"}, PtxType{Packed, 32})
              .Case("f32x2", PtxType{Packed, 64})
              .Case("f32", PtxType{Float, 32})
              .Case("f64", PtxType{Float, 64})
              .Case("b128", PtxType{Bits, 128})
              .Default(std::nullopt))
    return special;
  const auto bits = llvm::StringSwitch<unsigned>(word.substr(1))
                        .Case("8", 8)
                        .Case("16", 16)
                        .Case("32", 32)
                        .Case("64", 64)
                        .Default(0);
  if (bits == 0 || !llvm::StringRef("bsu").contains(word[0]))
    return std::nullopt;
  return PtxType{word[0] == 'b' ? Bits : word[0] == 's' ? Signed : Unsigned, bits};
}

PtxOpcode::PtxOpcode(llvm::StringRef text) : text(text) { text.split(words, '.'); }

bool PtxOpcode::has(llvm::StringRef word) const {
  return llvm::any_of(words, [&](llvm::StringRef own) {
    return own.consume_front(word) && (own.empty() || own.starts_with("::"));
  });
}

bool PtxOpcode::hasAny(std::initializer_list<llvm::StringRef> wanted) const {
  return llvm::any_of(wanted, [&](llvm::StringRef word) { return has(word); });
}

llvm::SmallVector<PtxType, 2> PtxOpcode::types() const {
  llvm::SmallVector<PtxType, 2> found;
  for (const llvm::StringRef word : llvm::drop_begin(words))
    if (const std::optional<PtxType> type = ptxTypeNamed(word))
      found.push_back(*type);
  return found;
}

PtxType PtxOpcode::lastType() const {
  const llvm::SmallVector<PtxType, 2> all = types();
  return all.empty() ? PtxType() : all.back();
}

unsigned PtxOpcode::vectorLength() const {
  return has("v8") ? 8 : has("v4") ? 4 : has("v2") ? 2 : 1;
}

} // namespace warplint
