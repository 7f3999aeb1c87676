// An OpenCL layer that measures the wall time during which at least one call is in progress, so that a driver and the
// replayer are timed alike. At exit it appends a line to the file that BENCH_OPENCL_COUNTS names: the seconds, the
// kernels that were launched, and the builds and launches that failed.
//
// The loader opens the drivers before the layers, so the time to load a driver is not counted.

#include <CL/cl_layer.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

namespace {

using Clock = std::chrono::steady_clock;

class Stopwatch {
 public:
  void enter() {
    const std::lock_guard lock(mutex_);
    if (calls_in_progress_++ == 0) {
      start_ = Clock::now();
    }
  }

  void leave() {
    const std::lock_guard lock(mutex_);
    if (--calls_in_progress_ == 0) {
      total_ += Clock::now() - start_;
    }
  }

  double seconds() {
    const std::lock_guard lock(mutex_);
    return std::chrono::duration<double>(total_).count();
  }

 private:
  std::mutex mutex_;
  int calls_in_progress_ = 0;
  Clock::time_point start_;
  Clock::duration total_{};
};

// Every OpenCL parameter and result is an integer or a pointer, and no call has more than 14 parameters. On Linux's
// 64-bit ABIs each takes one word and spare words are ignored, so one signature forwards every call.
using Word = std::uintptr_t;
using Entry = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
static_assert(sizeof(Word) == sizeof(cl_ulong));

constexpr std::size_t entry_count = sizeof(cl_icd_dispatch) / sizeof(Entry);
using Table = std::array<Entry, entry_count>;

Stopwatch stopwatch;
Table next_table;
std::atomic<unsigned long> launches;
std::atomic<unsigned long> failures;

void count(std::size_t offset, cl_int status) {
  const bool is_launch =
      offset == offsetof(cl_icd_dispatch, clEnqueueNDRangeKernel) || offset == offsetof(cl_icd_dispatch, clEnqueueTask);
  const bool is_build =
      offset == offsetof(cl_icd_dispatch, clBuildProgram) || offset == offsetof(cl_icd_dispatch, clCompileProgram);
  if (status != CL_SUCCESS && (is_launch || is_build)) {
    ++failures;
  } else if (is_launch) {
    ++launches;
  }
}

template <std::size_t Index, typename... Words>
Word timed(Words... words) {
  stopwatch.enter();
  const Word result = next_table[Index](words...);
  stopwatch.leave();
  count(Index * sizeof(Entry), static_cast<cl_int>(result));
  return result;
}

template <std::size_t... Index>
constexpr Table make_timed_table(std::index_sequence<Index...> /*indices*/) {
  return {static_cast<Entry>(&timed<Index>)...};
}

constexpr Table timed_table = make_timed_table(std::make_index_sequence<entry_count>());

[[gnu::destructor]] void report() {
  const char* path = std::getenv("BENCH_OPENCL_COUNTS");
  if (std::FILE* file = path != nullptr ? std::fopen(path, "a") : nullptr) {
    std::fprintf(file, "%.9f %lu %lu\n", stopwatch.seconds(), launches.load(), failures.load());
    std::fclose(file);
  }
}

}  // namespace

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                                     void* param_value, size_t* param_value_size_ret) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION || (param_value != nullptr && param_value_size < sizeof version)) {
    return CL_INVALID_VALUE;
  }
  if (param_value != nullptr) {
    std::memcpy(param_value, &version, sizeof version);
  }
  if (param_value_size_ret != nullptr) {
    *param_value_size_ret = sizeof version;
  }
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                                  cl_uint* num_entries_ret,
                                                  const cl_icd_dispatch** layer_dispatch_ret) {
  *num_entries_ret = std::min<cl_uint>(num_entries, entry_count);
  std::memcpy(next_table.data(), target_dispatch, *num_entries_ret * sizeof(Entry));
  *layer_dispatch_ret = reinterpret_cast<const cl_icd_dispatch*>(timed_table.data());
  return CL_SUCCESS;
}
