// Makes launch sites of a recording's launches, for the kernels as they are now.
#pragma once

#include "analyzer/host/workload/Workload.h"
#include "analyzer/recording/Recording.h"

namespace warplint {

class SiteMaker {
public:
  // Tells the visitors of the kernels that a skipped one may be.
  using FindVisitors = std::function<std::set<Visitor>(const RecordedVisitor &)>;

  // It adds allocations and unknowns to the workload.
  SiteMaker(const Recording &recording, Workload &workload, FindVisitors findVisitors)
      : recording(recording), workload(workload), findVisitors(std::move(findVisitors)) {}

  // Why the arguments do not suit the kernel, if they do not.
  std::optional<std::string> mismatch(const RecordedLaunch &launch, const Kernel &kernel) const;
  // `fixedArguments` are the numbers that the source has for any run, by their parameters.
  LaunchSite siteOf(const RecordedLaunch &launch, const Kernel &kernel,
                    const std::map<size_t, Expr> &fixedArguments, bool areResultsWanted);

private:
  Expr pointerTo(const std::string &name, int64_t offset);
  Expr pointerTo(const std::string &text);
  // Null if it was not recorded.
  std::optional<Expr> valueOf(const RecordedLaunch &launch, const Kernel &kernel, size_t index);
  template <class Descriptor> auto withValues(const Descriptor &descriptor);
  ContentsSite inFile(const RecordedContents &contents, std::optional<uint64_t> bytes);
  ContentsSite described(const RecordedContents &contents, std::optional<uint64_t> bytes);
  void addContents(const RecordedLaunch &launch, const Kernel &kernel, bool areResultsWanted,
                   LaunchSite &site);

  const Recording &recording;
  Workload &workload;
  FindVisitors findVisitors;
  std::map<std::string, size_t> allocations;
  std::map<std::string, Bytes> data;
};

} // namespace warplint
