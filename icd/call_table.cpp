#include "icd/call_table.hpp"

#include <algorithm>
#include <initializer_list>

namespace clmimic {
namespace {

// The words that calls.def is written in.

using enum ObjectKind;
using enum Notation;

struct Name {
  consteval Name(const char* spelling) : text(spelling), key(spelling) {}
  std::string_view text;
  ParameterName key;
};

// Marks an array whose length is the nearest count or capacity before it.
constexpr std::uint8_t nearest_count = 0xfe;
// Marks an array whose length is the parameter after it.
constexpr std::uint8_t next_parameter = 0xfd;
// No device accepts a kernel argument or a fill pattern anywhere near as large.
constexpr std::uint32_t max_value_size = 1U << 16U;

constexpr Parameter plain(Name name, Role role, Notation notation = decimal, ObjectKind object = none) {
  return {.name = name.text, .key = name.key, .role = role, .notation = notation, .object = object};
}

constexpr Parameter pointer_to(std::size_t size, Parameter parameter, std::uint8_t counted_by = no_parameter) {
  parameter.element_size = static_cast<std::uint8_t>(size);
  parameter.counted_by = counted_by;
  return parameter;
}

constexpr Parameter at_most(std::uint32_t elements, Parameter parameter) {
  parameter.max_elements = elements;
  return parameter;
}

constexpr std::array<Name, 10> usual_handle_names{"",       "platform", "device",  "context", "command_queue",
                                                  "memobj", "sampler",  "program", "kernel",  "event"};

constexpr Parameter number(Name name, Notation notation = decimal) { return plain(name, Role::number, notation); }
constexpr Parameter count(Name name) { return plain(name, Role::count); }
constexpr Parameter length(Name name) { return count(name); }
constexpr Parameter capacity(Name name) { return plain(name, Role::capacity); }
constexpr Parameter handle(ObjectKind kind, Name name) { return plain(name, Role::handle, decimal, kind); }
constexpr Parameter handle(ObjectKind kind) { return handle(kind, usual_handle_names[static_cast<std::size_t>(kind)]); }
constexpr Parameter host_memory(Name name) { return plain(name, Role::host_memory); }
constexpr Parameter svm_pointer(Name name) { return plain(name, Role::svm_pointer); }
constexpr Parameter function(Name name) { return plain(name, Role::function); }
constexpr Parameter opaque(Name name) { return plain(name, Role::opaque); }
constexpr Parameter code(Name name) { return plain(name, Role::code); }
constexpr Parameter text(Name name) { return plain(name, Role::text); }
constexpr Parameter texts(Name name) { return pointer_to(sizeof(char*), plain(name, Role::texts), nearest_count); }
constexpr Parameter properties(Name name) { return plain(name, Role::properties); }
constexpr Parameter partition(Name name) { return plain(name, Role::partition); }
constexpr Parameter colour(Name name) { return pointer_to(16, plain(name, Role::colour, Notation::raw)); }

constexpr Parameter word_array(Name name, Role role, ObjectKind kind = none) {
  return pointer_to(sizeof(Word), plain(name, role, sizes, kind), nearest_count);
}
constexpr Parameter handles(ObjectKind kind, Name name) { return word_array(name, Role::handles, kind); }
constexpr Parameter wait_list(Name name) { return word_array(name, Role::wait_list, event); }
constexpr Parameter svm_pointers(Name name) { return word_array(name, Role::svm_pointers); }
constexpr Parameter words(Name name) { return word_array(name, Role::array); }
constexpr Parameter range(Name name) { return at_most(3, words(name)); }

constexpr Parameter fixed(Name name, std::size_t size, Notation notation) {
  return pointer_to(size, plain(name, Role::array, notation));
}
constexpr Parameter triple(Name name) { return fixed(name, 3 * sizeof(std::size_t), sizes); }

constexpr Parameter byte_array(Name name, Role role, std::uint8_t counted_by) {
  return at_most(max_value_size, pointer_to(1, plain(name, role, Notation::raw), counted_by));
}
constexpr Parameter bytes(Name name) { return byte_array(name, Role::array, nearest_count); }
constexpr Parameter kernel_value(Name name) { return byte_array(name, Role::kernel_value, nearest_count); }

constexpr Parameter array_out(Name name, std::size_t size, Notation notation, ObjectKind kind = none) {
  return pointer_to(size, plain(name, Role::array_out, notation, kind), nearest_count);
}
constexpr Parameter handles_out(ObjectKind kind, Name name) { return array_out(name, sizeof(Word), sizes, kind); }
constexpr Parameter statuses_out(Name name) {
  return pointer_to(sizeof(cl_int), plain(name, Role::value_out, statuses), nearest_count);
}
constexpr Parameter count_out(Name name, std::size_t size = sizeof(cl_uint)) {
  return pointer_to(size, plain(name, Role::count_out));
}
constexpr Parameter word_out(Name name) { return pointer_to(sizeof(Word), plain(name, Role::value_out)); }
constexpr Parameter event_out() { return pointer_to(sizeof(Word), plain("event", Role::event_out, sizes, event)); }

struct Result {
  ResultKind kind;
  ObjectKind made = none;
};
constexpr Result status{ResultKind::status};
constexpr Result nothing{ResultKind::nothing};
constexpr Result pointer{ResultKind::pointer};
constexpr Result makes(ObjectKind kind) { return {ResultKind::object, kind}; }

// Runs of parameters that many calls share.
#define INFO_VALUE                                                 \
  capacity("param_value_size"), array_out("param_value", 1, info), \
      count_out("param_value_size_ret", sizeof(std::size_t))
#define INFO number("param_name", constant), INFO_VALUE
#define CALLBACK function("pfn_notify"), opaque("user_data")
#define ERRCODE plain("errcode_ret", Role::errcode)
#define EVENTS count("num_events_in_wait_list"), wait_list("event_wait_list"), event_out()
#define BLOCKING number("blocking", boolean)
#define MEM_FLAGS number("flags", mem_flags)
#define MAP_FLAGS number("map_flags", map_flags)
#define OPTIONS plain("options", Role::options)
#define PATTERN byte_array("pattern", Role::array, next_parameter), number("pattern_size")
#define IMAGE_FORMAT fixed("image_format", sizeof(cl_image_format), image_format)
#define IMAGE_DESC fixed("image_desc", sizeof(cl_image_desc), image_desc)
#define GL_TEXTURE number("target"), number("miplevel"), number("texture")
#define SHARED_OBJECTS count("num_objects"), handles(memory, "mem_objects")

constexpr CallSpec describe(std::string_view name, CallId id, int version, CallKind kind, Result result,
                            std::initializer_list<Parameter> parameters) {
  CallSpec spec{.name = name, .id = id, .version = version, .kind = kind, .result = result.kind, .made = result.made};
  spec.by_role.fill(no_parameter);
  spec.by_name.fill(no_parameter);
  std::uint8_t last_count = no_parameter;
  for (Parameter parameter : parameters) {
    const std::uint8_t index = spec.parameter_count++;
    if (parameter.role == Role::count || parameter.role == Role::capacity) {
      last_count = index;
    }
    if (parameter.counted_by == nearest_count) {
      parameter.counted_by = last_count;
    } else if (parameter.counted_by == next_parameter) {
      parameter.counted_by = index + 1;
    }
    std::uint8_t& first = spec.by_role[static_cast<std::size_t>(parameter.role)];
    first = std::min(first, index);
    spec.slots[index] = parameter;
    spec.by_name[spec.bucket_of(parameter.key)] = index;
  }
  return spec;
}

constexpr CallSpec calls[] = {
#define CALL(name, version, kind, result, ...) \
  describe(#name, CallId::name, version, CallKind::kind, result, {__VA_ARGS__}),
#include "icd/calls.def"
#undef CALL
    describe("extension function", CallId::extension_function, 0, CallKind::interop, nothing, {text("name")}),
};

constexpr auto calls_by_number = [] {
  std::array<const CallSpec*, 256> index{};
  for (const CallSpec& spec : calls) {
    index[static_cast<std::size_t>(spec.id)] = &spec;
  }
  return index;
}();

template <typename Returned, typename... Types>
constexpr bool agrees_with_header(const CallSpec& spec, Returned (* /*function*/)(Types...)) {
  constexpr std::array<bool, sizeof...(Types)> is_pointer{std::is_pointer_v<Types>...};
  const auto same_sort = [](const Parameter& parameter, bool header_has_pointer) {
    return (parameter.role >= Role::handle) == header_has_pointer;
  };
  return std::ranges::equal(spec.parameters(), is_pointer, same_sort) &&
         (spec.result == ResultKind::status) == std::is_same_v<Returned, cl_int>;
}

#define CALL(name, ...)                                                                      \
  static_assert(agrees_with_header(*calls_by_number[static_cast<std::size_t>(CallId::name)], \
                                   static_cast<decltype(cl_icd_dispatch::name)>(nullptr)),   \
                "the row for " #name " disagrees with the OpenCL headers");
#include "icd/calls.def"
#undef CALL

}  // namespace

std::span<const CallSpec> all_calls() { return {std::data(calls), std::size(calls) - 1}; }

const CallSpec& spec_of(CallId id) { return *calls_by_number[static_cast<std::size_t>(id)]; }

const CallSpec* find_call(std::uint64_t number) {
  return number < calls_by_number.size() ? calls_by_number[number] : nullptr;
}

const CallSpec* find_call(std::string_view name) {
  const auto found = std::ranges::find(all_calls(), name, &CallSpec::name);
  return found == all_calls().end() ? nullptr : &*found;
}

const CallSpec* find_extension_call(std::string_view name) {
  if (name == "clCreateCommandQueueWithPropertiesKHR" || name == "clCreateProgramWithILKHR") {
    name.remove_suffix(3);
  }
  return find_call(name);
}

std::string_view name_of(ObjectKind kind) {
  constexpr std::array<std::string_view, 10> names{"object", "platform", "device",  "context", "queue",
                                                   "mem",    "sampler",  "program", "kernel",  "event"};
  return names[static_cast<std::size_t>(kind)];
}

cl_int invalid_object_error(ObjectKind kind) {
  constexpr std::array<cl_int, 10> errors{
      CL_INVALID_VALUE,      CL_INVALID_PLATFORM, CL_INVALID_DEVICE,  CL_INVALID_CONTEXT, CL_INVALID_COMMAND_QUEUE,
      CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,  CL_INVALID_PROGRAM, CL_INVALID_KERNEL,  CL_INVALID_EVENT};
  return errors[static_cast<std::size_t>(kind)];
}

}  // namespace clmimic
