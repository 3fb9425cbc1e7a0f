// libFuzzer's entry to the parsers that we wrote. The first byte chooses one.
#include "analyzer/device/DeriveKernel.h"
#include "analyzer/frontend/command/CompilerFlags.h"
#include "analyzer/frontend/compiler/PtxFile.h"
#include "analyzer/frontend/compiler/Resources.h"
#include "analyzer/host/workload/LaunchOptions.h"
#include "analyzer/host/workload/StatedCall.h"
#include "analyzer/output/Formats.h"
#include "analyzer/recording/ArgumentText.h"
#include "analyzer/result/ResultJson.h"
#include "analyzer/support/source/Suppression.h"
#include "analyzer/support/storage/JsonField.h"
#include "analyzer/tools/cli/Match.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

void derivePtx(llvm::StringRef text) {
  static const Gpu gpu = findGpu("h100").value_or(Gpu());
  const std::variant<PtxModule, PtxError> parsed = parsePtxModule(text);
  const auto *module = std::get_if<PtxModule>(&parsed);
  if (module == nullptr)
    return;
  const PtxSource source{*module, "/fuzz.ptx", module->files};
  for (const PtxFunction *function : module->kernels()) {
    Kernel kernel = outlineOf(*function, source);
    deriveFromPtx(source, *function, kernel, marksItsPointers(*function), gpu, {});
  }
}

} // namespace
} // namespace warplint

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  using namespace warplint;
  const llvm::StringRef whole(data, size);
  const llvm::StringRef text = whole.substr(1);
  SourceText source({{"/fuzz.cu", text.str()}});
  std::vector<std::string> words;
  switch (whole.empty() ? ' ' : whole[0]) {
  case 'f':
    for (const llvm::StringRef word : llvm::split(text, ' '))
      words.push_back(word.str());
    // Options files would be read from wherever the input points.
    if (!text.contains('@') && !text.contains("opt"))
      llvm::consumeError(readCompilerFlags(words).takeError());
    break;
  case 'x': parsePtxStatements(text); break;
  case 'p': derivePtx(text); break;
  case 'e':
    resourcesInBinary(text, 90);
    resourcesInCubin(text, 90);
    break;
  case 'a':
    annotationsAt({"/fuzz.cu", 3, 1}, source);
    Suppressions(source).silences({"/fuzz.cu", 2, 1}, "bank-conflict");
    break;
  case 'c':
    if (const auto profile = llvm::expectedToOptional(readProfile(text, {"dram__bytes_read.sum"})))
      comparableName(profile->launches[0].kernel);
    break;
  case 'k': llvm::consumeError(parseCall(text).takeError()); break;
  case 'v': llvm::consumeError(parseFormula(text, "i", 0).takeError()); break;
  case 'w':
    llvm::consumeError(parseArgument(text, {.tensorMaps = {{"m1"}}}, {{"a1", 64}}).takeError());
    break;
  case 's':
    if (const auto report = llvm::expectedToOptional(parseReport(text, ""))) {
      Terminal out(llvm::nulls());
      printTextReport(*report, Tables::ForTellingLaunches, out);
      printOverviews(*report, UsualChanges, out);
      printJsonReport(*report, llvm::nulls());
    }
    break;
  case 'r': readResources(text, 90); break;
  default: llvm::consumeError(parseJson(text).takeError());
  }
  return 0;
}
