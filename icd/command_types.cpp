#include "icd/command_types.hpp"

#include <algorithm>

namespace clmimic {
namespace {

struct CommandType {
  CallId call;
  cl_command_type type;
};

constexpr CommandType command_types[] = {
    {CallId::clEnqueueReadBuffer, CL_COMMAND_READ_BUFFER},
    {CallId::clEnqueueWriteBuffer, CL_COMMAND_WRITE_BUFFER},
    {CallId::clEnqueueReadBufferRect, CL_COMMAND_READ_BUFFER_RECT},
    {CallId::clEnqueueWriteBufferRect, CL_COMMAND_WRITE_BUFFER_RECT},
    {CallId::clEnqueueFillBuffer, CL_COMMAND_FILL_BUFFER},
    {CallId::clEnqueueCopyBuffer, CL_COMMAND_COPY_BUFFER},
    {CallId::clEnqueueCopyBufferRect, CL_COMMAND_COPY_BUFFER_RECT},
    {CallId::clEnqueueReadImage, CL_COMMAND_READ_IMAGE},
    {CallId::clEnqueueWriteImage, CL_COMMAND_WRITE_IMAGE},
    {CallId::clEnqueueFillImage, CL_COMMAND_FILL_IMAGE},
    {CallId::clEnqueueCopyImage, CL_COMMAND_COPY_IMAGE},
    {CallId::clEnqueueCopyImageToBuffer, CL_COMMAND_COPY_IMAGE_TO_BUFFER},
    {CallId::clEnqueueCopyBufferToImage, CL_COMMAND_COPY_BUFFER_TO_IMAGE},
    {CallId::clEnqueueMapBuffer, CL_COMMAND_MAP_BUFFER},
    {CallId::clEnqueueMapImage, CL_COMMAND_MAP_IMAGE},
    {CallId::clEnqueueUnmapMemObject, CL_COMMAND_UNMAP_MEM_OBJECT},
    {CallId::clEnqueueMigrateMemObjects, CL_COMMAND_MIGRATE_MEM_OBJECTS},
    {CallId::clEnqueueNDRangeKernel, CL_COMMAND_NDRANGE_KERNEL},
    {CallId::clEnqueueTask, CL_COMMAND_TASK},
    {CallId::clEnqueueNativeKernel, CL_COMMAND_NATIVE_KERNEL},
    {CallId::clEnqueueBarrierWithWaitList, CL_COMMAND_BARRIER},
    {CallId::clEnqueueSVMFree, CL_COMMAND_SVM_FREE},
    {CallId::clEnqueueSVMMemcpy, CL_COMMAND_SVM_MEMCPY},
    {CallId::clEnqueueSVMMemFill, CL_COMMAND_SVM_MEMFILL},
    {CallId::clEnqueueSVMMap, CL_COMMAND_SVM_MAP},
    {CallId::clEnqueueSVMUnmap, CL_COMMAND_SVM_UNMAP},
    {CallId::clEnqueueSVMMigrateMem, CL_COMMAND_SVM_MIGRATE_MEM},
};

}  // namespace

cl_command_type command_type_of(CallId call) {
  const CommandType* found = std::ranges::find(command_types, call, &CommandType::call);
  return found == std::end(command_types) ? CL_COMMAND_MARKER : found->type;
}

bool holds_back_later_commands(CallId call) {
  return call == CallId::clEnqueueBarrier || call == CallId::clEnqueueBarrierWithWaitList ||
         call == CallId::clEnqueueWaitForEvents;
}

bool awaits_whole_queue(CallId call, bool has_wait_list) {
  const bool is_marker = call == CallId::clEnqueueMarker || call == CallId::clEnqueueMarkerWithWaitList;
  return (is_marker || holds_back_later_commands(call)) && !has_wait_list;
}

}  // namespace clmimic
