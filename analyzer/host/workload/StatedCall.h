// A call of a host function as the user states it. docs/pytorch.md gives the grammar.
//
//   rms_norm(input=bf16[4096,8192], weight=bf16[8192], eps=1e-6)
#pragma once

#include "analyzer/host/workload/ElementTypes.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace warplint {

inline constexpr int64_t MostTensorAxes = 8;

struct StatedTensor {
  size_t type = 0; // into ElementTypes
  std::vector<int64_t> sizes = {};
  std::vector<int64_t> strides = {}; // in elements
  bool isOnDevice = true;
};

struct StatedValue {
  enum class Kind : uint8_t { None, Integer, Real, Word, Text, Tensor, List };

  Kind kind = Kind::None;
  std::string name = {}; // before its `=`, if it has one
  std::string text = {}; // as it is written, without quotes
  int64_t integer = 0;
  double real = 0; // of an integer too
  StatedTensor tensor = {};
  std::vector<StatedValue> items = {};
};

struct StatedCall {
  std::string function;
  std::vector<StatedValue> arguments = {};
  // It is meant for a whole project, so the files at hand may lack its function or its kernels.
  bool mayBeElsewhere = false;
};

// The errors say what is wrong, and do not repeat the text.
llvm::Expected<StatedCall> parseCall(llvm::StringRef text);
llvm::Expected<StatedValue> parseStatedValue(llvm::StringRef text);

} // namespace warplint
