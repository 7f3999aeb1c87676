#include "sim/checks/host/vendor_reactions.hpp"

#include <algorithm>

#include "icd/report.hpp"
#include "sim/vendor/built_in_files.hpp"
#include "sim/vendor/mechanism_table.hpp"

namespace clmimic::sim {
namespace {

using Target = WrongAccess::Target;

const std::vector<Profile>& measured_profiles() {
  static const std::vector<Profile>& profiles = *[] {
    auto* loaded = new std::vector<Profile>;
    // Each has a profile of the same name that completes it.
    for (const std::string_view name : built_in_files_in("measured/")) {
      loaded->push_back(load_profile(name));
    }
    return loaded;
  }();
  return profiles;
}

std::string across_behaviours(Predicate (*describe)(const Behaviours&)) {
  return across_measured([&](const Profile& profile) { return describe(profile.conduct.behaviours); });
}

Predicate fault_of(const Profile& profile, std::string_view condition = {}) {
  const bool is_fatal = profile.conduct.reactions_to(Rule::device_survives_fault).usual.is_fatal();
  return does(fmt::format("{}{}", is_fatal ? "crash(es) the process" : "fault(s) and fail(s) later calls", condition));
}

bool is_beyond(const Numbers& reach, std::int64_t overrun) {
  return reach.size() == 2 && (overrun < 0 ? overrun < -reach[0] : overrun > reach[1]);
}

bool causes_fault(const WrongAccess& access, const Behaviours& driver) {
  switch (access.target) {
    case Target::nothing:
      return driver.null_access_faults;
    case Target::image:
      return access.writes && driver.image_write_outside_faults;
    case Target::local:
      return is_beyond(driver.local_reach, access.overrun);
    case Target::private_memory:
      return is_beyond(driver.private_reach, access.overrun);
    default:
      return is_beyond(driver.global_reach, access.overrun) ||
             (access.target == Target::constant && access.writes && driver.constant_write_faults);
  }
}

Predicate out_of_bounds(const WrongAccess& access, const Profile& profile) {
  const Behaviours& driver = profile.conduct.behaviours;
  if (causes_fault(access, driver)) {
    return fault_of(profile);
  }
  if (access.target == Target::image && !access.writes) {
    return does(driver.unaddressed_reads_clamp ? "give(s) the pixel at the edge" : "give(s) zeros");
  }
  return does(access.writes ? "do(es) not notice, so other data may be overwritten"
                            : "do(es) not notice, and give(s) whatever lies there");
}

Predicate misaligned(const Profile& profile) {
  const Numbers& alignments = profile.conduct.behaviours.faulting_alignments;
  if (alignments.empty()) {
    return does("let(s) this work");
  }
  return fault_of(profile, alignments[0] > 2 ? fmt::format(" if the type needs {} bytes or more", alignments[0]) : "");
}

Predicate never_set(const Behaviours& driver) {
  if (driver.local_memory_starts_zeroed) {
    return does(driver.private_memory_starts_zeroed ? "start(s) local memory and private arrays as zeros"
                                                    : "start(s) local memory as zeros");
  }
  return does(driver.private_memory_starts_zeroed ? "start(s) private arrays as zeros" : "leave(s) junk in both");
}

Predicate source_changed(const Behaviours& driver) {
  return does(driver.largest_immediate_write == 0
                  ? "may send the changed bytes"
                  : fmt::format("take(s) up to {} at the call, which hides this in small writes",
                                counted(driver.largest_immediate_write, "byte")));
}

Predicate changed_unmapped(const Behaviours& driver) {
  const bool has_copy = driver.host_pointer_sharing_alignment == 0;
  if (has_copy != driver.coarse_svm_is_copied) {
    return does(has_copy ? "miss(es) such a change, except in SVM" : "miss(es) such a change only in SVM");
  }
  return does(has_copy ? "work(s) on a copy, and miss(es) the change" : "share(s) the memory, which hides this");
}

Predicate predicate_of(Reaction reaction) {
  switch (reaction.action) {
    case Reaction::Action::refuse:
      return does("return(s) " + reaction_text(reaction));
    case Reaction::Action::skip:
      return does("accept(s) it");
    case Reaction::Action::ignore:
      return does("return(s) success and do(es) nothing");
    case Reaction::Action::crash:
      return does("crash(es)");
    default:
      return does(reaction_text(reaction) + "(s)");
  }
}

std::string reactions_to(const Finding& finding) {
  switch (finding.check) {
    case Check::bounds:
      return finding.access
                 ? across_measured([&](const Profile& profile) { return out_of_bounds(*finding.access, profile); })
                 : "a driver that does not check this touches memory that is not the object's";
    case Check::alignment:
      return across_measured(misaligned);
    case Check::division:
      return "for x / 0, " + across_behaviours([](const Behaviours& driver) {
               return does(driver.quotient_by_zero_is_dividend ? "give(s) x" : "give(s) all ones");
             });
    case Check::uninitialised:
      return across_behaviours(never_set) + "; a new buffer may hold what a released one did";
    case Check::races:
      return across_measured([](const Profile& profile) {
        const DeviceProfile& device = profile.devices.front();
        return does(device.has_lock_step_waves && device.wave_width > 1
                        ? fmt::format("run(s) waves of {} in lock-step, which hides some races", device.wave_width)
                        : "keep(s) no work-items in lock-step");
      });
    case Check::write_source:
      return across_behaviours(source_changed);
    case Check::unwaited_read:
      return across_behaviours([](const Behaviours& driver) {
        return does(driver.work_lags ? "return(s) before the bytes have come" : "finish(es) the read within its call");
      });
    case Check::maps:
      return across_behaviours([](const Behaviours& driver) {
        return does(driver.maps_are_copies ? "map(s) a copy, so host and device see different bytes"
                                           : "map(s) the object itself, which hides this");
      });
    case Check::host_pointer:
      return across_behaviours(changed_unmapped);
    case Check::unflushed:
      return across_behaviours([](const Behaviours& driver) {
               return does(driver.work_needs_flush ? "never start(s) the work" : "start(s) work with no flush");
             }) +
             "; the specification lets a driver wait for one for ever";
    case Check::released:
      return "a real driver may have freed or reused that memory, so this may crash, fail or seem to work";
    case Check::access:
    case Check::aliasing:
    case Check::kernel_threads:
      return "the specification leaves the result undefined, so it may work on one driver and not on the next";
    case Check::barriers:
      return "the specification leaves the result undefined: a device may hang, or go on with wrong data";
    case Check::unordered:
      return "a driver may run these commands in either order, or both at once";
    case Check::deadlock:
      return "a real driver would wait for ever";
    case Check::leaks:
      return "a real driver keeps such an object until the process ends, so a long run grows";
    case Check::failed_call:
      return "no driver does the work of a call that failed, and drivers differ in which calls fail";
    default:
      return "";
  }
}

std::string names_text(const std::vector<std::string_view>& names) {
  return names.size() == 1 ? std::string(names.front())
                           : fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace

std::string vendor_reactions(const Finding& finding) { return finding.is_note ? "" : reactions_to(finding); }

Predicate does(std::string_view words) {
  Predicate predicate;
  bool is_in_brackets = false;
  for (const char letter : words) {
    if (letter == '(' || letter == ')') {
      is_in_brackets = letter == '(';
      continue;
    }
    predicate.of_one += letter;
    predicate.of_several.append(is_in_brackets ? 0 : 1, letter);
  }
  return predicate;
}

std::string across_measured(const std::function<Predicate(const Profile&)>& describe) {
  std::vector<std::pair<Predicate, std::vector<std::string_view>>> groups;
  for (const Profile& profile : measured_profiles()) {
    const Predicate predicate = describe(profile);
    const auto alike =
        std::ranges::find(groups, predicate.of_one, [](const auto& group) { return group.first.of_one; });
    if (alike != groups.end()) {
      alike->second.emplace_back(profile.name);
    } else if (!predicate.of_one.empty()) {
      groups.push_back({predicate, {profile.name}});
    }
  }
  std::vector<std::string> clauses;
  clauses.reserve(groups.size());
  for (const auto& [predicate, names] : groups) {
    clauses.push_back(
        fmt::format("{} {}", names_text(names), names.size() == 1 ? predicate.of_one : predicate.of_several));
  }
  return fmt::to_string(fmt::join(clauses, "; "));
}

std::string reactions_to_rule(Rule rule, CallId call) {
  const RuleSpec& spec = rule_specs()[static_cast<std::size_t>(rule)];
  return across_measured([&](const Profile& profile) {
    const Reaction reaction = profile.conduct.reactions_to(rule).in(call);
    // Where the specification asks for no check, skipping it only means that this call was not measured.
    const bool is_known = profile.conduct.rule_provenance.contains(spec.name) &&
                          (spec.error != CL_SUCCESS || reaction.action != Reaction::Action::skip);
    return is_known ? predicate_of(reaction) : Predicate();
  });
}

}  // namespace clmimic::sim
