// What to offer for a name that matches nothing.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>

namespace warplint {

// "; the nearest are 'scale' and 'shift'", to end a sentence. Empty if there are no names at all.
std::string nearestNames(llvm::StringRef wanted, const std::set<std::string> &known);

} // namespace warplint
