// What a stated call needs to know of a host function, and its IR does not tell.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warplint {

// A parameter, or a part of one.
struct ParameterSlot {
  enum class Kind : uint8_t {
    Other, // it can only be left open
    Integer,
    Real,
    Pointer,     // to the one part, if that is a structure of the host's
    TorchTensor, // begins with a pointer to its implementation
    TorchScalar,
    DlTensor,
    Optional, // the one part, and a flag behind it
    Vector,   // of the one part: its start, its end and the end of its room
    Span,     // of the one part: its start and its length
    String,
    StringView,
    Structure,
  };

  Kind kind = Kind::Other;
  std::string name = {};
  std::string type = {}; // as it is written
  int64_t offset = 0;    // within a structure
  int64_t bytes = 0;
  bool isReference = false;
  bool isUnsigned = false;
  std::string usual = {}; // its default, as a stated call would give it
  std::map<std::string, int64_t> enumerators = {};
  std::vector<ParameterSlot> parts = {};
};

struct Callable {
  std::string name; // with its scopes and template arguments
  std::string symbol;
  std::vector<ParameterSlot> parameters = {};
};

// A function's name in Python, from pybind11, TORCH_LIBRARY or TVM's FFI.
struct Binding {
  struct Parameter {
    std::string name;
    std::string usual = {};
  };

  std::string name;
  std::string symbol = {};                // empty where only a schema is declared
  std::vector<Parameter> parameters = {}; // empty unless Python has names of its own for them
};

} // namespace warplint
