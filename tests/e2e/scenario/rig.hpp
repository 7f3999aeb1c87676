// The set-up and the few kernels that scenarios share.
#pragma once

#include <atomic>

#include "handles.hpp"

namespace scenario {

// scale(in, out, factor) only stores to `out`; add(values, amount) works in place.
extern const char* const common_source;
Words scaled(Words words, cl_uint factor);
Words added(Words words, cl_uint amount);

inline constexpr std::size_t group_size = 16;

std::vector<cl_platform_id> all_platforms();
std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type = CL_DEVICE_TYPE_ALL);
// The first GPU, or else the first device.
cl_device_id choose_device();

void launch(cl_command_queue queue, cl_kernel kernel, std::size_t work_items = word_count);
void write(cl_command_queue queue, cl_mem buffer, const Words& words, std::size_t first_word = 0);
Words read(cl_command_queue queue, cl_mem buffer, std::size_t count = word_count, std::size_t first_word = 0);
cl_int status_of(cl_event event);

// Waits without calling OpenCL, as a program that is driven by callbacks does.
void await(const std::atomic<int>& counter, int value);

// A context and an in-order queue on one device, whose name is printed.
struct Rig {
  explicit Rig(cl_device_id chosen = choose_device());

  Queue new_queue(cl_command_queue_properties properties = 0) const;
  Mem empty_buffer(std::size_t size = byte_count) const;
  Mem buffer_of(Words words) const;
  Program unbuilt(const std::string& source) const;
  Program build(const std::string& source, const std::string& options = "") const;
  Kernel kernel(const char* name, const std::string& source = common_source, const std::string& options = "") const;

  // Runs a kernel with the parameters of `scale` into a new buffer, and reads that.
  Words apply(cl_kernel scale, cl_mem in, cl_uint factor) const;

  template <class Value>
  Value device_info(cl_device_info name) const {
    return query<Value>(clGetDeviceInfo, device, name);
  }
  cl_platform_id platform() const { return device_info<cl_platform_id>(CL_DEVICE_PLATFORM); }
  void require_images() const;
  void require_opencl_3() const;

  cl_device_id device;
  Context context;
  Queue queue;
};

}  // namespace scenario
