#include "icd/call.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"

namespace clmimic::sim {
namespace {

// Never called: the simulator tells the user of mistakes itself.
using ErrorCallback = void (*)(const char*, const void*, std::size_t, void*);

Result<std::vector<cl_context_properties>> checked_properties(const cl_context_properties* given) {
  const PropertyList properties(given);
  for (const auto& [name, value] : properties) {
    TRY(require(Rule::context_property_once, properties.has_once(name)));
    if (name == CL_CONTEXT_PLATFORM) {
      TRY(require(Rule::context_platform_valid, static_cast<bool>(find_object<Platform>(from_word<void*>(value)))));
    } else if (name == CL_CONTEXT_INTEROP_USER_SYNC) {
      TRY(require(Rule::context_property_value_valid, value == CL_TRUE || value == CL_FALSE));
    } else {
      TRY(refuse(Rule::context_property_known));
    }
  }
  return properties.words();
}

// The main platform, unless the properties name another.
const Platform& platform_in(const std::vector<cl_context_properties>& properties) {
  const std::optional<Word> handle = find_property(bytes_of_array(std::span(properties)), CL_CONTEXT_PLATFORM);
  const Ref<Platform> named = find_object<Platform>(from_word<void*>(handle.value_or(0)));
  return named ? *named : Platform::get();
}

Result<Ref<Context>> make_context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties) {
  for (const Ref<Device>& device : devices) {
    TRY(require(Rule::device_available, device->profile().number(CL_DEVICE_AVAILABLE) != 0));
  }
  return make_object<Context>(std::move(devices), std::move(properties));
}

Result<Ref<Context>> create_context(const cl_context_properties* given_properties, cl_uint count,
                                    const cl_device_id* handles, ErrorCallback callback, void* user_data) {
  auto properties = TRY(checked_properties(given_properties));
  TRY(require(Rule::device_list_given, count != 0 && handles != nullptr));
  TRY(require(Rule::user_data_has_callback, callback != nullptr || user_data == nullptr));
  std::vector<Ref<Device>> devices;
  for (cl_device_id handle : std::span(handles, count)) {
    Ref<Device> device = TRY(look_up<Device>(handle));
    if (std::ranges::count(devices, device) == 0) {
      devices.push_back(std::move(device));
    }
  }
  return make_context(std::move(devices), std::move(properties));
}

Result<Ref<Context>> create_context_from_type(const cl_context_properties* given_properties, cl_device_type type,
                                              ErrorCallback callback, void* user_data) {
  auto properties = TRY(checked_properties(given_properties));
  TRY(require(Rule::user_data_has_callback, callback != nullptr || user_data == nullptr));
  auto devices = TRY(devices_of_type(platform_in(properties), type));
  auto available = devices;
  std::erase_if(available, [](const auto& device) { return device->profile().number(CL_DEVICE_AVAILABLE) == 0; });
  return make_context(available.empty() ? std::move(devices) : std::move(available), std::move(properties));
}

Result<Answer> context_info(Context& context, cl_context_info query) {
  switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return Answer::of<cl_uint>(context.reference_count());
    case CL_CONTEXT_NUM_DEVICES:
      return Answer::of<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES:
      return Answer::list<cl_device_id>(handles_of(context.devices()));
    case CL_CONTEXT_PROPERTIES:
      return Answer::list<cl_context_properties>(context.properties());
    default:
      return refuse(Rule::query_known);
  }
}

Status set_destructor_callback(Context& context, void (*callback)(cl_context, void*), void* user_data) {
  TRY(require(Rule::callback_given, callback != nullptr));
  context.destructor_callbacks().add(callback, user_data);
  return {};
}

}  // namespace

void add_context_entries(cl_icd_dispatch& table) {
  table.clCreateContext = entry<create_context>;
  table.clCreateContextFromType = entry<create_context_from_type>;
  table.clRetainContext = entry<retain_object<Context>>;
  table.clReleaseContext = entry<release_object<Context>>;
  table.clGetContextInfo = entry<context_info>;
  table.clSetContextDestructorCallback = entry<set_destructor_callback>;
}

}  // namespace clmimic::sim
