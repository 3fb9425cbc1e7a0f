// Reading a binary whose sizes we do not trust.
#pragma once

#include <algorithm>
#include <string_view>

namespace warplint {

inline std::string_view from(std::string_view bytes, size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

// Zeros past the end.
template <class Plain> Plain readAt(std::string_view bytes, size_t offset) {
  Plain value = {};
  from(bytes, offset).copy(reinterpret_cast<char *>(&value), sizeof(value));
  return value;
}

} // namespace warplint
