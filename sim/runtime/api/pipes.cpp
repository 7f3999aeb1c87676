// Pipes, as far as the host sees them.

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/memory_flags.hpp"
#include "sim/runtime/api/tables.hpp"

namespace clmimic::sim {
namespace {

Result<Ref<Pipe>> create_pipe(Context& context, cl_mem_flags flags, cl_uint packet_size, cl_uint packets,
                              const cl_pipe_properties* properties) {
  const std::uint64_t largest_packet = context.greatest(CL_DEVICE_PIPE_MAX_PACKET_SIZE);
  TRY(require(Rule::pipes_supported, largest_packet != 0));
  TRY(require(Rule::pipe_flags_valid, has_only(flags, kernel_access_flags | CL_MEM_HOST_NO_ACCESS)));
  TRY(require(Rule::pipe_kernel_access_full, has_only(flags & kernel_access_flags, CL_MEM_READ_WRITE)));
  TRY(require(Rule::pipe_has_no_properties, PropertyList(properties).empty()));
  TRY(require(Rule::pipe_size_valid, packet_size != 0 && packet_size <= largest_packet && packets != 0));
  MemoryOrigin origin{with_implied_flags(flags)};
  if (origin.flags == 0) {
    origin.flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
  }
  origin.storage = TRY(Storage::for_object(context, std::uint64_t{packet_size} * packets, origin.flags, nullptr));
  return make_object<Pipe>(context, packet_size, packets, std::move(origin));
}

Result<Answer> pipe_info(Memory& memory, cl_pipe_info query) {
  TRY(require(Rule::memory_is_pipe, memory.type() == CL_MEM_OBJECT_PIPE));
  const auto& pipe = static_cast<const Pipe&>(memory);
  switch (query) {
    case CL_PIPE_PACKET_SIZE:
      return Answer::of<cl_uint>(pipe.packet_size());
    case CL_PIPE_MAX_PACKETS:
      return Answer::of<cl_uint>(pipe.packets());
    case CL_PIPE_PROPERTIES:
      return Answer::list<cl_pipe_properties>({});
    default:
      return refuse(Rule::query_known);
  }
}

}  // namespace

void add_pipe_entries(cl_icd_dispatch& table) {
  table.clCreatePipe = entry<create_pipe>;
  table.clGetPipeInfo = entry<pipe_info>;
}

}  // namespace clmimic::sim
