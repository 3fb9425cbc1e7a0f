// PyTorch's tensors, for the summaries that ask about them and for those that make them.
#pragma once

#include "analyzer/host/library/Summaries.h"
#include "analyzer/host/library/TensorLayouts.h"
#include "analyzer/host/workload/StatedCall.h"

namespace warplint::host {

// The tensor that the handle in this argument stands for. If it has not been met before, all about
// it is open, under the name that the user's code has for it. Null if it is one of several.
const Tensor *tensorAt(LibraryCall &call, size_t argument);

// With memory of its own, whose contents are not known.
Tensor newTensor(Machine &machine, Tensor tensor);
Tensor statedTensor(Machine &machine, const StatedTensor &stated);
void setType(Machine &machine, Tensor &tensor, const Value &type);
// Lets the at::Tensor at `handle` stand for it.
void storeTensor(Library &library, Machine &machine, const Value &handle, Tensor tensor);
// For a tensor whose number of axes is open.
TensorLayout contiguousWithin(const Tensor &tensor);
Value firstElementOf(Machine &machine, const Tensor &tensor);

// Of 64-bit numbers, which never change.
Value arrayOf(Machine &machine, const Extents &numbers);
// PyTorch throws.
Answer refuse(LibraryCall &call, std::string why);

// TensorOperations.cpp. For an operator of ATen that has no summary of its own.
Answer runUnknownOperator(LibraryCall &call);

} // namespace warplint::host
