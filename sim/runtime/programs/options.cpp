#include "sim/runtime/programs/options.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <strings.h>

#include <algorithm>

#include "icd/report.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/programs/arithmetic.hpp"
#include "sim/runtime/programs/build_log.hpp"

namespace clmimic::sim {
namespace {

// An option with no operand. Many only permit shortcuts, which the simulator does not take.
struct Switch {
  std::string_view flag;
  // The version of OpenCL that brought it.
  std::uint32_t since = 100;
  bool is_for_linker_too = false;
  bool CompileOptions::* sets = nullptr;
};

constexpr auto switches = std::to_array<Switch>({
    {"-cl-single-precision-constant", 100, false, &CompileOptions::has_single_precision_constants},
    {"-cl-uniform-work-group-size", 200, false, &CompileOptions::needs_uniform_groups},
    {"-cl-kernel-arg-info", 120, false, &CompileOptions::offers_argument_info},
    {"-w", 100, false, &CompileOptions::hides_warnings},
    {"-Werror", 100, false, &CompileOptions::fails_on_warnings},
    {"-g", 200},
    {"-cl-fp32-correctly-rounded-divide-sqrt", 120},
    {"-cl-opt-disable", 100, false, &CompileOptions::is_unoptimised},
    {"-cl-strict-aliasing"},
    {"-cl-mad-enable"},
    {"-cl-denorms-are-zero", 100, true},
    {"-cl-no-signed-zeros", 100, true},
    // As OpenCL 1.2 spells it for the linker.
    {"-cl-no-signed-zeroes", 120, true},
    {"-cl-unsafe-math-optimizations", 100, true},
    {"-cl-finite-math-only", 100, true, &CompileOptions::has_finite_math},
    {"-cl-fast-relaxed-math", 100, true, &CompileOptions::has_relaxed_math},
    {"-cl-no-subgroup-ifp", 210, true},
});

const Switch* find_switch(std::string_view flag) {
  const auto* found = std::ranges::find(switches, flag, &Switch::flag);
  return found == switches.end() ? nullptr : found;
}

// In either case, which only some drivers accept.
std::optional<std::uint32_t> language_in(const std::string& flag) {
  for (const std::uint32_t version : {100, 110, 120, 200, 300, 310}) {
    if (strcasecmp(flag.c_str(), ("-cl-std=" + language_name(version)).c_str()) == 0) {
      return version;
    }
  }
  return std::nullopt;
}

bool is_among(const Texts& patterns, const BuildOption& option) {
  const std::string text = option.value.empty() ? option.flag : option.flag + " " + option.value;
  return std::ranges::any_of(patterns,
                             [&](const Text& pattern) { return fnmatch(pattern.c_str(), text.c_str(), 0) == 0; });
}

bool takes_operand(const BuildOption& option) { return option.flag == "-D" || option.flag == "-I"; }

bool is_specified(const BuildOption& option, std::uint32_t device_version) {
  if (takes_operand(option)) {
    return !option.value.empty();
  }
  if (const std::optional<std::uint32_t> language = language_in(option.flag)) {
    return option.flag.ends_with(language_name(*language)) && device_version >= (*language > 300 ? *language : 110);
  }
  const Switch* known = find_switch(option.flag);
  return known != nullptr && known->since <= device_version;
}

bool is_known(const BuildOption& option, const DeviceProfile& device) {
  return !is_among(behaviours().refused_options, option) &&
         (is_specified(option, version_in(device, CL_DEVICE_VERSION)) || is_among(behaviours().extra_options, option));
}

void apply(const BuildOption& option, CompileOptions& options) {
  if ((option.flag == "-D" || option.flag == "-U") && !option.value.empty()) {
    options.macros.push_back({option.value, option.flag == "-D"});
  } else if (option.names_include_directory() && !option.value.empty()) {
    options.include_directories.push_back(option.value);
  } else if (const std::optional<std::uint32_t> language = language_in(option.flag)) {
    options.language_version = *language;
    options.is_language_assumed = false;
  } else if (const Switch* known = find_switch(option.flag); known != nullptr && known->sets != nullptr) {
    options.*known->sets = true;
  }
}

Status require_in_log(Rule rule, bool holds, std::string& log, std::string_view reason) {
  const Status status = require(rule, holds);
  if (!status.ok()) {
    log += fmt::format("error: {}\n", reason);
  }
  return status;
}

Status check_option(const BuildOption& option, const DeviceProfile& device, OptionRules rules, std::string& log) {
  if (is_among(behaviours().failing_options, option)) {
    return require_in_log(rules.are_supported, false, log, fmt::format("the compiler lacks '{}'", option.flag));
  }
  // A build links too.
  if (is_known(option, device) && (option.flag != "-create-library" || rules.are_known == Rule::build_options_known)) {
    return {};
  }
  TRY(require_in_log(Rule::option_has_operand, !takes_operand(option), log, option.flag + " lacks its operand"));
  const Status status = refuse(rules.are_known);
  if (!status.ok()) {
    log += filled(behaviours().log_of_unknown_option, {{"name", option.flag + option.value}});
  }
  return status;
}

}  // namespace

std::vector<BuildOption> split_options(std::string_view text) {
  const Behaviours& driver = behaviours();
  const OptionSyntax syntax{.separators = driver.option_separators,
                            .single_quotes = static_cast<OptionSyntax::SingleQuotes>(driver.single_quotes_in_options),
                            .has_escapes = driver.options_have_escapes,
                            .unquotes_only_macros = driver.double_quotes_in_options != DoubleQuotes::removed};
  std::vector<BuildOption> options;
  for (BuildOption& option : split_build_options(text, syntax)) {
    if (!options.empty() && options.back().value.empty() &&
        std::ranges::count(driver.extra_options, options.back().flag + " *") != 0) {
      options.back().value = option.flag + option.value;
    } else {
      options.push_back(std::move(option));
    }
  }
  return options;
}

Result<CompileOptions> read_compile_options(std::string_view text, const DeviceProfile& device, OptionRules rules,
                                            std::string& log) {
  TRY(require_in_log(Rule::options_singly_spaced, text.find("  ") == std::string_view::npos, log,
                     "the options have two spaces in a row"));
  TRY(require_in_log(Rule::option_quotes_closed, std::ranges::count(text, '"') % 2 == 0, log,
                     "a quote in the options is not closed"));
  CompileOptions options;
  options.language_version = default_language_of(device);
  options.is_language_assumed = options.language_version > 120;
  const std::vector<BuildOption> given = split_options(text);
  for (const BuildOption& option : given) {
    if (option.flag.starts_with("-cl-std=CLC++") && device.has_extension("cl_ext_cxx_for_opencl")) {
      throw Failure("C++ for OpenCL, of cl_ext_cxx_for_opencl, is not simulated");
    }
    TRY(check_option(option, device, rules, log));
    apply(option, options);
  }
  options.has_finite_math = options.has_finite_math || options.has_relaxed_math;

  take_liberties(given, options);
  TRY(require_in_log(rules.are_supported, has_language(device, options.language_version), log,
                     "the device lacks OpenCL C " + language_name(options.language_version).substr(2)));
  const BuildOption rounding{"-cl-fp32-correctly-rounded-divide-sqrt", ""};
  TRY(require_in_log(rules.are_supported,
                     std::ranges::count(given, rounding) == 0 || is_among(behaviours().extra_options, rounding) ||
                         (device.number(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
                     log, "the device lacks correctly rounded division and square roots"));
  return options;
}

Result<LinkOptions> read_link_options(std::string_view text, const DeviceProfile& device) {
  LinkOptions options;
  bool creates_library = false;
  bool enables_link_options = false;
  for (const BuildOption& option : split_options(text)) {
    if (option.flag == "-create-library") {
      creates_library = true;
    } else if (option.flag == "-enable-link-options") {
      enables_link_options = true;
    } else {
      const Switch* known = find_switch(option.flag);
      const bool is_accepted = (known != nullptr && known->is_for_linker_too) ||
                               (behaviours().links_take_compile_options && is_known(option, device));
      TRY(require(Rule::link_options_known, is_accepted && !is_among(behaviours().refused_link_options, option)));
      options.flushes_denormals = options.flushes_denormals || option.flag == "-cl-denorms-are-zero";
    }
  }
  TRY(require(Rule::link_options_enabled_for_library, creates_library || !enables_link_options));
  options.type = creates_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return options;
}

}  // namespace clmimic::sim
