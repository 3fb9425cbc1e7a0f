// A fat binary is a list of images, each a cubin or PTX, and possibly compressed. NVIDIA does not
// document the container; its layout is the one that cuobjdump shows.
#pragma once

#include "analyzer/support/cubin/PlainBytes.h"

#include <lz4.h>
#include <zstd.h>

#include <array>
#include <string>
#include <tuple>
#include <vector>

namespace warplint {

struct BinaryHeader {
  static constexpr uint32_t Magic = 0xba55ed50;
  uint32_t magic;
  uint16_t version;
  uint16_t headerBytes;
  uint64_t bytes;
};

struct ImageHeader {
  static constexpr uint16_t Ptx = 1;
  static constexpr uint16_t Cubin = 2;
  static constexpr uint64_t Lz4 = 0x2000;
  static constexpr uint64_t Zstd = 0x8000;
  uint16_t kind;
  uint16_t version;
  uint32_t headerBytes;
  uint64_t bytes;
  uint32_t compressedBytes;
  std::array<uint32_t, 2> versions;
  uint32_t architecture;
  std::array<uint32_t, 2> name;
  uint64_t flags;
  uint64_t unused;
  uint64_t expandedBytes;
};

struct CodeImage {
  ImageHeader header;
  std::string_view stored;

  bool isCubin() const { return header.kind == ImageHeader::Cubin; }
  bool runsOn(unsigned computeCapability) const {
    return header.architecture <= computeCapability &&
           (!isCubin() || header.architecture / 10 == computeCapability / 10);
  }
  std::string contents() const {
    if ((header.flags & (ImageHeader::Lz4 | ImageHeader::Zstd)) == 0)
      return std::string(stored);
    const std::string_view frame = stored.substr(0, header.compressedBytes);
    constexpr uint64_t MostBytes = 1 << 30;
    std::string whole(std::min(header.expandedBytes, MostBytes), 0);
    const bool succeeds =
        (header.flags & ImageHeader::Zstd) != 0
            ? ZSTD_isError(
                  ZSTD_decompress(whole.data(), whole.size(), frame.data(), frame.size())) == 0
            : LZ4_decompress_safe(frame.data(), whole.data(), static_cast<int>(frame.size()),
                                  static_cast<int>(whole.size())) >= 0;
    return succeeds ? whole : "";
  }
};

// Of the fat binary that the bytes begin with. The one that the GPU would load comes first.
inline std::vector<CodeImage> imagesIn(std::string_view binary, unsigned computeCapability) {
  const auto header = readAt<BinaryHeader>(binary, 0);
  std::vector<CodeImage> images;
  if (header.magic != BinaryHeader::Magic)
    return images;
  for (std::string_view rest = from(binary, header.headerBytes).substr(0, header.bytes);
       !rest.empty();) {
    const auto image = readAt<ImageHeader>(rest, 0);
    if (image.kind == ImageHeader::Cubin || image.kind == ImageHeader::Ptx)
      images.push_back({image, from(rest, image.headerBytes).substr(0, image.bytes)});
    rest = from(rest, std::max<uint64_t>(1, image.headerBytes + image.bytes));
  }
  std::ranges::sort(images, std::greater(), [&](const CodeImage &image) {
    return std::tuple(image.runsOn(computeCapability), image.isCubin(), image.header.architecture);
  });
  return images;
}

} // namespace warplint
