#include "testing/platforms.hpp"

#include <algorithm>

#include "icd/call.hpp"
#include "testing/routing.hpp"

namespace clmimic::testing {
namespace {

Word swapped(Word handle, std::span<const cl_platform_id> from, std::span<const cl_platform_id> to) {
  const std::size_t index = std::ranges::find(from, from_word<cl_platform_id>(handle)) - from.begin();
  return index < std::min(from.size(), to.size()) ? to_word(to[index]) : handle;
}

void swap_in_properties(std::span<Word> list, std::span<const cl_platform_id> from,
                        std::span<const cl_platform_id> to) {
  for (std::size_t name = 0; name + 1 < list.size() && list[name] != 0; name += 2) {
    list[name + 1] = list[name] == CL_CONTEXT_PLATFORM ? swapped(list[name + 1], from, to) : list[name + 1];
  }
}

void swap_in_answer(const Call& call, std::span<const cl_platform_id> from, std::span<const cl_platform_id> to) {
  auto* answer = from_word<Word*>(call.value(Role::array_out));
  const auto query = from_word<cl_uint>(call.value("param_name"));
  if (answer == nullptr) {
    return;
  }
  const Word words = call.value(Role::capacity) / sizeof(Word);
  if (call.id() == CallId::clGetPlatformIDs) {
    const Word count = std::min<Word>({from_word<cl_uint>(call.value(Role::capacity)), from.size(), to.size()});
    std::transform(answer, answer + count, answer, [&](Word platform) { return swapped(platform, from, to); });
  } else if (call.id() == CallId::clGetDeviceInfo && query == CL_DEVICE_PLATFORM && words != 0) {
    *answer = swapped(*answer, from, to);
  } else if (call.id() == CallId::clGetContextInfo && query == CL_CONTEXT_PROPERTIES) {
    swap_in_properties({answer, words}, from, to);
  }
}

// A loader drops a platform that does not answer these.
cl_int describe_idle_platform(const Call& call) {
  const std::string_view text = call.value("param_name") == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                : call.value("param_name") == CL_PLATFORM_VERSION  ? "OpenCL 3.0 clmimic"
                                                                                   : "clmimic";
  if (auto* size = from_word<std::size_t*>(call.value(Role::count_out))) {
    *size = text.size() + 1;
  }
  if (auto* value = from_word<char*>(call.value(Role::array_out))) {
    if (call.value(Role::capacity) <= text.size()) {
      return CL_INVALID_VALUE;
    }
    value[text.copy(value, text.size())] = '\0';
  }
  return CL_SUCCESS;
}

}  // namespace

std::span<const cl_platform_id> lasting_platforms() {
  static std::array<const cl_icd_dispatch*, most_platforms> objects;
  static const auto handles = [] {
    std::array<cl_platform_id, most_platforms> made{};
    for (std::size_t index = 0; index < most_platforms; ++index) {
      objects[index] = &handles_table();
      made[index] = reinterpret_cast<cl_platform_id>(&objects[index]);
    }
    return made;
  }();
  return handles;
}

Word PlatformSwap::call(CallHandler handler, CallId id, const Arguments& arguments) const {
  Call call(id, arguments);
  const CallSpec& spec = call.spec();
  std::vector<Word> properties;
  if (spec.slots[0].role == Role::handle && spec.slots[0].object == ObjectKind::platform) {
    call.arguments[0] = swapped(arguments[0], from, to);
  } else if (spec.made == ObjectKind::context) {
    capture_inputs(call);
    std::ranges::copy(words_in(call.bytes(Role::properties)), std::back_inserter(properties));
    swap_in_properties(properties, from, to);
    call.arguments[0] = properties.empty() ? arguments[0] : to_word(properties.data());
  }
  const Word result = handler(id, call.arguments);
  if (spec.kind == CallKind::query && from_word<cl_int>(result) == CL_SUCCESS) {
    swap_in_answer(call, to, from);
  }
  return result;
}

bool is_for_idle_platform(CallId id, const Arguments& arguments, std::size_t count) {
  const CallSpec& spec = spec_of(id);
  if (spec.slots[0].object != ObjectKind::platform && spec.made != ObjectKind::context) {
    return false;
  }
  const Word handle = dispatching_handle(id, arguments);
  const std::span idle = lasting_platforms().subspan(count);
  return handle == 0 ? count == 0 : std::ranges::count(idle, from_word<cl_platform_id>(handle)) != 0;
}

Word answer_with_no_driver(CallId id, const Arguments& arguments) {
  const Call call(id, arguments);
  switch (id) {
    case CallId::clGetPlatformInfo:
      return to_word(describe_idle_platform(call));
    case CallId::clGetDeviceIDs:
      if (auto* count = from_word<cl_uint*>(call.value(Role::count_out))) {
        *count = 0;
      }
      [[fallthrough]];
    case CallId::clCreateContextFromType:
      return deliver(call.spec(), arguments, {CL_DEVICE_NOT_FOUND});
    default:
      return deliver(call.spec(), arguments, {invalid_object_error(call.spec().slots[0].object)});
  }
}

cl_int answer_listing(std::span<const cl_platform_id> platforms, const Arguments& arguments) {
  const auto room = from_word<cl_uint>(arguments[0]);
  auto* list = from_word<cl_platform_id*>(arguments[1]);
  auto* count = from_word<cl_uint*>(arguments[2]);
  if (list == nullptr ? count == nullptr : room == 0) {
    return CL_INVALID_VALUE;
  }
  if (count != nullptr) {
    *count = static_cast<cl_uint>(platforms.size());
  }
  if (list != nullptr) {
    std::copy_n(platforms.begin(), std::min<std::size_t>(room, platforms.size()), list);
  }
  return platforms.empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}

}  // namespace clmimic::testing
