// The simulator as the loader sees it.

#include "icd/faults/fault_injector.hpp"
#include "icd/findings/finding_log.hpp"
#include "icd/findings/stack_table.hpp"
#include "icd/loader_interface.hpp"
#include "icd/onlooker.hpp"
#include "icd/report.hpp"
#include "icd/sealed_mode.hpp"
#include "icd/settings.hpp"
#include "icd/simulator_services.hpp"
#include "sim/checks/host/leaks.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/api/query_manners.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/calls/injected_faults.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/recorded_call.hpp"
#include "sim/runtime/core/scheduler.hpp"
#include "sim/runtime/core/seed.hpp"
#include "sim/runtime/programs/translator.hpp"
#include "sim/runtime/takeover/impositions.hpp"
#include "sim/runtime/takeover/takeover.hpp"
#include "sim/runtime/testing/test_control.hpp"
#include "sim/vendor/built_in_files.hpp"
#include "sim/vendor/described_profile.hpp"
#include "sim/vendor/profile_text.hpp"
#include "traces/recorded_driver.hpp"

namespace clmimic {
namespace sim {

cl_icd_dispatch all_entries() {
  cl_icd_dispatch table{};
  for (const auto add_entries :
       {add_device_entries, add_sub_device_entries, add_query_entries, add_extension_function_entries,
        add_context_entries, add_queue_entries, add_event_entries, add_profiling_entries, add_buffer_entries,
        add_image_entries, add_image_query_entries, add_pipe_entries, add_sampler_entries, add_transfer_entries,
        add_image_transfer_entries, add_svm_entries, add_native_kernel_entries, add_absent_feature_entries,
        add_program_entries}) {
    add_entries(table);
  }
  return table;
}

namespace {

void check_vector_limit() {
  const std::string_view limit = settings::vector_limit.value();
  if (!limit.empty() && limit != "none" && limit != "sse4" && limit != "avx2" && limit != "avx512") {
    throw Failure(fmt::format("the vector limit is '{}', and must be none, sse4, avx2 or avx512", printable(limit)));
  }
}

Profile profile_or_trace(const std::string& name) {
  return is_trace(name) ? profile_of(read_recorded_driver(name), name) : load_profile(name);
}

}  // namespace

Profile checked_profile(const std::string& name) {
  check_vector_limit();
  chosen_translator();
  chosen_checks();
  chosen_work_limit();
  chosen_seed();
  return profile_or_trace(name);
}

namespace {

Profile chosen_profile() { return checked_profile(std::string(settings::profile.value())); }

template <typename Work>
bool succeeds(const Work& work) {
  try {
    work();
    return true;
  } catch (const std::exception& failure) {
    report_failure(failure.what());
    return false;
  }
}

// False if the settings are wrong. Only the first call's `host` counts.
bool is_started(const TakeoverHost* host = nullptr) {
  static const bool has_started = succeeds([host] {
    announce_to_launcher();
    Profile profile = host != nullptr ? checked_profile(host->profile) : chosen_profile();
    open_seed();
    open_findings(profile.name);
    open_faults(profile.conduct);
    const cl_icd_dispatch& entries = intercept(with_query_manners(all_entries(), profile));
    if (host != nullptr) {
      leave_faults_to_host();
      adopt_handles(*host->table, host->handles, host->handles_used);
      impose_root_handles(*host, profile);
    } else {
      open_handles(entries);
    }
    open_scheduler();
    open_leak_check();
    Platform::open(std::move(profile));
  });
  return has_started;
}

const char* vendor_profile_list() {
  static const std::string list = fmt::to_string(fmt::join(vendor_profiles(), {&list_separator, 1}));
  return list.c_str();
}

bool print_profiles(const char* name) {
  return succeeds([subject = std::string(name)] {
    if (subject.empty()) {
      fmt::print("{}", catalogue_text());
    } else if (built_in_file("quirks/" + subject)) {
      fmt::print("{}", quirk_text(load_quirk(subject)));
    } else {
      fmt::print("{}", profile_text(profile_or_trace(subject)));
    }
  });
}

void impose_recorded_call(CallStack stack, CallId stands_for) {
  impose_call_stack(stack);
  recorded_call.store(stands_for, std::memory_order_relaxed);
}

constexpr SimulatorServices services{[] { return succeeds(chosen_profile); }, vendor_profile_list, print_profiles,
                                     impose_recorded_call};

}  // namespace

bool start_for(const TakeoverHost& host) { return is_started(&host); }

}  // namespace sim

std::span<const cl_platform_id> list_platforms(Loader loader) {
  static const std::vector<cl_platform_id>& platforms = *new auto(
      sim::is_started() && sim::begin_calls(loader) ? handles_of(sim::Platform::all()) : std::vector<cl_platform_id>());
  return platforms;
}

void* find_extension_function(const char* name) {
  if (std::string_view(name) == SimulatorServices::name) {
    return const_cast<SimulatorServices*>(&sim::services);
  }
  if (std::string_view(name) == onlooker_function) {
    return reinterpret_cast<void*>(&sim::call_as_onlooker);
  }
  if (std::string_view(name) == listening_function) {
    return reinterpret_cast<void*>(&listen_to_findings);
  }
  if (std::string_view(name) == FaultControl::name) {
    return sim::is_started() ? const_cast<FaultControl*>(&FaultInjector::control()) : nullptr;
  }
  if (std::string_view(name) == TestControl::name) {
    return const_cast<TestControl*>(&sim::test_control());
  }
  if (std::string_view(name) == Takeover::name) {
    return &sim::the_takeover();
  }
  return sim::is_started() ? sim::answering_entries().clGetExtensionFunctionAddress(name) : nullptr;
}

}  // namespace clmimic
