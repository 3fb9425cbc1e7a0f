#include "analyzer/frontend/compiler/PtxFile.h"

#include "analyzer/device/ptx/Places.h"
#include "analyzer/support/Failure.h"
#include "analyzer/support/source/KernelName.h"
#include "analyzer/support/source/TextFile.h"
#include "models/kernel/Launch.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <llvm/Support/MemoryBuffer.h>

namespace warplint {
namespace {

using llvm::StringRef;

// `tiles::copy<float, 4>` for its mangled name.
std::string readableName(StringRef symbol) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string mangled = withoutStaticPrefix(symbol).str();
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction())
    return mangled;
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionName(nullptr, nullptr), std::free);
  return llvm::join(llvm::split(name.get(), "(anonymous namespace)::"), "");
}

Type typeOf(PtxType type) {
  return {static_cast<uint8_t>(std::min(64U, type.bits)), type.isFloat()};
}

// A structure has only its size in PTX. Its fields are what the kernel reads of it.
std::map<StringRef, std::map<uint64_t, Type>> fieldsReadBy(const PtxFunction &function) {
  std::map<StringRef, std::map<uint64_t, Type>> fields;
  for (const PtxStatement &statement :
       function.body ? llvm::ArrayRef(*function.body) : llvm::ArrayRef<PtxStatement>())
    if (const auto *load = std::get_if<PtxInstruction>(&statement.what);
        load != nullptr && load->opcode.starts_with("ld.param") && load->operands.size() == 2 &&
        !load->operands[1].parts.empty()) {
      const PtxOpcode opcode(load->opcode);
      const PtxOperand &address = load->operands[1].parts[0];
      for (uint64_t element = 0; element < opcode.vectorLength(); ++element)
        fields[address.name].emplace(address.bits + element * opcode.lastType().bits / 8,
                                     typeOf(opcode.lastType()));
    }
  return fields;
}

void addParameters(const PtxFunction &function, Kernel &kernel) {
  std::map<StringRef, std::map<uint64_t, Type>> fields = fieldsReadBy(function);
  for (const auto [position, written] : llvm::enumerate(function.parameters)) {
    const auto argument = static_cast<unsigned>(position);
    StringRef name = written.name;
    if (name.consume_front(function.name))
      name.consume_front("_");
    kernel.argumentBytes.push_back(written.bytes());
    if (!written.elements) {
      kernel.parameters.push_back({name.str(), typeOf(written.type), written.isPointer, argument});
      continue;
    }
    // A tensor map is only pointed to, and has its handle in its first word.
    if (written.bytes() == TensorMapBytes)
      fields[written.name].emplace(0, Int64);
    uint64_t end = 0;
    for (const auto &[offset, type] : fields[written.name])
      if (offset >= end && offset < written.bytes()) {
        kernel.parameters.push_back({fmt::format("{}.at{}", name.str(), offset), type, false,
                                     argument, static_cast<unsigned>(offset)});
        end = offset + type.bits / 8;
      }
  }
}

void addBounds(const PtxFunction &function, Kernel &kernel) {
  const auto shapeOf = [&](StringRef directive) -> std::optional<Dim3> {
    constexpr uint64_t Most = 1 << 16;
    const auto found = function.directives.find(directive);
    if (found == function.directives.end() || found->second.empty())
      return std::nullopt;
    Dim3 shape = {1, 1, 1};
    for (auto [size, written] : llvm::zip(shape, found->second))
      size = std::clamp<uint64_t>(written, 1, Most);
    return shape;
  };
  kernel.block = shapeOf(".reqntid");
  kernel.cluster = shapeOf(".reqnctapercluster");
  kernel.isGridInClusters = function.directives.contains(".blocksareclusters");
  if (const std::optional<Dim3> most = kernel.block ? kernel.block : shapeOf(".maxntid"))
    kernel.maxThreads = std::min<uint64_t>(volumeOf(*most), UINT16_MAX);
  kernel.leastBlocks = shapeOf(".minnctapersm").value_or(Dim3{1})[0];
  if (const std::optional<Dim3> registers = shapeOf(".maxnreg"))
    kernel.maxRegisters = (*registers)[0];
}

Location placeOf(const PtxFunction &function, const PtxSource &source) {
  const std::optional<PtxPlace> first = firstPlaceOf(function);
  const auto file = first ? source.files.find((*first)[0]) : source.files.end();
  if (!first || file == source.files.end())
    return {source.path, function.line, 1};
  return {file->second, static_cast<unsigned>((*first)[1]),
          std::max(1U, static_cast<unsigned>((*first)[2]))};
}

} // namespace

llvm::Expected<std::string> readPtxFile(const std::string &path, const EditedFiles &edited) {
  const auto unsaved = edited.find(canonicalPath(path));
  uint64_t bytes = unsaved != edited.end() ? unsaved->second.size() : 0;
  if (unsaved == edited.end())
    std::ignore = llvm::sys::fs::file_size(path, bytes);
  if (bytes > MostPtxBytes)
    return failure("it is larger than the {} MiB that a module of PTX may have",
                   MostPtxBytes >> 20);
  llvm::ErrorOr<std::string> text =
      unsaved != edited.end() ? decodedText(unsaved->second) : readTextFile(path);
  if (!text)
    return failure("cannot read it: {}", text.getError().message());
  // NVRTC hands it over with the zero that ends it.
  text->resize(StringRef(*text).rtrim('\0').size());
  return *std::move(text);
}

std::string targetOfPtxFile(const std::string &path) {
  constexpr uint64_t HeadBytes = 1 << 14;
  static const llvm::Regex target("^[ \t]*\\.target[ \t]+(sm_[0-9]+[af]?)", llvm::Regex::Newline);
  std::string text;
  if (const auto piped = pipedFiles.find(canonicalPath(path)); piped != pipedFiles.end())
    text = piped->second.substr(0, HeadBytes);
  else if (uint64_t bytes = 0;
           llvm::sys::fs::is_regular_file(path) && !llvm::sys::fs::file_size(path, bytes))
    if (const auto head = llvm::MemoryBuffer::getFileSlice(path, std::min(bytes, HeadBytes), 0))
      text = decodedText((*head)->getBuffer());
  llvm::SmallVector<StringRef> parts;
  return target.match(text, &parts) ? parts[1].str() : "";
}

PtxSource sourceOf(const PtxModule &module, const std::string &path) {
  PtxSource source{module, path, {}};
  for (const auto &[number, written] : module.files) {
    const std::string beside = std::filesystem::path(path).parent_path() / written;
    source.files[number] = llvm::sys::fs::is_regular_file(beside) ? shortPath(beside) : written;
  }
  return source;
}

std::set<std::string> userFilesOf(const PtxSource &source) {
  std::set<std::string> files = {source.path};
  for (const StringRef file : llvm::make_second_range(source.files))
    if (llvm::none_of(std::array{"/usr/include/", "/usr/lib/", "/targets/", "/cuda/include/",
                                 "/triton/", "/_inductor/", "/numba", "-packages/"},
                      [&](const char *mark) { return file.contains(mark); }) &&
        !llvm::is_contained({"standard.py", "triton_helpers.py"}, file))
      files.insert(file.str());
  for (const PtxFunction *kernel : source.module.kernels())
    files.insert(placeOf(*kernel, source).file);
  return files;
}

Kernel outlineOf(const PtxFunction &function, const PtxSource &source) {
  Kernel kernel{.name = readableName(function.name), .location = placeOf(function, source)};
  kernel.spelling = kernel.name;
  addParameters(function, kernel);
  addBounds(function, kernel);
  // Of the compilers for Python, only Triton fixes the block.
  if (kernel.block && kernel.location.file.ends_with(".py"))
    kernel.language = Language::Triton;
  return kernel;
}

bool marksItsPointers(const PtxFunction &function) {
  return llvm::any_of(function.parameters, std::mem_fn(&PtxVariable::isPointer));
}

} // namespace warplint
