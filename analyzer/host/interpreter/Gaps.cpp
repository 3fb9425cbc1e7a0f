#include "analyzer/host/interpreter/Gaps.h"

namespace warplint::host {

void Gaps::leaveOut(const llvm::Function &function, const std::string &why) {
  if (program.leadsToLaunch(function))
    roots.insert({&function, why});
  if (program.callsThroughPointers(function))
    allowCallsThroughPointers(why);
}

void Gaps::allowCallsThroughPointers(const std::string &why) {
  if (!throughPointers)
    throughPointers = why;
}

void Gaps::allowCallsByName(const std::string &why) {
  if (!byName)
    byName = why;
  allowCallsThroughPointers(why);
}

std::set<std::string> Gaps::causes() const {
  std::set<std::string> all;
  UnfollowedFunctions unfollowed;
  addTo(unfollowed);
  for (const auto &[function, why] : unfollowed)
    all.insert(why);
  if (byName)
    all.insert(*byName);
  return all;
}

void Gaps::addTo(UnfollowedFunctions &all) const {
  llvm::MapVector<const llvm::GlobalValue *, const std::string *> reached;
  for (const auto &[function, why] : roots)
    reached.insert({program.resolve(*function), &why});
  for (const llvm::Function *function : program.launchingFunctions())
    if (throughPointers && program.isAddressTaken(*function))
      reached.insert({function, &*throughPointers});
    else if (byName && !function->hasLocalLinkage() && function->getName() != "main")
      reached.insert({function, &*byName});
  for (size_t index = 0; index < reached.size(); ++index) {
    const auto [global, why] = reached.begin()[index];
    if (const auto *function = llvm::dyn_cast<llvm::Function>(global))
      all.insert({function, *why});
    for (const llvm::GlobalValue *next : program.referencesOf(*global))
      if (program.leadsToLaunch(*next))
        reached.insert({next, why});
  }
}

} // namespace warplint::host
