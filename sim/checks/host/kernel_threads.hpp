// The `kernel-threads` check. The program's locks can't be seen, so it reports only what no lock could have allowed:
//
// - a thread's call on a kernel while another is inside clSetKernelArg. Threads seldom meet there by chance, so the
//   first few of those calls wait for the other threads to catch up;
// - two threads that each give an argument a value, with no launch between, and then both launch with the second.
#pragma once

#include <sys/types.h>

#include "sim/checks/host/program_threads.hpp"
#include "sim/runtime/programs/kernel.hpp"

namespace clmimic::sim {

// All of it is under the kernel's mutex.
class SetUpWatch {
 public:
  explicit SetUpWatch(const Kernel& kernel) : kernel_(kernel), claims_(kernel.info().arguments.size()) {}

  // It may let go of the lock for a while. `old` is the kernel's own.
  void before_set(std::unique_lock<std::mutex>& lock, std::size_t index, const ArgumentValue& old,
                  const ArgumentValue& value);
  // A clone takes the arguments as a launch does.
  void before_launch();

 private:
  // A value that was overwritten before any launch had it.
  struct Loss {
    ThreadNumber loser = ThreadNumber::none;
    ThreadNumber winner = ThreadNumber::none;
    CallStack overwritten_at = CallStack::unknown;
    bool has_loser_launched = false;
    bool has_winner_launched = false;
  };

  struct Claim {
    ThreadNumber setter = ThreadNumber::none;
    std::uint64_t launches_before = 0;
    Loss loss;
  };

  struct Pause {
    ThreadNumber thread;
    pid_t process;
    std::size_t argument;
    CallStack at;
  };

  void check_alone(ThreadNumber thread);
  void pause(std::unique_lock<std::mutex>& lock, ThreadNumber thread, std::size_t index);
  void settle(Loss& loss, std::size_t index, ThreadNumber launcher);

  const Kernel& kernel_;
  const ThreadNumber creator_ = this_thread_number();
  std::vector<Claim> claims_;
  std::uint64_t launches_ = 0;
  bool has_losses_ = false;

  // None after a launch, so that each round of setting up starts with a change.
  ThreadNumber last_setter_ = ThreadNumber::none;
  // By whether they are the creator's.
  std::array<std::uint8_t, 2> pauses_left_{3, 2};
  std::optional<Pause> pause_;
  std::atomic<bool> has_collided_ = false;
};

}  // namespace clmimic::sim
