// Generates the wanted kernels of a file, and has device/ turn each into its symbolic form.
#pragma once

#include "analyzer/device/DeriveKernel.h"
#include "analyzer/frontend/KnownKernels.h"

namespace warplint {

// The command for another file that defines a device function, if there is one.
using FindDefinition = llvm::function_ref<std::optional<ClangCommand>(const std::string &symbol)>;

// It changes the AST of device functions, so whatever else reads that comes first.
llvm::Error deriveKernels(Parse &parse, Inventory &inventory, KnownKernels &known,
                          FindDefinition findDefinition, const EditedFiles &edited,
                          const DeriveOptions &options, unsigned threads);

} // namespace warplint
