// The simulator as the loader sees it.

#include "icd/loader_interface.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic {
namespace sim {
namespace {

cl_icd_dispatch table;

void fill_table() {
  for (const auto add_entries :
       {add_device_entries, add_query_entries, add_extension_function_entries, add_context_entries, add_queue_entries,
        add_event_entries, add_buffer_entries, add_image_entries, add_sampler_entries, add_transfer_entries,
        add_image_transfer_entries, add_svm_entries, add_native_kernel_entries, add_absent_feature_entries,
        add_program_entries}) {
    add_entries(table);
  }
  table = intercepted(table);
}

void check_vector_limit() {
  const std::string_view limit = settings::vector_limit.value();
  if (!limit.empty() && limit != "none" && limit != "sse4" && limit != "avx2" && limit != "avx512") {
    throw Failure(fmt::format("the vector limit is '{}', and must be none, sse4, avx2 or avx512", printable(limit)));
  }
}

// None if the settings are wrong.
std::vector<cl_platform_id> start() {
  try {
    announce_to_launcher();
    check_vector_limit();
    Profile profile = load_profile(settings::profile.value());
    fill_table();
    open_handles(table);
    open_scheduler();
    Platform::open(std::move(profile));
    return handles_of(Platform::all());
  } catch (const std::exception& failure) {
    report_failure(failure.what());
    return {};
  }
}

}  // namespace
}  // namespace sim

std::span<const cl_platform_id> list_platforms(Loader /*loader*/) {
  static const std::vector<cl_platform_id>& platforms = *new auto(sim::start());
  return platforms;
}

void* find_extension_function(const char* name) {
  return list_platforms(Loader::khronos).empty() ? nullptr : sim::table.clGetExtensionFunctionAddress(name);
}

}  // namespace clmimic
