// Reads an ELF file, such as a cubin. NVIDIA documents neither a cubin's attributes nor its
// instructions; the layouts are those that cuobjdump and nvdisasm show.
//
// It needs no library, as it also goes into a recorded program.
#pragma once

#include "analyzer/support/cubin/PlainBytes.h"

#include <elf.h>

#include <array>
#include <map>
#include <optional>
#include <string>

namespace warplint {

class Elf {
public:
  explicit Elf(std::string_view bytes) : bytes(bytes), header(readAt<Elf64_Ehdr>(bytes, 0)) {}

  // What does not fit the file's header is in that of section 0.
  size_t sectionCount() const {
    const size_t count =
        header.e_shnum != 0 || header.e_shoff == 0 ? header.e_shnum : sectionAt(0).sh_size;
    return std::min(count, bytes.size() / sizeof(Elf64_Shdr));
  }
  Elf64_Shdr sectionAt(size_t index) const {
    return readAt<Elf64_Shdr>(bytes, header.e_shoff + index * header.e_shentsize);
  }
  std::string_view nameOf(const Elf64_Shdr &section) const {
    const size_t names = header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : sectionAt(0).sh_link;
    return stringAt(contentsOf(sectionAt(names)), section.sh_name);
  }
  std::optional<Elf64_Shdr> section(std::string_view name) const {
    for (size_t index = 0; index < sectionCount(); ++index)
      if (const Elf64_Shdr entry = sectionAt(index); nameOf(entry) == name)
        return entry;
    return std::nullopt;
  }
  std::string_view contentsOf(const Elf64_Shdr &section) const {
    return section.sh_type == SHT_NOBITS
               ? ""
               : from(bytes, section.sh_offset).substr(0, section.sh_size);
  }
  std::string_view contentsOf(std::string_view name) const {
    return contentsOf(section(name).value_or(Elf64_Shdr()));
  }
  // With its index.
  std::optional<std::pair<Elf64_Sym, uint32_t>> symbol(std::string_view name) const {
    const std::string_view table = contentsOf(".symtab");
    const std::string_view names = contentsOf(".strtab");
    for (uint32_t index = 0; index < table.size() / sizeof(Elf64_Sym); ++index)
      if (const auto entry = readAt<Elf64_Sym>(table, index * sizeof(Elf64_Sym));
          stringAt(names, entry.st_name) == name)
        return std::pair(entry, index);
    return std::nullopt;
  }

  static std::string_view stringAt(std::string_view table, size_t offset) {
    return from(table, offset).substr(0, from(table, offset).find('\0'));
  }

private:
  std::string_view bytes;
  Elf64_Ehdr header;
};

// In `.nv.info`: the index of a function's symbol, and a number.
inline constexpr uint8_t RegisterCount = 0x2f;

// An attribute is a format, an id and 16 bits, which in the longest format count further bytes.
// These are those further bytes, by id.
inline std::multimap<uint8_t, std::string_view> attributesIn(std::string_view rest) {
  constexpr uint8_t Sized = 4;
  std::multimap<uint8_t, std::string_view> attributes;
  while (rest.size() >= 4) {
    const size_t bytes = readAt<uint8_t>(rest, 0) == Sized ? readAt<uint16_t>(rest, 2) : 0;
    attributes.emplace(readAt<uint8_t>(rest, 1), from(rest, 4).substr(0, bytes));
    rest = from(rest, 4 + bytes);
  }
  return attributes;
}

// From Volta on it has 128 bits. The lowest 9 are its operation, and the next 3 say which of its
// operands is no register.
class MachineInstruction {
public:
  static constexpr size_t Bytes = 16;

  explicit MachineInstruction(std::string_view bytes)
      : words(readAt<std::array<uint64_t, 2>>(bytes, 0)) {}

  // Within one half.
  uint32_t field(unsigned first, unsigned bits) const {
    return words[first / 64] >> first % 64 & ((uint64_t{1} << bits) - 1);
  }
  // Of a load or a store.
  uint32_t movedBytes() const {
    constexpr std::array<uint32_t, 8> Sizes = {1, 1, 2, 2, 4, 8, 16, 0};
    return Sizes[field(73, 3)];
  }

private:
  std::array<uint64_t, 2> words;
};

} // namespace warplint
