// Kernels' names as a person would say them, and write them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <string>

namespace warplint {

// The name if it fits. Else it loses its namespaces, and then its template arguments from the
// innermost and the last: `gemm<Tile<128, 64>, float>`, `gemm<Tile<...>, float>`, `gemm<...>`.
std::string shortName(llvm::StringRef kernel, size_t most = 60);

// What the instantiations of a kernel share: `mul_mat<...>`. The kernels of a function's lambdas
// are `lambdas in advect`.
std::string familyName(llvm::StringRef kernel);

// The function whose lambda the kernel runs. Empty for any other kernel.
llvm::StringRef holderOfLambda(llvm::StringRef kernel);

// Whether `wanted` is the kernel's name, or that without its namespace or template arguments.
bool namesKernel(llvm::StringRef wanted, llvm::StringRef kernel);

// Whether `--kernel wanted` takes the kernel: by its name, by the compiler's spelling of that, or
// by the function in which its lambda is written.
bool selectsKernel(llvm::StringRef wanted, llvm::StringRef kernel, llvm::StringRef spelling);

// Under -rdc, nvcc puts `__nv_static_N_`, N characters that tell the file, and `_` before the
// symbol of what is static.
llvm::StringRef withoutStaticPrefix(llvm::StringRef symbol);

// `tile` for the mangled name of a `__shared__ float tile[32]` within a kernel.
std::string shortNameOf(llvm::StringRef symbol);

// ComparableName.cpp. A kernel's name as compilers, profilers and recordings can agree on it.
//
// Without return type, parameters, casts and blanks, so that every tool's spelling is the same.
std::string comparableName(llvm::StringRef kernel);

} // namespace warplint
