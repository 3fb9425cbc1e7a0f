// What ptxas has made of a kernel, which is firmer than any estimate: its registers, its stack and
// its spills.
#pragma once

#include "models/kernel/Kernel.h"

#include <map>
#include <set>

namespace warplint {

// The bytes that a lane moves in one iteration, without those of inner loops: global loads and
// stores, then shared ones. They tell one loop from another, and how far it is unrolled.
using LoopTraffic = std::array<unsigned, 4>;

struct MachineLoop {
  std::optional<size_t> outer = {};
  LoopTraffic traffic = {};
  std::set<unsigned> lines = {};
};

struct Spill {
  Operation operation = Operation::Store;
  unsigned bytes = 4;
  unsigned offset = 0;             // in the stack frame
  std::optional<size_t> loop = {}; // the innermost
  // The latest line before it of each file, by the file's name alone. None without -lineinfo.
  std::map<std::string, unsigned> lines = {};
};

struct Resources {
  unsigned registers = 0;
  unsigned stackBytes = 0;
  bool mayCallOtherFrames = false; // under -rdc a function has a frame apart from its callers
  std::vector<Spill> spills = {};
  std::vector<MachineLoop> loops = {}; // if it has spills
};
using KernelResources = std::map<std::string, Resources>; // by symbol

KernelResources resourcesInCubin(std::string_view cubin, unsigned architecture);
// Of an object file, a program or a fat binary: those of the cubins that the GPU would load.
KernelResources resourcesInBinary(std::string_view binary, unsigned computeCapability);

// LineTable.cpp. For the index of each function's symbol, the place that begins at each address.
using LineTable = std::map<uint32_t, std::multimap<uint64_t, Location>>;
LineTable lineTableOf(std::string_view cubin);

} // namespace warplint
