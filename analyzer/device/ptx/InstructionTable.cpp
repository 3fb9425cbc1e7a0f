#include "analyzer/device/ptx/InstructionTable.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace warplint {
namespace {

// After chapter 9 of the PTX ISA 9.0. A few are LLVM's spellings, such as `barrier0` and
// `read.ptx`.
constexpr std::array Table = std::to_array<std::pair<Effect, const char *>>({
    {Effect::None,
     "abs activemask add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt "
     "cvta div dp2a dp4a elect ex2 fma fns getctarank isspacep istypep lg2 lop3 mad mad24 madc "
     "mapa match max min mov movmatrix mul mul24 neg not or popc prmt rcp redux rem rsqrt sad "
     "selp set setp shf shfl shl shr sin slct sqrt sub subc szext tanh testp vote xor "
     "vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 "
     "vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4 "
     "brkpt exit trap nanosleep pmevent setmaxnreg griddepcontrol txq suq read.ptx ret ld.param "
     "st.param cp.async.commit_group cp.async.commit.group cp.async.bulk.commit_group "
     "cp.async.bulk.commit.group fence prefetch prefetchu wgmma.fence wgmma.commit_group "
     // These touch tensor memory alone.
     "tcgen05.alloc tcgen05.commit tcgen05.dealloc tcgen05.fence tcgen05.ld "
     "tcgen05.relinquish_alloc_permit tcgen05.shift tcgen05.st"},
    {Effect::Barrier,
     "bar barrier barrier0 membar mbarrier cp.async.mbarrier cp.async.wait_group cp.async.wait_all "
     "cp.async.wait cp.async.bulk.wait_group cp.async.bulk.wait wgmma.wait_group tcgen05.wait"},

    {Effect::Load, "ld ldu"},
    {Effect::Store, "st"},
    {Effect::Atomic, "atom atomic"},
    {Effect::Reduction, "red"},
    {Effect::MatrixLoad, "ldmatrix"},
    {Effect::MatrixStore, "stmatrix"},
    {Effect::AsyncCopy, "cp.async.ca cp.async.cg"},
    {Effect::BulkCopy, "cp.async.bulk cp.reduce.async.bulk"},
    {Effect::FragmentLoad, "wmma.load"},
    {Effect::FragmentStore, "wmma.store"},
    {Effect::Product, "mma wmma.mma"},
    {Effect::GroupProduct, "wgmma.mma_async"},
    {Effect::Image, "tex tld4 suld sust"},
    {Effect::Unknown, "st.async st.bulk red.async cp.async.bulk.prefetch"},
});

} // namespace

Effect effectOfInstruction(llvm::StringRef opcode) {
  static const llvm::StringMap<Effect> effects = [] {
    llvm::StringMap<Effect> all;
    for (const auto &[effect, names] : Table)
      for (const llvm::StringRef name : llvm::split(names, ' '))
        all[name] = effect;
    return all;
  }();
  if (opcode.starts_with("wmma.m") && !opcode.starts_with("wmma.mma"))
    return effectOfInstruction("wmma." + opcode.split('.').second.split('.').second.str());
  for (size_t end = opcode.size(); end != llvm::StringRef::npos;
       end = opcode.find_last_of(".:", end))
    if (const auto found = effects.find(opcode.take_front(end)); found != effects.end())
      return found->second;
  return Effect::Unknown;
}

} // namespace warplint
