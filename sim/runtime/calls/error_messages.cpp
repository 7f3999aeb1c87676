#include "sim/runtime/calls/error_messages.hpp"

#include "icd/command_types.hpp"
#include "icd/constants.hpp"
#include "sim/runtime/calls/ignored_commands.hpp"
#include "sim/runtime/core/queue.hpp"
#include "sim/runtime/core/text_fields.hpp"

namespace clmimic::sim {

void tell_context_of_error(const CallSpec& spec, const Arguments& arguments, cl_int error) {
  if (std::ranges::count(behaviours().told_errors, error) == 0 || !spec.name.starts_with("clEnqueue")) {
    return;
  }
  if (const Ref<Queue> queue = find_object<Queue>(from_word<const void*>(arguments[0]))) {
    queue->context().tell(filled(behaviours().enqueue_error_message,
                                 {{"error", error_name(error)}, {"command", constant_name(command_type_of(spec.id))}}),
                          queue->device());
  }
}

}  // namespace clmimic::sim
