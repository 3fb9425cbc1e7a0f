#include "analyzer/recording/RecordedSites.h"

#include "analyzer/host/launch/LaunchContents.h"
#include "analyzer/recording/ArgumentText.h"
#include "analyzer/recording/DataFolder.h"
#include "analyzer/support/Figures.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace {

Shape shapeOf(const std::vector<uint64_t> &sizes) {
  Shape shape = unitShape();
  for (const auto [axis, size] : llvm::enumerate(sizes))
    shape[axis] = constant(size, Int32);
  return shape;
}

std::vector<const Parameter *> partsOf(const Kernel &kernel, size_t argument) {
  std::vector<const Parameter *> parts;
  for (const Parameter &parameter : kernel.parameters)
    if (parameter.argument == argument)
      parts.push_back(&parameter);
  return parts;
}

std::optional<std::string> misfit(const ParsedArgument &argument, uint64_t bytes,
                                  const std::vector<const Parameter *> &parts) {
  if (argument.isOpen)
    return std::nullopt;
  if (argument.number)
    return parts.size() != 1 ? "is a structure, and the workload has one number"
           : argument.number->misfit("", parts[0]->type)
               ? std::optional("cannot hold the workload's number")
               : std::nullopt;
  if (argument.bytes.size() != bytes)
    return fmt::format("has {} bytes, and {} in the workload", bytes, argument.bytes.size());
  // A pointer is never that small, so arguments have changed places.
  constexpr uint64_t LowestAddress = uint64_t{1} << 32;
  if (parts.size() == 1 && parts[0]->isPointer && bytes == sizeof(uint64_t) &&
      argument.pointers.empty())
    if (const uint64_t number = Bytes(argument.bytes).read(0, Int64);
        number != 0 && number < LowestAddress)
      return fmt::format("is a pointer, and the number {} in the workload", number);
  if (parts.size() == 1 && parts[0]->type.isFloat && !argument.pointers.empty())
    return "is a number, and a pointer in the workload";
  return std::nullopt;
}

bool isTextureHandle(const Kernel &kernel, size_t parameter) {
  return llvm::any_of(kernel.accesses, [&](const Access &access) {
    return access.isImage() && access.base == kernel.parameter(parameter);
  });
}

} // namespace

std::optional<std::string> SiteMaker::mismatch(const RecordedLaunch &launch,
                                               const Kernel &kernel) const {
  if (launch.arguments.size() != kernel.argumentBytes.size())
    return fmt::format("it has {} {}, and {} in the workload", kernel.argumentBytes.size(),
                       kernel.argumentBytes.size() == 1 ? "argument" : "arguments",
                       launch.arguments.size());
  for (const auto [index, text, bytes] : llvm::enumerate(launch.arguments, kernel.argumentBytes)) {
    const std::vector<const Parameter *> parts = partsOf(kernel, index);
    if (const std::optional<std::string> why = misfit(
            llvm::cantFail(parseArgument(text, launch, recording.allocations)), bytes, parts))
      return fmt::format(
          "argument {}{} {}", index + 1,
          parts.empty() ? "" : " (" + parts[0]->name.substr(0, parts[0]->name.find('.')) + ")",
          *why);
  }
  return std::nullopt;
}

Expr SiteMaker::pointerTo(const std::string &name, int64_t offset) {
  const auto [entry, isNew] = allocations.try_emplace(name, workload.allocations.size());
  if (isNew)
    workload.addAllocation({constant(recording.allocations.at(name), Int64)});
  return leaf(Op::Allocation, Int64, entry->second) + offset;
}

Expr SiteMaker::pointerTo(const std::string &text) {
  const std::optional<NamedPointer> pointer = parsePointer(text, recording.allocations);
  return pointer ? pointerTo(pointer->name, pointer->offset) : workload.addAllocation();
}

template <class Descriptor> auto SiteMaker::withValues(const Descriptor &descriptor) {
  return descriptor.converted([&](const std::string &start) { return pointerTo(start); },
                              [](uint64_t number) { return constant(number, Int64); });
}

std::optional<Expr> SiteMaker::valueOf(const RecordedLaunch &launch, const Kernel &kernel,
                                       size_t index) {
  const Parameter &parameter = kernel.parameters[index];
  const Type type = parameter.type;
  const ParsedArgument argument = llvm::cantFail(
      parseArgument(launch.arguments[parameter.argument], launch, recording.allocations));
  // Of a wide number the kernel may have used the low bytes alone.
  if (argument.isOpen || argument.gaps.contains(parameter.offset))
    return std::nullopt;
  if (const auto pointer = argument.pointers.find(parameter.offset);
      pointer != argument.pointers.end() && type == Int64) {
    const auto &[name, offset] = pointer->second;
    const auto map = std::ranges::find(launch.tensorMaps, name, &RecordedTensorMap::name);
    return recording.allocations.contains(name)
               ? pointerTo(name, offset)
               : workload.addAllocation({.tensorMaps = {{0, withValues(map->map)}}});
  }
  const Expr number = argument.number
                          ? argument.number->as(type)
                          : constant(Bytes(argument.bytes).read(parameter.offset, type), type);
  const auto texture = std::ranges::find(launch.textures, number.bits(), &RecordedTexture::handle);
  if (texture != launch.textures.end() && isTextureHandle(kernel, index))
    return workload.addAllocation({.texture = withValues(texture->texture)});
  // It was allocated past the runtime. Its low bits still tell how it is aligned.
  constexpr uint64_t Alignment = 256;
  if (parameter.isPointer && !number.is(0))
    return workload.addAllocation() + remainder(number, Alignment);
  return number;
}

ContentsSite SiteMaker::inFile(const RecordedContents &contents, std::optional<uint64_t> bytes) {
  const auto [entry, isNew] = data.try_emplace(contents.file);
  if (isNew)
    entry->second = expandData(recording, contents.file);
  const size_t kept = entry->second.view().size();
  ContentsSite site{
      {kept > 0 ? LayerSite::of(entry->second, 0, bytes.value_or(kept)) : LayerSite::unknown()},
      {Why::DataRecorded}};
  if (!contents.sample.empty()) {
    site.layers[0].keptBytes = contents.sample[0];
    site.layers[0].stretchBytes = contents.sample[1];
    site.doubt = {.why = Why::DataSampled, .number = kept};
  }
  return site;
}

ContentsSite SiteMaker::described(const RecordedContents &contents, std::optional<uint64_t> bytes) {
  ContentsSite site;
  if (contents.file.empty())
    site.layers = {{.elementBytes = 0,
                    .formula = llvm::cantFail(
                        parseFormula(contents.values, "i", llvm::xxh3_64bits(contents.of)))}};
  else
    site = inFile(contents, bytes);
  std::set<Visitor> visitors;
  for (const RecordedVisitor &visitor : contents.skipped)
    visitors.merge(findVisitors(visitor));
  if (!visitors.empty())
    site.layers.push_back(LayerSite::visitedBy(std::move(visitors)));
  return site;
}

// Only what steers the kernel is expanded; and all of it if a later one may read its results.
void SiteMaker::addContents(const RecordedLaunch &launch, const Kernel &kernel,
                            bool areResultsWanted, LaunchSite &site) {
  const SteeringArrays steering = steeringArraysOf(kernel, areResultsWanted);
  for (const RecordedContents &contents : launch.contents) {
    const auto allocation = allocations.find(contents.of);
    const std::string variable = llvm::StringRef(contents.of).ltrim(':').str();
    if (allocation != allocations.end() && llvm::any_of(steering.parameters, [&](size_t index) {
          return allocationIn(site.arguments[index]) == allocation->second;
        }))
      site.contents[allocation->second] =
          described(contents, recording.allocations.at(contents.of));
    else if (!recording.allocations.contains(contents.of) &&
             llvm::any_of(steering.objects, [&](size_t index) {
               const Object &object = kernel.objects[index];
               return object.qualifiedName() == variable || (object.name == contents.of);
             }))
      site.variables[variable] = described(contents, std::nullopt);
  }
}

LaunchSite SiteMaker::siteOf(const RecordedLaunch &launch, const Kernel &kernel,
                             const std::map<size_t, Expr> &fixedArguments, bool areResultsWanted) {
  LaunchSite site{.grid = shapeOf(launch.grid),
                  .block = shapeOf(launch.block),
                  .sharedBytes = constant(launch.sharedBytes, Int64),
                  .preferences = {launch.sharedPercent},
                  .cluster = shapeOf(launch.cluster),
                  .isRecorded = true};
  if (!recording.run || recording.run->hasAllLaunches())
    site.count = constant(launch.count, Int64);
  if (launch.differing > 0)
    site.caveat = fmt::format("it stands for {} later launches with other arguments or grids",
                              groupedCount(static_cast<double>(launch.differing)));
  for (const auto [index, parameter] : llvm::enumerate(kernel.parameters))
    if (const std::optional<Expr> recorded = valueOf(launch, kernel, index))
      site.arguments.push_back(*recorded);
    else if (parameter.isPointer)
      site.arguments.push_back(workload.addAllocation({.isForeign = true}));
    else if (fixedArguments.contains(index))
      site.arguments.push_back(fixedArguments.at(index));
    else
      site.arguments.push_back(workload.addUnknown({parameter.name, parameter.type, true}));
  for (const RecordedTensorMap &map : launch.tensorMaps)
    if (const std::optional<NamedPointer> copy = parsePointer(map.at, recording.allocations)) {
      const TensorMapSite copied = withValues(map.map);
      const size_t allocation = pointerTo(copy->name, 0).index();
      workload.allocations[allocation].tensorMaps[copy->offset] = copied;
    }
  addContents(launch, kernel, areResultsWanted, site);
  return site;
}

} // namespace warplint
