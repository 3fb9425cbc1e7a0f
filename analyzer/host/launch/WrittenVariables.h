// Any kernel can name a device variable, so the host cannot tell which launches write one. Their
// code can, and a kernel that was not analyzed may write every variable that it could name.
#pragma once

#include "analyzer/host/workload/Workload.h"

namespace warplint {

struct KernelsOfFile {
  std::string path;                                         // canonical
  std::map<std::string_view, const Kernel *> analyzed = {}; // by identity
  std::set<std::string_view> ofLibraries = {}; // which name none of the user's variables
  bool hasOthers = false;                      // that have errors, or were not asked for
};

// Adds the kernels that may have written a variable to the visitors of its contents, or forgets
// those if the order of the run is not known. `program` has the sites of all files, and `kernels`
// one for each LaunchSite::kernel.
void addWritersOfVariables(const KernelsOfFile &file, llvm::ArrayRef<LaunchSite> program,
                           const std::vector<Kernel> &kernels, Workload &workload);

} // namespace warplint
