// Platforms, devices and contexts.

#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

// Needs no compiler, so it also runs on the mock driver.
void every_device() {
  cl_uint seed = 0;
  for (cl_platform_id platform : all_platforms()) {
    std::printf("platform: %s\n", query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME).c_str());
    for (cl_device_id device : devices_of(platform)) {
      const Rig rig(device);
      expect(rig.platform() == platform, "a device knows its platform");
      const Words input = random_words(++seed);
      verify("result", read(rig.queue, rig.buffer_of(input)), input);
    }
  }
}

// Hands one buffer from device to device.
void add_on_each(cl_context context, const std::vector<cl_device_id>& devices) {
  Words input = random_words(1);
  const Mem buffer = CREATE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, byte_count, input.data());
  const char* source = common_source;
  const Program program = CREATE(clCreateProgramWithSource, context, 1, &source, nullptr);
  CALL(clBuildProgram, program, 0, nullptr, "", nullptr, nullptr);
  const Kernel add = CREATE(clCreateKernel, program, "add");
  set_arguments(add, buffer, 5U);
  for (cl_device_id device : devices) {
    const Queue queue = CREATE(clCreateCommandQueue, context, device, 0);
    launch(queue, add);
    input = added(input, 5);
    verify("result", read(queue, buffer), input);
  }
}

void context_from_type() {
  auto* platform = query<cl_platform_id>(clGetDeviceInfo, choose_device(), CL_DEVICE_PLATFORM);
  const std::vector<cl_context_properties> properties = {CL_CONTEXT_PLATFORM,
                                                         reinterpret_cast<cl_context_properties>(platform), 0};
  const Context context = CREATE(clCreateContextFromType, properties.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  expect(query_list<cl_context_properties>(clGetContextInfo, context, CL_CONTEXT_PROPERTIES) == properties,
         "a context knows its properties");
  const auto devices = query_list<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
  std::printf("devices: %zu\n", devices.size());
  add_on_each(context, devices);
}

void sub_devices() {
  cl_device_id parent = choose_device();
  skip_unless(query<cl_uint>(clGetDeviceInfo, parent, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) >= 2, "sub-devices");
  const auto units = query<cl_uint>(clGetDeviceInfo, parent, CL_DEVICE_MAX_COMPUTE_UNITS);
  const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, units / 2, 0};
  cl_uint count = 0;
  CALL(clCreateSubDevices, parent, halves, 0, nullptr, &count);
  std::vector<cl_device_id> parts(count);
  CALL(clCreateSubDevices, parent, halves, count, parts.data(), nullptr);

  // These are never released: PoCL frees a sub-device while its threads may still be tidying up after a command.
  for (cl_device_id part : parts) {
    CALL(clRetainDevice, part);
    CALL(clReleaseDevice, part);
    expect(query<cl_device_id>(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE) == parent, "it knows its parent");
    std::printf("compute units: %u\n", query<cl_uint>(clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS));
    const Rig rig(part);
    verify("result", read(rig.queue, rig.buffer_of(random_words(1))), random_words(1));
  }

  std::vector<cl_device_id> unused_parts(count);
  CALL(clCreateSubDevices, parent, halves, count, unused_parts.data(), nullptr);
  for (cl_device_id part : unused_parts) {
    CALL(clReleaseDevice, part);
  }
}

void property_lists() {
  const Rig rig;
  rig.require_opencl_3();
  rig.require_images();
  const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const Queue queue = CREATE(clCreateCommandQueueWithProperties, rig.context, rig.device, profiling);
  const cl_sampler_properties repeat[] = {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT, 0};
  const Sampler sampler = CREATE(clCreateSamplerWithProperties, rig.context, repeat);
  std::printf("addressing: %#x\n", query<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE));

  Words input = random_words(1);
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D;
  shape.image_width = word_count;
  const Mem image =
      CREATE(clCreateImageWithProperties, rig.context, nullptr, CL_MEM_COPY_HOST_PTR, &format, &shape, input.data());
  const Mem buffer = CREATE(clCreateBufferWithProperties, rig.context, nullptr, 0, byte_count, nullptr);
  const std::size_t origin[] = {0, 0, 0};
  const std::size_t region[] = {word_count, 1, 1};
  CALL(clEnqueueCopyImageToBuffer, queue, image, buffer, origin, region, 0, 0, nullptr, nullptr);
  verify("result", read(queue, buffer), input);
}

const Registration devices_registration = {
    {"every-device", every_device},
    {"context-from-type", context_from_type},
    {"sub-devices", sub_devices},
    {"property-lists", property_lists},
};

}  // namespace
}  // namespace scenario
