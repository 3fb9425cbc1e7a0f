// The summaries of the C and C++ libraries, LLVM's intrinsics, the CUDA runtime and PyTorch. Each
// file of this folder adds its own to one table, by name.
#pragma once

#include "analyzer/host/interpreter/Library.h"
#include <cstdio>

namespace warplint::host {

Summary summaryOf(const Routine &routine);
// Of an intrinsic, without its types.
llvm::StringRef summarizedName(const Routine &routine);

void addIntrinsics(Summaries &summaries);

void addCLibrary(Summaries &summaries);
void addFiles(Summaries &summaries);
void addRandomNumbers(Summaries &summaries);
void addText(Summaries &summaries);
void addOptionParsers(Summaries &summaries);
void addCxxRuntime(Summaries &summaries);
void addOpenMp(Summaries &summaries);
void addStrings(Summaries &summaries);
void addHashTables(Summaries &summaries);
void addCudaRuntime(Summaries &summaries);
void addCudaCopies(Summaries &summaries);
void addCudaLaunches(Summaries &summaries);
void addCudaDevice(Summaries &summaries);
void addCudaGraphs(Summaries &summaries);
void addCudaDriver(Summaries &summaries);
void addTensors(Summaries &summaries);
void addTensorOperations(Summaries &summaries);
void addTensorMaps(Summaries &summaries);
// CudaCalls.cpp. Each adds a call to the run.
//
// `direction` is a cudaMemcpyKind. `move` does to memory what the call does, unless a graph takes
// it.
void noteCopy(LibraryCall &call, const Value &to, const Value &from, const Expr &bytes,
              const Value &direction, llvm::function_ref<void()> move);
void noteFill(LibraryCall &call, const Value &to, const Expr &bytes,
              llvm::function_ref<void()> move);
void noteAllocation(LibraryCall &call, const Value &memory);
Answer noteRelease(LibraryCall &call);
Answer noteWait(LibraryCall &call);
void noteMigration(LibraryCall &call, ObjectId memory, bool isPrefetched);

// CudaCopies.cpp
Answer copyBytes(LibraryCall &call, const Value &to, const Value &from, const Value &bytes,
                 const Value &direction);
Answer fillBytes(LibraryCall &call, const Value &to, const Value &byte, const Value &bytes);
// Its cudaMemcpy3DParms are this argument.
Answer copyVolume(LibraryCall &call, size_t argument);

// CudaLaunches.cpp. A configuration in memory is two dim3, and the bytes of dynamic shared memory.
inline constexpr int64_t Dim3Bytes = 12;
inline constexpr int64_t SharedBytesAt = 2 * Dim3Bytes;
void launch(LibraryCall &call, const Value &kernel, const Value &configuration,
            const Value &arguments);
// Lets the kernel at its memory, and adds the launch to the run.
void runLaunch(LibraryCall &call, LaunchEvent event, const KernelSignature &kernel);

// Text.cpp. What sscanf and fscanf do. The first is null if it does not know the format.
Answer scanStream(LibraryCall &call, FILE *stream);
Answer scanUnknown(LibraryCall &call);

// For a function that is in the table of semantics.
Answer calculate(LibraryCall &call);
// Null if the function is no stream's.
Summary streamSummaryOf(const Routine &routine);

// Device memory has no contents here, but for the tensor maps that are copied into it.
void noteUploadedMaps(Machine &machine, const Value &to, const Value &from, const Value &bytes);
// Gives a std::string this text, or an unknown one.
void setString(Machine &machine, const Value &string, const std::optional<std::string> &text);

} // namespace warplint::host
