// Graphics interop and cl_ext_device_fission. Each call fails as the specification has it
// for a device without them, once its first argument has been checked.

#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {
namespace {

template <typename First, Rule Broken>
Status refuse_on(First& /*object*/) {
  return refuse(Broken);
}

Status refuse_graphics_context() { return refuse(Rule::feature_supported); }

}  // namespace

void add_absent_feature_entries(cl_icd_dispatch& table) {
  table.clCreateSubDevicesEXT = entry<refuse_on<Device, Rule::feature_supported>>;

  constexpr auto on_context = entry<refuse_on<Context, Rule::context_shares_graphics>>;
  constexpr auto on_queue = entry<refuse_on<Queue, Rule::context_shares_graphics>>;
  constexpr auto on_memory = entry<refuse_on<Memory, Rule::memory_shares_graphics>>;
  table.clCreateFromGLBuffer = on_context;
  table.clCreateFromGLTexture = on_context;
  table.clCreateFromGLTexture2D = on_context;
  table.clCreateFromGLTexture3D = on_context;
  table.clCreateFromGLRenderbuffer = on_context;
  table.clCreateEventFromGLsyncKHR = on_context;
  table.clCreateFromEGLImageKHR = on_context;
  table.clCreateEventFromEGLSyncKHR = on_context;
  table.clEnqueueAcquireGLObjects = on_queue;
  table.clEnqueueReleaseGLObjects = on_queue;
  table.clEnqueueAcquireEGLObjectsKHR = on_queue;
  table.clEnqueueReleaseEGLObjectsKHR = on_queue;
  table.clGetGLObjectInfo = on_memory;
  table.clGetGLTextureInfo = on_memory;
  table.clGetGLContextInfoKHR = entry<refuse_graphics_context>;
}

}  // namespace clmimic::sim
