#include "cli/matrix/runs.hpp"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "cli/launch.hpp"
#include "cli/matrix/shared_input.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int milliseconds_between_checks = 50;
// For a program to clean up when it is interrupted, or for its own watchdog to deal with a call that hangs.
constexpr std::chrono::seconds grace(2);
constexpr std::uint64_t most_output = std::uint64_t{1} << 30U;

// They stay blocked afterwards, so that the table is printed even so.
class Signals {
 public:
  Signals() {
    sigset_t watched;
    sigemptyset(&watched);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
      sigaddset(&watched, signal);
    }
    sigprocmask(SIG_BLOCK, &watched, &original_);
    std::ignore = std::signal(SIGCHLD, SIG_DFL);
    descriptor_ = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
    if (descriptor_ < 0) {
      throw SystemFailure("cannot watch for signals", errno);
    }
  }
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  void restore() const { sigprocmask(SIG_SETMASK, &original_, nullptr); }

  // One that has asked the launcher to end since the last call, or zero.
  [[nodiscard]] int take_interrupt() const {
    int interrupt = 0;
    for (signalfd_siginfo received{}; read(descriptor_, &received, sizeof received) > 0;) {
      const auto signal = static_cast<int>(received.ssi_signo);
      interrupt = signal == SIGCHLD || signal == SIGPIPE ? interrupt : signal;
    }
    return interrupt;
  }

 private:
  sigset_t original_{};
  int descriptor_;
};

// A `clmimic run` in a session of its own, so that it can be ended with all that it has started.
class ActiveRun {
 public:
  ActiveRun(Run& run, const RunPlan& plan, const Signals& signals)
      : run_(run), deadline_(Clock::now() + std::chrono::ceil<Clock::duration>(plan.time_limit)) {
    std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe"), "run", "--as=" + run.profile, "--"};
    words.insert(words.end(), plan.program.begin(), plan.program.end());
    Launch::set(settings::journal.variable, run.journal.path());
    id_ = fork();
    if (id_ < 0) {
      throw SystemFailure("cannot start a run", errno);
    }
    if (id_ == 0) {
      become(words, signals);
    }
    feed_.close_reading_end();
  }
  ActiveRun(const ActiveRun&) = delete;
  ActiveRun& operator=(const ActiveRun&) = delete;
  ~ActiveRun() {
    if (id_ > 0) {
      send(SIGKILL);
      waitpid(id_, nullptr, 0);
    }
  }

  InputFeed& feed() { return feed_; }

  void interrupt(int signal) {
    send(signal);
    stop_soon(Run::Stop::interrupt);
  }

  // It also enforces the limits.
  bool has_ended() {
    if (int status = 0; waitpid(id_, &status, WNOHANG) == id_) {
      run_.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
      run_.stop = reason_ == Run::Stop::interrupt ? reason_ : run_.stop;
      id_ = 0;
      return true;
    }
    if (reason_ == Run::Stop::time_limit && run_.journal.has_hang()) {
      stop_soon(Run::Stop::hang);
    }
    const bool prints_too_much = run_.out.file().size() + run_.err.file().size() > most_output;
    if (prints_too_much || Clock::now() >= deadline_) {
      run_.stop = prints_too_much ? Run::Stop::output_limit : reason_;
      send(SIGKILL);
    }
    return false;
  }

 private:
  [[noreturn]] void become(std::vector<std::string>& words, const Signals& signals) const {
    setsid();
    // If the launcher is killed, this passes the signal on to the program.
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signals.restore();
    dup2(feed_.reading_end(), STDIN_FILENO);
    dup2(run_.out.file().descriptor(), STDOUT_FILENO);
    dup2(run_.err.file().descriptor(), STDERR_FILENO);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    execv(arguments.front(), arguments.data());
    report(SystemFailure(fmt::format("cannot run '{}'", words.front()), errno).what());
    _exit(exit_failure);
  }

  void send(int signal) const {
    // It has no group until it has made its session.
    if (kill(-id_, signal) != 0) {
      kill(id_, signal);
    }
  }

  void stop_soon(Run::Stop reason) {
    reason_ = reason;
    deadline_ = std::min(deadline_, Clock::now() + grace);
  }

  Run& run_;
  InputFeed feed_;
  Clock::time_point deadline_;
  // What the deadline is for.
  Run::Stop reason_ = Run::Stop::time_limit;
  pid_t id_ = 0;
};

}  // namespace

std::string_view Capture::text() const {
  if (!mapping_) {
    size_ = file_.size();
    // A mapping can't be empty.
    mapping_.emplace(file_, 0, std::max<std::uint64_t>(size_, 1));
  }
  return {mapping_->data(), size_};
}

int carry_out(Runs& runs, const RunPlan& plan) {
  const Signals signals;
  SharedInput input;
  std::list<ActiveRun> active;
  auto next = runs.begin();
  int interrupt = 0;
  while (next != runs.end() || !active.empty()) {
    while (next != runs.end() && active.size() < plan.jobs) {
      active.emplace_back(*next++, plan, signals);
    }

    std::vector<pollfd> awaited{{signals.descriptor(), POLLIN, 0}};
    for (ActiveRun& run : active) {
      awaited.push_back(run.feed().advance(input));
    }
    poll(awaited.data(), awaited.size(), milliseconds_between_checks);

    if (const int signal = signals.take_interrupt(); signal != 0) {
      interrupt = signal;
      std::ranges::for_each(active, [&](ActiveRun& run) { run.interrupt(signal); });
      for (; next != runs.end(); ++next) {
        next->stop = Run::Stop::interrupt;
      }
    }
    active.remove_if([](ActiveRun& run) { return run.has_ended(); });
  }
  return interrupt;
}

}  // namespace clmimic
