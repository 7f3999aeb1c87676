#include "recorder/snapshots.hpp"

#include <set>
#include <unordered_map>

#include "icd/constants.hpp"
#include "icd/images.hpp"

namespace clmimic {
namespace {

struct Taken {
  std::set<Word> platforms;
  // By the handles of their devices.
  std::set<std::string> contexts;
  std::set<Digest> images;
  std::unordered_map<Word, std::set<std::string>> kernels_by_program;
  std::unordered_map<Word, char> device_numbers;
};

template <typename Set, typename Key>
bool is_first(Set Taken::* set, const Key& key) {
  const auto guard = lock_tables();
  return (process_wide<Taken>().*set).insert(key).second;
}

// Records a query with room for its whole answer, or else its failure, and returns the answer.
template <typename... Subject>
std::string snapshot(const Driver& driver, CallId id, Subject... subject) {
  if (!driver.has(id)) {
    return {};
  }
  const CallSpec& spec = spec_of(id);
  Word count = 0;
  const bool answers = driver.ask(id, subject..., Word{0}, Word{0}, &count) == CL_SUCCESS && count != 0;
  std::string room(answers ? count * spec.slots[spec.index_of(Role::array_out)].element_size : 0, '\0');
  const Arguments arguments{to_word(subject)..., answers ? count : 0, answers ? to_word(room.data()) : 0,
                            to_word(&count)};

  const ScopedValue quiet(this_thread_state().asking_for_recorder, true);
  Invocation query(driver, id, arguments, Invocation::Caller::recorder);
  query.run();
  hide_serial_number(query.call);
  query.finish();
  return std::string(query.call.bytes(Role::array_out));
}

template <typename... Values>
void snapshot_call(const Driver& driver, CallId id, Values... values) {
  if (driver.has(id)) {
    const ScopedValue quiet(this_thread_state().asking_for_recorder, true);
    Invocation call(driver, id, {to_word(values)...}, Invocation::Caller::recorder);
    call.run();
    call.finish();
  }
}

void snapshot_image_formats(const Driver& driver, Word context) {
  for (const Word type : {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D, CL_MEM_OBJECT_IMAGE2D_ARRAY,
                          CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_BUFFER}) {
    for (const Word flags : {CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY, CL_MEM_KERNEL_READ_AND_WRITE}) {
      snapshot(driver, CallId::clGetSupportedImageFormats, context, flags, type);
    }
  }
}

}  // namespace

void snapshot_platform(const Driver& driver, Word platform) {
  for (const Word query : constants_named("CL_PLATFORM_", CL_PLATFORM_PROFILE, 0xffff)) {
    snapshot(driver, CallId::clGetPlatformInfo, platform, query);
  }
}

void snapshot_devices(const Driver& driver, Word platform) {
  if (!is_first(&Taken::platforms, platform)) {
    return;
  }
  for (const char* name : known_extension_functions()) {
    snapshot_call(driver, CallId::clGetExtensionFunctionAddressForPlatform, platform, name);
  }
  std::set<Word> devices;
  for (const Word type : {Word{CL_DEVICE_TYPE_ALL}, Word{CL_DEVICE_TYPE_DEFAULT}, Word{CL_DEVICE_TYPE_CPU},
                          Word{CL_DEVICE_TYPE_GPU}, Word{CL_DEVICE_TYPE_ACCELERATOR}, Word{CL_DEVICE_TYPE_CUSTOM}}) {
    const std::string found = snapshot(driver, CallId::clGetDeviceIDs, platform, type);
    for (const Word device : words_in(found)) {
      if (devices.insert(device).second) {
        driver.adopt(device);
        snapshot_device(driver, device);
      }
    }
  }
}

void snapshot_device(const Driver& driver, Word device) {
  static const std::vector<Word>& queries = *new auto(constants_named("CL_DEVICE_", CL_DEVICE_TYPE, 0xffff));
  for (const Word query : queries) {
    snapshot(driver, CallId::clGetDeviceInfo, device, query);
  }
  std::array<cl_ulong, 2> times{};
  snapshot_call(driver, CallId::clGetHostTimer, device, &times.front());
  snapshot_call(driver, CallId::clGetDeviceAndHostTimer, device, &times.front(), &times.back());
  for (const Word query : {CL_DRIVER_VERSION, CL_DRIVER_UUID_KHR}) {
    snapshot(driver, CallId::clGetDeviceInfo, device, query);
  }
}

void snapshot_context(const Driver& driver, Word context) {
  const std::string devices = driver.bytes(CallId::clGetContextInfo, context, CL_CONTEXT_DEVICES);
  for (const Word device : words_in(devices)) {
    const auto platform = driver.value<Word>(CallId::clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    if (platform != 0) {
      snapshot_devices(driver, platform);
      Recording::get().sink.note(
          Topic::device, fmt::format("{} ({}, driver {})", driver.text(CallId::clGetDeviceInfo, device, CL_DEVICE_NAME),
                                     driver.text(CallId::clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                                     driver.text(CallId::clGetDeviceInfo, device, CL_DRIVER_VERSION)));
    }
  }
  snapshot(driver, CallId::clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if (is_first(&Taken::contexts, devices)) {
    snapshot_image_formats(driver, context);
  }
}

void snapshot_image(const Invocation& creation) {
  const Call& call = creation.call;
  const std::string shape = fmt::format("{}{}{}{}", bytes_of(call.value("context")), bytes_of(call.value("flags")),
                                        call.bytes("image_format"), bytes_of(image_description(call)));
  if (!is_first(&Taken::images, digest_of(shape))) {
    return;
  }
  snapshot(creation.driver, CallId::clGetMemObjectInfo, call.returned, CL_MEM_SIZE);
  for (const Word query : {CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH}) {
    snapshot(creation.driver, CallId::clGetImageInfo, call.returned, query);
  }
}

void snapshot_build(const Driver& driver, Word program) {
  const std::string devices = driver.bytes(CallId::clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  for (const Word device : words_in(devices)) {
    if (driver.value<cl_int>(CallId::clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS) ==
        CL_BUILD_IN_PROGRESS) {
      return;
    }
  }
  for (const Word device : words_in(devices)) {
    for (const Word query : {CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_LOG, CL_PROGRAM_BINARY_TYPE,
                             CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE}) {
      snapshot(driver, CallId::clGetProgramBuildInfo, program, device, query);
    }
  }
  for (const Word query : {CL_PROGRAM_NUM_KERNELS, CL_PROGRAM_KERNEL_NAMES, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT,
                           CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT}) {
    snapshot(driver, CallId::clGetProgramInfo, program, query);
  }
}

void snapshot_kernel(const Driver& driver, Word program, Word kernel, const std::string& name) {
  {
    const auto guard = lock_tables();
    if (!process_wide<Taken>().kernels_by_program[program].insert(name).second) {
      return;
    }
  }
  snapshot(driver, CallId::clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES);
  const auto parameters = load<cl_uint>(snapshot(driver, CallId::clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  for (cl_uint index = 0; index < parameters; ++index) {
    for (Word query = CL_KERNEL_ARG_ADDRESS_QUALIFIER; query <= CL_KERNEL_ARG_NAME; ++query) {
      snapshot(driver, CallId::clGetKernelArgInfo, kernel, index, query);
    }
  }
  const std::string devices = driver.bytes(CallId::clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  for (const Word device : words_in(devices)) {
    for (Word query = CL_KERNEL_WORK_GROUP_SIZE; query <= CL_KERNEL_GLOBAL_WORK_SIZE; ++query) {
      snapshot(driver, CallId::clGetKernelWorkGroupInfo, kernel, device, query);
    }
  }
}

void forget_kernel_snapshots(Word program) {
  const auto guard = lock_tables();
  process_wide<Taken>().kernels_by_program.erase(program);
}

void hide_serial_number(Call& call) {
  const Word query = call.value("param_name");
  const std::uint8_t answer = call.spec().index_of(Role::array_out);
  // NVIDIA gives the card's UUID as the driver's too.
  if (call.id() != CallId::clGetDeviceInfo || call.bytes_at(answer).empty() ||
      (query != CL_DEVICE_UUID_KHR && query != CL_DRIVER_UUID_KHR)) {
    return;
  }
  // Programs tell devices apart by these, so each still gets its own.
  const auto guard = lock_tables();
  auto& numbers = process_wide<Taken>().device_numbers;
  std::string stand_in(call.bytes_at(answer).size(), '\0');
  stand_in.back() = numbers.try_emplace(call.value("device"), static_cast<char>(numbers.size() + 1)).first->second;
  call.clear_bytes(answer);
  call.append_bytes(answer, stand_in);
}

}  // namespace clmimic
