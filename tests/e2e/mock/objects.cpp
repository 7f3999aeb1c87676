#include "objects.hpp"

#include <set>

namespace mock {
namespace {

// Never destroyed: exit handlers may still call the driver.
std::set<const void*>& all_objects() {
  static auto* objects = new std::set<const void*>;
  return *objects;
}

Object* new_platform(std::string_view name, std::initializer_list<std::pair<const char*, cl_device_type>> devices) {
  Object& platform = new_object()
                         .set_text(CL_PLATFORM_NAME, name)
                         .set_text(CL_PLATFORM_VENDOR, "Mock")
                         .set_text(CL_PLATFORM_VERSION, "OpenCL 3.0 mock")
                         .set_text(CL_PLATFORM_PROFILE, "FULL_PROFILE")
                         .set_text(CL_PLATFORM_EXTENSIONS, "cl_khr_icd")
                         .set_text(CL_PLATFORM_ICD_SUFFIX_KHR, "MOCK");
  for (const auto& [device_name, type] : devices) {
    Object& device = new_object(&platform)
                         .set(CL_DEVICE_PLATFORM, &platform)
                         .set(CL_DEVICE_TYPE, type)
                         .set(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{max_allocation})
                         .set(CL_DEVICE_UUID_KHR, "serial-12345678")
                         .set_text(CL_DEVICE_NAME, device_name)
                         .set_text(CL_DEVICE_VENDOR, "Mock")
                         .set_text(CL_DEVICE_VERSION, "OpenCL 3.0 mock")
                         .set_text(CL_DRIVER_VERSION, "1.0")
                         .set_text(CL_DEVICE_EXTENSIONS, "cl_khr_device_uuid cl_khr_gl_sharing cl_mock_concatenate");
    device.type = type;
    platform.devices.push_back(&device);
  }
  return &platform;
}

}  // namespace

Object& Object::set_text(cl_uint name, std::string_view text) {
  info[name].assign(text.begin(), text.end());
  info[name].push_back('\0');
  return *this;
}

Object& new_object(Object* parent) {
  auto* object = new Object;
  object->parent = parent;
  all_objects().insert(object);
  return *object;
}

Object* find(const void* handle) {
  auto* object = static_cast<Object*>(const_cast<void*>(handle));
  return all_objects().contains(handle) && object->references > 0 ? object : nullptr;
}

const std::vector<Object*>& platforms() {
  static const auto* all = new std::vector<Object*>{
      new_platform("Mock Alpha",
                   {{"Alpha GPU", CL_DEVICE_TYPE_GPU}, {"Alpha Accelerator", CL_DEVICE_TYPE_ACCELERATOR}}),
      new_platform("Mock Beta", {{"Beta CPU", CL_DEVICE_TYPE_CPU}}),
  };
  return *all;
}

}  // namespace mock
