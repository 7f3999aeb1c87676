#include "icd/constants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace clmimic {
namespace {

constexpr Constant constants[] = {
#include "constants.inc"
    // Drivers answer these, but Debian 12's headers lack them.
    {"CL_PLATFORM_UNLOADABLE_KHR", 0x0921}, {"CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", 0x4007},
    {"CL_DEVICE_PCI_BUS_ID_NV", 0x4008},    {"CL_DEVICE_PCI_SLOT_ID_NV", 0x4009},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV", 0x400A},
};

#define NAMED(name) \
  Constant { #name, name }

constexpr std::array device_types{NAMED(CL_DEVICE_TYPE_ALL),         NAMED(CL_DEVICE_TYPE_DEFAULT),
                                  NAMED(CL_DEVICE_TYPE_CPU),         NAMED(CL_DEVICE_TYPE_GPU),
                                  NAMED(CL_DEVICE_TYPE_ACCELERATOR), NAMED(CL_DEVICE_TYPE_CUSTOM)};
constexpr std::array queue_properties{NAMED(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), NAMED(CL_QUEUE_PROFILING_ENABLE),
                                      NAMED(CL_QUEUE_ON_DEVICE), NAMED(CL_QUEUE_ON_DEVICE_DEFAULT)};
constexpr std::array mem_flags{NAMED(CL_MEM_READ_WRITE),      NAMED(CL_MEM_WRITE_ONLY),
                               NAMED(CL_MEM_READ_ONLY),       NAMED(CL_MEM_USE_HOST_PTR),
                               NAMED(CL_MEM_ALLOC_HOST_PTR),  NAMED(CL_MEM_COPY_HOST_PTR),
                               NAMED(CL_MEM_HOST_WRITE_ONLY), NAMED(CL_MEM_HOST_READ_ONLY),
                               NAMED(CL_MEM_HOST_NO_ACCESS),  NAMED(CL_MEM_SVM_FINE_GRAIN_BUFFER),
                               NAMED(CL_MEM_SVM_ATOMICS),     NAMED(CL_MEM_KERNEL_READ_AND_WRITE)};
constexpr std::array map_flags{NAMED(CL_MAP_READ), NAMED(CL_MAP_WRITE), NAMED(CL_MAP_WRITE_INVALIDATE_REGION)};
constexpr std::array migration_flags{NAMED(CL_MIGRATE_MEM_OBJECT_HOST), NAMED(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)};
constexpr std::array execution_statuses{NAMED(CL_COMPLETE), NAMED(CL_RUNNING), NAMED(CL_SUBMITTED), NAMED(CL_QUEUED)};
constexpr std::array booleans{NAMED(CL_FALSE), NAMED(CL_TRUE)};

std::optional<std::string> name_among(std::span<const Constant> names, std::int64_t value) {
  const auto found = std::ranges::find(names, value, &Constant::value);
  return found == names.end() ? std::nullopt : std::optional<std::string>(found->name);
}

// The first of those with that value. There are too many to search one by one for each line of a listing.
std::optional<std::string> name_of_constant(std::int64_t value) {
  static const std::vector<Constant>& sorted = *[] {
    auto* copy = new std::vector(std::begin(constants), std::end(constants));
    std::ranges::stable_sort(*copy, {}, &Constant::value);
    return copy;
  }();
  return name_among(std::ranges::equal_range(sorted, value, {}, &Constant::value), value);
}

std::string flags_text(std::span<const Constant> names, Word flags) {
  std::vector<std::string> parts;
  for (const Constant& flag : names) {
    const auto bits = static_cast<Word>(flag.value);
    if ((flags & bits) == bits) {
      parts.emplace_back(flag.name);
      flags &= ~bits;
    }
  }
  if (flags != 0) {
    parts.push_back(fmt::format("{:#x}", flags));
  }
  return parts.empty() ? "0" : fmt::format("{}", fmt::join(parts, "|"));
}

}  // namespace

std::span<const Constant> all_constants() { return constants; }

std::vector<Constant> all_flags() {
  std::vector<Constant> flags;
  for (const std::span<const Constant> names : std::initializer_list<std::span<const Constant>>{
           device_types, queue_properties, mem_flags, map_flags, migration_flags, execution_statuses, booleans}) {
    flags.insert(flags.end(), names.begin(), names.end());
  }
  return flags;
}

std::string error_name(cl_int status) {
  if (status >= 0) {
    return status == CL_SUCCESS ? "CL_SUCCESS" : std::to_string(status);
  }
  return name_of_constant(status).value_or(std::to_string(status));
}

std::string constant_name(Word value) {
  const auto number = static_cast<std::int64_t>(value);
  std::optional<std::string> name = number > 0 ? name_of_constant(number) : std::nullopt;
  return name ? std::move(*name) : fmt::format("{:#x}", value);
}

std::string number_text(Word value, Notation notation) {
  const auto as_int = static_cast<cl_int>(value);
  switch (notation) {
    case Notation::boolean:
      return name_among(booleans, as_int).value_or(std::to_string(value));
    case Notation::constant:
      return constant_name(value);
    case Notation::device_type:
      return flags_text(device_types, value);
    case Notation::queue_properties:
      return flags_text(queue_properties, value);
    case Notation::mem_flags:
      return flags_text(mem_flags, value);
    case Notation::map_flags:
      return flags_text(map_flags, value);
    case Notation::migration_flags:
      return flags_text(migration_flags, value);
    case Notation::execution_status:
      return name_among(execution_statuses, as_int).value_or(error_name(as_int));
    default:
      return std::to_string(value);
  }
}

std::vector<Word> constants_named(std::string_view prefix, Word first, Word last) {
  std::vector<Word> values;
  for (const Constant& constant : constants) {
    const auto value = static_cast<Word>(constant.value);
    if (value >= first && value <= last && constant.name.starts_with(prefix)) {
      values.push_back(value);
    }
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::span<const char* const> known_extension_functions() {
  static constexpr const char* names[] = {
#include "extension_functions.inc"
  };
  return names;
}

ObjectKind object_in_answer(Word query) {
  switch (query) {
    case CL_DEVICE_PLATFORM:
      return ObjectKind::platform;
    case CL_DEVICE_PARENT_DEVICE:
    case CL_DEVICE_PARENT_DEVICE_EXT:
    case CL_CONTEXT_DEVICES:
    case CL_QUEUE_DEVICE:
    case CL_PROGRAM_DEVICES:
      return ObjectKind::device;
    case CL_QUEUE_CONTEXT:
    case CL_MEM_CONTEXT:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_KERNEL_CONTEXT:
    case CL_EVENT_CONTEXT:
      return ObjectKind::context;
    case CL_QUEUE_DEVICE_DEFAULT:
    case CL_EVENT_COMMAND_QUEUE:
      return ObjectKind::queue;
    case CL_MEM_ASSOCIATED_MEMOBJECT:
    case CL_IMAGE_BUFFER:
      return ObjectKind::memory;
    case CL_KERNEL_PROGRAM:
      return ObjectKind::program;
    default:
      return ObjectKind::none;
  }
}

}  // namespace clmimic
