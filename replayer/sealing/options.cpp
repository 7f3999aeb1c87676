#include "replayer/sealing/options.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include "icd/report.hpp"
#include "icd/source/build_options.hpp"

namespace clmimic::sealing {
namespace {

// -g is not here: with it, drivers open the files that #line names, and some write the source to disk.
constexpr auto harmless_flags = std::to_array<const char*>({"-cl-*",
                                                            "-w",
                                                            "-Wall",
                                                            "-Wextra",
                                                            "-Werror",
                                                            "-Werror=*",
                                                            "-Wno-*",
                                                            "-O",
                                                            "-O[0-5sz]",
                                                            "-g0",
                                                            "-create-library",
                                                            "-enable-link-options",
                                                            "-ffast-math",
                                                            "-ffp-contract=*",
                                                            "-fregister-allocation=*",
                                                            "-fno-bin-*",
                                                            "-fbin-*",
                                                            "-mwavefrontsize64",
                                                            "-mcumode",
                                                            "-qcom-accelerate-16-bit*",
                                                            "-ze-opt-*"});

// NVIDIA's options may have their operand as the next word.
constexpr auto flags_before_operand =
    std::to_array<std::string_view>({"-cl-nv-arch", "-cl-nv-maxrregcount", "-cl-nv-opt-level"});

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

bool consists_of(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || punctuation.find(c) != std::string_view::npos;
  });
}

bool is_harmless_flag(const BuildOption& option) {
  // Some drivers search the whole string for their options, so none may lie inside another's value.
  const std::size_t equals = option.flag.find('=');
  const bool hides_another = equals != std::string::npos && option.flag.find("=-", equals) != std::string::npos;
  return option.value.empty() && consists_of(option.flag, "-=.") && !hides_another &&
         std::ranges::any_of(harmless_flags,
                             [&](const char* flag) { return fnmatch(flag, option.flag.c_str(), 0) == 0; });
}

bool is_operand_of(const BuildOption& option, std::string_view previous_flag) {
  return std::ranges::count(flags_before_operand, previous_flag) != 0 && option.value.empty() &&
         fnmatch(previous_flag.ends_with("arch") ? "sm_[0-9]*" : "[0-9]*", option.flag.c_str(), 0) == 0 &&
         consists_of(option.flag, "");
}

bool edits_macro(const BuildOption& option) {
  return (option.flag == "-D" || option.flag == "-U") && !option.value.empty() && is_letter(option.value.front());
}

// One word to every driver, with nothing in it that looks like an option.
bool is_plain_macro(std::string_view value) {
  const auto starts_option = [](char first, char second) { return first == '-' && is_letter(second); };
  return consists_of(value, "=.+-*/%(),:[]") && std::ranges::adjacent_find(value, starts_option) == value.end();
}

std::string_view macro_name(std::string_view value) { return value.substr(0, value.find_first_of("=( \t\r\n")); }

// The empty line ends a definition that closes with a backslash.
std::string directive_for(const BuildOption& option) {
  return (option.flag == "-D" ? define_directive(option.value) : "#undef " + std::string(macro_name(option.value))) +
         "\n\n";
}

bool is_missed(const BuildOption& option) {
  return !option.names_include_directory() && !option.names_included_file() && option.flag != "-s" &&
         option.flag != "-g" && !option.flag.starts_with("-gline") && option.flag != "-nv-line-info";
}

}  // namespace

SiftedOptions sift_options(std::string_view options) {
  SiftedOptions sifted;
  std::string& text = sifted.kept.text;
  std::set<std::string_view> moved_macros;
  std::string_view previous_flag;
  bool keeps_all = true;
  const std::vector<BuildOption> split = split_build_options(options);
  for (const BuildOption& option : split) {
    const bool is_kept = edits_macro(option)
                             ? is_plain_macro(option.value) && !moved_macros.contains(macro_name(option.value))
                             : is_harmless_flag(option) || is_operand_of(option, previous_flag);
    if (is_kept) {
      text += (text.empty() ? "" : " ") + option.flag + option.value;
    } else if (edits_macro(option)) {
      moved_macros.insert(macro_name(option.value));
      sifted.directives += directive_for(option);
    } else if (is_missed(option)) {
      sifted.kept.dropped.push_back(printable(option.value.empty() ? option.flag : option.flag + " " + option.value));
    }
    keeps_all = keeps_all && is_kept;
    previous_flag = option.flag;
  }
  // A driver's answer may depend on the very spaces, so they stay if nothing could split them otherwise.
  if (keeps_all && consists_of(options, " =.+-*/%(),:[]")) {
    text = options;
  }
  return sifted;
}

}  // namespace clmimic::sealing
