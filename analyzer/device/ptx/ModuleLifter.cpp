#include "analyzer/device/ptx/BodyLifter.h"
#include "analyzer/device/ptx/Places.h"

#include <llvm/TargetParser/Triple.h>

namespace warplint {
namespace {

// For each axis, from `.reqntid`.
std::vector<uint64_t> mostThreadsOf(const PtxFunction &kernel) {
  constexpr uint64_t LargestBlock = 1024;
  std::vector<uint64_t> most;
  if (const auto required = kernel.directives.find(".reqntid");
      required != kernel.directives.end()) {
    most = required->second;
    most.resize(3, 1);
  }
  for (uint64_t &threads : most)
    threads = std::clamp<uint64_t>(threads, 1, LargestBlock);
  return most;
}

// Variables and functions are made when they are first named, so a kernel costs what it uses.
class ModuleLifter : public PtxSurroundings {
public:
  ModuleLifter(const PtxSource &source, llvm::Module &module)
      : source(source), module(module), debug(module) {
    module.setTargetTriple(llvm::Triple("nvptx64-nvidia-cuda"));
    module.setDataLayout(module.getTargetTriple().computeDataLayout());
    debug.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C),
                            debug.createFile(source.path, ""), "", true, "", 0, "",
                            llvm::DICompileUnit::LineTablesOnly);
  }

  std::optional<PtxError> lift(const PtxFunction &kernel) {
    find(kernel.name);
    while (!pending.empty())
      if (const auto [written, function] = pending.pop_back_val();
          std::optional<PtxError> error = liftFunction(*written, *function))
        return error;
    // Shared variables lie in the order of their declarations.
    for (llvm::GlobalVariable *variable : llvm::make_second_range(variables)) {
      module.removeGlobalVariable(variable);
      module.insertGlobalVariable(variable);
    }
    debug.finalize();
    return std::nullopt;
  }

  llvm::Constant *find(llvm::StringRef name) override {
    if (const auto known = made.find(name); known != made.end())
      return known->second;
    if (const auto variable = source.module.variables.find(name);
        variable != source.module.variables.end())
      return made.try_emplace(name, define(variable->second)).first->second;
    if (const auto function = source.module.functions.find(name);
        function != source.module.functions.end())
      return made.try_emplace(name, declare(function->second)).first->second;
    return nullptr;
  }

  llvm::Constant *define(const PtxVariable &variable) override {
    return variables.emplace(variable.name.begin(), defineVariable(variable, module))->second;
  }

private:
  llvm::Function *declare(const PtxFunction &written) {
    llvm::LLVMContext &context = module.getContext();
    std::vector<llvm::Type *> types(written.results.size() + written.parameters.size(),
                                    llvm::PointerType::get(context, 0));
    for (auto [parameter, type] : llvm::zip(written.parameters, types))
      if (written.isKernel && !parameter.elements)
        type = llvmTypeOf(parameter.type, context);
    // No name of PTX has a dot, so this one cannot be taken for an intrinsic's.
    std::string name = written.name.str();
    std::ranges::replace(name, '.', '_');
    llvm::Function *function = llvm::Function::Create(
        llvm::FunctionType::get(llvm::Type::getVoidTy(context), types, false),
        llvm::Function::ExternalLinkage, name, module);
    function->setDoesNotThrow();
    if (written.directives.contains(".noreturn") || written.name == "__assertfail")
      function->setDoesNotReturn();
    // A kernel that another one launches is only named.
    if (written.body && (!written.isKernel || module.size() == 1))
      pending.emplace_back(&written, function);
    return function;
  }

  static void bindKernelParameter(const PtxVariable &parameter, llvm::Argument &argument,
                                  PtxFrame &frame) {
    if (!parameter.elements) {
      llvm::AllocaInst *copy = frame.symbols.allocate(argument.getType());
      frame.builder.CreateStore(&argument, copy);
      return frame.symbols.bind(parameter.name, {copy});
    }
    argument.addAttr(llvm::Attribute::getWithByValType(
        argument.getContext(), llvm::ArrayType::get(frame.builder.getInt8Ty(), parameter.bytes())));
    argument.addAttr(llvm::Attribute::NoAlias);
    argument.addAttr(llvm::Attribute::ReadOnly);
    frame.symbols.bind(parameter.name, {&argument});
  }

  std::optional<PtxError> liftFunction(const PtxFunction &written, llvm::Function &function) {
    PtxFrame frame(function, *this);
    frame.builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &function));
    frame.mostThreads = mostThreadsOf(written);
    if (written.isKernel)
      function.setCallingConv(llvm::CallingConv::PTX_Kernel);
    for (auto [parameter, argument] :
         llvm::zip(llvm::concat<const PtxVariable>(written.results, written.parameters),
                   function.args())) {
      argument.setName(parameter.name);
      if (written.isKernel)
        bindKernelParameter(parameter, argument, frame);
      else
        frame.symbols.bind(parameter.name,
                           {&argument, parameter.storage == PtxVariable::Storage::Register
                                           ? llvmTypeOf(parameter.type, module.getContext())
                                           : nullptr});
    }
    PtxPlaces places(source, written, function, debug);
    return liftBody(written.body ? llvm::ArrayRef(*written.body) : llvm::ArrayRef<PtxStatement>(),
                    PtxBody::OfFunction, frame, [&](const PtxStatement &statement) {
                      frame.builder.SetCurrentDebugLocation(places.placeOf(statement));
                    });
  }

  const PtxSource &source;
  llvm::Module &module;
  llvm::DIBuilder debug;
  llvm::StringMap<llvm::Constant *> made;
  std::multimap<const char *, llvm::GlobalVariable *> variables; // by their places in the text
  llvm::SmallVector<std::pair<const PtxFunction *, llvm::Function *>> pending;
};

} // namespace

std::optional<PtxError> liftKernel(const PtxSource &source, const PtxFunction &kernel,
                                   llvm::Module &module) {
  return ModuleLifter(source, module).lift(kernel);
}

} // namespace warplint
