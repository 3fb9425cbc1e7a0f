// The bytes of one piece of memory that a launch has written, in small pages.
#pragma once

#include "models/expr/Op.h"

#include <unordered_map>
#include <vector>

namespace warplint {

// The kinds of known bytes tell a comparison how to read them.
enum class ByteState : uint8_t { Unwritten, Unknown, Integer, Float, Double };

class WrittenBytes {
public:
  static constexpr uint64_t PageBytes = 256;
  struct Word {
    uint64_t bits = 0;
    uint8_t unwritten = 0; // a bit for each byte
    bool isUnknown = false;
    ByteState state = ByteState::Unwritten; // of its first byte
  };

  // A word is aligned to its size, of at most 8 bytes.
  Word read(uint64_t offset, unsigned bytes);
  void write(uint64_t offset, unsigned bytes, uint64_t bits, ByteState state);
  void clear();

  size_t pageCount() const { return offsets.size(); }
  // The stretches that are written, in ascending order, each with its start and its end.
  std::vector<std::pair<uint64_t, uint64_t>> stretches();

private:
  struct Page {
    std::array<uint8_t, PageBytes> bytes;
    std::array<ByteState, PageBytes> states;
  };

  Page *find(uint64_t offset);

  std::unordered_map<uint64_t, Page> pages;
  std::vector<uint64_t> offsets; // of the pages
  // The latest ones that were asked for, by their numbers' low bits.
  std::array<std::pair<uint64_t, Page *>, 512> recent = {};
};

} // namespace warplint
