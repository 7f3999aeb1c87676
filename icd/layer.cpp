#include "icd/layer.hpp"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "icd/file.hpp"
#include "icd/loader_interface.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

// Zeros stand for the calls that an older loader lacks, which no program can make through it.
cl_icd_dispatch loader_entries;

std::string_view library_with(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) == 0 || library.dli_fname == nullptr ? "" : library.dli_fname;
}

bool is_listed_as_layer() {
  const std::string_view self = library_with(&loader_entries);
  const std::string_view layers = settings::loader_layers.value();
  return std::ranges::any_of(std::views::split(layers, ':'),
                             [&](const auto& path) { return std::string_view(path.begin(), path.end()) == self; });
}

// A loader can't be asked while it starts. But one that has layers has the name of their variable in it.
bool has_layers(std::string_view loader) {
  try {
    const File file(std::string(loader), O_RDONLY);
    std::string bytes(file.size(), '\0');
    return file.read_at(0, bytes) && bytes.find(settings::loader_layers.variable) != std::string::npos;
  } catch (const SystemFailure&) {
    return false;
  }
}

}  // namespace

bool is_layer_coming() { return is_listed_as_layer() && has_layers(library_with(address_in_loader())); }

}  // namespace clmimic

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                                     void* param_value, size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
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
  static bool has_a_loader = false;
  if (std::exchange(has_a_loader, true)) {
    return CL_INVALID_OPERATION;
  }
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof(cl_icd_dispatch) / sizeof(void*));
  std::memcpy(&clmimic::loader_entries, target_dispatch, *num_entries_ret * sizeof(void*));
  *layer_dispatch_ret = clmimic::open_layer(clmimic::loader_entries);
  return *layer_dispatch_ret == nullptr ? CL_INVALID_OPERATION : CL_SUCCESS;
}

// Khronos' newer loaders look only for this one.
[[gnu::visibility("default")]] cl_int clInitLayerWithProperties(cl_uint num_entries,
                                                                const cl_icd_dispatch* target_dispatch,
                                                                cl_uint* num_entries_ret,
                                                                const cl_icd_dispatch** layer_dispatch_ret,
                                                                const cl_properties* /*properties*/) {
  return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

}  // extern "C"
