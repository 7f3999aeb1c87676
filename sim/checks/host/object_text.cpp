#include "sim/checks/host/object_text.hpp"

#include <array>
#include <bit>

#include "icd/command_types.hpp"

namespace clmimic::sim {

std::string_view noun_for(unsigned kind) {
  static constexpr std::array<std::string_view, std::bit_width(unsigned{user_event_handle})> nouns{
      "platform", "sub-device", "context", "command queue", "buffer", "image",
      "sampler",  "event",      "program", "kernel",        "pipe",   "user event"};
  return nouns.at(std::countr_zero(kind));
}

std::string_view call_that_enqueues(cl_command_type type) {
  // Any call that has no type of its own is given this one.
  if (type == CL_COMMAND_MARKER) {
    return "a marker";
  }
  const auto calls = all_calls();
  const auto call = std::ranges::find(calls, type, [](const CallSpec& spec) { return command_type_of(spec.id); });
  return call == calls.end() ? "a command" : call->name;
}

HostPlace creation_of(const HandleSlot& slot) { return {std::string(noun_for(slot.kind)) + " created", slot.made_at}; }

}  // namespace clmimic::sim
