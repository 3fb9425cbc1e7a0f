#include "analyzer/host/library/Summaries.h"
#include "analyzer/host/library/Tensors.h"

namespace warplint::host {
namespace {

const Summaries &allSummaries() {
  static const Summaries all = [] {
    Summaries summaries;
    for (const auto add :
         {addIntrinsics, addCLibrary,        addRandomNumbers, addText,       addOptionParsers,
          addCxxRuntime, addExceptions,      addExits,         addThreads,    addOpenMp,
          addStrings,    addHashTables,      addCudaRuntime,   addCudaCopies, addCudaLaunches,
          addCudaDevice, addCudaGraphs,      addCudaDriver,    addTensors,    addTensorMaps,
          addFiles,      addTensorOperations})
      add(summaries);
    return summaries;
  }();
  return all;
}

Answer succeed(LibraryCall &call) {
  call.leaveUnseen();
  return call.result(0);
}

// A model in host/runtime/ follows pointers, and would lose its way among unknown ones.
Answer unlessPointersAreKnown(LibraryCall &call) {
  const auto isKnown = [&](const Value &value) {
    return !value.holdsPointer() ||
           (value.isFixedPointer() && call.machine[value.object].kind != HostObject::Kind::Foreign);
  };
  if (llvm::all_of(call.arguments, isKnown))
    return std::nullopt;
  if (!call.routine.function->onlyReadsMemory())
    return call.leaveUnseen();
  return call.machine.standIn(call.machine.targetsOf(call[0]));
}

} // namespace

llvm::StringRef summarizedName(const Routine &routine) {
  return routine.function->isIntrinsic()
             ? llvm::Intrinsic::getBaseName(routine.function->getIntrinsicID())
             : routine.name;
}

Summary summaryOf(const Routine &routine) {
  const llvm::StringRef name = summarizedName(routine);
  if (const Summary summary = allSummaries().lookup(name))
    return summary;
  // NVTX's headers look for a profiler, and do nothing without one.
  if (name.starts_with("nvtx") && !name.contains("::") && !routine.isUser)
    return [](LibraryCall &call) -> Answer { return call.result(0); };
  if (findFunction(name) != nullptr)
    return calculate;
  if (routine.unit->isRuntime)
    return streamSummaryOf(routine) != nullptr ? streamSummaryOf(routine) : unlessPointersAreKnown;
  if (!routine.function->isDeclaration())
    return nullptr;
  if (name.starts_with("at::_ops::"))
    return runUnknownOperator;
  if (name.starts_with("std::__throw_"))
    return allSummaries().lookup("std::__throw_");
  return givesStatus(routine) ? succeed : streamSummaryOf(routine);
}

} // namespace warplint::host
