// Binaries between the program and the simulator, of which neither ever sees the other's.
//
// One from the recording is built again from its source, and a build that the recording has gives what a plain replay
// would. The simulator's other binaries are kept beside its compiled kernels, and the program gets a short name in
// their place, which a real driver refuses as it would a stale binary. So whatever a trace has put into a program's
// cache, the simulator loads only what it made itself. Any thread may use this.
#pragma once

#include <mutex>

#include "replayer/fallback/driver.hpp"
#include "replayer/fallback/recipes.hpp"

namespace clmimic::fallback {

bool names_simulated_binary(std::string_view binary);

class Binaries {
 public:
  // `told` has each program's Program::binary_sizes_told.
  Binaries(const Driver& driver, const Trace& trace, std::unordered_map<Word, std::string> told)
      : driver_(driver), recipes_(trace), told_(std::move(told)) {}

  // The simulator's binary for one of the program's. Throws a Failure that says why there is none.
  std::string resolve(const std::string& binary, Word context, Word device);

  // clCreateProgramWithBinary, after the switch.
  Word create_program(const Arguments& arguments);
  // clGetProgramInfo, with room for the answer.
  cl_int give_sizes(const Call& query);
  cl_int give_binaries(const Call& query);

 private:
  const std::string& build(const Digest& code, Word context, Word device, unsigned depth);
  Word link(const Recipe& recipe, Word context, Word device, unsigned depth);
  [[nodiscard]] Word compile(const Recipe& recipe, Word context, Word device) const;
  [[nodiscard]] Word checked(Word program, CallId id, cl_int status) const;
  [[nodiscard]] std::vector<std::string> room_for_binaries(Word program) const;
  [[nodiscard]] std::vector<std::string> binaries_of(Word program) const;
  std::vector<std::string> binaries_to_give(Word program);
  std::string name_for(const std::string& binary);

  const Driver& driver_;
  std::mutex mutex_;
  Recipes recipes_;
  // By a build's code and the device.
  std::map<std::pair<Digest, Word>, std::string> rebuilt_;
  // The room that the replay told the program to make, until it asks again.
  std::unordered_map<Word, std::string> told_;
  // By name.
  std::map<std::string, std::string> named_;
};

}  // namespace clmimic::fallback
