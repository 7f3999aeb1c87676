#include "sim/checks/host/object_text.hpp"

#include <array>
#include <bit>

namespace clmimic::sim {

std::string_view noun_for(unsigned kind) {
  static constexpr std::array<std::string_view, std::bit_width(unsigned{user_event_handle})> nouns{
      "platform", "sub-device", "context", "command queue", "buffer", "image",
      "sampler",  "event",      "program", "kernel",        "pipe",   "user event"};
  return nouns.at(std::countr_zero(kind));
}

HostPlace creation_of(const HandleSlot& slot) { return {std::string(noun_for(slot.kind)) + " created", slot.made_at}; }

}  // namespace clmimic::sim
