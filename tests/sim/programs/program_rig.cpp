#include "tests/sim/programs/program_rig.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "tests/e2e/harness/text.hpp"

namespace simtest {
namespace {

namespace fs = std::filesystem;

fs::path new_directory() {
  std::string name = fs::temp_directory_path() / "clmimic-test-XXXXXX";
  return mkdtemp(name.data());
}

void assign(const char* name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name, value->c_str(), 1);
  } else {
    unsetenv(name);
  }
}

ProgramRig rig_under(const std::string& profile) {
  const Scratch scratch;
  scratch.write("profile.toml", profile);
  const Variable chosen("CLMIMIC_AS", scratch.path / "profile.toml");
  return {};
}

}  // namespace

Scratch::Scratch() : path(new_directory()) {}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void Scratch::write(const std::string& name, const std::string& contents) const {
  fs::create_directories((path / name).parent_path());
  e2e::write_file(path / name, contents);
}

Variable::Variable(const char* name, const std::optional<std::string>& value) : name_(name) {
  if (const char* before = std::getenv(name)) {
    before_ = before;
  }
  assign(name, value);
}

Variable::~Variable() { assign(name_, before_); }

std::string storing(const std::string& expression) {
  return "\nkernel void k(global long* out) { *out = " + expression + "; }\n";
}

std::vector<pid_t> compilers_of(pid_t program) {
  const std::string ending = std::string("clmimic-compiler") + '\0' + "--for=" + std::to_string(program) + '\0';
  std::vector<pid_t> found;
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    std::string command;
    std::getline(std::ifstream(process / "cmdline"), command);
    if (command.ends_with(ending)) {
      found.push_back(std::stoi(process.filename()));
    }
  }
  return found;
}

bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 2000; ++attempt) {
    if (holds()) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

pid_t fork_to(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(work() ? 0 : 1);
    } catch (const std::exception&) {
      _exit(2);
    }
  }
  return child;
}

int wait_for(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

cl_long ProgramRig::result_of(cl_program program) const {
  const Kernel k = CREATE(clCreateKernel, program, "k");
  const Mem out = buffer_of(std::vector<cl_long>{0});
  set_arguments(k, out);
  launch(k, {1});
  return read<cl_long>(out)[0];
}

cl_long ProgramRig::evaluate(const std::string& expression, const std::string& options,
                             const std::string& declarations) const {
  return result_of(build(declarations + storing(expression), options));
}

std::string ProgramRig::log_of_failure(const std::string& source, const std::string& options, cl_int expected) const {
  const Program program = unbuilt(source);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr), expected) << source << options;
  EXPECT_EQ(build_info<cl_build_status>(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
  return build_log(program);
}

Program ProgramRig::compiled(const std::string& source, const std::string& options,
                             const std::vector<std::pair<const char*, std::string>>& headers) const {
  std::vector<Program> owned;
  std::vector<cl_program> handles;
  std::vector<const char*> names;
  for (const auto& [name, text] : headers) {
    handles.push_back(owned.emplace_back(unbuilt(text)));
    names.push_back(name);
  }
  Program program = unbuilt(source);
  if (clCompileProgram(program, 0, nullptr, options.c_str(), handles.size(), handles.data(), names.data(), nullptr,
                       nullptr) != CL_SUCCESS) {
    scenario::fail(build_log(program));
  }
  return program;
}

Program ProgramRig::linked(const std::vector<cl_program>& inputs, const char* options, cl_int expected) const {
  cl_int status = 1;
  Program program =
      clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &status);
  EXPECT_EQ(status, expected) << (program == nullptr ? "" : build_log(program));
  return program;
}

std::string ProgramRig::binary_of(cl_program program) {
  std::string binary(query<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* destination = binary.data();
  CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr);
  return binary;
}

Program ProgramRig::loaded(const std::string& binary, cl_int expected) const {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int binary_status = 1;
  cl_int status = 1;
  Program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, &binary_status, &status);
  EXPECT_EQ(status, expected);
  EXPECT_EQ(binary_status, expected);
  return program;
}

void expect_under_profile(const std::string& profile, const std::function<void(const ProgramRig&)>& checks) {
  const auto in_child = [&] {
    // These tests are about what a lenient compiler accepts.
    turn_off_check("portability");
    checks(rig_under(profile));
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int part = 0; part < result.total_part_count(); ++part) {
      std::cerr << result.GetTestPartResult(part);
    }
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(in_child(), testing::ExitedWithCode(0), "");
}

}  // namespace simtest
