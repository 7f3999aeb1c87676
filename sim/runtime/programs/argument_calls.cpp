// Giving a kernel its arguments.

#include <sys/mman.h>
#include <unistd.h>

#include "icd/bytes.hpp"
#include "sim/checks/host/host_transfers.hpp"
#include "sim/checks/host/launch_watch.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/kernel.hpp"

namespace clmimic::sim {
namespace {

// What clSetKernelArg was given.
struct Given {
  std::size_t size;
  const void* value;
};

// A scalar or a vector, under its own name.
bool has_built_in_type(const ArgumentInfo& argument) {
  constexpr std::array<std::string_view, 11> scalars{"char", "uchar", "short", "ushort", "int",   "uint",
                                                     "long", "ulong", "half",  "float",  "double"};
  const std::string_view name = argument.type_name;
  return std::ranges::count(scalars, name.substr(0, name.find_last_not_of("0123456789") + 1)) != 0;
}

bool is_right_size(const ArgumentInfo& argument, std::size_t size) {
  const Behaviours& driver = behaviours();
  const bool is_three_quarters = argument.size % 4 == 0 && size == argument.size / 4 * 3;
  if (driver.three_element_vector_size == VectorSize::packed && argument.type_name.ends_with('3') &&
      has_built_in_type(argument)) {
    return is_three_quarters;
  }
  return size == argument.size || (driver.three_element_vector_size == VectorSize::either && is_three_quarters) ||
         (driver.value_sizes_checked == ValueSizeCheck::too_small && size > argument.size) ||
         (driver.value_sizes_checked == ValueSizeCheck::built_in_types && !has_built_in_type(argument));
}

Result<ArgumentValue> read_value(const ArgumentInfo& argument, Given given) {
  if (!is_right_size(argument, given.size)) {
    TRY(require(Rule::value_given_whatever_size, given.value != nullptr));
    TRY(refuse(Rule::value_size_matches));
  }
  TRY(require(Rule::value_given, given.value != nullptr || given.size == 0));
  ValueArgument bytes(static_cast<const char*>(given.value), std::min(given.size, argument.size));
  bytes.resize(argument.size);
  return bytes;
}

Result<ArgumentValue> read_local_size(Given given) {
  TRY(require(Rule::local_argument_has_no_value, given.value == nullptr));
  TRY(require(Rule::local_argument_not_empty, given.size != 0));
  return LocalArgument{behaviours().local_argument_size_wraps ? static_cast<std::uint32_t>(given.size) : given.size};
}

// No value at all stands for a null handle.
Result<const void*> read_handle(Given given) {
  TRY(require(Rule::handle_size_matches, given.size == sizeof(void*)));
  return given.value == nullptr ? nullptr : load<const void*>({static_cast<const char*>(given.value), given.size});
}

// A driver that follows a handle to check it crashes at one that is not.
bool is_readable(const void* handle) {
  const auto page_size = static_cast<std::uintptr_t>(getpagesize());
  unsigned char is_resident = 0;
  char* page = static_cast<char*>(const_cast<void*>(handle)) - reinterpret_cast<std::uintptr_t>(handle) % page_size;
  return mincore(page, 1, &is_resident) == 0;
}

// For a handle that names no living memory object of the right kind.
Result<ArgumentValue> read_bad_memory(const void* handle, Rule validity, Rule at_launch) {
  if (state_of(handle, Memory::kinds) == HandleState::dead) {
    TRY(refuse(Rule::memory_argument_not_released));
    return BadArgument{Rule::arguments_alive};
  }
  TRY(require(Rule::memory_argument_readable, handle == nullptr || is_readable(handle)));
  TRY(refuse(validity));
  return BadArgument{at_launch};
}

Result<ArgumentValue> read_buffer(const Kernel& kernel, Given given) {
  if (given.value == nullptr && given.size != sizeof(void*)) {
    TRY(refuse(Rule::null_buffer_size_matches));
    return given.size == 0 ? ArgumentValue(NullArgument{}) : BadArgument{Rule::launched_buffer_not_local};
  }
  const void* handle = TRY(read_handle(given));
  if (handle == nullptr) {
    return NullArgument{};
  }
  const Ref<Memory> memory = find_object<Memory>(handle);
  if (!memory) {
    return read_bad_memory(handle, Rule::buffer_argument_valid, Rule::launched_buffer_valid);
  }
  const bool is_buffer = memory->type() == CL_MEM_OBJECT_BUFFER;
  TRY(require(Rule::buffer_argument_not_image, is_buffer));
  TRY(require(Rule::argument_in_context, &memory->context() == &kernel.context()));
  return is_buffer ? ArgumentValue(WeakRef<Buffer>(static_cast<const Buffer&>(*memory))) : WeakRef<Memory>(*memory);
}

Result<ArgumentValue> read_image(const Kernel& kernel, const ArgumentInfo& argument, Given given) {
  const void* handle = TRY(read_handle(given));
  TRY(require(Rule::image_argument_given, given.value != nullptr));
  const Ref<Image> image = find_object<Image>(handle);
  if (!image) {
    return read_bad_memory(handle, Rule::image_argument_valid, Rule::launched_image_valid);
  }
  TRY(require(Rule::argument_in_context, &image->context() == &kernel.context()));
  TRY(require(Rule::image_argument_type_matches,
              image->type() == argument.image_type &&
                  (!argument.is_depth_image || image->format().image_channel_order == CL_DEPTH)));
  const bool reads = argument.access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  const bool writes = argument.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  const cl_mem_flags forbidden = (reads ? CL_MEM_WRITE_ONLY : 0) | (writes ? CL_MEM_READ_ONLY : 0);
  // Where the driver takes it, the kernel's own access is the finding.
  if (const Status status = require(Rule::image_argument_access_allowed, (image->flags() & forbidden) == 0);
      !status.ok()) {
    report_image_against_flags(kernel.info(), argument, *image);
    return status;
  }
  return WeakRef<Image>(*image);
}

Result<ArgumentValue> read_sampler(const Kernel& kernel, Given given) {
  const void* handle = TRY(read_handle(given));
  TRY(require(Rule::sampler_argument_given, given.value != nullptr));
  if (const Ref<Sampler> sampler = find_object<Sampler>(handle)) {
    TRY(require(Rule::sampler_argument_in_context, &sampler->context() == &kernel.context()));
    return SamplerArgument{sampler->bits(), *sampler};
  }
  const bool can_be_followed = is_readable(handle);
  TRY(require(Rule::sampler_argument_readable, handle == nullptr || can_be_followed));
  TRY(refuse(Rule::sampler_argument_valid));
  return can_be_followed ? ArgumentValue(ValueArgument(bytes_of(std::uint32_t{0})))
                         : BadArgument{Rule::launched_sampler_valid};
}

Result<ArgumentValue> read_argument(const Kernel& kernel, const ArgumentInfo& argument, Given given) {
  switch (argument.kind) {
    case ArgumentKind::value:
      return read_value(argument, given);
    case ArgumentKind::buffer:
      return read_buffer(kernel, given);
    case ArgumentKind::local:
      return read_local_size(given);
    case ArgumentKind::image:
      return read_image(kernel, argument, given);
    case ArgumentKind::sampler:
      break;
  }
  return read_sampler(kernel, given);
}

Status set_argument(Kernel& kernel, cl_uint index, std::size_t size, const void* value) {
  TRY(require(Rule::argument_index_not_negative, index <= INT32_MAX));
  TRY(require(Rule::argument_index_valid, index < kernel.info().arguments.size()));
  Result<ArgumentValue> read = read_argument(kernel, kernel.info().arguments[index], {size, value});
  if (read.ok()) {
    if (const auto* bytes = std::get_if<ValueArgument>(&read.value())) {
      check_not_read_early(value, std::min(size, bytes->size()));
    }
    kernel.set_argument(index, std::move(read.value()));
  } else if (behaviours().failed_call_unsets_argument) {
    kernel.set_argument(index, UnsetArgument{});
  }
  return read.status();
}

Status require_svm(const Kernel& kernel) {
  return require(Rule::svm_supported, kernel.context().any_device(&Device::svm));
}

Status set_svm_argument(Kernel& kernel, cl_uint index, const void* pointer) {
  TRY(require_svm(kernel));
  TRY(require(Rule::argument_index_valid, index < kernel.info().arguments.size()));
  if (kernel.info().arguments[index].kind != ArgumentKind::buffer) {
    TRY(refuse(Rule::svm_argument_is_pointer));
    return set_argument(kernel, index, sizeof pointer, static_cast<const void*>(&pointer));
  }
  kernel.set_argument(index, SvmArgument{pointer});
  return {};
}

Status check_execution_pointers(const Kernel& kernel, std::size_t size, const void* value) {
  TRY(require_svm(kernel));
  if (size == 0) {
    return refuse(value == nullptr ? Rule::execution_pointers_given : Rule::execution_pointers_not_empty);
  }
  TRY(require(Rule::execution_info_given, value != nullptr));
  TRY(require(Rule::execution_pointers_whole, size % sizeof(void*) == 0));
  const std::string_view pointers(static_cast<const char*>(value), value == nullptr ? 0 : size);
  for (std::size_t index = 0; index < pointers.size() / sizeof(void*); ++index) {
    TRY(require(Rule::execution_pointers_allocated,
                kernel.context().find_svm(load<const void*>(pointers, index)) != nullptr));
  }
  return {};
}

// A kernel can reach every SVM allocation of its context, so there is nothing to remember.
Status set_execution_info(Kernel& kernel, cl_kernel_exec_info name, std::size_t size, const void* value) {
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    return check_execution_pointers(kernel, size, value);
  }
  if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
    return refuse(Rule::execution_info_known);
  }
  TRY(require(Rule::execution_info_given, value != nullptr));
  TRY(require(Rule::execution_flag_size_matches, size == sizeof(cl_bool)));
  const bool is_on = value != nullptr && size >= sizeof(cl_bool) &&
                     load<cl_bool>({static_cast<const char*>(value), sizeof(cl_bool)}) != CL_FALSE;
  const auto has_system_svm = [](const Device& device) { return device.svm() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM; };
  return require(Rule::system_svm_supported, !is_on || kernel.context().any_device(has_system_svm));
}

}  // namespace

void add_argument_entries(cl_icd_dispatch& table) {
  table.clSetKernelArg = entry<set_argument>;
  table.clSetKernelArgSVMPointer = entry<set_svm_argument>;
  table.clSetKernelExecInfo = entry<set_execution_info>;
}

}  // namespace clmimic::sim
