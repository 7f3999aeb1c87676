// The replayer as the loader sees it: an ICD whose platforms are the recorded ones.

#include <vector>

#include "icd/loader_interface.hpp"
#include "replayer/live/calls.hpp"

namespace clmimic {
namespace {

std::vector<cl_platform_id> recorded_platforms() {
  cl_uint count = 0;
  replay_call(CallId::clGetPlatformIDs, {0, 0, to_word(&count)});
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
  // Newer loaders ask every ICD for parts of cl_khr_icd that this one has no need of.
  if (std::string_view(name).starts_with("clIcd")) {
    return nullptr;
  }
  return from_word<void*>(replay_call(CallId::clGetExtensionFunctionAddress, {to_word(name)}));
}

}  // namespace clmimic
