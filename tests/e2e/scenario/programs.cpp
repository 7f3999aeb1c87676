// The ways to a kernel: sources, options, headers, libraries and binaries.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "rig.hpp"

namespace scenario {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

// Runs the program's `scale`, which computes in * factor + offset.
void verify_scale(const Rig& rig, cl_program program, cl_uint offset = 1) {
  const Kernel scale = CREATE(clCreateKernel, program, "scale");
  verify("result", rig.apply(scale, rig.buffer_of(random_words(1)), 3), added(scaled(random_words(1), 3), offset - 1));
}

// What PyOpenCL appends to a source, with a name that differs from run to run.
std::string cache_defeating_suffix() {
  char suffix[80];
  std::snprintf(suffix, sizeof suffix, "\n\n__constant int pyopencl_defeat_cache_%032x = 0;", getpid());
  return suffix;
}

void source() {
  const Rig rig;
  std::string text = common_source;
  if (varied("other-body")) {
    text = replaced(text, "+ 1;", "+ 2;");
  } else if (varied("other-whitespace")) {
    text =
        replaced(replaced(text, "in[i] * factor", "in [ i ]*\r\n\tfactor"), "kernel void add", "\n\nkernel  void add");
  } else if (varied("other-comments")) {
    text = replaced(replaced(text, "most scenarios", "we"), "+ 1;", "+ /* not 2 */ 1;  // Done.");
  } else if (varied("suffix")) {
    text += cache_defeating_suffix();
  }
  verify_scale(rig, rig.build(text), varied("other-body") ? 2 : 1);
}

// It looks like PyOpenCL's suffix, but the kernel uses it.
void trailing_constant() {
  const Rig rig;
  const cl_uint offset = varied("other-value") ? 2 : 1;
  const std::string text = "extern __constant int offset;\n" + replaced(common_source, "+ 1;", "+ offset;") +
                           "\n\n__constant int offset = " + std::to_string(offset) + ";";
  verify_scale(rig, rig.build(text), offset);
}

// The first piece has a length and no terminator; the second has a terminator and no length.
void source_in_pieces() {
  const Rig rig;
  const std::size_t cut = varied("other-cut") ? 100 : 60;
  const char* pieces[] = {common_source, common_source + cut};
  const std::size_t lengths[] = {cut, 0};
  const Program program = CREATE(clCreateProgramWithSource, rig.context, 2, pieces, lengths);
  CALL(clBuildProgram, program, 0, nullptr, "", nullptr, nullptr);
  expect(query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE) == common_source, "it knows its source");
  verify_scale(rig, program);
}

void options() {
  const Rig rig;
  const cl_uint offset = varied("other-macro") ? 2 : 1;
  std::string flags = "-D OFFSET=" + std::to_string(offset);
  if (varied("other-flag")) {
    flags += " -cl-fast-relaxed-math";
  }
  verify_scale(rig, rig.build(replaced(common_source, "+ 1;", "+ OFFSET;"), flags), offset);
}

// Each run has its headers in a new temporary directory. One includes another, and a macro names the third.
void headers_on_disk() {
  const Rig rig;
  std::string directory = fs::temp_directory_path() / "scenario-XXXXXX";
  expect(mkdtemp(directory.data()) != nullptr, "a temporary directory can be made");
  fs::create_directory(directory + "/detail");
  const int direct = varied("other-header") ? 2 : 1;
  const int nested = varied("other-nested-header") ? 20 : 10;
  const int computed = varied("other-computed-header") ? 200 : 100;
  std::ofstream(directory + "/direct.h") << "#include \"detail/nested.h\"\n#define DIRECT " << direct << "\n";
  std::ofstream(directory + "/detail/nested.h") << "#define NESTED " << nested << "\n";
  std::ofstream(directory + "/computed.h") << "#define COMPUTED " << computed << "\n";
  if (varied("other-header-comment")) {
    std::ofstream(directory + "/direct.h", std::ios::app) << "// Nothing else.\n";
  }

  if (varied("optional-header")) {
    std::ofstream(directory + "/optional.h") << "#define OPTIONAL 1\n";
  }

  const std::string includes = R"(
#if __has_include("optional.h")
#include "optional.h"
#endif
#define QUOTE(text) #text
#define PATH(name) QUOTE(name)
#include "direct.h"
#include PATH(EXTRA_HEADER)
)";
  const Program program = rig.build(includes + replaced(common_source, "+ 1;", "+ DIRECT + NESTED + COMPUTED;"),
                                    "-I " + directory + " -D EXTRA_HEADER=computed.h");
  fs::remove_all(directory);
  verify_scale(rig, program, direct + nested + computed);
}

void compile_and_link() {
  const Rig rig;
  const int in_header = varied("other-header") ? 2 : 1;
  const int in_library = varied("other-library") ? 20 : 10;
  const Program header = rig.unbuilt("uint bias(void);\n#define OFFSET " + std::to_string(in_header) + "\n");
  const Program helper = rig.unbuilt("uint bias(void) { return " + std::to_string(in_library) + "; }\n");
  const Program kernels = rig.unbuilt("#include \"bias.h\"\n" + replaced(common_source, "+ 1;", "+ OFFSET + bias();"));
  const char* header_name = "bias.h";
  CALL(clCompileProgram, helper, 1, &rig.device, "", 0, nullptr, nullptr, nullptr, nullptr);
  CALL(clCompileProgram, kernels, 1, &rig.device, "", 1, header.address(), &header_name, nullptr, nullptr);

  const Program library =
      CREATE(clLinkProgram, rig.context, 1, &rig.device, "-create-library", 1, helper.address(), nullptr, nullptr);
  const cl_program parts[] = {kernels, library};
  const Program linked = CREATE(clLinkProgram, rig.context, 1, &rig.device, "", 2, parts, nullptr, nullptr);
  verify_scale(rig, linked, in_header + in_library);
}

// As pyFAI does.
void recover_from_failed_build() {
  const Rig rig;
  const Program broken = rig.unbuilt("kernel void broken(void) { undeclared_name = 1; }");
  expect(clBuildProgram(broken, 1, &rig.device, "", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE, "the build fails");
  expect(query<cl_int>(clGetProgramBuildInfo, broken, rig.device, CL_PROGRAM_BUILD_STATUS) == CL_BUILD_ERROR,
         "the program knows that");
  const std::string log = query_text(clGetProgramBuildInfo, broken, rig.device, CL_PROGRAM_BUILD_LOG);
  // A log may name a temporary file.
  print_checksum("measured log", Words(log.begin(), log.end()));
  verify_scale(rig, rig.build(common_source));
}

std::string binary_of(cl_program program) {
  std::string binary(query<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* destination = binary.data();
  CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr);
  return binary;
}

Program from_binary(const Rig& rig, const std::string& binary) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int accepted = CL_INVALID_BINARY;
  Program program = CREATE(clCreateProgramWithBinary, rig.context, 1, &rig.device, &size, &bytes, &accepted);
  check(accepted, "the binary's status");
  CALL(clBuildProgram, program, 1, &rig.device, "", nullptr, nullptr);
  return program;
}

void binary() {
  const Rig rig;
  verify_scale(rig, from_binary(rig, binary_of(rig.build(common_source))));
}

// Keeps a binary under XDG_CACHE_HOME, as PyOpenCL does.
void binary_cache() {
  const Rig rig;
  const char* directory = std::getenv("XDG_CACHE_HOME");
  if (directory == nullptr) {
    fail("XDG_CACHE_HOME is not set");
  }
  const fs::path path = fs::path(directory) / "scenario.binary";
  Program program;
  if (std::ifstream cached{path, std::ios::binary}) {
    std::puts("cache: warm");
    program = from_binary(rig, {std::istreambuf_iterator<char>(cached), {}});
  } else {
    std::puts("cache: cold");
    program = rig.build(common_source + cache_defeating_suffix());
    std::ofstream(path, std::ios::binary) << binary_of(program);
  }
  verify_scale(rig, program);
}

void kernel_printf() {
  const Rig rig;
  const Kernel greet = rig.kernel("greet", R"(kernel void greet() { printf("from the kernel\n"); })");
  for (int time = 0; time < 2; ++time) {
    launch(rig.queue, greet, group_size);
  }
  CALL(clFinish, rig.queue);
}

const Registration programs_registration = {
    {"kernel-printf", kernel_printf, Kind::special},
    {"source", source},
    {"trailing-constant", trailing_constant},
    {"source-in-pieces", source_in_pieces},
    {"options", options},
    {"headers-on-disk", headers_on_disk},
    {"compile-and-link", compile_and_link},
    {"recover-from-failed-build", recover_from_failed_build},
    {"binary", binary},
    {"binary-cache", binary_cache, Kind::special},
};

}  // namespace
}  // namespace scenario
