#include "traces/indexer.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <thread>

#include "icd/report.hpp"
#include "traces/frame_directory.hpp"
#include "traces/stored_survey.hpp"

namespace clmimic {
namespace {

using Clock = std::chrono::steady_clock;

// Fewer are read in a few milliseconds.
constexpr std::uint64_t fewest_calls = 1U << 16U;
constexpr Clock::duration shortest_pause = std::chrono::milliseconds(100);
// A look that finds little to do takes longer as the trace grows, so the next one waits this many times as long.
constexpr int pause_factor = 20;
constexpr int niceness = 10;

// Each forked process reads again what it inherited, which could take far longer than the recording did.
bool is_worth_surveying(const Trace& trace) {
  if (count_calls(trace) < fewest_calls) {
    return false;
  }
  std::uint64_t inherited = 0;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    inherited += RecordReader(trace, process).inherited_commands();
  }
  return inherited <= count_calls(trace);
}

}  // namespace

struct Indexer::State {
  void follow(const std::function<std::string()>& current_path) {
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceness);
    Clock::duration pause = shortest_pause;
    std::unique_lock guard(mutex);
    while (!wake.wait_for(guard, pause, [&] { return should_stop.load(); })) {
      guard.unlock();
      pause = std::max(shortest_pause, pause_factor * catch_up(current_path));
      guard.lock();
    }
  }

  // Returns the time that it wasted.
  Clock::duration catch_up(const std::function<std::string()>& current_path) {
    const Clock::time_point start = Clock::now();
    std::optional<Trace> trace;
    try {
      trace.emplace(current_path(), Trace::Journals::ignore);
      const Clock::duration opening = Clock::now() - start;
      if (count_calls(*trace) >= fewest_calls && surveyor.advance(*trace, should_stop)) {
        return opening;
      }
    } catch (const std::exception&) {
      // Opening fails if the header is being rewritten. Anything later leaves the survey half changed.
      if (trace) {
        surveyor = {};
      }
    }
    return Clock::now() - start;
  }

  Surveyor surveyor;
  std::mutex mutex;
  std::condition_variable wake;
  std::atomic<bool> should_stop = false;
  std::thread thread;
};

Indexer::Indexer(std::function<std::string()> current_path) : state_(std::make_unique<State>()) {
  // Signals are for the launcher's own thread, which passes them on to the program.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    state_->thread = std::thread(&State::follow, state_.get(), std::move(current_path));
  } catch (const std::system_error&) {
    // With no thread to be had, `finish` does it all.
    state_->should_stop = true;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Indexer::~Indexer() { stop(); }

void Indexer::stop() {
  if (state_->thread.joinable()) {
    {
      const std::lock_guard guard(state_->mutex);
      state_->should_stop = true;
    }
    state_->wake.notify_one();
    state_->thread.join();
  }
}

void Indexer::finish(const std::string& path) {
  stop();
  try {
    const Trace trace(path);
    std::optional<Survey> survey;
    if (!trace.is_damaged() && is_worth_surveying(trace)) {
      survey = state_->surveyor.finish(trace);
    }
    LockedTrace locked(path);
    // A process that the command left behind may have begun to record meanwhile.
    if (locked.header.end != trace.header().end) {
      return;
    }
    if (survey && survey->damage.empty()) {
      store_survey(locked, std::move(*survey));
    }
    append_frame_directory(locked);
  } catch (const Failure&) {
    // What was not committed lies beyond the header's end, where readers ignore it.
    return;
  }
}

}  // namespace clmimic
