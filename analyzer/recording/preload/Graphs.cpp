#include "analyzer/recording/preload/Graphs.h"

#include "analyzer/recording/preload/HandleTable.h"

#include <memory>
#include <utility>

namespace warplint::preload {
namespace {

// In the order in which they were added, which puts each behind those that it depends on.
using Nodes = std::vector<std::shared_ptr<const Work>>;

struct Graphs {
  std::optional<Nodes> capturing;
  std::map<Handle, Nodes> nodes;                      // by graph, and by each instance of one
  std::map<Handle, std::pair<Handle, size_t>> places; // by node: its graph and its index
};

Graphs &graphs() { return lasting<Graphs>(); }

// A copy, as a host function may call the runtime.
Nodes nodesOf(Handle graph) {
  const Lock lock;
  const auto found = graphs().nodes.find(graph);
  if (found != graphs().nodes.end())
    return found->second;
  session().note("a graph that the driver API has made is not recorded");
  return {};
}

Status replay(const Nodes &nodes) {
  for (const std::shared_ptr<const Work> &work : nodes)
    if (const Status status = (*work)(); status != Success)
      return status;
  return Success;
}

Status made(Status status, Handle *graph, Nodes nodes) {
  const Lock lock;
  if (!session().setup.hasGpu)
    *graph = newHandle();
  if (status == Success)
    graphs().nodes[*graph] = std::move(nodes);
  return status;
}

Status captureBegun(Status status) {
  const Lock lock;
  if (status == Success)
    graphs().capturing.emplace();
  return status;
}

Status captureEnded(Status status, Handle *graph) {
  const Lock lock;
  return made(status, graph, std::exchange(graphs().capturing, {}).value_or(Nodes()));
}

Status instantiated(Status status, Handle *instance, Handle graph) {
  return made(status, instance, nodesOf(graph));
}

Status updated(Status status, Handle instance, Handle graph) {
  const Lock lock;
  if (status == Success)
    graphs().nodes[instance] = nodesOf(graph);
  return status;
}

Status graphLaunched(Status status, Handle instance) {
  return status == Success ? replay(nodesOf(instance)) : status;
}

Status destroyGraph(const Real &real, Handle graph) {
  {
    const Lock lock;
    std::erase_if(graphs().places, [&](const auto &place) { return place.second.first == graph; });
  }
  return destroy(real, graphs().nodes, graph);
}

// Of the node's own graph, without an instance.
Status replaced(Status status, Handle instance, Handle node, Work work) {
  const Lock lock;
  if (const auto place = graphs().places.find(node);
      place != graphs().places.end() && status == Success) {
    const auto [graph, index] = place->second;
    if (Nodes &nodes = graphs().nodes[instance != nullptr ? instance : graph]; index < nodes.size())
      nodes[index] = std::make_shared<Work>(std::move(work));
  } else if (status == Success) {
    session().note("the change of a captured graph's node is not recorded");
  }
  return status;
}

// As cudaKernelNodeParams.
struct KernelNode {
  const void *kernel;
  RuntimeDim3 grid, block;
  unsigned sharedBytes;
  void **arguments;

  Work work() const { return workOf({kernel, grid, block, arguments, sharedBytes}); }
};

// As cudaHostNodeParams.
struct HostNode {
  void (*function)(void *);
  void *argument;
};

Status runHostFunction(Status status, HostNode node) {
  if (!session().setup.hasGpu)
    node.function(node.argument);
  return status;
}

Status addUnknownNode(Status status) {
  const Lock lock;
  session().note("the nodes of cudaGraphAddNode are not recorded");
  return session().setup.hasGpu ? status : fail(NotSupported);
}

Status tellCapturing(int *answer) {
  *answer = isCapturing() ? 1 : 0;
  return Success;
}

Status describeCapture(int *answer) {
  const Lock lock;
  if (isCapturing())
    session().note("cudaStreamGetCaptureInfo gives no graph and no nodes without a GPU");
  return tellCapturing(answer);
}

} // namespace

bool isCapturing() {
  const Lock lock;
  return graphs().capturing.has_value();
}

void capture(Work work) {
  const Lock lock;
  if (std::optional<Nodes> &nodes = graphs().capturing)
    nodes->push_back(std::make_shared<Work>(std::move(work)));
}

Work workOf(const LaunchCall &call) {
  const Lock lock;
  Function *function = modules().functionAt(call.kernel);
  const CompiledKernel *code = function != nullptr ? function->code() : nullptr;
  if (code != nullptr && call.arguments == nullptr && !code->arguments.empty()) {
    session().note(function->symbol + " is not recorded: its arguments are given as one buffer");
    return [] { return Success; };
  }
  std::vector<std::string> values;
  for (size_t index = 0; code != nullptr && index < code->arguments.size(); ++index)
    values.emplace_back(static_cast<const char *>(call.arguments[index]),
                        code->arguments[index].size());
  return [again = call, values]() mutable {
    std::vector<void *> arguments;
    arguments.reserve(values.size());
    for (std::string &value : values)
      arguments.push_back(value.data());
    const Lock lock;
    again.arguments = arguments.data();
    recordLaunch(again, /*mayReadData=*/!session().setup.hasGpu).count();
    return Success;
  };
}

Status addNode(Status status, Handle *node, Handle graph, Work work) {
  const Lock lock;
  if (!session().setup.hasGpu)
    *node = newHandle();
  if (status == Success) {
    Nodes &nodes = graphs().nodes[graph];
    graphs().places[*node] = {graph, nodes.size()};
    nodes.push_back(std::make_shared<Work>(std::move(work)));
  }
  return status;
}

WARPLINT_ENTRIES(cudaStreamBeginCapture, _ptsz, (Handle stream, int mode),
                 captureBegun(real(stream, mode)))
WARPLINT_ENTRIES(cudaStreamEndCapture, _ptsz, (Handle stream, Handle *graph),
                 captureEnded(real(stream, graph), graph))
WARPLINT_ENTRIES(cudaStreamIsCapturing, _ptsz, (Handle stream, int *answer),
                 real.isStandIn ? tellCapturing(answer) : real(stream, answer))
// Each version has other results behind the first, which mean nothing outside a capture.
#define WARPLINT_CAPTURE_INFO(name)                                                                \
  WARPLINT_ENTRIES(name, _ptsz,                                                                    \
                   (Handle stream, int *answer, Word a, Word b, Word c, Word d, Word e),           \
                   real.isStandIn ? describeCapture(answer) : real(stream, answer, a, b, c, d, e))
WARPLINT_CAPTURE_INFO(cudaStreamGetCaptureInfo)
WARPLINT_CAPTURE_INFO(cudaStreamGetCaptureInfo_v2)
WARPLINT_CAPTURE_INFO(cudaStreamGetCaptureInfo_v3)
// It had five parameters before CUDA 12.
WARPLINT_ENTRY(cudaGraphInstantiate,
               (Handle * instance, Handle graph, Word flags, Word log, Word logBytes),
               instantiated(real(instance, graph, flags, log, logBytes), instance, graph))
WARPLINT_ENTRY(cudaGraphInstantiateWithFlags, (Handle * instance, Handle graph, Word flags),
               instantiated(real(instance, graph, flags), instance, graph))
WARPLINT_ENTRY(cudaGraphExecUpdate, (Handle instance, Handle graph, Word result, Word reason),
               updated(real(instance, graph, result, reason), instance, graph))
WARPLINT_ENTRIES(cudaGraphLaunch, _ptsz, (Handle instance, Handle stream),
                 graphLaunched(real(instance, stream), instance))
WARPLINT_ENTRY(cudaGraphDestroy, (Handle graph), destroyGraph(real, graph))
WARPLINT_ENTRY(cudaGraphExecDestroy, (Handle instance), destroy(real, graphs().nodes, instance))
WARPLINT_ENTRIES(cudaGraphUpload, _ptsz, (Handle instance, Handle stream), real(instance, stream))
WARPLINT_ENTRIES(cudaGraphInstantiateWithParams, _ptsz,
                 (Handle * instance, Handle graph, Word parameters),
                 instantiated(real(instance, graph, parameters), instance, graph))
WARPLINT_ENTRY(cudaGraphClone, (Handle * clone, Handle graph),
               instantiated(real(clone, graph), clone, graph))
WARPLINT_ENTRY(cudaGraphCreate, (Handle * graph, unsigned flags),
               made(real(graph, flags), graph, {}))

WARPLINT_NODE(cudaGraphAddKernelNode, (const KernelNode *kernel), (kernel), kernel->work())
WARPLINT_NODE(cudaGraphAddHostNode, (const HostNode *host), (host),
              std::bind_front(runHostFunction, Success, *host))
WARPLINT_NODE(cudaGraphAddChildGraphNode, (Handle child), (child),
              std::bind_front(replay, nodesOf(child)))
WARPLINT_ENTRY(cudaGraphAddEmptyNode, (Handle * node, Handle graph, Word before, Word count),
               addNode(real(node, graph, before, count), node, graph, [] { return Success; }))
WARPLINT_ENTRY(cudaGraphAddNode, (Word a, Word b, Word c, Word d, Word e, Word f),
               addUnknownNode(real(a, b, c, d, e, f)))
WARPLINT_ENTRY(cudaGraphKernelNodeSetParams, (Handle node, const KernelNode *kernel),
               replaced(real(node, kernel), nullptr, node, kernel->work()))
WARPLINT_ENTRY(cudaGraphExecKernelNodeSetParams,
               (Handle instance, Handle node, const KernelNode *kernel),
               replaced(real(instance, node, kernel), instance, node, kernel->work()))
WARPLINT_ENTRIES(cudaLaunchHostFunc, _ptsz,
                 (Handle stream, void (*function)(void *), void *argument),
                 queued(real(stream, function, argument), runHostFunction,
                        HostNode{function, argument}))

} // namespace warplint::preload
