// Giving a kernel its arguments. A call that fails leaves the earlier value in place.

#include "icd/bytes.hpp"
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

Result<ArgumentValue> read_value(const ArgumentInfo& argument, Given given) {
  TRY(require(Rule::value_size_matches, given.size == argument.size));
  TRY(require(Rule::value_given, given.value != nullptr || given.size == 0));
  ValueArgument bytes(static_cast<const char*>(given.value), std::min(given.size, argument.size));
  bytes.resize(argument.size);
  return bytes;
}

Result<ArgumentValue> read_local_size(Given given) {
  TRY(require(Rule::local_argument_has_no_value, given.value == nullptr));
  TRY(require(Rule::local_argument_not_empty, given.size != 0));
  return LocalArgument{given.size};
}

// No value at all stands for a null handle.
Result<const void*> read_handle(Given given) {
  TRY(require(Rule::handle_size_matches, given.size == sizeof(void*)));
  return given.value == nullptr ? nullptr : load<const void*>({static_cast<const char*>(given.value), given.size});
}

template <typename T>
Result<Ref<T>> read_object(const Kernel& kernel, Given given) {
  Ref<T> object = TRY(look_up<T>(TRY(read_handle(given))));
  TRY(require(Rule::argument_in_context, &object->context() == &kernel.context()));
  return object;
}

Result<ArgumentValue> read_buffer(const Kernel& kernel, Given given) {
  if (TRY(read_handle(given)) == nullptr) {
    return SvmArgument{};
  }
  return WeakRef<Buffer>(*TRY(read_object<Buffer>(kernel, given)));
}

Result<ArgumentValue> read_image(const Kernel& kernel, const ArgumentInfo& argument, Given given) {
  const Ref<Image> image = TRY(read_object<Image>(kernel, given));
  TRY(require(Rule::image_argument_type_matches,
              image->type() == argument.image_type &&
                  (!argument.is_depth_image || image->format().image_channel_order == CL_DEPTH)));
  const bool reads = argument.access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  const bool writes = argument.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  const cl_mem_flags forbidden = (reads ? CL_MEM_WRITE_ONLY : 0) | (writes ? CL_MEM_READ_ONLY : 0);
  TRY(require(Rule::image_argument_access_allowed, (image->flags() & forbidden) == 0));
  return WeakRef<Image>(*image);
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
  return ValueArgument(bytes_of(TRY(read_object<Sampler>(kernel, given))->bits()));
}

Status set_argument(Kernel& kernel, cl_uint index, std::size_t size, const void* value) {
  TRY(require(Rule::argument_index_valid, index < kernel.info().arguments.size()));
  kernel.set_argument(index, TRY(read_argument(kernel, kernel.info().arguments[index], {size, value})));
  return {};
}

Status require_svm(const Kernel& kernel) {
  return require(Rule::svm_supported, kernel.context().any_device(&Device::svm));
}

Status set_svm_argument(Kernel& kernel, cl_uint index, const void* pointer) {
  TRY(require_svm(kernel));
  TRY(require(Rule::argument_index_valid, index < kernel.info().arguments.size()));
  TRY(require(Rule::svm_argument_is_pointer, kernel.info().arguments[index].kind == ArgumentKind::buffer));
  kernel.set_argument(index, SvmArgument{pointer});
  return {};
}

// A kernel can reach every SVM allocation of its context, so there is nothing to remember.
Status set_execution_info(Kernel& kernel, cl_kernel_exec_info name, std::size_t size, const void* value) {
  TRY(require(Rule::execution_info_valid,
              name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM));
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    TRY(require_svm(kernel));
    return require(Rule::execution_info_valid, size % sizeof(void*) == 0 && (value != nullptr || size == 0));
  }
  TRY(require(Rule::execution_info_valid, size == sizeof(cl_bool) && value != nullptr));
  const auto has_system_svm = [](const Device& device) { return device.svm() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM; };
  return require(Rule::system_svm_supported, load<cl_bool>({static_cast<const char*>(value), size}) == CL_FALSE ||
                                                 kernel.context().any_device(has_system_svm));
}

}  // namespace

void add_argument_entries(cl_icd_dispatch& table) {
  table.clSetKernelArg = entry<set_argument>;
  table.clSetKernelArgSVMPointer = entry<set_svm_argument>;
  table.clSetKernelExecInfo = entry<set_execution_info>;
}

}  // namespace clmimic::sim
