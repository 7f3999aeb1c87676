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
    "-fno-finite-loops",
    "-no-enable-noundef-analysis",
    "-fpreserve-vec3-type",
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
)";

// OpenCL C that gives a construct the treatment that Clang would not, in the languages before one.
struct Patch {
  Construct construct;
  bool refuses;
  std::uint32_t before;
  std::string_view text;
};

constexpr std::uint32_t always = UINT32_MAX;

constexpr auto patches = std::to_array<Patch>({
    {Construct::typeof_keyword, false, always, "#define typeof __typeof__"},
    {Construct::forceinline_keyword, false, always, "#define __forceinline inline"},
    {Construct::half_without_pragma, false, always, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"},
    {Construct::size_in_structure_parameter, false, always,
     "#pragma OPENCL EXTENSION __cl_clang_non_portable_kernel_param_types : enable"},
    {Construct::work_group_barrier_before_2_0, false, 200,
     "void __attribute__((overloadable)) work_group_barrier(cl_mem_fence_flags);"},
    {Construct::images_of_1_2_before_it, true, 120,
     "#pragma clang poison image1d_t image1d_array_t image1d_buffer_t image2d_array_t"},
    // Clang allows a variable number of arguments only under a reserved name.
    {Construct::functions_of_1_2_before_it, false, 120, R"(
int __printf(__constant const char*, ...) __asm("printf");
#define printf __printf
#define __ONE(T) T __attribute__((overloadable)) popcount(T);
#define __ALL(T) __ONE(T) __ONE(T##2) __ONE(T##3) __ONE(T##4) __ONE(T##8) __ONE(T##16)
__ALL(char) __ALL(uchar) __ALL(short) __ALL(ushort) __ALL(int) __ALL(uint) __ALL(long) __ALL(ulong)
#undef __ONE
#undef __ALL)"},
    {Construct::atomic_functions_of_long, false, always, R"(
#define atomic_add atom_add
#define atomic_sub atom_sub
#define atomic_inc atom_inc
#define atomic_dec atom_dec
#define atomic_cmpxchg atom_cmpxchg
#define atomic_min atom_min
#define atomic_max atom_max
#define atomic_and atom_and
#define atomic_or atom_or
#define atomic_xor atom_xor)"},
});

// The empty line ends a definition that closes with a backslash.
void define(std::string& text, std::string_view macro) { text.append(define_directive(macro)).append("\n\n"); }

void apply(std::string& text, const MacroEdit& edit) {
  if (edit.defines) {
    define(text, edit.text);
  } else {
    text.append("#undef ").append(edit.name()).append("\n\n");
  }
}

void append_patches(std::string& text, const Treatments& treatments, std::uint32_t version) {
  for (const Patch& patch : patches) {
    if (version < patch.before &&
        (patch.refuses ? treatments.refuses(patch.construct) : treatments.allows(patch.construct))) {
      text.append(patch.text).append("\n");
    }
  }
}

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
  if (target.treatments.allows(Construct::size_in_structure_parameter)) {
    extensions += ",+__cl_clang_non_portable_kernel_param_types";
  }
  arguments.push_back(std::move(extensions));

  if (target.log_style == LogStyle::unnumbered) {
    arguments.insert(arguments.end(), {"-fno-diagnostics-show-line-numbers", "-fcaret-diagnostics-max-lines=1"});
  }
  if (!target.names_warning_options) {
    arguments.emplace_back("-fno-diagnostics-show-option");
  }
  arguments.insert(arguments.end(),
                   {"-default-function-attr", fmt::format("{}={}", liberty::attribute, options.liberties)});
  const bool fuses_widely = (options.liberties & liberty::fusing_across_statements) != 0;
  arguments.emplace_back(fuses_widely ? "-ffp-contract=fast-honor-pragmas" : "-ffp-contract=on");
  if ((options.liberties & liberty::exploiting_undefined) == 0) {
    arguments.insert(arguments.end(), {"-fwrapv", "-fno-strict-float-cast-overflow"});
  }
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
    define(text, macro);
  }
  if (options.has_relaxed_math) {
    define(text, "__FAST_RELAXED_MATH__");
  }
  define(text, options.has_finite_math ? "__FINITE_MATH_ONLY__=1" : "__FINITE_MATH_ONLY__=0");
  text += "# 1 \"<options>\"\n";
  for (const MacroEdit& edit : options.macros) {
    apply(text, edit);
  }
  text.append("# 1 \"opencl-c-base.h\" 3\n")
      .append(clmimic_base_header)
      .append(extension_declarations(target, options))
      .append(after_header);
  append_patches(text, target.treatments, options.language_version);
  for (const MacroEdit& edit : options.driver_macros) {
    apply(text, {edit.name(), false});
    apply(text, edit);
  }
  return text.append("# 1 \"<built-in>\"\n");
}

}  // namespace clmimic::sim
