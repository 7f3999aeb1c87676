// What is known about each OpenCL call and its parameters. The rows are in calls.def.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "icd/opencl.hpp"

namespace clmimic {

// A call's number is its place in the ICD dispatch table, which Khronos never reorders. Traces store it.
enum class CallId : std::uint8_t {
#define CALL(name, ...) name = offsetof(cl_icd_dispatch, name) / sizeof(void*),
#include "icd/calls.def"
#undef CALL
  // Stands for any extension function that has no row. Its one parameter is the function's name.
  extension_function = 255,
};

enum class CallKind : std::uint8_t {
  query,   // Fills a buffer, and changes nothing.
  create,  // Makes objects.
  retain,
  release,
  command,  // Puts work on a queue.
  routine,  // Changes no data, and succeeds on valid objects: a flush, a wait.
  other,
  interop,  // Passed on to the driver and marked, but impossible to replay.
};

enum class ObjectKind : std::uint8_t {
  none,
  platform,
  device,
  context,
  queue,
  memory,
  sampler,
  program,
  kernel,
  event
};

enum class Role : std::uint8_t {
  number,
  count,     // Of the arrays that follow it.
  capacity,  // Of the output array that follows it.
  handle,
  host_memory,  // The address of bulk data. icd/transfers.hpp says how much, and which way it goes.
  svm_pointer,
  function,
  opaque,  // A pointer whose target means nothing outside the program.
  code,    // Part of a program's source, binary or IL.

  // Pointers to input, which is copied into the call.
  array,
  handles,
  wait_list,
  svm_pointers,
  kernel_value,  // Bytes that may turn out to be a handle.
  colour,        // Four components, or one for a depth image.
  text,
  options,
  texts,
  properties,
  partition,

  // Pointers to output, which is copied into the call once it returns.
  array_out,
  count_out,  // How many elements the output array before it would need.
  value_out,
  event_out,
  errcode,
};

constexpr bool is_input_pointer(Role role) { return role >= Role::array && role < Role::array_out; }
constexpr bool is_output(Role role) { return role >= Role::array_out; }

// How a value is shown to people.
enum class Notation : std::uint8_t {
  decimal,
  boolean,
  constant,
  device_type,
  queue_properties,
  mem_flags,
  map_flags,
  migration_flags,
  execution_status,
  statuses,
  sizes,
  image_format,
  image_desc,
  raw,
  info,
};

// A parameter's name, reduced at compile time to something that is quick to compare.
class ParameterName {
 public:
  consteval ParameterName(const char* name) {
    for (const char letter : std::string_view(name)) {
      hash_ = (hash_ ^ static_cast<std::uint8_t>(letter)) * 16777619U;
    }
  }
  constexpr bool operator==(const ParameterName&) const = default;
  [[nodiscard]] constexpr std::uint32_t hash() const { return hash_ >> 8U; }

 private:
  std::uint32_t hash_ = 2166136261U;
};

constexpr std::uint8_t no_parameter = 0xff;

struct Parameter {
  std::string_view name;
  ParameterName key = "";
  Role role = Role::number;
  Notation notation = Notation::decimal;
  ObjectKind object = ObjectKind::none;
  // The size in bytes of one element of what it points to.
  std::uint8_t element_size = 0;
  // The parameter that holds the number of elements. Without one there is a single element.
  std::uint8_t counted_by = no_parameter;
  // A count above this is an error, which the driver reports without reading the array.
  std::uint32_t max_elements = 1U << 20U;
};

enum class ResultKind : std::uint8_t { status, nothing, pointer, object };

struct CallSpec {
  std::string_view name;
  CallId id{};
  // 12 stands for OpenCL 1.2.
  int version = 0;
  CallKind kind = CallKind::other;
  ResultKind result = ResultKind::status;
  ObjectKind made = ObjectKind::none;
  std::array<Parameter, max_parameters> slots{};
  std::uint8_t parameter_count = 0;
  // The first parameter with each role.
  std::array<std::uint8_t, static_cast<std::size_t>(Role::errcode) + 1> by_role{};

  // A hash table of the parameters, with linear probing.
  std::array<std::uint8_t, 64> by_name{};

  [[nodiscard]] constexpr std::span<const Parameter> parameters() const { return {slots.data(), parameter_count}; }
  [[nodiscard]] constexpr std::uint8_t index_of(Role role) const { return by_role[static_cast<std::size_t>(role)]; }
  [[nodiscard]] constexpr std::uint8_t index_of(ParameterName key) const { return by_name[bucket_of(key)]; }
  [[nodiscard]] constexpr std::size_t bucket_of(ParameterName key) const {
    std::size_t bucket = key.hash() % by_name.size();
    while (by_name[bucket] != no_parameter && slots[by_name[bucket]].key != key) {
      bucket = (bucket + 1) % by_name.size();
    }
    return bucket;
  }
};

std::span<const CallSpec> all_calls();
const CallSpec& spec_of(CallId id);
const CallSpec* find_call(std::uint64_t number);
const CallSpec* find_call(std::string_view name);

// The row that describes an extension function: its own, or that of the core call that it became.
const CallSpec* find_extension_call(std::string_view name);

std::string_view name_of(ObjectKind kind);
// What a call returns for a handle of this kind that is not valid.
cl_int invalid_object_error(ObjectKind kind);

}  // namespace clmimic
