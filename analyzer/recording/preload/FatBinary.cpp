#include "analyzer/recording/preload/FatBinary.h"

#include "analyzer/support/cubin/Images.h"

namespace warplint::preload {
namespace {

struct Wrapper {
  uint32_t magic;
  uint32_t version;
  const char *binary;
};

std::vector<CodeImage> imagesOf(const void *wrapper, unsigned computeCapability) {
  const char *binary = static_cast<const Wrapper *>(wrapper)->binary;
  const auto header = readAt<BinaryHeader>({binary, sizeof(BinaryHeader)}, 0);
  return imagesIn({binary, header.headerBytes + header.bytes}, computeCapability);
}

} // namespace

std::optional<CompiledKernel> codeOfKernel(const void *wrapper, const std::string &symbol,
                                           unsigned computeCapability) {
  std::optional<CompiledKernel> code;
  for (const CodeImage &image : imagesOf(wrapper, computeCapability)) {
    const unsigned architecture = image.header.architecture;
    // PTX tells better than machine code which bytes are used, if it is the PTX that the code came
    // from.
    if (code && !image.isCubin() && architecture == code->virtualArchitecture)
      code->arguments = argumentsInPtx(image.contents(), symbol).value_or(code->arguments);
    if (code)
      continue;
    if (image.isCubin())
      code = kernelInCubin(image.contents(), symbol, architecture);
    else if (std::optional<KeptBytes> arguments = argumentsInPtx(image.contents(), symbol))
      code = {.arguments = *std::move(arguments),
              .virtualArchitecture = architecture,
              .architecture = computeCapability,
              .mostThreads = mostThreadsInPtx(image.contents(), symbol)};
    if (code)
      code->isLoadable = image.runsOn(computeCapability);
    if (code && !image.isCubin())
      break;
  }
  return code;
}

std::string initializerOf(const void *wrapper, const std::string &symbol,
                          unsigned computeCapability) {
  const std::vector<CodeImage> images = imagesOf(wrapper, computeCapability);
  if (images.empty())
    return "";
  return images[0].isCubin() ? initializerInCubin(images[0].contents(), symbol)
                             : initializerInPtx(images[0].contents(), symbol);
}

} // namespace warplint::preload
