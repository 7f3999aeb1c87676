// Runs one program many times, a few at once, and gives every run the same standard input.
#pragma once

#include <memory>

#include "cli/batch/run.hpp"
#include "cli/batch/shared_input.hpp"

namespace clmimic {

class Signals;

class Batch {
 public:
  // Zero jobs stands for one for each core. It must come before any file is opened that the runs should not read.
  Batch(std::vector<std::string> program, unsigned jobs);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  // Starts the runs that `next` gives, until that is null. Each is the caller's, and goes to `done` when it has ended.
  void carry_out(const std::function<Run*()>& next, const std::function<void(Run&)>& done, Seconds time_limit);
  void carry_out(Run& run, Seconds time_limit);

  [[nodiscard]] unsigned jobs() const { return jobs_; }
  void run_one_at_a_time() { jobs_ = 1; }

  // The signal that asked the launcher to end, or zero. No run starts after it.
  [[nodiscard]] int interrupt() const { return interrupt_; }

 private:
  std::vector<std::string> program_;
  unsigned jobs_;
  std::unique_ptr<Signals> signals_;
  std::optional<SharedInput> input_;
  int interrupt_ = 0;
};

}  // namespace clmimic
