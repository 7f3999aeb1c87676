#include "sim/engine/worker.hpp"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <cfenv>
#include <deque>

#include "sim/engine/fragment.hpp"

namespace clmimic::sim {
namespace {

// For the groups that are resident because earlier ones wait for them.
constexpr std::size_t resident_budget = 256U << 20U;
// What a thread keeps from one launch to the next.
constexpr std::size_t kept_budget = 4U << 20U;
// The lanes of a wave are parted only when it is plain that nothing else can end their wait.
constexpr std::uint32_t idle_turns_to_part_a_wave = 64;

// The program may have chosen another rounding mode, flushed denormals or unmasked traps.
class DeviceArithmetic {
 public:
  explicit DeviceArithmetic([[maybe_unused]] bool flushes_denormals) {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
#ifdef __x86_64__
    if (flushes_denormals) {
      _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
      _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    }
#endif
  }
  DeviceArithmetic(const DeviceArithmetic&) = delete;
  DeviceArithmetic& operator=(const DeviceArithmetic&) = delete;
  ~DeviceArithmetic() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

class Batch {
 public:
  void prepare(const Job& job, Observations& observations) {
    state_.job = &job;
    state_.observations = &observations;
    state_.local_memory = local_memory_.resize(local_size());
    prepared_ = 0;
  }

  void start(std::uint64_t index) {
    const Job& job = *state_.job;
    const std::uint64_t first = index * job.packing.groups_per_batch;
    state_.groups =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(job.packing.groups_per_batch, job.box.groups() - first));
    number_groups(first);
    std::fill_n(state_.local_memory, local_size(), junk_byte);
    used_ = 0;
    state_.takes_turns = job.packing.slices > 1 && (job.traits.has_barriers || !job.traits.polling_loops.empty());
    next_slice_ = state_.takes_turns ? job.packing.slices : 1;
    for (std::uint32_t slice = 0; slice < next_slice_; ++slice) {
      add_fragment().start(slice);
    }
  }

  // Runs until it has finished, or until some lanes are polling and all the others have had their turn.
  [[nodiscard]] bool run(bool has_idled) {
    using State = Fragment::State;
    while (true) {
      for (std::size_t index = 0; index < used_; ++index) {
        take_turn(fragments_[index], has_idled);
      }
      if (has_any(State::polling)) {
        return false;
      }
      if (has_any(State::at_barrier)) {
        for (std::size_t index = 0; index < used_; ++index) {
          State& state = fragments_[index].state;
          state = state == State::at_barrier ? State::ready : state;
        }
      } else if (next_slice_ < state_.job->packing.slices) {
        fragments_.front().start(next_slice_++);
      } else {
        return true;
      }
    }
  }

  [[nodiscard]] std::uint64_t take_changes() { return std::exchange(state_.changes, 0); }

  [[nodiscard]] std::size_t memory_held() const {
    std::size_t bytes = sizeof(Batch) + local_memory_.capacity();
    for (const Fragment& fragment : fragments_) {
      bytes += fragment.memory_held();
    }
    return bytes;
  }

 private:
  [[nodiscard]] std::size_t local_size() const {
    return std::size_t{state_.job->local_stride} * state_.job->packing.groups_per_batch;
  }

  void number_groups(std::uint64_t first) {
    const GroupBox& box = state_.job->box;
    Size3 id{first, 0, 0};
    if (first >= box.count[0]) {
      id = {first % box.count[0], first / box.count[0] % box.count[1], first / box.count[0] / box.count[1]};
    }
    for (std::uint32_t group = 0; group < state_.groups; ++group) {
      for (std::size_t dimension = 0; dimension < 3; ++dimension) {
        state_.group_ids[dimension][group] = box.first[dimension] + id[dimension];
      }
      for (std::size_t dimension = 0; dimension < 3 && ++id[dimension] == box.count[dimension]; ++dimension) {
        id[dimension] = 0;
      }
    }
  }

  Fragment& add_fragment() {
    if (used_ == fragments_.size()) {
      fragments_.emplace_back();
    }
    if (used_ == prepared_) {
      fragments_[prepared_++].prepare(state_);
    }
    return fragments_[used_++];
  }

  [[nodiscard]] bool has_any(Fragment::State state) const {
    return std::any_of(fragments_.begin(), fragments_.begin() + static_cast<std::ptrdiff_t>(used_),
                       [state](const Fragment& fragment) { return fragment.state == state; });
  }

  void take_turn(Fragment& fragment, bool has_idled) {
    if (fragment.state == Fragment::State::polling) {
      fragment.state = Fragment::State::ready;
      fragment.idle_turns = has_idled ? fragment.idle_turns + 1 : 0;
    }
    while (fragment.state == Fragment::State::ready) {
      fragment.run();
      if (fragment.state != Fragment::State::polling) {
        ++state_.changes;
      } else if (fragment.has_waiting_lanes() && may_part(fragment)) {
        state_.takes_turns = true;
        add_fragment().take_polling_lanes(fragment);
      }
    }
  }

  [[nodiscard]] bool may_part(const Fragment& fragment) const {
    return !state_.job->packing.keeps_waves_together() || fragment.idle_turns >= idle_turns_to_part_a_wave;
  }

  BatchState state_;
  AlignedBytes local_memory_;
  std::deque<Fragment> fragments_;
  std::size_t used_ = 0;
  std::size_t prepared_ = 0;
  // Where slices never wait for each other, one fragment runs them all.
  std::uint32_t next_slice_ = 0;
};

class Worker {
 public:
  Worker(Job& job, Observations& observations) : job_(job), observations_(observations) {}

  void run(Batch& first, const std::function<void()>& after_each) {
    first.prepare(job_, observations_);
    while (start_next(first)) {
      if (!first.run(false)) {
        run_in_turns(first);
      }
      after_each();
    }
  }

 private:
  // Neighbouring batches go to one thread, which spares the shared counter and suits the prefetcher.
  bool start_next(Batch& batch) {
    if (next_ == end_) {
      const std::uint64_t left =
          job_.batches - std::min(job_.batches, job_.batches_taken.load(std::memory_order_relaxed));
      const std::uint64_t grain = std::clamp<std::uint64_t>(left / 32, 1, 256);
      next_ = std::min(job_.batches, job_.batches_taken.fetch_add(grain, std::memory_order_relaxed));
      end_ = std::min(job_.batches, next_ + grain);
    }
    if (next_ == end_) {
      return false;
    }
    batch.start(next_++);
    return true;
  }

  // Whenever a whole round changes nothing, the groups may be waiting for one that has not begun.
  void run_in_turns(Batch& first) {
    std::vector<std::unique_ptr<Batch>> others;
    std::vector<Batch*> resident{&first};
    bool has_idled = false;
    while (!resident.empty()) {
      std::uint64_t changes = 0;
      std::erase_if(resident, [&](Batch* batch) {
        const bool has_finished = batch->run(has_idled);
        changes += batch->take_changes();
        return has_finished;
      });
      has_idled = changes == 0;
      if (has_idled && !resident.empty() && others.size() * first.memory_held() < resident_budget &&
          (next_ != end_ || job_.batches_taken < job_.batches)) {
        Batch& added = *others.emplace_back(std::make_unique<Batch>());
        added.prepare(job_, observations_);
        if (start_next(added)) {
          resident.push_back(&added);
          has_idled = false;
        }
      }
    }
  }

  Job& job_;
  Observations& observations_;
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
};

// Not a thread_local object, because a program's exit handlers may launch kernels after those have been destroyed.
class SpareBatches {
 public:
  static std::unique_ptr<Batch> take() {
    for (std::atomic<Batch*>& place : places()) {
      if (Batch* batch = place.exchange(nullptr)) {
        return std::unique_ptr<Batch>(batch);
      }
    }
    return std::make_unique<Batch>();
  }

  static void keep(std::unique_ptr<Batch> batch) {
    for (std::atomic<Batch*>& place : places()) {
      if (!batch || batch->memory_held() > kept_budget) {
        return;
      }
      batch.reset(place.exchange(batch.release()));
    }
  }

 private:
  static std::span<std::atomic<Batch*>> places() {
    static std::array<std::atomic<Batch*>, 64> all{};
    return all;
  }
};

}  // namespace

void work_on(Job& job, Observations& observations, const std::function<void()>& after_each) {
  const DeviceArithmetic arithmetic(job.launch.flushes_denormals);
  std::unique_ptr<Batch> batch = SpareBatches::take();
  Worker(job, observations).run(*batch, after_each);
  SpareBatches::keep(std::move(batch));
}

}  // namespace clmimic::sim
