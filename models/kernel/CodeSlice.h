// The part of a kernel's code that its addresses and branches need, and the memory that it reads.
//
//   tile[t] = in[i];  ...  out[tile[u]] = 2 * x[i];     needs `in` and `tile`, but not `x`
//
// An area is what a pointer may lead into: a parameter's array, or a variable.
#pragma once

#include "models/kernel/Kernel.h"

#include <bitset>

namespace warplint {

// Parameters and then objects. Past the last bit they begin again, which only joins some.
using Areas = std::bitset<127>;
Areas areaOfParameter(size_t parameter);
Areas areaOfObject(const Kernel &kernel, size_t object);

class CodeSlice {
public:
  // It also keeps all that is written to `outputs`. Each of `aliases` is one piece of memory.
  explicit CodeSlice(const Kernel &kernel, Areas outputs = {}, std::vector<Areas> aliases = {});

  bool needs(Register step) const { return needed[step]; }
  // Of a step that reads or writes memory.
  Areas areasOf(const CodeStep &step) const;

  Areas read;
  Areas written;
  std::vector<bool> parameters; // whose values it needs

private:
  // What a register may point into.
  struct Roots {
    Areas named = {};
    bool mayBeLoaded = false; // a pointer from memory, or one that is passed as a number
    friend bool operator==(const Roots &, const Roots &) = default;
  };

  Roots rootsOf(Register step) const;
  void findRoots();
  void need(Register first);

  const Kernel &kernel;
  std::vector<Areas> aliases;
  std::vector<std::vector<Register>> merged; // the values of each Merge
  std::vector<Roots> roots;
  std::vector<bool> needed;
};

} // namespace warplint
