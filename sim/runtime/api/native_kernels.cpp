// Functions of the host's that a device runs, as some CPU drivers can.

#include <cstring>

#include "sim/checks/host/command_watch.hpp"
#include "sim/checks/host/unset_reads.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/locations.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

Status enqueue_native_kernel(Queue& queue, void (*function)(void*), void* given, std::size_t size, cl_uint count,
                             const cl_mem* handles, const void** places, EventArguments events) {
  TRY(require(Rule::native_kernels_supported,
              (queue.device().profile().number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) != 0));
  TRY(require(Rule::native_kernel_arguments_valid, function != nullptr && (given == nullptr) == (size == 0) &&
                                                       (handles == nullptr) == (count == 0) &&
                                                       (places == nullptr) == (count == 0)));
  std::vector<char> arguments(static_cast<char*>(given), static_cast<char*>(given) + size);
  std::vector<Ref<Buffer>> buffers;
  for (cl_uint index = 0; index < count; ++index) {
    const Word offset = to_word(places[index]) - to_word(given);
    TRY(require(Rule::native_kernel_arguments_valid, saturated_sum(offset, sizeof(void*)) <= size));
    TRY(require(Rule::native_kernel_buffers_not_null, handles[index] != nullptr));
    char* data = nullptr;
    if (handles[index] != nullptr) {
      buffers.push_back(TRY(look_up<Buffer>(handles[index])));
      TRY(check_context(queue, *buffers.back()));
      TRY(buffers.back()->claim());
      data = buffers.back()->data();
    }
    std::memcpy(&arguments[offset], &data, sizeof data);
  }
  const CommandOrigin origin{CL_COMMAND_NATIVE_KERNEL, events.site.stack};
  return enqueue(queue, origin.type, events, [function, arguments, buffers, origin]() mutable -> Result<Nanoseconds> {
    CommandWatch watch(origin);
    for (const Ref<Buffer>& buffer : buffers) {
      buffer->storage().prepare_for_use(0);
      TRY(watch.begin_native(*buffer));
      follow_write({Region::linear(to_word(buffer->data()), buffer->backed_size()), *buffer});
    }
    function(arguments.data());
    return Nanoseconds{0};
  });
}

}  // namespace

void add_native_kernel_entries(cl_icd_dispatch& table) { table.clEnqueueNativeKernel = entry<enqueue_native_kernel>; }

}  // namespace clmimic::sim
