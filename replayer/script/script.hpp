// Turns one recorded process into steps for one thread, in bounded memory. docs/rerunning.md says what is issued.
#pragma once

#include <functional>

#include "icd/source/includes.hpp"
#include "replayer/script/step.hpp"
#include "traces/trace.hpp"

namespace clmimic::script {

// What one build reads, before it is sealed.
struct BuildInput {
  // The program that had the source, which for a binary is the one that produced it.
  std::uint32_t process = 0;
  std::uint64_t program = 0;
  std::string source;
  std::vector<Header> headers;
  std::string options;
  // What messages are to call the source. By default, "program-N.cl".
  std::string name;
};

struct ScriptOptions {
  // Also issue the program's polls and its reads of build logs, which the simulator's checks look for.
  bool issues_telling_queries = false;
  // May change what a build reads.
  std::function<void(BuildInput&)> edit = {};
};

class Script {
 public:
  Script(const Trace& trace, std::uint32_t process, ScriptOptions options = {});
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  // Null at the end. The step lasts until the next is asked for. Throws a Failure, after all the steps before it, at
  // a call that can't be issued: one that is damaged or past a limit, graphics interop, or a program with no source.
  const Step* next();

  // For a progress line.
  [[nodiscard]] Serial calls_read() const;

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace clmimic::script
