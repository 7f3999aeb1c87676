// A layer that makes any program differ from its recording at a chosen call, and changes nothing that it can see.
//
// Before the call whose number, from 1, is in DETOUR_AT, it makes and releases a context that no program has recorded.
// With DETOUR_AT=0 it only prints how many calls there were.

#include <CL/cl_layer.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "icd/dispatch.hpp"

namespace {

using namespace clmimic;

cl_icd_dispatch next;
std::atomic<long> calls = 0;
long chosen = 0;

void make_detour() {
  cl_platform_id platform = nullptr;
  next.clGetPlatformIDs(1, &platform, nullptr);
  const std::array<cl_context_properties, 5> properties{CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE, CL_CONTEXT_PLATFORM,
                                                        static_cast<cl_context_properties>(to_word(platform)), 0};
  next.clReleaseContext(next.clCreateContextFromType(properties.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr));
}

Word pass_on(CallId id, const Arguments& arguments) {
  if (++calls == chosen) {
    make_detour();
  }
  return invoke(next, id, arguments);
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info /*param_name*/, size_t /*param_value_size*/,
                                                     void* param_value, size_t* /*param_value_size_ret*/) {
  *static_cast<cl_layer_api_version*>(param_value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                                  cl_uint* num_entries_ret,
                                                  const cl_icd_dispatch** layer_dispatch_ret) {
  static constexpr cl_icd_dispatch table = make_dispatch_table<pass_on>();
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof(table) / sizeof(void*));
  std::memcpy(&next, target_dispatch, *num_entries_ret * sizeof(void*));
  *layer_dispatch_ret = &table;
  const char* at = std::getenv("DETOUR_AT");
  chosen = at == nullptr ? 0 : std::strtol(at, nullptr, 10);
  if (chosen == 0) {
    std::ignore = std::atexit([] { std::ignore = std::fprintf(stderr, "calls: %ld\n", calls.load()); });
  }
  return CL_SUCCESS;
}

}  // extern "C"
