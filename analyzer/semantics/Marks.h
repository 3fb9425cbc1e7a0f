// Kinds of metadata, by which device IR keeps what its symbols and address spaces do not tell.
#pragma once

namespace warplint {

// On a variable: its name in the source, and that it is declared __constant__.
inline constexpr const char *SourceNameMark = "warplint.name";
inline constexpr const char *ConstantMark = "warplint.constant";
inline constexpr const char *InitializedMark =
    "warplint.initialized";                                  // by the source, even if to zeros
inline constexpr const char *ExternMark = "warplint.extern"; // some declaration says so
// On a local array: that it is the copy of a kernel's parameter.
inline constexpr const char *ParameterCopyMark = "warplint.parameter";

} // namespace warplint
