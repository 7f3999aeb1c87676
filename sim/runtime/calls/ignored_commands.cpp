#include "sim/runtime/calls/ignored_commands.hpp"

#include "icd/call.hpp"
#include "icd/command_types.hpp"
#include "sim/runtime/api/enqueue.hpp"

namespace clmimic::sim {

void give_event_of_ignored(const CallSpec& spec, const Arguments& arguments) {
  const Call call(spec.id, arguments);
  auto* event = from_word<cl_event*>(call.value(Role::event_out));
  const Ref<Queue> queue = find_object<Queue>(from_word<const void*>(call.value("command_queue")));
  if (event == nullptr || !queue) {
    return;
  }
  const EventArguments events{from_word<cl_uint>(call.value("num_events_in_wait_list")),
                              from_word<const cl_event*>(call.value(Role::wait_list)), event};
  // The wait list may be what the driver has overlooked.
  if (!enqueue(*queue, command_type_of(spec.id), events, nullptr).ok()) {
    std::ignore = enqueue(*queue, command_type_of(spec.id), {.event = event}, nullptr);
  }
}

}  // namespace clmimic::sim
