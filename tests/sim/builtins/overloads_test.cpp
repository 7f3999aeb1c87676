// Every function that Clang declares can be built and launched. The list is Clang's own opencl-c.h, preprocessed.

#include <fstream>
#include <map>
#include <sstream>

#include "tests/sim/builtins/numbers.hpp"

namespace simtest {
namespace {

// Of each family's overloads with vectors, one in this many is tried. It shares no factor with the number of types,
// lengths, modes or address spaces, so that every one of those comes up.
constexpr std::size_t vector_sample = 13;
constexpr std::size_t calls_per_kernel = 200;

struct Declaration {
  std::string name;
  std::vector<std::string> parameters;
};

// Images have tests of their own, and pipes and device-side enqueue are not simulated.
bool is_tested(const std::string& line) {
  for (const char* other : {"image", "reserve_id_t", "clk_event_t", "ndrange_t", "queue_t", "printf"}) {
    if (line.find(other) != std::string::npos) {
      return false;
    }
  }
  return true;
}

// "const T name" or "T* name" becomes "T" or "T*".
std::string without_name(const std::string& parameter) {
  const std::size_t star = parameter.rfind('*');
  if (star != std::string::npos) {
    return parameter.substr(0, star + 1);
  }
  std::istringstream words(parameter);
  std::string type;
  while (words >> type && type == "const") {
  }
  return type;
}

std::vector<Declaration> read_declarations() {
  const std::string attribute_end = "))";
  std::vector<Declaration> declarations;
  std::ifstream file(CLMIMIC_TEST_DECLARATIONS);
  for (std::string line; std::getline(file, line, ';');) {
    if (line.find("overloadable") == std::string::npos || !is_tested(line)) {
      continue;
    }
    std::istringstream rest(line.substr(line.rfind(attribute_end) + attribute_end.size()));
    Declaration& declaration = declarations.emplace_back();
    std::getline(rest >> std::ws, declaration.name, '(');
    for (std::string parameter; std::getline(rest, parameter, ',');) {
      const std::string type = without_name(parameter.substr(0, parameter.find(')')));
      if (!type.empty() && type != "void") {
        declaration.parameters.push_back(type);
      }
    }
  }
  return declarations;
}

bool has_vectors(const Declaration& declaration) {
  for (const std::string& parameter : declaration.parameters) {
    if (parameter.find_first_of("23468") != std::string::npos) {
      return true;
    }
  }
  return false;
}

std::string call_of(const Declaration& declaration) {
  std::string call = declaration.name + "(";
  for (const std::string& type : declaration.parameters) {
    call += call.back() == '(' ? "" : ", ";
    call += type == "event_t" ? "0" : type.back() == '*' ? "(" + type + ")0" : "*(global " + type + "*)zeros";
  }
  return call + ");\n";
}

using Overloads = SimulatorTest;

TEST_F(Overloads, AllThatClangDeclaresCanBeLaunched) {
  std::vector<std::string> calls;
  std::map<std::string, std::size_t> vector_overloads;
  for (const Declaration& declaration : read_declarations()) {
    // The conversions to all types are one family, and so are the stores in all modes.
    const bool is_numerous = declaration.name.starts_with("convert_") || declaration.name.starts_with("vstore");
    const std::string family = is_numerous ? declaration.name.substr(0, 6) : declaration.name;
    if (!(is_numerous || has_vectors(declaration)) || vector_overloads[family]++ % vector_sample == 0) {
      calls.push_back(call_of(declaration));
    }
  }
  ASSERT_GT(calls.size(), 2000U);

  // The calls are lowered but not reached, since their arguments mean nothing.
  const Mem zeros = buffer_of(std::vector<cl_long>(16));
  for (std::size_t first = 0; first < calls.size(); first += calls_per_kernel) {
    std::string source = std::string(enable_half) + "kernel void calls(global long* zeros) { if (*zeros != 0) {\n";
    for (std::size_t index = first; index < std::min(first + calls_per_kernel, calls.size()); ++index) {
      source += calls[index];
    }
    const Kernel compiled = kernel(source + "}}", "calls", "-cl-std=CL3.0 -w");
    set_arguments(compiled, zeros);
    EXPECT_NO_THROW(launch(compiled, {1})) << "from " << calls[first];
  }
}

TEST_F(Overloads, AProgramMayDefineItsOwnWithTheSameNames) {
  const Kernel compiled = kernel(R"(
    __attribute__((overloadable)) float fabs(float x) { return 100; }
    __attribute__((overloadable)) int sin(int x) { return x + 1; }
    kernel void own(global float* cells) {
      cells[0] = fabs(cells[0]);
      cells[1] = sin((int)cells[1]);
      cells[2] = fmod(cells[2], 4.0f);
    })",
                                 "own");
  const Mem cells = buffer_of(std::vector<float>{1, 2, -7});
  set_arguments(compiled, cells);
  launch(compiled, {1});
  EXPECT_EQ(read<float>(cells), (std::vector<float>{100, 3, -3}));
}

TEST_F(Overloads, ADeclarationWithOtherParametersIsNoBuiltIn) {
  for (const std::string declaration :
       {"sin(long x)", "vload4(long x)", "atomic_inc(long x)", "convert_int2(long x)"}) {
    const std::string name = declaration.substr(0, declaration.find('('));
    std::ostringstream source;
    source << "__attribute__((overloadable)) long " << declaration << ";"
           << "kernel void own(global long* x) { *x = " << name << "(*x); }";
    const Program program = unbuilt(source.str());
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE) << name;
    EXPECT_NE(build_log(program).find(name), std::string::npos);
  }
}

}  // namespace
}  // namespace simtest
