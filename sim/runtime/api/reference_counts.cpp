// What the CL_*_REFERENCE_COUNT queries say. Some drivers count their own references along with the program's.

#include <set>

#include "sim/runtime/core/command.hpp"
#include "sim/runtime/core/memory.hpp"
#include "sim/runtime/programs/program.hpp"

namespace clmimic::sim {
namespace {

template <typename T, typename Predicate>
std::size_t count_living(const Predicate& holds) {
  return std::ranges::count_if(living_objects(T::kinds),
                               [&](const Ref<Object>& object) { return holds(static_cast<const T&>(*object)); });
}

std::size_t objects_in(const Context& context) {
  const auto is_in_it = [&](const auto& object) { return &object.context() == &context; };
  return count_living<Queue>(is_in_it) + count_living<Memory>(is_in_it) + count_living<Sampler>(is_in_it) +
         count_living<Program>(is_in_it) + context.reachable().svm.size() +
         count_living<Event>([&](const Event& event) { return event.queue() == nullptr && is_in_it(event); });
}

// Those for which such a driver still has an event, whether or not the program asked for one.
std::size_t commands_of(Queue& queue) {
  std::set<std::uint64_t> numbers;
  for (const Ref<Object>& object : living_objects(Event::kinds)) {
    if (const auto& event = static_cast<const Event&>(*object); event.queue() == &queue) {
      numbers.insert(event.command().number);
    }
  }
  const StateLock lock;
  for (const std::shared_ptr<Command>& command : queue.backlog().unfinished) {
    numbers.insert(command->number);
  }
  if (queue.backlog().last_worker != 0 && behaviours().last_event_references != 0) {
    numbers.insert(queue.backlog().last_worker);
  }
  return numbers.size();
}

std::size_t drivers_references_to(const Event& event) {
  if (event.queue() == nullptr) {
    return 0;
  }
  const StateLock lock;
  return (event.command().has_ended() ? 0 : behaviours().unfinished_event_references) +
         (event.queue()->backlog().last_worker == event.command().number ? behaviours().last_event_references : 0);
}

// The simulator's own, apart from that of the query.
std::size_t holders_of(const HandleSlot& slot) {
  return std::max(static_cast<int>(slot.references - slot.program_references) - 1, 0);
}

std::size_t drivers_references(const HandleSlot& slot) {
  const Behaviours& driver = behaviours();
  Object& object = *slot.object;
  switch (slot.kind.load()) {
    case context_handle:
      return driver.context_counts_objects ? objects_in(static_cast<Context&>(object)) : 0;
    case queue_handle:
      return driver.queue_counts_commands ? commands_of(static_cast<Queue&>(object)) : 0;
    case buffer_handle:
    case image_handle:
      return driver.memory_counts_users ? holders_of(slot) + static_cast<Memory&>(object).map_count() : 0;
    case program_handle:
      return driver.program_counts_kernels ? holders_of(slot) : 0;
    case kernel_handle:
      return driver.kernel_counts_launches ? holders_of(slot) : 0;
    case event_handle:
      return drivers_references_to(static_cast<Event&>(object));
    default:
      return 0;
  }
}

}  // namespace

cl_uint Object::reference_count() const {
  if (const std::size_t count = slot_.program_references + drivers_references(slot_); count != 0) {
    return count;
  }
  // A root device is never counted.
  return slot_.kind == device_handle ? 1 : behaviours().released_reference_count;
}

}  // namespace clmimic::sim
