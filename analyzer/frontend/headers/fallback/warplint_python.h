// What Python passes to a kernel. Its type there is that of the kernel's parameter.
#pragma once

namespace warplint_python {

template <class Type> Type unknown();

struct Array {
  explicit Array(long bytes) { cudaMalloc(&memory, bytes); }
  template <class Element> operator Element *() const { return static_cast<Element *>(memory); }

  void *memory;
};

// Where the kernel takes no number, Python has passed something that we cannot see.
template <class Value> struct Number {
  template <class Parameter> operator Parameter() const {
    if constexpr (__is_arithmetic(Parameter) || __is_enum(Parameter))
      return static_cast<Parameter>(value);
    else
      return unknown<Parameter>();
  }

  Value value;
};

} // namespace warplint_python
