// What the tests of programs and kernels share.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "tests/sim/support/simulator.hpp"

// The status of a call that makes an object, which is dropped unreleased.
#define STATUS_OF(function, ...)    \
  [&] {                             \
    cl_int status = 1;              \
    function(__VA_ARGS__, &status); \
    return status;                  \
  }()

namespace simtest {

using testing::ElementsAre;
using testing::HasSubstr;

// A directory that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // Makes the directories on the way.
  void write(const std::string& name, const std::string& contents) const;

  const std::filesystem::path path;
};

// Sets or removes an environment variable until it goes.
class Variable {
 public:
  Variable(const char* name, const std::optional<std::string>& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// A kernel `k` that stores the expression's value in its one argument.
std::string storing(const std::string& expression);

// The living compilers that the process started.
std::vector<pid_t> compilers_of(pid_t program);
// False if that takes ten seconds.
bool eventually(const std::function<bool()>& holds);
// The child's status is 0 if the function returns true.
pid_t fork_to(const std::function<bool()>& work);
int wait_for(pid_t child);

struct ProgramRig : Rig {
  // Runs the program's kernel `k` once, and gives what it stored.
  [[nodiscard]] cl_long result_of(cl_program program) const;
  [[nodiscard]] cl_long evaluate(const std::string& expression, const std::string& options = "",
                                 const std::string& declarations = "") const;
  // The build must fail with this status.
  [[nodiscard]] std::string log_of_failure(const std::string& source, const std::string& options = "",
                                           cl_int expected = CL_BUILD_PROGRAM_FAILURE) const;

  [[nodiscard]] Program compiled(const std::string& source, const std::string& options = "",
                                 const std::vector<std::pair<const char*, std::string>>& headers = {}) const;
  [[nodiscard]] Program linked(const std::vector<cl_program>& inputs, const char* options = nullptr,
                               cl_int expected = CL_SUCCESS) const;

  [[nodiscard]] static std::string binary_of(cl_program program);
  [[nodiscard]] Program loaded(const std::string& binary, cl_int expected = CL_SUCCESS) const;

  template <class Value>
  [[nodiscard]] Value build_info(cl_program program, cl_program_build_info name) const {
    return query<Value>(clGetProgramBuildInfo, program, device, name);
  }
};

class ProgramTest : public testing::Test, public ProgramRig {};

// Runs the checks in a new process, under the generic profile with these changes.
void expect_under_profile(const std::string& profile, const std::function<void(const ProgramRig&)>& checks);

}  // namespace simtest
