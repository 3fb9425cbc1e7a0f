#include "analyzer/frontend/compiler/PtxFile.h"

#include "analyzer/support/Failure.h"
#include "analyzer/support/source/TextFile.h"
#include "analyzer/support/storage/JsonField.h"

#include <filesystem>
#include <llvm/Support/MemoryBuffer.h>

namespace warplint {
namespace {

// tt.func public @add(%x: !tt.ptr<f32> {...} loc("x"(#loc)), %n: i32 loc("n"(#loc))) attributes
// {...}
//
// A value that Triton has made a constant is not among them. Before 3.5 they were only numbered.
std::vector<std::string> parametersIn(llvm::StringRef ttir) {
  std::vector<std::string> names;
  for (const llvm::StringRef part : llvm::drop_begin(
           llvm::split(ttir.split("tt.func public @").second.split('\n').first, '%'))) {
    // A tensor's descriptor is passed as several values.
    if (part.contains("tensordesc"))
      break;
    names.push_back(part.split(':').first.str());
  }
  return names;
}

} // namespace

llvm::Expected<std::optional<TritonMetadata>> tritonMetadataOf(const std::string &ptxPath) {
  const auto beside = [&](const char *ending) {
    return std::filesystem::path(ptxPath).replace_extension(ending).string();
  };
  const llvm::ErrorOr<std::string> text = readTextFile(beside(".json"));
  if (!text || !llvm::StringRef(*text).contains("\"num_warps\""))
    return std::nullopt;
  llvm::Expected<llvm::json::Value> parsed = parseJson(*text);
  if (!parsed)
    return failure("Triton's metadata in {} is not JSON: {}", beside(".json"),
                   llvm::toString(parsed.takeError()));
  const Field all(*std::move(parsed));
  TritonMetadata metadata{static_cast<uint64_t>(std::max<int64_t>(0, all["shared"].integer())),
                          static_cast<unsigned>(all["target"]["arch"].integer())};
  metadata.cluster[0] = std::clamp<int64_t>(all["num_ctas"].integer(), 1, UINT8_MAX);
  if (const auto cubin = llvm::MemoryBuffer::getFile(beside(".cubin")))
    metadata.cubin = (*cubin)->getBuffer();
  if (const llvm::ErrorOr<std::string> ttir = readTextFile(beside(".ttir")))
    metadata.parameters = parametersIn(*ttir);
  return metadata;
}

} // namespace warplint
