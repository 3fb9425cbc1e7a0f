#include "analyzer/device/UsedParts.h"

#include "models/expr/Op.h"

#include <bit>
#include <llvm/IR/Constants.h>

namespace warplint {

uint64_t usedBytes(const llvm::Value &vector, uint64_t bytes) {
  const uint64_t all = lowBits(~uint64_t{0}, bytes);
  const uint64_t elementBytes = vector.getType()->getScalarSizeInBits() / 8;
  if (!vector.getType()->isVectorTy() || elementBytes == 0 || bytes > 64)
    return all;
  uint64_t used = 0;
  for (const llvm::User *user : vector.users()) {
    const auto *extract = llvm::dyn_cast<llvm::ExtractElementInst>(user);
    const auto *index = extract != nullptr
                            ? llvm::dyn_cast<llvm::ConstantInt>(extract->getIndexOperand())
                            : nullptr;
    used |= index != nullptr
                ? lowBits(all, elementBytes) << index->getZExtValue() * elementBytes % 64
            : llvm::isa<llvm::BitCastInst>(user) ? usedBytes(*user, bytes)
                                                 : all;
  }
  return used;
}

unsigned usedComponents(const llvm::Instruction &fetch) {
  unsigned count = 1;
  for (const llvm::User *user : fetch.users())
    if (const auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(user))
      count = std::max(count, part->getIndices()[0] + 1);
  return std::bit_ceil(std::min(count, 4U));
}

} // namespace warplint
