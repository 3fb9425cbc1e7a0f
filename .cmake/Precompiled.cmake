# The libraries' headers are half of what most files cost to compile, so they are compiled once.
set(standard_headers <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <ranges> <set> <span>
  <string> <unordered_map> <vector> <fmt/format.h> <fmt/ranges.h>)
set(llvm_headers <filesystem> <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h> <llvm/IR/Instructions.h>
  <llvm/IR/Module.h> <llvm/Support/Error.h> <llvm/Support/JSON.h>)
set(clang_headers <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h> <clang/Basic/SourceManager.h>)

file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
set(headers "")
foreach(kind standard llvm clang)
  list(APPEND headers ${${kind}_headers})
  add_library(precompiled_${kind} OBJECT ${PROJECT_BINARY_DIR}/Empty.cpp)
  target_precompile_headers(precompiled_${kind} PRIVATE ${headers})
  target_link_libraries(precompiled_${kind} PRIVATE ${fmt_library})
  target_include_directories(precompiled_${kind} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
endforeach()

# The further arguments are a layer's WITH.
function(use_precompiled_headers target)
  set(kinds standard ${ARGN})
  list(GET kinds -1 kind)
  target_precompile_headers(${target} REUSE_FROM precompiled_${kind})
endfunction()
