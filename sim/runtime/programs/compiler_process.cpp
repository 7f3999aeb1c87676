#include "sim/runtime/programs/compiler_process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <filesystem>
#include <list>
#include <mutex>
#include <thread>

#include "icd/file.hpp"
#include "icd/leak_checker.hpp"
#include "icd/report.hpp"
#include "icd/sealed_mode.hpp"

// glibc's other name for clone. ThreadSanitizer takes over the usual one, and handles it as if it were fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);  // NOLINT

namespace clmimic::sim {
namespace {

namespace fs = std::filesystem;

// The loader may have been given a relative path, so this is found before the program can change its directory.
const fs::path& own_file = *new fs::path([] {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&compiler_identity), &library);
  std::error_code ignored;
  return fs::absolute(library.dli_fname, ignored);
}());

std::string compiler_path() { return fs::weakly_canonical(own_file).replace_filename("clmimic-compiler"); }

// One that keeps clear of the standard streams, and notices if the program has closed it and reused its number.
class Descriptor {
 public:
  explicit Descriptor(int low) : number_(fcntl(low, F_DUPFD_CLOEXEC, first_number)) {
    const int error = errno;
    close(low);
    if (number_ < 0) {
      throw SystemFailure("cannot connect to the compiler", low < 0 ? EMFILE : error);
    }
    identity_ = identity();
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_intact()) {
      close(number_);
    }
  }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_intact() const { return identity() == identity_; }

 private:
  static constexpr int first_number = 10;

  [[nodiscard]] std::pair<dev_t, ino_t> identity() const {
    struct stat status{};
    fstat(number_, &status);
    return {status.st_dev, status.st_ino};
  }

  int number_;
  std::pair<dev_t, ino_t> identity_;
};

// Starts the compiler with none of the program's descriptors, signal mask or environment, and out of reach of Ctrl-C.
class Spawner {
 public:
  Spawner(int socket, int output) {
    posix_spawn_file_actions_init(&actions_);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      posix_spawn_file_actions_adddup2(&actions_, output, stream);
    }
    posix_spawn_file_actions_adddup2(&actions_, socket, compiler_socket);
    posix_spawn_file_actions_addclosefrom_np(&actions_, compiler_socket + 1);
    posix_spawn_file_actions_addchdir_np(&actions_, "/");

    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    // __TIME__ is local.
    if (const char* zone = std::getenv("TZ")) {
      time_zone_ = fmt::format("TZ={}", zone);
    }
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  void run() {
    const int error = spawn_orphan();
    if (error != 0) {
      throw SystemFailure(fmt::format("cannot start the compiler '{}'", path_), error);
    }
  }

 private:
  static int spawn(void* self) {
    Spawner& spawner = *static_cast<Spawner*>(self);
    const std::array<char*, 4> arguments{spawner.path_.data(), spawner.label_.data(),
                                         is_sealed_mode() ? spawner.limited_.data() : nullptr};
    const std::array<char*, 2> environment{spawner.time_zone_.empty() ? nullptr : spawner.time_zone_.data()};
    return posix_spawn(nullptr, spawner.path_.c_str(), &spawner.actions_, &spawner.attributes_, arguments.data(),
                       environment.data());
  }

  // A child of the program's own would keep `while (wait(NULL) > 0)` from ending. So a go-between starts the compiler
  // and ends. It has no exit signal, which also hides it from every wait that does not ask for such children.
  int spawn_orphan() {
    constexpr std::size_t stack_size = 64U << 10U;
    const clmimic::Mapping stack(stack_size);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t go_between = __clone(spawn, stack.data() + stack_size, CLONE_VM | CLONE_VFORK, this);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (go_between < 0) {
      // Emulators refuse that kind of child.
      return spawn(this);
    }
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(go_between, &status, __WALL));
    return WEXITSTATUS(status);
  }

  std::string path_ = compiler_path();
  // Only so that `ps` shows whom it serves.
  std::string label_ = fmt::format("--for={}", getpid());
  std::string limited_{limited_argument};
  std::string time_zone_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

class CompilerProcess {
 public:
  CompilerProcess() : output_(memfd_create("clmimic-compiler", MFD_CLOEXEC)) {
    std::array ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    socket_.emplace(ends[0]);
    Spawner(Descriptor(ends[1]).number(), output_.number()).run();
  }

  // Nothing if the process has gone.
  std::optional<Outcome> ask(const Question& question) {
    const int socket = socket_->number();
    bool is_listening = socket_->is_intact() && send_message(socket, question.request);
    while (is_listening) {
      std::optional<Reply> reply = decode<Reply>(receive_message(socket).value_or(""));
      if (!reply) {
        break;
      }
      if (auto* outcome = std::get_if<Outcome>(&*reply)) {
        has_answered = true;
        return std::move(*outcome);
      }
      const auto* file = std::get_if<FileQuery>(&*reply);
      is_listening = file != nullptr ? send_message(socket, encode(question.find_file(file->path)))
                                     : send_message(socket, question.bitcode);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string last_words() const {
    std::string text(4096, '\0');
    text.resize(std::max<ssize_t>(pread(output_.number(), text.data(), text.size(), 0), 0));
    return text;
  }

  bool has_answered = false;
  // Under the pool's mutex.
  bool is_busy = true;

 private:
  Descriptor output_;
  std::optional<Descriptor> socket_;
};

class Pool {
 public:
  using Member = std::list<CompilerProcess>::iterator;

  static Pool& get() {
    [[maybe_unused]] static const int registered =
        pthread_atfork([] { current->mutex_.lock(); }, [] { current->mutex_.unlock(); }, start_afresh);
    return *current;
  }

  // The lock is held while a process starts, so that a fork never copies a socket that the pool does not know.
  Member take() {
    std::unique_lock lock(mutex_);
    while (true) {
      const auto idle = std::ranges::find(members_, false, &CompilerProcess::is_busy);
      if (idle != members_.end()) {
        idle->is_busy = true;
        return idle;
      }
      if (members_.empty() || members_.size() < std::min(std::thread::hardware_concurrency(), most_processes)) {
        return members_.emplace(members_.end());
      }
      freed_.wait(lock);
    }
  }

  void give_back(Member member, bool is_sound) {
    const std::lock_guard lock(mutex_);
    member->is_busy = false;
    if (!is_sound) {
      members_.erase(member);
    }
    freed_.notify_all();
  }

 private:
  static constexpr unsigned most_processes = 8;

  // In a child of the program, which lacks the threads that were using the old pool.
  static void start_afresh() {
    current->members_.clear();
    abandon(current);
    current = new Pool;
  }

  static Pool* current;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::list<CompilerProcess> members_;
};

Pool* Pool::current = new Pool;

// A process that is left in the middle of a request is of no more use.
struct Lease {
  Lease() = default;
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { Pool::get().give_back(process, is_sound); }

  Pool::Member process = Pool::get().take();
  bool is_sound = false;
};

}  // namespace

Digest compiler_identity() {
  // Linkers put the build id, which is a hash of the whole executable, in its first page.
  static const Digest identity = [] {
    std::string page(4096, '\0');
    const File file(compiler_path(), O_RDONLY);
    if (!file.read_at(0, page)) {
      throw Failure(fmt::format("the compiler '{}' is damaged", file.path()));
    }
    return digest_of(page);
  }();
  return identity;
}

void prepare_compilers_for_forks() { Pool::get(); }

Outcome ask_compiler(const Question& question) {
  while (true) {
    Lease lease;
    if (std::optional<Outcome> outcome = lease.process->ask(question)) {
      lease.is_sound = true;
      return std::move(*outcome);
    }
    const std::string last_words = lease.process->last_words();
    if (last_words.starts_with(passed_limit_words)) {
      throw Failure(printable(last_words));
    }
    // Only a new process's end is blamed on the request. An old one may have been killed while it was idle.
    if (!lease.process->has_answered) {
      Outcome crash;
      crash.is_repeatable = false;
      crash.reasons = last_words.empty() ? "error: the compiler was killed, or ran out of memory\n"
                                         : "error: the compiler crashed\n" + last_words;
      return crash;
    }
  }
}

}  // namespace clmimic::sim
