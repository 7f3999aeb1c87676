#include <algorithm>
#include <bit>
#include <chrono>
#include <mutex>

#include "icd/report.hpp"
#include "sim/checks/kernel/access_checks.hpp"
#include "sim/checks/kernel/footprints.hpp"
#include "sim/checks/kernel/launch_shadows.hpp"
#include "sim/checks/kernel/own_places.hpp"
#include "sim/checks/kernel/race_check.hpp"
#include "sim/checks/kernel/shadow_costs.hpp"
#include "sim/engine/helper_threads.hpp"
#include "sim/engine/planning/rewriting.hpp"
#include "sim/engine/planning/summary.hpp"
#include "sim/engine/planning/targets.hpp"
#include "sim/engine/worker.hpp"

namespace clmimic::sim {
namespace {

using Clock = std::chrono::steady_clock;

// A shorter launch is over before another core can do much of it.
constexpr std::chrono::nanoseconds worth_sharing = std::chrono::microseconds(25);

KernelCode without_dead_code(KernelCode code, const ControlFlow& flow) {
  remove_dead_code(code, flow);
  return code;
}

bool has_room(const Argument& argument) {
  const auto* pointer = std::get_if<PointerArgument>(&argument);
  return pointer != nullptr && pointer->allocation.room_before + pointer->allocation.room_after != 0;
}

}  // namespace

bool Range::needs_wide_ids() const {
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    if (global_size[dimension] > INT32_MAX || offset[dimension] > INT32_MAX - global_size[dimension]) {
      return true;
    }
  }
  return false;
}

struct Executable::State {
  explicit State(KernelCode decoded)
      : flow(decoded.blocks), code(without_dead_code(std::move(decoded), flow)), traits(code, flow), targets(code) {}

  const OwnPlaces& own_places() {
    std::call_once(finding_own_places, [this] { found_own_places = std::make_unique<OwnPlaces>(code, flow, targets); });
    return *found_own_places;
  }

  // Null if the launch has nothing to follow.
  const ShadowedKernel* shadowed_for(const Launch& launch) {
    ArgumentStates states = states_of_arguments(launch);
    const std::lock_guard guard(plans_mutex);
    auto known = shadowed_kernels.find(states);
    if (known == shadowed_kernels.end()) {
      auto made = ShadowedKernel::make(code, flow, targets, traits.looks_up_addresses, states);
      known = shadowed_kernels.emplace(std::move(states), std::move(made)).first;
    }
    return known->second.get();
  }

  const Plan& plan_for(const FragmentShape& shape, const PlanOptions& options, const ShadowedKernel* shadowed) {
    const std::lock_guard guard(plans_mutex);
    auto known = plans.find({shape, options});
    if (known == plans.end()) {
      known = plans.try_emplace({shape, options}, code, flow, traits, shape, options).first;
    }
    if (shadowed == nullptr) {
      return known->second;
    }
    const auto [with_shadows, is_new] =
        shadowed_plans.try_emplace({&known->second, shadowed}, shadowed->code, flow, traits, shape, options);
    if (is_new) {
      hide_cost_of_shadows(with_shadows->second, known->second);
    }
    return with_shadows->second;
  }

  // Machine code counts no effort, and under a seed even a race must come out the same every time.
  Translation* translation_for(const Job& job) {
    const Launch& launch = job.launch;
    if (launch.translator.when == MachineCodeSource::When::never || launch.work_limit != 0 || launch.dice) {
      return nullptr;
    }
    const LaneLayout layout = job.lane_layout();
    const std::lock_guard guard(plans_mutex);
    return &translations.try_emplace({&job.plan, layout}, job.plan, flow, layout).first->second;
  }

  // A wave in lock-step hides a missing barrier between its own lanes, and single work-items are a hundred times
  // slower. So where the device promises no lock-step, the first group that a kernel ever runs goes one work-item at a
  // time.
  std::vector<GroupBox> boxes_for(const Launch& launch, const MemoryMap& memory) {
    // Each of those work-items takes the memory of a whole chunk.
    constexpr std::uint64_t most_private_bytes = 1U << 20U;
    std::vector<GroupBox> boxes = boxes_of(launch.range);
    // One work-item that stood for all would have nobody to race with.
    if (launch.merges_identical_items && traits.has_identical_items && traits.may_race_globally &&
        !is_enabled(Check::races)) {
      for (GroupBox& box : boxes) {
        box.is_merged = true;
        box.count = launch.merges_identical_groups && traits.has_identical_groups ? Size3{1, 1, 1} : box.count;
      }
    }
    const bool is_affordable = std::uint64_t{memory.private_bytes()} * boxes.front().group_size() <= most_private_bytes;
    if (traits.may_race_locally && !traits.uses_waves && !launch.has_lock_step_waves && is_affordable &&
        !has_run.exchange(true)) {
      single_out_first_group(boxes);
    }
    // Only the groups of one box can wait for each other.
    if (launch.dice && traits.polling_loops.empty()) {
      launch.dice->for_key(boxes.size()).shuffle(boxes);
    }
    return boxes;
  }

  // Whether it is certain that no group sees what another does, even through a mistake.
  bool are_groups_independent(const LaunchContext& context) {
    const Launch& launch = context.launch;
    const bool strays_reach_memory = launch.buffer_spacing != 0 || std::ranges::any_of(launch.arguments, has_room);
    if (traits.writes_images || traits.looks_up_addresses || strays_reach_memory ||
        find_aliases(context, targets) != 0) {
      return false;
    }
    std::vector<bool> is_own = own_places().prove(launch, 0);
    const std::lock_guard guard(plans_mutex);
    const auto [known, is_new] = independence.try_emplace(std::move(is_own));
    if (is_new) {
      const RaceSites sites(code, traits, 0, known->first);
      // A volatile read of a counter is no race, but it shows how far the others have come.
      known->second = !sites.watches_global_memory && std::ranges::count(sites.kinds, AccessKind::atomic_read) == 0;
    }
    return known->second;
  }

  // Under a seed even a race must repeat.
  bool needs_one_thread(const Job& job) {
    return job.batches == 1 || traits.depends_on_group_order ||
           (job.races != nullptr && job.races->needs_one_thread()) || (job.launch.dice && !are_groups_independent(job));
  }

  // Time decides only how many threads take part, which no result depends on.
  void run(Job& job, Observations& observations) {
    job.translation = translation_for(job);
    if (job.translation != nullptr) {
      job.translation->advance(job.launch.translator, 0);
    }
    if (job.races != nullptr) {
      job.races->begin(job);
    }
    if (needs_one_thread(job)) {
      work_on(job, observations, [] {});
      return;
    }
    std::mutex mutex;
    Observations of_helpers(job.launch.printf_limit);
    SharedTask task([&] {
      Observations own(job.launch.printf_limit);
      work_on(job, own, [] {});
      const std::lock_guard guard(mutex);
      of_helpers.absorb(std::move(own));
    });
    if (batch_time.load(std::memory_order_relaxed) >= worth_sharing / job.batches) {
      task.invite_helpers();
    }
    const Clock::time_point start = Clock::now();
    std::uint64_t done = 0;
    work_on(job, observations, [&] {
      if (std::has_single_bit(++done) && Clock::now() - start > worth_sharing) {
        task.invite_helpers();
      }
    });
    if (done != 0) {
      batch_time.store((Clock::now() - start) / done, std::memory_order_relaxed);
    }
    task.finish();
    observations.absorb(std::move(of_helpers));
  }

  const ControlFlow flow;
  const KernelCode code;
  const KernelTraits traits;
  const Targets targets;
  std::atomic<bool> has_run = false;
  std::mutex plans_mutex;
  std::map<std::pair<FragmentShape, PlanOptions>, Plan> plans;
  std::map<ArgumentStates, std::unique_ptr<const ShadowedKernel>> shadowed_kernels;
  std::map<std::pair<const Plan*, const ShadowedKernel*>, Plan> shadowed_plans;
  std::map<std::pair<const Plan*, LaneLayout>, Translation> translations;
  // By what OwnPlaces has proved.
  std::map<std::vector<bool>, bool> independence;
  std::once_flag finding_own_places;
  std::unique_ptr<const OwnPlaces> found_own_places;
  std::once_flag summarizing;
  KernelSummary summary;
  // As last measured. Until then, a kernel with loops may take any time.
  std::atomic<std::chrono::nanoseconds> batch_time = traits.has_loops ? worth_sharing : std::chrono::nanoseconds(0);
};

Executable::Executable(std::string_view code) : state_(std::make_unique<State>(decode_kernel_code(code))) {}

Executable::~Executable() = default;

const KernelSummary& Executable::summary() const {
  std::call_once(state_->summarizing, [this] { state_->summary = summarize(state_->code, state_->flow); });
  return state_->summary;
}

bool Executable::may_read(std::uint32_t argument) const { return state_->targets.may_read(argument); }
bool Executable::may_write(std::uint32_t argument) const { return state_->targets.may_write(argument); }

LaunchResult Executable::run(const Launch& launch) const {
  const Size3& local_size = launch.range.local_size;
  if (std::ranges::max(local_size) > max_group_size || local_size[0] * local_size[1] * local_size[2] > max_group_size) {
    throw Failure(fmt::format("the simulator's groups have at most {}", counted(max_group_size, "work-item")));
  }
  MemoryMap memory(state_->code, launch, state_->traits.looks_up_addresses);
  const ShadowedKernel* shadowed = is_enabled(Check::uninitialised) ? state_->shadowed_for(launch) : nullptr;
  const auto shadows = shadowed != nullptr ? std::make_unique<LaunchShadows>(*shadowed, launch, memory) : nullptr;
  if (shadows) {
    memory.add_shadows(*shadows);
  }
  const std::unique_ptr<RaceCheck> races = is_enabled(Check::races) ? std::make_unique<RaceCheck>(launch) : nullptr;
  WorkMeter meter(launch.work_limit);
  const bool traces_all = launch.traces_footprints && can_afford_whole_footprint(launch.range);
  const LaunchContext context{state_->code, state_->traits, launch, memory, meter, races.get(), traces_all};
  PlanOptions options = plan_options_for(context, state_->targets);
  if (races) {
    options.keeps_to_own_place = state_->own_places().prove(launch, options.aliased);
  }
  Observations observations(launch.printf_limit);
  observations.is_launchers = true;
  for (const GroupBox& box : state_->boxes_for(launch, memory)) {
    const Packing packing(box, state_->traits, state_->code.wave_width, launch);
    Job job(context, box, packing, state_->plan_for(packing.shape(), options, shadowed));
    state_->run(job, observations);
    if (meter.is_past_limit()) {
      break;
    }
  }
  if (races) {
    observations.absorb(races->take_observations());
  }
  if (context.traces_whole_footprint) {
    pay_for_whole_footprint(observations.work);
  }
  return observations.conclude(context);
}

}  // namespace clmimic::sim
