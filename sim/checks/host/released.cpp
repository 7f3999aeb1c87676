#include "sim/checks/host/released.hpp"

#include "icd/report.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/checks/host/vendor_reactions.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/reactions.hpp"

namespace clmimic::sim {
namespace {

bool is_on_loan(const HandleSlot& slot) { return slot.is_lent && slot.references != 0; }

}  // namespace

void check_unheld_handle(const HandleSlot& slot) {
  if (slot.program_references != 0 || !is_enabled(Check::released) || is_own_query()) {
    return;
  }
  const std::string_view call = spec_of(current_call).name;
  const bool is_release = call.starts_with("clRelease");
  if (!is_release && (is_on_loan(slot) || handle_in_destructor_callback == &slot)) {
    return;
  }
  const std::string_view noun = noun_for(slot.kind);
  Finding finding{
      .check = Check::released,
      .title = is_release ? fmt::format("{} released twice", noun) : fmt::format("{} used after its release", noun),
      .details = {fmt::format("{} was given a handle to which the program has no reference left", call)},
      .host_places = {creation_of(slot),
                      {"released", slot.released_at},
                      {is_release ? "released again" : "used", current_call_stack()}}};
  if (folds_as_repeat(finding)) {
    return;
  }
  if (is_release) {
    const Rule if_gone = slot.kind == user_event_handle ? Rule::user_event_alive : Rule::first_handle_alive;
    finding.vendors = reactions_to_rule(slot.references != 0 ? Rule::release_has_reference : if_gone, current_call);
  }
  if (is_release && slot.is_lent) {
    finding.details.emplace_back("a handle from a query or a callback comes with no reference of its own");
  } else if (slot.references != 0) {
    finding.details.emplace_back("other objects or commands still keep it alive, which the program can't rely on");
  }
  report_finding(finding);
}

void check_unheld_argument(const HandleSlot& slot, std::uint32_t generation, std::string_view kernel,
                           std::string_view argument) {
  const bool is_same_object = slot.generation == generation;
  if (!is_enabled(Check::released) || (is_same_object && (slot.program_references != 0 || is_on_loan(slot)))) {
    return;
  }
  Finding finding{.check = Check::released,
                  .title = fmt::format("launch with a released argument '{}'", printable(argument)),
                  .kernel = printable(kernel),
                  .details = {fmt::format("the {} was released before the launch, and a kernel keeps no argument alive",
                                          is_same_object ? noun_for(slot.kind) : "object")}};
  if (is_same_object) {
    finding.host_places = {creation_of(slot), {"released", slot.released_at}};
  }
  finding.host_places.push_back({"launched", current_call_stack()});
  if (folds_as_repeat(finding)) {
    return;
  }
  finding.vendors = "once the object is gone, " + reactions_to_rule(Rule::arguments_alive, current_call);
  report_finding(finding);
}

}  // namespace clmimic::sim
