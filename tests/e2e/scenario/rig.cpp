#include "rig.hpp"

#include <chrono>
#include <cstdio>
#include <thread>

namespace scenario {

const char* const common_source = R"(// The kernels that most scenarios run.
kernel void scale(global const uint* in, global uint* out, uint factor) {
  size_t i = get_global_id(0);
  out[i] = in[i] * factor + 1;
}

kernel void add(global uint* values, uint amount) {
  values[get_global_id(0)] += amount;
}
)";

Words scaled(Words words, cl_uint factor) {
  for (cl_uint& word : words) {
    word = word * factor + 1;
  }
  return words;
}

Words added(Words words, cl_uint amount) {
  for (cl_uint& word : words) {
    word += amount;
  }
  return words;
}

std::vector<cl_platform_id> all_platforms() {
  cl_uint count = 0;
  CALL(clGetPlatformIDs, 0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  CALL(clGetPlatformIDs, count, platforms.data(), nullptr);
  return platforms;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, type, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) {
    return {};
  }
  check(status, "clGetDeviceIDs");
  std::vector<cl_device_id> devices(count);
  CALL(clGetDeviceIDs, platform, type, count, devices.data(), nullptr);
  return devices;
}

cl_device_id choose_device() {
  for (const cl_device_type type : {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (cl_platform_id platform : all_platforms()) {
      if (const auto devices = devices_of(platform, type); !devices.empty()) {
        return devices.front();
      }
    }
  }
  fail("no device");
}

void launch(cl_command_queue queue, cl_kernel kernel, std::size_t work_items) {
  CALL(clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &work_items, &group_size, 0, nullptr, nullptr);
}

void write(cl_command_queue queue, cl_mem buffer, const Words& words, std::size_t first_word) {
  CALL(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, first_word * word_size, words.size() * word_size, words.data(), 0,
       nullptr, nullptr);
}

Words read(cl_command_queue queue, cl_mem buffer, std::size_t count, std::size_t first_word) {
  Words words(count);
  CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, first_word * word_size, count * word_size, words.data(), 0, nullptr,
       nullptr);
  return words;
}

cl_int status_of(cl_event event) { return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

void await(const std::atomic<int>& counter, int value) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (counter < value) {
    expect(std::chrono::steady_clock::now() < deadline, "the driver calls back");
    // A thread that only yields gets next to no time on a busy machine, and the simulator holds its callbacks back.
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Rig::Rig(cl_device_id chosen)
    : device(chosen), context(CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr)), queue(new_queue()) {
  std::printf("device: %s\n", query_text(clGetDeviceInfo, device, CL_DEVICE_NAME).c_str());
}

Queue Rig::new_queue(cl_command_queue_properties properties) const {
  return CREATE(clCreateCommandQueue, context, device, properties);
}

Mem Rig::empty_buffer(std::size_t size) const {
  return CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE, size, nullptr);
}

Mem Rig::buffer_of(Words words) const {
  return CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, words.size() * word_size,
                words.data());
}

Program Rig::unbuilt(const std::string& source) const {
  const char* text = source.c_str();
  return CREATE(clCreateProgramWithSource, context, 1, &text, nullptr);
}

Program Rig::build(const std::string& source, const std::string& options) const {
  Program program = unbuilt(source);
  const cl_int status = clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    fail(query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
  }
  check(status, "clBuildProgram");
  return program;
}

Kernel Rig::kernel(const char* name, const std::string& source, const std::string& options) const {
  return CREATE(clCreateKernel, build(source, options), name);
}

Words Rig::apply(cl_kernel scale, cl_mem in, cl_uint factor) const {
  const Mem out = empty_buffer();
  set_arguments(scale, in, out, factor);
  launch(queue, scale);
  return read(queue, out);
}

void Rig::require_images() const { skip_unless(device_info<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE, "images"); }

void Rig::require_opencl_3() const {
  skip_unless(query_text(clGetDeviceInfo, device, CL_DEVICE_VERSION).starts_with("OpenCL 3."), "OpenCL 3.0");
}

}  // namespace scenario
