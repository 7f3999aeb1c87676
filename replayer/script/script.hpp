// Turns one recorded process into steps for one thread, in bounded memory. docs/rerunning.md says what is issued.
#pragma once

#include <functional>

#include "replayer/script/step.hpp"
#include "replayer/sealing/sealing.hpp"
#include "traces/trace.hpp"

namespace clmimic::script {

// The program that had a build's source, which for a binary is the one that produced it.
struct ProgramPlace {
  std::uint32_t process = 0;
  std::uint64_t number = 0;

  auto operator<=>(const ProgramPlace&) const = default;
};

struct ScriptOptions {
  // Also issue the program's polls and its reads of build logs, which the simulator's checks look for.
  bool issues_telling_queries = false;
  // Fill in each Expect's runs.
  bool describes_results = false;
  // Makes what each build is given. By default, seal_program with no edits.
  std::function<SealedProgram(ProgramPlace, const RecordedBuild&)> seal = {};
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

  // Leaves out the calls that have not been read yet. The last steps then finish the work that has been enqueued.
  void cut_short();

  // At the end: whether the recorded process went on to exit, so that what it left undone was its own doing.
  [[nodiscard]] bool ends_in_exit() const;
  // For a progress line.
  [[nodiscard]] Serial calls_read() const;

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace clmimic::script
