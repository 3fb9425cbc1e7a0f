// One open buffer, and the analysis that is under way or done for it.
#pragma once

#include "analyzer/driver/project/Jobs.h"
#include "analyzer/driver/project/Workers.h"
#include "analyzer/support/storage/JsonField.h"
#include "analyzer/tools/lsp/Findings.h"

#include <chrono>

namespace warplint {

struct AnalyzedDocument {
  FileResult result; // without what the baseline has
  Totals shown;
  SourceText text; // as it was analyzed
};

class Document {
public:
  explicit Document(std::string path) : path(std::move(path)) {}

  // Drops the result, and stops the work on the next.
  void invalidate();
  // Whether its database, configuration or baseline is not the one that it was planned with.
  bool isPlanStale(const Request &request) const { return stamp != stampNow(request); }
  // As far as the last analysis tells.
  bool includes(const std::string &header) const { return headers.contains(header); }
  bool areHeadersStale() const;
  void forgetPlan() { stamp.clear(); }

  // Notes where the user is typing.
  void edit(std::string newText);
  void start(const Request &request, EditedFiles buffers, unsigned timeoutSeconds);
  // The first answer runs no kernel on its data. Where the whole file takes long, it is also of the
  // edited kernel alone, beside the others' last findings. If there is more to come, this gives
  // that answer, and `analyzed` stays empty.
  std::optional<AnalyzedDocument> finish(const std::optional<std::string> &baseline,
                                         Remarks remarks);

  std::string path;
  std::string text;
  int64_t version = 0;
  bool wantsFixes = false; // each costs a parse, so they are tried once a client asks
  std::optional<Worker> worker;
  std::optional<AnalyzedDocument> analyzed;
  std::vector<Field> waiting; // requests

private:
  std::string stampNow(const Request &request) const;

  std::optional<std::string> kernelInHand() const;

  // What the last whole analysis found, with its lines moved by the edits since.
  struct Earlier {
    std::map<unsigned, std::string> kernels; // by the line of their definition in this file
    std::vector<LaunchResult> launches;
    bool wasSlow = false;
  };
  Earlier earlier = {};
  std::optional<unsigned> editedLine;
  std::optional<std::string> firstKernel; // if the worker has that alone
  bool hasFirstAnswer = false;
  std::chrono::steady_clock::time_point started;
  std::string stamp;
  std::set<std::string> headers;
  std::string headersStamp;
  Job job = {};
  bool isExcluded = false;
};

} // namespace warplint
