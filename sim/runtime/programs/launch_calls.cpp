// Launching kernels.

#include "icd/bytes.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "sim/checks/host/freed_svm.hpp"
#include "sim/checks/host/launch_watch.hpp"
#include "sim/checks/host/released.hpp"
#include "sim/checks/host/running_command.hpp"
#include "sim/checks/kernel/shadow_memory.hpp"
#include "sim/engine/expected_use.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/kernel_findings.hpp"
#include "sim/runtime/programs/kernel_resources.hpp"
#include "sim/runtime/programs/launch_settings.hpp"
#include "sim/runtime/programs/printing.hpp"
#include "sim/runtime/programs/range.hpp"
#include "sim/runtime/takeover/impositions.hpp"
#include "sim/runtime/testing/stand_ins.hpp"
#include "sim/vendor/local_size.hpp"

namespace clmimic::sim {
namespace {

bool can_be_reached(const Memory& parent) {
  const ParentReach reach = behaviours().overruns_reach_parent;
  return reach == ParentReach::always || (reach == ParentReach::once_used && parent.is_used());
}

// Only if its bytes lie within the parent's.
void open_to_parent(Allocation& part, const Memory& parent) {
  const std::uint64_t before = to_word(part.data) - to_word(parent.data());
  if (before <= parent.backed_size() && part.size <= parent.backed_size() - before) {
    part.room_before = before;
    part.room_after = parent.backed_size() - before - part.size;
  }
}

// The command's work. It owns all that the kernel may touch, so the program may release any of that at once.
class PendingLaunch {
 public:
  PendingLaunch(const KernelOnDevice& kernel, Queue& queue, CallStack launched_at)
      : binary_(kernel.binary),
        kernel_(kernel.info),
        context_(&queue.context()),
        device_(queue.device()),
        launched_at_(launched_at) {
    apply_settings(launch_, kernel);
    if (is_seeded()) {
      apply_seed(launch_, queue.next_dice());
    }
    launch_.printf_style = printf_style(binary_->device());
  }

  Status take_arguments(const std::vector<ArgumentValue>& values) {
    launch_.arguments.reserve(values.size());
    memory_.reserve(values.size());
    for (const ArgumentValue& value : values) {
      const ArgumentInfo& parameter = kernel_->arguments[launch_.arguments.size()];
      TRY(std::visit([&](const auto& particular) { return take(particular, parameter); }, value));
    }
    return {};
  }

  Status prepare(const Range& range) {
    launch_.range = range;
    launch_.variables = *TRY(binary_->variables());
    executable_ = &binary_->executable(*kernel_, range.needs_wide_ids());
    if (has_image_) {
      check_aliasing(*kernel_, *executable_, memory_);
    }
    return {};
  }

  [[nodiscard]] std::vector<CommandAccess> given_svm() const {
    std::vector<CommandAccess> accesses;
    accesses.reserve(svm_.size());
    for (const auto& [argument, svm] : svm_) {
      accesses.push_back({Region::linear(to_word(svm->device_data()), svm->size), nullptr, svm.get()});
    }
    return accesses;
  }

  Result<Nanoseconds> operator()() {
    if (!volume_of(launch_.range.global_size)) {
      throw Failure("the simulator's ranges have fewer than 2^64 work-items");
    }
    if (launch_.work_limit != 0 && *volume_of(launch_.range.global_size) > launch_.work_limit) {
      refuse_more_work(
          fmt::format("has {}, which is past", counted(*volume_of(launch_.range.global_size), "work-item")));
    }
    prepare_memory();
    Reachable reachable;
    KernelOrder order = begin_in_order();
    LaunchWatch watch(*kernel_, *executable_, launch_, launched_at_);
    for (const auto& [argument, memory] : memory_) {
      TRY(watch.add(argument, *memory));
    }
    for (const auto& [argument, svm] : svm_) {
      TRY(watch.add(argument, *svm));
    }
    launch_.list_reachable = [&] {
      reachable = context_->reachable();
      order.add(reachable);
      watch.add(reachable);
      return std::move(reachable.allocations);
    };
    if (const std::optional<cl_int> status = run_stand_in(*kernel_, launch_)) {
      TRY(Status(*status));
      return Nanoseconds{0};
    }
    const LaunchResult result = executable_->run(launch_);
    deliver_printed_text(*context_, result.printed);
    if (has_system_pointer_ && !result.findings.empty()) {
      throw Failure("fine-grained system SVM is not simulated");
    }
    for (const KernelFinding& finding : result.findings) {
      report_kernel_finding(finding, *kernel_, binary_->info(), host_places_of(finding, watch));
    }
    if (result.stopped_at) {
      refuse_more_work(fmt::format("was stopped{} by", *result.stopped_at));
    }
    for (const UnsetStore& store : result.unset_stores) {
      store.memory->add_store(to_word(store.first), to_word(store.end),
                              std::make_shared<Finding>(finding_from(store.finding, *kernel_, binary_->info(),
                                                                     host_places_of(store.finding, watch))));
    }
    watch.check_footprints(result);
    order.check(kernel_->name, result.touched);
    if (result.fault && !is_catching_up()) {
      return device_fault(*result.fault);
    }
    return device_->time_to_compute(result.work);
  }

 private:
  [[noreturn]] void refuse_more_work(std::string_view what) const {
    throw Failure(fmt::format(
        "kernel '{}' {} the work limit of {:g} billion operations; if it is meant to do more, raise {}",
        printable(kernel_->name), what, static_cast<double>(launch_.work_limit) / 1e9, settings::work_limit.option));
  }

  KernelOrder begin_in_order() {
    KernelOrder order(*volume_of(launch_.range.global_size));
    if (order.is_interested()) {
      launch_.traces_footprints = order.wants_footprints();
      for (const auto& [argument, memory] : memory_) {
        order.add(*memory, executable_->may_write(argument));
      }
      for (const auto& [argument, svm] : svm_) {
        order.add(*svm, executable_->may_write(argument));
      }
    }
    return order;
  }

  void prepare_memory() const {
    const std::uint64_t expected_use = expected_use_by(launch_.range);
    for (const auto& [argument, memory] : memory_) {
      memory->storage().prepare_for_use(std::min(expected_use, memory->size()));
    }
  }

  [[nodiscard]] std::vector<HostPlace> host_places_of(const KernelFinding& finding, const LaunchWatch& watch) const {
    std::vector<HostPlace> places;
    for (const auto& [argument, memory] : memory_) {
      if (argument == finding.argument) {
        places.push_back(
            {memory->type() == CL_MEM_OBJECT_BUFFER ? "buffer created" : "image created", memory->made_at()});
      }
    }
    for (const auto& [argument, svm] : svm_) {
      if (argument == finding.argument) {
        places.push_back({"memory allocated", svm->made_at});
      }
    }
    if (std::optional<HostPlace> map = watch.map_behind(finding)) {
      places.push_back(std::move(*map));
    }
    places.push_back({"launched", launched_at_});
    return places;
  }

  static Status take(UnsetArgument /*nothing*/, const ArgumentInfo& parameter) {
    return refuse(parameter.kind == ArgumentKind::sampler ? Rule::sampler_arguments_set : Rule::arguments_set);
  }

  static Status take(BadArgument bad, const ArgumentInfo& /*parameter*/) { return refuse(bad.rule); }

  Status take(const ValueArgument& value, const ArgumentInfo& /*parameter*/) { return add(value); }
  Status take(LocalArgument local, const ArgumentInfo& /*parameter*/) { return add(local); }
  Status take(NullArgument /*null*/, const ArgumentInfo& /*parameter*/) { return add(PointerArgument{}); }

  Status take(const SamplerArgument& given, const ArgumentInfo& /*parameter*/) {
    check_held(given.sampler);
    return add(ValueArgument(bytes_of(given.bits)));
  }

  Status take(const WeakRef<Buffer>& given, const ArgumentInfo& parameter) {
    const Buffer& buffer = *TRY(hold(given));
    TRY(require(Rule::sub_buffer_aligned_for_queue, buffer.is_aligned_for(*device_)));
    TRY(require(Rule::arguments_within_limits,
                parameter.space != AddressSpace::constant || buffer.size() <= binary_->limits().constant_buffer));
    PointerArgument pointer = buffer.as_argument(parameter.space);
    if (const Memory* parent = buffer.parent(); parent != nullptr && can_be_reached(*parent)) {
      open_to_parent(pointer.allocation, *parent);
    }
    return add(pointer);
  }

  Status take(const WeakRef<Memory>& given, const ArgumentInfo& parameter) {
    return add(PointerArgument{TRY(hold(given))->storage().allocation(parameter.space)});
  }

  Status take(const WeakRef<Image>& given, const ArgumentInfo& /*parameter*/) {
    const Image& image = *TRY(hold(given));
    TRY(check_usable(image, *device_));
    expect_simulated_format(image);
    has_image_ = true;
    return add(image.view());
  }

  Status take(SvmArgument given, const ArgumentInfo& parameter) {
    if (given.pointer == nullptr) {
      TRY(refuse(Rule::launched_svm_not_null));
      return add(PointerArgument{});
    }
    TRY(require(Rule::svm_supported, device_->svm() != 0));
    if (std::shared_ptr<const SvmAllocation> svm = context_->find_svm(given.pointer)) {
      const SvmAllocation& held = *svm_.emplace_back(launch_.arguments.size(), std::move(svm)).second;
      return add(PointerArgument{held.allocation(parameter.space), held.offset_of(given.pointer)});
    }
    check_stray_svm_argument(given.pointer, kernel_->name, parameter.name);
    has_system_pointer_ = (device_->svm() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
    TRY(require(Rule::launched_svm_allocated, has_system_pointer_));
    // The kernel gets the address, and none of the memory.
    return add(PointerArgument{
        {static_cast<char*>(const_cast<void*>(given.pointer)), 0, to_word(given.pointer), parameter.space}});
  }

  template <typename Particular>
  Status add(Particular argument) {
    launch_.arguments.emplace_back(std::move(argument));
    return {};
  }

  template <typename T>
  void check_held(const WeakRef<T>& given) const {
    if (!given.is_held_by_program()) [[unlikely]] {
      check_unheld_argument(given.slot(), given.generation(), kernel_->name,
                            kernel_->arguments[launch_.arguments.size()].name);
    }
  }

  template <typename T>
  Result<const T*> hold(const WeakRef<T>& given) {
    check_held(given);
    Ref<T> object = given.lock();
    const T* held = object.get();
    TRY(require(Rule::arguments_alive, held != nullptr));
    TRY(require(Rule::launched_memory_in_context, &held->context() == context_));
    TRY(held->claim());
    memory_.emplace_back(launch_.arguments.size(), std::move(object));
    return held;
  }

  // The binary keeps the kernel's description, its code and the variables alive, and the queue its context.
  std::shared_ptr<const Binary> binary_;
  const KernelInfo* kernel_;
  const Context* context_;
  const Executable* executable_ = nullptr;
  Ref<Device> device_;
  // Each with the index of its argument.
  std::vector<std::pair<std::size_t, Ref<Memory>>> memory_;
  std::vector<std::pair<std::size_t, std::shared_ptr<const SvmAllocation>>> svm_;
  CallStack launched_at_;
  bool has_system_pointer_ = false;
  bool has_image_ = false;
  Launch launch_;
};

Status check_memory(const KernelOnDevice& kernel, const std::vector<ArgumentValue>& arguments) {
  const Behaviours& driver = behaviours();
  const std::uint64_t room = kernel.binary->limits().local_memory + std::max<Number>(driver.spare_local_memory, 0);
  if (local_memory_size(*kernel.binary, *kernel.info, arguments) > room) {
    TRY(refuse(kernel.has_local_parameter() ? Rule::local_memory_fits : Rule::launched_local_variables_fit));
  }
  const auto is_within = [&](Number limit) {
    return limit <= 0 || std::cmp_less_equal(private_memory_size(*kernel.binary, *kernel.info), limit);
  };
  TRY(require(Rule::private_memory_fits, is_within(driver.private_memory_limit)));
  return require(Rule::private_memory_allocated, is_within(driver.allocatable_private_memory));
}

Status launch(Queue& queue, const Kernel& kernel, cl_command_type type, const GivenRange& given,
              const EventArguments& events) {
  TRY(require(Rule::kernel_in_context, &kernel.context() == &queue.context()));
  const KernelOnDevice& built = *TRY(kernel.on(queue.device(), Rule::program_executable));
  TRY(require(Rule::work_dimensions_valid,
              given.dimensions >= 1 && given.dimensions <= built.binary->limits().dimensions));
  const bool is_range_first = behaviours().range_checked_before_arguments;
  std::optional<Range> range = is_range_first ? TRY(read_range(given, built, queue.device())) : std::nullopt;
  PendingLaunch pending(built, queue, events.site.stack);
  TRY(kernel.take_arguments([&](const std::vector<ArgumentValue>& values) {
    TRY(pending.take_arguments(values));
    return check_memory(built, values);
  }));
  TRY(require(Rule::arguments_within_limits, built.fits_device));
  if (!is_range_first) {
    range = TRY(read_range(given, built, queue.device()));
  }
  if (!range) {
    return enqueue(queue, type, events, [] { return Nanoseconds{0}; });
  }
  TRY(pending.prepare(*range));
  TRY(require(Rule::first_launch_has_no_fault, kernel.was_launched || !is_faulted(queue)));
  kernel.was_launched.store(true, std::memory_order_relaxed);
  const std::vector<CommandAccess> svm = pending.given_svm();
  if (behaviours().kernel_counts_launches) {
    return enqueue(
        queue, type, events,
        [pending = std::move(pending), counted = Ref<const Kernel>(kernel)]() mutable { return pending(); }, false,
        svm);
  }
  return enqueue(queue, type, events, std::move(pending), false, svm);
}

Status enqueue_range(Queue& queue, Kernel& kernel, cl_uint dimensions, const std::size_t* offset,
                     const std::size_t* global_size, const std::size_t* local_size, EventArguments events) {
  return launch(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, {dimensions, offset, global_size, local_size}, events);
}

Status enqueue_task(Queue& queue, Kernel& kernel, EventArguments events) {
  constexpr std::size_t one = 1;
  return launch(queue, kernel, behaviours().task_is_range_command ? CL_COMMAND_NDRANGE_KERNEL : CL_COMMAND_TASK,
                {1, nullptr, &one, &one}, events);
}

}  // namespace

void add_launch_entries(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<enqueue_range>;
  table.clEnqueueTask = entry<enqueue_task>;
}

}  // namespace clmimic::sim
