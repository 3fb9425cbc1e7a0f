// What host code says of a texture and of a tensor map. Each step has its own kind of address and
// of number: expressions in the host's code, text in a workload file, and numbers in a launch.
//
// They hold no pointer, so that a recorded program can hand their bytes over.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace warplint {

enum class TextureLayout : uint8_t { Linear, Pitched, Array };

// How a fetch turns a texel's bytes into values.
struct TexelFormat {
  uint64_t channelBits = 0; // 0 if the values cannot be told, as those of a filter
  bool isSigned = false;
  bool givesFractions = false; // of the largest integer
  bool clamps = false;         // coordinates beyond its edges
  uint64_t linearTexels = 0;   // past so many, linear memory gives zeros
};

// Of a surface too.
template <class Address, class Number = uint64_t> struct TextureOf {
  TextureLayout layout = TextureLayout::Linear;
  Address start = {};
  Number texelBytes = {};
  std::array<Number, 3> size = {}; // in texels; 0 or 1 along an axis that it lacks
  Number pitchBytes = {};
  bool isFiltered = false;
  bool isNormalized = false;
  TexelFormat format = {};

  auto converted(auto &&address, auto &&number) const {
    return TextureOf<decltype(address(start)), decltype(number(texelBytes))>{
        layout,
        address(start),
        number(texelBytes),
        {number(size[0]), number(size[1]), number(size[2])},
        number(pitchBytes),
        isFiltered,
        isNormalized,
        format};
  }
};

// What cuTensorMapEncodeTiled was told.
template <class Address, class Number = uint64_t> struct TensorMapOf {
  static constexpr size_t MostAxes = 5;
  struct Axis {
    Number size = {};
    Number strideBytes = {}; // of the first, the size of an element
    Number box = {};
    Number step = {}; // within the box
    friend bool operator==(const Axis &, const Axis &) = default;
  };
  Address start = {};
  size_t rank = 0; // 0 if it cannot be described
  std::array<Axis, MostAxes> allAxes = {};
  bool fetchesLines = false; // by its L2 promotion
  bool isAssumed = false;    // some of its numbers are of our choosing

  std::span<const Axis> axes() const { return std::span(allAxes).first(rank); }
  auto converted(auto &&address, auto &&number) const {
    TensorMapOf<decltype(address(start)), decltype(number(allAxes[0].size))> map{
        address(start), rank, {}, fetchesLines, isAssumed};
    for (size_t axis = 0; axis < rank; ++axis) {
      const auto &[size, strideBytes, box, step] = allAxes[axis];
      map.allAxes[axis] = {number(size), number(strideBytes), number(box), number(step)};
    }
    return map;
  }
  friend bool operator==(const TensorMapOf &, const TensorMapOf &) = default;
};

// In the order of CUtensorMapDataType. The packed types that follow are not modelled.
inline constexpr std::array<uint64_t, 13> TensorElementBytes = {1, 2, 4, 4, 8, 8, 2,
                                                                4, 8, 2, 4, 4, 4};
inline constexpr unsigned PromotionToLines = 2; // as in CUtensorMapL2promotion
inline constexpr size_t TensorMapBytes = 128;

} // namespace warplint
