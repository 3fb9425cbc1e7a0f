// The same work in blocks of another shape.
#pragma once

#include "models/kernel/Launch.h"

namespace warplint {

// Whether all that a thread does follows from its index in the whole grid along this axis, so that
// the axis may be cut into blocks in any way.
bool followsBlock(const Kernel &kernel, const Launch &launch, unsigned axis);

// Whether a block shares out loops among its threads along x, as in
// `for (i = threadIdx.x; i < n; i += blockDim.x)`, so that the same grid may have wider blocks.
bool stepsByBlock(const Kernel &kernel, const Launch &launch);

// The launch with a grid that covers the same threads, or the same loops. Null if the kernel does
// not follow.
std::optional<Launch> withBlock(const Kernel &kernel, const Launch &launch, const Dim3 &block);

// Powers of two, from 64 to 1,024 threads, along the axes that the kernel follows.
std::vector<Dim3> usualBlocks(const Kernel &kernel, const Launch &launch);

} // namespace warplint
