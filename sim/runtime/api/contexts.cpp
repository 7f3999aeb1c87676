#include "icd/call.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

using ErrorCallback = Context::ErrorCallback;

Status check_property(const PropertyList<cl_context_properties>& properties, cl_context_properties name,
                      cl_context_properties value) {
  switch (name) {
    case CL_CONTEXT_PLATFORM:
      TRY(require(Rule::context_platform_once, properties.has_once(name)));
      return require(Rule::context_platform_valid, static_cast<bool>(find_object<Platform>(from_word<void*>(value))));
    case CL_CONTEXT_INTEROP_USER_SYNC:
      TRY(refuse(Rule::context_user_sync_known));
      TRY(require(Rule::context_property_once, properties.has_once(name)));
      return require(Rule::context_property_value_valid, value == CL_TRUE || value == CL_FALSE);
    case CL_CONTEXT_OFFLINE_DEVICES_AMD:
      return require(Rule::context_property_known, !Platform::get().offline_devices().empty());
    case CL_PRINTF_CALLBACK_ARM:
    case CL_PRINTF_BUFFERSIZE_ARM:
      return require(Rule::context_property_known, behaviours().printf_needs_callback);
    default:
      return refuse(name >= CL_GL_CONTEXT_KHR && name <= CL_CGL_SHAREGROUP_KHR ? Rule::context_sharing_property_known
                                                                               : Rule::context_property_known);
  }
}

Result<std::vector<cl_context_properties>> checked_properties(const cl_context_properties* given) {
  const PropertyList properties(given);
  for (const auto& [name, value] : properties) {
    TRY(check_property(properties, name, value));
  }
  return properties.words();
}

// Zero if it is not there.
Word property_in(const std::vector<cl_context_properties>& properties, Word name) {
  return find_property(bytes_of_array(std::span(properties)), name).value_or(0);
}

// The main platform, unless the properties name another.
const Platform& platform_in(const std::vector<cl_context_properties>& properties) {
  const Ref<Platform> named = find_object<Platform>(from_word<void*>(property_in(properties, CL_CONTEXT_PLATFORM)));
  return named ? *named : Platform::get();
}

Result<Ref<Context>> make_context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
                                  ErrorCallback callback) {
  TRY(require(Rule::context_platform_given, property_in(properties, CL_CONTEXT_PLATFORM) != 0));
  for (const Ref<Device>& device : devices) {
    TRY(require(Rule::device_available, device->profile().number(CL_DEVICE_AVAILABLE) != 0));
  }
  TRY(require(Rule::device_has_not_faulted, !is_process_faulted()));
  const bool has_devices = !devices.empty();
  if (!has_devices) {
    devices = platform_in(properties).devices();
    TRY(require(Rule::device_found, !devices.empty()));
  }
  return make_object<Context>(std::move(devices), std::move(properties), callback, has_devices);
}

Result<Ref<Context>> create_context(const cl_context_properties* given_properties, cl_uint count,
                                    const cl_device_id* handles, ErrorCallback::Function callback, void* user_data) {
  auto properties = TRY(checked_properties(given_properties));
  TRY(require(Rule::device_list_given, handles != nullptr));
  TRY(require(Rule::context_has_devices, count != 0));
  TRY(require(Rule::user_data_has_callback, callback != nullptr || user_data == nullptr));
  std::vector<Ref<Device>> devices;
  for (cl_device_id handle : std::span(handles, count)) {
    Ref<Device> device = TRY(look_up<Device>(handle));
    TRY(require(Rule::context_devices_differ, std::count(handles, handles + count, handle) == 1));
    if (behaviours().contexts_hold_root_devices) {
      device = device->root();
    }
    if (std::ranges::count(devices, device) == 0) {
      devices.push_back(std::move(device));
    }
  }
  return make_context(std::move(devices), std::move(properties), {callback, user_data});
}

Result<ObjectAndStatus<Context>> create_context_from_type(const cl_context_properties* given_properties,
                                                          cl_device_type type, ErrorCallback::Function callback,
                                                          void* user_data) {
  auto properties = TRY(checked_properties(given_properties));
  TRY(require(Rule::user_data_has_callback, callback != nullptr || user_data == nullptr));
  auto found = devices_of_type(platform_in(properties), type);
  if (found.status().code() == CL_DEVICE_NOT_FOUND && behaviours().gives_empty_context) {
    return ObjectAndStatus<Context>{TRY(make_context({}, {}, {})), found.status()};
  }
  auto devices = TRY(std::move(found));
  if (property_in(properties, CL_CONTEXT_OFFLINE_DEVICES_AMD) != 0) {
    std::ranges::copy(platform_in(properties).offline_devices(), std::back_inserter(devices));
  }
  auto available = devices;
  std::erase_if(available, [](const auto& device) { return device->profile().number(CL_DEVICE_AVAILABLE) == 0; });
  return ObjectAndStatus<Context>{TRY(make_context(available.empty() ? std::move(devices) : std::move(available),
                                                   std::move(properties), {callback, user_data})),
                                  {}};
}

// The last chance for work that lags to show what it does.
Status release_context(Context& context) {
  TRY(release_object(context));
  if (!context.is_held_by_program()) {
    run_lagging_work();
    deliver_late_callbacks();
    context.keep_last_event({});
  }
  return {};
}

Result<Answer> context_info(Context& context, cl_context_info query) {
  const auto devices = context.lists_devices() ? handles_of(context.devices()) : std::vector<cl_device_id>();
  switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return Answer::of<cl_uint>(context.reference_count());
    case CL_CONTEXT_NUM_DEVICES:
      return Answer::of<cl_uint>(devices.size());
    case CL_CONTEXT_DEVICES:
      return Answer::list<cl_device_id>(devices);
    case CL_CONTEXT_PROPERTIES:
      return Answer::list<cl_context_properties>(context.properties());
    default:
      return refuse(Rule::query_known);
  }
}

Status set_context_destructor_callback(Context& context, void (*callback)(cl_context, void*), void* user_data) {
  TRY(require(Rule::callback_given, callback != nullptr));
  context.destructor_callbacks().add(callback, user_data);
  return {};
}

}  // namespace

void add_context_entries(cl_icd_dispatch& table) {
  table.clCreateContext = entry<create_context>;
  table.clCreateContextFromType = entry<create_context_from_type>;
  table.clRetainContext = entry<retain_object<Context>>;
  table.clReleaseContext = entry<release_context>;
  table.clGetContextInfo = entry<context_info>;
  table.clSetContextDestructorCallback = entry<set_context_destructor_callback>;
}

}  // namespace clmimic::sim
