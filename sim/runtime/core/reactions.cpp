#include "sim/runtime/core/reactions.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "icd/crash.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/lenient_calls.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/hang.hpp"
#include "sim/runtime/core/recorded_call.hpp"
#include "sim/vendor/mechanism_table.hpp"
#include "sim/vendor/reasons.hpp"

namespace clmimic::sim {
namespace {

thread_local CallNotes* innermost_notes = nullptr;

// A callback may make a call that has no notes, inside one that has.
CallNotes* current_notes() {
  return innermost_notes != nullptr && innermost_notes->call == current_call ? innermost_notes : nullptr;
}

[[noreturn]] void end_call(Reaction reaction, std::string_view reason) {
  const bool hangs = reaction.action == Reaction::Action::hang;
  if (const CallNotes* notes = current_notes(); notes != nullptr && notes->on_end) {
    notes->on_end(hangs ? Journal::Entry::Kind::hang : Journal::Entry::Kind::death, reaction_text(reaction));
  }
  const std::string place =
      current_call == CallId::extension_function ? "" : fmt::format(" in {}", name_of_current_call());
  report(fmt::format("imitating {}'s {}{}{}{}", printable(Platform::get().profile().name), reaction_text(reaction),
                     place, reason.empty() ? "" : ": ", reason));
  if (reaction.action == Reaction::Action::crash) {
    die_by_signal(SIGSEGV);
  }
  if (reaction.action == Reaction::Action::exit) {
    std::exit(2);
  }
  if (!hangs) {
    std::abort();
  }
  announce_hang();
  for (;;) {
    pause();
  }
}

// The reason takes time to put into words, and is seldom wanted.
template <typename Explain>
Status react_and_explain(Reaction reaction, const Explain& explain, std::optional<Rule> rule = {}) {
  if (CallNotes* notes = current_notes(); notes != nullptr && notes->on_end) {
    if (reaction.action != Reaction::Action::skip || notes->reason.empty()) {
      notes->reason = explain();
      notes->broken_rule = rule;
    }
  }
  if (reaction.is_fatal()) {
    end_call(reaction, explain());
  }
  if (reaction.action == Reaction::Action::refuse) {
    return Status(reaction.error);
  }
  if (rule && rule_specs()[static_cast<std::size_t>(*rule)].error != CL_SUCCESS) {
    note_waived_rule(*rule);
  }
  return reaction.action == Reaction::Action::ignore ? Status(ignored_call) : Status();
}

}  // namespace

CallNotes::CallNotes(CallId id) : call(id), outer_(std::exchange(innermost_notes, this)) {}

CallNotes::~CallNotes() { innermost_notes = outer_; }

bool is_own_query() {
  const CallNotes* notes = current_notes();
  return notes != nullptr && notes->is_own_query;
}

Status react_for(Reaction reaction, std::string_view reason) {
  return react_and_explain(reaction, [&] { return std::string(reason); });
}

Status react(Reaction reaction, std::string_view behaviour) {
  return react_and_explain(reaction, [&] { return behaviour_reason(Platform::get().profile().conduct, behaviour); });
}

Status refuse(Rule rule) {
  const Conduct& conduct = Platform::get().profile().conduct;
  const RuleSpec& spec = rule_specs()[static_cast<std::size_t>(rule)];
  if (const CallNotes* notes = current_notes()) {
    if (notes->is_own_query) {
      return Status(spec.error);
    }
    for (const ConditionalRule* conditional : notes->conditional_rules) {
      if (conditional->rule == rule) {
        return react_and_explain(
            conditional->reactions.in(current_call), [&] { return rule_reason(*conditional); }, rule);
      }
    }
  }
  const Reaction reaction = conduct.reactions_to(rule).in(current_call);
  if (reaction.action == Reaction::Action::skip && spec.error == CL_SUCCESS) {
    return {};
  }
  return react_and_explain(reaction, [&] { return rule_reason(conduct, rule); }, rule);
}

}  // namespace clmimic::sim
