#include "bench/workload/large_mixes.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iostream>
#include <map>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "bench/workload/fixture.hpp"

namespace clmimic::bench {
namespace {

constexpr std::size_t word_count = std::size_t{4} << 20;
constexpr std::size_t byte_count = word_count * sizeof(cl_uint);

class LargeMixes : public Fixture {
 public:
  LargeMixes() { std::iota(sent_.begin(), sent_.end(), 0U); }
  LargeMixes(const LargeMixes&) = delete;
  LargeMixes& operator=(const LargeMixes&) = delete;
  ~LargeMixes() {
    clReleaseMemObject(buffer_);
    clReleaseMemObject(wrapper_);
  }

  void blocking_transfers(cl_uint round) { round_trip(CL_TRUE, round); }
  void non_blocking_transfers(cl_uint round) { round_trip(CL_FALSE, round); }

  // What blocking_transfers would cost with no driver.
  void plain_copies(cl_uint round) {
    sent_.back() = round;
    std::memcpy(wrapped_.data(), sent_.data(), byte_count);
    std::memcpy(received_.data(), wrapped_.data(), byte_count);
    checksum += received_.back();
  }

  void maps(cl_uint round) {
    cl_uint* words = map(CL_MAP_WRITE);
    std::fill_n(words, word_count, round);
    check(clEnqueueUnmapMemObject(queue, buffer_, words, 0, nullptr, nullptr));
    words = map(CL_MAP_READ);
    checksum += std::accumulate(words, words + word_count, 0U);
    check(clEnqueueUnmapMemObject(queue, buffer_, words, 0, nullptr, nullptr));
  }

  void host_pointers(cl_uint round) {
    increment(queue, wrapper_, word_count);
    change_through_map(wrapper_, byte_count, round);
  }

  // The worst case for a check that compares all of the host's memory at each launch.
  void small_launches_on_host_pointer(cl_uint /*round*/) { increment(queue, wrapper_, 1024); }

  // One queue computes, and the other moves the data.
  void two_queues(cl_uint /*round*/) {
    upload(CL_FALSE);
    check(clFinish(queue));
    increment(profiling_queue(), buffer_, word_count);
    check(clFinish(profiling_queue()));
    download(CL_TRUE);
    checksum += received_.back();
  }

  void new_buffers(cl_uint /*round*/) {
    check(clReleaseMemObject(buffer_));
    buffer_ = create_buffer(byte_count);
    upload(CL_TRUE);
  }

 private:
  void upload(cl_bool blocking) {
    check(clEnqueueWriteBuffer(queue, buffer_, blocking, 0, byte_count, sent_.data(), 0, nullptr, nullptr));
  }

  void download(cl_bool blocking) {
    check(clEnqueueReadBuffer(queue, buffer_, blocking, 0, byte_count, received_.data(), 0, nullptr, nullptr));
  }

  void round_trip(cl_bool blocking, cl_uint round) {
    sent_.back() = round;
    upload(blocking);
    download(blocking);
    check(clFinish(queue));
    checksum += received_.back();
  }

  cl_uint* map(cl_map_flags flags) {
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(queue, buffer_, CL_TRUE, flags, 0, byte_count, 0, nullptr, nullptr, &status);
    check(status);
    return static_cast<cl_uint*>(mapped);
  }

  void increment(cl_command_queue on, cl_mem words, std::size_t count) {
    check(clSetKernelArg(increment_, 0, sizeof(cl_mem), &words));
    check(clEnqueueNDRangeKernel(on, increment_, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
  }

  std::vector<cl_uint> sent_ = std::vector<cl_uint>(word_count);
  std::vector<cl_uint> received_ = sent_;
  std::vector<cl_uint> wrapped_ = sent_;
  cl_mem buffer_ = create_buffer(byte_count);
  cl_mem wrapper_ = create_buffer(byte_count, CL_MEM_USE_HOST_PTR, wrapped_.data());
  cl_kernel increment_ = build_kernel("kernel void run(global uint* words) { ++words[get_global_id(0)]; }", "run");
};

}  // namespace

void time_large_mix(const std::string& name, cl_uint rounds) {
  const std::map<std::string, void (LargeMixes::*)(cl_uint)> mixes = {
      {"blocking-transfers", &LargeMixes::blocking_transfers},
      {"non-blocking-transfers", &LargeMixes::non_blocking_transfers},
      {"memcpy", &LargeMixes::plain_copies},
      {"maps", &LargeMixes::maps},
      {"host-pointers", &LargeMixes::host_pointers},
      {"small-launches-on-host-pointer", &LargeMixes::small_launches_on_host_pointer},
      {"two-queues", &LargeMixes::two_queues},
      {"new-buffers", &LargeMixes::new_buffers},
  };
  const auto mix = mixes.find(name);
  if (mix == mixes.end()) {
    throw std::invalid_argument("no large mix is named " + name);
  }
  LargeMixes fixture;
  const auto run = [&](cl_uint count) {
    for (cl_uint round = 0; round < count; ++round) {
      (fixture.*mix->second)(round);
    }
    fixture.check(clFinish(fixture.queue));
  };

  run(1);
  const auto start = std::chrono::steady_clock::now();
  run(rounds);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::cout << rounds << ' ' << elapsed.count() << ' ' << fixture.checksum << '\n';
}

}  // namespace clmimic::bench
