#include "analyzer/recording/recorder/Recorder.h"

#include "analyzer/recording/ArgumentText.h"
#include "analyzer/recording/DataFolder.h"
#include "analyzer/recording/journal/JournalReader.h"
#include "analyzer/support/source/KernelName.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace warplint {
namespace {

std::string contentsOf(const std::string &path) {
  const auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
  return file ? (*file)->getBuffer().str() : "";
}

class Converter {
public:
  Converter(std::string folder, Recording &recording)
      : folder(std::move(folder)), recording(recording) {}

  void add(const journal::Process &process) {
    names.clear();
    for (const journal::WholeLaunch &launch : process.launches)
      if (launch.tally.count > 0)
        recording.launches.push_back(converted(launch));
  }

private:
  std::string pointerText(const journal::DevicePointer &pointer) {
    if (pointer.allocation == 0)
      return "";
    const auto [entry, isNew] = names.try_emplace(pointer.allocation);
    if (isNew) {
      entry->second = fmt::format("a{}", recording.allocations.size() + 1);
      recording.allocations[entry->second] = pointer.allocationBytes;
    }
    return textOf({entry->second, static_cast<int64_t>(pointer.offset)});
  }

  template <class Descriptor> auto withText(const Descriptor &descriptor) {
    return descriptor.converted(
        [&](const journal::DevicePointer &start) { return pointerText(start); },
        [](uint64_t number) { return number; });
  }

  void addArguments(const journal::WholeLaunch &launch, RecordedLaunch &recorded) {
    std::map<size_t, std::map<size_t, std::pair<std::string, size_t>>> named;
    for (const auto &[slot, pointer] : launch.pointers)
      named[slot.argument][slot.offset] = {pointerText(pointer), sizeof(uint64_t)};
    for (const auto &[slot, copy, map] : launch.tensorMaps) {
      if (map.start.allocation == 0)
        continue;
      RecordedTensorMap &added = recorded.tensorMaps.emplace_back("", pointerText(copy));
      added.map = withText(map);
      if (added.at.empty()) {
        added.name = fmt::format("m{}", recorded.tensorMaps.size());
        named[slot.argument][slot.offset] = {added.name, TensorMapBytes};
      }
    }
    for (const auto [index, text] : llvm::enumerate(launch.arguments))
      recorded.arguments.push_back(argumentText(text.substr(0, text.size() / 2),
                                                text.substr(text.size() / 2), named[index]));
  }

  void addContents(const journal::HeldData &held, RecordedLaunch &recorded) {
    const auto [file, isNew] = files.try_emplace(held.data.hash);
    if (isNew)
      file->second =
          addData(recording, contentsOf(fmt::format("{}/{}.data", folder, held.data.hash)));
    RecordedContents &contents = recorded.contents.emplace_back(
        held.variable.empty() ? names[held.data.allocation]
                              : "::" + llvm::demangle(withoutStaticPrefix(held.variable)),
        file->second);
    if (held.data.stretchBytes > 0)
      contents.sample = {journal::SampleBytes, held.data.stretchBytes};
    for (const auto &[visitor, symbol] : held.visitors)
      contents.skipped.push_back(
          {llvm::demangle(withoutStaticPrefix(symbol)),
           visitor.isPassed ? std::optional(visitor.slot.argument + 1) : std::nullopt,
           visitor.slot.offset});
    std::ranges::sort(contents.skipped, {}, [](const RecordedVisitor &visitor) {
      return std::tie(visitor.kernel, visitor.argument, visitor.offset);
    });
  }

  RecordedLaunch converted(const journal::WholeLaunch &whole) {
    const journal::LaunchEntry &launch = whole.launch;
    RecordedLaunch recorded{.kernel = llvm::demangle(withoutStaticPrefix(whole.symbol)),
                            .grid = shortShape(launch.grid, 1),
                            .block = shortShape(launch.block, 1),
                            .cluster = shortShape(launch.cluster, 0),
                            .sharedBytes = launch.sharedBytes,
                            .count = whole.tally.count,
                            .differing = whole.tally.differing,
                            .followsSkippedResults = launch.followsSkippedResults};
    if (launch.sharedPercent >= 0 && launch.sharedPercent <= 100)
      recorded.sharedPercent = launch.sharedPercent;
    addArguments(whole, recorded);
    for (const auto &[handle, texture] : whole.textures)
      recorded.textures.push_back({handle, withText(texture)});
    for (const journal::HeldData &held : whole.data)
      addContents(held, recorded);
    return recorded;
  }

  std::string folder;
  Recording &recording;
  std::map<uint64_t, std::string> names; // of this process's allocations
  std::map<uint64_t, std::string> files; // by the journal's hash
};

} // namespace

void addJournals(const std::string &folder, Recording &recording, std::vector<std::string> &notes) {
  Converter converter(folder, recording);
  for (unsigned number = 0;; ++number) {
    const std::string stem = fmt::format("{}/{}", folder, number);
    if (!llvm::sys::fs::exists(stem + ".counts"))
      return;
    const journal::Process process =
        journal::readJournal(contentsOf(stem + ".journal"), contentsOf(stem + ".counts"));
    converter.add(process);
    for (const std::string &note : process.notes)
      if (!llvm::is_contained(notes, note))
        notes.push_back(note);
  }
}

} // namespace warplint
