#include "sim/engine/worker.hpp"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <cfenv>
#include <deque>

#include "sim/checks/kernel/race_check.hpp"
#include "sim/engine/batch.hpp"

namespace clmimic::sim {
namespace {

// For the groups that are resident because earlier ones wait for them.
constexpr std::size_t resident_budget = 256U << 20U;
// What a thread keeps from one launch to the next.
constexpr std::size_t kept_budget = 4U << 20U;
// A loop that counts its own attempts never looks idle.
constexpr std::uint64_t rounds_to_start_a_batch = 32;

// The program may have chosen another rounding mode, flushed denormals or unmasked traps.
class DeviceArithmetic {
 public:
  DeviceArithmetic(const DeviceArithmetic&) = delete;
  DeviceArithmetic& operator=(const DeviceArithmetic&) = delete;

#ifdef __x86_64__
  // The x87 unit is not used, and saving its state would be a quarter of a small launch.
  explicit DeviceArithmetic(bool flushes_denormals) {
    _mm_setcsr(_MM_MASK_MASK | (flushes_denormals ? _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON : 0));
  }
  ~DeviceArithmetic() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  explicit DeviceArithmetic(bool /*flushes_denormals*/) {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DeviceArithmetic() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

class Worker {
 public:
  Worker(Job& job, Observations& observations) : job_(job), observations_(observations) {
    if (!job.plan.race_sites.is_empty()) {
      race_log_.emplace(*job.races);
    }
  }

  void run(Batch& first, const std::function<void()>& after_each) {
    prepare(first);
    while (start_next(first)) {
      if (!first.run(patience_)) {
        run_in_turns(first);
      }
      after_each();
    }
  }

 private:
  void prepare(Batch& batch) { batch.prepare(job_, observations_, race_log_ ? &*race_log_ : nullptr); }

  // Neighbouring batches go to one thread, which spares the shared counter and suits the prefetcher.
  void take_run() {
    const bool is_logged = job_.plan.race_sites.watches_global_memory;
    if (is_logged) {
      race_log_->end_run();
    }
    const std::uint64_t left =
        job_.batches - std::min(job_.batches, job_.batches_taken.load(std::memory_order_relaxed));
    // What the race check remembers depends on where runs end, so with it they are the same on every machine.
    const std::uint64_t grain =
        is_logged ? std::clamp<std::uint64_t>(job_.batches / 32, 1, 16) : std::clamp<std::uint64_t>(left / 32, 1, 256);
    next_ = std::min(job_.batches, job_.batches_taken.fetch_add(grain, std::memory_order_relaxed));
    end_ = std::min(job_.batches, next_ + grain);
    if (is_logged) {
      race_log_->begin_run(next_, end_);
    }
  }

  bool start_next(Batch& batch) {
    if (next_ == end_) {
      take_run();
    }
    if (next_ == end_) {
      return false;
    }
    batch.start(next_++);
    return true;
  }

  // Whenever a whole round changes nothing, the groups may be waiting for one that has not begun.
  void run_in_turns(Batch& first) {
    std::deque<Batch> others;
    std::vector<Batch*> resident{&first};
    std::vector<Batch*> finished;
    for (std::uint64_t round = 1; !resident.empty(); ++round) {
      std::uint64_t changes = 0;
      for (Batch*& batch : resident) {
        const bool has_finished = batch->run(patience_);
        changes += batch->take_changes();
        if (has_finished) {
          finished.push_back(std::exchange(batch, nullptr));
        }
      }
      std::erase(resident, nullptr);
      patience_.idle_rounds = changes == 0 ? patience_.idle_rounds + 1 : 0;
      if (resident.empty() || (changes != 0 && round % rounds_to_start_a_batch != 0)) {
        continue;
      }
      if (finished.empty() && others.size() * first.memory_held() < resident_budget) {
        finished.push_back(&others.emplace_back());
        prepare(others.back());
      }
      if (!finished.empty() && start_next(*finished.back())) {
        resident.push_back(finished.back());
        finished.pop_back();
      }
    }
  }

  Patience patience_;
  std::optional<RaceLog> race_log_;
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
  observations.effort_left = WorkMeter::allowance;
  try {
    Worker(job, observations).run(*batch, after_each);
  } catch (const WorkLimitReached&) {
    // What it saw until then is kept: a loop that never ends has often run out of bounds too.
    return;
  }
  job.settle(observations);
  SpareBatches::keep(std::move(batch));
}

}  // namespace clmimic::sim
