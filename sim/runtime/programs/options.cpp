#include "sim/runtime/programs/options.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include "icd/source/build_options.hpp"
#include "sim/runtime/core/device.hpp"

namespace clmimic::sim {
namespace {

// An option with no operand. Many only permit shortcuts, which the simulator does not take.
struct Switch {
  std::string_view flag;
  bool is_for_linker_too = false;
  bool CompileOptions::* sets = nullptr;
};

constexpr auto switches = std::to_array<Switch>({
    {"-cl-single-precision-constant", false, &CompileOptions::has_single_precision_constants},
    {"-cl-uniform-work-group-size", false, &CompileOptions::needs_uniform_groups},
    {"-cl-kernel-arg-info", false, &CompileOptions::offers_argument_info},
    {"-w", false, &CompileOptions::hides_warnings},
    {"-Werror", false, &CompileOptions::fails_on_warnings},
    {"-g"},
    {"-cl-fp32-correctly-rounded-divide-sqrt"},
    {"-cl-opt-disable"},
    {"-cl-strict-aliasing"},
    {"-cl-mad-enable"},
    {"-cl-denorms-are-zero", true, &CompileOptions::flushes_denormals},
    {"-cl-no-signed-zeros", true},
    // As OpenCL 1.2 spells it for the linker.
    {"-cl-no-signed-zeroes", true},
    {"-cl-unsafe-math-optimizations", true},
    {"-cl-finite-math-only", true},
    {"-cl-fast-relaxed-math", true},
    {"-cl-no-subgroup-ifp", true},
});

constexpr std::array<std::uint32_t, 5> language_versions = {100, 110, 120, 200, 300};

const Switch* find_switch(std::string_view flag) {
  const auto* found = std::ranges::find(switches, flag, &Switch::flag);
  return found == switches.end() ? nullptr : found;
}

std::string dotted(std::uint32_t version) { return fmt::format("{}.{}", version / 100, version / 10 % 10); }

Status refuse_in_log(Rule rule, std::string& log, std::string_view reason) {
  const Status status = refuse(rule);
  if (!status.ok()) {
    log += fmt::format("error: {}\n", reason);
  }
  return status;
}

bool is_among(const Texts& patterns, const std::string& option) {
  return std::ranges::any_of(patterns,
                             [&](const Text& pattern) { return fnmatch(pattern.c_str(), option.c_str(), 0) == 0; });
}

// False if the option is not one of the specification's.
bool apply(const BuildOption& option, CompileOptions& options) {
  if (option.flag == "-D" || option.flag == "-I") {
    if (!option.value.empty()) {
      (option.flag == "-D" ? options.macros : options.include_directories).push_back(option.value);
    }
    return !option.value.empty();
  }
  for (const std::uint32_t version : language_versions) {
    if (option.flag == "-cl-std=CL" + dotted(version)) {
      options.language_version = version;
      return true;
    }
  }
  const Switch* known = find_switch(option.flag);
  if (known != nullptr && known->sets != nullptr) {
    options.*known->sets = true;
  }
  return known != nullptr;
}

bool has_language(const DeviceProfile& device, std::uint32_t version) {
  // Only a device with pipes and device enqueue may list 2.0, yet those that have the rest of it accept the option.
  if (version == 200 && device.has_feature("__opencl_c_generic_address_space")) {
    return true;
  }
  const cl_version wanted = CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
  return version <= version_in(device, CL_DEVICE_OPENCL_C_VERSION) ||
         std::ranges::count(device.list<cl_name_version>(CL_DEVICE_OPENCL_C_ALL_VERSIONS), wanted,
                            &cl_name_version::version) != 0;
}

AssemblyTarget assembly_target_of(const DeviceProfile& device) {
  static_assert(static_cast<int>(InlineAssembly::gcn) == static_cast<int>(AssemblyLanguage::gcn));
  const std::uint64_t generation =
      10 * device.number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) + device.number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  return {.language = static_cast<AssemblyLanguage>(behaviours().inline_assembly),
          .has_plain_keyword = behaviours().asm_keyword,
          .generation = static_cast<std::uint32_t>(generation),
          .compute_units = static_cast<std::uint32_t>(device.number(CL_DEVICE_MAX_COMPUTE_UNITS))};
}

}  // namespace

std::uint32_t version_in(const DeviceProfile& device, cl_device_info query) {
  const std::string_view text = device.text(query);
  const std::size_t dot = text.find('.');
  if (dot == 0 || dot == std::string_view::npos || dot + 1 == text.size() || std::isdigit(text[dot - 1]) == 0 ||
      std::isdigit(text[dot + 1]) == 0) {
    return language_versions.front();
  }
  return (text[dot - 1] - '0') * 100 + (text[dot + 1] - '0') * 10;
}

LoweringOptions lowering_options_of(const DeviceProfile& device) {
  return {.wave_width = device.wave_width, .fuses_multiply_add = device.fuses_multiply_add};
}

CompilerTarget target_of(const DeviceProfile& device) {
  CompilerTarget target;
  target.address_bits = device.number(CL_DEVICE_ADDRESS_BITS);
  target.lowering = lowering_options_of(device);
  target.assembly = assembly_target_of(device);
  const auto widths = device.list<std::size_t>(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  target.wave_widths.assign(widths.begin(), widths.end());
  for (BuildOption& word : split_build_options(device.text(CL_DEVICE_EXTENSIONS))) {
    target.extensions.push_back(std::move(word.flag));
  }
  // Clang knows doubles only by the Khronos name.
  if (device.has_extension("cl_amd_fp64") && !device.has_extension("cl_khr_fp64")) {
    target.extensions.emplace_back("cl_khr_fp64");
  }
  for (const cl_name_version& feature : device.list<cl_name_version>(CL_DEVICE_OPENCL_C_FEATURES)) {
    target.features.emplace_back(feature.name);
  }

  target.macros.push_back(fmt::format("__OPENCL_VERSION__={}", version_in(device, CL_DEVICE_VERSION)));
  if (device.number(CL_DEVICE_IMAGE_SUPPORT) != 0) {
    target.macros.emplace_back("__IMAGE_SUPPORT__");
  }
  if (device.text(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE") {
    target.macros.emplace_back("__EMBEDDED_PROFILE__");
  }
  if (const std::uint64_t size = device.number(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)) {
    target.macros.push_back(fmt::format("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE={}", size));
  }
  target.extensions.insert(target.extensions.end(), behaviours().unlisted_extensions.begin(),
                           behaviours().unlisted_extensions.end());
  target.macros.insert(target.macros.end(), behaviours().predefined_macros.begin(),
                       behaviours().predefined_macros.end());
  return target;
}

Result<CompileOptions> read_compile_options(std::string_view text, const DeviceProfile& device, OptionRules rules,
                                            std::string& log) {
  CompileOptions options;
  options.language_version = std::min(options.language_version, version_in(device, CL_DEVICE_OPENCL_C_VERSION));
  const std::vector<BuildOption> given = split_build_options(text);
  for (std::size_t index = 0; index < given.size(); ++index) {
    const BuildOption& option = given[index];
    if (option.value.empty() && std::ranges::count(behaviours().extra_options, option.flag + " *") != 0) {
      ++index;
    } else if (is_among(behaviours().refused_options, option.flag) ||
               !(apply(option, options) || is_among(behaviours().extra_options, option.flag))) {
      TRY(refuse_in_log(rules.are_known, log, fmt::format("invalid option '{}{}'", option.flag, option.value)));
    }
  }
  const auto has = [&](std::string_view flag) { return std::ranges::count(given, flag, &BuildOption::flag) != 0; };

  if (!has_language(device, options.language_version)) {
    TRY(refuse_in_log(rules.are_supported, log, "the device lacks OpenCL C " + dotted(options.language_version)));
  }
  if (has("-cl-fp32-correctly-rounded-divide-sqrt") &&
      (device.number(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) == 0) {
    TRY(refuse_in_log(rules.are_supported, log, "the device lacks correctly rounded division and square roots"));
  }
  options.has_relaxed_math = has("-cl-fast-relaxed-math");
  options.has_finite_math = options.has_relaxed_math || has("-cl-finite-math-only");
  return options;
}

Result<LinkOptions> read_link_options(std::string_view text) {
  LinkOptions options;
  bool creates_library = false;
  bool enables_link_options = false;
  for (const BuildOption& option : split_build_options(text)) {
    if (option.flag == "-create-library") {
      creates_library = true;
    } else if (option.flag == "-enable-link-options") {
      enables_link_options = true;
    } else {
      const Switch* known = find_switch(option.flag);
      TRY(require(Rule::link_options_known, known != nullptr && known->is_for_linker_too));
      options.flushes_denormals = options.flushes_denormals || option.flag == "-cl-denorms-are-zero";
    }
  }
  TRY(require(Rule::link_options_enabled_for_library, creates_library || !enables_link_options));
  options.type = creates_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return options;
}

}  // namespace clmimic::sim
