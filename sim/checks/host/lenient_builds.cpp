#include "sim/checks/host/lenient_builds.hpp"

#include <algorithm>

#include "icd/report.hpp"
#include "sim/checks/host/vendor_reactions.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/programs/source_lines.hpp"

namespace clmimic::sim {
namespace {

using LeniencyKind = Leniency::Kind;

Predicate verdict(bool is_refused) { return does(is_refused ? "fail(s) the build" : "accept(s) it"); }

template <auto Construct>
Predicate of_construct(const Profile& profile) {
  return verdict(static_cast<Treatment>(profile.conduct.behaviours.*Construct) == Treatment::refused);
}

bool defaults_to_first_language(const Profile& profile) {
  return profile.conduct.behaviours.default_language < DefaultLanguage::opencl_c_2_0;
}

Predicate of_feature(const Profile& profile, std::string_view feature) {
  const bool has_it = profile.devices.front().has_feature(feature) ||
                      std::ranges::count(profile.conduct.behaviours.unlisted_extensions, feature) != 0;
  return verdict(defaults_to_first_language(profile) || !has_it);
}

struct Description {
  LeniencyKind kind;
  std::string_view title;
  std::string_view advice;
  Predicate (*reaction)(const Profile&);
};

constexpr std::string_view name_the_language =
    "with no -cl-std the language should be OpenCL C 1.x, which lacks this; do without it, or ask for -cl-std=CL2.0 or "
    "CL3.0";

constexpr Description descriptions[] = {
    {LeniencyKind::recursion, "recursion", "OpenCL C has no recursion", of_construct<&Behaviours::recursion>},
    {LeniencyKind::integer_as_pointer, "conversion between an integer and a pointer with no cast",
     "OpenCL C needs a cast here", of_construct<&Behaviours::integer_as_pointer>},
    {LeniencyKind::undeclared_function, "call of an undeclared function",
     "OpenCL C needs a declaration, even in code that never runs", of_construct<&Behaviours::undeclared_function>},
    {LeniencyKind::work_group_barrier, "work_group_barrier in OpenCL C 1.x", "that language calls it barrier",
     of_construct<&Behaviours::work_group_barrier_before_2_0>},
    {LeniencyKind::atomic_of_long, "atomic_ function on 64 bits", "those for 64 bits begin with atom_",
     of_construct<&Behaviours::atomic_functions_of_long>},
    {LeniencyKind::generic_pointer, "global or local pointer converted to one with no address space", name_the_language,
     [](const Profile& profile) { return of_feature(profile, "__opencl_c_generic_address_space"); }},
    {LeniencyKind::global_variable, "program-scope or static variable that is not in constant memory",
     name_the_language,
     [](const Profile& profile) { return of_feature(profile, "__opencl_c_program_scope_global_variables"); }},
    // Whether a later language has the function depends on which it is.
    {LeniencyKind::newer_function, "built-in function of OpenCL C 2.0", name_the_language,
     [](const Profile& profile) { return defaults_to_first_language(profile) ? verdict(true) : Predicate(); }},
};

}  // namespace

void report_leniencies(const Outcome& outcome) {
  if (!is_enabled(Check::portability)) {
    return;
  }
  for (const Leniency& leniency : outcome.leniencies) {
    const auto* description = std::ranges::find(descriptions, leniency.kind, &Description::kind);
    if (description == std::end(descriptions)) {
      continue;
    }
    report_finding({.check = Check::portability,
                    .title = std::string(description->title),
                    .source = source_line_in(outcome.program, leniency.file, leniency.line, leniency.column),
                    .details = {fmt::format("{} builds this, but {}", printable(Platform::get().profile().name),
                                            description->advice)},
                    .host_places = {{"built", current_call_stack()}},
                    .vendors = across_measured(description->reaction)});
  }
}

}  // namespace clmimic::sim
