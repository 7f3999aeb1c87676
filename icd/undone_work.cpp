#include "icd/undone_work.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "icd/bytes.hpp"
#include "icd/host_memory.hpp"
#include "icd/transfers.hpp"

namespace clmimic {
namespace {

// After this many calls the program has evidently moved on, and need not be slowed any more.
constexpr std::uint32_t calls_followed = 4096;
constexpr std::size_t most_followed = 64;

Word value_of(const CallSpec& spec, const Arguments& arguments, ParameterName name) {
  return spec.index_of(name) == no_parameter ? 0 : arguments[spec.index_of(name)];
}

bool sets_argument(CallId id) { return id == CallId::clSetKernelArg || id == CallId::clSetKernelArgSVMPointer; }

bool asks_only_for_size(const CallSpec& spec, const Arguments& arguments) {
  return spec.kind == CallKind::query && value_of(spec, arguments, "param_value_size_ret") != 0 &&
         value_of(spec, arguments, "param_value") == 0;
}

bool only_reads(const CallSpec& spec, const Arguments& arguments, const Parameter& memory) {
  return spec.name.starts_with("clEnqueueRead") || memory.name.starts_with("src_") ||
         value_of(spec, arguments, "map_flags") == CL_MAP_READ;
}

}  // namespace

bool UndoneWork::follows(const CallSpec& spec, const Arguments& arguments) {
  return is_launch(spec.id) || sets_argument(spec.id) || asks_only_for_size(spec, arguments);
}

void UndoneWork::add_failure(const CallSpec& spec, const Arguments& arguments, const Cause& cause, bool is_only_error) {
  calls_since_failure_ = 0;
  if (asks_only_for_size(spec, arguments)) {
    size_ = {cause, arguments[0], value_of(spec, arguments, "param_name"),
             load<Word>(readable_bytes(value_of(spec, arguments, "param_value_size_ret"), sizeof(Word)))};
  } else if (sets_argument(spec.id) && arguments_.size() < most_followed) {
    arguments_.push_back({arguments[0], static_cast<cl_uint>(arguments[1]), cause});
  } else if (is_launch(spec.id) && kernels_ != nullptr && is_only_error && outputs_.size() < most_followed) {
    for (const KernelKnowledge::MemoryUse& use : kernels_->memory_used_by(arguments[1])) {
      if (use.awaits_results) {
        outputs_.push_back({use.memory, kernels_->storage_of(use.memory), cause});
      }
    }
  }
}

UndoneWork::Use UndoneWork::find_use(const CallSpec& spec, const Arguments& arguments, cl_int status) {
  if (++calls_since_failure_ > calls_followed) {
    *this = UndoneWork(kernels_);
  }
  if (Use use = use_of_size(spec, arguments); use.cause) {
    return use;
  }
  if (Use use = use_of_argument(spec, arguments, status); use.cause) {
    return use;
  }
  return status == CL_SUCCESS && !outputs_.empty() ? use_of_output(spec, arguments) : Use();
}

// The value is asked for in the very next call, if at all.
UndoneWork::Use UndoneWork::use_of_size(const CallSpec& spec, const Arguments& arguments) {
  const UnsetSize size = std::exchange(size_, {});
  if (!size.cause || spec.id != size.cause->id || arguments[0] != size.subject ||
      value_of(spec, arguments, "param_name") != size.query || value_of(spec, arguments, "param_value") == 0 ||
      value_of(spec, arguments, "param_value_size") != size.leftover) {
    return {};
  }
  return {size.cause,
          fmt::format("it asked for the value with the size that the call had left unset ({})", size.leftover)};
}

// A launch that succeeds has an earlier value for the argument, which the program may mean to keep.
UndoneWork::Use UndoneWork::use_of_argument(const CallSpec& spec, const Arguments& arguments, cl_int status) {
  if (is_launch(spec.id) && status == CL_INVALID_KERNEL_ARGS) {
    const auto unset = std::ranges::find(arguments_, arguments[1], &UnsetArgument::kernel);
    return unset == arguments_.end()
               ? Use()
               : Use{unset->cause, "it launched the kernel without that argument, and got CL_INVALID_KERNEL_ARGS"};
  }
  std::erase_if(arguments_, [&](const UnsetArgument& unset) {
    if (is_launch(spec.id)) {
      return status == CL_SUCCESS && arguments[1] == unset.kernel;
    }
    const bool is_set = sets_argument(spec.id) && static_cast<cl_uint>(arguments[1]) == unset.index;
    return status == CL_SUCCESS && arguments[0] == unset.kernel && (is_set || spec.kind == CallKind::release);
  });
  return {};
}

UndoneWork::Use UndoneWork::use_of_output(const CallSpec& spec, const Arguments& arguments) {
  if (is_launch(spec.id)) {
    for (const KernelKnowledge::MemoryUse& use : kernels_->memory_used_by(arguments[1])) {
      if (use.may_write) {
        note_writing(use.memory);
      }
    }
    return {};
  }
  if (spec.id == CallId::clEnqueueNativeKernel) {
    outputs_.clear();
  } else if (spec.id == CallId::clReleaseMemObject) {
    std::erase_if(outputs_, [&](const UnwrittenOutput& output) { return output.memory == arguments[0]; });
  }
  for (std::size_t index = 0; spec.kind == CallKind::command && index < spec.parameter_count; ++index) {
    const Parameter& parameter = spec.slots[index];
    if (parameter.role != Role::handle || parameter.object != ObjectKind::memory) {
      continue;
    }
    if (!only_reads(spec, arguments, parameter)) {
      note_writing(arguments[index]);
    } else if (Use use = reading(arguments[index], spec); use.cause) {
      return use;
    }
  }
  return {};
}

UndoneWork::Use UndoneWork::reading(Word memory, const CallSpec& spec) const {
  const auto output = std::ranges::find(outputs_, memory, &UnwrittenOutput::memory);
  return output == outputs_.end()
             ? Use()
             : Use{output->cause, fmt::format("it passed {} the output of the kernel, which never ran", spec.name)};
}

void UndoneWork::note_writing(Word memory) {
  const Word storage = kernels_->storage_of(memory);
  std::erase_if(outputs_, [&](const UnwrittenOutput& output) { return output.storage == storage; });
}

}  // namespace clmimic
