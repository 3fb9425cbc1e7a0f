#include "analyzer/host/launch/KernelWrites.h"

#include <unordered_set>

namespace warplint {
namespace {

// A pointer may be a choice among several, or take turns with another from one iteration to the
// next.
void addTargets(const Expr &address, const Kernel &kernel, KernelWrites &writes,
                std::unordered_set<Expr, Expr::Hash> &seen) {
  if (!seen.insert(address).second)
    return;
  if (address.op() == Op::Parameter && kernel.parameters[address.index()].isPointer)
    writes.parameters.insert(address.index());
  else if (address.op() == Op::Object)
    writes.variables.insert(kernel.objects[address.index()].qualifiedName());
  else if (address.op() != Op::Loaded)
    for (const Expr &part : address.operands())
      addTargets(part, kernel, writes, seen);
}

} // namespace

KernelWrites writesOf(const Kernel &kernel) {
  KernelWrites writes;
  std::unordered_set<Expr, Expr::Hash> seen;
  for (const Access &access : kernel.accesses) {
    writes.isAnything |= !access.isDescribed();
    if (!access.writes() || access.space != Space::Global)
      continue;
    writes.isAnything |= !access.base || (access.tile() != nullptr && access.tile()->map);
    writes.followsPointers |= access.mayFollowPointer;
    // A kernel that puts pointers into memory may take any of them out again.
    writes.isAnything |= access.mayFollowPointer && kernel.storesPointers;
    addTargets(access.address, kernel, writes, seen);
  }
  return writes;
}

} // namespace warplint
