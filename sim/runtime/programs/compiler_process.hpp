// Talks to the compiler, which is a process of its own. Any thread may call these.
//
// A process is started at the first request and kept, with more if several threads ask at once. Each ends when its
// socket closes, so when the program does. The program is not its parent, and a child of the program starts its own.
#pragma once

#include <functional>

#include "sim/program/protocol.hpp"

namespace clmimic::sim {

// Differs between any two builds of the compiler. Throws a Failure if there is no compiler.
Digest compiler_identity();

// `request` is an encoded Request. A crash is an outcome that has failed and is not repeatable.
Outcome ask_compiler(std::string_view request, const std::function<FileAnswer(const std::string& path)>& find_file);

}  // namespace clmimic::sim
