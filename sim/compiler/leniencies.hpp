// Finds what OpenCL C forbids and the profile's compiler accepts, for the portability check.
#pragma once

#include <memory>

#include "sim/program/protocol.hpp"

namespace clang {
class ASTConsumer;
}  // namespace clang

namespace clmimic::sim {

// It adds the first of each kind to the outcome, and does nothing for a compiler that is strict.
std::unique_ptr<clang::ASTConsumer> make_leniency_finder(const CompileRequest& request, Outcome& outcome);

}  // namespace clmimic::sim
