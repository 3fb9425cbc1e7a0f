#include "analyzer/support/cubin/Elf.h"
#include "analyzer/support/cubin/MachineCode.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace {

// Each function is one sequence of rows, whose start is relocated to its symbol.
std::vector<uint32_t> symbolsOfSequences(const Elf &elf) {
  std::map<uint64_t, uint32_t> byOffset;
  for (const auto &[name, size] : {std::pair(".rela.debug_line", sizeof(Elf64_Rela)),
                                   std::pair(".rel.debug_line", sizeof(Elf64_Rel))})
    for (std::string_view rest = elf.contentsOf(name); !rest.empty(); rest = from(rest, size)) {
      const auto relocation = readAt<Elf64_Rel>(rest, 0);
      byOffset[relocation.r_offset] = ELF64_R_SYM(relocation.r_info);
    }
  const auto symbols = llvm::make_second_range(byOffset);
  return {symbols.begin(), symbols.end()};
}

} // namespace

LineTable lineTableOf(std::string_view cubin) {
  const Elf elf(cubin);
  const std::vector<uint32_t> symbols = symbolsOfSequences(elf);
  const std::unique_ptr<llvm::DWARFContext> context = llvm::DWARFContext::create(
      llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>>(), sizeof(uint64_t));
  llvm::DWARFDataExtractor data(elf.contentsOf(".debug_line"), /*IsLittleEndian=*/true,
                                sizeof(uint64_t));
  LineTable places;
  size_t sequence = 0;
  // NVIDIA's tables have more in their headers than DWARF has, of which LLVM warns.
  for (llvm::DWARFDebugLine::SectionParser parser(data, *context, context->normal_units());
       !parser.done();) {
    const llvm::DWARFDebugLine::LineTable table =
        parser.parseNext(llvm::consumeError, llvm::consumeError);
    for (const llvm::DWARFDebugLine::Row &row : table.Rows) {
      if (std::string file;
          sequence < symbols.size() && row.Line != 0 &&
          table.getFileNameByIndex(row.File, "",
                                   llvm::DILineInfoSpecifier::FileLineInfoKind::BaseNameOnly, file))
        places[symbols[sequence]].emplace(row.Address.Address, Location{file, row.Line});
      sequence += row.EndSequence ? 1 : 0;
    }
  }
  return places;
}

} // namespace warplint
