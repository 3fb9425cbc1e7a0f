#include "analyzer/support/cubin/MachineCode.h"

#include "analyzer/support/cubin/Elf.h"
#include "analyzer/support/cubin/Images.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {
namespace {

constexpr uint8_t FrameBytes = 0x11;  // as RegisterCount
constexpr uint8_t Annotations = 0x55; // of a kernel: pairs of a kind and an instruction's address
constexpr uint32_t SpillOrRefill = 1;

// The lowest 9 bits of an instruction.
enum MachineOperation : uint16_t {
  Branch = 0x147,
  GenericLoad = 0x180,
  GlobalLoad = 0x181,
  LocalLoad = 0x183,
  SharedLoad = 0x184,
  GenericStore = 0x185,
  GlobalStore = 0x186,
  LocalStore = 0x187,
  SharedStore = 0x188,
};

// Its distance is from the next instruction, in units of 4 bytes. From Hopper on the lowest 8 bits
// of that lie apart.
int64_t distanceOf(const MachineInstruction &branch, unsigned architecture) {
  const int64_t high = signExtend(branch.field(34, 30), 30);
  return 4 * (architecture >= 90 ? 256 * high + branch.field(16, 8) : high);
}

// A block that ptxas has moved out of line jumps back too, but without a condition.
bool isConditional(const MachineInstruction &branch) {
  constexpr uint32_t Always = 7;
  constexpr uint32_t UniformForm = 2;
  return branch.field(12, 4) != Always || branch.field(87, 4) != Always ||
         branch.field(9, 3) == UniformForm;
}

std::set<uint64_t> spillsIn(std::string_view info) {
  std::set<uint64_t> addresses;
  for (const auto &[id, value] : attributesIn(info))
    for (size_t at = 0; id == Annotations && at < value.size(); at += 2 * sizeof(uint32_t))
      if (readAt<uint32_t>(value, at) == SpillOrRefill)
        addresses.insert(readAt<uint32_t>(value, at + sizeof(uint32_t)));
  return addresses;
}

// From the address of each loop's first instruction to that of its last.
std::map<uint64_t, uint64_t> loopsIn(std::string_view code, unsigned architecture) {
  std::map<uint64_t, uint64_t> loops;
  for (uint64_t at = 0; at < code.size(); at += MachineInstruction::Bytes)
    if (const MachineInstruction branch(code.substr(at)); branch.field(0, 9) == Branch &&
                                                          isConditional(branch) &&
                                                          distanceOf(branch, architecture) < 0)
      loops[at + MachineInstruction::Bytes + distanceOf(branch, architecture)] = at;
  return loops;
}

void addTraffic(const MachineInstruction &instruction, LoopTraffic &traffic) {
  switch (instruction.field(0, 9)) {
  case GenericLoad:
  case GlobalLoad: traffic[0] += instruction.movedBytes(); break;
  case GenericStore:
  case GlobalStore: traffic[1] += instruction.movedBytes(); break;
  case SharedLoad: traffic[2] += instruction.movedBytes(); break;
  case SharedStore: traffic[3] += instruction.movedBytes(); break;
  default: break;
  }
}

void addSpills(std::string_view code, unsigned architecture, const std::set<uint64_t> &spills,
               const std::multimap<uint64_t, Location> &places, Resources &resources) {
  const std::map<uint64_t, uint64_t> loops = loopsIn(code, architecture);
  std::vector<std::pair<size_t, uint64_t>> open; // each loop with its last address
  std::map<std::string, unsigned> lines;
  for (uint64_t at = 0; at < code.size(); at += MachineInstruction::Bytes) {
    while (!open.empty() && open.back().second < at)
      open.pop_back();
    std::optional<size_t> loop = open.empty() ? std::nullopt : std::optional(open.back().first);
    if (const auto starting = loops.find(at); starting != loops.end()) {
      open.emplace_back(resources.loops.size(), starting->second);
      resources.loops.push_back({std::exchange(loop, resources.loops.size())});
    }
    for (const Location &place :
         llvm::make_second_range(llvm::make_range(places.equal_range(at)))) {
      lines[place.file] = place.line;
      if (loop)
        resources.loops[*loop].lines.insert(place.line);
    }
    const MachineInstruction instruction(code.substr(at));
    if (loop)
      addTraffic(instruction, resources.loops[*loop].traffic);
    if (const uint32_t operation = instruction.field(0, 9);
        spills.contains(at) && (operation == LocalLoad || operation == LocalStore) &&
        instruction.movedBytes() > 0)
      resources.spills.push_back({operation == LocalLoad ? Operation::Load : Operation::Store,
                                  instruction.movedBytes(), instruction.field(40, 24), loop,
                                  lines});
  }
}

} // namespace

KernelResources resourcesInCubin(std::string_view cubin, unsigned architecture) {
  constexpr uint8_t IsKernel = 0x10; // in a symbol's `st_other`
  const Elf elf(cubin);
  std::map<std::string, std::string_view, std::less<>> sections;
  for (size_t index = 0; index < elf.sectionCount(); ++index)
    sections.emplace(elf.nameOf(elf.sectionAt(index)), elf.contentsOf(elf.sectionAt(index)));

  std::map<uint32_t, Resources> functions;
  for (const auto &[id, value] : attributesIn(sections[".nv.info"]))
    if (id == RegisterCount || id == FrameBytes) {
      Resources &function = functions[readAt<uint32_t>(value, 0)];
      (id == RegisterCount ? function.registers : function.stackBytes) =
          readAt<uint32_t>(value, sizeof(uint32_t));
    }

  KernelResources kernels;
  std::optional<LineTable> lines;
  for (auto &[index, resources] : functions) {
    const auto symbol = readAt<Elf64_Sym>(sections[".symtab"], index * sizeof(Elf64_Sym));
    const std::string name(Elf::stringAt(sections[".strtab"], symbol.st_name));
    if ((symbol.st_other & IsKernel) == 0 || resources.registers == 0)
      continue;
    resources.mayCallOtherFrames = readAt<Elf64_Ehdr>(cubin, 0).e_type == ET_REL;
    if (const std::set<uint64_t> spills = spillsIn(sections[".nv.info." + name]);
        !spills.empty() && architecture >= 70)
      addSpills(sections[".text." + name], architecture, spills,
                (lines ? *lines : lines.emplace(lineTableOf(cubin)))[index], resources);
    kernels[name] = std::move(resources);
  }
  return kernels;
}

KernelResources resourcesInBinary(std::string_view binary, unsigned computeCapability) {
  const Elf elf(binary);
  KernelResources all;
  for (const std::string_view section :
       {binary, elf.contentsOf(".nv_fatbin"), elf.contentsOf("__nv_relfatbin")})
    for (std::string_view rest = section;
         readAt<BinaryHeader>(rest, 0).magic == BinaryHeader::Magic;) {
      if (const std::vector<CodeImage> images = imagesIn(rest, computeCapability);
          !images.empty() && images[0].isCubin() && images[0].runsOn(computeCapability))
        all.merge(resourcesInCubin(images[0].contents(), images[0].header.architecture));
      const auto header = readAt<BinaryHeader>(rest, 0);
      rest = from(from(rest, std::max<size_t>(1, header.headerBytes)), header.bytes);
      rest = from(rest, rest.find_first_not_of('\0'));
    }
  return all;
}

} // namespace warplint
