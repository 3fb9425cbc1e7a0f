#include "analyzer/recording/preload/FatBinary.h"

#include "analyzer/support/cubin/Elf.h"

#include <array>
#include <set>

namespace warplint::preload {
namespace {

// An operand in constant memory has a bank and an offset.
class Instruction : MachineInstruction {
public:
  using MachineInstruction::MachineInstruction;

  // Its offset and its bytes; none if it has no constant operand, or one with an index.
  std::pair<uint32_t, uint32_t> constantOperand(unsigned architecture) const {
    if (field(54, 5) != 0)
      return {};
    const uint32_t opcode = field(0, 12);
    if (opcode == LoadConstant)
      return {field(38, 16), field(24, 8) == ZeroRegister ? movedBytes() : 0};
    // From Blackwell on, only loads reach constant memory.
    if (architecture >= 100)
      return {field(37, 17),
              opcode == LoadUniform && field(24, 8) == ZeroRegister ? movedBytes() : 0};
    if (opcode == LoadUniformBeforeBlackwell)
      return {field(38, 16), movedBytes()};
    const bool isArithmetic = field(0, 9) < FirstOfMemoryAndControl;
    const bool hasConstant = field(9, 3) == SecondIsConstant || field(9, 3) == ThirdIsConstant;
    return {field(38, 16), isArithmetic && hasConstant ? operandBytes() : 0};
  }

private:
  static constexpr uint32_t LoadConstant = 0xb82;               // LDC
  static constexpr uint32_t LoadUniformBeforeBlackwell = 0xab9; // ULDC
  static constexpr uint32_t LoadUniform = 0x7ac;                // LDCU
  static constexpr uint32_t FirstOfMemoryAndControl = 0x118;
  static constexpr uint32_t SecondIsConstant = 5;
  static constexpr uint32_t ThirdIsConstant = 3;
  static constexpr uint32_t ZeroRegister = 255;

  uint32_t operandBytes() const {
    constexpr uint32_t WideMultiplyAdd = 0x25;
    const uint32_t operation = field(0, 9);
    const bool isOnDoubles = operation >= 0x28 && operation <= 0x2b;
    // A conversion has the logarithm of its source's size.
    if (operation >= 0x104 && operation != 0x108 && operation != 0x109)
      return 1U << field(84, 2);
    return isOnDoubles || (operation == WideMultiplyAdd && field(9, 3) == ThirdIsConstant) ? 8 : 4;
  }
};

// Of constant bank 0, at offsets that the instructions themselves hold. Before Volta instructions
// have other forms, and none is found.
std::set<uint32_t> bankBytesReadBy(std::string_view instructions, unsigned architecture) {

  std::set<uint32_t> read;
  for (size_t at = 0; architecture >= 70 && at < instructions.size();
       at += MachineInstruction::Bytes) {
    const auto [offset, bytes] = Instruction(instructions.substr(at)).constantOperand(architecture);
    for (uint32_t byte = 0; byte < bytes; ++byte)
      read.insert(offset + byte);
  }
  return read;
}

constexpr uint8_t MostThreads = 0x05; // for each axis
constexpr uint8_t ParameterBank = 0x0a;
constexpr uint8_t ParameterInfo = 0x17;

constexpr uint8_t LargeParameterInfo = 0x45; // in a kernel with over 4 KiB of arguments

// The arguments lie in a bank of constant memory. The attribute of each has its position, its
// offset among them and its size.
KeptBytes argumentsOf(std::string_view info, const std::set<uint32_t> &bankBytesRead) {
  const std::multimap<uint8_t, std::string_view> attributes = attributesIn(info);
  const auto bank = attributes.find(ParameterBank);
  const uint32_t start = bank != attributes.end() ? readAt<uint16_t>(bank->second, 4) : 0;
  KeptBytes arguments;
  for (const auto &[id, value] : attributes) {
    if (id != ParameterInfo && id != LargeParameterInfo)
      continue;
    const size_t position = readAt<uint16_t>(value, 4);
    const uint32_t bytes =
        id == ParameterInfo ? readAt<uint32_t>(value, 8) >> 18 : readAt<uint16_t>(value, 8);
    arguments.resize(std::max(arguments.size(), position + 1));
    for (uint32_t byte = 0; byte < bytes; ++byte)
      arguments[position].push_back(
          bankBytesRead.contains(start + readAt<uint16_t>(value, 6) + byte));
  }
  return arguments;
}

} // namespace

std::optional<CompiledKernel> kernelInCubin(std::string_view cubin, const std::string &symbol,
                                            unsigned architecture) {
  // Behind the note's header, its owner and its version.
  constexpr size_t VirtualArchitectureAt = 26;
  const Elf elf(cubin);
  const std::optional<Elf64_Shdr> info = elf.section(".nv.info." + symbol);
  if (!info)
    return std::nullopt;
  // Before CUDA 13 there was no such note, and the flags of the file had it.
  const auto noted = readAt<uint16_t>(elf.contentsOf(".note.nv.cuinfo"), VirtualArchitectureAt);
  CompiledKernel code{
      .arguments = argumentsOf(elf.contentsOf(*info),
                               bankBytesReadBy(elf.contentsOf(".text." + symbol), architecture)),
      .virtualArchitecture = noted != 0 ? noted : readAt<Elf64_Ehdr>(cubin, 0).e_flags >> 16 & 0xff,
      .architecture = architecture,
      .sharedBytes = elf.section(".nv.shared." + symbol).value_or(Elf64_Shdr()).sh_size};
  // From Hopper on that section begins with what the system reserves.
  if (constexpr uint64_t Reserved = 1024; architecture >= 90 && code.sharedBytes >= Reserved)
    code.sharedBytes -= Reserved;
  for (const auto &[id, value] : attributesIn(elf.contentsOf(*info)))
    if (id == MostThreads)
      code.mostThreads = uint64_t{readAt<uint32_t>(value, 0)} * readAt<uint32_t>(value, 4) *
                         readAt<uint32_t>(value, 8);
  const auto function = elf.symbol(symbol);
  for (const auto &[id, value] : attributesIn(elf.contentsOf(".nv.info")))
    if (id == RegisterCount && function && readAt<uint32_t>(value, 0) == function->second)
      code.registers = readAt<uint32_t>(value, 4);
  return code;
}

std::string initializerInCubin(std::string_view cubin, const std::string &symbol) {
  const Elf elf(cubin);
  const auto found = elf.symbol(symbol);
  if (!found)
    return "";
  const Elf64_Sym &variable = found->first;
  return std::string(from(elf.contentsOf(elf.sectionAt(variable.st_shndx)), variable.st_value)
                         .substr(0, variable.st_size));
}

} // namespace warplint::preload
