// A program, and the last build for each of its devices.
#pragma once

#include <span>

#include "sim/runtime/core/destructor_callbacks.hpp"
#include "sim/runtime/programs/binary.hpp"

namespace clmimic::sim {

// How a program came to be as it is, in as much detail as drivers' answers to queries depend on.
enum class ProgramState : std::uint8_t {
  unbuilt,
  built,
  without_kernels,
  unknown_option,
  unknown_option_after_success,
  failed,
  failed_late,
  failed_after_success,
  compiled,
  failed_to_compile,
  library,
  linked,
  failed_to_link,
  loaded,
  loaded_object,
  loaded_library,
  loaded_garbage,
  loaded_and_built,
  loaded_object_and_built,
};

constexpr auto program_state_names = std::to_array<std::string_view>(
    {"unbuilt", "built", "without_kernels", "unknown_option", "unknown_option_after_success", "failed", "failed_late",
     "failed_after_success", "compiled", "failed_to_compile", "library", "linked", "failed_to_link", "loaded",
     "loaded_object", "loaded_library", "loaded_garbage", "loaded_and_built", "loaded_object_and_built"});
static_assert(program_state_names.size() == static_cast<std::size_t>(ProgramState::loaded_object_and_built) + 1);

// Building, compiling and linking each leave one of these. So does loading a binary, with no status.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options = {};
  std::string log = {};
  std::shared_ptr<const Binary> binary = {};
  // What was given as a binary and is none, where the driver only objects at the build.
  std::shared_ptr<const std::string> unusable_bytes = {};
  ProgramState state = ProgramState::unbuilt;
  // False if the call had a null pointer for them.
  bool has_options = false;

  // For CL_PROGRAM_BINARIES.
  [[nodiscard]] std::string_view bytes() const;
  [[nodiscard]] cl_program_binary_type type() const {
    return binary ? binary->info().type : CL_PROGRAM_BINARY_TYPE_NONE;
  }
  [[nodiscard]] bool is_executable() const {
    return status == CL_BUILD_SUCCESS && type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
};

class Program : public ObjectOf<cl_program, program_handle, Rule::program_valid> {
 public:
  enum class Origin : std::uint8_t { source, binary, link };

  Program(Context& context, Origin origin, std::vector<Ref<Device>> devices, std::string source = "");
  ~Program() override;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] const std::string& source() const { return source_; }
  // The part of the source that is compiled.
  [[nodiscard]] std::string_view code() const { return source_.c_str(); }
  // The process's first program is number one.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] const std::vector<Ref<Device>>& devices() const { return devices_; }
  DestructorCallbacks<cl_program>& destructor_callbacks() { return destructor_callbacks_; }

  // Below, a device is known by its place among `devices`. A sub-device that is not there has its ancestor's.
  [[nodiscard]] std::optional<std::size_t> place_of(const Device& device) const;
  // Each once. All the devices must have one.
  [[nodiscard]] std::vector<std::size_t> places_of(const std::vector<Ref<Device>>& devices) const;
  [[nodiscard]] std::shared_ptr<const Build> build(std::size_t place) const;
  void set_build(std::size_t place, Build build);
  // Marks the builds as in progress, which keeps other threads from starting them. Follow with set_build for each.
  Status begin_builds(std::span<const std::size_t> places, const std::string& options);
  // The device's own, or else an ancestor's. Null if there is none.
  [[nodiscard]] std::shared_ptr<const Binary> executable_for(const Device& device) const;
  // The first device's that has one.
  [[nodiscard]] Result<std::shared_ptr<const Binary>> any_executable() const;

  // A program can't be built again while it has kernels.
  void attach_kernel() { ++kernels_; }
  void detach_kernel() { --kernels_; }

 private:
  Ref<Context> context_;
  Origin origin_;
  std::vector<Ref<Device>> devices_;
  std::string source_;
  std::uint64_t number_;
  DestructorCallbacks<cl_program> destructor_callbacks_;
  std::atomic<std::size_t> kernels_ = 0;
  // Under the StateLock.
  std::vector<std::shared_ptr<const Build>> builds_;
};

// The devices that a call lists, which must be among `allowed` or parts of them. With no list, all of `allowed`.
Result<std::vector<Ref<Device>>> listed_devices(const std::vector<Ref<Device>>& allowed, cl_uint count,
                                                const cl_device_id* handles, Rule membership);
Status require_each_once(const std::vector<Ref<Device>>& devices);

}  // namespace clmimic::sim
