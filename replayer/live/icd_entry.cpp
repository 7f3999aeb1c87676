// The replayer as the loader sees it: an ICD whose platforms are the recorded ones.

#include <vector>

#include "icd/faults/fault_injector.hpp"
#include "icd/layer.hpp"
#include "icd/loader_interface.hpp"
#include "replayer/live/calls.hpp"
#include "replayer/live/faults.hpp"
#include "replayer/live/test_control.hpp"

namespace clmimic {
namespace {

// With no layer, the loader's one question stands for all of the program's.
bool fails_listing() {
  FaultInjector::get().note_loader_starting();
  return FaultInjector::get().is_active() && !is_layer_coming() &&
         answer_with_faults(spec_of(CallId::clGetPlatformIDs), {}, [](const Arguments&) {
           return CallOutcome();
         }).status != CL_SUCCESS;
}

std::vector<cl_platform_id> recorded_platforms() {
  open_faults();
  cl_uint count = 0;
  replay_call(CallId::clGetPlatformIDs, {0, 0, to_word(&count)});
  if (fails_listing()) {
    return {};
  }
  std::vector<cl_platform_id> platforms(count);
  if (count != 0) {
    replay_call(CallId::clGetPlatformIDs, {count, to_word(platforms.data()), 0});
  }
  return platforms;
}

}  // namespace

std::span<const cl_platform_id> list_platforms(Loader /*loader*/) {
  static const std::vector<cl_platform_id>& platforms = *new auto(recorded_platforms());
  return platforms;
}

void* find_extension_function(const char* name) {
  if (std::string_view(name) == FaultControl::name) {
    list_platforms(Loader::khronos);
    return const_cast<FaultControl*>(&FaultInjector::control());
  }
  if (std::string_view(name) == TestControl::name) {
    return const_cast<TestControl*>(&replayers_test_control());
  }
  // Newer loaders ask every ICD for parts of cl_khr_icd that this one has no need of.
  if (std::string_view(name).starts_with("clIcd")) {
    return nullptr;
  }
  return from_word<void*>(replay_call(CallId::clGetExtensionFunctionAddress, {to_word(name)}));
}

}  // namespace clmimic
