#include "icd/loader_interface.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace {

std::atomic<clmimic::Loader> loader = clmimic::Loader::khronos;
std::atomic<const void*> caller = nullptr;

// ocl-icd drops a platform that does not list cl_khr_icd, as Apple's does not. Programs never get this answer.
cl_int platform_info_for_loader(cl_platform_id platform, cl_platform_info query, std::size_t capacity, void* value,
                                std::size_t* size) {
  constexpr std::string_view suffix = " cl_khr_icd";
  const cl_int status =
      clmimic::dispatch_table_of(clmimic::to_word(platform))->clGetPlatformInfo(platform, query, capacity, value, size);
  if (status != CL_SUCCESS || query != CL_PLATFORM_EXTENSIONS) {
    return status;
  }
  if (size != nullptr) {
    *size += suffix.size();
  }
  auto* text = static_cast<char*>(value);
  if (const std::size_t length = text == nullptr ? 0 : strnlen(text, capacity);
      text != nullptr && length + suffix.size() < capacity) {
    text[length + suffix.copy(text + length, suffix.size())] = '\0';
  }
  return status;
}

}  // namespace

const void* clmimic::address_in_loader() { return caller; }

extern "C" {

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                                                             cl_uint* num_platforms) {
  caller = __builtin_return_address(0);
  const std::span all = clmimic::list_platforms(loader);
  if (num_platforms != nullptr) {
    *num_platforms = static_cast<cl_uint>(all.size());
  }
  if (platforms != nullptr) {
    std::copy_n(all.begin(), std::min<std::size_t>(num_entries, all.size()), platforms);
  }
  return all.empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                                        size_t param_value_size, void* param_value,
                                                        size_t* param_value_size_ret) {
  return clmimic::dispatch_table_of(clmimic::to_word(platform))
      ->clGetPlatformInfo(platform, param_name, param_value_size, param_value, param_value_size_ret);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name == nullptr ? "" : func_name;
  if (name == "clIcdGetPlatformIDsKHR") {
    return reinterpret_cast<void*>(&clIcdGetPlatformIDsKHR);
  }
  if (name == "clGetPlatformInfo") {
    // ocl-icd asks for this before it lists the platforms. Khronos' loader, and so CUDA's, uses the dispatch table.
    loader = clmimic::Loader::ocl_icd;
    return reinterpret_cast<void*>(&platform_info_for_loader);
  }
  return name.empty() ? nullptr : clmimic::find_extension_function(func_name);
}

}  // extern "C"
