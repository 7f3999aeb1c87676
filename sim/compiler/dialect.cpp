#include "sim/compiler/dialect.hpp"

#include <fmt/format.h>

#include <array>

#include "icd/source/build_options.hpp"
#include "sim/compiler/extensions.hpp"

// Clang's types and constants for OpenCL C. The functions are declared from a table, as the source names them.
asm(".pushsection .rodata\n"
    "clmimic_base_header: .incbin \"" CLMIMIC_BASE_HEADER
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char clmimic_base_header[];

namespace clmimic::sim {
namespace {

constexpr std::array fixed_arguments = {
    "-xcl",
    "-fdeclare-opencl-builtins",
    "-nobuiltininc",
    "-nostdsysteminc",
    "-ferror-limit",
    "50",
    // The IR says what the source says, and promises nothing that a faulty kernel would break.
    "-O0",
    "-disable-O0-optnone",
    "-fwrapv",
    "-fno-finite-loops",
    "-fno-strict-float-cast-overflow",
    "-no-enable-noundef-analysis",
    "-fpreserve-vec3-type",
    "-ffp-contract=on",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    // Findings name arguments and lines.
    "-cl-kernel-arg-info",
    "-debug-info-kind=line-tables-only",
    "-fdebug-compilation-dir=.",
};

// With __SPIR__ defined, the header would claim every extension that it has heard of.
constexpr std::string_view before_macros = R"(
# 1 "<device>" 3
#undef __SPIR__
#undef __SPIR
#undef __SPIR32__
#undef __SPIR32
#undef __SPIR64__
#undef __SPIR64
#undef __IMAGE_SUPPORT__
#undef __FINITE_MATH_ONLY__
)";

// The header's NAN is not a constant expression.
constexpr std::string_view after_header = R"(
#undef NAN
#define NAN __builtin_bit_cast(float, 0x7fffffff)
# 1 "<built-in>"
)";

// The empty line ends a definition that closes with a backslash.
void define(std::string& text, std::string_view macro) { text.append(define_directive(macro)).append("\n\n"); }

}  // namespace

std::vector<std::string> clang_arguments(const CompilerTarget& target, const CompileOptions& options) {
  std::vector<std::string> arguments(fixed_arguments.begin(), fixed_arguments.end());
  arguments.insert(arguments.end(), {"-triple", target.address_bits == 32 ? "spir" : "spir64", "-main-file-name",
                                     std::string(main_source_name)});
  const std::uint32_t version = options.language_version;
  arguments.push_back(fmt::format("-cl-std=CL{}.{}", version / 100, version / 10 % 10));

  std::string extensions = "-cl-ext=-all";
  for (const auto* names : {&target.extensions, &target.features}) {
    for (const std::string& name : *names) {
      extensions.append(",+").append(name);
    }
  }
  arguments.push_back(std::move(extensions));

  if (options.has_single_precision_constants) {
    arguments.emplace_back("-cl-single-precision-constant");
  }
  if (options.hides_warnings) {
    arguments.emplace_back("-w");
  }
  // A missing `int` has been an error since Clang 16, but drivers only warn of it.
  arguments.emplace_back(options.fails_on_warnings ? "-Werror" : "-Wno-error=implicit-int");
  return arguments;
}

std::string prelude(const CompilerTarget& target, const CompileOptions& options) {
  std::string text(before_macros);
  for (const std::string& extension : target.extensions) {
    define(text, extension);
  }
  for (const std::string& feature : target.features) {
    if (options.language_version >= 200) {
      define(text, feature);
    }
  }
  for (const std::string& macro : target.macros) {
    text += fmt::format("#undef {}\n", macro.substr(0, macro.find_first_of("=(")));
    define(text, macro);
  }
  if (options.has_relaxed_math) {
    define(text, "__FAST_RELAXED_MATH__");
  }
  define(text, options.has_finite_math ? "__FINITE_MATH_ONLY__=1" : "__FINITE_MATH_ONLY__=0");
  text += "# 1 \"<options>\"\n";
  for (const std::string& macro : options.macros) {
    define(text, macro);
  }
  return text.append("# 1 \"opencl-c-base.h\" 3\n")
      .append(clmimic_base_header)
      .append(extension_declarations(target, options))
      .append(after_header);
}

}  // namespace clmimic::sim
