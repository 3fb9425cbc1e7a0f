#include "analyzer/driver/steps/Steps.h"

#include "analyzer/frontend/compiler/Programs.h"
#include "analyzer/frontend/compiler/PtxFile.h"
#include "analyzer/frontend/compiler/Resources.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/Parallel.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/storage/DiskCache.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>

#include <poll.h>
#include <unistd.h>

namespace warplint {
namespace {

// The two compilers mangle static kernels, unnamed namespaces and lambdas each in its own way.
class SymbolFinder {
public:
  explicit SymbolFinder(const auto &symbols) {
    for (const llvm::StringRef symbol : symbols)
      byDemangled[llvm::demangle(withoutStaticPrefix(symbol))] = symbol;
  }

  // Empty if there is none, or several.
  std::string operator()(const std::string &ofClang) {
    if (const auto same = byDemangled.find(llvm::demangle(ofClang)); same != byDemangled.end())
      return same->second;
    if (byComparable.empty())
      for (const auto &[demangled, symbol] : byDemangled)
        byComparable.emplace(comparableName(demangled), symbol);
    const std::string name = comparableName(ofClang);
    return byComparable.count(name) == 1 ? byComparable.find(name)->second : "";
  }

private:
  std::map<std::string, std::string> byDemangled;
  std::multimap<std::string, std::string> byComparable;
};

bool adoptAll(const KernelResources &resources, Inventory &inventory) {
  if (resources.empty())
    return false;
  SymbolFinder findSymbol(llvm::make_first_range(resources));
  for (ParsedKernel &parsed : inventory.kernels)
    if (const auto known =
            parsed.isAnalyzed() ? resources.find(findSymbol(parsed.symbol)) : resources.end();
        known != resources.end())
      adoptResources(parsed.kernel, known->second);
  return true;
}

// The compiler's time does not count against ours.
void awaitCompiler(int descriptor) {
  const unsigned secondsLeft = alarm(0);
  pollfd compiler{descriptor, POLLIN, 0};
  llvm::sys::RetryAfterSignal(-1, [&] { return poll(&compiler, 1, -1); });
  alarm(secondsLeft);
}

bool isUpToDate(const std::string &object, const Inventory &inventory) {
  llvm::sys::fs::file_status built;
  return !llvm::sys::fs::status(object, built) && llvm::sys::fs::is_regular_file(built) &&
         llvm::all_of(inventory.userFiles, [&](const std::string &file) {
           llvm::sys::fs::file_status source;
           return llvm::sys::fs::status(file, source) ||
                  source.getLastModificationTime() <= built.getLastModificationTime();
         });
}

KernelResources resourcesOfBuild(const Scope &scope, const Inventory &inventory) {
  const Built &built = scope.built;
  // What -G leaves unoptimized says nothing of the code that is predicted.
  if (llvm::is_contained(scope.flags.forClang, "-D__CUDACC_DEBUG__"))
    return {};
  if (built.compiler >= 0)
    awaitCompiler(built.compiler);
  KernelResources resources;
  if (isUpToDate(built.object, inventory))
    if (const auto file = llvm::MemoryBuffer::getFile(built.object, /*IsText=*/false,
                                                      /*RequiresNullTerminator=*/false))
      resources = resourcesInBinary((*file)->getBuffer(), scope.gpu.computeCapability);
  for (auto &[symbol, reported] : readResources(built.ptxasReport, scope.gpu.computeCapability))
    if (Resources &known = resources[symbol]; known.spills.empty())
      known = std::move(reported);
  return resources;
}

// It holds as long as the files do that Clang has read.
llvm::Expected<std::string> ptxOf(const std::string &source, const ToolkitProgram &nvcc,
                                  const Scope &scope, const Inventory &inventory) {
  const NvccCommand command = nvccCommand(source, scope.flags, scope.gpu);
  const std::optional<DiskCache> cache = DiskCache::open();
  const std::string key =
      "ptx " + nvcc.stamp + searchPathsFromEnvironment() + save(command) + save(inventory.inputs);
  if (std::optional<std::string> known = cached<std::string>(cache, key))
    return *std::move(known);
  llvm::Expected<std::string> ptx = compileToPtx(nvcc, command);
  if (ptx && cache)
    cache->store(key, save(*ptx));
  return ptx;
}

// Clang's, without what is derived from its IR.
Kernel outlineOf(Kernel kernel) {
  kernel.objects.clear();
  kernel.accesses.clear();
  kernel.loops.clear();
  kernel.body.clear();
  kernel.arithmetic.clear();
  return kernel;
}

// PTX has bytes where the source has rows and elements.
void takeDeclarations(const Kernel &ofClang, Kernel &ofNvcc) {
  for (Object &object : ofNvcc.objects)
    for (const Object &declared : ofClang.objects)
      if (declared.name == object.name && declared.space == object.space)
        std::tie(object.elementBytes, object.rowBytes, object.scope, object.isLibrarys) =
            std::tie(declared.elementBytes, declared.rowBytes, declared.scope, declared.isLibrarys);
}

void deriveFromNvccs(const PtxModule &module, const std::string &file, const Settings &settings,
                     Inventory &inventory) {
  // Places keep the paths that Clang has given them.
  std::map<std::string, std::string> spellings;
  for (const std::string &path : inventory.userFiles)
    spellings[canonicalPath(path)] = path;
  PtxSource source{module, file, module.files};
  for (std::string &path : llvm::make_second_range(source.files))
    if (const auto spelled = spellings.find(canonicalPath(path)); spelled != spellings.end())
      path = spelled->second;

  SymbolFinder findSymbol(llvm::map_range(module.kernels(), std::mem_fn(&PtxFunction::name)));
  std::vector<std::pair<ParsedKernel *, const PtxFunction *>> pairs;
  for (ParsedKernel &parsed : inventory.kernels)
    if (const auto function = parsed.isAnalyzed() ? module.functions.find(findSymbol(parsed.symbol))
                                                  : module.functions.end();
        function != module.functions.end() &&
        function->second.parameters.size() == parsed.kernel.argumentBytes.size())
      pairs.emplace_back(&parsed, &function->second);
  const SourceFacts facts{inventory.userFiles};
  forEachInParallel(pairs.size(), settings.execution.threads, [&](size_t index) {
    const auto [parsed, function] = pairs[index];
    Kernel kernel = outlineOf(parsed->kernel);
    if (deriveFromPtx(source, *function, kernel, /*areTypesKnown=*/true, settings.scope.gpu, facts))
      return;
    takeDeclarations(parsed->kernel, kernel);
    parsed->kernel = std::move(kernel);
  });
}

llvm::Error takeNvccsWord(const std::string &source, const Settings &settings,
                          const LaunchesOf &launchesOf, Inventory &inventory) {
  const Scope &scope = settings.scope;
  const std::optional<ToolkitProgram> nvcc = findProgram("nvcc", scope.toolkit);
  const std::optional<ToolkitProgram> ptxas = findProgram("ptxas", scope.toolkit);
  if (!nvcc || !ptxas)
    return failure(
        "--nvcc needs a toolkit's nvcc and ptxas; put them on the PATH, or give --cuda-path");
  llvm::Expected<std::string> ptx = ptxOf(source, *nvcc, scope, inventory);
  if (!ptx)
    return failure("nvcc does not compile it: {}", llvm::toString(ptx.takeError()));
  const std::variant<PtxModule, PtxError> parsed = parsePtxModule(*ptx);
  if (const auto *error = std::get_if<PtxError>(&parsed))
    return failure("nvcc's PTX cannot be read at its line {}: {}", error->line, error->message);
  const auto &module = std::get<PtxModule>(parsed);
  Inventory ofNvcc = inventory;
  std::optional<llvm::Expected<std::string>> cubin;
  sideBySide(
      settings.execution.threads, [&] { deriveFromNvccs(module, source, settings, ofNvcc); },
      [&] { cubin.emplace(assemble(*ptxas, *ptx, module.target, scope.flags, scope.gpu)); });
  std::string code;
  if (llvm::Error error =
          std::move(*cubin).moveInto(code)) // NOLINT(bugprone-unchecked-optional-access)
    return failure("ptxas does not compile it: {}", llvm::toString(std::move(error)));
  const KernelResources resources = resourcesInCubin(code, scope.gpu.computeCapability);
  adoptAll(resources, inventory);
  adoptAll(resources, ofNvcc);
  takeBetterReadings(std::move(ofNvcc), launchesOf, settings.execution.threads, inventory);
  return llvm::Error::success();
}

} // namespace

llvm::Expected<bool> takeCompilersWord(const std::string &source, const Settings &settings,
                                       const LaunchesOf &launchesOf, Inventory &inventory) {
  const Scope &scope = settings.scope;
  // No compiler has seen text that is not saved.
  if (!scope.edited.empty() ||
      llvm::none_of(inventory.kernels, std::mem_fn(&ParsedKernel::isAnalyzed)))
    return false;
  if (!scope.usesNvcc)
    return adoptAll(resourcesOfBuild(scope, inventory), inventory);
  if (llvm::Error error = takeNvccsWord(source, settings, launchesOf, inventory))
    return error;
  return true;
}

} // namespace warplint
