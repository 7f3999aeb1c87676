// The mock driver's calls, and the table through which the loader finds them.

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "objects.hpp"

namespace mock {
namespace {

// What a call that makes an object returns.
class Made {
 public:
  Made(Object& object, cl_int* status) : object_(&object) { store(status, CL_SUCCESS); }
  Made(cl_int error, cl_int* status) { store(status, error); }

  template <class Handle>
  operator Handle*() const {
    return reinterpret_cast<Handle*>(object_);
  }

 private:
  static void store(cl_int* status, cl_int value) {
    if (status != nullptr) {
      *status = value;
    }
  }

  Object* object_ = nullptr;
};

template <class Handle>
cl_int list(const std::vector<Object*>& objects, cl_uint capacity, Handle* handles, cl_uint* count) {
  for (std::size_t i = 0; handles != nullptr && i < capacity && i < objects.size(); ++i) {
    handles[i] = objects[i]->as<Handle>();
  }
  if (count != nullptr) {
    *count = static_cast<cl_uint>(objects.size());
  }
  return CL_SUCCESS;
}

template <class Handle>
bool all_known(cl_uint count, const Handle* handles) {
  return std::all_of(handles, handles + count, find);
}

// Any object

template <class Handle>
cl_int get_info(Handle handle, cl_uint name, std::size_t capacity, void* value, std::size_t* size) {
  const Object* object = find(handle);
  if (object == nullptr || !object->info.contains(name)) {
    return CL_INVALID_VALUE;
  }
  const Bytes& answer = object->info.at(name);
  if (value != nullptr) {
    if (capacity < answer.size()) {
      return CL_INVALID_VALUE;
    }
    std::ranges::copy(answer, static_cast<unsigned char*>(value));
  }
  if (size != nullptr) {
    *size = answer.size();
  }
  return CL_SUCCESS;
}

template <class Handle>
cl_int get_device_specific_info(Handle handle, cl_device_id, cl_uint name, std::size_t capacity, void* value,
                                std::size_t* size) {
  return get_info(handle, name, capacity, value, size);
}

template <int change, class Handle>
cl_int count_reference(Handle handle) {
  Object* object = find(handle);
  if (object == nullptr) {
    return CL_INVALID_VALUE;
  }
  object->references += change;
  if (object->references == 0 && object->on_destruction) {
    object->on_destruction();
  }
  return CL_SUCCESS;
}

// For calls that have nothing to do but check their handles.
template <class... Handles>
cl_int accept(Handles... handles) {
  return (find(handles) && ...) ? CL_SUCCESS : CL_INVALID_VALUE;
}

// Platforms, devices and contexts

cl_int get_platforms(cl_uint capacity, cl_platform_id* handles, cl_uint* count) {
  return list(platforms(), capacity, handles, count);
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* handles,
                   cl_uint* count) {
  if (find(platform) == nullptr) {
    return CL_INVALID_PLATFORM;
  }
  std::vector<Object*> devices = find(platform)->devices;
  if (type == CL_DEVICE_TYPE_DEFAULT) {
    devices.resize(1);
  } else {
    std::erase_if(devices, [=](const Object* device) { return (device->type & type) == 0; });
  }
  list(devices, capacity, handles, count);
  return devices.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

cl_int get_host_timer(cl_device_id device, cl_ulong* time) {
  static cl_ulong now = 0;
  *time = now += 1000;
  return accept(device);
}

cl_int get_timers(cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
  get_host_timer(device, device_time);
  return get_host_timer(device, host_time);
}

cl_context create_context(const cl_context_properties*, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data, cl_int* status) {
  if (const cl_int error = count == 1 && all_known(count, devices) ? fault("clCreateContext") : CL_INVALID_DEVICE) {
    return Made(error, status);
  }
  Object& context = new_object(find(devices[0])).set(CL_CONTEXT_NUM_DEVICES, count).set(CL_CONTEXT_DEVICES, devices[0]);
  if (notify != nullptr) {
    context.notify = [=](const char* message) { notify(message, "details", 7, data); };
  }
  return Made(context, status);
}

// Queues and events

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                              cl_int* status) {
  if (const cl_int error = accept(context, device)) {
    return Made(error, status);
  }
  Object& queue = new_object(find(context)).set(CL_QUEUE_CONTEXT, context).set(CL_QUEUE_DEVICE, device);
  return Made(queue.set(CL_QUEUE_PROPERTIES, properties), status);
}

cl_int finish(cl_command_queue queue) { return find(queue) != nullptr ? fault("clFinish") : CL_INVALID_COMMAND_QUEUE; }

// The last step of every command.
cl_int complete(cl_command_queue queue, cl_command_type type, cl_uint count, const cl_event* waits, cl_event* event) {
  if (find(queue) == nullptr || !all_known(count, waits)) {
    return CL_INVALID_VALUE;
  }
  if (event != nullptr) {
    *event = new_object()
                 .set(CL_EVENT_COMMAND_QUEUE, queue)
                 .set(CL_EVENT_CONTEXT, find(queue)->parent)
                 .set(CL_EVENT_COMMAND_TYPE, type)
                 .set(CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int{CL_COMPLETE})
                 .as<cl_event>();
  }
  return CL_SUCCESS;
}

cl_int enqueue_marker(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  return complete(queue, CL_COMMAND_MARKER, count, waits, event);
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  return all_known(count, events) ? CL_SUCCESS : CL_INVALID_EVENT;
}

cl_int enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return enqueue_marker(queue, count, events, nullptr);
}

cl_int set_event_callback(cl_event event, cl_int status, void (*callback)(cl_event, cl_int, void*), void* data) {
  if (find(event) == nullptr) {
    return CL_INVALID_EVENT;
  }
  callback(event, status, data);
  return CL_SUCCESS;
}

// Memory

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* status) {
  if (const cl_int error = find(context) != nullptr ? fault("clCreateBuffer") : CL_INVALID_CONTEXT) {
    return Made(error, status);
  }
  if (size > max_allocation) {
    if (find(context)->notify) {
      find(context)->notify("the buffer is too large");
    }
    return Made(CL_INVALID_BUFFER_SIZE, status);
  }
  Object& buffer = new_object()
                       .set(CL_MEM_CONTEXT, context)
                       .set(CL_MEM_TYPE, cl_mem_object_type{CL_MEM_OBJECT_BUFFER})
                       .set(CL_MEM_FLAGS, flags)
                       .set(CL_MEM_SIZE, size);
  buffer.bytes.resize(size);
  if (host != nullptr) {
    std::memcpy(buffer.bytes.data(), host, size);
  }
  return Made(buffer, status);
}

cl_int check_transfer(const char* call, cl_mem buffer, std::size_t end) {
  return find(buffer) != nullptr && end <= find(buffer)->bytes.size() ? fault(call) : CL_INVALID_MEM_OBJECT;
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool, std::size_t offset, std::size_t size,
                    const void* from, cl_uint count, const cl_event* waits, cl_event* event) {
  if (const cl_int error = check_transfer("clEnqueueWriteBuffer", buffer, offset + size)) {
    return error;
  }
  std::memcpy(&find(buffer)->bytes[offset], from, size);
  return complete(queue, CL_COMMAND_WRITE_BUFFER, count, waits, event);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool, std::size_t offset, std::size_t size, void* to,
                   cl_uint count, const cl_event* waits, cl_event* event) {
  if (const cl_int error = check_transfer("clEnqueueReadBuffer", buffer, offset + size)) {
    return error;
  }
  std::memcpy(to, &find(buffer)->bytes[offset], size);
  return complete(queue, CL_COMMAND_READ_BUFFER, count, waits, event);
}

cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packets,
                   const cl_pipe_properties*, cl_int* status) {
  cl_mem pipe = create_buffer(context, flags, std::size_t{packet_size} * packets, nullptr, status);
  if (pipe != nullptr) {
    find(pipe)->set(CL_MEM_TYPE, cl_mem_object_type{CL_MEM_OBJECT_PIPE}).set(CL_PIPE_PACKET_SIZE, packet_size);
  }
  return pipe;
}

// The "graphics buffer" holds its own name.
cl_mem create_from_gl_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int* status) {
  return create_buffer(context, flags, sizeof name, &name, status);
}

template <cl_command_type type>
cl_int hand_over_gl_objects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects, cl_uint count,
                            const cl_event* waits, cl_event* event) {
  return all_known(object_count, objects) ? complete(queue, type, count, waits, event) : CL_INVALID_MEM_OBJECT;
}

cl_mem concatenate_buffers(cl_context context, cl_uint count, const cl_mem* buffers, cl_int* status) {
  if (!all_known(count, buffers)) {
    return Made(CL_INVALID_MEM_OBJECT, status);
  }
  Bytes whole;
  for (cl_uint i = 0; i < count; ++i) {
    const Bytes& part = find(buffers[i])->bytes;
    whole.insert(whole.end(), part.begin(), part.end());
  }
  return create_buffer(context, CL_MEM_READ_WRITE, whole.size(), whole.data(), status);
}

// Programs and kernels

cl_program create_program_with_il(cl_context context, const void* il, std::size_t size, cl_int* status) {
  const auto* module = static_cast<const Module*>(il);
  if (find(context) == nullptr || size != sizeof(Module) || module->magic != il_magic) {
    return Made(CL_INVALID_VALUE, status);
  }
  Object& program = new_object(find(context))
                        .set(CL_PROGRAM_CONTEXT, context)
                        .set(CL_PROGRAM_NUM_DEVICES, cl_uint{1})
                        .set(CL_PROGRAM_DEVICES, find(context)->parent)
                        .set(CL_PROGRAM_IL, *module)
                        .set(CL_PROGRAM_BUILD_STATUS, cl_build_status{CL_BUILD_SUCCESS})
                        .set_text(CL_PROGRAM_BUILD_LOG, "")
                        .set_text(CL_PROGRAM_KERNEL_NAMES, kernel_name);
  program.amount = module->amount;
  return Made(program, status);
}

cl_program create_built_in_program(cl_context context, cl_uint, const cl_device_id*, const char*, cl_int* status) {
  const Module module = {il_magic, 1};
  return create_program_with_il(context, &module, sizeof module, status);
}

cl_int set_specialization_constant(cl_program program, cl_uint id, std::size_t size, const void* value) {
  if (find(program) == nullptr || id != 0 || size != sizeof(cl_uint)) {
    return CL_INVALID_VALUE;
  }
  find(program)->amount += *static_cast<const cl_uint*>(value);
  return CL_SUCCESS;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char*,
                     void (*callback)(cl_program, void*), void* data) {
  const cl_int status = find(program) && all_known(count, devices) ? fault("clBuildProgram") : CL_INVALID_PROGRAM;
  if (callback != nullptr) {
    callback(program, data);
  }
  return status;
}

cl_int set_program_release_callback(cl_program program, void (*callback)(cl_program, void*), void* data) {
  if (find(program) == nullptr) {
    return CL_INVALID_PROGRAM;
  }
  find(program)->on_destruction = [=] { callback(program, data); };
  return CL_SUCCESS;
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  if (find(program) == nullptr || std::string_view(name) != kernel_name) {
    return Made(CL_INVALID_KERNEL_NAME, status);
  }
  Object& kernel = new_object(find(program))
                       .set(CL_KERNEL_PROGRAM, program)
                       .set(CL_KERNEL_CONTEXT, find(program)->parent)
                       .set(CL_KERNEL_NUM_ARGS, cl_uint{1})
                       .set_text(CL_KERNEL_FUNCTION_NAME, name);
  return Made(kernel, status);
}

cl_int set_kernel_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  if (find(kernel) == nullptr || index != 0 || size != sizeof(cl_mem) || value == nullptr) {
    return CL_INVALID_ARG_VALUE;
  }
  find(kernel)->argument = find(*static_cast<const cl_mem*>(value));
  return find(kernel)->argument != nullptr ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

cl_int get_sub_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, std::size_t input_size,
                          const void* input, std::size_t capacity, void* value, std::size_t* size) {
  if (accept(kernel, device) != CL_SUCCESS || input_size != sizeof(std::size_t)) {
    return CL_INVALID_VALUE;
  }
  find(kernel)->set(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, *static_cast<const std::size_t*>(input) / 32);
  return get_info(kernel, name, capacity, value, size);
}

cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint, const std::size_t*, const std::size_t*,
              const std::size_t*, cl_uint count, const cl_event* waits, cl_event* event) {
  const Object* kernel = find(handle);
  if (const cl_int error = kernel && kernel->argument ? fault("clEnqueueNDRangeKernel") : CL_INVALID_KERNEL_ARGS) {
    return error;
  }
  Bytes& bytes = kernel->argument->bytes;
  for (std::size_t i = 0; i < bytes.size() / sizeof(cl_uint); ++i) {
    reinterpret_cast<cl_uint*>(bytes.data())[i] += kernel->parent->amount;
  }
  return complete(queue, CL_COMMAND_NDRANGE_KERNEL, count, waits, event);
}

// The table

void* find_function(const char* name) {
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR") {
    return reinterpret_cast<void*>(get_platforms);
  }
  if (std::string_view(name) == "clGetPlatformInfo") {
    return reinterpret_cast<void*>(get_info<cl_platform_id>);
  }
  return std::string_view(name) == concatenate_buffers_name ? reinterpret_cast<void*>(concatenate_buffers) : nullptr;
}

// Converts to any entry of the table, as a function that fails.
struct Unsupported {
  template <class Result, class... Parameters>
  using Entry = Result (*)(Parameters...);

  template <class Result, class... Parameters>
  constexpr operator Entry<Result, Parameters...>() const {
    return [](Parameters...) {
      if constexpr (std::is_same_v<Result, cl_int>) {
        return CL_INVALID_OPERATION;
      } else {
        return Result();
      }
    };
  }
  // The entries for Direct3D have no type here.
  constexpr operator void*() const { return nullptr; }
};

template <std::size_t... entries>
constexpr cl_icd_dispatch unsupported_table(std::index_sequence<entries...>) {
  return {(static_cast<void>(entries), Unsupported())...};
}

constexpr cl_icd_dispatch make_table() {
  auto table = unsupported_table(std::make_index_sequence<sizeof(cl_icd_dispatch) / sizeof(void*)>());
  table.clGetPlatformIDs = get_platforms;
  table.clGetPlatformInfo = get_info;
  table.clUnloadPlatformCompiler = accept;
  table.clGetExtensionFunctionAddress = find_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) { return find_function(name); };

  table.clGetDeviceIDs = get_devices;
  table.clGetDeviceInfo = get_info;
  table.clRetainDevice = accept;
  table.clReleaseDevice = accept;
  table.clGetHostTimer = get_host_timer;
  table.clGetDeviceAndHostTimer = get_timers;

  table.clCreateContext = create_context;
  table.clGetContextInfo = get_info;
  table.clRetainContext = count_reference<+1>;
  table.clReleaseContext = count_reference<-1>;

  table.clCreateCommandQueue = create_queue;
  table.clGetCommandQueueInfo = get_info;
  table.clRetainCommandQueue = count_reference<+1>;
  table.clReleaseCommandQueue = count_reference<-1>;
  table.clSetDefaultDeviceCommandQueue = accept;
  table.clFlush = accept;
  table.clFinish = finish;

  table.clEnqueueMarkerWithWaitList = enqueue_marker;
  table.clEnqueueWaitForEvents = enqueue_wait;
  table.clWaitForEvents = wait_for_events;
  table.clSetEventCallback = set_event_callback;
  table.clGetEventInfo = get_info;
  table.clRetainEvent = count_reference<+1>;
  table.clReleaseEvent = count_reference<-1>;

  table.clCreateBuffer = create_buffer;
  table.clCreatePipe = create_pipe;
  table.clGetMemObjectInfo = get_info;
  table.clGetPipeInfo = get_info;
  table.clRetainMemObject = count_reference<+1>;
  table.clReleaseMemObject = count_reference<-1>;
  table.clEnqueueWriteBuffer = write_buffer;
  table.clEnqueueReadBuffer = read_buffer;
  table.clCreateFromGLBuffer = create_from_gl_buffer;
  table.clEnqueueAcquireGLObjects = hand_over_gl_objects<CL_COMMAND_ACQUIRE_GL_OBJECTS>;
  table.clEnqueueReleaseGLObjects = hand_over_gl_objects<CL_COMMAND_RELEASE_GL_OBJECTS>;

  table.clCreateProgramWithIL = create_program_with_il;
  table.clCreateProgramWithBuiltInKernels = create_built_in_program;
  table.clSetProgramSpecializationConstant = set_specialization_constant;
  table.clSetProgramReleaseCallback = set_program_release_callback;
  table.clBuildProgram = build_program;
  table.clGetProgramInfo = get_info;
  table.clGetProgramBuildInfo = get_device_specific_info;
  table.clRetainProgram = count_reference<+1>;
  table.clReleaseProgram = count_reference<-1>;

  table.clCreateKernel = create_kernel;
  table.clSetKernelArg = set_kernel_argument;
  table.clGetKernelInfo = get_info;
  table.clGetKernelWorkGroupInfo = get_device_specific_info;
  table.clGetKernelSubGroupInfo = get_sub_group_info;
  table.clRetainKernel = count_reference<+1>;
  table.clReleaseKernel = count_reference<-1>;
  table.clEnqueueNDRangeKernel = launch;
  return table;
}

}  // namespace

// In read-only memory, as some real drivers' tables are: a recorder that patched it would crash.
constexpr cl_icd_dispatch dispatch_table = make_table();

}  // namespace mock

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return mock::find_function(name);
}
