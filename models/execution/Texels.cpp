// Executor: the values that a texture gives, by the rules of the programming guide's appendix on
// texture fetching.
#include "models/execution/Executor.h"

#include <bit>

namespace warplint {
namespace {

// The texel along one axis. Null beyond an edge that is not clamped.
std::optional<uint64_t> placeAlong(unsigned axis, const Texture &texture, const CodeStep &step,
                                   uint64_t coordinate) {
  const auto size = static_cast<double>(texture.size[axis]);
  const double place = step.op == Op::Floor
                           ? std::floor(decodeFloat(coordinate) * (texture.isNormalized ? size : 1))
                           : static_cast<int32_t>(coordinate);
  if (std::isnan(place) || (!texture.format.clamps && (place < 0 || place >= size)))
    return std::nullopt;
  return static_cast<uint64_t>(std::clamp(place, 0.0, size - 1));
}

std::optional<uint64_t> offsetOfTexel(const Texture &texture, const CodeStep &step, uint64_t x,
                                      uint64_t y) {
  if (texture.layout == TextureLayout::Linear)
    return step.op != Op::Floor ? std::optional(x * texture.texelBytes) : std::nullopt;
  const std::optional<uint64_t> column = placeAlong(0, texture, step, x);
  const std::optional<uint64_t> row = placeAlong(1, texture, step, y);
  // The contents of an array are kept in rows, however the GPU stores them.
  const uint64_t pitch = texture.layout == TextureLayout::Pitched
                             ? texture.pitchBytes
                             : texture.size[0] * texture.texelBytes;
  return column && row ? std::optional(*row * pitch + *column * texture.texelBytes) : std::nullopt;
}

uint64_t bitsOfChannel(const TexelFormat &format, uint64_t stored) {
  const uint64_t sign = format.isSigned ? uint64_t{1} << (format.channelBits - 1) : 0;
  const auto number = static_cast<int64_t>((stored ^ sign) - sign);
  if (!format.givesFractions)
    return static_cast<uint32_t>(number);
  const uint64_t largest = (uint64_t{1} << format.channelBits) - 1 - sign;
  return std::bit_cast<uint32_t>(
      std::max(-1.0F, static_cast<float>(number) / static_cast<float>(largest)));
}

} // namespace

void Executor::fetch(Warp &warp, const CodeStep &step, Lanes &result) {
  const Lanes &handle = warp.registers[step.operands[0]];
  const Lanes &x = warp.registers[step.operands[1]];
  const Lanes &y = warp.registers[step.operands[2]];
  const LaneMask known = warp.active & ~(handle.unknown | x.unknown | y.unknown);
  result.unknown = AllLanes;
  for (const auto &[allocation, texture] : launch.textures) {
    const TexelFormat &format = texture.format;
    const uint64_t channelBytes = format.channelBits / 8;
    const LaneMask lanes = known & handle.whereEqual(memory.startOf(allocation));
    if (lanes == 0 || channelBytes == 0 || step.number * channelBytes >= texture.texelBytes)
      continue;
    const uint64_t start = memory.startOf(texture.start.allocation) + texture.start.offset +
                           step.number * channelBytes;
    Lanes address;
    LaneMask pastTheEnd = 0;
    forEachBit(lanes, [&](unsigned lane) {
      const std::optional<uint64_t> offset = offsetOfTexel(texture, step, x.at(lane), y.at(lane));
      address.toWrite()[lane] = start + offset.value_or(0);
      if (!offset)
        address.unknown |= 1U << lane;
      else if (texture.layout == TextureLayout::Linear && x.at(lane) >= format.linearTexels)
        pastTheEnd |= 1U << lane;
    });
    Lanes stored;
    memory.load(address, lanes & ~pastTheEnd, warp.number,
                {static_cast<uint8_t>(format.channelBits)}, stored);
    result.unknown &= ~lanes | stored.unknown;
    forEachBit(lanes, [&](unsigned lane) {
      result.toWrite()[lane] =
          (pastTheEnd >> lane & 1) != 0 ? 0 : bitsOfChannel(format, stored.at(lane));
    });
  }
}

} // namespace warplint
