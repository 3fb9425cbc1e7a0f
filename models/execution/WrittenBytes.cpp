#include "models/execution/WrittenBytes.h"

#include <algorithm>

namespace warplint {

WrittenBytes::Page *WrittenBytes::find(uint64_t offset) {
  const uint64_t number = offset / PageBytes;
  auto &[latest, page] = recent[number % recent.size()];
  if (page != nullptr && latest == number)
    return page;
  const auto found = pages.find(number);
  if (found == pages.end())
    return nullptr;
  latest = number;
  return page = &found->second;
}

WrittenBytes::Word WrittenBytes::read(uint64_t offset, unsigned bytes) {
  const Page *page = find(offset);
  if (page == nullptr)
    return {.unwritten = static_cast<uint8_t>(lowBits(~0U, bytes))};
  const uint64_t first = offset % PageBytes;
  Word word{.state = page->states[first]};
  for (unsigned byte = 0; byte < bytes; ++byte) {
    const ByteState state = page->states[first + byte];
    word.bits |= uint64_t{page->bytes[first + byte]} << 8 * byte;
    word.unwritten |= (state == ByteState::Unwritten ? 1 : 0) << byte;
    word.isUnknown |= state == ByteState::Unknown;
  }
  return word;
}

void WrittenBytes::write(uint64_t offset, unsigned bytes, uint64_t bits, ByteState state) {
  Page *page = find(offset);
  if (page == nullptr) {
    page = &pages[offset / PageBytes];
    offsets.push_back(offset - offset % PageBytes);
  }
  for (unsigned byte = 0; byte < bytes; ++byte) {
    page->bytes[offset % PageBytes + byte] = bits >> 8 * byte;
    page->states[offset % PageBytes + byte] = state;
  }
}

void WrittenBytes::clear() {
  if (pages.empty())
    return;
  pages = {};
  offsets.clear();
  recent = {};
}

std::vector<std::pair<uint64_t, uint64_t>> WrittenBytes::stretches() {
  std::ranges::sort(offsets);
  std::vector<std::pair<uint64_t, uint64_t>> all;
  for (const uint64_t start : offsets) {
    const Page &page = *find(start);
    for (uint64_t offset = start; offset < start + PageBytes; ++offset)
      if (page.states[offset - start] != ByteState::Unwritten)
        (!all.empty() && all.back().second == offset ? all.back() : all.emplace_back(offset, 0))
            .second = offset + 1;
  }
  return all;
}

} // namespace warplint
