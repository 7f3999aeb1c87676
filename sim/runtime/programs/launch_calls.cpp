// Launching kernels.

#include <cstdio>

#include "icd/report.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/kernel_findings.hpp"
#include "sim/runtime/programs/range.hpp"

namespace clmimic::sim {
namespace {

// The command's work. It owns all that the kernel may touch, so the program may release any of that at once.
class PendingLaunch {
 public:
  PendingLaunch(const KernelOnDevice& kernel, Queue& queue)
      : binary_(kernel.binary), kernel_(kernel.info), context_(&queue.context()), device_(queue.device()) {
    launch_.has_lock_step_waves = binary_->device().has_lock_step_waves;
    launch_.flushes_denormals = binary_->info().flushes_denormals;
    launch_.printf_limit = binary_->limits().printf_bytes;
  }

  Status take_arguments(const std::vector<ArgumentValue>& values) {
    launch_.arguments.reserve(values.size());
    memory_.reserve(values.size());
    local_memory_size_ = kernel_->local_memory_size;
    for (const ArgumentValue& value : values) {
      const AddressSpace space = kernel_->arguments[launch_.arguments.size()].space;
      TRY(std::visit([&](const auto& particular) { return take(particular, space); }, value));
    }
    return require(Rule::local_memory_fits, local_memory_size_ <= binary_->limits().local_memory);
  }

  Status prepare(const Range& range) {
    launch_.range = range;
    launch_.variables = *TRY(binary_->variables());
    executable_ = &binary_->executable(*kernel_, range.needs_wide_ids());
    return {};
  }

  Result<Nanoseconds> operator()() {
    Reachable reachable;
    launch_.list_reachable = [&] {
      reachable = context_->reachable();
      return std::move(reachable.allocations);
    };
    const LaunchResult result = executable_->run(launch_);
    if (!result.printed.empty()) {
      // Through the program's own stream, so that it follows what the program has already printed.
      std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
      std::fflush(stdout);
    }
    for (const KernelFinding& finding : result.findings) {
      report_kernel_finding(finding, *kernel_, binary_->info());
    }
    return device_->time_to_compute(result.work);
  }

 private:
  static Status take(UnsetArgument /*nothing*/, AddressSpace /*space*/) { return refuse(Rule::arguments_set); }

  Status take(const ValueArgument& value, AddressSpace /*space*/) {
    launch_.arguments.emplace_back(value);
    return {};
  }

  Status take(LocalArgument local, AddressSpace /*space*/) {
    local_memory_size_ = saturated_sum(local_memory_size_, local.size);
    launch_.arguments.emplace_back(local);
    return {};
  }

  Status take(const WeakRef<Buffer>& given, AddressSpace space) {
    const Buffer& buffer = *TRY(hold(given));
    TRY(require(Rule::sub_buffer_aligned_for_queue, buffer.is_aligned_for(*device_)));
    launch_.arguments.emplace_back(buffer.as_argument(space));
    return {};
  }

  Status take(const WeakRef<Image>& given, AddressSpace /*space*/) {
    const Image& image = *TRY(hold(given));
    TRY(check_usable(image, *device_));
    launch_.arguments.emplace_back(image.view());
    return {};
  }

  Status take(SvmArgument given, AddressSpace space) {
    PointerArgument argument;
    if (given.pointer != nullptr) {
      TRY(require(Rule::svm_supported, device_->svm() != 0));
      if (std::shared_ptr<const SvmAllocation> svm = context_->find_svm(given.pointer)) {
        argument = {svm->allocation(space), svm->offset_of(given.pointer)};
        svm_.push_back(std::move(svm));
      } else if ((device_->svm() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0) {
        throw Failure("fine-grained system SVM is not simulated");
      } else {
        TRY(refuse(Rule::system_svm_supported));
      }
    }
    launch_.arguments.emplace_back(argument);
    return {};
  }

  template <typename T>
  Result<const T*> hold(const WeakRef<T>& given) {
    Ref<T> object = given.lock();
    const T* held = object.get();
    TRY(require(Rule::arguments_alive, held != nullptr));
    memory_.emplace_back(std::move(object));
    return held;
  }

  // The binary keeps the kernel's description, its code, the variables and the context alive.
  std::shared_ptr<const Binary> binary_;
  const KernelInfo* kernel_;
  const Context* context_;
  const Executable* executable_ = nullptr;
  Ref<Device> device_;
  std::vector<Ref<Memory>> memory_;
  std::vector<std::shared_ptr<const SvmAllocation>> svm_;
  std::uint64_t local_memory_size_ = 0;
  Launch launch_;
};

Status launch(Queue& queue, const Kernel& kernel, cl_command_type type, const GivenRange& given,
              const EventArguments& events) {
  TRY(require(Rule::kernel_in_context, &kernel.context() == &queue.context()));
  const KernelOnDevice& built = *TRY(kernel.on(queue.device(), Rule::program_executable));
  PendingLaunch pending(built, queue);
  TRY(kernel.with_arguments([&](const std::vector<ArgumentValue>& values) { return pending.take_arguments(values); }));
  TRY(require(Rule::arguments_within_limits, built.fits_device));
  const std::optional<Range> range = TRY(read_range(given, built));
  if (!range) {
    return enqueue(queue, type, events, [] { return Nanoseconds{0}; });
  }
  TRY(pending.prepare(*range));
  if (behaviours().kernel_counts_launches) {
    return enqueue(queue, type, events,
                   [pending = std::move(pending), counted = Ref<const Kernel>(kernel)]() mutable { return pending(); });
  }
  return enqueue(queue, type, events, std::move(pending));
}

Status enqueue_range(Queue& queue, Kernel& kernel, cl_uint dimensions, const std::size_t* offset,
                     const std::size_t* global_size, const std::size_t* local_size, EventArguments events) {
  return launch(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, {dimensions, offset, global_size, local_size}, events);
}

Status enqueue_task(Queue& queue, Kernel& kernel, EventArguments events) {
  constexpr std::size_t one = 1;
  return launch(queue, kernel, CL_COMMAND_TASK, {1, nullptr, &one, &one}, events);
}

}  // namespace

void add_launch_entries(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<enqueue_range>;
  table.clEnqueueTask = entry<enqueue_task>;
}

}  // namespace clmimic::sim
