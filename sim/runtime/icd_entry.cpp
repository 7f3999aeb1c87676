// The simulator as the loader sees it.

#include "icd/loader_interface.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic {
namespace sim {
namespace {

cl_icd_dispatch table;

void* extension_function_for(cl_platform_id platform, const char* name) {
  const bool is_valid = name != nullptr && (platform == nullptr || platform == Platform::get().handle());
  return is_valid ? find_extension_function(name) : nullptr;
}

void fill_table() {
  for (const auto add_entries :
       {add_device_entries, add_context_entries, add_queue_entries, add_event_entries, add_buffer_entries,
        add_image_entries, add_sampler_entries, add_transfer_entries, add_image_transfer_entries, add_svm_entries,
        add_native_kernel_entries, add_absent_feature_entries, add_program_entries}) {
    add_entries(table);
  }
  table.clGetExtensionFunctionAddress = [](const char* name) { return extension_function_for(nullptr, name); };
  table.clGetExtensionFunctionAddressForPlatform = extension_function_for;
  table = intercepted(table);
}

void check_vector_limit() {
  const std::string_view limit = settings::vector_limit.value();
  if (!limit.empty() && limit != "none" && limit != "sse4" && limit != "avx2" && limit != "avx512") {
    throw Failure(fmt::format("the vector limit is '{}', and must be none, sse4, avx2 or avx512", printable(limit)));
  }
}

// Null if the settings are wrong.
cl_platform_id start() {
  try {
    announce_to_launcher();
    check_vector_limit();
    Profile profile = load_profile(settings::profile.value());
    fill_table();
    open_handles(table);
    open_scheduler();
    Platform::open(std::move(profile));
    return Platform::get().handle();
  } catch (const std::exception& failure) {
    report_failure(failure.what());
    return nullptr;
  }
}

bool is_advertised(std::string_view extension) {
  return std::ranges::any_of(Platform::get().profile().devices,
                             [&](const DeviceProfile& device) { return device.has_extension(extension); });
}

}  // namespace
}  // namespace sim

std::span<const cl_platform_id> list_platforms(Loader /*loader*/) {
  static const std::array<cl_platform_id, 1> platforms{sim::start()};
  return std::span(platforms).first(platforms.front() == nullptr ? 0 : 1);
}

void* find_extension_function(const char* name) {
  if (list_platforms(Loader::khronos).empty()) {
    return nullptr;
  }
  struct Function {
    std::string_view name;
    std::string_view extension;
    void* address;
  };
  const Function functions[] = {
      {"clIcdGetPlatformIDsKHR", "cl_khr_icd", reinterpret_cast<void*>(sim::table.clGetPlatformIDs)},
      {"clCreateCommandQueueWithPropertiesKHR", "cl_khr_create_command_queue",
       reinterpret_cast<void*>(sim::table.clCreateCommandQueueWithProperties)},
      {"clGetKernelSubGroupInfoKHR", "cl_khr_subgroups",
       reinterpret_cast<void*>(sim::table.clGetKernelSubGroupInfoKHR)},
  };
  const Function* found = std::ranges::find(functions, name, &Function::name);
  return found != std::end(functions) && sim::is_advertised(found->extension) ? found->address : nullptr;
}

}  // namespace clmimic
