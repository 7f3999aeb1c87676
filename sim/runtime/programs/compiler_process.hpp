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

// Registers the handlers that carry the compilers across a fork, which the first question does otherwise.
void prepare_compilers_for_forks();

struct Question {
  // An encoded Request.
  std::string_view request;
  // What the compiler's queries are answered from.
  std::function<FileAnswer(const std::string& path)> find_file;
  std::string_view bitcode;
};

// A crash is an outcome that has failed and is not repeatable.
Outcome ask_compiler(const Question& question);

}  // namespace clmimic::sim
