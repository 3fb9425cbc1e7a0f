#include "analyzer/device/WarpPrimitives.h"

#include <algorithm>

namespace warplint {
namespace {

Expr clusterDim(unsigned axis) { return leaf(Op::ClusterDim, Int32, axis); }
Expr blockInCluster(unsigned axis) { return binary(Op::URem, blockIdx(axis), clusterDim(axis)); }

} // namespace

std::optional<Expr> specialRegister(std::string_view name) {
  if (name == "cluster.ctarank")
    return blockInCluster(0) +
           clusterDim(0) * (blockInCluster(1) + clusterDim(1) * blockInCluster(2));
  if (name == "cluster.nctarank")
    return clusterDim(0) * clusterDim(1) * clusterDim(2);
  if (name == "laneid")
    return laneNumber();
  if (name == "warpsize")
    return constant(WarpSize, Int32);
  if (name.starts_with("lanemask.")) {
    const Expr own = binary(Op::Shl, constant(1, Int32), laneNumber());
    const Expr below = (name.ends_with("lt") || name.ends_with("ge") ? own : own * 2) + -1;
    return name.ends_with("eq")                           ? own
           : name.ends_with("lt") || name.ends_with("le") ? below
                                                          : constant(~0U, Int32) - below;
  }
  if (name.size() < 2 || name[name.size() - 2] != '.' || name.back() < 'x' || name.back() > 'z')
    return std::nullopt;
  const unsigned axis = name.back() - 'x';
  name.remove_suffix(2);
  if (name == "cluster.ctaid")
    return blockInCluster(axis);
  if (name == "cluster.nctaid")
    return clusterDim(axis);
  if (name == "clusterid" || name == "nclusterid")
    return binary(Op::UDiv, name == "clusterid" ? blockIdx(axis) : gridDim(axis), clusterDim(axis));
  if (name == "tid")
    return threadIdx(axis);
  if (name == "ntid")
    return blockDim(axis);
  if (name == "ctaid")
    return blockIdx(axis);
  return name == "nctaid" ? std::optional(gridDim(axis)) : std::nullopt;
}

ShuffleSource shuffleSource(std::string_view mode, const Expr &distance,
                            const Expr &clampAndSegment) {
  const Expr lane = laneNumber();
  const Expr amount = remainder(distance, WarpSize);
  const Expr segment = remainder(quotient(clampAndSegment, 256), WarpSize);
  const Expr withinSegment = binary(Op::Xor, segment, constant(WarpSize - 1, Int32));
  const Expr first = binary(Op::And, lane, segment);
  const Expr limit = binary(Op::Or, first, binary(Op::And, clampAndSegment, withinSegment));
  const Expr from = mode == "up"     ? lane - amount
                    : mode == "down" ? lane + amount
                    : mode == "bfly"
                        ? binary(Op::Xor, lane, amount)
                        : binary(Op::Or, first, binary(Op::And, amount, withinSegment));
  return {from, mode == "up" ? binary(Op::SLt, from, limit) : binary(Op::SLt, limit, from)};
}

Expr shuffle(const Expr &value, const ShuffleSource &source) {
  return simplified({.op = Op::Shuffle,
                     .type = value.type(),
                     .operands = {value, select(source.isOutside, laneNumber(), source.lane)}});
}

Expr unknownFunction(Type type, std::vector<Expr> operands, unsigned identity, std::string name) {
  const auto data =
      std::ranges::find_if(operands, [](const Expr &e) { return e.dependsOn(source::Data); });
  if (data == operands.end())
    return unknowable(Op::Opaque, type, std::move(operands), identity, std::move(name));
  name = isData(data->op()) ? data->name() : "data";
  return unknowable(Op::DataFunction, type, std::move(operands), identity, std::move(name));
}

} // namespace warplint
