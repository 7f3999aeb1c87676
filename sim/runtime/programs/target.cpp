#include "sim/runtime/programs/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "icd/checks.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/seed.hpp"
#include "sim/runtime/programs/arithmetic.hpp"

namespace clmimic::sim {
namespace {

constexpr std::string_view feature_prefix = "__opencl_c_";

AssemblyTarget assembly_target_of(const DeviceProfile& device) {
  static_assert(static_cast<int>(InlineAssembly::gcn) == static_cast<int>(AssemblyLanguage::gcn));
  const std::uint64_t generation =
      10 * device.number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) + device.number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  return {.language = static_cast<AssemblyLanguage>(behaviours().inline_assembly),
          .has_plain_keyword = behaviours().asm_keyword,
          .generation = static_cast<std::uint32_t>(generation),
          .compute_units = static_cast<std::uint32_t>(device.number(CL_DEVICE_MAX_COMPUTE_UNITS))};
}

void offer(CompilerTarget& target, const std::string& name) {
  std::vector<std::string>& names = name.starts_with(feature_prefix) ? target.features : target.extensions;
  if (std::ranges::count(names, name) == 0) {
    names.push_back(name);
  }
}

// What follows "CL1.1,CL1.2: " or "-cl-opt-disable: ", if one of those is among the facts. An entry with no condition
// needs the empty fact.
std::optional<std::string> applicable_part(std::string_view entry, const std::vector<std::string>& facts) {
  const std::size_t colon = entry.find(": ");
  const bool has_conditions = colon < entry.find_first_of("=(");
  const std::string conditions = fmt::format(",{},", entry.substr(0, has_conditions ? colon : 0));
  const bool holds = std::ranges::any_of(
      facts, [&](const std::string& fact) { return conditions.find("," + fact + ",") != std::string::npos; });
  return holds ? std::optional(std::string(entry.substr(has_conditions ? colon + 2 : 0))) : std::nullopt;
}

void add_edits(std::vector<MacroEdit>& edits, const Texts& entries, bool defines,
               const std::vector<std::string>& facts) {
  for (const Text& entry : entries) {
    if (std::optional<std::string> text = applicable_part(entry, facts)) {
      edits.push_back({std::move(*text), defines});
    }
  }
}

}  // namespace

std::uint32_t version_in(const DeviceProfile& device, cl_device_info query) {
  const std::string_view text = device.text(query);
  const std::size_t dot = text.find('.');
  if (dot == 0 || dot == std::string_view::npos || dot + 1 == text.size() || std::isdigit(text[dot - 1]) == 0 ||
      std::isdigit(text[dot + 1]) == 0) {
    return 100;
  }
  return (text[dot - 1] - '0') * 100 + (text[dot + 1] - '0') * 10;
}

std::string language_name(std::uint32_t version) { return fmt::format("CL{}.{}", version / 100, version / 10 % 10); }

bool has_language(const DeviceProfile& device, std::uint32_t version) {
  // Only a device with pipes and device enqueue may list 2.0, yet those that have the rest of it accept the option.
  const std::string generic = "__opencl_c_generic_address_space";
  if (version == 200 && (device.has_feature(generic) || behaviours().compiles_2_0_as_3_0 ||
                         std::ranges::count(behaviours().unlisted_extensions, generic) != 0)) {
    return true;
  }
  const cl_version wanted = CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
  return version <= version_in(device, CL_DEVICE_OPENCL_C_VERSION) ||
         std::ranges::count(device.list<cl_name_version>(CL_DEVICE_OPENCL_C_ALL_VERSIONS), wanted,
                            &cl_name_version::version) != 0;
}

std::uint32_t default_language_of(const DeviceProfile& device) {
  constexpr std::array<std::uint32_t, 6> choices = {0, 100, 110, 120, 200, 300};
  const std::uint32_t chosen = choices.at(static_cast<std::size_t>(behaviours().default_language));
  return chosen != 0 && has_language(device, chosen) ? chosen
                                                     : std::min(120U, version_in(device, CL_DEVICE_OPENCL_C_VERSION));
}

LoweringOptions lowering_options_of(const DeviceProfile& device) {
  return {.wave_width = device.wave_width,
          .fuses_multiply_add = device.fuses_multiply_add,
          .arithmetic = arithmetic_style()};
}

LoweringOptions with_checks(LoweringOptions options) {
  options.keeps_fences = is_enabled(Check::races);
  options.checks_divisors = is_enabled(Check::division);
  // Otherwise the junk in a variable is a constant of the code, which no seed can change.
  options.marks_unset_values = is_enabled(Check::uninitialised) || is_seeded();
  return options;
}

Treatments profile_treatments() {
  const Behaviours& all = behaviours();
  return {{
#define CONSTRUCT(name, sample, help) static_cast<Treatment>(all.name),
#include "sim/program/constructs.def"
#undef CONSTRUCT
  }};
}

CompilerTarget target_of(const DeviceProfile& device) {
  CompilerTarget target;
  target.address_bits = device.number(CL_DEVICE_ADDRESS_BITS);
  target.lowering = with_checks(lowering_options_of(device));
  target.assembly = assembly_target_of(device);
  target.treatments = profile_treatments();
  target.log_style = static_cast<LogStyle>(behaviours().diagnostic_style);
  target.names_warning_options = behaviours().diagnostics_name_options;
  const auto widths = device.list<std::size_t>(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  target.wave_widths.assign(widths.begin(), widths.end());

  for (BuildOption& word : split_build_options(device.text(CL_DEVICE_EXTENSIONS))) {
    target.extensions.push_back(std::move(word.flag));
  }
  // Clang knows doubles only by the Khronos name.
  if (device.has_extension("cl_amd_fp64")) {
    offer(target, "cl_khr_fp64");
  }
  for (const cl_name_version& feature : device.list<cl_name_version>(CL_DEVICE_OPENCL_C_FEATURES)) {
    target.features.emplace_back(feature.name);
  }
  for (const Text& name : behaviours().unlisted_extensions) {
    offer(target, name);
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
  return target;
}

void apply_dialect(CompileRequest& request, const DeviceProfile& device, const std::vector<BuildOption>& given) {
  CompileOptions& options = request.options;
  std::vector<MacroEdit>& edits = options.driver_macros;
  const std::uint32_t asked = options.language_version;
  // Clang knows nothing after 3.0.
  if (asked > 300 || (asked == 200 && behaviours().compiles_2_0_as_3_0)) {
    options.language_version = 300;
    edits.push_back({fmt::format("__OPENCL_C_VERSION__={}", asked)});
  }
  if (asked == 200 && behaviours().compiles_2_0_as_3_0) {
    offer(request.target, "__opencl_c_program_scope_global_variables");
  }

  const std::uint32_t device_version = version_in(device, CL_DEVICE_VERSION);
  for (const std::uint32_t version : {110, 120, 200, 300}) {
    if (version > std::max(device_version, asked)) {
      edits.push_back({fmt::format("CL_VERSION_{}_{}", version / 100, version / 10 % 10), false});
    }
  }
  if (device_version < 120) {
    Treatment& images = request.target.treatments.all[static_cast<std::size_t>(Construct::images_of_1_2_before_it)];
    images = images == Treatment::usual ? Treatment::refused : images;
  }

  const std::vector<std::string> language{"", language_name(std::clamp(asked, 110U, 300U))};
  std::vector<std::string> flags;
  std::ranges::transform(given, std::back_inserter(flags), &BuildOption::flag);
  add_edits(edits, behaviours().unlisted_extensions, false, language);
  // An edit for an option outranks the others.
  for (const auto& known : {language, flags}) {
    add_edits(edits, behaviours().undefined_macros, false, known);
    add_edits(edits, behaviours().predefined_macros, true, known);
  }
  // The program's own -D and -U have the last word.
  std::erase_if(edits, [&](const MacroEdit& edit) {
    return std::ranges::count(options.macros, edit.name(), &MacroEdit::name) != 0;
  });
}

}  // namespace clmimic::sim
