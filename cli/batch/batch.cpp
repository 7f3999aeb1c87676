#include "cli/batch/batch.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "cli/launch.hpp"
#include "icd/cores.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int milliseconds_between_checks = 50;
// For a program to clean up when it is interrupted, or for its own watchdog to deal with a call that hangs.
constexpr std::chrono::seconds grace(2);
constexpr std::uint64_t most_output = std::uint64_t{1} << 30U;

}  // namespace

// They stay blocked afterwards, so that the results are printed even so.
class Signals {
 public:
  Signals() {
    sigset_t watched;
    sigemptyset(&watched);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
      // A blocked signal is delivered even if it is ignored, as under nohup.
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN || signal == SIGCHLD || signal == SIGPIPE) {
        sigaddset(&watched, signal);
      }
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

namespace {

// A `clmimic run` in a session of its own, so that it can be ended with all that it has started.
class ActiveRun {
 public:
  ActiveRun(Run& run, const std::vector<std::string>& program, Seconds time_limit, const Signals& signals)
      : run_(run), deadline_(start_ + std::chrono::ceil<Clock::duration>(time_limit)) {
    std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe"), "run", "--"};
    words.insert(words.end(), program.begin(), program.end());
    run.stop = Run::Stop::none;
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

  Run& run() { return run_; }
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
      run_.duration = Clock::now() - start_;
      // What it has left running would pile up, run after run.
      kill(-id_, SIGKILL);
      id_ = 0;
      return true;
    }
    if (reason_ == Run::Stop::time_limit && run_.is_hung && run_.is_hung()) {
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
    for (const Setting& own : {settings::shard, settings::junit}) {
      Launch::set(own.variable, "");
    }
    for (const auto& [setting, value] : run_.settings) {
      Launch::set(setting.variable, value);
    }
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
  Clock::time_point start_ = Clock::now();
  Clock::time_point deadline_;
  // What the deadline is for.
  Run::Stop reason_ = Run::Stop::time_limit;
  pid_t id_ = 0;
};

}  // namespace

Batch::Batch(std::vector<std::string> program, unsigned jobs)
    : program_(std::move(program)), jobs_(jobs == 0 ? usable_cores() : jobs) {
  // Otherwise one of the launcher's own files would take its place, and be fed to the runs.
  if (fcntl(STDIN_FILENO, F_GETFD) < 0) {
    open("/dev/null", O_RDONLY);
  }
  signals_ = std::make_unique<Signals>();
  input_.emplace();
}

Batch::~Batch() = default;

void Batch::carry_out(const std::function<Run*()>& next, const std::function<void(Run&)>& done, Seconds time_limit) {
  std::list<ActiveRun> active;
  for (;;) {
    for (Run* run = nullptr; interrupt_ == 0 && active.size() < jobs_ && (run = next()) != nullptr;) {
      active.emplace_back(*run, program_, time_limit, *signals_);
    }
    if (active.empty()) {
      return;
    }

    std::vector<pollfd> awaited{{signals_->descriptor(), POLLIN, 0}};
    for (ActiveRun& run : active) {
      awaited.push_back(run.feed().advance(*input_));
    }
    poll(awaited.data(), awaited.size(), milliseconds_between_checks);

    if (const int signal = signals_->take_interrupt(); signal != 0) {
      interrupt_ = signal;
      std::ranges::for_each(active, [&](ActiveRun& run) { run.interrupt(signal); });
    }
    active.remove_if([&](ActiveRun& run) {
      const bool has_ended = run.has_ended();
      if (has_ended) {
        done(run.run());
      }
      return has_ended;
    });
  }
}

void Batch::carry_out(Run& run, Seconds time_limit) {
  Run* next = &run;
  carry_out([&] { return std::exchange(next, nullptr); }, [](Run& /*ended*/) {}, time_limit);
}

}  // namespace clmimic
