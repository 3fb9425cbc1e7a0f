// What the tensor cores' instructions compute, and the loads and stores that nvcc makes of wmma's.
// An intrinsic has the same words in its name as its instruction, in another order.
#pragma once

#include "analyzer/device/ptx/Opcode.h"
#include "models/kernel/Kernel.h"

namespace warplint {

// As in `m16n8k16`.
struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

MatrixShape shapeIn(const PtxOpcode &instruction);

// Of one warp. Nothing, unless the instruction is a product.
TensorWork tensorWorkOf(const PtxOpcode &instruction);

// A matrix in memory, and how a wmma load or store deals it to the lanes. In each instruction they
// form 8 quads. Along the rows, a quad takes 4 pieces of one row. Across them, it takes one element
// of each of 4 rows, and the quads lie side by side.
struct Fragment {
  unsigned rows = 0;
  unsigned rowBytes = 0;
  Expr pitchBytes = constant(0, Int64);
  unsigned laneBytes = 0;
  unsigned rowsApart = 0;      // within a quad that goes across; 0 if it goes along
  unsigned matricesAtOnce = 0; // of an ldmatrix, which takes its place in shared memory
};

// `pitch` is in elements. With none, the rows adjoin.
Fragment fragmentOf(const PtxOpcode &instruction, const std::optional<Expr> &pitch);

// `whole` has the address of the matrix, and its space.
std::vector<Access> accessesOf(const Fragment &fragment, Access whole);

} // namespace warplint
