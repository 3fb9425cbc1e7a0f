#include "analyzer/driver/steps/Steps.h"

#include "analyzer/frontend/compiler/Programs.h"
#include "analyzer/frontend/compiler/PtxFile.h"
#include "analyzer/frontend/compiler/Resources.h"
#include "analyzer/support/Parallel.h"

namespace warplint {
namespace {

void adoptMetadata(const TritonMetadata &metadata, ParsedKernel &parsed) {
  Kernel &kernel = parsed.kernel;
  kernel.language = Language::Triton;
  parsed.dynamicSharedBytes = metadata.sharedBytes;
  if (volumeOf(metadata.cluster) > 1 && !kernel.cluster)
    kernel.cluster = metadata.cluster;
  for (Parameter &parameter : kernel.parameters)
    if (parameter.argument < metadata.parameters.size() && parameter.offset == 0)
      parameter.name = metadata.parameters[parameter.argument];
}

// Without them the registers are estimated, which is worth a note only if a ptxas has failed.
KernelResources resourcesOf(llvm::StringRef text, const PtxSource &source,
                            const std::optional<TritonMetadata> &metadata, const Scope &scope,
                            std::vector<Problem> &notes) {
  const unsigned architecture = scope.gpu.computeCapability;
  if (!scope.flags.targets.empty() && !scope.flags.virtualArchitectureFor(architecture)) {
    notes.push_back({{source.path},
                     fmt::format("it is for {}, which {} cannot load; its instructions are taken "
                                 "as they are, and its registers estimated",
                                 source.module.target.str(), scope.gpu.name)});
    return {};
  }
  if (metadata && metadata->architecture == architecture)
    if (KernelResources known = resourcesInCubin(metadata->cubin, architecture); !known.empty())
      return known;
  const std::optional<ToolkitProgram> ptxas =
      scope.edited.empty() ? findProgram("ptxas", scope.toolkit) : std::nullopt;
  if (!ptxas)
    return {};
  llvm::Expected<std::string> cubin =
      assemble(*ptxas, text, source.module.target, scope.flags, scope.gpu);
  if (cubin)
    return resourcesInCubin(*cubin, architecture);
  notes.push_back(
      {{source.path},
       "its registers are estimated, as ptxas refuses it: " + llvm::toString(cubin.takeError())});
  return {};
}

} // namespace

llvm::Expected<Inventory> derivePtxFile(const std::string &file, const Settings &settings) {
  const Scope &scope = settings.scope;
  std::string text;
  std::optional<TritonMetadata> metadata;
  if (llvm::Error error = llvm::joinErrors(readPtxFile(file, scope.edited).moveInto(text),
                                           tritonMetadataOf(file).moveInto(metadata)))
    return error;
  const std::variant<PtxModule, PtxError> parsed = parsePtxModule(text);
  if (const auto *error = std::get_if<PtxError>(&parsed))
    return Inventory{.deviceErrors = {{{file, error->line, 1}, error->message}}};

  const PtxSource source = sourceOf(std::get<PtxModule>(parsed), file);
  const std::vector<const PtxFunction *> functions = source.module.kernels();
  Inventory inventory{.userFiles = userFilesOf(source)};
  for (const PtxFunction *function : functions) {
    ParsedKernel &added = inventory.kernels.emplace_back(outlineOf(*function, source));
    added.symbol = added.identity = function->name;
    added.isWanted = isSelected(added.kernel, scope);
    if (metadata)
      adoptMetadata(*metadata, added);
  }

  const SourceFacts facts{inventory.userFiles};
  const auto derive = [&](size_t index) {
    ParsedKernel &own = inventory.kernels[index];
    if (const std::optional<PtxError> error =
            own.isWanted ? deriveFromPtx(source, *functions[index], own.kernel,
                                         marksItsPointers(*functions[index]), scope.gpu, facts)
                         : std::nullopt)
      own.failure = {{file, error->line, 1}, error->message};
  };
  KernelResources resources;
  sideBySide(
      settings.execution.threads,
      [&] { forEachInParallel(functions.size(), settings.execution.threads, derive); },
      [&] { resources = resourcesOf(text, source, metadata, scope, inventory.notes); });
  for (ParsedKernel &own : inventory.kernels)
    if (const auto known = resources.find(own.symbol); known != resources.end() && own.isAnalyzed())
      adoptResources(own.kernel, known->second);
  return inventory;
}

} // namespace warplint
