// What the ICD and the compiler's process say to each other.
//
// The ICD sends a Request and gets an Outcome. In between, the compiler may send queries, and gets an answer to each.
// It never touches the disk itself. So paths mean what they mean to the program, and an Outcome depends on nothing but
// the request, the answers and the compiler, which is what lets the ICD cache it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "icd/digest.hpp"
#include "sim/program/assembly_target.hpp"
#include "sim/program/dialect_options.hpp"
#include "sim/program/lowering_options.hpp"
#include "sim/program/program_info.hpp"

namespace clmimic::sim {

// What the compiler needs to know of a device.
struct CompilerTarget {
  AssemblyTarget assembly;
  // The sizes of sub-group that a kernel may require.
  std::vector<std::uint64_t> wave_widths;
  std::uint32_t address_bits = 64;
  std::vector<std::string> extensions;
  // The optional features of OpenCL C 3.0.
  std::vector<std::string> features;
  // As -D takes them.
  std::vector<std::string> macros;
  LoweringOptions lowering;
  Treatments treatments;
  LogStyle log_style = LogStyle::numbered;
  bool names_warning_options = true;
};

struct CompileOptions {
  // As __OPENCL_C_VERSION__ gives it.
  std::uint32_t language_version = 120;
  std::vector<MacroEdit> macros;
  // The driver's own, which only the source sees: they change neither the language nor its header.
  std::vector<MacroEdit> driver_macros;
  std::vector<std::string> include_directories;
  bool is_unoptimised = false;
  bool has_single_precision_constants = false;
  // These two only define macros.
  bool has_relaxed_math = false;
  bool has_finite_math = false;
  Liberties liberties = 0;
  bool needs_uniform_groups = false;
  bool flushes_denormals = false;
  bool offers_argument_info = false;
  bool hides_warnings = false;
  bool fails_on_warnings = false;
  // Whether the language is later than 1.2 although the program did not ask for that.
  bool is_language_assumed = false;
};

struct CompileRequest {
  CompilerTarget target;
  CompileOptions options;
  std::string source;
  std::vector<SourceFile> headers;
  // A compiled object or an executable.
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
};

struct LinkOptions {
  // A library or an executable.
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  bool flushes_denormals = false;
};

struct LinkRequest {
  LoweringOptions lowering;
  Treatments treatments;
  LinkOptions options;
  std::vector<ProgramInfo> inputs;
};

// The kernels of a large program are asked for one by one, so its bitcode is only named. See BitcodeQuery.
struct LowerRequest {
  LoweringOptions lowering;
  Digest bitcode;
  std::string kernel;
};

// For machine code.
struct TranslateRequest {
  // An encoded RegionSet.
  std::string regions;
};

using Request = std::variant<CompileRequest, LinkRequest, LowerRequest, TranslateRequest>;

struct Outcome {
  bool has_succeeded = false;
  // False if the same request might end otherwise, as when the source asks for the time.
  bool is_repeatable = true;
  // What Clang said of the source.
  std::string log;
  std::uint32_t warnings = 0;
  std::uint32_t errors = 0;
  // Why a sound source gave no program, or a kernel no code.
  std::string reasons;
  // The first symbol that has no definition, and the one that has two.
  std::string undefined_name;
  std::string repeated_name;
  // From compiling and linking. After a failure it has at most the kernels.
  ProgramInfo program;
  // From lowering and translating.
  std::string code;
  // The first of each kind.
  std::vector<Leniency> leniencies;
};

struct FileQuery {
  std::string path;
};

struct FileAnswer {
  enum class Kind : std::uint8_t { missing, directory, file };

  Kind kind = Kind::missing;
  std::string text;
  // These tell when two paths lead to one file.
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
};

// For the bitcode that a LowerRequest names, unless the compiler still has it. The answer is the bare bytes.
struct BitcodeQuery {};

using Reply = std::variant<FileQuery, BitcodeQuery, Outcome>;

// A FileQuery, and a digest of what it found.
struct Dependency {
  std::string path;
  Digest state;
};

// An outcome, which holds for as long as its dependencies do.
struct Compilation {
  std::vector<Dependency> dependencies;
  Outcome outcome;
};

// For Request, Reply, FileAnswer, Compilation, CompilerTarget, ProgramInfo, KernelCode and RegionSet.
template <typename Message>
std::string encode(const Message& message);
// Nothing if the bytes are malformed.
template <typename Message>
std::optional<Message> decode(std::string_view bytes);

// The compiler's end of the socket.
constexpr int compiler_socket = 3;

// With this last argument, the compiler keeps to limits of time and memory, and says these words if it passes one.
constexpr std::string_view limited_argument = "--limited";
constexpr std::string_view passed_limit_words = "a source in the trace takes the compiler past its limit of";

// These fail only if the other end has gone, and never raise SIGPIPE.
bool send_message(int socket, std::string_view bytes);
std::optional<std::string> receive_message(int socket);

}  // namespace clmimic::sim
