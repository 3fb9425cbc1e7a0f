// The types of a tensor's elements, as users, PyTorch and DLPack name them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warplint {

// DLDataTypeCode in dlpack.h
enum class DlCode : uint8_t {
  Int = 0,
  UInt = 1,
  Float = 2,
  Bfloat = 4,
  Complex = 5,
  Bool = 6,
  E4m3 = 10,
  E5m2 = 12
};

struct ElementType {
  std::string_view name;      // as PyTorch's graphs print it
  std::string_view torchName; // torch.float32
  std::string_view cxxName;   // as it is demangled
  uint8_t scalarType;         // c10::ScalarType, whose numbers saved models depend on
  DlCode dlCode;
  int64_t bytes;
};

inline constexpr auto ElementTypes = std::to_array<ElementType>({
    {"f32", "float32", "float", 6, DlCode::Float, 4},
    {"f16", "float16", "c10::Half", 5, DlCode::Float, 2},
    {"bf16", "bfloat16", "c10::BFloat16", 15, DlCode::Bfloat, 2},
    {"f64", "float64", "double", 7, DlCode::Float, 8},
    {"f8e4m3fn", "float8_e4m3fn", "c10::Float8_e4m3fn", 24, DlCode::E4m3, 1},
    {"f8e5m2", "float8_e5m2", "c10::Float8_e5m2", 23, DlCode::E5m2, 1},
    {"i8", "int8", "signed char", 1, DlCode::Int, 1},
    {"i16", "int16", "short", 2, DlCode::Int, 2},
    {"i32", "int32", "int", 3, DlCode::Int, 4},
    {"i64", "int64", "long", 4, DlCode::Int, 8},
    {"u8", "uint8", "unsigned char", 0, DlCode::UInt, 1},
    {"u16", "uint16", "unsigned short", 27, DlCode::UInt, 2},
    {"u32", "uint32", "unsigned int", 28, DlCode::UInt, 4},
    {"u64", "uint64", "unsigned long", 29, DlCode::UInt, 8},
    {"b8", "bool", "bool", 11, DlCode::Bool, 1},
    {"c64", "complex64", "c10::complex<float>", 9, DlCode::Complex, 8},
    {"c128", "complex128", "c10::complex<double>", 10, DlCode::Complex, 16},
});

// By either name, with or without `torch.`. Null if there is none.
inline const ElementType *elementTypeNamed(std::string_view name) {
  constexpr std::string_view Module = "torch.";
  name.remove_prefix(name.starts_with(Module) ? Module.size() : 0);
  for (const ElementType &type : ElementTypes)
    if (name == type.name || name == type.torchName)
      return &type;
  return nullptr;
}

} // namespace warplint
