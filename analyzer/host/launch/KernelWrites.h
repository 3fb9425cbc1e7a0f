// What a kernel's code may write, whatever its launch.
#pragma once

#include "models/kernel/Kernel.h"

#include <set>

namespace warplint {

struct KernelWrites {
  std::set<size_t> parameters = {};
  std::set<std::string> variables = {}; // by their qualified names
  bool followsPointers = false;         // that it has loaded
  bool isAnything = false;
};

KernelWrites writesOf(const Kernel &kernel);

} // namespace warplint
