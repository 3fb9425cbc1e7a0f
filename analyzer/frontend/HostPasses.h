// What is done to the host side's AST before its code is generated. Each has a file of its own.
#pragma once

#include "analyzer/frontend/CodeGeneration.h"
#include "analyzer/frontend/Declarations.h"
#include "analyzer/host/workload/HostModule.h"

namespace warplint {

// HostRepairs.cpp. Mends the AST of a host function that has errors, before its code is generated.
class ErrorLog;

// Replaces each statement that has an error by a call that may change the variables named in it, so
// that a missing header costs those values and not the function's launches. Returns whether the
// function is now sound.
bool replaceBrokenStatements(clang::FunctionDecl &function, const ErrorLog &log);

// ArgumentOrder.cpp. C++ leaves open in which order a call's arguments are evaluated. Clang goes
// from the left, and on x86-64 GCC, which nvcc gives host code to, goes from the right:
// `both(next(), next())`.
//
// No other walk of the function's body may follow, as it would not find the arguments.
void evaluateArgumentsFromTheRight(clang::FunctionDecl &function);

// GivenConstants.cpp. Clang folds `const int n = 1024` into its uses. Where the user gives n, they
// read an outside variable instead.
//
// Notes in `module.constants` each one that was met, and whether it was given.
void exposeGivenConstants(clang::FunctionDecl &function, const GivenValues &given,
                          HostModule &module);

// HostFacts.cpp. What a file's AST tells of its host side, and its IR does not.
//
// Adds to `holders` the functions that they are written in.
std::vector<WrittenLaunch> writtenLaunches(const Declarations &declarations,
                                           std::vector<const clang::FunctionDecl *> &holders);
void markCompiled(const GeneratedCode &code, HostModule &module);

DeclaredTypes declaredTypes(const Declarations &declarations);

// Clang names a field's address after the field, and leaves that of a lambda's capture nameless.
void nameCaptures(const GeneratedCode &code);

// Bindings.cpp and Callables.cpp. What the user may name in a stated call.
std::vector<Binding> bindingsOf(const Declarations &declarations);
std::vector<Callable> callablesOf(const GeneratedCode &code, const std::vector<Binding> &bindings);
// A default argument as such a call would give it. Empty if it is no plain constant.
std::string statedFormOf(const clang::Expr &written, const clang::ASTContext &context);

} // namespace warplint
