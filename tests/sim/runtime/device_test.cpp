// Devices, contexts, queues and handles, and how a profile changes them.

#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <sys/resource.h>

#include <array>
#include <set>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

using Devices = SimulatorTest;
using Handles = SimulatorTest;
using Ints = std::vector<cl_int>;

TEST_F(Devices, TheDefaultIsAnOpenCl3Gpu) {
  cl_device_id found = nullptr;
  CALL(clGetDeviceIDs, the_platform(), CL_DEVICE_TYPE_DEFAULT, 1, &found, nullptr);
  EXPECT_EQ(found, device);
  EXPECT_EQ(device_info<cl_device_type>(CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  EXPECT_EQ(device_info<cl_version>(CL_DEVICE_NUMERIC_VERSION), CL_MAKE_VERSION(3, 0, 0));
  cl_uint count = 7;
  EXPECT_EQ(clGetDeviceIDs(the_platform(), CL_DEVICE_TYPE_CPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0U);
  EXPECT_EQ(clGetDeviceIDs(the_platform(), 0, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(the_platform(), CL_DEVICE_TYPE_GPU, 0, &found, nullptr), CL_INVALID_VALUE);
}

TEST_F(Devices, AnswerEveryCoreQuery) {
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; ++name) {
    const bool is_assigned = name <= CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT || name >= CL_DEVICE_OPENCL_C_FEATURES;
    std::size_t size = 0;
    EXPECT_EQ(clGetDeviceInfo(device, name, 0, nullptr, &size), is_assigned ? CL_SUCCESS : CL_INVALID_VALUE) << name;
  }
  char too_small[2];
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof too_small, too_small, nullptr), CL_INVALID_VALUE);
}

TEST_F(Devices, ListTheSameExtensionsWithAndWithoutVersions) {
  std::string names;
  for (const auto& entry : query_list<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    names += (names.empty() ? "" : " ") + std::string(entry.name);
  }
  EXPECT_EQ(names, query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
}

TEST_F(Devices, HaveTheFunctionsOfTheirExtensionsOnly) {
  const auto create = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(the_platform(), "clCreateCommandQueueWithPropertiesKHR"));
  ASSERT_NE(create, nullptr);
  const Queue made = CREATE(create, context, device, nullptr);
  EXPECT_EQ(query<cl_context>(clGetCommandQueueInfo, made, CL_QUEUE_CONTEXT), context);
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(the_platform(), "clCreateCommandBufferKHR"), nullptr);
}

TEST_F(Devices, RefuseTheFeaturesThatTheyLack) {
  const Mem buffer = empty_buffer(4);
  const cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES,
                                           CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  std::size_t size = 0;
  EXPECT_EQ(error_of(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, nullptr, &size), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(error_of(clCreateCommandQueueWithProperties, context, device, on_device), CL_INVALID_QUEUE_PROPERTIES);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
  EXPECT_EQ(clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, nullptr, &size), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(error_of(clCreateFromGLBuffer, context, 0, 1), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueNativeKernel(
                queue, [](void*) {}, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_F(Devices, ArePartitionedEquallyAndByCounts) {
  const std::vector<cl_device_partition_property> equally = {CL_DEVICE_PARTITION_EQUALLY, 3, 0};
  std::array<cl_device_id, 2> parts{};
  cl_uint count = 0;
  EXPECT_EQ(clCreateSubDevices(device, equally.data(), 1, parts.data(), nullptr), CL_INVALID_VALUE);
  CALL(clCreateSubDevices, device, equally.data(), 2, parts.data(), &count);
  const Device first = parts[0];
  const Device second = parts[1];
  EXPECT_EQ(count, 2U);
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, second, CL_DEVICE_MAX_COMPUTE_UNITS), 3U);
  EXPECT_EQ(query_list<cl_device_partition_property>(clGetDeviceInfo, first, CL_DEVICE_PARTITION_TYPE), equally);

  const cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_EQUALLY, 4, 0};
  EXPECT_EQ(clCreateSubDevices(first, equally.data(), 0, nullptr, &count), CL_DEVICE_PARTITION_FAILED);
  EXPECT_EQ(clCreateSubDevices(first, too_many, 0, nullptr, &count), CL_INVALID_DEVICE_PARTITION_COUNT);

  cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 2, 2, 0, 0};
  EXPECT_EQ(clCreateSubDevices(first, counts, 0, nullptr, &count), CL_INVALID_DEVICE_PARTITION_COUNT);
  counts[2] = 1;
  CALL(clCreateSubDevices, first, counts, 2, parts.data(), nullptr);
  const Device large = parts[0];
  const Device small = parts[1];
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, small, CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  EXPECT_EQ(query<cl_device_id>(clGetDeviceInfo, large, CL_DEVICE_PARENT_DEVICE), first);

  const Context own = CREATE(clCreateContext, nullptr, 1, large.address(), nullptr, nullptr);
  EXPECT_EQ(error_of(clCreateCommandQueue, own, small, 0), CL_INVALID_DEVICE);
}

TEST_F(Devices, ASubDeviceHasWhatWasBuiltForItsParent) {
  const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  Device part;
  CALL(clCreateSubDevices, device, one_unit, 1, part.receive(), nullptr);
  const cl_device_id both[] = {part, device};
  context = CREATE(clCreateContext, nullptr, 2, both, nullptr, nullptr);
  queue = CREATE(clCreateCommandQueue, context, part, 0);
  const Program program = build("kernel void k(global int* out) { *out = 7; }");
  EXPECT_EQ(query<cl_build_status>(clGetProgramBuildInfo, program, part, CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
  const Kernel store = CREATE(clCreateKernel, program, "k");
  const Mem out = empty_buffer(4);
  set_arguments(store, out);
  launch(store, {1});
  EXPECT_EQ(read<cl_int>(out), Ints{7});
}

TEST_F(Devices, ContextsAndQueuesCheckTheirProperties) {
  const auto platform = reinterpret_cast<cl_context_properties>(the_platform());
  const auto context_error = [&](std::vector<cl_context_properties> properties) {
    return error_of(clCreateContext, properties.data(), 1, &device, nullptr, nullptr);
  };
  EXPECT_EQ(context_error({CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(context_error({CL_CONTEXT_INTEROP_USER_SYNC, 2, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(context_error({CL_GL_CONTEXT_KHR, 1, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(error_of(clCreateContext, nullptr, 1, &device, nullptr, &device), CL_INVALID_VALUE);

  const std::vector<cl_context_properties> properties = {CL_CONTEXT_PLATFORM, platform, 0};
  const Context made = CREATE(clCreateContextFromType, properties.data(), CL_DEVICE_TYPE_GPU, nullptr, nullptr);
  EXPECT_EQ(query_list<cl_context_properties>(clGetContextInfo, made, CL_CONTEXT_PROPERTIES), properties);

  const auto queue_error = [&](std::vector<cl_queue_properties> given) {
    return error_of(clCreateCommandQueueWithProperties, context, device, given.data());
  };
  EXPECT_EQ(queue_error({CL_QUEUE_PROPERTIES, 1U << 20U, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(queue_error({CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(queue_error({CL_QUEUE_SIZE, 1024, 0}), CL_INVALID_VALUE);
}

TEST_F(Handles, AStaleOneIsRefusedLongAfterItsRelease) {
  cl_mem stale = empty_buffer(4);
  std::set<cl_mem> seen = {stale};
  for (int count = 0; count < 5000; ++count) {
    EXPECT_TRUE(seen.insert(empty_buffer(4)).second);
  }
  expect_finding("buffer used after its release.*buffer released twice", [&] {
    cl_int value = 0;
    EXPECT_EQ(clRetainMemObject(stale), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clReleaseMemObject(stale), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clEnqueueReadBuffer(queue, stale, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
  });
}

TEST_F(Handles, AForeignOneIsRefusedWithoutBeingRead) {
  const Mem buffer = empty_buffer(4);
  const auto real = reinterpret_cast<std::uintptr_t>(*buffer.address());
  cl_int value = 0;
  for (const std::uintptr_t word : {std::uintptr_t{0}, std::uintptr_t{8}, ~std::uintptr_t{0}, real + 8,
                                    real + (1U << 26U), reinterpret_cast<std::uintptr_t>(device)}) {
    auto* const event = reinterpret_cast<cl_event>(word);
    EXPECT_EQ(clEnqueueReadBuffer(queue, reinterpret_cast<cl_mem>(word), CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
              CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &event, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  }
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(real)), CL_INVALID_COMMAND_QUEUE);
}

TEST_F(Handles, AParentOutlivesItsLastReleaseButCannotBeReleasedAgain) {
  expect_finding("context released twice.*context used after its release", [&] {
    std::string order;
    cl_context parent = CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    Mem buffer = CREATE(clCreateBuffer, parent, 0, 4, nullptr);
    CALL(
        clSetContextDestructorCallback, parent, [](cl_context, void* log) { *static_cast<std::string*>(log) += 'c'; },
        &order);
    CALL(
        clSetMemObjectDestructorCallback, buffer, [](cl_mem, void* log) { *static_cast<std::string*>(log) += '1'; },
        &order);
    CALL(
        clSetMemObjectDestructorCallback, buffer, [](cl_mem, void* log) { *static_cast<std::string*>(log) += '2'; },
        &order);
    CALL(clReleaseContext, parent);
    EXPECT_EQ(clReleaseContext(parent), CL_INVALID_CONTEXT);
    EXPECT_EQ(query<cl_uint>(clGetContextInfo, parent, CL_CONTEXT_NUM_DEVICES), 1U);
    buffer = nullptr;
    EXPECT_EQ(order, "21c");
    EXPECT_EQ(clRetainContext(parent), CL_INVALID_CONTEXT);
  });
}

TEST(Profile, SkipsARuleOrChangesItsError) {
  const char* profile = R"(
    [rules.sub_buffer_aligned]
    action = "skip"
    evidence = "measured"
    [rules.buffer_not_empty]
    error = "CL_INVALID_VALUE"
    [rules.transfer_in_range]
    error = -9999
  )";
  expect_under_profile(profile, [] {
    turn_off_check("portability");
    const Rig rig;
    const Mem buffer = rig.empty_buffer(64);
    const cl_buffer_region region = {4, 4};
    const Mem part = CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    char byte = 0;
    EXPECT_EQ(error_of(clCreateBuffer, rig.context, 0, 0, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 64, 1, &byte, 0, nullptr, nullptr), -9999);
  });
}

TEST(Profile, HasSeveralDevicesWhichShareAContext) {
  const char* profile = R"(
    [[devices]]
    image_formats = { CL_R = ["CL_FLOAT"] }
    [[devices]]
    CL_DEVICE_NAME = "second"
    CL_DEVICE_TYPE = ["CL_DEVICE_TYPE_CPU"]
    CL_DEVICE_IMAGE_SUPPORT = false
    CL_DEVICE_MEM_BASE_ADDR_ALIGN = 2048
    wave_width = 32
  )";
  expect_under_profile(profile, [] {
    Rig rig;
    const std::vector<cl_device_id> devices = all_devices();
    ASSERT_EQ(devices.size(), 2U);
    EXPECT_EQ(query_text(clGetDeviceInfo, devices[1], CL_DEVICE_NAME), "second");
    rig.context = CREATE(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
    rig.queue = rig.new_queue();
    const Queue second = CREATE(clCreateCommandQueue, rig.context, devices[1], 0);

    const Program program =
        rig.unbuilt("kernel void add(global int* sum) { atomic_add(sum, get_max_sub_group_size()); }");
    CALL(clBuildProgram, program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr);
    const Kernel add = CREATE(clCreateKernel, program, "add");
    const Mem sum = rig.buffer_of(Ints(64));
    const std::size_t size = 64;
    set_arguments(add, sum);
    rig.launch(add, {size}, {size});
    CALL(clEnqueueNDRangeKernel, second, add, 1, nullptr, &size, &size, 0, nullptr, nullptr);
    CALL(clFinish, second);
    EXPECT_EQ(rig.read<cl_int>(sum)[0], 64 * 16 + 64 * 32);

    const cl_buffer_region region = {128, 4};
    const Mem part = CREATE(clCreateSubBuffer, sum, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    cl_float value = 0;
    EXPECT_EQ(clEnqueueReadBuffer(second, part, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
              CL_MISALIGNED_SUB_BUFFER_OFFSET);

    cl_uint formats = 0;
    CALL(clGetSupportedImageFormats, rig.context, 0, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &formats);
    EXPECT_EQ(formats, 1U);
    const cl_image_format format = {CL_R, CL_FLOAT};
    const Mem image = CREATE(clCreateImage2D, rig.context, 0, &format, 1, 1, 0, nullptr);
    const std::size_t origin[] = {0, 0, 0};
    const std::size_t pixel[] = {1, 1, 1};
    EXPECT_EQ(clEnqueueReadImage(second, image, CL_TRUE, origin, pixel, 0, 0, &value, 0, nullptr, nullptr),
              CL_INVALID_OPERATION);
  });
}

TEST(Profile, MayHaveFarMoreMemoryThanTheHost) {
  const char* profile = R"(
    [[devices]]
    CL_DEVICE_GLOBAL_MEM_SIZE = 80_000_000_000
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 20_000_000_000
  )";
  expect_under_profile(profile, [] {
    constexpr std::size_t size = 20'000'000'000;
    const Rig rig;
    std::vector<Mem> buffers;
    for (cl_int index = 0; index < 4; ++index) {
      buffers.push_back(rig.empty_buffer(size));
      cl_int back = -1;
      CALL(clEnqueueWriteBuffer, rig.queue, buffers.back(), CL_TRUE, size - 4, 4, &index, 0, nullptr, nullptr);
      CALL(clEnqueueReadBuffer, rig.queue, buffers.back(), CL_TRUE, size - 4, 4, &back, 0, nullptr, nullptr);
      EXPECT_EQ(back, index);
    }
    EXPECT_EQ(error_of(clCreateBuffer, rig.context, 0, 1, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    buffers.pop_back();
    buffers.push_back(rig.empty_buffer(size));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    EXPECT_LT(usage.ru_maxrss, 1 << 20);
  });
}

TEST(Profile, WithNarrowAddressesReusesThemOnceTheyRunOut) {
  expect_under_profile("[[devices]]\nCL_DEVICE_ADDRESS_BITS = 32", [] {
    constexpr std::size_t size = 1U << 30U;
    const Rig rig;
    const Mem first = rig.empty_buffer(size);
    const Mem second = rig.empty_buffer(size);
    for (int count = 0; count < 10; ++count) {
      const Mem third = rig.empty_buffer(size);
      EXPECT_EQ(error_of(clCreateBuffer, rig.context, 0, size, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
  });
}

TEST(Profile, MayRunNativeKernels) {
  expect_under_profile("[[devices]]\nCL_DEVICE_EXECUTION_CAPABILITIES = ['CL_EXEC_KERNEL', 'CL_EXEC_NATIVE_KERNEL']",
                       [] {
                         struct Arguments {
                           cl_int value;
                           cl_int* out;
                         } arguments = {7, nullptr};
                         const auto store = [](void* given) {
                           *static_cast<Arguments*>(given)->out = static_cast<Arguments*>(given)->value;
                         };
                         const Rig rig;
                         const Mem out = rig.buffer_of(Ints{0});
                         const void* place = &arguments.out;
                         CALL(clEnqueueNativeKernel, rig.queue, store, &arguments, sizeof arguments, 1, out.address(),
                              &place, 0, nullptr, nullptr);
                         EXPECT_EQ(rig.read<cl_int>(out), Ints{7});
                       });
}

}  // namespace
}  // namespace simtest
