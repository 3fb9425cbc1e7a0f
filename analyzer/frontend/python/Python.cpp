#include "analyzer/frontend/python/Python.h"

#include "analyzer/support/Failure.h"
#include "analyzer/support/storage/JsonField.h"
#include "analyzer/support/storage/ScratchFolder.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace warplint {
namespace {

// The script is given the file for its answer, and then the arguments. It stands in a folder of its
// own, so no module of the working directory can take the place of one that it imports.
llvm::Expected<Field> runScript(const char *script, const std::vector<std::string> &arguments) {
  const std::string name = llvm::sys::Process::GetEnv("WARPLINT_PYTHON").value_or("python3");
  const llvm::ErrorOr<std::string> interpreter =
      name.empty() ? std::make_error_code(std::errc::invalid_argument)
                   : llvm::sys::findProgramByName(name);
  if (!interpreter || !llvm::sys::fs::can_execute(*interpreter))
    return failure("there is no '{}' to run; put Python on the PATH, or in $WARPLINT_PYTHON", name);
  const ScratchFolder folder;
  std::map<std::string, llvm::StringRef> scripts;
  const auto add = [&](const char *file, llvm::StringRef text) { scripts[folder / file] = text; };
#include "PythonScripts.inc"
  std::vector<std::string> command = {*interpreter, "-B", folder / script, folder / "answer.json"};
  llvm::append_range(command, arguments);
  llvm::Expected<std::string> text = folder.run(command, scripts, folder / "answer.json");
  llvm::Expected<llvm::json::Value> answer = text ? parseJson(*text) : text.takeError();
  if (!answer)
    return answer.takeError();
  return Field(std::move(*answer));
}

std::vector<std::string> textsOf(const Field &list) {
  std::vector<std::string> texts;
  for (const Field &element : list.elements())
    texts.push_back(element.text());
  return texts;
}

} // namespace

llvm::Expected<PythonEnvironment> askPython() {
  llvm::Expected<Field> answer = runScript("find_headers.py", {});
  if (!answer)
    return answer.takeError();
  PythonEnvironment environment{.interpreter = (*answer)["interpreter"].text(),
                                .standardOfTorch = (*answer)["standard"].text()};
  for (const Field &package : (*answer)["packages"].elements())
    environment.includeFolders[package["name"].text()] = textsOf(package["folders"]);
  return environment;
}

llvm::Expected<PythonFile> readPythonFile(const std::string &path) {
  llvm::Expected<Field> answer = runScript("find_cuda.py", {path});
  if (!answer)
    return answer.takeError();
  PythonFile file;
  for (const Field &source : (*answer)["sources"].elements())
    file.sources.push_back(
        {source["text"].text(), textsOf(source["flags"]), textsOf(source["calls"])});
  for (const Field &problem : (*answer)["unchecked"].elements())
    file.unchecked.push_back({{path, static_cast<unsigned>(problem["line"].integer()),
                               static_cast<unsigned>(problem["column"].integer())},
                              problem["message"].text()});
  return file;
}

} // namespace warplint
