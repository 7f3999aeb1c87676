// Makes Clang treat the constructs of sim/program/constructs.def as a profile says. Those that only take some text
// before the source are in dialect.cpp, and those that concern the whole program in call_graph.cpp.
#pragma once

#include <memory>

#include "sim/program/protocol.hpp"

namespace clang {
class ASTConsumer;
class DiagnosticsEngine;
}  // namespace clang

namespace clmimic::sim {

// For the constructs that Clang has a diagnostic for.
void set_severities(const CompileRequest& request, clang::DiagnosticsEngine& diagnostics);

// For the others. It must see each declaration before the code generator does.
std::unique_ptr<clang::ASTConsumer> make_construct_checker(const CompileRequest& request);

}  // namespace clmimic::sim
